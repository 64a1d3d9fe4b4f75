"""Real llama.cpp builds and Vulkan drivers, fetched once into a cache outside the checkout."""

import fcntl
import os
import shutil
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GFXCHECK_BUILD", ROOT / "build/dev"))
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = Path(os.environ.get("GFXCHECK_DEV_CACHE") or USER_CACHE / "gfxcheck-dev")
THOROUGH = bool(os.environ.get("GFXCHECK_THOROUGH"))

LLAMA_BUILDS = (5649, 6441, 7126, 7880, 8224, 8646, 9222)
OLD_MESA = "22.3.6"
NEW_MESA = "26.2.3"


def missing(what: str) -> NoReturn:
    """Skips the test, unless this run allows no skips."""
    if os.environ.get("GFXCHECK_NO_SKIPS"):
        raise RuntimeError(what)
    raise unittest.SkipTest(what)


def conda_package(name: str, specification: str) -> Path:
    folder = CACHE / "parts" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    whole = folder / "installed"
    with (folder.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not whole.exists():
            if not shutil.which("micromamba"):
                missing(f"This needs conda-forge's {specification}. Put micromamba on PATH to enable it.")
            shutil.rmtree(folder, ignore_errors=True)
            create = ["micromamba", "create", "--quiet", "--yes", "--root-prefix", str(CACHE / "mamba")]
            source = ["--override-channels", "--channel", "conda-forge", specification]
            subprocess.run([*create, "--prefix", str(folder), *source], check=True)
            whole.touch()
    return folder


def _fetched_by(script: str, *words: str, what: str) -> Path:
    fetched = subprocess.run([ROOT / script, *words], stdout=subprocess.PIPE, text=True, check=False)
    if fetched.returncode != 0:
        missing(f"This needs {what}, which {script} could not get.")
    return Path(fetched.stdout.strip())


@cache
def todays_llama() -> Path:
    """Debian sid's build, with Vulkan. It moves, so no test may rely on its version."""
    return _fetched_by("scripts/fetch-todays-llama", what="Debian sid's llama.cpp")


@cache
def windows_llama() -> Path:
    return _fetched_by("scripts/windows-llama", what="llama.cpp for Windows")


@cache
def debian_rocm(suite: str) -> Path:
    """The usr folder of a whole ROCm. The three take 11 GB."""
    packages = {
        "trixie": ["librocblas0"],
        "sid": ["libggml0-backend-hip", "libhipblaslt1"],
        "experimental": ["librocblas5", "libhipblaslt1"],
    }
    return (
        _fetched_by("scripts/fetch-debian", suite, "rocm", *packages[suite], what=f"{suite}'s ROCm") / "usr"
    )


@cache
def small_debian() -> Path:
    """A root of Debian 13 with a shell and the Vulkan loader."""
    packages = ["base-files", "coreutils", "dash", "libstdc++6", "libvulkan1"]
    return _fetched_by("scripts/fetch-debian", "trixie", "root", *packages, what="a root of Debian 13")


def llama(build: int) -> Path:
    return conda_package(f"llama-{build}", f"llama.cpp={build}=cpu_mkl*")


def hip_runtime(version: str) -> Path:
    return conda_package(f"hip-{version}", f"hip-runtime-amd={version}")


def debian_files(package: str) -> Path:
    """A package unpacked, without all that installing it would bring."""
    folder = CACHE / "parts" / package
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            subprocess.run(["apt-get", "--quiet", "download", package], cwd=scratch, check=True)
            subprocess.run(["dpkg", "-x", *Path(scratch).glob("*.deb"), "files"], cwd=scratch, check=True)
            (Path(scratch) / "files").rename(folder)
    return folder


def validation_layers() -> Path:
    """New enough to know cooperative matrices."""
    return conda_package("validation-1.4.341", "vulkan-validation-layers=1.4.341")


def lane_executor(lanes: int) -> list[str]:
    """Options that run the HIP kernels on the CPU."""
    rocm = BUILD / "tests/lane_executor"
    return [f"--rocm={rocm}", "--device=ROCm0", f"--env=LANE_EXECUTOR_LANES={lanes}"]


def ollama() -> Path:
    return conda_package("ollama-0.24.0", "ollama=0.24.0=cpu*") / "bin/ollama"


@dataclass(frozen=True)
class Driver:
    icd: Path
    variables: dict[str, str]

    def options(self) -> list[str]:
        """For gfxcheck check."""
        variables = [f"--env={name}={value}" for name, value in self.variables.items()]
        return ["--allow-software", "--driver", str(self.icd), *variables]

    def environment(self) -> dict[str, str]:
        """For llama.cpp's own tools."""
        return {**self.variables, "VK_DRIVER_FILES": str(self.icd), "GGML_VK_VISIBLE_DEVICES": "0"}


def _system_lavapipe(version: str) -> Path:
    query = ["dpkg-query", "--show", "--showformat=${Version}", "mesa-vulkan-drivers"]
    if not subprocess.run(query, capture_output=True, text=True, check=False).stdout.startswith(version):
        missing(f"This needs lavapipe {version}. Run it on Debian 12, whose mesa-vulkan-drivers has that.")
    return Path("/usr")


def lavapipe(version: str, vector_width: int = 256) -> Driver:
    if version == OLD_MESA:
        prefix = _system_lavapipe(version)
    else:
        prefix = conda_package(f"lavapipe-{version}", f"mesa-lavapipe={version}")
    # Mesa's cache key has its version, but not the vector width.
    shaders = CACHE / "shaders" / str(vector_width)
    shaders.mkdir(parents=True, exist_ok=True)
    variables = {"MESA_SHADER_CACHE_DIR": str(shaders), "LP_NATIVE_VECTOR_WIDTH": str(vector_width)}
    return Driver(prefix / "share/vulkan/icd.d/lvp_icd.x86_64.json", variables)
