#!/usr/bin/env bats
# The snapshot's key, its files, and the command.
# shellcheck disable=SC2016,SC2154 # scripts are quoted whole; Bats and the helpers set the variables

load helpers

# is_rewritten: the file is not believed, nothing is printed, and the next process has a good one.
is_rewritten() {
    same ask-short "set 0 $MODEL $((++rewrites))" "$PROBE"
    [[ -z $stderr ]]
    started
    preloaded ask-short "$PROBE"
    spared
}

@test "a change of a variable of the key is a miss, and of any other is not" {
    learned CUDA_A=1 CUDA_B=2 ask-short "$PROBE"
    same CUDA_B=2 OTHER=1 CUDA_A=1 ask-short "$PROBE"
    spared
    for change in CUDA_A=2 CUDA_VISIBLE_DEVICES={,0} __CUDA_X=1 NVIDIA_VISIBLE_DEVICES=all; do
        same CUDA_A=1 CUDA_B=2 "$change" ask-short "$PROBE"
        started
    done
    plain CUDA_A=1 CUDA_B=2 LD_PRELOAD="$LIBRARY libm.so.6" ask-short "$PROBE"
    started
}

@test "another driver is a miss, also for a runtime that has yet to load it" {
    mkdir first second && cp "$FAKES/libcuda.so.1" second
    export LD_LIBRARY_PATH=$PWD/first:$PWD/second:$FAKES
    for change in 'touch second/libcuda.so.1' 'cp second/libcuda.so.1 first'; do
        learned ask-short "$PROBE"
        learned ask-short-12 runtime_count
        spared
        $change
        same ask-short "$PROBE"
        started
        same ask-short-12 runtime_count
        started
    done
}

@test "a change of the boot, the driver's version, a GPU, a MIG instance or a device node is a miss" {
    unshare --mount mount -t tmpfs none /proc/driver 2>/dev/null || skip "may not mount here"
    local machine='mount -t tmpfs none /proc/driver && mount -t tmpfs none /dev && mkdir /proc/driver/nvidia &&
        mount --bind nvidia /proc/driver/nvidia && cp -a nodes/. /dev &&
        mount --bind boot /proc/sys/kernel/random/boot_id && exec "$@"'
    mkdir -p nvidia/{gpus/0000:01:00.0,capabilities/gpu0/mig} nodes && touch boot
    for change in : 'echo 2 >boot' 'echo 580 >nvidia/version' 'mkdir nvidia/gpus/0000:02:00.0' \
        'echo UUID >nvidia/gpus/0000:01:00.0/information' 'mkdir nvidia/capabilities/gpu0/mig/gi1' \
        'mkdir nvidia/capabilities/gpu0/mig/gi1/ci0' 'touch nodes/nvidia0'; do
        eval "$change"
        preloaded unshare --mount sh -c "$machine" sh ask-short "$PROBE"
        started
        preloaded unshare --mount sh -c "$machine" sh ask-short "$PROBE"
        said 'count -> 0'
        spared
    done
}

@test "a program that overwrites its first environment still gets its own driver's answers" {
    mkdir other && cp "$FAKES/libcuda.so.1" other
    learned ask-short-12 'move_variable LD_LIBRARY_PATH' runtime_count
    spared
    same LD_LIBRARY_PATH="$PWD/other:$FAKES" ask-short-12 'move_variable LD_LIBRARY_PATH' runtime_count
    started
}

@test "another cgroup is a miss, also where each container calls its own /" {
    unshare --mount --cgroup mount --bind . /sys/fs/cgroup 2>/dev/null || skip "may not mount here"
    local container='mount --bind $0 /sys/fs/cgroup && mount --bind name /proc/$$/cgroup && exec "$@"'
    mkdir first second && echo 0::/ >name
    for step in 'first 0::/' 'second 0::/' 'second 0::/job'; do
        echo "${step#* }" >name
        for expected in started spared; do
            preloaded unshare --mount sh -c "$container" "${step% *}" ask-short "$PROBE"
            $expected
        done
    done
    learned ask-short "$PROBE"
    preloaded unshare --cgroup ask-short "$PROBE"
    started
}

@test "a library that forwards to the driver gets its cuInit, whatever it is called" {
    need python3 python3
    cp "$FAKES/libcuda.so.1" real.so
    for name in forwarder.so libcuda.so.1; do
        cc -shared -fPIC -Wl,-soname,$name -o front.so "$BATS_TEST_DIRNAME/forwarder.c"
        learned python3 -c 'from ctypes import *; front = CDLL("./front.so")
print(front.cuInit(0), front.cuDeviceGetCount(byref(c_int())), front.forwarder_is_ready())'
        [[ $output == '0 0 1' ]]
    done
}

