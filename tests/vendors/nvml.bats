#!/usr/bin/env bats
# NVML, linked and through Python's nvidia-ml-py.
# shellcheck disable=SC2154 # Bats and ask.bash set the variables

load ../cuda/ask

MONITOR=(PYTHONPATH="$DEPS/pynvml" python3 -B "$ROOT/tests/vendors/monitor.py")

@test "each device's maximum clocks are cached, whatever the maximum age" {
    same PROPCACHE_MAX_AGE=0 ask-nvml init 'repeat 50 each 4 max_clock i 1; max_clock i 2'
    ended_with 'max_clock i 2 -> 0 2619003'
    reached nvmlDeviceGetMaxClockInfo 8
}

@test "a maximum clock fails after the last shutdown, and is asked again in the next session" {
    same ask-nvml init init 'max_clock 0 1' shut_down 'max_clock 0 1' shut_down 'max_clock 0 1' \
        "set 0 $CLOCK 7" init 'max_clock 0 1'
    said 'max_clock 0 1 -> 1'
    ended_with 'max_clock 0 1 -> 0 7'
}

@test "NVML's errors are the real ones" {
    same ask-nvml 'max_clock 0 1' init 'max_clock 0 1' 'null max_clock 0 1' \
        'repeat 2 max_clock 7 1; max_clock 0 -1; max_clock 0 9'
    ended_with 'max_clock 0 9 -> 2'
}

@test "nvidia-ml-py gets the maximum clock from the cache, and each reading from NVML" {
    need python3 python3
    same "${MONITOR[@]}"
    contains "$output" $'4 Fake GPU 1 GPU-00000001 1980001 9 9 49 49 49 49\nsession 2 is over'
    reached nvmlDeviceGetMaxClockInfo 6 # in each session, once, and once after its end
}

@test "nvidia-ml-py's initialisation and queries are timed" {
    need python3 python3
    preloaded PROPCACHE_MODE=profile "${MONITOR[@]}"
    contains "$stderr" 'nvmlInitWithFlags: 3 calls'
    contains "$stderr" 'nvmlShutdown: 3 calls'
    for query in Count_v2 HandleByIndex_v2 Name UUID MemoryInfo{,_v2} UtilizationRates Temperature \
        PowerUsage ClockInfo; do
        contains "$stderr" "nvmlDeviceGet$query: 30 calls"
    done
}
