# Packs what `make stage` made; `make rpm` defines stage and the package_ macros, and sets $PACKAGER.

Name: propcache
Version: %{package_version}
Release: 1
Summary: Cache for the device queries of unmodified GPU programs
License: %{package_license}
Group: Development/Tools
Packager: %{getenv:PACKAGER}
Prefix: /usr

%global _build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm
# Every rpm since Red Hat 8's reads this.
%global _binary_payload w6.xzdio
# The files are stripped already, and may be for another processor.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
# Nothing links the library.
%global __provides_exclude ^libpropcache

%description
Preloading libpropcache.so answers repeated CUDA, OpenCL, NVML and CNRT device
queries from a cache. The propcache command shows who asks and what it costs.

%install
cp -a "%{stage}/usr" "%{buildroot}"
cd "%{buildroot}/usr"
mkdir lib64
mv lib/*.so lib64
gzip -9n share/man/man1/propcache.1
# rpm --excludedocs, which container images use, must keep the licences.
mkdir -p share/licenses
mv share/doc/propcache/licenses share/licenses/propcache
mv share/doc/propcache/LICENSE share/licenses/propcache

%files
/usr/bin/propcache
%attr(755, root, root) /usr/lib64/*.so
/usr/lib/systemd/system/propcache-hold.service
/usr/share/bash-completion/completions/propcache
/usr/share/propcache
%doc /usr/share/doc/propcache
%doc /usr/share/man/man1/propcache.1.gz
%license /usr/share/licenses/propcache

%changelog
* %{package_date} %{getenv:PACKAGER} - %{version}-%{release}
- Version %{version}. CHANGELOG.md lists the changes.
