#!/usr/bin/env bats
# Other compilers, flags and headers build a library that keeps the same promises.
# shellcheck disable=SC2154 # Bats and portable.bash set the variables

load portable

# hardened_by COMPILER
hardened_by() {
    [[ $HOSTTYPE == x86_64 ]] || skip "these flags are for x86-64"
    need "$1" "$1"
    use_library "$1-hardened" CC="$1" "${HARDENED[@]}" \
        CFLAGS="$HARDENING -fstack-clash-protection -fcf-protection -flto"
    keeps_its_promises
    is_branch_protected objdump 'IBT, SHSTK' endbr64
    passes_walks
}

@test "gcc builds it with a distribution's hardening flags" {
    hardened_by gcc
}

@test "clang builds it with a distribution's hardening flags" {
    hardened_by clang
}

@test "CUDA 12's headers build it, without optimisation too" {
    local include=$DEPS/cuda12/nvidia/cuda_runtime/include
    make_in "$BUILD" "$DEPS/cuda12"
    use_library cuda12 CUDA_INCLUDE="$include" CFLAGS='-O0 -Werror'
    # One attribute that both have, and one that came with 13.
    grep -q 'CLOCK_RATE' "$VARIANTS/cuda12/include/cuda_attributes.h"
    run ! grep -q 'HOST_MEMORY_POOLS_SUPPORTED' "$VARIANTS/cuda12/include/cuda_attributes.h"
    keeps_its_promises
    passes_walks
}
