#!/usr/bin/env bats

load helpers

@test "--help names every subcommand, and --version the version" {
    propcache --help
    ((status == 0))
    for word in run profile verify compare hold report prune doctor scan; do
        matches "$output" "^  $word  "
    done
    propcache --version
    [[ $output == "propcache $(sed -n 's/^VERSION := //p' "$ROOT/Makefile")" ]]
}

@test "each command's --help shows the options that it takes, and no others" {
    local writes='--format --output' caches='--hold-driver --hold-nvml --connections --max-age --skip'
    local reports="$writes --budget --chains --strict --top"
    local -A own=([run]="$reports $caches --record --stats" [profile]="$reports $caches --record"
        [verify]="$reports $caches --record" [compare]="$writes $caches --runs" [hold]=--for
        [report]="$reports --by --run --since" [prune]='--dry-run --older-than' [doctor]=$writes)
    for command in "${!own[@]}"; do
        propcache "$command" --help
        [[ $status == 0 && ${lines[0]} == "Usage: propcache $command "* ]]
        diff <(grep -oE '^ +--[a-z-]+' <<<"$output" | tr -d ' ' | sort) <(tr ' ' '\n' <<<"${own[$command]} --help" | sort)
    done
    propcache doctor -h
    contains "$output" 'table (the default), json or csv'
}

@test "an option with one dash is an error, whatever letter it starts with" {
    for typed in -hold-driver -help -Verify '-?x' -stats --HANG --program-name=x; do
        refuses option run "$typed" touch ran
        [[ -z $output && ! -e ran ]]
    done
    refuses '"-hold-driver" is no option; a long one starts with two dashes' run -hold-driver true
}

@test "a mistake is named, and the program is not started" {
    refuses "Usage"
    refuses '"profle" is not run' profle -- touch ran
    refuses "unrecognized option" run --fast -- touch ran
    refuses "needs a program" profile --
    refuses "needs a directory" report
    refuses "is a second" doctor records tmp
    refuses '--format takes table, json, csv, folded or trace, not "xml"' profile --format xml touch ran
    refuses '--format takes table, json, csv, folded, trace or prometheus, not "xml"' report --format xml .
    refuses '--format takes table, json or csv, not "xml"' scan --format xml .
    refuses "--max-age takes a time" run --max-age 5 touch ran
    refuses "--skip takes" run --skip cudaMalloc touch ran
    refuses "--runs takes" compare --runs 0 touch ran
    refuses "--runs does not apply to profile" profile --runs 3 touch ran
    refuses "no stacks" compare --format folded touch ran
    refuses "cannot write missing/file" profile --output missing/file touch ran
    for budget in 0.02 2,5% -1% 101% nan% %; do
        refuses "--budget takes" profile --budget "$budget" touch ran
    done
    PROPCACHE_MAX_AGE=soon refuses "PROPCACHE_MAX_AGE takes" run touch ran
    [[ ! -e ran ]]
}

@test "case and spaces in a value do not matter" {
    propcache Profile --format ' JSON ' --budget=$' 2.5 %\r' --output report.json true
    holds '.budget == 0.025'
}

@test "options after the program's name go to the program" {
    propcache run printf '%s\n' --format -- --help
    [[ ${lines[*]} == "--format -- --help" ]]
}

@test "--max-age and --skip reach the library" {
    json run --max-age 0 "$SHARED" properties
    holds 'properties.hits == 0'
    json run --skip CLOCK_RATE --skip cudaGetDevice "$STATIC" clock count
    holds 'clock.hits == 0 and call("cuDeviceGetAttribute"; "MULTIPROCESSOR_COUNT").hits >= 99'
}

@test "a ~ that the shell left is the home directory, and a word for off names no directory" {
    mkdir home
    HOME=$PWD/home propcache run --record=~/r --output=~/report -- "$SHARED" count
    [[ $(cd home && echo *) == 'r report' && ! -e '~' ]]
    HOME=$PWD/home preloaded 'PROPCACHE_RECORD=~/again' "$SHARED" count
    [[ -n $(ls home/again) ]]
    propcache run --record off -- "$SHARED" count
    [[ $status == 0 && ! -e off ]]
    refuses '--record takes 0 or a directory' run --record 1 -- true
    refuses '--record takes' run --record='$HOME/r' -- true
}

@test "an abbreviation of --help, --usage or --version is an error" {
    for typed in --v --u --he; do
        refuses "\"$typed\" is no option" run "$typed" true
    done
}

@test "a format that only another command takes is refused with a pointer to the help" {
    refuses 'propcache profile --help' profile --format prometheus true
}
