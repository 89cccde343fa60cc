#!/usr/bin/env bash
# Gets what the build lacks and unpacks it under $DEPS, without root.
#
#   fetch.sh header FILE PACKAGE...    unpacks the packages into $DEPS/root unless <FILE> compiles
#   fetch.sh command NAME PACKAGE...   the same, unless NAME is a command
#   fetch.sh wheels DIR REQUIREMENT... unpacks wheels from the Python package index into DIR
#   fetch.sh wheelhouse DIR REQUIREMENT...  downloads them and what they need, for pip --find-links
#   fetch.sh foreign DIR ARCH PACKAGE...    unpacks packages of another architecture into DIR
#   fetch.sh packages DIR PACKAGE...   unpacks packages and what this machine lacks for them into DIR
#   fetch.sh conda DIR SPECIFICATION...     installs from conda-forge into DIR; needs micromamba
set -euo pipefail

mkdir -p "${DEPS:=build/deps}"
DEPS=$(realpath "$DEPS")
root=$DEPS/root
apt=$DEPS/apt

fail() {
    echo "propcache: $*" >&2
    exit 1
}

# Package lists and downloads of our own, so that apt needs no privileges.
private_apt() {
    apt-get -qq -o Dir::State::Lists="$apt/lists" -o Dir::Cache="$apt/cache" \
        -o Debug::NoLocking=1 -o APT::Sandbox::User="$(id -un)" -c "$apt/no-hooks" "$@"
}

# update_lists [APT-OPTION...]: gets the package lists, the first time.
update_lists() {
    mkdir -p "$apt/lists/partial" "$apt/cache/archives/partial"
    # Container images have hooks that clean the system's own cache.
    echo '#clear APT::Update::Post-Invoke; #clear APT::Update::Post-Invoke-Success;' \
        >"$apt/no-hooks"
    compgen -G "$apt/lists/*Packages*" >/dev/null || private_apt "$@" update || true
}

# Unpacks the packages, and those of their dependencies that are not installed.
unpack_packages() {
    local advice="install these packages and run make again: $*" archive
    echo "propcache: getting $* from the distribution, into $root" >&2
    command -v apt-get >/dev/null || fail "there is no apt-get here; $advice"
    update_lists
    private_apt install --yes --download-only --reinstall --no-install-recommends "$@" >/dev/null ||
        fail "the download failed; $advice"
    for archive in "$apt"/cache/archives/*.deb; do
        dpkg-deb --extract "$archive" "$root"
        rm "$archive"
    done
}

unpack_apart() {
    local root=$1.partial
    rm -rf "$root"
    unpack_packages "${@:2}"
    mv "$root" "$1"
}

# Unpacks the packages alone, from lists of their own.
unpack_foreign() {
    local into=$1 options=(-o APT::Architecture="$2" -o APT::Architectures="$2") archive
    local apt=$DEPS/apt-$2
    echo "propcache: getting ${*:3} for $2 from the distribution, into $into" >&2
    update_lists "${options[@]}"
    (cd "$apt/cache/archives" && private_apt "${options[@]}" download "${@:3}") ||
        fail "the download failed; unpack these packages for $2 into $into: ${*:3}"
    rm -rf "$into.partial"
    for archive in "$apt"/cache/archives/*.deb; do
        dpkg-deb --extract "$archive" "$into.partial"
    done
    mv "$into.partial" "$into"
    rm -r "$apt"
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

download_wheels() {
    echo "propcache: getting ${*:2} from the Python package index, into $1" >&2
    rm -rf "$1.partial"
    pip download --only-binary :all: --dest "$1.partial" "${@:2}" || fail "the download failed"
    mv "$1.partial" "$1"
}

# Conda's packages have their directory built in, so it cannot be renamed once it is whole.
install_from_conda_forge() {
    echo "propcache: getting ${*:2} from conda-forge, into $1" >&2
    command -v micromamba >/dev/null || fail "install micromamba, and run make again"
    rm -rf "$1"
    micromamba create --quiet --yes --root-prefix "$DEPS/mamba" --prefix "$(realpath -m "$1")" \
        --override-channels --channel conda-forge "${@:2}" || fail "the download failed"
    touch "$1/whole"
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
wheelhouse) [[ -d $2 ]] || download_wheels "${@:2}" ;;
foreign) [[ -d $2 ]] || unpack_foreign "${@:2}" ;;
packages) [[ -d $2 ]] || unpack_apart "${@:2}" ;;
conda) [[ -e $2/whole ]] || install_from_conda_forge "${@:2}" ;;
*) fail "usage: fetch.sh header|command|wheels|wheelhouse|foreign|packages|conda ARGUMENT..." ;;
esac
