"""Runs clang-tidy on each source file, unless it has passed before with the same inputs."""

import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from tests.testbed.parts import BUILD, CACHE, ROOT

# It leaves system headers alone, which makes it three times as fast as those before it.
TIDY = "clang-tidy-22"
# The build's flags are GCC's, and GCC 12's own library uses what it has deprecated.
QUIET_CLANG = ["--extra-arg=-Wno-unknown-warning-option", "--extra-arg=-Wno-deprecated-declarations"]
# Only one clang's OpenMP headers can be installed, and the tests need those of 19.
OPENMP = "--extra-arg=-idirafter/usr/lib/llvm-19/lib/clang/19/include"
PASSED = CACHE / "tidy"


@cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def inputs_by_object() -> dict[str, list[Path]]:
    """Each object's source and headers, as the last build found them."""
    listing = subprocess.check_output(["ninja", "-C", BUILD, "-t", "deps"], text=True)
    blocks = (block.splitlines() for block in listing.strip().split("\n\n"))
    return {head.split(":")[0]: [BUILD / line.strip() for line in lines] for head, *lines in blocks}


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    inputs = inputs_by_object()
    version = subprocess.check_output([TIDY, "--version"], text=True)

    def passes(unit: dict[str, str]) -> bool:
        (output,) = re.findall(r" -o (\S+)", unit["command"])
        files = [ROOT / ".clang-tidy", *inputs[output]]
        key = version + unit["command"].replace(str(ROOT), "") + "".join(map(digest_of, files))
        stamp = PASSED / hashlib.sha256(key.encode()).hexdigest()
        if stamp.exists():
            return True
        command = [TIDY, "--quiet", "-p", str(BUILD), *QUIET_CLANG, OPENMP, unit["file"]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout, result.stderr, flush=True)
            return False
        stamp.touch()
        return True

    units = json.loads((BUILD / "compile_commands.json").read_text())
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failed = list(pool.map(passes, units)).count(False)
    print(f"clang-tidy: {failed} of {len(units)} files have findings")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
