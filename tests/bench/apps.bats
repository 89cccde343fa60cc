#!/usr/bin/env bats
# The runner of whole programs, with small stand-ins on the fakes.
# shellcheck disable=SC2154 # Bats sets $stderr

load ../harness/common

setup_file() {
    export KIT="$BATS_FILE_TMPDIR/a place/kit"
    mkdir -p "${KIT%/*}"
    cp -r "$BUILD/gpu" "$KIT"
    cp "$BATS_TEST_DIRNAME/stand_ins.py" "$KIT/bench/suite/programs.py"
}

setup() {
    need python3 python3
    RESULTS=$BATS_TEST_TMPDIR/results
    unset LD_LIBRARY_PATH
}

apps() {
    plain python3 "$KIT/bench/suite/apps.py" --simulated --repeats 2 --output "$RESULTS" "$@"
}

# from_advice CODE: runs that Python with the names of advice.py.
from_advice() {
    plain PYTHONPATH="$KIT/bench/suite" python3 -c "from advice import *; $1"
}

@test "a program that fails, prints no result or prints another gets no row, and the next still runs" {
    apps differs fails silent timed
    ((status == 1))
    contains "$output" "- differs: the results differ between 'no cache' and 'profile'"
    contains "$output" "- fails: no cache: exit status 3 (out of luck)"
    contains "$output" "- silent: no cache: it printed no result"
    contains "$(<"$RESULTS/programs/differs.log")" "preload: yes"
    [[ $(grep -c '^| shell 1.2: a stand-in' <<<"$output") == 1 ]]
    contains "$output" "| timed: no advice"
}

@test "profile's advice is followed, and its prediction and its report are kept" {
    apps restarts
    ((status == 0))
    contains "$output" "| restarts: run --hold-nvml"
    contains "$output" "restarts: error of the predicted saving (simulated)"
    contains "$(<"$RESULTS/programs/restarts.profile.txt")" "--hold-nvml"
    contains "$("$KIT/propcache" report "$RESULTS/programs/restarts.records")" "in 1 process"
    grep -q Simulated "$RESULTS/chart.svg"
    # Nineteen restarts of the fake NVML take 0.25 s.
    python3 -c 'import json, sys
times = json.load(open(sys.argv[1]))["rows"][0]["samples"]
sys.exit(min(times["as advised"]) > min(times["propcache"]) - 1e8)' "$RESULTS/results.json"
}

@test "no holder outlasts its run, so the next finds the GPU idle" {
    export STATES=$BATS_TEST_TMPDIR/states
    apps starts
    contains "$output" "| starts: run --hold-driver"
    # Twice beside a warm driver, then as advised, with the library, and plain.
    [[ $(tail -n 5 "$STATES" | paste -sd ' ') == "busy busy "????" idle idle" ]]
}

@test "a prediction must be within 25% of the saving, unless both are under 2% or noise hides it" {
    # Predicted, measured and noise, in a run of 1,000.
    from_advice 'print([Saving(*figures, 1000).report("") for figures in
        [(124, 100, 0), (126, 100, 0), (74, 100, 0), (19, -19, 0), (0, 21, 0), (150, 100, 30), (0, 21, 5)]])'
    [[ ${lines[-1]} == "[0, 1, 1, 0, 1, 77, 77]" ]]
    from_advice 'print(Saving(150, 100, 30, 1000).target("").verdict)'
    [[ $output == "too noisy to tell" ]]
}

@test "the chart greys a gain or a loss that noise could explain, or that has only two repeats" {
    from_advice 'from chart import svg; from results import *
for times in [50, 52, 51], [90, 108, 99], [95, 120, 107], [150, 152, 151], [50, 52]:
    row = Row("", "", {PLAIN: [100, 102, 101], LIBRARY: times}, "ns", False, chart="programs")
    print(svg(Results("", False, [row])).count("ink bold"), end="")'
    [[ $output == 10010 ]]
}

@test "a saving is found under a machine's changing speed, unless there are too few runs for that" {
    # Each run is a fixed part, and half of its user time. Only the advised runs met a slow machine.
    from_advice 'from noise import *; from results import ADVISED
user = {PLAIN: [1000, 1200, 1100, 1300], ADVISED: [1500, 1700, 1400, 1800]}
for count in 4, 3:
    users = {name: runs[:count] for name, runs in user.items()}
    walls = {name: [(300 if name == PLAIN else 200) + run / 2 for run in runs] for name, runs in users.items()}
    even = at_even_speed(Row("", "", walls), users)
    print(round(saved_ns(even, ADVISED)), noise_ns(even, ADVISED) > 1)'
    [[ $output == $'100 False\n-150 True' ]]
}

@test "a loss that noise could explain is neither reached nor short" {
    from_advice 'print([Target("", loss, "%", None, 1, False, noise).verdict for loss, noise in [(1, 9), (9, 9), (9, 7)]])'
    [[ $output == "['reached', 'too noisy to tell', '**short**']" ]]
}

@test "a program is skipped, with the reason, if its software, its pack or the time is lacking" {
    apps absent unpacked
    ((status == 0))
    contains "$output" "- absent: needs Nothing"
    contains "$output" "- unpacked: needs small.tar.xz"
    apps --minutes 0 timed
    contains "$output" "- timed: no time was left"
    apps --advice absent
    ((status == 77))
}

@test "a pack is unpacked, and a later run adds to the results of an earlier one" {
    echo result >"$BATS_TEST_TMPDIR/text"
    (cd "$BATS_TEST_TMPDIR" && python3 -m tarfile --create small.tar.xz text)
    apps --packs "$BATS_TEST_TMPDIR" unpacked
    apps --repeats 1 timed
    ((status == 0))
    contains "$(<"$RESULTS/tables.md")" "| Small 3.4: a stand-in"
    contains "$(<"$RESULTS/tables.md")" "| shell 1.2: a stand-in"
}

@test "the GPU check skips its part on advice if there are no packs" {
    plain LD_LIBRARY_PATH="$FAKES" "$KIT/check-gpu.sh" advice
    ((status == 0))
    contains "$output" "skipped  the advice for whole programs: needs the packs"
}

@test "an unknown name is refused before anything runs" {
    apps timed lamps
    ((status == 2))
    contains "$stderr" "there is no program lamps"
    [[ ! -e $RESULTS ]]
}
