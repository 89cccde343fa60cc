"""Counts the instructions that each kind of hit runs in the library, under callgrind on the fakes.

The counts repeat exactly for one compiler. Fails if one is above the figure kept for that compiler.
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from kit import CACHED, FAKES, output_of
from tables import table

CALLS = 1000
HITS = {
    "fixed attribute": ("driver", "fixed"),
    "fixed attribute, by dlsym": ("driver", "fixed_looked_up"),
    "SM count": ("driver", "multiprocessors"),
    "clock": ("driver", "clock_rate"),
    "name": ("driver", "name"),
    "struct, shared runtime": ("shared-12", "properties"),
    "struct, static runtime": ("static-fake", "properties"),
    "cudaGetDevice, a context": ("shared-12", "device"),
    "cudaGetDevice, no context": ("shared-12", "device_without_context"),
    "OpenCL, fixed": ("opencl", "fixed"),
    "OpenCL, clock": ("opencl", "clock_rate"),
    "NVML, maximum clock": ("nvml", "max_clock"),
    "NVML, fixed": ("nvml", "bus_width"),
    "pointer's attribute, on the device": ("pointers device", "singular"),
    "pointer's attributes, on the host": ("pointers mapped", "plural"),
    "unrelated dlsym": ("bystander", "look_up"),
}


def in_library(program: str, work: str, calls: int) -> int:
    """Not those of libc's memcpy and clock, which depend on the processor."""
    with tempfile.NamedTemporaryFile("r") as profile:
        callgrind = ["valgrind", "-q", "--tool=callgrind", "--compress-strings=no"]
        command = [
            f"--callgrind-out-file={profile.name}",
            *f"bench/{program} {work} {calls}".split(),
        ]
        output_of(callgrind + command, {**FAKES, **CACHED, "PROPCACHE_MAX_AGE": "5m"})
        total, inside, previous = 0, False, ""
        for line in profile:
            if line.startswith("ob="):
                inside = line.endswith("libpropcache.so\n")
            elif inside and line[0] in "0123456789+-*" and not previous.startswith("calls="):
                total += int(line.split()[1])
            previous = line
        return total


def of_one_hit(program: str, work: str) -> int:
    return round((in_library(program, work, 2 * CALLS) - in_library(program, work, CALLS)) / CALLS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", type=Path, help="the JSON file of kept figures")
    parser.add_argument("--compiler", required=True, help="what built the library, and how")
    parser.add_argument("--update", action="store_true", help="keep these counts as the figures")
    options = parser.parse_args()
    if not shutil.which("valgrind"):
        parser.error("this needs the package valgrind")

    figures = json.loads(options.figures.read_text())
    counts = {name: of_one_hit(*hit) for name, hit in HITS.items()}
    if options.update:
        figures[options.compiler] = counts
        options.figures.write_text(json.dumps(figures, indent=2) + "\n")
    kept = figures.get(options.compiler, {})
    lines = [[name, str(count), str(kept.get(name, "none"))] for name, count in counts.items()]
    print(table(options.compiler, [["hit", "instructions", "kept figure"], *lines]))

    worse = [name for name, count in counts.items() if count > kept.get(name, count)]
    if worse:
        print(f"More than before: {'; '.join(worse)}.")
    if counts != kept:
        print("To keep these counts: make bench-instructions BENCH_FLAGS=--update")
    return 1 if worse else 0


if __name__ == "__main__":
    sys.exit(main())