@test "a frozen clock does not keep a snapshot young" {
    need faketime faketime
    local frozen=(PROPCACHE_SNAPSHOT_AGE=200ms faketime -f '2030-01-01 00:00:00' ask-short)
    preloaded "${frozen[@]}" "$PROBE"
    sleep 0.2
    preloaded "${frozen[@]}" "$PROBE"
    started
}

@test "an outdated snapshot is not used, even by a process that began with it" {
    learned ask-short "$PROBE"
    same PROPCACHE_SNAPSHOT_AGE=1ms ask-short "set 0 $MODEL 7" "$PROBE"
    same PROPCACHE_SNAPSHOT_AGE=1s ask-short "set 0 $MODEL 8" start 'sleep_ms 1000' 'describe 0'
    need faketime faketime
    for shift in +11m -1h; do
        rm -r snapshots
        learned faketime -f +0 ask-short "$PROBE"
        spared
        preloaded faketime -f "$shift" ask-short "$PROBE"
        started
    done
}

@test "adding an answer does not make the others younger" {
    need faketime faketime
    learned faketime -f +0 ask-short "$PROBE"
    preloaded faketime -f +9m ask-short "$PROBE"
    spared
    preloaded faketime -f +9m ask-short "$PROBE; ask_attribute 1 0"
    preloaded faketime -f +11m ask-short "$PROBE"
    started
}

