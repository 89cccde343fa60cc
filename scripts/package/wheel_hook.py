"""Hatchling's build hook: fills the wheel with what `make stage` makes."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class StageHook(BuildHookInterface):  # type: ignore[misc, unused-ignore]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.directory_to_remove = tempfile.TemporaryDirectory()
        stage = Path(self.directory_to_remove.name)
        # make may need pip for NVIDIA's headers, and pip's isolated build hides it with these.
        hiding = ("PYTHONPATH", "PYTHONNOUSERSITE")
        subprocess.run(
            ["make", f"--jobs={len(os.sched_getaffinity(0))}", "stage", f"STAGE={stage}"],
            cwd=self.root,
            env={name: value for name, value in os.environ.items() if name not in hiding},
            check=True,
        )

        glibc = (stage / "glibc").read_text().strip().replace(".", "_")
        processor = (stage / "processor").read_text().strip()
        build_data["tag"] = f"py3-none-manylinux_{glibc}_{processor}"
        build_data["pure_python"] = False

        # An environment is a prefix like any other, so the command finds the libraries in ../lib.
        prefix = stage / "usr"
        data = [*prefix.glob("lib/*.so"), *prefix.glob("share/**/*")]
        build_data["shared_scripts"] = {str(prefix / "bin/propcache"): "propcache"}
        build_data["shared_data"] = {
            str(path): str(path.relative_to(prefix)) for path in data if path.is_file()
        }

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.directory_to_remove.cleanup()
