#!/usr/bin/env bash
# pack.sh ARCHIVE ROOT [TAR-OPTION...] PATTERN...: packs those files of ROOT, stripped, and in lib/
# the libraries that they load. glibc and the GPU's driver are left to the machine that unpacks it,
# and so are the libraries whose names start with a match of $LEAVE_OUT.
set -euo pipefail

archive=$(realpath -m "$1")
cd "$2"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
left_out="^(lib(c|m|mvec|dl|rt|pthread|util|resolv|cuda|nvidia-ml)\.so${LEAVE_OUT:+|$LEAVE_OUT})"

binaries() {
    find "$stage" -type f -regextype egrep -regex "$stage/((usr/)?bin/.*|.*\.so[.0-9]*)" -printf '%P\n'
}

# shellcheck disable=SC2068 # the patterns are expanded here, in ROOT
tar --create ${@:3} | tar --extract --directory "$stage"
mkdir -p "$stage/lib" "${archive%/*}"

# ldd reads the originals, whose run paths lead to the libraries.
libraries=$(binaries | xargs ldd | awk -v skip="$left_out" '$2 == "=>" && $1 !~ skip { print $1, $3 }')
while read -r name path; do
    [[ -e $path ]] || { echo "pack.sh: $name is not found" >&2 && exit 1; }
    [[ -e $stage/lib/$name ]] || cp --dereference "$path" "$stage/lib/$name"
done < <(sort -u <<<"$libraries")

cd "$stage"
binaries | xargs strip --strip-unneeded
tar --create --xz --file "$archive" .
