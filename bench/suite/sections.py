"""What is measured, and what each figure must reach. A section's docstring titles its table."""

from __future__ import annotations

import ctypes.util
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib.util import find_spec

from kit import CACHED, EMPTY, FAKES, KIT, MUTEX, PLURAL, output_of
from results import LIBRARY, LIMIT, PLAIN, Row, amount, paired_ratio
from session import Contender, Samplers, Session

NO_PRELOAD, EMPTY_PRELOAD, MUTEX_PRELOAD = "no preload", "empty preload", "mutex preload"
BY_HAND, PROFILE = "moved out by hand", "profile"
PLURAL_PRELOAD, NO_CUDA = "plural preload", "no CUDA support"
RIVALS = ("MegEngine", "Thrust", "ND4J", "MindSpore")


def pair(program: str, work: str, limit: str = "") -> dict[str, Contender]:
    """Without and with the library; and the limit, in the same process as the library."""
    contenders = {PLAIN: Contender(program, work), LIBRARY: Contender(program, work, CACHED)}
    return {**contenders, LIMIT: Contender(program, limit, CACHED)} if limit else contenders


def runtimes(session: Session) -> dict[str, str]:
    """The program of each runtime, by name. The one static fake stands for runtime 12."""
    programs = {f"{kind} {n}": f"{kind}-{n}" for kind in ("shared", "static") for n in (11, 12, 13)}
    if session.simulated:
        programs.update({"static 11": "none", "static 12": "static-fake", "static 13": "none"})
    for name, program in list(programs.items()):
        if not (KIT / "bench" / program).exists():
            session.skip(f"{name} runtime: not in the kit")
            del programs[name]
    return programs


