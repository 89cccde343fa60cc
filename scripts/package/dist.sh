#!/usr/bin/env bash
# dist.sh STAGE DIR VERSION ARCH: packs what `make stage` made as a tarball and a Debian package.
# $PACKAGER is the package's maintainer.
set -euo pipefail
umask 022
stage=$(realpath "$1") version=$3 architecture=$4
here=$(dirname "$(realpath "$0")")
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
gzip -9n >tree/usr/share/doc/propcache/changelog.gz <<END
propcache ($version) unstable; urgency=medium

  * Version $version. CHANGELOG.md, beside this file, lists the changes.

 -- ${PACKAGER:?}  $(date --utc --rfc-email --date "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END

overrides=tree/usr/share/lintian/overrides/propcache
install -D -m 644 "$here/propcache.lintian-overrides" "$overrides"
if [[ $PACKAGER != *@* ]]; then
    echo "propcache: the package's maintainer has no address;" \
        "to pass it on, add MAINTAINER='Name <address>'" >&2
    cat >>"$overrides" <<END
# This package was made without MAINTAINER, so it has no address to give.
propcache: malformed-contact
propcache: syntax-error-in-debian-changelog
END
fi

mkdir tree/DEBIAN
echo 'activate-noawait ldconfig' >tree/DEBIAN/triggers
cat >tree/DEBIAN/control <<END
Package: propcache
Version: $version
Architecture: $architecture
Maintainer: $PACKAGER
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
