#!/usr/bin/env bash
# Times `propcache report` on the record of a JAX program, whose frames lie in a huge library. JAX
# runs on the CPU, and asks the fake driver.
set -euo pipefail

: "${BUILD:=build}" "${JAX:=build/deps/jax}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

BUILD=$(realpath "$BUILD")
LD_LIBRARY_PATH=$BUILD/fakes PYTHONPATH=$JAX LD_PRELOAD=$BUILD/bench/jax_asker.so \
    "$BUILD/propcache" run --record "$work" -- python3 bench/jax_program.py
for format in table json folded; do
    TIMEFORMAT="$format: %R s, of which %U s and %S s on a processor"
    time "$BUILD/propcache" report --format "$format" "$work" >/dev/null
done
