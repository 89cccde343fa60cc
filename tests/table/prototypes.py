"""Reads the functions that a vendor's header declares, through the compiler."""

import re
import subprocess
import tempfile

ASKS = re.compile(
    r"Get|Query|Is[A-Z]|Can[A-Z]|Occupancy|TotalMem|ComputeCapability|Peek|Choose|Elapsed"
    r"|Enumerate|Find|OnSameBoard"
)


def prototypes(flags):
    """For each function: its result type, and the types of its parameters."""
    with tempfile.NamedTemporaryFile("r") as listing:
        command = [
            "gcc",
            "-w",
            "-fsyntax-only",
            "-aux-info",
            listing.name,
            *flags,
            "-xc",
            "/dev/null",
        ]
        subprocess.run(command, check=True)
        found = re.findall(r"\*/ extern (.*?)\b((?:cu|nvml|cl)[A-Zd]\w+) \((.*)\);", listing.read())
    return {
        name: (result.strip(), [] if types == "void" else re.split(r", (?![^()]*\))", types))
        for result, name, types in found
    }
