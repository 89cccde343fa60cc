#!/usr/bin/env bash
# Gets what the build lacks and unpacks it under $DEPS, without root.
#
#   fetch.sh header FILE PACKAGE...    unpacks the packages into $DEPS/root unless <FILE> compiles
#   fetch.sh command NAME PACKAGE...   the same, unless NAME is a command
#   fetch.sh wheels DIR REQUIREMENT... unpacks wheels from the Python package index into DIR
set -euo pipefail

mkdir -p "${DEPS:=build/deps}"
DEPS=$(realpath "$DEPS")
root=$DEPS/root

fail() {
    echo "propcache: $*" >&2
    exit 1
}

# Package lists and downloads of our own, so that apt needs no privileges.
private_apt() {
    apt-get -qq -o Dir::State::Lists="$DEPS/apt/lists" -o Dir::Cache="$DEPS/apt/cache" \
        -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" -c "$DEPS/apt/no-hooks" "$@"
}

# Unpacks the packages, and those of their dependencies that are not installed.
unpack_packages() {
    local advice="install these packages and run make again: $*" archive
    echo "propcache: getting $* from the distribution, into $root" >&2
    command -v apt-get >/dev/null || fail "there is no apt-get here; $advice"
    mkdir -p "$DEPS/apt/lists/partial" "$DEPS/apt/cache/archives/partial"
    # Container images have hooks that clean the system's own cache.
    echo '#clear APT::Update::Post-Invoke; #clear APT::Update::Post-Invoke-Success;' \
        >"$DEPS/apt/no-hooks"
    compgen -G "$DEPS/apt/lists/*Packages*" >/dev/null || private_apt update || true
    private_apt install --yes --download-only --reinstall --no-install-recommends "$@" >/dev/null ||
        fail "the download failed; $advice"
    for archive in "$DEPS"/apt/cache/archives/*.deb; do
        dpkg-deb --extract "$archive" "$root"
        rm "$archive"
    done
}

borrowed_python() {
    local -x LD_LIBRARY_PATH PYTHONPATH=$root/usr/lib/python3/dist-packages
    LD_LIBRARY_PATH=$(printf '%s:' "$root"/{,usr/}lib/*-linux-gnu)
    if [[ -z ${PIP_CERT:-} && ! -e /etc/ssl/certs/ca-certificates.crt ]]; then
        local -x PIP_CERT=$DEPS/certificates.pem
        cat "$root"/usr/share/ca-certificates/mozilla/*.crt >"$PIP_CERT"
    fi
    "$root/usr/bin/python3" "$@"
}

unpack_wheels() {
    local into=$1 python=python3
    shift
    if ! python3 -m pip --version &>/dev/null; then
        python=borrowed_python
        [[ -x $root/usr/bin/python3 ]] || unpack_packages python3-pip python3-minimal \
            "$(apt-cache depends python3-minimal 2>/dev/null | grep -o -m1 'python3\.[0-9]*-minimal' ||
                echo python3)" ca-certificates
    fi
    echo "propcache: getting $* from the Python package index, into $into" >&2
    rm -rf "$into.partial"
    PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet --disable-pip-version-check \
        --no-deps --no-compile --only-binary :all: --target "$into.partial" "$@" ||
        fail "the download failed; run this and then make again: pip install --no-deps --target $into ${*@Q}"
    rm -rf "$into"
    mv "$into.partial" "$into"
}

# make -j runs several of these at once.
exec 9>"$DEPS/lock"
flock 9

case ${1:-} in
header)
    # shellcheck disable=SC2086 # CC may hold arguments
    ${CC:-cc} -isystem "$root/usr/include" -E -include "$2" -x c /dev/null &>/dev/null ||
        unpack_packages "${@:3}"
    ;;
command) PATH=$PATH:$root/usr/bin command -v "$2" >/dev/null || unpack_packages "${@:3}" ;;
wheels) [[ -d $2 ]] || unpack_wheels "${@:2}" ;;
*) fail "usage: fetch.sh header FILE PACKAGE... | command NAME PACKAGE... | wheels DIR REQUIREMENT..." ;;
esac
