#!/usr/bin/env bash
# licenses.sh DIR PACKAGE...: copies the licences of these Debian packages into DIR.
# $DOCS lists the directories to look in: those of unpacked packages, and the system's.
set -euo pipefail

into=$1
mkdir -p "$into"
for package in "${@:2}"; do
    for docs in ${DOCS:?}; do
        [[ ! -f $docs/$package/copyright ]] || break
    done
    install -m 644 "$docs/$package/copyright" "$into/${package%-dev}.txt" || {
        echo "propcache: a package must carry the licence of $package, and it is not here" >&2
        exit 1
    }
done

# Debian's files only name the common licences, which other systems do not have.
cat "$into"/*.txt | grep -o '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' | sort -u |
    xargs install -m 644 -t "$into"
