#!/usr/bin/env bats
# What a snapshot answers, and what a process sees when it goes on to do more.
# shellcheck disable=SC2154 # Bats and the helpers set the variables

load helpers

@test "a second process that only asks never starts the driver, linked or looked up" {
    for program in ask-short ask-short-linked; do
        learned $program "$PROBE; error_name; set_other_variable; $PROBE"
        spared
        reached cuDeviceGetName 0
    done
}

@test "nor does one that asks a shared runtime, which then does not even load it" {
    for program in ask-short-12 ask-short-13; do
        learned $program 'runtime_count; props 1; runtime_attribute 16 0; runtime_version; last_error'
        spared
        reached cudaGetDeviceProperties 0
        preloaded $program runtime_count 'props 1'
        reached cuGetProcAddress_v2 0
    done
}

@test "a static runtime gains nothing, and leaves no file" {
    learned ask-short-static 'runtime_count; props 0'
    started
    (($(snapshots) == 0))
}

@test "without the setting, in other modes, or with an age of 0, nothing is stored" {
    for setting in PROPCACHE_SNAPSHOT={,0,' Off '} PROPCACHE_MODE=off PROPCACHE_SNAPSHOT_AGE=0 PROPCACHE_SKIP=cuInit; do
        learned "$setting" ask-short "$PROBE"
        started
    done
    (($(snapshots) == 0))
}

@test "a process that asks nothing leaves no file" {
    same ask-short set_other_variable 'fork set_other_variable'
    [[ ! -e snapshots ]]
}

@test "a question that is not stored starts the driver, and is stored for the next process" {
    learned ask-short "$PROBE"
    same ask-short "$PROBE; ask_attribute 75 1"
    started
    same ask-short "$PROBE; ask_attribute 75 1"
    spared
}

@test "a process that ends with _exit leaves its answers too" {
    learned ask-short "$PROBE; vanish"
    preloaded ask-short "$PROBE"
    spared
}

@test "failures are not stored, and an error before cuInit stays one" {
    learned ask-short "count; describe 0; $PROBE"
    said 'count -> 3'
    spared
    learned ask-short "$PROBE; describe 9; null count"
    started
    learned ask-short-12 'runtime_count; props 9; last_error; last_error'
    learned ask-short 'start 1; count; start; count'
    rm -r snapshots
    learned FAKE_DEVICES=0 ask-short "$PROBE"
    (($(snapshots) == 0))
}

@test "a skipped query is not answered, nor a live one with a maximum age of 0" {
    learned ask-short "start; ask_attribute $CLOCK 0"
    for setting in PROPCACHE_SKIP={CLOCK_RATE,cuDeviceGetAttribute} PROPCACHE_MAX_AGE=0; do
        same "$setting" ask-short "set 0 $CLOCK 7; start; ask_attribute $CLOCK 0"
        ended_with "ask_attribute $CLOCK 0 -> 0 7"
    done
}

@test "nothing is stored under MPS" {
    learned ask-short "set 1 $MPS 1; start; describe 1"
    (($(snapshots) == 0))
    learned ask-short "$PROBE"
    mkdir pipes && touch pipes/control
    learned CUDA_MPS_PIPE_DIRECTORY=pipes ask-short "$PROBE"
    started
}

@test "real work starts the driver first, through every way in" {
    learned ask-short "$PROBE"
    same ask-short-linked "$PROBE; work; work"
    ended_with 'work -> 0 77'
    same LD_BIND_NOW=1 ask-short-linked "$PROBE; work"
    same ask-short "$PROBE; work; work"
    for way in handle global next by_get_proc_address; do
        same ask-short "$PROBE; find $way; work_kept"
        ended_with 'work_kept -> 0 77'
    done
    for way in handle global next by_get_proc_address; do
        same ask-short "find $way; $PROBE; work_kept"
    done
    same "$BUILD/tests/snapshot/keeps_address"
}

@test "a lookup of other functions costs nothing until one is called" {
    learned ask-short "find handle; $PROBE; find handle"
    spared
}

@test "a module that links the driver may count on cuInit, whenever it is loaded" {
    local module=$MODULES/short-linked.so
    learned ask-short "load $module; $PROBE; load $module; count"
    spared
    same AT_LOAD=attribute ask-short "$PROBE; load $BUILD/tests/imports/bare.so"
    contains "$output" 'attribute: 0'
    same ask-short "$PROBE; load $module; work"
    same ask-short "$PROBE; load_deeply $module"
    learned ask-short-12 runtime_count
    for steps in "load $module; work" "load $module; count" work count 'is_loaded libcuda.so.1' launch; do
        same ask-short-12 "runtime_count; $steps"
        [[ $output != *'-> 3'* ]]
    done
}

@test "threads may ask and work while the start is put off" {
    learned ask-short-linked "$PROBE"
    same ask-short-linked start 'threads 8 count; describe 0'
    spared
    for _ in {1..10}; do
        same ask-short-linked start 'background describe 1' 'background work' 'threads 6 describe 0; work'
        same ask-short-linked 'threads 8 start; describe 0; work'
    done
}

@test "a thread that works while another makes the late start does not find the driver unstarted" {
    learned ask-short-linked "$PROBE"
    preloaded ask-short-linked start 'block cuInit' 'background work' 'await cuInit' work 'release cuInit' join
    [[ $(grep -c '^work -> 0' <<<"$output") == 2 ]]
}

