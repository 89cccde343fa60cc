#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # scripts are quoted whole; Bats sets the results

load helpers

@test "a record of version 1 stays readable" {
    "$PROGRAMS/version1" >records/old.propcache
    json report records
    holds '.mode == "verify" and .wall_ns == 4e9 and (.processes[0] |
        [.pid, .parent_pid, .rank, .host, .command, .state] == [42, 41, 3, "node7", "app --fast", "exited"])'
    holds 'clock | [.device, .count, .hits, .repeats, .errors, .changes, .timed, .time_ns, .saved_ns] ==
        [2, 100, 5, 90, 3, 4, 60, 2e9, 1e9]'
    holds 'clock.sites | map([.module, .offset, .file, .line, .count]) ==
        [["/gone/app", 4096, null, null, 75], [null, null, "/src/train.py", 12, 25]]'
    holds '.differences[0] | [.live, .cached, .real, .site.function] == [true, "1980", "-5", "step"]'
}

# is_skipped REASON: bad.propcache is named, and a good record is still reported.
is_skipped() {
    forge good row function=query count=5
    json report records
    [[ $status == 0 && $stderr == "propcache: skipping records/bad.propcache: $1"* ]]
    ((${#stderr_lines[@]} == 1))
    holds '[.calls[].count] == [5]'
}

@test "a truncated record is named, and the others are reported" {
    for size in 5 100 4096 1759359; do
        forge bad row count=1
        truncate --size "$size" records/bad.propcache
        is_skipped "it is truncated"
    done
}

@test "so is a foreign, newer, empty or special file" {
    forge bad version=2
    is_skipped "it has version 2, and needs a newer propcache"
    cp "$SHARED" records/bad.propcache
    is_skipped "it is not a propcache record"
    : >records/bad.propcache
    is_skipped "it is empty"
    rm records/bad.propcache
    mkfifo records/bad.propcache
    is_skipped "it is not a regular file"
}

@test "so is one whose counts or indexes are out of bounds" {
    local damage fields
    for damage in rows=8193 text=131073 started_ns=-1 'row site row=1' 'row site stack=0' \
        'stack depth=33' 'stack python_depth=9' 'stack depth=1 frames[0].module=-2' \
        'row function=query header text=9'; do
        read -ra fields <<<"$damage"
        forge bad "${fields[@]}"
        is_skipped "it is damaged"
    done
}

@test "absurd numbers are reported without harm" {
    local huge=(row function=query count=9e18 time_ns=9e18 saved_ns=9e18)
    forge a seen_ns=9e18 "${huge[@]}" "${huge[@]}" "${huge[@]}" site stack=-1 count=1
    for format in table json csv folded; do
        propcache report records --format "$format"
        [[ $status == 0 && $output == *query* ]]
    done
}

@test "report fails if there is no directory, or no record that it can read" {
    refuses "cannot read missing: No such file" report missing
    propcache report records
    [[ $status == 0 && $output == "No query was seen"* ]]
    forge bad version=2
    refuses "no record in records could be read" report records
}

@test "a missing directory is made, and holds a private record of at most 4 MB" {
    propcache profile --record new/deep -- sh -c 'cd /; exec "$0" properties' "$SHARED"
    [[ $(stat --format %a new/deep/*) == 600 ]]
    (($(stat --format %s new/deep/*) <= 4000000))
    json report new/deep/*
    holds 'properties.count == 100'
}

warns_once() {
    [[ $status == 0 && $output == "ran" ]]
    (($(grep -c '^propcache: ' <<<"$stderr") == 1))
    contains "$stderr" "$1"
}

TWICE=(sh -c '"$0" properties && "$0" properties && echo ran' "$SHARED")

@test "an unwritable directory gives one warning, and the program runs on" {
    touch file
    propcache run --record file/records -- "${TWICE[@]}"
    warns_once "cannot record in file/records: Not a directory"
    propcache profile --record file/records -- "${TWICE[@]}"
    warns_once "will not be kept"
    matches "$stderr" 'cudaGetDeviceProperties_v2 +1 +200 '
}

@test "so does one without room, and then no check passes" {
    local cramped=(bash -c 'ulimit -f 1000 && exec "$@"' - "$PROPCACHE")
    plain "${cramped[@]}" run --record records -- "${TWICE[@]}"
    warns_once "File too large"
    plain "${cramped[@]}" verify -- "${TWICE[@]}"
    [[ $status == 125 && $output == ran ]]
}

@test "temporary records are private, and removed" {
    propcache profile -- sh -c '"$0" properties; stat --format "%a %n" "$PROPCACHE_RECORD"' "$SHARED"
    [[ $output == "700 $(realpath tmp)/"* ]]
    rmdir tmp
}
