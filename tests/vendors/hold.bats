#!/usr/bin/env bats
# Holding NVML open between the program's sessions.

load ../harness/ask

HELD=(PROPCACHE_HOLD_NVML=1 ask-nvml)
SESSION='open; fetch 0; get Name 0; shut_down'

@test "a loop of sessions opens NVML once, and shuts it down at exit" {
    same "${HELD[@]}" "repeat 20 $SESSION"
    reached nvmlInit_v2 1
    reached nvmlShutdown 1
    reached nvmlDeviceGetName 20
}

@test "nothing is held without the setting, in mode off, or when a call is skipped" {
    for settings in PROPCACHE_HOLD_NVML={,0,' Off '} PROPCACHE_MODE=off PROPCACHE_SKIP=nvml{Init,Shutdown}; do
        same PROPCACHE_HOLD_NVML=1 "$settings" ask-nvml "repeat 5 $SESSION"
        reached nvmlInit_v2 5
    done
}

@test "NVML is held from a module, through pynvml, and when its library is closed each time" {
    same PROPCACHE_HOLD_NVML=1 ask "repeat 9 load $MODULES/nvml.so; $SESSION; unload"
    reached nvmlInit_v2 1
    same PROPCACHE_HOLD_NVML=1 "$BUILD/tests/vendors/reloads_nvml"
    reached nvmlInit_v2 1
    need python3 python3
    same PROPCACHE_HOLD_NVML=1 PYTHONPATH="$DEPS/pynvml" python3 -B -c 'from pynvml import *
for _ in range(9): nvmlInit(); print(nvmlDeviceGetName(nvmlDeviceGetHandleByIndex(1))); nvmlShutdown()'
    reached nvmlInitWithFlags 1
}

@test "after its shutdown the program gets the codes of a closed NVML, from kept answers too" {
    same "${HELD[@]}" 'repeat 20 init; max_clock 0 0; shut_down; max_clock 0 0; shut_down; nvml_version; set_limit 0 5; create_events'
    said 'max_clock 0 0 -> 1'
    said 'shut_down -> 1'
    said 'nvml_version -> 0'
    reached nvmlInit_v2 2 6
}

@test "an old handle is invalid until it is fetched again, as either argument" {
    same "${HELD[@]}" init shut_down \
        'repeat 20 open; get Name 0; max_clock 0 0; fetch 0; get Name 0; get Name 1; same_board 0 1; fetch 1; same_board 0 1; shut_down'
    said 'get Name 0 -> 2'
    said 'same_board 0 1 -> 2'
    said 'same_board 0 1 -> 0'
    reached nvmlInit_v2 1 6
    same "${HELD[@]}" init shut_down open 'fetch 0' 'set_limit 1 7'
    ended_with 'set_limit 1 7 -> 2'
    reached nvmlDeviceSetPowerManagementLimit 0
}

@test "a getter that takes an old handle still does, and that session is not held" {
    same "${HELD[@]}" init shut_down 'repeat 3 open; open; get BoardId 1; fetch 0; get BoardId 1; shut_down; shut_down'
    said 'get BoardId 1 -> 0'
    preloaded "${HELD[@]}" init shut_down open 'get BoardId 1' shut_down really_open
    ended_with 'really_open -> 0 0'
}

@test "only the last of nested sessions is held" {
    same "${HELD[@]}" 'repeat 9 open; init; shut_down; get Name 0; shut_down; get Name 0'
    reached nvmlInit_v2 $((9 + 2))
}

