"""What it costs to find out that a build no longer hands its model to the tap."""

import statistics
import tempfile
import time
from pathlib import Path

from tests.testbed import arrangements, program

ROUNDS = 5


def seconds_to_pass(build: Path, *options: str) -> float:
    started = time.monotonic()
    report = program.check(build.parent / "out", "--engine", build, "--device=CPU", *options)
    if report["verdict"] != "pass" or "weak-evidence" not in report["warnings"]:
        raise RuntimeError("the check did not pass through the server")
    return time.monotonic() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        build = arrangements.flat(Path(folder) / "build")
        arrangements.rename_function(build, "llama_process")
        seconds_to_pass(build)
        pairs = [
            (seconds_to_pass(build), seconds_to_pass(build, "--env=GFXCHECK_NO_TAP=1")) for _ in range(ROUNDS)
        ]
    finding_out, being_told = map(statistics.median, zip(*pairs, strict=True))
    delays = [first - second for first, second in pairs]
    ratio = finding_out / being_told
    print(f"quick takes {finding_out:.2f} s, which is {ratio:.2f} x that with GFXCHECK_NO_TAP=1.")
    print(
        f"It is later by a median of {statistics.median(delays):.2f} s, and by at most {max(delays):.2f} s."
    )


if __name__ == "__main__":
    main()
