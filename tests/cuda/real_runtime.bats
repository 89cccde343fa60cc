#!/usr/bin/env bats
# NVIDIA's own runtimes. They fail without a driver and answer with one; either way, the same.
# shellcheck disable=SC2154 # Bats and ask.bash set the variables

load ../harness/ask

setup() {
    unset LD_LIBRARY_PATH
}

# binds MAJOR VERSION FUNCTION...
binds() {
    preloaded LD_DEBUG=bindings "real-$1"
    for function in "${@:3}"; do
        grep -F "to $LIBRARY [0]: normal symbol \`$function' [$2]" <<<"$stderr"
    done
}

@test "the symbols of NVIDIA's runtimes 11, 12 and 13 bind to the library" {
    binds 11 libcudart.so.11.0 cudaGetDevice{,Properties} cudaSetDevice
    binds 12 libcudart.so.12 cudaGetDevice{,Properties,Properties_v2} cudaSetDevice
    binds 13 libcudart.so.13 cudaGetDevice{,Properties} cudaSetDevice
}

@test "NVIDIA's runtimes give the same codes, last errors and bytes" {
    for program in real-{11,12,13}; do
        same "$program"
        [[ $output =~ 'cudaSetDevice(9999) -> '[1-9] ]]
    done
}

@test "the statistics count the calls into NVIDIA's runtimes" {
    for program in real-{11,12,13}; do
        preloaded PROPCACHE_STATS=1 "$program"
        contains "$stderr" 'propcache: cudaGetDevice: 6 calls'
    done
}
