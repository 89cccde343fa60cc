#!/usr/bin/env bats
# shellcheck disable=SC2154 # Bats and package.bash set the variables

load package

setup() {
    use_wheelhouse
    cd "$BATS_TEST_TMPDIR" || return
}

environment_works() {
    caches 'an env/bin/propcache' run --
    plain 'an env/bin/propcache' doctor --format json
    [[ $(jq -r .library <<<"$output") == "$(pwd -P)/an env/lib/libpropcache.so" ]]
}

@test "the wheel installs a working command, the licences and no module, and is removed" {
    pack wheel
    pip_install 'an env' "$DIST"/propcache_gpu-*-py3-none-manylinux_2_28_"$HOSTTYPE".whl
    environment_works
    has_licenses 'an env/share/doc/propcache/licenses'
    run ! 'an env/bin/python' -I -c 'import propcache'
    plain 'an env/bin/python' -c 'import importlib.metadata as m; print(m.version("propcache-gpu"))'
    [[ "propcache $output" == "$("$PROPCACHE" --version)" ]]
    python3 -m pip --python 'an env/bin/python' uninstall --quiet --yes propcache-gpu
    [[ -z $(find 'an env' -type f -path '*propcache*') ]]
}

@test "pip installs from the checkout" {
    pip_install 'an env' "$ROOT"
    environment_works
}

@test "pip installs from a git URL" {
    git -C "$ROOT" rev-parse HEAD &>/dev/null || skip "not a git checkout"
    BUILD=build CFLAGS=-O0 pip_install 'an env' "git+file://$ROOT"
    environment_works
}