@test "a damaged, foreign, newer or writable file is ignored and rewritten" {
    learned ask-short "$PROBE"
    local file rewrites=100
    file=$(echo snapshots/*)
    poke() { printf '\x63' | dd of="$file" bs=1 seek="$1" conv=notrunc status=none; }
    for damage in 'truncate -s 0 "$file"' 'truncate -s -8 "$file"' 'truncate -s 1M "$file"' 'echo text >"$file"' \
        'poke 16' 'poke 30' 'poke $(($(stat -c %s "$file") - 20))' 'chmod 666 "$file"' \
        'mv "$file" moved; ln -s ../moved "$file"' 'rm "$file"; mkfifo "$file"'; do
        eval "$damage"
        is_rewritten
    done
    [[ $(stat -c %a snapshots "$file" | xargs) == '700 600' ]]
    preloaded CUDA_A=1 PROPCACHE_SNAPSHOT=other ask-short "$PROBE"
    cp other/* "$file"
    is_rewritten
    ((EUID == 0)) || return 0
    chown 12345 "$file"
    is_rewritten
}

@test "a directory that cannot be written, or a full disk, changes nothing and prints nothing" {
    touch file
    learned PROPCACHE_SNAPSHOT=file/below ask-short "$PROBE"
    learned sh -c 'ulimit -f 1; FAKE_CALLS= exec ask-short "$0"' "$PROBE"
    (($(snapshots) == 0))
    unshare --mount mount -t tmpfs none snapshots 2>/dev/null || skip "may not mount here"
    learned unshare --mount sh -c 'mount -t tmpfs -o size=64k none snapshots &&
        head -c 64k /dev/zero >snapshots/filler; ask-short "$0"; ls snapshots' "$PROBE"
    [[ ${lines[-1]} == filler && -z $stderr ]]
}

@test "64 processes that start at once, some of them killed, all answer rightly" {
    local steps="$PROBE; describe 1; each 20 ask_attribute i 0" pids=()
    plain ask-short "$steps"
    for i in {1..64}; do
        LD_PRELOAD=$LIBRARY ask-short "$steps" >"out$i" 2>&1 3>&- &
        pids+=($!)
        ((i % 4)) || kill -KILL $! 2>/dev/null || true
    done
    wait "${pids[@]}" 2>/dev/null || true
    for i in {1..64}; do
        ((i % 4 == 0)) || [[ $(<"out$i") == "$output" ]] || fail "$(<"out$i")"
    done
    learned ask-short "$PROBE"
    spared
}

@test "the directory stays under 1 MB, and other files in it are left alone" {
    mkdir snapshots && echo mine >snapshots/notes.snapshot
    head -c 900k /dev/zero >"snapshots/propcache-$EUID-0-1.snapshot" # a killed process's draft
    for job in {1..300}; do
        CUDA_JOB=$job LD_PRELOAD=$LIBRARY ask-short start >/dev/null
    done
    (($(du -sk snapshots | cut -f 1) < 1024))
    [[ $(<snapshots/notes.snapshot) == mine ]]
    preloaded CUDA_JOB=300 ask-short start
    spared
}

@test "the default directory is the user's own, and a relative one is where the process started" {
    mkdir runtime
    learned PROPCACHE_SNAPSHOT=' Yes ' XDG_RUNTIME_DIR="$PWD/runtime" ask-short "$PROBE"
    spared
    rm -r runtime/propcache && mkdir elsewhere && ln -s ../elsewhere runtime/propcache
    learned PROPCACHE_SNAPSHOT=1 XDG_RUNTIME_DIR="$PWD/runtime" ask-short "$PROBE"
    [[ -z $(ls elsewhere) ]]
    learned "$PROPCACHE" run --snapshot=a/b -- sh -c 'cd /; ask-short "$0"' "$PROBE"
    [[ -n $(ls a/b) ]]
}

@test "the command shows what is stored and how old it is, and clears it" {
    plain "$PROPCACHE" snapshot
    [[ $status == 0 && $output == "0 snapshots in $PWD/snapshots." ]]
    learned CUDA_VISIBLE_DEVICES=0,1 ask-short "$PROBE; ask_attribute $SMS 1"
    echo text >"snapshots/propcache-$EUID-0.snapshot" && touch snapshots/mine
    plain "$PROPCACHE" snapshot
    [[ $output =~ libcuda.so.1\ with\ CUDA_VISIBLE_DEVICES=0,1:\ learned\ .*s\ ago,\ fresh ]]
    [[ $output =~ cuDeviceGetName\ +0\ +Fake\ GPU\ 0 && $output =~ MULTIPROCESSOR_COUNT\ +1\ +[0-9]+ ]]
    contains "$output" 'is not a snapshot, and is ignored'
    plain PROPCACHE_SNAPSHOT= PROPCACHE_SNAPSHOT_AGE=1ms "$PROPCACHE" snapshot --format json snapshots
    jq --exit-status '.snapshots[1] | .state == "too old" and .age_ns > 1e6 and
        .answers[0] == {function: "cuDeviceGetCount", attribute: null, device: null, value: "2"}' <<<"$output"
    plain "$PROPCACHE" snapshot --clear
    [[ $status == 0 && $(ls snapshots) == mine ]]
}

@test "verify compares the snapshot with the driver, and removes one that is wrong" {
    for steps in "ask-short|$PROBE|16" "ask-short-12|runtime_count|16"; do
        IFS='|' read -r program first key <<<"$steps"
        local ask="ask_attribute $key 0"
        [[ $program == ask-short ]] || ask="runtime_attribute $key 0"
        learned "$program" "$first; $ask"
        plain "$PROPCACHE" verify --snapshot -- "$program" "$first; $ask"
        started
        [[ $status == 0 && $stderr == *'Caching is safe'* ]]
        plain "$PROPCACHE" verify --snapshot -- "$program" "set 0 $key 7" "$first; $ask"
        ended_with "$ask -> 0 7"
        [[ $status == 1 && $stderr == *MULTIPROCESSOR_COUNT* && $(snapshots) == 0 ]]
        contains "$stderr" 'the snapshot differs from the driver'
    done
    learned ask-short "$PROBE"
    plain "$PROPCACHE" verify -- ask-short 'fail cuInit 999 1' start
    ((status == 1))
}

@test "run and compare take --snapshot, and the statistics count its answers" {
    local directory=$PROPCACHE_SNAPSHOT
    unset PROPCACHE_SNAPSHOT
    plain "$PROPCACHE" compare --runs 3 --snapshot="$directory" -- ask-short "$PROBE"
    reached cuInit $((3 + 1))
    plain "$PROPCACHE" run --snapshot="$directory" --format json --output - -- sh -c 'ask-short "$0" >/dev/null' "$PROBE"
    spared
    jq --exit-status '(.calls | length == 7) and all(.calls[]; .hits == 1 and .cacheable)' <<<"$output"
}

@test "the reader survives a short fuzzing" {
    need clang clang
    plain env -u MAKEFLAGS make --silent --directory="$ROOT" BUILD="$BUILD" DEPS="$DEPS" FUZZ_SECONDS=2 fuzz-snapshot
    ((status == 0))
}
