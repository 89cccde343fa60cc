#!/usr/bin/env bash
# Times `propcache report` on 1,000 and on 10,000 records, beside `head` reading the start of the
# same files. They are copies of one record of a program that ran on the fake driver.
set -euo pipefail

: "${BUILD:=build}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

LD_LIBRARY_PATH=$BUILD/fakes "$BUILD/propcache" run --record "$work/seed" -- \
    "$BUILD/tests/cli/ask-static" every-attribute properties clock count threads
mkdir "$work/records"

# The best of three, in milliseconds.
best_ms() {
    local start
    for _ in 1 2 3; do
        start=$(date +%s%N)
        "$@" >/dev/null
        echo $((($(date +%s%N) - start) / 1000000))
    done | sort -n | sed -n 1p
}

read_files() {
    find "$work/records" -type f -exec head --quiet --bytes 32K {} +
}

printf '%8s %10s %10s %10s %10s\n' records "head ms" "table ms" "json ms" "folded ms"
made=0
for count in 1000 10000; do
    for (( ; made < count; made++)); do
        cp "$work"/seed/* "$work/records/$made.propcache"
    done
    printf '%8d %10d' "$count" "$(best_ms read_files)"
    for format in table json folded; do
        printf ' %10d' "$(best_ms "$BUILD/propcache" report --format "$format" "$work/records")"
    done
    echo
done
