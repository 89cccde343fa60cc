"""prediction.py PROFILE.json COMPARE.json: is the predicted saving within 15% of the measured?"""

import json
import sys
from pathlib import Path

predicted, measured = (json.loads(Path(name).read_text())["saved_ns"] for name in sys.argv[1:])
print(
    f"profile predicts a saving of {predicted / 1e9:.2f} s; compare measures {measured / 1e9:.2f} s"
)
sys.exit(abs(predicted - measured) > 0.15 * measured)
