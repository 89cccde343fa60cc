#!/usr/bin/env bats
# What --output does to the file that it names.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # scripts are quoted whole; Bats sets the results

load helpers

is_report() {
    grep -q cudaGetDeviceProperties_v2 "$1" && ! grep -q old "$1"
}

left_no_draft() {
    [[ -z $(find . -name '.propcache-*') ]]
}

@test "a program that cannot be started leaves the file as it was, or absent" {
    echo old >kept
    for command in profile verify run compare; do
        for file in kept absent; do
            propcache "$command" --output "$file" -- ./records
            [[ $status == 126 && $(<kept) == old && ! -e absent ]]
        done
    done
    left_no_draft
}

@test "the file is untouched while the program runs, and if the command is killed" {
    echo old >kept
    propcache profile --output kept -- sh -c 'cat kept; kill -KILL $PPID'
    [[ $output == old && $(<kept) == old ]]
    left_no_draft
}

@test "a report does not take the place of its own program or record" {
    cp "$SHARED" app
    refuses "it is what the report is of" profile --output app -- ./app
    cmp app "$SHARED"
    forge only row count=1
    refuses "it is what the report is of" report --output records/only.propcache records/only.propcache
}

@test "a report that is too large for the limit on files leaves the old one" {
    echo old >kept
    echo old >linked
    ln linked twin
    forge only row function="$(printf '%02000d' 0)" count=1
    for file in kept linked; do
        plain bash -c 'ulimit -f 1 && exec "$@"' - "$PROPCACHE" report --format json --output "$file" records
        [[ $status == 125 && $stderr == *"File too large" && $(<"$file") == old ]]
    done
    left_no_draft
}

@test "so does one that finds the disk full" {
    forge only row function=query count=1
    on_disk tmpfs 1 'echo old >disk/kept; cat /dev/zero >disk/filler
        "$0" report --output disk/kept records; echo $?; cat disk/kept; ls -A disk'
    [[ $output == $'125\nold\nfiller\nkept' ]]
}

@test "a path that cannot be written fails before the run" {
    mkdir closed
    echo old >protected
    chmod a-w closed protected
    ln -s loop loop
    ln -s missing/file dangling
    for path in closed/file protected records new/ '' loop dangling "$(printf '%0300d' 0)"; do
        without_privilege "$PROPCACHE" profile --output "$path" -- touch ran
        [[ $status == 125 && ! -e ran ]]
    done
    [[ $(<protected) == old ]]
}

@test "a replaced file keeps its mode and its links, and a new one follows the umask" {
    seq --format 'old %g' 5000 | tee private >linked
    chmod 600 private
    ln -s ../private records/link
    ln -s made dangling
    ln linked twin
    umask 027
    for path in records/link dangling linked; do
        propcache profile --output "$path" -- "$SHARED" properties
    done
    [[ -L records/link && -L dangling && $(stat --format %a private made) == $'600\n640' ]]
    is_report private && is_report made && is_report twin
}

@test "a writable file in a directory that is not, or a mount point, is written in place" {
    mkdir closed
    echo old | tee closed/file outside >mounted
    chmod a-w closed
    without_privilege "$PROPCACHE" profile --output closed/file -- "$SHARED" properties
    chmod u+w closed
    is_report closed/file
    on_disk tmpfs 1 'mount --bind outside mounted && "$0" profile --output mounted "$1" properties' "$SHARED"
    is_report outside
    left_no_draft
}

@test "pipes, devices and descriptors get the report" {
    mkfifo pipe
    plain bash -c 'cat pipe >piped & "$0" profile --output pipe "$1" properties; wait
        "$0" profile --output /dev/null "$1" properties &&
        { "$0" profile --output /dev/fd/7 "$1" properties && cat /dev/fd/7 >through; } 7>opened' \
        "$PROPCACHE" "$SHARED"
    [[ $status == 0 && -p pipe && -c /dev/null ]]
    is_report piped && is_report through
}

@test "a log that the program prints to keeps what is in it" {
    for path in /dev/stdout log; do
        echo earlier >log
        plain bash -c '"$0" profile --output "$1" echo printed >>log' "$PROPCACHE" "$path"
        [[ $(<log) == $'earlier\nprinted\n'*"No query was seen"* ]]
    done
}
