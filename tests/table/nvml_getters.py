"""nvml_getters.py INCLUDE: a line for each getter of that nvml.h, for tests/gpu/nvml_survey.c.

It comes from the header alone, and not from the library's table.
"""

import re
import sys
from pathlib import Path

from prototypes import ASKS, prototypes

include = Path(sys.argv[1])
header = (include / "nvml.h").read_text()
structs = {
    name: body
    for body, name in re.findall(r"typedef struct[^{;]*\{(.*?)\n\} *(\w+);", header, re.S)
}
structs |= {
    new: structs[old] for old, new in re.findall(r"typedef (\w+) (\w+);", header) if old in structs
}


def argument(kind, before):
    target = kind.removesuffix(" *")
    if kind == "nvmlDevice_t":
        return "THE_DEVICE"
    if target == kind:
        if kind == "nvmlGpmSample_t":  # NVML does not test it for NULL
            return "ZEROED"
        is_handle = re.fullmatch(r"nvml(Unit|\w+Instance|EventSet)_t", kind)
        return "ZERO" if is_handle else "TEXT_SIZE" if before == "char *" else "EACH_KEY"
    if re.search(r"unsigned int +version;", structs.get(target, "")):
        return f"VERSIONED(sizeof({target}))"
    if target in structs or kind.startswith("const"):
        return "ZEROED"
    return "COUNT" if target == "unsigned int" else "OUTPUT"


declared = prototypes([f"-I{include}", "-DNVML_NO_UNVERSIONED_FUNC_DEFS", "-include", "nvml.h"])
for name, (_, kinds) in sorted(declared.items()):
    if ASKS.search(name):
        print(f"GETTER({name}, {', '.join(map(argument, kinds, ['', *kinds]))})")
