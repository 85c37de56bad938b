"""Real OpenCL kernels as LLVM IR: those of Debian's darktable and ufo-filters packages.

The packages are unpacked under target/corpus and not installed. A chip needs ROCm's device libraries.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "corpus"
PACKAGES = ("darktable", "ufo-filters-data")

Command = Sequence[str | Path]


def opencl_sources() -> dict[str, Path]:
    """By the names of their modules."""
    folder = WORK / "sources"
    for package in PACKAGES:
        if not (folder / package).exists():
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory() as download:
                subprocess.run(["apt-get", "download", "-qq", package], cwd=download, check=True)
                subprocess.run(
                    ["dpkg-deb", "--extract", *Path(download).iterdir(), folder / package], check=True
                )
    return {f"{path.relative_to(folder).parts[0]}-{path.stem}": path for path in sorted(folder.rglob("*.cl"))}


def clang(target: str, source: Path, module: Path, flags: Command) -> bool:
    triple = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={target}"] if is_chip(target) else ["-target", target]
    command: Command = [
        "clang-22",
        "-cl-std=CL1.2",
        "-O2",
        "-S",
        "-emit-llvm",
        *triple,
        *flags,
        source,
        "-o",
        module,
    ]
    return subprocess.run(command, stderr=subprocess.DEVNULL, check=False).returncode == 0


def is_chip(target: str) -> bool:
    return target.startswith("gfx")


def make_modules(target: str, device_libs: Path | None) -> list[Path]:
    """Sources that need macros from their host program give no module."""
    folder = WORK / target
    if not folder.exists():
        partial = WORK / f"{target}.partial"
        partial.mkdir(parents=True, exist_ok=True)
        flags = [f"--rocm-device-lib-path={device_libs}"] if is_chip(target) else []

        def make(name: str, source: Path) -> None:
            linked, module = partial / f"{name}.tmp", partial / f"{name}.ll"
            if clang(target, source, linked, flags):
                # Like a driver, keep only what the kernels reach.
                kernels = ",".join(
                    re.findall(r"^define [^@]*_kernel [^@]*@(\w+)", linked.read_text(), re.MULTILINE)
                )
                keep = ["-passes=internalize,globaldce", f"-internalize-public-api-list={kernels}"]
                if kernels:
                    subprocess.run(["opt-22", "-S", *keep, linked, "-o", module], check=True)
                linked.unlink()

        sources = opencl_sources()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(make, sources, sources.values()))
        partial.rename(folder)
    return sorted(folder.glob("*.ll"))
