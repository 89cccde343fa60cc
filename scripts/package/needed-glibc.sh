#!/usr/bin/env bash
# needed-glibc.sh FILE...: prints the oldest glibc that a package of these files may claim.
set -euo pipefail

promised=2.28
# Packed relocations came with 2.36.
needed=$({ echo "GLIBC_$promised" && readelf --wide --version-info "$@"; } |
    sed 's/GLIBC_ABI_DT_RELR/GLIBC_2.36/' | grep -o 'GLIBC_[0-9][0-9.]*' | sort -V | tail -n 1)

if [[ $needed != "GLIBC_$promised" ]]; then
    functions=$(readelf --wide --dyn-syms "$@" | sed -n "s/.* \([^ ]*\)@$needed.*/\1/p" | xargs)
    echo "propcache: this build needs glibc ${needed#GLIBC_}, not $promised," \
        "for ${functions:-its relocations}; see cli/old_glibc.c" >&2
fi
echo "${needed#GLIBC_}"
