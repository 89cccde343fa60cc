#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # inner shells expand these; package.bash sets the variables

load package

setup() {
    LMOD_INIT=${MODULESHOME:-/usr/share/lmod/lmod}/init/bash
    [[ -f $LMOD_INIT ]] || missing lmod
    cd -P "$BATS_TEST_TMPDIR" || return
    pack install DESTDIR="$PWD" PREFIX=/first
    mv first moved
}

# in_shell MODULEPATH SCRIPT [ARGUMENT...]
in_shell() {
    env HOME="$PWD" MODULEPATH="$1" bash -c "source '$LMOD_INIT' && $2" bash "${@:3}"
}

@test "loading the module gives the command of a moved tree, and unloading takes it away" {
    modules=$PWD/moved/share/propcache/modulefiles
    caches in_shell "$modules" 'module load propcache && propcache run -- "$@"'
    run in_shell "$modules" 'module load propcache && echo "$PROPCACHE_HOME" &&
        echo "${MANPATH%%:*}" && module unload propcache && [[ $PATH != *moved/bin* ]]'
    succeeded
    diff <(printf '%s\n' "$PWD/moved" "$PWD/moved/share/man") - <<<"$output"
}

@test "the modulefile can be linked into a site's directory" {
    mkdir -p site/propcache
    ln -s "$PWD"/moved/share/propcache/modulefiles/propcache/* site/propcache
    run in_shell "$PWD/site" 'module load propcache && command -v propcache'
    [[ $output == "$PWD/moved/bin/propcache" ]]
}
