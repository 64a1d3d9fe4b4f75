"""audit beside roc-obj-ls on real ROCm libraries, and explain beside grep on a 100 MB log."""

import random
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

from tests.testbed import parts
from tests.testbed.program import GFXCHECK, Word, run, write_model


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    own_seconds: float
    """Processor time in the last run, without the kernel's and the disk's."""


def cost_of(status: int, *words: Word, repeats: int = 9) -> Cost:
    """The median time and the most memory, with the files already in the page cache.

    With no repeats it runs once, for a command that changes its files.
    """
    seconds, kilobytes = [], []
    for _ in range(1 + repeats):
        start = monotonic()
        result = run("time", "--format=%U %M", *words)
        seconds.append(monotonic() - start)
        if result.status != status:
            raise RuntimeError(f"{words} gave {result.status}: {result.errors}")
        kilobytes.append(int(result.errors.split()[-1]))
    own_seconds = float(result.errors.split()[-2])
    return Cost(statistics.median(seconds[1:] or seconds), max(kilobytes) * 1024 / 1e6, own_seconds)


def measure_audit() -> None:
    library = parts.debian_files("librocsparse0") / "usr/lib/x86_64-linux-gnu/librocsparse.so.0"
    ours = cost_of(0, GFXCHECK, "audit", library, "--gfx", "gfx1030")
    theirs = cost_of(0, parts.debian_files("hipcc") / "usr/bin/roc-obj-ls", library)
    print(f"audit of librocsparse: {ours.seconds:.3f} s and {ours.megabytes:.0f} MB")
    print(f"roc-obj-ls: {theirs.seconds:.3f} s, {theirs.seconds / ours.seconds:.1f}x as long")


def measure_whole_stack() -> None:
    usr = parts.debian_rocm("sid")
    (engine,) = usr.glob("lib/*/ggml/backends*/libggml-hip.so")
    ours = cost_of(0, GFXCHECK, "audit", usr, "--gfx", "gfx1100", repeats=3)
    theirs = cost_of(0, parts.debian_files("hipcc") / "usr/bin/roc-obj-ls", engine, repeats=3)
    print(
        f"audit of Debian sid's llama.cpp with all its ROCm: {ours.seconds:.2f} s and {ours.megabytes:.0f} MB"
    )
    print(f"roc-obj-ls of its back end: {theirs.seconds:.2f} s, {theirs.seconds / ours.seconds:.1f}x as long")


def real_log_lines(folder: Path) -> list[str]:
    model = write_model("dense-f16", folder / "model.gguf")
    bench = parts.llama(9222) / "bin/llama-bench"
    words: list[str | Path] = [bench, "-m", model, "-p", "8", "-n", "2", "-r", "1", "--verbose"]
    lines = subprocess.run(words, capture_output=True, text=True, check=True).stderr.splitlines()
    for log in (parts.ROOT / "tests/samples/logs").glob("*.log"):
        lines += log.read_text().splitlines()
    return lines


def measure_explain(folder: Path) -> None:
    lines = real_log_lines(folder)
    chance = random.Random(1)
    log = folder / "log"
    for megabytes in (10, 100):
        with log.open("w") as file:
            while file.tell() < megabytes * 1e6:
                file.write("\n".join(chance.choices(lines, k=1000)) + "\n")
        ours = cost_of(1, GFXCHECK, "explain", log)
        theirs = cost_of(0, "grep", "-ciE", "error|fail|fault|abort|assert|hang|timeout", log)
        print(
            f"explain of {megabytes} MB: {ours.seconds:.2f} s and {ours.megabytes:.0f} MB,",
            f"{ours.seconds / theirs.seconds:.1f}x as long as grep for seven words",
        )


def main() -> None:
    measure_audit()
    measure_whole_stack()
    with tempfile.TemporaryDirectory() as folder:
        measure_explain(Path(folder))


if __name__ == "__main__":
    main()
