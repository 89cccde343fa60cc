"""A monitor that asks every getter of nvidia-ml-py, and prints its time inside NVML, in ns.

monitor.py ROUNDS does that.
monitor.py OUTPUT REPORT holds the JSON report of such a run against what that run printed.
"""

import contextlib
import inspect
import json
import sys
import time
from pathlib import Path

import pynvml

inside_ns = 0
find_function = pynvml._nvmlGetFunctionPointer


def find_timed(name):
    function = find_function(name)

    def timed(*arguments):
        global inside_ns
        start = time.perf_counter_ns()
        status = function(*arguments)
        inside_ns += time.perf_counter_ns() - start
        return status

    return timed


def ask_everything(device):
    for name, getter in vars(pynvml).items():
        if name.startswith(("nvmlDeviceGet", "nvmlSystemGet")) and inspect.isfunction(getter):
            parameters = inspect.signature(getter).parameters.values()
            needed = [each.name for each in parameters if each.default is each.empty]
            is_struct = any(each.startswith("c_") or "nfo" in each for each in needed)
            arguments = [device if each in ("handle", "device") else 0 for each in needed]
            with contextlib.suppress(Exception):
                is_struct or getter(*arguments)


if len(sys.argv) == 2:
    pynvml.nvmlInit()
    handle = pynvml.nvmlDeviceGetHandleByIndex(0)
    pynvml._nvmlGetFunctionPointer = find_timed
    for _ in range(int(sys.argv[1])):
        ask_everything(handle)
    print(inside_ns)
else:
    calls = json.loads(Path(sys.argv[2]).read_text())["calls"]
    getters = [call for call in calls if "Init" not in call["function"]]
    getters = [call for call in getters if "HandleByIndex" not in call["function"]]
    share = sum(call["time_ns"] for call in getters) / int(Path(sys.argv[1]).read_text())
    count = len({call["function"] for call in getters})
    print(f"profile: {count} getters account for {share:.1%} of a monitor's time inside NVML")
    sys.exit(not 0.95 <= share <= 1.05)
