"""The table of whole programs. bench/packs/build.mk makes the packs that it names."""

from __future__ import annotations

from dataclasses import replace

from program import Program, Software

OURS = "$kit/bench/programs"
CONDA_PYTHON = "$packs/conda/bin/python3.12 -I"
MPI = "$packs/openmpi-5.0.8"
# UCX stays a candidate beside ob1, as by default. Its module is what calls cuInit in each rank.
MPIRUN = f"""{MPI}/bin/mpirun --allow-run-as-root --oversubscribe --mca opal_cuda_support 1
    --mca btl self,sm --mca pml ob1,ucx"""


def wheel(name: str, distribution: str, pack: str = "") -> Software:
    """Without a pack, it is the machine's own."""
    version = f"""$python -c 'import importlib.metadata as m; print(m.version("{distribution}"))'"""
    return Software(name, version, pack, {"PYTHONPATH": f"$packs/{pack}"} if pack else {})


OPEN_MPI = Software(
    "Open MPI",
    f"{MPI}/bin/mpirun --version",
    "openmpi-5.0.8",
    {
        **{f"{part}_PREFIX": MPI for part in ("OPAL", "PRTE", "PMIX")},
        "LD_LIBRARY_PATH": f"{MPI}/lib",
        "MPI4PY_LIBMPI": f"{MPI}/lib/libmpi.so.40",
    },
)
LAMMPS = Software(
    "LAMMPS",
    "cat $packs/lammps/version",
    "lammps",
    {"LD_LIBRARY_PATH": "$packs/lammps/lib", "OMP_NUM_THREADS": "1"},
)
# Its top module would load in any Python, and the one that talks to MPI only in that of its pack.
MPI4PY = Software(
    "mpi4py",
    """$python -c 'import mpi4py, pathlib, sys
assert any(pathlib.Path(*mpi4py.__path__).glob(f"*{sys.implementation.cache_tag}*.so")), "another Python"
print(mpi4py.__version__)'""",
    "mpi4py",
    {"PYTHONPATH": "$packs/mpi4py"},
)
RUNTIME_12 = wheel("runtime", "nvidia-cuda-runtime-cu12", "cuda12")
RUNTIME_12.variables["LD_LIBRARY_PATH"] = "$packs/cuda12/nvidia/cuda_runtime/lib"
CUDA_LIBRARIES = Software(
    "CUDA's libraries",
    f"$python {OURS}/link_cuda_libraries.py $packs/links",
    variables={"LD_LIBRARY_PATH": "$packs/links"},
)
CUPY, PYTORCH = wheel("CuPy", "cupy-cuda13x"), wheel("PyTorch", "torch")
GPU4PYSCF = [wheel("GPU4PySCF", "gpu4pyscf-cuda12x", "gpu4pyscf"), CUPY, CUDA_LIBRARIES]
MRI_NUFFT = [
    wheel("mri-nufft", "mri-nufft", "mri-nufft"),
    wheel("cuFINUFFT", "cufinufft", "mri-nufft"),
    *(RUNTIME_12, CUPY, CUDA_LIBRARIES),
    PYTORCH,  # mri-nufft imports it if it is there, which takes seconds
]
ASTRA = [wheel("ASTRA", "astra-toolbox", "astra"), RUNTIME_12]
NYXUS = [wheel("Nyxus", "nyxus-cuda12x", "nyxus"), RUNTIME_12, CUDA_LIBRARIES]
OPEN3D = [wheel("Open3D", "open3d", "open3d")]
OPEN3D[0].variables["LD_LIBRARY_PATH"] = "$packs/open3d/lib"


def script(work: str, software: list[Software], arguments: str, tolerance: float = 0) -> Program:
    """One of ours, which prints lines that start with "result"."""
    command = f"$python {OURS}/{arguments}"
    return Program(work, software, command, result=r"(?<=^result ).*", tolerance=tolerance)


PROGRAMS = {
    "gpu4pyscf-water": script("excited states of water", GPU4PYSCF, "molecules.py water", 1e-4),
    "gpu4pyscf-benzene": script("energy of benzene", GPU4PYSCF, "molecules.py 1", 1e-6),
    "gpu4pyscf-pentacene": script("energy of pentacene", GPU4PYSCF, "molecules.py 5", 1e-6),
    "mri-small": script("3 slices of 256²", MRI_NUFFT, "mri_slices.py 256 3", 1e-3),
    "mri-large": script("a slice of 2,048²", MRI_NUFFT, "mri_slices.py 2048 1", 1e-3),
    "astra-small": script("SIRT of 64³", ASTRA, "astra_sirt.py 64 200"),
    "astra-large": script("SIRT of 256³", ASTRA, "astra_sirt.py 256 20"),
    "nyxus-small": script("256 regions of 32²", NYXUS, "nyxus_regions.py 32 16", 1e-4),
    "nyxus-large": script("16 regions of 512²", NYXUS, "nyxus_regions.py 512 4", 1e-4),
    "open3d-small": script("300 frames of 640×480", OPEN3D, "open3d_odometry.py 640 300", 1e-4),
    "open3d-large": script(
        "100 frames of 3,840×2,880", OPEN3D, "open3d_odometry.py 3840 100", 1e-4
    ),
    "pingpong": Program(
        "ping-pong over ob1",
        [MPI4PY, OPEN_MPI],
        f"{MPIRUN} -np 2 $python -m mpi4py.bench pingpong --max-size 1024",
        result=r"^ +\d+(?= +[\d.]+ \|)",  # the sizes: it prints nothing of the data
        uses_mpi=True,
        runs_on_fakes=True,
    ),
    "lammps": Program(
        "its melt example",
        [LAMMPS, OPEN_MPI],  # both pack some libraries, and the last has the newer
        f"""{MPIRUN} -np $ranks $packs/lammps/usr/bin/lmp -log none
            -in $packs/lammps/usr/share/lammps/examples/melt/in.melt""",
        result=r"^ +\d+( +\S+){5} *$",  # the step, temperature, energies and pressure
        uses_mpi=True,
        runs_on_fakes=True,
    ),
    "training": Program("a short training run", [PYTORCH], "$python $kit/check/train.py"),
    "gpustat": Program(
        "ten queries through its API",
        [Software("gpustat", f"{CONDA_PYTHON} -m gpustat --version", "conda")],
        f"{CONDA_PYTHON} {OURS}/gpustat_loop.py",
        runs_on_fakes=True,
    ),
    "conda": Program(
        "conda info",
        [Software("conda", f"{CONDA_PYTHON} -m conda --version", "conda", {"HOME": "$packs/home"})],
        f"{CONDA_PYTHON} -m conda info",
        result=r"__cuda=\S+",
        runs_on_fakes=True,
    ),
    "cmake": Program(
        "a build for native, and ctest",
        [Software(name, f"{name.lower()} --version") for name in ("CMake", "ninja", "nvcc")],
        f"""sh -c 'cmake -G Ninja "$$0" && cmake --build . && ctest' {OURS}/cmake""",
        result=r"\d+% tests passed.*",
    ),
    "pytest": Program(
        "24 tests in 4 workers",
        [
            wheel("pytest", "pytest"),
            wheel("xdist", "pytest-xdist"),
            replace(PYTORCH, variables={"OMP_NUM_THREADS": "1"}),
        ],
        f"$python -m pytest -n 4 -q -p no:cacheprovider {OURS}/torch_tests.py",
        result=r"\d+ (passed|failed)",
    ),
}
