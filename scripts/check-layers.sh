#!/usr/bin/env bash
# check-layers.sh OBJECTS: fails if a layer includes a header, or links a symbol, of one that it may
# not use. OBJECTS is the directory of the library's object files.
set -euo pipefail

# Each may use only those listed for it, and all of those come earlier: so there is no cycle.
declare -A may_use=(
    [api]=''
    [common]='api'
    [base]='api common'
    [elf]='api common base'
    [profile]='api common base elf'
    [cache]='api common base elf profile'
    [vendors]='api common base elf profile cache'
    [hold]='api common base elf profile cache vendors'
    [snapshot]='api common base elf profile cache vendors'
    [intercept]='api common base elf profile cache vendors hold snapshot'
    [cli]='common'
)

# Both print lines of "USER USED WHERE".
includes() {
    grep -roE '^#include "[^"]+"' api common shim cli | tr -d '"' | while read -r file header; do
        file=${file%%:*}
        local root=shim
        [[ $file != cli/* ]] || root=cli
        for path in "${file%/*}/$header" "$root/$header" "$header"; do
            [[ ! -e $path ]] || { echo "$file $(realpath --relative-to=. "$path") $file" && break; }
        done
    done
}

links() (
    cd "$1"
    find . -name '*.o' -printf '%P\n' | xargs nm --print-file-name --extern-only | awk -F '[: ]+' '
        $(NF - 1) == "U" { uses[$1 " " $NF] = 1; next }
        { owner[$NF] = $1 }
        END { for (use in uses) { split(use, by, " "); if (by[2] in owner) print by[1], owner[by[2]], by[1] ":" by[2] } }'
)

status=0
while read -r user used where; do
    user=${user#shim/} used=${used#shim/}
    user=${user%%[/.]*} used=${used%%[/.]*}
    if [[ " $user ${may_use[$user]:-} " != *" $used "* ]]; then
        echo "$where: $user must not use $used"
        status=1
    fi
done < <(includes && links "$1")
exit $status
