"""A check with its engine processes side by side, beside the same check with --jobs 1."""

import argparse
import contextlib
import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.checkers import OUR_FAILURE
from tests.testbed import parts
from tests.testbed.faults import SeededFault, catalogue
from tests.testbed.program import GFXCHECK, run


def peak_megabytes(process: subprocess.Popen[str]) -> float:
    """Of that process alone, without its children. It returns when the process has ended."""
    peak = 0
    with contextlib.suppress(OSError):
        while found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak = int(found[1])
            time.sleep(0.02)
    return peak * 1024 / 1e6


def timed_check(label: str, words: list[str], caches: Path, out: Path) -> Path:
    """`caches` takes the driver's shaders and our goldens. So a new folder makes a cold run."""
    caches.mkdir(exist_ok=True)
    names = ("__GL_SHADER_DISK_CACHE_PATH", "MESA_SHADER_CACHE_DIR", "GFXCHECK_CACHE")
    environment = os.environ | dict.fromkeys(names, str(caches))
    report = out / label.replace(" ", "-")
    began = time.monotonic()
    command = [str(GFXCHECK), "check", f"--out={report}", *words]
    with (
        subprocess.Popen(
            command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process,
        ThreadPoolExecutor() as pool,
    ):
        megabytes = pool.submit(peak_megabytes, process)
        failures = [time.monotonic() - began for line in process.stderr or () if OUR_FAILURE.search(line)]
    print(
        f"{label}: {time.monotonic() - began:.1f} s, {megabytes.result():.0f} MB,",
        f"exit status {process.returncode}",
        f"with the first of {len(failures)} failures after {failures[0]:.1f} s" if failures else "",
        flush=True,
    )
    return report


def compare_jobs(suite: str, options: list[str], caches: Path, out: Path) -> None:
    words = [*options, f"--suite={suite}"]
    timed_check(f"{suite} first", words, caches, out)
    together = timed_check(f"{suite} warm", words, caches, out)
    alone = timed_check(f"{suite} warm jobs 1", [*words, "--jobs=1"], caches, out)
    cases = run(GFXCHECK, "compare", "--json", alone, together).json()["cases"]
    print(f"  Against --jobs 1: {dict(Counter(case['change'] for case in cases))}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", type=Path, help="today's build by default")
    parser.add_argument("--out", type=Path, required=True, help="for the reports")
    parser.add_argument("options", nargs="*", help="for gfxcheck check, after --")
    arguments = parser.parse_args()
    engine = arguments.engine or parts.todays_llama()
    options = [f"--engine={engine}", *arguments.options]
    with tempfile.TemporaryDirectory() as scratch:
        caches = Path(scratch, "caches")
        compare_jobs("quick", options, caches, arguments.out)
        fault = SeededFault(catalogue()["experts-decode"], engine, Path(scratch, "fault"))
        for label in ("first", "warm"):
            words = [*options, *fault.options(), "--op=MUL_MAT_ID"]
            timed_check(f"a fault in MUL_MAT_ID {label}", words, caches, arguments.out)
        compare_jobs("standard", options, caches, arguments.out)
        timed_check("quick first jobs 1", [*options, "--jobs=1"], Path(scratch, "cold"), arguments.out)


if __name__ == "__main__":
    main()
