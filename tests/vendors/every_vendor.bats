#!/usr/bin/env bats
# What holds for every vendor: absence, verification and the report.

load ../harness/ask

# Each of these functions chooses a program, a query, its function, and the key of a fixed value in its answer.
cuda() { program=ask-driver query='attribute 1 0' function=cuDeviceGetAttribute key=1; }
opencl() { program=ask-opencl-plain query='value 0 0x1002 4' function=clGetDeviceInfo key=$SMS; }
cnrt() { program=ask-cnrt4 query='info 0' function=cnrtGetDeviceInfo key=$SMS; }
nvml() { program=ask-nvml query='get MemoryBusWidth 0' function=nvmlDeviceGetMemoryBusWidth key=$CLOCK; }
VENDORS=(cuda opencl cnrt nvml)

@test "a probe for a vendor that is absent still fails" {
    mapfile -t probes < <("$BUILD/tests/table/rows" | awk '$1 == "function" { print "probe " $2 }')
    same ask "${probes[@]}"
    said 'probe clGetDeviceInfo -> 0 absent, an error'
    [[ $output != *found* ]]
}

@test "a probe for a vendor that is there still succeeds" {
    for vendor in "${VENDORS[@]}"; do
        $vendor
        same "$program" "probe $function"
        ended_with "probe $function -> 0 found, no error"
    done
}

@test "using one vendor loads no other" {
    for vendor in opencl cnrt nvml; do
        $vendor
        same "$program" init "repeat 2 $query" 'is_loaded libcuda.so.1'
        ended_with 'is_loaded libcuda.so.1 -> 0 no'
    done
}

@test "each vendor's function can be skipped, and is forwarded in mode off" {
    for vendor in "${VENDORS[@]}"; do
        $vendor
        for setting in PROPCACHE_SKIP="$function" PROPCACHE_MODE=off; do
            same "$setting" "$program" init "repeat 20 $query"
            reached "$function" 20
        done
    done
}

@test "mode verify gives each vendor's real answer, and counts a mismatch only if it changed" {
    for vendor in "${VENDORS[@]}"; do
        $vendor
        preloaded PROPCACHE_MODE=verify "$program" init "repeat 3 $query"
        contains "$stderr" "$function: 3 calls"
        [[ ! $stderr =~ [1-9][0-9]*\ mismatch ]]
        steps=(init "$query" "set 0 $key 7" "$query")
        same PROPCACHE_MODE=verify PROPCACHE_STATS=0 "$program" "${steps[@]}"
        preloaded PROPCACHE_MODE=verify "$program" "${steps[@]}"
        [[ $stderr =~ $function:.*\ 1\ mismatch ]]
    done
}

@test "propcache profile shows each vendor's queries" {
    for vendor in "${VENDORS[@]}"; do
        $vendor
        plain "$PROPCACHE" profile --format json -- "$program" init "repeat 20 $query"
        [ "$status" = 0 ]
        jq -e --arg name "$function" '[.calls[] | select(.function == $name).count] == [20]' <<<"$stderr"
    done
}

@test "propcache verify passes each vendor, until a value changes" {
    for vendor in "${VENDORS[@]}"; do
        $vendor
        plain "$PROPCACHE" verify -- "$program" init "repeat 2 $query"
        [ "$status" = 0 ]
        plain "$PROPCACHE" verify -- "$program" init "$query" "set 0 $key 7" "$query"
        [ "$status" = 1 ]
        contains "$stderr" "$function"
    done
}
