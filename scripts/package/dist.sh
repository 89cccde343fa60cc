#!/usr/bin/env bash
# dist.sh STAGE DIR VERSION ARCH: packs what `make stage` made as a tarball and a Debian package.
set -euo pipefail
umask 022
stage=$(realpath "$1") version=$3 architecture=$4
mkdir -p "$2"
cd "$2"

name=propcache-$version-linux-$(<"$stage/processor")
tar --create --gzip --file "$name.tar.gz" --owner 0 --group 0 --sort name --directory "$stage" \
    --transform "s|^usr|$name|" usr
echo "$PWD/$name.tar.gz"

rm -rf tree
mkdir tree
cp -a "$stage/usr" tree
gzip -9n tree/usr/share/man/man1/propcache.1
cp tree/usr/share/doc/propcache/{LICENSE,copyright}
mkdir tree/DEBIAN
echo 'activate-noawait ldconfig' >tree/DEBIAN/triggers
cat >tree/DEBIAN/control <<END
Package: propcache
Version: $version
Architecture: $architecture
Maintainer: The propcache authors
Installed-Size: $(du -sk tree/usr | cut -f1)
Depends: libc6 (>= $(<"$stage/glibc"))
Section: utils
Priority: optional
Description: cache for the device queries of unmodified GPU programs
 Preloading libpropcache.so answers repeated CUDA, OpenCL, NVML and CNRT device
 queries from a cache. The propcache command shows who asks and what it costs.
END
package=propcache_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zxz --build tree "$package" >/dev/null
echo "$PWD/$package"
rm -r tree
