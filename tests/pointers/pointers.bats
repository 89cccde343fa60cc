#!/usr/bin/env bats
# Questions about pointers. A wrong answer here corrupts data.

load ../harness/ask

ASK=(ask-pointers context)
HERE=$BUILD/tests/pointers
REPEATED='repeat 50 classify'
TEACHING='repeat 3 classify'

# The driver got only the few calls from which the library learns its answers.
spared_all() {
    reached cuPointerGetAttribute 1 4
    reached cuMemRetainAllocationHandle 1 4
    reached cuPointerGetAttributes 1 "${1:-16}"
}

spared_failures() {
    reached cuPointerGetAttribute 1 4
    reached cuMemRetainAllocationHandle 1 4
    reached cuPointerGetAttributes 140 170
}

@test "any host buffer is answered without the driver" {
    for place in 'buffer '{heap,static,arena,mapped,none} 'stack 1' 'stack 2000' fiber; do
        same "${ASK[@]}" "$place; $REPEATED"
        said 'retain -> 1'
        said 'one 17 -> 1'
        ended_with 'many 2 1 8 -> 0 0'
        spared_all
    done
}

@test "a host buffer is answered without the driver from a module, and through each kind of lookup" {
    same ask "load $MODULES/pointers.so" context 'buffer heap' "$REPEATED"
    spared_all
    for way in dlsym lookup; do
        same "${ASK[@]}" 'buffer heap' "repeat 50 classify_by $way"
        spared_all
    done
}

@test "an address on any thread's stack is answered without the driver" {
    same "${ASK[@]}" "stack 1; $TEACHING" "threads 4 stack 1; $REPEATED"
    for function in cuPointerGetAttribute{,s} cuMemRetainAllocationHandle; do
        reached "$function" 1 24
    done
}

@test "a new address in each message costs no call of its own" {
    same "${ASK[@]}" 'buffer mapped' "$TEACHING" 'repeat 50 move 8; many 2 1 8; retain; one 17; many 2 1 8'
    spared_all 112
    same "${ASK[@]}" 'buffer mapped' "$TEACHING" 'repeat 50 move 8; many 2 1 8'
    reached cuPointerGetAttributes 50 62
}

@test "a freed address in the driver's mappings fails after only the driver's cheapest query" {
    same "${ASK[@]}" 'buffer device' free "$REPEATED"
    spared_failures
}

@test "an address that the driver has unmapped, and the program has mapped, is answered without the driver" {
    same "${ASK[@]}" 'buffer managed' free map_again "$REPEATED"
    spared_all
}

@test "host buffers are answered without the driver after another tool has taken dlopen and dlclose" {
    same "${ASK[@]}" 'probe_next dlopen' 'probe_next dlclose' 'threads 1 fail_to_load absent.so' 'buffer heap' "$REPEATED"
    spared_all
}

# only_the_cheap_call REASON [NAME=VALUE] STEP...: and a report says why.
only_the_cheap_call() {
    local setting=X=1
    [[ $2 != *=* ]] || { setting=$2 && set -- "$1" "${@:3}"; }
    same "$setting" "${ASK[@]}" "${@:2}" 'buffer heap' "$REPEATED"
    spared_failures || return
    plain "$setting" "$PROPCACHE" profile -- "${ASK[@]}" "${@:2}" 'buffer heap' "$REPEATED"
    contains "$stderr" "Questions about host buffers need the driver, because $1"
}

@test "if the driver cannot be watched, only its cheapest query is made, and a report says why" {
    only_the_cheap_call "the driver's system calls" FAKE_SYSTEM_CALLS=hidden
    only_the_cheap_call 'another library' FAKE_SYSTEM_CALLS=taken
    only_the_cheap_call 'another library' FAKE_SYSTEM_CALLS=borrowed
    only_the_cheap_call 'the driver has memory' FAKE_SYSTEM_CALLS=hidden-for-devices 'buffer device' 'one 2'
    only_the_cheap_call 'the GPU is under MPS' "set 1 $MPS 1"
    only_the_cheap_call 'the program can call' 'probe_next cuMemHostRegister_v2'
    plain "$PROPCACHE" profile -- "${ASK[@]}" 'buffer heap' "$REPEATED"
    [[ $stderr != *'host buffers'* ]]
}

