"""What a contender saves of a whole run, and how much of that could be chance."""

from __future__ import annotations

import math
import operator
import statistics
from dataclasses import replace

from results import PLAIN, Row

FEWEST_RUNS_FOR_A_SLOPE = 8


def saved_ns(row: Row, contender: str) -> float:
    return float(statistics.median(map(operator.sub, row.samples[PLAIN], row.samples[contender])))


def deviations(samples: dict[str, list[float]]) -> list[float]:
    """Of each run from the mean of its contender."""
    return [run - statistics.fmean(runs) for runs in samples.values() for run in runs]


def noise_ns(row: Row, contender: str) -> float:
    """Half the saving's 95% interval. Few repeats need the spread of all contenders."""
    spread = deviations(row.samples)
    freedom = len(spread) - len(row.samples)
    variance = sum(each * each for each in spread) / freedom
    students_t = 2 + 4 / freedom  # within a tenth, from two degrees of freedom on
    return students_t * math.sqrt(2 * variance / len(row.samples[contender]))


def at_even_speed(row: Row, user_ns: dict[str, list[float]]) -> Row:
    """Takes out what a shared machine's changing speed adds, which shows in the user time too.

    That is right only if every contender has the same work to do outside the kernel.
    """
    if sum(map(len, user_ns.values())) < FEWEST_RUNS_FOR_A_SLOPE:
        return row
    slope = statistics.linear_regression(deviations(user_ns), deviations(row.samples)).slope
    usual_ns = statistics.fmean(run for runs in user_ns.values() for run in runs)
    samples = {
        name: [
            wall - slope * (user - usual_ns) for wall, user in zip(runs, user_ns[name], strict=True)
        ]
        for name, runs in row.samples.items()
    }
    return replace(row, samples=samples)
