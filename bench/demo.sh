#!/usr/bin/env bash
# demo.sh KIT: runs one unmodified program without and with the library. `make demo` calls it.
set -euo pipefail
export LC_ALL=C

kit=$(realpath "${1:?usage: demo.sh KIT}")
if gpu=$("$kit/check/find_gpu"); then
    label=
    echo "On $gpu, with NVIDIA's runtime 12:"
else
    label=' (simulated)'
    export LD_LIBRARY_PATH=$kit/fakes FAKE_LATENCY=1
    echo "There is no GPU here, so this is simulated: a fake driver takes as long as a real one."
fi

# Prints the whole program's time, start-up included, and sets $output and $microseconds.
run_demo() {
    local start=${EPOCHREALTIME/./}
    # The loader splits LD_PRELOAD at spaces, which the directory's name may hold.
    output=$(cd "$kit" && LD_PRELOAD=$1 bench/demo)
    microseconds=$((${EPOCHREALTIME/./} - start))
    printf '  %-36s %7.3f s   %s\n' "${1:+LD_PRELOAD=${1#./} }./demo" "${microseconds}e-6" "$output"
}

echo
run_demo ''
plain_output=$output plain_microseconds=$microseconds
run_demo ./libpropcache.so
echo
if [[ $output != "$plain_output" ]]; then
    echo "The results differ." >&2
    exit 1
fi
printf 'The same result, %.1f times faster%s.\n' "$((plain_microseconds * 100 / microseconds))e-2" "$label"