@test "threads' concurrent sessions all succeed" {
    preloaded "${HELD[@]}" 'threads 4 repeat 2000 ask_in_session i' really_open 'get Name 0'
    [[ $status == 0 && ${#lines[@]} == 2 ]]
    said 'really_open -> 0 1'
    ended_with 'get Name 0 -> 1'
}

@test "the real shutdown is made before a fork, and a child can hold its own" {
    preloaded "${HELD[@]}" "$SESSION" really_open "fork really_open; $SESSION; $SESSION; really_open"
    [[ $(grep ^really_open <<<"$output" | cut -d ' ' -f 4 | xargs) == '1 0 1' ]]
    same "${HELD[@]}" "$SESSION" "fork get Name 0; $SESSION" "$SESSION" open "fork get Name 0; shut_down; get Name 0"
}

@test "a session is not held after a setter, an event set or a lost GPU" {
    for steps in 'set_limit 0 7' 'set_persistence 0 1' create_events 'fail nvmlDeviceGetName 15 1; get Name 0'; do
        preloaded "${HELD[@]}" "$SESSION" init "$steps" shut_down really_open
        ended_with 'really_open -> 0 0'
    done
    same "${HELD[@]}" init create_events shut_down init free_events
    ended_with 'free_events -> 2'
}

@test "a session is not held after an error that a restart might mend, but is after a bad argument" {
    for error in 9 16 18 28 29 999 2 3 4 7; do
        preloaded "${HELD[@]}" "$SESSION" init "fail nvmlDeviceGetName $error 1; get Name 0" shut_down really_open
        ended_with "really_open -> 0 $((error < 9))"
    done
}

@test "a session that finds its devices through MPS is opened anew, and not held" {
    local variable=NVML_MPS_DEVICE_ENUMERATION
    preloaded "${HELD[@]}" "$SESSION" "set_variable $variable 1" open "unset_variable $variable" shut_down really_open
    ended_with 'really_open -> 0 0'
    reached nvmlInit_v2 2
}

@test "an init with other flags opens anew" {
    same "${HELD[@]}" 'repeat 3 open_with 1; shut_down' 'repeat 3 open_with 2; shut_down' 'repeat 3 open_with 0; shut_down; open; shut_down'
    reached nvmlInitWithFlags 3
    reached nvmlInit_v2 0
}

@test "a session of over a minute opens anew" {
    need faketime faketime
    preloaded PROPCACHE_HOLD_NVML=1 faketime -f '+0 x1000' ask-nvml "$SESSION" "$SESSION" 'sleep_ms 61000' "$SESSION"
    reached nvmlInit_v2 2 3
}

@test "a failed init is not held, and a shutdown in a destructor is real" {
    same "${HELD[@]}" 'fail nvmlInit_v2 9 1' "repeat 3 $SESSION" "in_destructor $SESSION; $SESSION"
}

@test "nothing is held once a call can go unseen" {
    preloaded "${HELD[@]}" 'probe_next nvmlInit_v2' "repeat 3 $SESSION"
    reached nvmlInit_v2 3
}

@test "a held session is let go before a module that can reach NVML unseen is loaded" {
    same "${HELD[@]}" "$SESSION" 'get Name 0' "$SESSION" "load_deeply $MODULES/nvml.so" 'deeply step_fetch 0' \
        'deeply step_open' 'fetch 0' 'get Name 0'
    said 'deeply step_fetch 0 -> 1'
    said 'get Name 0 -> 0'
}

@test "a held shutdown leaves a pending dlerror" {
    same "${HELD[@]}" open shut_down_after_dlerror
    said 'shut_down_after_dlerror -> 0 an error'
}

@test "a session that a child's fork handler opens is counted" {
    same "${HELD[@]}" open_in_children "$SESSION" 'fetch 0' 'fork open; shut_down; fetch 0'
    ended_with 'fetch 0 -> 0'
}

@test "a thread that is cancelled while it opens NVML holds up no other" {
    TIME_LIMIT=20 preloaded "${HELD[@]}" open_on_cancelled_thread "$SESSION"
    ended_with 'shut_down -> 0'
}

@test "an old handle stays invalid after an event set, or after an unrelated error" {
    same "${HELD[@]}" init shut_down open create_events 'get Name 0'
    ended_with 'get Name 0 -> 2'
    same "${HELD[@]}" init shut_down open 'fail nvmlDeviceGetName 3 1' 'get Name 0' shut_down \
        init shut_down open 'fetch 0' 'get Name 1'
    ended_with 'get Name 1 -> 2'
}

@test "run, profile, verify and compare take --hold-nvml" {
    local loop=(ask-nvml "repeat 20 $SESSION; get Name 0")
    plain "$PROPCACHE" run --hold-nvml -- "${loop[@]}"
    reached nvmlInit_v2 2
    plain FAKE_LATENCY=1 "$PROPCACHE" profile --hold-nvml -- "${loop[@]}"
    reached nvmlInit_v2 20
    contains "$stderr" 'propcache run --hold-nvml'
    plain "$PROPCACHE" verify --hold-nvml -- "${loop[@]}"
    reached nvmlInit_v2 20
    ((status == 0))
    contains "$stderr" 'Caching is safe'
    plain "$PROPCACHE" compare --runs 1 --hold-nvml -- "${loop[@]}"
    reached nvmlInit_v2 $((20 + 2))
}

@test "profile foresees that a looked-up getter between two sessions ends the hold" {
    need python3 python3
    plain "$PROPCACHE" profile --hold-nvml --format json -- python3 -B -c 'import ctypes
nvml = ctypes.CDLL("libnvidia-ml.so.1")
for asks in True, False, False:
    nvml.nvmlInit_v2(); nvml.nvmlShutdown()
    if asks: nvml.nvmlDeviceGetCount_v2(ctypes.byref(ctypes.c_uint()))'
    jq -e '[.calls[] | select(.function == "nvmlInit_v2") | .count, .repeats] == [3, 1]' <<<"$stderr"
}

@test "profile without the option names it" {
    plain FAKE_LATENCY=1 "$PROPCACHE" profile -- ask-nvml "repeat 20 $SESSION"
    contains "$stderr" '--hold-nvml'
}

@test "verify finds an init that would have failed" {
    plain "$PROPCACHE" verify --hold-nvml -- ask-nvml "$SESSION" 'fail nvmlInit_v2 9 1' open
    ((status == 1))
}
