# What the snapshot's suites share.
# shellcheck shell=bash disable=SC2034,SC2154 # the suites use these variables, and Bats sets those

load ../harness/ask

PROBE='start; count; describe 0'

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset "${!CUDA_@}" "${!NVIDIA_@}"
    export PROPCACHE_SNAPSHOT=$PWD/snapshots
}

# learned COMMAND...: it gives the same without a snapshot, and then with the one that it left.
learned() {
    same "$@" || return
    same "$@"
}

spared() {
    reached cuInit 0
}

started() {
    reached cuInit 1 99
}

snapshots() {
    find snapshots -type f 2>/dev/null | wc -l
}