@test "a socket of MPS counts only where the driver cannot say whether MPS is on" {
    touch "$BATS_TEST_TMPDIR/control"
    export CUDA_MPS_PIPE_DIRECTORY=$BATS_TEST_TMPDIR
    same "${ASK[@]}" 'buffer heap' "$REPEATED"
    spared_all
    only_the_cheap_call 'the GPU is under MPS' LD_LIBRARY_PATH="$FAKES/old:$FAKES"
}

@test "where devices reach plain memory, the attributes that follow the context are forwarded" {
    local steps=('set 0 88 1' 'buffer heap' 'repeat 5 many 2 3 16; many 3; many 16' leave_context 'many 3; many 16')
    same "${ASK[@]}" "${steps[@]}" "$REPEATED"
    said 'many 16 -> 0 3'
    said 'many 16 -> 0 0'
    spared_all 40
    plain "$PROPCACHE" profile -- "${ASK[@]}" "${steps[@]}"
    contains "$stderr" 'only the driver knows one of the attributes'
}

@test "every attribute of the newest header is answered without the driver" {
    local last
    last=$(sed -n 's/.*CU_POINTER_ATTRIBUTE_[A-Z_0-9]* *= *\([0-9]*\).*/\1/p' "$DEPS"/cuda13.5/nvidia/cu13/include/cuda.h |
        sort -n | tail -n 1)
    same "${ASK[@]}" 'buffer heap' "repeat 50 many 2 $last; one $last"
    said "many 2 $last -> 0"
    reached cuPointerGetAttributes 1 9
    reached cuPointerGetAttribute 1 4
}

@test "an address that becomes device memory is noticed, even if another library has hooked the driver's imports" {
    same FAKE_SYSTEM_CALLS=taken-later "${ASK[@]}" 'buffer mapped' "$TEACHING" replace classify
    ended_with 'many 2 1 8 -> 0 2'
}

@test "host buffers are still answered without the driver after a load has failed" {
    for name in a b c d e f; do
        cc -shared -fPIC -o "lib$name.so" -x c - <<<'extern int absent; int *p = &absent;'
    done
    cc -shared -o broken.so -x c /dev/null -x none -Wl,--no-as-needed "$PWD"/lib?.so
    same "${ASK[@]}" 'buffer heap' "$TEACHING" 'fail_to_load ./broken.so' 'probe cuInit' "$REPEATED"
    reached cuPointerGetAttributes 1 30
}

@test "a remembered address is answered also where the memory's type is not asked for" {
    same "${ASK[@]}" 'buffer heap' 'one 2' 'repeat 50 many 1 8'
    reached cuPointerGetAttributes 1 9
}

@test "registering an address while the library learns from it causes no wrong answer" {
    preloaded "$HERE/learning_race"
    [[ $output == '0 0 0' ]]
}

@test "outputs that overlap do not make a known buffer unknown" {
    same "${ASK[@]}" 'buffer heap' "$TEACHING" 'register linked' 'repeat 3 overlapping' classify
    ended_with 'many 2 1 8 -> 0 1'
}

@test "before cuInit, each call reaches the driver and no other is made" {
    same ask-pointers 'buffer heap' "$REPEATED"
    for function in cuPointerGetAttribute{,s} cuMemRetainAllocationHandle; do
        reached "$function" 50
    done
}

@test "a call that succeeds reaches the driver once, and nothing more is asked" {
    for kind in device managed pinned pool virtual; do
        same "${ASK[@]}" "buffer $kind" 'repeat 50 one 2; many 2 1'
        reached cuPointerGetAttribute 50
        reached cuPointerGetAttributes 50
    done
    same "${ASK[@]}" 'buffer virtual' 'repeat 50 retain'
    reached cuMemRetainAllocationHandle 50
    reached cuPointerGetAttributes 0
}

