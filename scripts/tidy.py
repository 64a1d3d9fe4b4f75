"""Runs clang-tidy on each source file, unless it has passed before with the same inputs."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from tests.testbed.parts import BUILD, CACHE, ROOT

# It leaves system headers alone, which makes it three times as fast as those before it.
TIDY = "clang-tidy-22"
# The build's flags are GCC's, and GCC 12's own library uses what it has deprecated.
QUIET_CLANG = [
    "-Wno-unknown-warning-option",
    "-Wno-deprecated-declarations",
    "-Wno-unused-command-line-argument",
]
# Only one clang's OpenMP headers can be installed, and the tests need those of 19.
OPENMP = "-idirafter/usr/lib/llvm-19/lib/clang/19/include"
PASSED = CACHE / "tidy"


@cache
def digest_of(path: Path) -> str:
    # Unity files name the checkout, and a pass holds for any clone.
    return hashlib.sha256(path.read_bytes().replace(bytes(ROOT), b"")).hexdigest()


def inputs_by_object(build: Path) -> dict[str, list[Path]]:
    """Each object's source and headers, as the last build found them."""
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True)
    blocks = (block.splitlines() for block in listing.strip().split("\n\n"))
    return {head.split(":")[0]: [build / line.strip() for line in lines] for head, *lines in blocks}


def windows_options() -> list[str]:
    query = ["x86_64-w64-mingw32-g++-posix", "-print-file-name=include/c++"]
    headers = subprocess.check_output(query, text=True).strip()
    return ["--target=x86_64-w64-mingw32", f"-isystem{headers}", f"-isystem{headers}/x86_64-w64-mingw32"]


def sources_of(unit: dict[str, str]) -> list[str]:
    """A unity file stands for those that it includes."""
    file = unit["file"]
    return re.findall('#include "(.*)"', Path(file).read_text()) if "/Unity/" in file else [file]


def failures_in(build: Path, ending: str, options: list[str]) -> int:
    inputs = inputs_by_object(build)
    version = subprocess.check_output([TIDY, "--version"], text=True)

    def passes(unit: dict[str, str]) -> bool:
        (output,) = re.findall(r" -o (\S+)", unit["command"])
        files = [ROOT / ".clang-tidy", *inputs[output]]
        key = (
            version + (unit["file"] + unit["command"]).replace(str(ROOT), "") + "".join(map(digest_of, files))
        )
        stamp = PASSED / hashlib.sha256(key.encode()).hexdigest()
        if stamp.exists():
            return True
        flags = shlex.split(re.sub(r" -o \S+ -c \S+", "", unit["command"]))[1:]
        command = [TIDY, "--quiet", unit["file"], "--", *flags, *QUIET_CLANG, *options]
        result = subprocess.run(command, cwd=build, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout, result.stderr, flush=True)
            return False
        stamp.touch()
        return True

    units = json.loads((build / "compile_commands.json").read_text())
    units = [{**unit, "file": file} for unit in units for file in sources_of(unit) if file.endswith(ending)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failed = list(pool.map(passes, units)).count(False)
    print(f"clang-tidy: {failed} of {len(units)} files in {build.name} have findings")
    return failed


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    failed = failures_in(BUILD, ".cpp", [OPENMP])
    failed += failures_in(ROOT / "build/windows", "_windows.cpp", windows_options())
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
