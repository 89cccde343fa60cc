"""The table of whole programs. bench/packs/build.mk makes the packs that it names."""

from __future__ import annotations

from dataclasses import replace

from program import Program, Software
from results import NO_CUDA, WARM

OURS = "$kit/bench/programs"
CONDA_PYTHON = "$packs/conda/bin/python3.12 -I"
MELT = "$packs/lammps/usr/share/lammps/examples/melt/in.melt"

# UCX stays a candidate beside ob1, as by default. Its module is what calls cuInit in each rank.
OB1 = "--mca pml ob1,ucx"
UCX = "--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any"


def module(name: str, imported: str, pack: str = "") -> Software:
    version = f"$python -c 'import {imported}; print({imported}.__version__)'"
    return Software(name, version, pack, {"PYTHONPATH": f"$packs/{pack}"} if pack else {})


def open_mpi(version: str) -> Software:
    prefix = f"$packs/openmpi-{version}"
    variables = {
        **{f"{part}_PREFIX": prefix for part in ("OPAL", "PRTE", "PMIX")},
        "LD_LIBRARY_PATH": f"{prefix}/lib",
        "MPI4PY_LIBMPI": f"{prefix}/lib/libmpi.so.40",
    }
    return Software("Open MPI", f"{prefix}/bin/mpirun --version", f"openmpi-{version}", variables)


def mpirun(version: str, options: str) -> str:
    return f"""$packs/openmpi-{version}/bin/mpirun --allow-run-as-root --oversubscribe
        --mca opal_cuda_support 1 --mca btl self,sm {options}"""


LAMMPS = Software(
    "LAMMPS",
    "cat $packs/lammps/version",
    "lammps",
    {"LD_LIBRARY_PATH": "$packs/lammps/lib", "OMP_NUM_THREADS": "1"},
)
CONDA = Software("conda", f"{CONDA_PYTHON} -m conda --version", "conda", {"HOME": "$packs/home"})
GPUSTAT = Software("gpustat", f"{CONDA_PYTHON} -m gpustat --version", "conda")
# Its top module would load in any Python, and the one that talks to MPI only in that of its pack.
MPI4PY = Software(
    "mpi4py",
    """$python -c 'import mpi4py, pathlib, sys
assert any(pathlib.Path(*mpi4py.__path__).glob(f"*{sys.implementation.cache_tag}*.so")), "another Python"
print(mpi4py.__version__)'""",
    "mpi4py",
    {"PYTHONPATH": "$packs/mpi4py"},
)
PYTORCH = module("PyTorch", "torch")


def lammps(version: str, is_long: bool) -> Program:
    script = f"{OURS}/melt_longer.lammps -var melt {MELT}" if is_long else MELT
    return Program(
        "long melt" if is_long else "melt",
        [open_mpi(version), LAMMPS],  # both pack some libraries, and the first has the newer
        f"{mpirun(version, OB1)} -np $ranks $packs/lammps/usr/bin/lmp -log none -in {script}",
        result=r"^ +\d+( +\S+){5} *$",  # the step, temperature, energies and pressure
        bound=NO_CUDA,
        seconds=70 if is_long else 20,
        warms_up=not is_long,
        runs_on_fakes=not is_long,
    )


def ping_pong(name: str, options: str) -> Program:
    return Program(
        f"ping-pong over {name}",
        [open_mpi("5.0.8"), MPI4PY],
        f"{mpirun('5.0.8', options)} -np 2 $python -m mpi4py.bench pingpong --max-size 1024",
        result=r"^ +\d+(?= +[\d.]+ \|)",  # the sizes: it prints nothing of the data
        bound=NO_CUDA,
        runs_on_fakes=True,
    )


# The quick ones come first, so that a time limit leaves out as few as it can.
PROGRAMS = {
    "lammps-5.0.8": lammps("5.0.8", is_long=False),
    "lammps-5.0.11": lammps("5.0.11", is_long=False),
    "pingpong-ob1": ping_pong("ob1", OB1),
    "pingpong-ucx": ping_pong("UCX", UCX),
    "gpustat": Program(
        "the command",
        [GPUSTAT],
        f"{CONDA_PYTHON} -m gpustat --json",
        result=r'"(uuid|name|memory.total)": .*',
        seconds=10,
        runs_on_fakes=True,
    ),
    "gpustat-loop": Program(
        "its API in a loop",
        [GPUSTAT],
        f"{CONDA_PYTHON} {OURS}/gpustat_loop.py",
        runs_on_fakes=True,
    ),
    "conda": Program(
        "conda info",
        [CONDA],
        f"{CONDA_PYTHON} -m conda info",
        result=r"__cuda=\S+",
        bound=WARM,
        seconds=24,
        saves_no_user_time=True,
        runs_on_fakes=True,
    ),
    "astra": Program(
        "SIRT in 3D",
        [module("ASTRA", "astra", "astra")],
        f"$python {OURS}/astra_sirt.py",
        seconds=18,
    ),
    "cupy": Program(
        "a stencil", [module("CuPy", "cupy")], f"$python {OURS}/cupy_heat.py", bound=WARM
    ),
    "triton": Program(
        "the autotuner",
        [module("Triton", "triton"), PYTORCH],
        f"$python {OURS}/triton_autotune.py",
        seconds=25,
    ),
    "training": Program("training", [PYTORCH], "$python $kit/check/train.py", seconds=30),
    "inference": Program(
        "ResNet-18",
        [PYTORCH, module("torchvision", "torchvision")],
        f"$python {OURS}/torch_inference.py",
        seconds=30,
    ),
    "cmake": Program(
        "build and ctest",
        [
            Software("CMake", "cmake --version"),
            Software("ninja", "ninja --version"),
            Software("nvcc", "nvcc --version"),
        ],
        f"""sh -c 'cmake -G Ninja "$$0" && cmake --build . && ctest' {OURS}/cmake""",
        result=r"\d+% tests passed.*",
        bound=WARM,
        seconds=80,
        warms_up=False,
        saves_no_user_time=True,
    ),
    "pytest": Program(
        "4 workers",
        [
            module("pytest", "pytest"),
            module("xdist", "xdist"),
            replace(PYTORCH, variables={"OMP_NUM_THREADS": "1"}),
        ],
        f"$python -m pytest -n 4 -q -p no:cacheprovider {OURS}/torch_tests.py",
        result=r"\d+ (passed|failed)",
        bound=WARM,
        seconds=60,
        saves_no_user_time=True,
    ),
    "torchrun": Program(
        "torchrun of 2",
        [replace(PYTORCH, variables={"GLOO_SOCKET_IFNAME": "lo"})],
        f"""$python -m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1
            --master-port 29571 --local-addr 127.0.0.1 {OURS}/torch_ranks.py""",
        result=r"loss \S+",
        bound=WARM,
        seconds=90,
        saves_no_user_time=True,
    ),
    "lammps-long-5.0.8": lammps("5.0.8", is_long=True),
    "lammps-long-5.0.11": lammps("5.0.11", is_long=True),
}
