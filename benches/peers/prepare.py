"""Fills a cache folder with the peers' programs and the workloads (scenes and segment files).

A peer is a ray casting library that osgish is compared with.
"""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from cases import QUICK_SEGMENTS

HERE = Path(__file__).resolve().parent
EMBREE_VERSION = "4.4.1"


def call(*command: object, env: dict[str, str] | None = None) -> None:
    subprocess.run([str(word) for word in command], check=True, stdout=sys.stderr, env=env)


def cached(folder: Path, sources: list[Path], make: Callable[[Path], None], key: str = "") -> Path:
    """Returns `folder`. Calls `make` to fill it first, if `sources` or `key` have changed."""
    contents = b"".join(source.read_bytes() for source in sorted(sources))
    digest = hashlib.sha256(contents + key.encode()).hexdigest()
    stamp = folder / "stamp"
    if not stamp.exists() or stamp.read_text() != digest:
        print(f"preparing {folder.name}", file=sys.stderr, flush=True)
        folder.mkdir(exist_ok=True)
        stamp.unlink(missing_ok=True)
        make(folder)
        stamp.write_text(digest)
    return folder


def prepare_workload(cache: Path, family: str, seed: int) -> Path:
    """Returns the folder that holds a scene family's scenes and segment files."""

    def install_numpy(folder: Path) -> None:
        call(sys.executable, "-m", "venv", folder)
        call(folder / "bin/python", "-m", "pip", "install", "--quiet", "numpy")

    def generate(folder: Path) -> None:
        python = Path(sys.executable)
        if not importlib.util.find_spec("numpy"):
            python = cached(cache / "venv", [], install_numpy) / "bin/python"
        call(python, HERE / "workloads.py", folder, "--seed", seed, "--only", family)
        # The osgish command reads a segment file to its end, so --quick needs shorter copies.
        for path in list(folder.glob("*.csv")):
            with path.open() as rows:
                path.with_suffix(".quick").write_text("".join(islice(rows, QUICK_SEGMENTS + 1)))

    sources = [HERE / "workloads.py", HERE / "cases.py"]
    return cached(cache / f"{family}-{seed}", sources, generate)


def prepare_program(cache: Path, program: str) -> Path:
    """Returns the executable of the program "osg", "embree" or "rust", compiled for this CPU."""

    def compile_cpp(folder: Path, *flags: str) -> None:
        source = HERE / f"cpp/{program}.cpp"
        call("g++", "-std=c++17", "-O2", "-march=native", source, "-o", folder / "peer", *flags)

    def build_osg(folder: Path) -> None:
        found = subprocess.run(["pkg-config", "--exists", "openscenegraph-osgUtil"], check=False)
        if found.returncode:
            sys.exit("error: install libopenscenegraph-dev, or leave out OSG with --peers")
        compile_cpp(folder, "-losgUtil", "-losg", "-lOpenThreads")

    def install_embree(folder: Path) -> None:
        package = f"embree={EMBREE_VERSION}"
        call("micromamba", "create", "-q", "-y", "-p", folder / "env", "-c", "conda-forge", package)

    def build_embree(folder: Path) -> None:
        env = cached(cache / "embree-library", [], install_embree, EMBREE_VERSION) / "env"
        compile_cpp(
            folder, f"-I{env}/include", f"-L{env}/lib", f"-Wl,-rpath,{env}/lib", "-lembree4"
        )

    def build_rust(folder: Path) -> None:
        # Build a copy, so that cargo leaves no lock file in the checkout.
        shutil.copytree(HERE / "rust", folder, dirs_exist_ok=True)
        env = {
            **os.environ,
            "RUSTFLAGS": "-C target-cpu=native",
            "CARGO_TARGET_DIR": f"{folder}/target",
        }
        call(
            "cargo",
            "build",
            "--quiet",
            "--release",
            "--manifest-path",
            folder / "Cargo.toml",
            env=env,
        )
        shutil.copy(folder / "target/release/rust-peers", folder / "peer")

    if program == "rust":
        sources = [HERE / "rust/Cargo.toml", *HERE.glob("rust/src/*.rs")]
    else:
        sources = [HERE / f"cpp/{program}.cpp", HERE / "cpp/harness.h"]
    cpu_info = Path("/proc/cpuinfo").read_text().splitlines()
    cpu_flags = next((line for line in cpu_info if line.startswith(("flags", "Features"))), "")
    build = {"osg": build_osg, "embree": build_embree, "rust": build_rust}[program]
    return cached(cache / program, sources, build, EMBREE_VERSION + cpu_flags) / "peer"