def plural(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


def with_threads(name: str, threads: int) -> str:
    return f"{name}, {plural(threads, 'thread', 'threads')}"


def percent_over(row: Row, contender: str, baseline: str) -> float:
    return 100 * (row.ratio(contender, baseline) - 1)


def never_slower(session: Session, kind: str, rows: list[Row]) -> None:
    worst = min(rows, key=lambda row: row.speedup)
    session.at_least(1, f"Least speed-up of a cached {kind} call: {worst.name}", worst.speedup)


@contextmanager
def profiling() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as records:
        yield {**CACHED, "PROPCACHE_MODE": "profile", "PROPCACHE_RECORD": records}


def driver(session: Session) -> None:
    """One call of the driver"""
    rows = {
        work: session.compare(name, pair("driver", work, limit), copies=3)
        for work, name, limit in (
            ("fixed", "cuDeviceGetAttribute, fixed", "fixed_limit"),
            ("fixed_looked_up", "cuDeviceGetAttribute, fixed, by dlsym", "fixed_limit"),
            ("multiprocessors", "cuDeviceGetAttribute, SM count", "fixed_limit"),
            ("clock_rate", "cuDeviceGetAttribute, clock", "live_limit"),
            ("memory_clock_rate", "cuDeviceGetAttribute, memory clock", "live_limit"),
            ("compute_mode", "cuDeviceGetAttribute, compute mode", "live_limit"),
            ("old_properties", "cuDeviceGetProperties", ""),
            ("name", "cuDeviceGetName", ""),
            ("bus_id", "cuDeviceGetPCIBusId", ""),
        )
    }
    rows["fixed"].chart = rows["clock_rate"].chart = "calls"
    for row in rows["clock_rate"], rows["memory_clock_rate"]:
        session.at_least(20_000, f"{row.name}: speed-up", row.speedup)
    for row in rows["fixed"], rows["fixed_looked_up"]:
        session.at_most(2, f"{row.name}: beside the limit", row.ratio(LIBRARY, LIMIT))
    never_slower(session, "driver", list(rows.values()))


def runtime(session: Session) -> None:
    """One call of a runtime"""
    speedups = {"shared 11": 30_000, "shared 12": 30_000, "static 12": 8_000}
    cached: list[Row] = []
    for name, program in runtimes(session).items():
        shared = name.startswith("shared")
        contenders = pair(program, "properties", "properties_limit")
        row = session.compare(f"cudaGetDeviceProperties, {name}", contenders, copies=3)
        if name in speedups:
            session.at_least(speedups[name], f"{row.name}: speed-up", row.speedup)
        if name in ("shared 12", "static 12", "shared 13"):
            row.chart = "calls"
        if shared:
            session.at_most(1.3, f"{row.name}: beside the limit", row.ratio(LIBRARY, LIMIT))
        cached.append(row)

        for work, state, speedup in (("device", "a", 2), ("device_without_context", "no", 40)):
            if shared:
                title = f"cudaGetDevice, {state} context, {name}"
                cached.append(row := session.compare(title, pair(program, work)))
                session.at_least(speedup, f"{row.name}: speed-up", row.speedup)
                row.chart = "calls" if name == "shared 12" else ""
        for work, attribute in (("fixed", "fixed"), ("clock_rate", "clock")):
            title = f"cudaDeviceGetAttribute, {attribute}, {name}"
            cached.append(session.compare(title, pair(program, work)))
        session.dismiss_workers()
    never_slower(session, "runtime", cached)


def threads(session: Session) -> None:
    """cudaGetDeviceProperties from many threads: one call"""
    most = session.most_threads
    for name, program in runtimes(session).items():
        if name not in ("shared 11", "shared 12", "static 12"):
            continue
        contenders = pair(program, "properties", "properties_limit")
        if name == "shared 12":
            contenders[MUTEX_PRELOAD] = Contender(program, "properties", MUTEX)
        # Half as well: where two processors share a core, all of them slow even the limit.
        works = {
            with_threads(name, count): session.samplers(contenders, threads=count)
            for count in sorted({1, max(most // 2, 1), most})
        }
        rows = session.take_turns(works, repeats=13)
        one, many = rows[0], rows[-1]
        for row in rows[1:] if name.startswith("shared") else ():
            limit, ours = (
                paired_ratio(row.samples[who], one.samples[who]) for who in (LIMIT, LIBRARY)
            )
            title = f"The struct, {row.name}: beside one (the limit: {amount(limit, '×')})"
            session.at_most(1.2, title, ours)
        if MUTEX_PRELOAD in contenders:
            gain = many.ratio(MUTEX_PRELOAD, LIBRARY)
            session.at_least(20, f"Throughput beside the mutex preload, {many.name}", gain)
            title = f"{many.name}, for longer than the maximum age"
            library = {LIBRARY: contenders[LIBRARY]}
            session.compare(title, library, threads=most, seconds=1.1, repeats=3)


def rivals(session: Session) -> None:
    """cudaGetDevice, then the struct, of shared runtime 12, beside caches written by hand"""
    contenders = {
        **pair("shared-12", "current", "current_limit"),
        MUTEX_PRELOAD: Contender("shared-12", "current", MUTEX),
        **{rival: Contender("shared-12", rival.lower()) for rival in RIVALS},
    }
    for count in (count for count in (1, 2, 4, 8, 16) if count <= session.most_threads):
        title = plural(count, "thread", "threads")
        row = session.compare(title, contenders, threads=count, repeats=11)
        row.chart = "rivals"
        for rival in ("Thrust", "MegEngine") if count in (1, session.most_threads) else ():
            name = f"cudaGetDevice and the struct, {title}: speed-up over {rival}'s way"
            session.at_least(1, name, row.ratio(rival, LIBRARY))


def launches(session: Session) -> None:
    """A loop that asks for the properties, then launches a small kernel: one turn"""
    for name, program in runtimes(session).items():
        contenders = pair(program, "ask_then_launch")
        contenders[BY_HAND] = Contender(program, "only_launch")
        title = f"{name}, 1 process"
        row = session.compare(title, contenders, seconds=0.03, repeats=9)
        if name.endswith("12"):
            over = percent_over(row, LIBRARY, BY_HAND)
            session.at_most(10, f"Query and launch, {name}: over the loop fixed by hand", over, "%")
        session.compare(f"{name}, 8 processes", contenders, processes=8, seconds=0.1, repeats=3)
        session.dismiss_workers()


def programs(session: Session) -> None:
    """A whole program of 1,000 queries and launches, from start to exit"""

    def run(program: str, work: str, settings: dict[str, str], _turn: int) -> float:
        start = time.perf_counter_ns()
        count = "10" if session.quick else "1000"
        output_of([f"bench/{program}", work, count], {**session.base, **settings})
        return time.perf_counter_ns() - start

    for name, program in runtimes(session).items():
        if name.endswith("12"):
            samplers: Samplers = {
                PLAIN: partial(run, program, "ask_then_launch", {}),
                LIBRARY: partial(run, program, "ask_then_launch", CACHED),
                BY_HAND: partial(run, program, "only_launch", {}),
            }
            session.take_turns({name: samplers}, repeats=3)


def vendors(session: Session) -> None:
    """One call of OpenCL or NVML"""
    rows = []
    if session.simulated or ctypes.util.find_library("nvidia-opencl"):
        clock = session.compare("clGetDeviceInfo, clock", pair("opencl", "clock_rate"))
        session.at_least(10_000, f"{clock.name}: speed-up", clock.speedup)
        clock.chart = "calls"
        rows += [clock] + [
            session.compare(f"clGetDeviceInfo, {work}", pair("opencl", work))
            for work in ("fixed", "name")
        ]
    else:
        session.skip("OpenCL: libnvidia-opencl.so.1 is not installed")
    rows.append(session.compare("nvmlDeviceGetMaxClockInfo", pair("nvml", "max_clock")))
    rows[-1].chart = "calls"
    rows.append(session.compare("nvmlDeviceGetMemoryBusWidth", pair("nvml", "bus_width")))
    never_slower(session, "OpenCL or NVML", rows)


def has_modules(session: Session, name: str, *modules: str) -> bool:
    found = not session.simulated and all(map(find_spec, modules))
    if not found:
        session.skip(f"{name}: needs a GPU, and Python's {' and '.join(modules)}")
    return found


def frameworks(session: Session) -> None:
    """One call, or one training step, from Python"""
    for name, module, speedup in (
        ("Triton's get_device_properties", "triton", 200),
        ("CuPy's getDeviceProperties", "cupy", 50),
    ):
        if has_modules(session, name, module):
            row = session.compare(name, pair(f"calls/frameworks.py {module}", module))
            session.at_least(speedup, f"{name}: speed-up", row.speedup)
            row.chart = "calls"

    name, program = "PyTorch's ResNet-18 training step", "calls/frameworks.py pytorch"
    if has_modules(session, name, "torch", "torchvision"):
        with profiling() as settings:
            contenders = {**pair(program, "step"), PROFILE: Contender(program, "step", settings)}
            # Steps vary by 10% and processes by 1%, so it takes many short turns to resolve 2%.
            row = session.compare(name, contenders, seconds=0.02, repeats=350, copies=7)
        row.chart = "calls"
        for contender, what in ((LIBRARY, "slower by"), (PROFILE, "added by profiling")):
            # By totals, because a median would leave out the steps in which stacks are taken.
            ratio = sum(row.samples[contender]) / sum(row.samples[PLAIN])
            session.at_most(2, f"{name}: {what}", 100 * (ratio - 1), "%")


def pointers(session: Session) -> None:
    """One question about a pointer"""
    functions = {
        "singular": "cuPointerGetAttribute",
        "plural": "cuPointerGetAttributes",
        "retain": "cuMemRetainAllocationHandle",
    }
    for kind in ("heap", "mapped", "device", "managed", "pinned", "pool", "virtual"):
        for work, function in functions.items():
            contenders = pair(f"pointers {kind}", work)
            if work == "singular":
                contenders[PLURAL_PRELOAD] = Contender(f"pointers {kind}", work, PLURAL)
            row = session.compare(f"{function}, {kind}", contenders)
            succeeds = kind == "virtual" or (work != "retain" and kind not in ("heap", "mapped"))
            if succeeds:
                session.at_most(10, f"{row.name}: slower by", row[LIBRARY] - row[PLAIN], "ns")
        session.dismiss_workers()


def mpi(session: Session) -> None:
    """Open MPI with CUDA support: 8 bytes between two ranks that have a context"""
    if session.simulated or not (KIT / "bench/mpi").exists() or not shutil.which("mpirun"):
        session.skip("MPI: needs a GPU, and an Open MPI with CUDA support")
        return
    cuda = ["--mca", "opal_cuda_support", "1"]
    ways = {
        PLAIN: (cuda, {}),
        LIBRARY: (cuda, CACHED),
        NO_CUDA: (["--mca", "accelerator", "null"], {}),
        PLURAL_PRELOAD: (cuda, PLURAL),
    }

    @cache
    def run(way: str, _turn: int) -> dict[str, float]:
        options, settings = ways[way]
        command = "mpirun --allow-run-as-root -np 2 --mca pml ob1 --mca btl self,sm".split()
        preload = [f"{name}={value}" for name, value in settings.items()]
        lines = output_of([*command, *options, "env", *preload, "bench/mpi"], {}).splitlines()
        return {name: float(ns) for name, ns in (line.split("\t") for line in lines)}

    def figure(name: str, way: str, turn: int) -> float:
        return run(way, turn)[name]

    works: dict[str, Samplers] = {
        name: {way: partial(figure, name, way) for way in ways} for name in run(PLAIN, 0)
    }
    bounds = {"latency": 1.15, "one of 64 streamed": 1.4, "allreduce": 1.6}
    for row in session.take_turns(works, repeats=5):
        work, buffer = row.name.split(", ")
        row.chart, row.label = "calls" if buffer == "heap" else "", f"MPI's {row.name}"
        if buffer != "mapped":
            name = f"MPI's {row.name}: beside no CUDA support"
            session.at_most(bounds[work], name, row.ratio(LIBRARY, NO_CUDA))
        elif work == "latency":
            session.at_least(2.5, f"MPI's {row.name}: speed-up", row.speedup)


def restarts(session: Session) -> None:
    """NVML's init, handle, name and shutdown, with --hold-nvml"""
    held = {**CACHED, "PROPCACHE_HOLD_NVML": "1"}
    programs = {"NVML restarted, and loaded each time": "restarts"}
    if has_modules(session, "NVML from Python", "pynvml"):
        programs["NVML restarted from pynvml"] = "calls/frameworks.py pynvml"
    for name, program in programs.items():
        contenders = {
            PLAIN: Contender(program, "restart"),
            LIBRARY: Contender(program, "restart", held),
            "not held": Contender(program, "restart", CACHED),
        }
        # An NVML that one process holds could speed up another's start, so they do not take turns.
        samples: dict[str, list[float]] = {}
        for label, contender in contenders.items():
            [row] = session.take_turns(
                {name: session.samplers({label: contender}, seconds=0.05)}, 9
            )
            samples |= session.results.rows.pop().samples
            session.dismiss_workers()
        row.samples, row.chart = samples, "calls"
        session.results.rows.append(row)
        session.at_least(300, f"{name}: speed-up", row.speedup)


def snapshot(session: Session) -> None:
    """A short process from start to exit, with --snapshot, from the second run on"""

    def run(command: list[str], settings: dict[str, str], _turn: int) -> float:
        start = time.perf_counter_ns()
        output = output_of(command, {**session.base, **settings})
        is_one_call = command[-1] in ("time", "torch")
        return float(output) if is_one_call else time.perf_counter_ns() - start

    def compare(
        name: str, command: list[str], repeats: int = 7, bound: tuple[str, list[str]] | None = None
    ) -> Row:
        samplers: Samplers = {
            PLAIN: partial(run, command, {}),
            LIBRARY: partial(run, command, stored),
        }
        if bound:
            samplers[bound[0]] = partial(run, bound[1], {})
        samplers[LIBRARY](0)
        return session.take_turns({name: samplers}, repeats)[0]

    with tempfile.TemporaryDirectory() as directory:
        stored = {**CACHED, "PROPCACHE_SNAPSHOT": directory}
        probes = [sys.executable, "bench/calls/probes.py"]
        # An installation's own start-up, which -S leaves out, can be most of what remains.
        for title, flags in ("", []), (", python -S", ["-S"]):
            python = [sys.executable, *flags]
            row = compare(
                f"ctypes: count, name, capability, memory, UUID{title}",
                [*python, probes[1], "ctypes"],
                bound=(LIMIT, [*python, "-c", "import ctypes"]),
            )
            session.at_least(6, f"{row.name}: speed-up", row.speedup)
        if session.simulated:
            return
        program = "check/short-shared-13"
        row = compare("shared 13: count and properties", [program, "ask"])
        session.at_least(10, f"{row.name}: speed-up", row.speedup)
        row.chart, row.label = "calls", "A whole process, from a snapshot"
        # A whole process varies by more than the target, and all of the snapshot's work is here.
        row = compare("shared 13: the first call alone", [program, "time"])
        session.at_most(2e6, "Added to a program that goes on to use the GPU", row[LIBRARY], "ns")
        compare("shared 13: count and properties, then work", [program, "ask", "work"], 11)
        if has_modules(session, "PyTorch from a snapshot", "torch"):
            row = compare("torch.cuda.is_available(), the call alone", [*probes, "torch"], 3)
            session.at_most(5e6, row.name, row[LIBRARY], "ns")
        query = shutil.which("__nvcc_device_query")
        if not query:
            session.skip("nvcc from a snapshot: needs nvcc")
            return
        row = compare("__nvcc_device_query", [query])
        session.at_least(15, f"{row.name}: speed-up", row.speedup)
        nvcc = ["nvcc", "-c", "check/launches.cu", "-o", f"{directory}/launches.o"]
        named = [*nvcc, f"-arch=sm_{output_of([query], {}).split(',')[0]}"]
        row = compare("nvcc -arch=native -c", [*nvcc, "-arch=native"], 5, (LIMIT, named))
        over = percent_over(row, LIBRARY, LIMIT)
        session.at_most(3, f"{row.name}: over naming the architecture", over, "%")


def profile(session: Session) -> None:
    """One cheap call while profiling"""
    with profiling() as settings:
        for name, program, work in (
            ("cuDeviceGetAttribute", "driver", "fixed"),
            ("cudaGetDevice", "shared-12", "device"),
            ("cuDeviceGetCount, by dlsym", "forwarded", "looked_up"),
        ):
            contenders = {
                NO_PRELOAD: Contender(program, work),
                PROFILE: Contender(program, work, settings),
            }
            for count in (1, session.most_threads):
                row = session.compare(with_threads(name, count), contenders, threads=count)
                added = row[PROFILE] - row[NO_PRELOAD]
                session.at_most(50, f"{row.name}: added by profiling", added, "ns")


def devices(session: Session) -> None:
    """cudaGetDeviceProperties on many devices: one hit"""
    session.simulated = True
    settings = {**CACHED, **FAKES, "FAKE_LATENCY": "0", "FAKE_DEVICES": "80"}
    contenders = {
        "one device": Contender("shared-12", "one_device", settings),
        "80 in turn": Contender("shared-12", "each_device", settings),
    }
    row = session.compare("shared 12", contenders, copies=3)
    session.at_most(1.5, "80 devices in turn: beside one", row.ratio("80 in turn", "one device"))


def answers(session: Session) -> None:
    """cuDeviceGetAttribute, asking for every kept answer in turn: one hit"""
    session.simulated = True
    settings = {**CACHED, **FAKES, "FAKE_LATENCY": "0", "FAKE_DEVICES": "1000"}
    # The age differs so that the first has a process, and so a store, of its own.
    few = Contender("driver", "among_100", {**settings, "PROPCACHE_MAX_AGE": "2s"})
    contenders = {"100 kept": few, "10,000 kept": Contender("driver", "among_10000", settings)}
    row = session.compare("fixed attributes", contenders, copies=3)
    session.at_most(2, "10,000 answers kept: beside 100", row.ratio("10,000 kept", "100 kept"))


def forwarded(session: Session) -> None:
    """A call that has nothing to gain, when not recording"""
    for name, work, bound in (
        ("cuDeviceGetCount, linked", "linked", 2),
        ("cuDeviceGetCount, from a loaded module", "from_module", 2),
        ("cuDeviceGetCount, by dlsym", "looked_up", 2),
        ("dlsym of a cached function", "find_cached", 100),
        ("dlsym of a timed function", "find_timed", 100),
        ("dlsym of a long name of NVML", "find_long", 100),
        ("dlsym of cuLaunchKernel", "find_other", 100),
        ("dlsym of a cached function, RTLD_DEFAULT", "find_default", 100),
    ):
        program = "loader" if work == "from_module" else "forwarded"
        contenders = {
            NO_PRELOAD: Contender(program, work),
            LIBRARY: Contender(program, work, CACHED),
        }
        row = session.compare(name, contenders, copies=3)
        session.at_most(bound, f"{name}: slower by", row[LIBRARY] - row[NO_PRELOAD], "ns")


def bystanders(session: Session) -> None:
    """A program that uses no GPU"""
    preloads = {NO_PRELOAD: {}, EMPTY_PRELOAD: EMPTY, LIBRARY: CACHED}
    session.simulated = False
    for name, work, baseline, bound in (
        ("dlsym(libc, puts)", "look_up", NO_PRELOAD, 10),
        ("dlsym(libc, cuserid)", "look_up_similar", NO_PRELOAD, 10),
        ("dlsym(RTLD_DEFAULT, puts)", "look_up_default", NO_PRELOAD, 10),
        ("Start-up of true", "start_true", EMPTY_PRELOAD, 5),
        ("Start-up of bash", "start_bash", EMPTY_PRELOAD, 5),
    ):
        contenders = {
            label: Contender("bystander", work, {"LD_LIBRARY_PATH": "", **preload})
            for label, preload in preloads.items()
        }
        row = session.compare(name, contenders, seconds=0.005, repeats=280, copies=7)
        session.at_most(
            bound, f"{name}: over {baseline}", percent_over(row, LIBRARY, baseline), "%"
        )


def memory(session: Session) -> None:
    """Memory, after every query of each device"""

    def read(column: int, count: int, preload: dict[str, str], _turn: int) -> float:
        settings = {**FAKES, "FAKE_DEVICES": "80", **preload}
        return float(output_of(["bench/memory", str(count)], settings).split()[column])

    session.simulated = True
    for column, kind in enumerate(("Private dirty pages", "Heap in use")):
        added = {}
        for count in (0, 1, 80):
            samplers: Samplers = {
                EMPTY_PRELOAD: partial(read, column, count, EMPTY),
                LIBRARY: partial(read, column, count, CACHED),
            }
            title = f"{kind}, {plural(count, 'device', 'devices')}"
            [row] = session.take_turns({title: samplers}, repeats=9, unit="B")
            added[count] = row[LIBRARY] - row[EMPTY_PRELOAD]
        each = (added[80] - added[1]) / 79
        session.at_most(64 * 1024, f"{kind}: added, apart from devices", added[1] - each, "B")
        session.at_most(16 * 1024, f"{kind}: added for each device", each, "B")


SECTIONS = {
    section.__name__: section
    for section in (
        *(mpi, pointers, restarts, snapshot),
        *(runtime, driver, vendors, frameworks, threads, rivals, launches, programs),
        *(profile, devices, answers, forwarded, bystanders, memory),
    )
}
