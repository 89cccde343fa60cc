#!/usr/bin/env bats
# The known differences: what a program sees without the library, and what with it.
# shellcheck disable=SC2154 # Bats and host.bash set the variables

load host

@test "a module that lacks only intercepted functions loads" {
    differs 'undefined symbol: cuda' 'find module -> 0 found' \
        host 'open uses-none.so' 'find module'
    preloaded host 'open uses-none.so' 'from uses-none.so'
    ended_with 'from uses-none.so -> 3'
}

@test "dlvsym with RTLD_DEFAULT and a runtime's version finds the library" {
    differs NULL found host 'find_default_version_12 cudaGetDevice'
}

@test "dladdr places a pointer to an intercepted function in the library" {
    differs libcuda.so.1 libpropcache.so host 'open libcuda.so.1' 'find cuDeviceGetName; owner'
}

@test "a pointer from dlsym is not equal to the linked function's address" {
    plain pointers compare
    [[ $output == equal ]]
    preloaded pointers compare
    [[ $output == unequal ]]
}

@test "a tail call reaches the first of two copies of a runtime" {
    differs 'runtime 12010' 'runtime 12090' host 'open uses-'{12,copy}.so 'tail_from uses-copy.so'
}

@test "with two runtimes loaded late, a module's first query clears a pending dlerror" {
    differs absent.so cleared host 'open uses-tiny-'{1,2}.so 'repeat 2 pending_from uses-tiny-2.so'
    ended_with 'pending_from uses-tiny-2.so -> 0 absent.so:'
}

@test "with two runtimes loaded late, a module's first query waits for a running constructor" {
    plain MODULE_ASKS=10 host 'open tiny-1.so' 'open uses-tiny-2.so'
    said 'constructor -> 0 runtime 2'
    preloaded MODULE_ASKS=1 host 'open tiny-1.so' 'open uses-tiny-2.so'
    said 'constructor -> the thread is stuck'
}

@test "a hit succeeds inside a stream's host callback" {
    differs 'attribute 1 0 -> 800' 'attribute 1 0 -> 0' \
        host-12 init 'attribute 1 0' 'in_host_callback attribute 1 0'
    ended_with 'attribute 1 0 -> 0'
}

@test "a module that imports only intercepted functions does not keep their library loaded" {
    differs 'from uses-none.so -> 0' 'from uses-none.so -> 3' \
        host 'open_global tiny-1.so' 'open uses-none.so' 'close tiny-1.so' 'from uses-none.so'
}

@test "what a child's fork handler is told before the driver's own has run is kept" {
    differs "query -> $REFUSED" 'query -> 0 0 3 0 0' \
        host-12 late_handlers query 'in_child query' 'fork query'
}

@test "the constructor of a library without start files finds code in its variables" {
    differs 'constructor: NULL' 'constructor: set' "$HOSTS/names/names-plain" \
        "$HOSTS/names/variables-bare.so"
}

@test "so does the constructor of a library that a -pg program loads at its start" {
    cd "$BATS_TEST_TMPDIR"
    LD_LIBRARY_PATH+=:$HOSTS/names
    plain LD_PRELOAD=variables.so "$HOSTS/names/names-gprof" =cuInit
    [[ $output == $'constructor: NULL\ncuInit: NULL' ]]
    plain LD_PRELOAD="$LIBRARY variables.so" "$HOSTS/names/names-gprof" =cuInit
    [[ $output == $'constructor: set\ncuInit: NULL' ]]
}

@test "each local library has a C++ inline variable of its own" {
    need g++ g++
    cd "$BATS_TEST_TMPDIR"
    g++ -std=c++17 -shared -fPIC -o first.so "$BATS_TEST_DIRNAME/names/inline.cpp"
    cp first.so second.so
    differs $'NULL\nset' $'NULL\nNULL' "$HOSTS/names/names-plain" ./first.so fill ./second.so fill
}

@test "a frozen clock keeps a live value, unless the monotonic clock is left alone" {
    need faketime faketime
    local frozen=(PROPCACHE_MAX_AGE=20ms faketime -f '2030-01-01 00:00:00' ask-driver init)
    frozen+=("attribute $CLOCK 0" "set 0 $CLOCK 7" 'sleep_ms 50' "attribute $CLOCK 0")
    differs "attribute $CLOCK 0 -> 0 7 " "attribute $CLOCK 0 -> 0 1980000 " "${frozen[@]}"
    ended_with "attribute $CLOCK 0 -> 0 1980000"
    preloaded FAKETIME_DONT_FAKE_MONOTONIC=1 "${frozen[@]}"
    ended_with "attribute $CLOCK 0 -> 0 7"
}
