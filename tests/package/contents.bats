#!/usr/bin/env bats
# What goes into every package, and what a package may claim.
# shellcheck disable=SC2154 # Bats and package.bash set the variables

load package

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "install, uninstall and every package take all of LIBRARIES" {
    need rpmbuild rpm
    use_wheelhouse
    cp "$LIBRARY" libsecond.so
    local libraries=LIBRARIES="$LIBRARY $PWD/libsecond.so"
    pack "$libraries" dist rpm wheel
    tar -tf "$DIST"/*.tar.gz | grep /lib/libsecond.so
    dpkg-deb --contents "$DIST"/*.deb | grep /lib/libsecond.so
    rpm --query --package --list "$DIST"/*.rpm | grep /lib64/libsecond.so
    python3 -m zipfile --list "$DIST"/*.whl | grep /lib/libsecond.so
    pack "$libraries" install DESTDIR="$PWD/root"
    [[ -f root/usr/local/lib/libsecond.so ]]
    pack "$libraries" uninstall DESTDIR="$PWD/root"
    [[ -z $(find root -type f) ]]
}

# stacks COMMAND: the chains of callers that it reports, without their times.
stacks() {
    "$1" profile --format folded --output - -- "$ASK" | sed 's/ [0-9]*$//' | sort
}

@test "the packages' binaries have no symbol table, and report the same callers" {
    pack stage
    local prefix=$BATS_FILE_TMPDIR/stage/usr
    plain readelf --wide --sections "$prefix/bin/propcache" "$prefix/lib/libpropcache.so"
    [[ $output == *.dynsym* && $output != *.symtab* ]]
    contains "$(stacks "$prefix/bin/propcache")" main
    diff <(stacks "$PROPCACHE") <(stacks "$prefix/bin/propcache")
}

@test "the command and the library need glibc 2.28 at most" {
    plain "$ROOT/scripts/package/needed-glibc.sh" "$PROPCACHE" "$LIBRARY"
    [[ $output == 2.28 && -z $stderr ]]
}

@test "a build that needs a newer glibc says so, and names the function" {
    cc -x c -o newer - <<<'int gettid(void); int main(void) { return gettid(); }' -nostartfiles -e main ||
        skip "this glibc is older than 2.30"
    plain "$ROOT/scripts/package/needed-glibc.sh" newer
    [[ $output == 2.30 ]]
    contains "$stderr" 'needs glibc 2.30, not 2.28, for gettid'
}

@test "no package is made without a licence" {
    plain DOCS="$PWD" "$ROOT/scripts/package/licenses.sh" licenses libabsent-dev
    ((status == 1))
    contains "$stderr" 'must carry the licence of libabsent-dev'
}
