"""report.py BUILD: times `propcache report` on 10,000 and 100,000 records, and fails on a miss.

The records are made from a real one, of a program that ran on the fake driver. Each is a run and a
job of its own, which takes the most memory. The baseline is `cat` of the same files. Times are
processor times, the better of two, with the files in the page cache.
"""

import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

FEW, MANY = 10_000, 100_000
MOST_SECONDS, MOST_MEGABYTES = 10, 300
MOST_GROWTH = 1.2 * MANY / FEW  # a fifth is allowed for noise

REPORTS = [
    "--by user --since 1w",
    "--by job",
    "--by job --format json",
    "--by job --format prometheus",
    "--run 1",
    "--run all",
    "--run all --format json",
]

# From docs/record-format.md.
SIZE, STARTED, PID, HOST, COMMAND, RUN, USER, BATCH_JOB = 20, 24, 48, 68, 72, 76, 96, 104
ENTRY_HEAD = 8


def real_record(build: Path, work: Path) -> bytes:
    steps = ["every-attribute", "properties", "clock", "threads"]
    subprocess.run(
        [build / "propcache", "profile", "--record", work, build / "tests/cli/ask-static", *steps],
        env={
            **os.environ,
            "LD_LIBRARY_PATH": str(build / "fakes"),
            "USER": "someone",
            "SLURM_JOB_ID": "1234567",
        },
        capture_output=True,
        check=True,
    )
    record = next(work.glob("*.propcache")).read_bytes()
    return record[: struct.unpack_from("<I", record, SIZE)[0]]


def variant(seed: bytes, number: int) -> bytearray:
    record = bytearray(seed)
    texts = {
        HOST: f"node{number % 100}",
        USER: f"user{number % 250}",
        RUN: f"{number:x}",
        BATCH_JOB: str(4_000_000 + number),
        COMMAND: f"python3 train.py --seed {number} --config configs/sweep/large.yaml",
    }
    for field, text in texts.items():
        start = struct.unpack_from("<I", seed, field)[0]
        room = struct.unpack_from("<I", seed, start - 4)[0] - ENTRY_HEAD
        record[start : start + room] = text.encode()[: room - 1].ljust(room, b"\0")
    times = [time - number * 10**7 for time in struct.unpack_from("<qq", seed, STARTED)]
    struct.pack_into("<qq", record, STARTED, *times)
    struct.pack_into("<I", record, PID, number)
    return record


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds and megabytes."""
    tries = []
    for _ in range(2):
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{' '.join(command)} failed")
        tries.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6))
    return min(tries)


def measure_all(build: Path, records: Path) -> dict[str, tuple[float, float]]:
    commands = {"cat": ["find", str(records), "-type", "f", "-exec", "cat", "{}", "+"]}
    for options in REPORTS:
        commands[options] = [str(build / "propcache"), "report", str(records), *options.split()]
    return {name: measure(command) for name, command in commands.items()}


def main(build: Path, work: Path) -> int:
    seed = real_record(build, work / "seed")
    results = []
    for numbers in range(FEW), range(FEW, MANY):
        for number in numbers:
            directory = work / "records" / f"node{number % 100}"
            directory.mkdir(parents=True, exist_ok=True)
            (directory / f"{number}.propcache").write_bytes(variant(seed, number))
        results.append(measure_all(build, work / "records"))

    few, many = results
    most_growth = max(MOST_GROWTH, many["cat"][0] / few["cat"][0])  # the machine's own
    print(f"{f'records of {len(seed) // 1000} KB':30} {FEW:8,} {MANY:8,}  growth   memory")
    misses = 0
    for name, (seconds, megabytes) in many.items():
        growth = seconds / few[name][0]
        is_met = seconds <= MOST_SECONDS and megabytes <= MOST_MEGABYTES and growth <= most_growth
        is_missed = name != "cat" and not is_met
        misses += is_missed
        figures = f"{few[name][0]:6.2f} s {seconds:6.2f} s {growth:6.1f}x {megabytes:5.0f} MB"
        print(f"{name:30} {figures}{'  MISSED' if is_missed else ''}")
    print(f"The limits are {MOST_SECONDS} s, {MOST_MEGABYTES} MB and {most_growth:.1f}x.")
    return 1 if misses else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1]), Path(scratch)))
