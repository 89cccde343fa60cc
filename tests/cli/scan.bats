#!/usr/bin/env bats

load helpers

RUNTIME_11=$DEPS/cuda11/nvidia/cuda_runtime/lib/libcudart.so.11.0
RUNTIME_12=$DEPS/cuda12/nvidia/cuda_runtime/lib/libcudart.so.12

setup_file() {
    [[ $HOSTTYPE == x86_64 ]] || skip "callers are found only in x86-64 code"
}

# build FILE FLAG...: scanned.c, with the runtime that the flags name.
build() {
    compile cc -O2 -fPIC "$BATS_TEST_DIRNAME/scanned.c" "${@:2}"
    mkdir -p "$(dirname "$1")" && mv app "$1"
}

# build_for_runtime FILE RUNTIME: a library that imports the function by its name without a suffix.
build_for_runtime() {
    cc -shared -fPIC -x c - -x none -o "$1" "$2" \
        <<<'int cudaGetDeviceProperties(void); int asks(void) { return cudaGetDeviceProperties(); }'
}

# finds_callers FILE [FILE WITH ITS SYMBOLS]: the three callers, where nm has them, and in order.
finds_callers() {
    local address name expected=()
    while read -r address _ name; do
        expected+=(--argjson "$name" $((16#$address)))
    done < <(nm "${2:-$1}" | grep ' T asks_')
    json scan "$1"
    holds '.suspects[0].callers | map([.address, .launches]) | .[0] == [$asks_and_launches, true] and
        (.[1:] | sort) == ([[$asks_only, false], [$asks_and_complains, false]] | sort)' "${expected[@]}"
}

@test "the callers of a shared runtime are found, however the linker routes the call" {
    for flags in -pie -no-pie -O0 -shared '-shared -fno-plt' '-shared -fcf-protection -Wl,-z,ibtplt'; do
        # shellcheck disable=SC2086 # some are several flags
        build lib/file "$RUNTIME_12" $flags
        finds_callers lib/file
        holds '.suspects[0] | .runtime == "shared" and .runtime_version == 12 and .function == "asks_and_launches"'
    done
}

@test "the callers of a static runtime are found, with symbols and without" {
    for flags in -pie -shared; do
        build whole "$NVIDIA_STATIC" "$flags"
        finds_callers whole
        holds '.suspects[0] | .runtime == "static" and .runtime_version == 12 and .function == "asks_and_launches"'
        strip -o stripped whole
        finds_callers stripped whole
    done
}

@test "the callers are found in what mold links, which keeps its strings apart" {
    need mold mold
    for runtime in "$RUNTIME_12" "$NVIDIA_STATIC"; do
        build whole "$runtime" -shared -fuse-ld=mold
        strip -o stripped whole
        finds_callers stripped whole
    done
}

@test "the callers of a stripped runtime are found if it loads its names through pointers" {
    for flags in -shared -no-pie; do
        build whole "$BATS_TEST_DIRNAME/like_old_runtime.c" "$flags"
        strip -o stripped whole
        finds_callers stripped whole
    done
}

@test "a static runtime whose function cannot be found is named, and not taken for harmless" {
    build whole "$BATS_TEST_DIRNAME/like_old_runtime.c" -s -Wl,--no-eh-frame-hdr
    json scan whole
    holds '(.complete | not) and (.skipped[0].reason | test("was not found"))'
}

@test "a file that only links the runtime is no suspect, and neither is the runtime" {
    compile cc -D_GNU_SOURCE "$BATS_TEST_DIRNAME/timed.c" "$NVIDIA_STATIC"
    strip -o stripped app
    json scan app stripped "$PROGRAMS/timed" "$RUNTIME_11" "$RUNTIME_12"
    holds '.files == 5 and .suspects == [] and .command == null and .complete'
    holds '.summary | startswith("No suspect in 5 ELF files. Only calls of")'
}

@test "propcache is no suspect, though it holds the strings by which it knows a runtime" {
    strip -o stripped "$PROPCACHE"
    json scan "$PROPCACHE" stripped "$BUILD/libpropcache.so"
    holds '.files == 3 and .suspects == [] and .cheap == 0 and .complete'
}

@test "a caller of runtime 11 is a suspect, and one of runtime 13 is only counted" {
    build_for_runtime 11.so "$RUNTIME_11"
    build_for_runtime 13.so "$FAKES/libcudart.so.13"
    json scan 11.so 13.so
    holds '(.suspects | map([.path, .runtime_version])) == [["11.so", 11]] and .cheap == 1'
}

@test "a launch in nvcc's own syntax counts, and C++ names are demangled" {
    command -v nvcc >/dev/null || skip "needs nvcc"
    echo '__global__ void kernel() {}
        namespace gpu { void step(cudaDeviceProp *p) { cudaGetDeviceProperties(p, 0); kernel<<<1, 1>>>(); } }' >kernel.cu
    nvcc -c -Xcompiler -fPIC kernel.cu
    cc -shared -o kernel.so kernel.o
    json scan kernel.so
    holds '.suspects[0] | .function == "gpu::step" and .launching == 1'
}

@test "the table puts those that launch first, and ends with the command to run" {
    build a/quiet.so "$RUNTIME_12" -shared -DWITHOUT_LAUNCH
    build b/solver "$RUNTIME_12"
    propcache scan a b
    [[ $status == 0 && -z $stderr ]]
    matches "${lines[1]}" '^  solver +12 \(shared\) +3 +1$'
    [[ ${lines[2]} == '    b/solver' ]]
    matches "${lines[3]}" '^    in asks_and_launches, '
    matches "${lines[4]}" '^  quiet.so +12 \(shared\) +2 +0$'
    [[ ${lines[-1]} == '  propcache profile -- b/solver' ]]
    propcache scan --format csv a
    [[ ${lines[1]} == a/quiet.so,,,shared,12,2,0,asks_* ]]
}

@test "the table gives the whole path of a suspect that no package names" {
    local file=software/gromacs-2024.1-gcc-12.2.0-cuda-12.4/lib64/libgromacs_mpi.so.9
    build "$file" "$RUNTIME_12" -shared
    COLUMNS=80 propcache scan software
    contains "$output" "$file"
}

@test "a caller with a name comes before one without" {
    local name
    for name in asks_only asks_and_complains; do
        build file.so "$RUNTIME_12" -shared -DWITHOUT_LAUNCH -s \
            -Wl,--version-script=<(echo "{ global: $name; local: *; };")
        json scan file.so
        holds '.suspects[0] | .calling == 2 and .function == $name' --arg name $name
    done
}

@test "the table keeps the name of a Python module whose path it must cut" {
    local file=nyxus/backend.cpython-312-x86_64-linux-gnu.so
    build "lib/python3.12/site-packages/$file" "$RUNTIME_12" -shared
    mkdir lib/python3.12/site-packages/nyxus_cuda12x-0.11.0.dist-info
    echo "$file,," >lib/python3.12/site-packages/nyxus_cuda12x-0.11.0.dist-info/RECORD
    COLUMNS=80 propcache scan lib
    matches "${lines[1]}" '/nyxus/backend\.\*\.so +nyxus_cuda12x 0\.11\.0 '
}

@test "a file is credited to the Python or conda package that lists it" {
    local site='env[1]/lib/python3.12/site-packages'
    build "$site/solver/a,b.so" "$RUNTIME_12" -shared
    for copy in "$site/solver/unlisted.so" 'env[1]/lib/libmd.so.3'; do cp "$site/solver/a,b.so" "$copy"; done
    ln -s libmd.so.3 'env[1]/lib/libmd.so'
    mkdir "$site"/{gpu_solver-1.2.post1,other-2,pipe-3}.dist-info 'env[1]/conda-meta'
    printf 'solver/__init__.py,,\r\n"solver/a,b.so",sha256=0,1\r\n' >"$site/gpu_solver-1.2.post1.dist-info/RECORD"
    echo 'other/unlisted.so,,' >"$site/other-2.dist-info/RECORD"
    mkfifo "$site/pipe-3.dist-info/RECORD"
    echo '{"name": "md", "version": "3.0", "files": [7, "lib/libmd.so.3"]}' >'env[1]/conda-meta/md.json'
    echo '{"name": ' >'env[1]/conda-meta/broken.json'
    json scan 'env[1]'
    holds '.suspects | map([.package, .package_version]) == [["md", "3.0"], ["gpu_solver", "1.2.post1"], [null, null]]'
    json scan "$site/solver/a,b.so"
    holds '.suspects[0].package == "gpu_solver" and (.command | endswith("-- python3 YOUR_SCRIPT.py"))'
}

@test "a package's list that is one huge hole takes neither memory nor time" {
    build site/lib.so "$RUNTIME_12" -shared
    mkdir site/a-1.dist-info
    echo 'lib.so,,' >site/a-1.dist-info/RECORD
    truncate --size 1G site/a-1.dist-info/RECORD
    python3 -c 'import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
sys.exit(status != 0 or usage.ru_maxrss > 200_000)' "$PROPCACHE" scan --format json site >report.json
    holds '.suspects[0].package == "a"'
}

@test "links are followed, each file is read once, and a loop ends" {
    build store/lib.so "$RUNTIME_12" -shared
    build outside.so "$RUNTIME_12" -shared
    mkdir -p view/a view/b
    ln -s ../store/lib.so view/one && ln -s ../store/lib.so view/two
    ln -s ../b view/a/b && ln -s ../a view/b/a && ln -s .. view/up && ln -s self view/self
    mkfifo view/pipe
    json scan view
    holds '(.suspects | map(.path)) == ["view/one"] and .files == 1 and .complete'
}

@test "an unpacked image's absolute link does not lead to this machine's files" {
    build host/lib.so "$RUNTIME_12" -shared
    mkdir -p "image$PWD/host" image/usr view
    touch "image$PWD/host/lib.so"
    for tree in image/usr view; do ln -s "$PWD/host" "$PWD/host/lib.so" "$tree"; done
    json scan image
    holds '.files == 0'
    json scan view
    holds '.suspects | map(.path) == ["view/host/lib.so"]'
}

@test "the kernel's own file systems are left alone" {
    local unshare=(unshare --map-root-user --mount --pid --fork)
    local mount='mount -t proc -o subset=pid none root/proc'
    mkdir -p root/proc
    "${unshare[@]}" sh -c "$mount" 2>/dev/null || skip "may not mount proc here"
    "${unshare[@]}" sh -c "$mount"' && "$0" scan --format json root' "$PROPCACHE" >report.json
    holds '.files == 0 and .complete'
}

@test "a damaged or unreadable file is named and skipped" {
    build files/good "$RUNTIME_12"
    head -c 20 files/good >files/stump
    head -c 5000 files/good >files/half
    cp files/good files/swollen
    poke files/swollen $(($(od -An -tu8 -j40 -N8 files/good) + 64 + 32)) 4000000000 # a section's size
    install -m 0 files/good files/secret
    without_privilege "$PROPCACHE" scan --format json --output report.json files
    ((status == 0))
    for name in half secret stump swollen; do
        contains "$stderr" "skipped files/$name, which"
    done
    holds '(.suspects | map(.path)) == ["files/good"] and (.skipped | length) == 4 and (.complete | not)'
    holds '.summary | contains("not looked at")'
}

@test "in another processor's code an import counts, and a static runtime is said to be unread" {
    build files/shared "$RUNTIME_12"
    build files/static "$NVIDIA_STATIC"
    for file in files/*; do
        printf '\267' | dd of="$file" bs=1 seek=18 conv=notrunc status=none # aarch64
    done
    json scan files
    holds '.suspects | map([.path, .calling, .callers]) == [["files/shared", null, []]]'
    holds '.skipped[0] | .path == "files/static" and (.reason | test("only x86-64"))'
}

@test "a file that was skipped is not taken for an archive" {
    head -c 5000 "$RUNTIME_12" >half
    json scan half
    holds '.summary | contains("not looked at") and (contains("unpacked") | not)'
}

@test "control characters in names from scanned files are escaped, also in the command to run" {
    local name=$'=a\e[2J\n\'"$(touch ran)`touch ran`\\\xff!b' command
    build whole "$RUNTIME_12"
    objcopy --redefine-sym asks_and_launches=$'+\e[2J' whole "$name"
    propcache scan "$name"
    lacks "$output" $'\e'
    command=${lines[-1]#*-- }
    eval "[[ $command == \"./\$name\" ]]"
    [[ ! -e ran ]]
    propcache scan --format csv "$name"
    [[ ${#lines[@]} == 2 && ${lines[1]} == "\"'=a\\x1b"*",'+\\x1b[2J" ]]
    json scan "$name"
    holds '.suspects[0].function == "+\u001b[2J"'
}

@test "scan refuses a missing path and to write over its input, and does not unpack archives" {
    refuses 'scan needs a file or a directory' scan
    refuses 'cannot read absent' scan . absent
    echo PK.. >a.whl
    refuses 'it is what the report is of' scan --output a.whl . a.whl
    propcache scan a.whl
    contains "$output" 'must be unpacked first'
}

@test "doctor tells of an import whose callers are unknown, as scan does" {
    cc -shared -fPIC -x c - -x none -o table.so "$RUNTIME_12" \
        <<<'int cudaGetDeviceProperties(void); void *table[] = {cudaGetDeviceProperties};'
    LD_LIBRARY_PATH=$FAKES/opencl:$FAKES json doctor ./table.so
    holds 'any(.program.findings[]; startswith("calls cudaGetDeviceProperties in an unknown"))'
}

@test "doctor names the callers of the slow query, as scan does" {
    build solver "$NVIDIA_STATIC"
    LD_LIBRARY_PATH=$FAKES/opencl:$FAKES json doctor ./solver
    holds 'any(.program.findings[]; startswith("calls cudaGetDeviceProperties in asks_and_launches"))'
}
