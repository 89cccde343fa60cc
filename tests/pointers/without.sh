#!/usr/bin/env bash
# without.sh SAFEGUARD: prints the name of a source of the library, and then that source without the
# safeguard. A test that passes with such a library proves nothing about the safeguard.
set -euo pipefail

case $1 in
ioctl) file=driver_watch edit='/^static void after_ioctl/,/^}/s/.*+= ONE_GENERATION;//' ;;
mmap) file=driver_watch edit='/^static word after_mapping/,/^}/s/.*\(begin\|end\)_change();//' ;;
registration) file=driver_watch edit='/^int register_host_memory/,/^}/s/.*\(begin\|end\)_change();//' ;;
mappings) file=unknown_addresses edit='s/ || mappings_contain(address)//' ;;
start) file=driver_watch edit='s/if (!driver.made_ioctl || !driver.made_mapping)/if (false)/' ;;
untracked) file=pointers edit='s/watch_stop(DRIVER_MEMORY_UNTRACKED)//' ;;
imports) file=driver_watch edit='s/watch_stop(DRIVER_IMPORTS_TAKEN)//' ;;
esac
source=shim/vendors/$file.c
sed "$edit" "$source" | cmp --silent "$source" && echo "$source has no safeguard $1" >&2 && exit 1
echo "$file"
sed "$edit" "$source"