@test "a forked child sees a driver that was started" {
    learned ask-short "$PROBE"
    same ask-short "$PROBE" "fork $PROBE"
    said 'start -> 3'
    same ask-short "fork $PROBE" "$PROBE"
    spared
    learned ask-short-13 'runtime_count; props 0'
    same ask-short-13 runtime_count 'fork runtime_count; props 0; launch'
    same ask-short-13 'runtime_count; work' 'fork props 0; launch'
}

@test "a later change of CUDA_VISIBLE_DEVICES has no effect, however it is made" {
    export CUDA_VISIBLE_DEVICES=0,1
    learned ask-short "$PROBE"
    learned ask-short-12 runtime_count
    for how in setenv putenv unsetenv clearenv looked_up; do
        same ask-short "$PROBE; show_only $how; work; count"
        ended_with 'count -> 0 2'
        same ask-short-12 "runtime_count; show_only $how; get_device; runtime_count"
        ended_with 'runtime_count -> 0 2'
    done
    same ask-short-12 "runtime_version; show_only setenv; runtime_count"
    ended_with 'runtime_count -> 0 1'
}

@test "if the late start fails, the program gets that error, and the snapshot is removed" {
    for step in work 'ask_attribute 75 0' "load $MODULES/short-linked.so; work"; do
        learned ask-short "$PROBE"
        preloaded ask-short 'fail cuInit 999 1' "$PROBE" "$step" start
        said "${step##*; } -> 999"
        ended_with 'start -> 999'
        (($(snapshots) == 0))
    done
    for step in 'props 2' launch get_device; do
        learned ask-short-12 runtime_count
        preloaded ask-short-12 'fail cuInit 999 1' runtime_count "$step" last_error
        said "$step -> 999"
        ended_with 'last_error -> 999'
        (($(snapshots) == 0))
    done
}

@test "a driver that is unloaded and loaded again needs cuInit again" {
    local module=$MODULES/short-linked.so
    learned ask "load $module; $PROBE"
    same ask "load $module; $PROBE; unload; load $module; count; $PROBE"
    said 'count -> 3'
}

@test "an exit handler that is registered while the start is put off runs before CUDA's, and once" {
    learned ask-short "$PROBE"
    same ask-short "$PROBE" 'at_exit work; count' work
    ended_with 'count -> 0'
    same ask-short "$PROBE" 'at_exit count'
    spared
    learned ask-short-12 runtime_count
    for steps in launch get_device 'work; launch'; do
        same ask-short-12 runtime_count 'at_exit launch' "$steps"
        ended_with 'launch -> 0'
    done
    same ask-short-12 runtime_count work 'at_exit launch' launch
    ended_with 'launch -> 0'
}

@test "a module that exports nothing is guarded too" {
    learned ask-short "$PROBE"
    same ask-short "$PROBE; load $BUILD/tests/snapshot/plug_in.so"
    said 'plug-in -> 1'
}

@test "guards leave the program's own pointers and functions alone" {
    learned ask-short "replace_setter; $PROBE; use_setter; format; hide_in_vfork"
    said 'use_setter -> 42'
    said 'format -> 0 2.5'
    spared
    same ask-short "$PROBE; use_setter; work; count"
    ended_with 'count -> 0 4'
}

@test "a runtime that is unloaded has started the driver by then" {
    learned ask-short "load $MODULES/short-12.so; runtime_count"
    spared
    same ask-short "load $MODULES/short-12.so; runtime_count; unload; show_only setenv; start; count"
    ended_with 'count -> 0 4'
}

@test "a long loop of questions ends the snapshot, whose answers are slower than hits" {
    learned ask-short 'start; count'
    preloaded ask-short start 'repeat 3000 count'
    started
}

@test "the ordinary cache takes over after the start" {
    learned ask-short-linked "start; ask_attribute 1 0"
    same ask-short-linked start work 'repeat 50 ask_attribute 1 0'
    reached attribute1 1
    same ask-short start 'ask_attribute 2 0' 'repeat 3000 ask_attribute 1 0'
    reached attribute1 1
}

@test "short random walks are the same with the snapshots that earlier ones left" {
    local steps=(start start count 'describe 0' 'describe 1' 'describe 7' 'ask_attribute 13 0' 'null count'
        error_name set_other_variable 'find handle' runtime_count runtime_count 'props 0' 'props 9'
        runtime_version last_error 'runtime_attribute 16 1')
    local rare=(work launch get_device 'set_device 1' 'show_only setenv' 'show_only putenv' 'find global'
        'fork start; count; runtime_count; props 0' "load $MODULES/short-linked.so" 'threads 3 count; work')
    local walk spared=0
    RANDOM=${WALK_SEED:-1}
    for _ in $(seq "${SHORT_WALKS:-150}"); do
        walk=()
        for ((left = RANDOM % 7; left >= 0; left--)); do
            if ((RANDOM % 5)); then walk+=("${steps[RANDOM % ${#steps[@]}]}"); else walk+=("${rare[RANDOM % ${#rare[@]}]}"); fi
        done
        same "ask-short-1$((2 + RANDOM % 2))" "${walk[@]}" >log || fail "$(<log)"
        [[ $output != *'count -> 0'* || $(calls cuInit) != 0 ]] || ((++spared))
    done
    ((spared > 0))
}
