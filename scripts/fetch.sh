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

# Runs pip, from the distribution if there is none. That one stays off the build's PATH.
pip() {
    if ! python3 -m pip --version &>/dev/null; then
        local root=$DEPS/pip
        [[ -d $root/usr/lib/python3/dist-packages/pip ]] || unpack_packages python3-pip ca-certificates
        local -x PATH=/usr/bin:$root/usr/bin:$PATH PYTHONPATH=$root/usr/lib/python3/dist-packages
        local -x LD_LIBRARY_PATH
        printf -v LD_LIBRARY_PATH '%s:' "$root"/{,usr/}lib/*-linux-gnu
        LD_LIBRARY_PATH=${LD_LIBRARY_PATH%:}
        if [[ -z ${PIP_CERT:-} && ! -e /etc/ssl/certs/ca-certificates.crt ]]; then
            local -x PIP_CERT=$root/certificates.pem
            cat "$root"/usr/share/ca-certificates/mozilla/*.crt >"$PIP_CERT"
        fi
    fi
    PIP_ROOT_USER_ACTION=ignore python3 -m pip --quiet --disable-pip-version-check "$@"
}

unpack_wheels() {
    local into=$1
    shift
    echo "propcache: getting $* from the Python package index, into $into" >&2
    rm -rf "$into.partial"
    pip install --no-deps --no-compile --only-binary :all: --target "$into.partial" "$@" ||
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
