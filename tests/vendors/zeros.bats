#!/usr/bin/env bats
# NVML's clearing of its own data takes no pages.

load ../harness/ask

export FAKE_NVML_STATE=1

# grew small|large: the process grew so much, and no step failed.
grew() {
    ended_with "growth -> 0 $1" && [[ $output != *'-> '[1-9]* ]]
}

@test "a session of NVML takes no pages for its zeros, bound lazily or at once" {
    plain ask-nvml growth restart_nvml growth
    grew large
    for binding in LD_BIND_NOW={,1}; do
        preloaded "$binding" ask-nvml growth restart_nvml restart_nvml growth
        grew small
    done
}

@test "every byte, the result and errno are as memset leaves them" {
    same ask-nvml restart_nvml fill
    ended_with 'fill -> 0'
}

@test "NVML's data is cleared correctly when memory is locked" {
    preloaded ask-nvml lock_memory fill
    ((status != 77)) || skip 'this user may not lock so much memory'
    ended_with 'fill -> 0'
}

@test "the zeros are left to memset in modes profile, verify and off, and if nvmlInit is skipped" {
    for setting in PROPCACHE_MODE={profile,verify,off} PROPCACHE_SKIP=nvmlInit; do
        preloaded "$setting" ask-nvml growth restart_nvml growth
        grew large
    done
}

@test "another preload's memset sees NVML's calls" {
    cc -shared -fPIC -fno-builtin -o wraps.so -x c - <<<'void *memset(char *at, int byte, unsigned long size)
        { for (unsigned long i = 0; i < size; i++) ((volatile char *)at)[i] = byte; return at; }'
    plain LD_PRELOAD="$LIBRARY ./wraps.so" ask-nvml growth restart_nvml growth
    grew large
}

@test "profile counts the time of the clearing as what run would save" {
    local saving='[.calls[] | select(.function | test("nvmlInit|nvmlShutdown")) | .saved_ns]'
    plain "$PROPCACHE" profile --format json -- ask-nvml restart_nvml
    jq -e "$saving | length == 2 and all(. > 0)" <<<"$stderr"
    plain "$PROPCACHE" profile --top 20 -- ask-nvml restart_nvml
    [[ $stderr == *nvmlShutdown* && $stderr != *'in driver'* ]]
    plain env -u FAKE_NVML_STATE "$PROPCACHE" profile --format json -- ask-nvml restart_nvml
    jq -e "$saving == [0, 0]" <<<"$stderr"
}