@test "retaining ordinary device memory fails without the driver, and a pool's memory always reaches it" {
    same "${ASK[@]}" 'buffer device' 'repeat 50 retain'
    reached cuMemRetainAllocationHandle 2
    same "${ASK[@]}" 'buffer pool' 'repeat 50 retain'
    reached cuMemRetainAllocationHandle 50
    reached cuPointerGetAttributes 1
}

@test "every attribute of every kind of buffer has the driver's code and bytes" {
    for kind in heap mapped device managed pinned pool virtual none; do
        same "${ASK[@]}" "buffer $kind" 'repeat 3 each 25 one i; many i; many 4 i 9 11; retain' \
            'null one 2; many 2; retain' 'many'
    done
}

@test "an address that comes back as device memory is known at once" {
    for place in 'buffer mapped' "fiber; $TEACHING"; do
        same "${ASK[@]}" "$place" "$TEACHING" replace classify
        said 'retain -> 0'
        ended_with 'many 2 1 8 -> 0 2'
    done
    same "${ASK[@]}" 'buffer device' "$TEACHING" free "$TEACHING" replace classify
    said 'retain -> 0'
}

@test "what the heap has given back can become device memory" {
    same "${ASK[@]}" 'buffer heap' "$TEACHING" grow_heap "$REPEATED"
    spared_all
    same "${ASK[@]}" 'buffer heap' "$TEACHING" grow_heap "$TEACHING" shrink_heap replace classify
    ended_with 'many 2 1 8 -> 0 2'
}

@test "registering memory is seen through every function that does it, on the heap and on the stack" {
    for way in linked dlsym lookup runtime unseen "$HERE/registers.so"; do
        for place in 'buffer heap' 'stack 9'; do
            same "${ASK[@]}" "$place; classify; classify; register $way; classify; unregister; classify"
            said 'many 2 1 8 -> 0 1'
            ended_with 'many 2 1 8 -> 0 0'
        done
    done
}

@test "the rest of the heap is still answered without the driver after a part of it is registered" {
    same "${ASK[@]}" 'buffer heap' 'register runtime' 'buffer heap' "$REPEATED"
    spared_all
}

@test "no registration is forgotten, however many there are" {
    same "${ASK[@]}" 'buffer heap' "$TEACHING" 'repeat 100 buffer heap; register linked' \
        'repeat 100 many 2; move -36864'
    said 'many 2 -> 0 1'
    same "${ASK[@]}" 'buffer heap' "$TEACHING" 'repeat 100 buffer heap; register linked; many 2'
    (($(grep -c '^many 2 -> 0 1' <<<"$output") == 100))
}

@test "once memory could be registered unseen, the driver is asked" {
    for way in next "$HERE/registers.so 1" "$HERE/rival.so"; do
        same "${ASK[@]}" 'buffer heap' "$TEACHING" "register $way" classify
        ended_with 'many 2 1 8 -> 0 1'
    done
    for preload in "$HERE/rival.so $LIBRARY" "$LIBRARY $HERE/rival.so"; do
        plain LD_PRELOAD="$preload" "${ASK[@]}" 'buffer heap' "$TEACHING" 'register linked' classify
        ended_with 'many 2 1 8 -> 0 1'
    done
}

@test "a thread whose stack is pinned memory is told so" {
    same "${ASK[@]}" "stack 1; $TEACHING" "on_pinned_stack stack 1; $TEACHING"
    ended_with 'many 2 1 8 -> 0 1'
}

@test "outputs that are derived from the pointer are learned, and those with no simple rule are forwarded" {
    same "${ASK[@]}" "set 0 $UNKNOWN_POINTERS 1" 'buffer heap' 'repeat 3 many 3 4 2' 'repeat 25 move 8; many 2; many 2; many 3 4'
    ended_with 'many 3 4 -> 0 1000000'
    reached cuPointerGetAttributes 50 60
    same "${ASK[@]}" "set 0 $UNKNOWN_POINTERS 2" 'buffer heap' 'repeat 50 many 2 11'
    reached cuPointerGetAttributes 50 58
}

