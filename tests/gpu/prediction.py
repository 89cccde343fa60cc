"""prediction.py NAME FINDING PROFILE.json COMPARE.json: does profile foresee what compare measures?

It does if the finding's cost is within 25% of the measured saving, or if both are under 2% of the
run. The exit status is 77 if neither holds, but compare's own spread could explain the difference.
"""

import json
import sys
from pathlib import Path

name, kind, *paths = sys.argv[1:]
profile, compare = (json.loads(Path(path).read_text()) for path in paths)
costs = {finding["kind"]: finding["time_ns"] for finding in profile["findings"]}
predicted = profile["saved_ns"] if kind == "cache" else costs.get(kind, 0)
measured = compare["saved_ns"]
predicted_share, measured_share = predicted / profile["wall_ns"], measured / compare["without_ns"]
noise = 2 * compare["spread"] / compare["speedup"] * compare["without_ns"]
print(
    f"{name}: profile predicts a saving of {predicted / 1e9:.3f} s ({predicted_share:.1%}); "
    f"compare measures {measured / 1e9:.3f} s ({measured_share:.1%}), +/- {noise / 1e9:.3f} s"
)
error = abs(predicted - measured)
if error > 0.25 * measured and max(predicted_share, abs(measured_share)) >= 0.02:
    sys.exit(77 if error <= noise else 1)
