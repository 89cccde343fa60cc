#!/usr/bin/env bats
# A signal to a job reaches its program once, however it is sent.
# shellcheck disable=SC2154 # Bats and the helpers set the variables

load helpers

# counts SENDER [COMMAND...]: $seen is how often SIGTERM arrives. SENDER gets the command's pid.
counts() {
    serve setsid "$PROPCACHE" profile -- "${@:2}" "$PROGRAMS/count_signals"
    "$1" "$background"
    finish
    seen=$(tail -n 1 served)
}

to_command() { kill "$1"; }
to_group() { kill -- "-$1"; }
to_each() { pkill --session "$1"; }
to_each_backwards() { pgrep --session "$1" | sort --numeric-sort --reverse | xargs kill; }
to_each_slowly() { pgrep --session "$1" | while read -r pid; do kill "$pid" && sleep 0.02; done; }
to_each_apart() { pgrep --session "$1" | xargs --max-args 1 kill; }
by_name() { pkill --session "$1" propcache; }
by_arguments() { pkill --session "$1" --full count_signals; }
as_timeout_does() { kill -- "$1" "-$1"; }
twice() { kill "$1" && sleep 0.3 && kill "$1"; }

@test "it arrives once: sent to the command, to its group, or to each process" {
    for sender in to_command to_group to_each{,_backwards,_slowly,_apart} by_name by_arguments as_timeout_does; do
        counts "$sender"
        [[ $seen == 1 ]] || fail "$sender: $seen"
    done
}

@test "so it does if the program has left the group" {
    for sender in to_command to_group to_each; do
        counts "$sender" perl -e 'setpgrp; exec @ARGV'
        [[ $seen == 1 ]] || fail "$sender: $seen"
    done
}

@test "a second signal is not lost" {
    counts twice
    [[ $seen == 2 ]]
}
