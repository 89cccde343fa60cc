#!/usr/bin/env bats
# The known differences: what a program sees without the library, and what with it.
# shellcheck disable=SC2154 # Bats and host.bash set the variables

load host

@test "a hit succeeds inside a stream's host callback" {
    differs 'attribute 1 0 -> 800' 'attribute 1 0 -> 0' \
        host-12 init 'attribute 1 0' 'in_host_callback attribute 1 0'
    ended_with 'attribute 1 0 -> 0'
}

@test "what a child's fork handler is told before the driver's own has run is kept" {
    differs "query -> $REFUSED" 'query -> 0 0 3 0 0' \
        host-12 late_handlers query 'in_child query' 'fork query'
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
