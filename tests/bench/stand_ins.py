"""A table of small programs, which takes the place of bench/suite/programs.py."""

from program import Program, Software
from results import WARM

SHELL = Software("shell", "echo 1.2")
RESTARTS = """import ctypes
nvml = ctypes.CDLL('libnvidia-ml.so.1')
for _ in range(20):
    nvml.nvmlInit_v2(), nvml.nvmlShutdown()
print('done')"""

# The fake GPU is idle if nobody has a lock on its file.
IS_IDLE = "flock --nonblock $$FAKE_GPU echo idle || echo busy"
ASK = "$python -S -c \\\"import ctypes; ctypes.CDLL('libcuda.so.1').cuInit(0)\\\""


def stand_in(command, software=SHELL, **fields):
    return Program("a stand-in", [software], command, seconds=1, runs_on_fakes=True, **fields)


PROGRAMS = {
    "differs": stand_in("sh -c 'echo preload: $${LD_PRELOAD:+yes}'"),
    "fails": stand_in("sh -c 'echo out of luck >&2; exit 3'"),
    "silent": stand_in("true"),
    "timed": stand_in("sh -c 'echo sum 7; date +%N'", result="sum .*"),
    "restarts": stand_in(f'$python -S -c "{RESTARTS}"'),
    "starts": stand_in(
        f'sh -c "({IS_IDLE}) >>$$STATES; sleep 0.1; {ASK}; echo done"', bound=WARM, warms_up=False
    ),
    "absent": stand_in("true", Software("Nothing", "no-such-command")),
    "unpacked": stand_in("cat $packs/small/text", Software("Small", "echo 3.4", "small")),
}
