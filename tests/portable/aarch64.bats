#!/usr/bin/env bats
# The library and the core suites' programs, cross-built with hardening and run under qemu.
# shellcheck disable=SC2034,SC2154 # Bats and portable.bash share these variables

load portable

setup() {
    need qemu-aarch64 qemu-user
    can_build 'gcc-aarch64-linux-gnu libc6-dev-arm64-cross' aarch64-linux-gnu-gcc
    LAUNCHER=$BUILD/tests/portable/launcher
    make_in "$BUILD" "$LAUNCHER"
    use_variant aarch64 CC=aarch64-linux-gnu-gcc "${HARDENED[@]}" \
        CFLAGS="$HARDENING -mbranch-protection=standard" \
        core-programs "$VARIANTS/aarch64/libpropcache.so"
}

# From here on, $BUILD is a copy in which the launcher stands in for each program.
emulate() {
    export GUESTS=$BATS_TEST_TMPDIR/guests QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
    mkdir "$GUESTS"
    cp -rs "$BUILD" "$BATS_TEST_TMPDIR/build"
    BUILD=$BATS_TEST_TMPDIR/build
    for program in "$BUILD"/tests/{cuda/ask*,hosts/names/names-*,imports/{linked-*,loads,copies,late_*},stress/*}; do
        mv "$program" "$GUESTS"
        ln -s "$LAUNCHER" "$program"
    done
}

@test "the aarch64 build keeps the same promises, and has BTI" {
    keeps_its_promises
    is_branch_protected aarch64-linux-gnu-objdump BTI 'bti\s+j?c|paciasp'
}

@test "on aarch64, every way in is cached, and forks, unloads and exit are safe" {
    emulate
    passes_suites {ways,lifetime}.bats
}

@test "on aarch64, libraries keep what they have under the names of intercepted functions" {
    emulate
    passes_suites ../hosts/names.bats
}

@test "on aarch64, imports are patched however their module was built and loaded" {
    emulate
    passes_suites ../imports
}

@test "on aarch64, guards make the late start, and keep every argument" {
    emulate
    passes_suites --filter 'only asks|costs nothing|may count on|late start fails|exit handler' \
        ../snapshot/answers.bats
}

@test "on aarch64, a random walk and a crowd see no difference" {
    emulate
    WALK_STEPS=3000
    passes_walks
    crowd
}
