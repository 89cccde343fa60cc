#!/usr/bin/env bats
# Reports advise and credit the snapshot only where it spares the driver's start.
# shellcheck disable=SC2016,SC2154 # filters are quoted whole; Bats and the helpers set the variables

load helpers

# report SUBCOMMAND COMMAND...: into report.json, with a driver that takes 150 ms to start.
report() {
    plain FAKE_LATENCY=1 "$PROPCACHE" "$1" --format json --output report.json -- "${@:2}"
}

holds() {
    jq --exit-status "$1" report.json >/dev/null || fail "not true: $1" "$(jq '.summary, .notes' report.json)"
}

is_advised() {
    report profile "$@"
    jq --exit-status 'any(.findings[]; .summary | contains("run --snapshot"))' report.json >/dev/null
}

served_and_advised() {
    is_advised "$@" || fail "not advised: $*" || return
    preloaded "$@" && preloaded "$@" && spared
}

neither_served_nor_advised() {
    ! is_advised "$@" || fail "advised: $*" || return
    rm -rf snapshots
    preloaded "$@" && preloaded "$@" && started
}

@test "the snapshot is advised for processes that it serves" {
    served_and_advised ask-short "$PROBE; error_name; set_other_variable"
    served_and_advised ask-short "load $MODULES/short.so; $PROBE; load $MODULES/short.so; unload"
    served_and_advised ask-short "show_only setenv; $PROBE"
    served_and_advised ask-short 'fork set_other_variable' "$PROBE"
    served_and_advised ask-short-12 'runtime_count; props 1; runtime_version'
}

@test "it is not advised for a process that would start the driver after all" {
    neither_served_nor_advised ask-short "$PROBE; load $MODULES/12.so"
    neither_served_nor_advised ask-short "$PROBE" 'fork set_other_variable'
    for way in setenv putenv unsetenv; do
        neither_served_nor_advised ask-short "$PROBE; show_only $way"
    done
    neither_served_nor_advised ask-short "$PROBE; work"
    neither_served_nor_advised ask-short-linked "$PROBE; work"
    neither_served_nor_advised ask-short "$PROBE; describe 9"
    neither_served_nor_advised ask-short "$PROBE; ask_attribute $COMPUTE_MODE 0"
    neither_served_nor_advised ask-short "$PROBE" 'repeat 2001 count'
    neither_served_nor_advised ask-short-12 'load libm.so.6; runtime_count; unload'
    neither_served_nor_advised ask-short-12 'runtime_count; is_loaded libcuda.so.1'
    neither_served_nor_advised ask-short-12 'runtime_count; count'
    neither_served_nor_advised ask-short-static runtime_count
}

@test "nor behind a library that forwards cuInit, nor under MPS" {
    mkdir pipes && touch pipes/control
    neither_served_nor_advised env CUDA_MPS_PIPE_DIRECTORY=pipes ask-short "$PROBE"
    cc -shared -fPIC -o second.so -x c - <<<'int cuInit(void) { return 0; }'
    neither_served_nor_advised ask-short "load libcuda.so.1; load ./second.so; load $MODULES/short.so; $PROBE"
}

@test "a start that is spared counts once, however often cuInit is called" {
    report run ask-short "$PROBE"
    report run ask-short "$PROBE; start; start"
    holds '.saved_ns > 140e6 and .notes == [] and .processes[0].late_start_by == null'
    local once
    once=$("$PROPCACHE" snapshot --format json | jq '.snapshots[0].start_ns')
    holds ".saved_ns <= $once"
}

# started_by CALL COMMAND...: with a stored snapshot it saves nothing, and the report names the call.
started_by() {
    report run "${@:2}"
    holds ".saved_ns < 20e6 and .processes[0].late_start_by == \"$1\" and
        any(.notes[]; test(\"^The snapshot saved nothing in .*: the driver was started after all, for $1 in .*[.]c:[0-9]+\"))"
}

@test "a late start saves nothing, and the report says which call made it" {
    report run ask-short "$PROBE"
    report run ask-short-12 runtime_count
    started_by cuPrivateSum ask-short "$PROBE; work"
    started_by dlopen ask-short "$PROBE; load $MODULES/12.so"
    started_by fork ask-short "$PROBE" 'fork set_other_variable'
    started_by setenv ask-short "$PROBE; show_only setenv"
    started_by cuDeviceGetAttribute ask-short "$PROBE; ask_attribute 75 1"
    started_by dlclose ask-short-12 'load libm.so.6; runtime_count; unload'
    started_by cudaLaunchKernel ask-short-12 'runtime_count; launch'
}

@test "the statistics do not count a late start as saved either" {
    report run ask-short "$PROBE"
    preloaded FAKE_LATENCY=1 PROPCACHE_STATS=1 ask-short "$PROBE; work"
    contains "$stderr" 'cuInit: 2 calls, 1 hits, about 0.0 us saved'
}
