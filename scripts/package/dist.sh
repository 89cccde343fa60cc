#!/usr/bin/env bash
# dist.sh DIR VERSION: packs the installation in DIR/tree/usr as a tarball and a Debian package.
set -euo pipefail
umask 022
cd "$1"
version=$2

strip --strip-debug tree/usr/bin/propcache tree/usr/lib/libpropcache.so
chmod -R u=rwX,go=rX tree

name=propcache-$version-linux-$(uname -m)
tar --create --gzip --file "$name.tar.gz" --owner 0 --group 0 --sort name --directory tree \
    --transform "s|^usr|$name|" usr
echo "$PWD/$name.tar.gz"

# The library runs on any glibc from 2.17; the command needs one like that of this machine.
glibc=$(objdump --dynamic-syms tree/usr/bin/propcache | grep -o 'GLIBC_[0-9.]\+' | sort -V | tail -1)
architecture=$(dpkg --print-architecture)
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
Depends: libc6 (>= ${glibc#GLIBC_})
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
