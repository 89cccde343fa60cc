"""Measures the library beside its baselines: on the GPU if there is one, else on the fakes.

Prints Markdown tables, and writes them with results.json and chart.svg into the output directory.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import time
from pathlib import Path

from kit import blank_results
from publish import publish
from results import Results
from sections import SECTIONS
from session import Session


def measure(names: list[str], simulated: bool, quick: bool, saved: Path) -> Results:
    results = blank_results(simulated)
    for name in names:
        start = time.monotonic()
        session = Session(results, SECTIONS[name].__doc__ or name, quick)
        try:
            SECTIONS[name](session)
        except (OSError, subprocess.SubprocessError) as error:
            results.failed.append(f"{name}: {error}")
        finally:
            session.dismiss_workers()
        results.save(saved)
        print(f"{name}: {time.monotonic() - start:.0f} s", file=sys.stderr)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"all by default: {', '.join(SECTIONS)}")
    add("--output", type=Path, default=Path("."), metavar="DIR", help="the current one by default")
    add("--simulated", action="store_true", help="use the fakes even if there is a GPU")
    add("--quick", action="store_true", help="only see that it runs: the figures are rough")
    add("--redraw", type=Path, metavar="JSON", help="measure nothing, and show these results")
    options = parser.parse_args()
    names = " ".join(options.sections).lower().replace(",", " ").split() or list(SECTIONS)
    if unknown := [name for name in names if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; there are {', '.join(SECTIONS)}")

    options.output.mkdir(parents=True, exist_ok=True)
    if options.redraw:
        try:
            results = Results.load(options.redraw)
        except (OSError, ValueError) as error:
            parser.error(f"cannot read {options.redraw}: {error}")
    else:
        results = measure(names, options.simulated, options.quick, options.output / "results.json")
    print(publish(results, options.output))
    print(f"The chart and the tables are in {options.output}", file=sys.stderr)
    return 1 if results.failed else 0


sys.exit(main())
