"""prediction.py NAME FINDING PROFILE.json COMPARE.json: does profile predict what compare measures?

The rule and the exit statuses are those of bench/suite/advice.py, which must be on the path.
"""

import json
import sys
from pathlib import Path

from advice import Saving

name, kind, *paths = sys.argv[1:]
profile, compare = (json.loads(Path(path).read_text()) for path in paths)
costs = {finding["kind"]: finding["time_ns"] for finding in profile["findings"]}
predicted = profile["saved_ns"] if kind == "cache" else costs.get(kind, 0)
noise = 2 * compare["spread"] / compare["speedup"] * compare["without_ns"]
sys.exit(Saving(predicted, compare["saved_ns"], noise, compare["without_ns"]).report(name))