@test "a failure that writes its output is always the driver's" {
    same "${ASK[@]}" "set 0 $UNKNOWN_POINTERS 3" 'buffer heap' "$REPEATED"
    reached cuPointerGetAttribute 50 51
}

@test "failures reach the driver's log, if it has a reader" {
    same CUDA_LOG_FILE=stdout "${ASK[@]}" 'buffer heap' "$REPEATED"
    same "${ASK[@]}" 'buffer heap' "$TEACHING" log "$REPEATED" 'buffer mapped' "$REPEATED"
    said 'one 17 -> 0 logged'
}

@test "an unexpected error from a pointer query is not kept" {
    same "${ASK[@]}" 'buffer heap' 'fail cuPointerGetAttribute 999 1' "$TEACHING"
    same "${ASK[@]}" 'buffer mapped' "$TEACHING" 'fail cuPointerGetAttributes 999 1' 'one 17'
}

@test "before cuInit, in a forked child and at exit, the driver's errors show" {
    same ask-pointers 'buffer heap' "at_exit $TEACHING" "$TEACHING" context "$TEACHING" "fork $TEACHING"
    said 'many 2 1 8 -> 3'
    ended_with 'many 2 1 8 -> 4'
}

@test "a driver that is loaded again starts uninitialised" {
    same ask "load $MODULES/pointers.so" context 'buffer heap' "$TEACHING" unload \
        "load $MODULES/pointers.so" 'buffer heap' "$TEACHING"
    ended_with 'many 2 1 8 -> 3'
}

@test "each of the three pointer queries can be skipped" {
    for function in cuPointerGetAttribute{,s} cuMemRetainAllocationHandle; do
        same PROPCACHE_SKIP="$function" "${ASK[@]}" 'buffer heap' "$REPEATED"
        reached "$function" 50 56
    done
}

@test "profile makes every real call, and counts what would be spared" {
    plain FAKE_LATENCY=1 "$PROPCACHE" profile --format json --output "$BATS_TEST_TMPDIR/report" -- \
        "${ASK[@]}" 'buffer heap' "$REPEATED" 'buffer mapped' "$REPEATED"
    reached cuPointerGetAttribute 100 110
    run jq -r '.calls[] | select(.cacheable) | "\(.function) \(.count) \(.repeats) \(.saved_ns > 0)"' \
        "$BATS_TEST_TMPDIR/report"
    contains "$output" 'cuPointerGetAttribute 100 99 true'
    contains "$output" 'cuMemRetainAllocationHandle 100 98 true'
    contains "$output" 'cuPointerGetAttributes 100 98 true'
}

@test "verify passes right answers, and finds a wrong code and wrong bytes" {
    plain "$PROPCACHE" verify -- "${ASK[@]}" 'buffer heap' "$REPEATED" 'buffer mapped' "$REPEATED"
    ((status == 0))
    contains "$stderr" 'Caching is safe'
    plain "$PROPCACHE" verify -- "${ASK[@]}" 'buffer heap' "$TEACHING" \
        'fail cuPointerGetAttribute 999 1' classify
    ((status == 1))
    contains "$stderr" 999
    plain "$PROPCACHE" verify -- "${ASK[@]}" 'buffer heap' 'repeat 2 many 3 2' \
        "set 0 $UNKNOWN_POINTERS 1" 'many 3'
    ((status == 1))
    contains "$stderr" cuPointerGetAttributes
}

@test "a registration is seen from a module that dlmopen bound deeply" {
    same ask-pointers context 'buffer heap' 'repeat 3 one 2' \
        "register $HERE/registers.so 0 2" 'one 2'
    ended_with 'one 2 -> 0 1'
}

@test "an allocator may ask about a block while it holds its lock" {
    TIME_LIMIT=10 same "$HERE/asks_in_free"
    [[ $output == 1 ]]
}
