"""gfxcheck's own time and memory, beside llama.cpp's on the same CPU."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.testbed import parts
from tests.testbed.program import GFXCHECK, Json, Word, run
from tests.testbed.trained_model import trained_model

REPEATS = 3


@dataclass(frozen=True)
class Cost:
    """Of one process, without its children."""

    seconds: float
    processor_seconds: float
    megabytes: float
    output: Json


def cost_of(cache: Path, *words: Word) -> Cost:
    start = time.monotonic()
    with tempfile.TemporaryFile() as output:
        command = [str(GFXCHECK), *map(str, words), "--json"]
        environment = {**os.environ, "GFXCHECK_CACHE": str(cache)}
        with subprocess.Popen(command, env=environment, stdout=output, stderr=subprocess.DEVNULL) as process:
            facts = Path(f"/proc/{process.pid}")
            kilobytes = 0
            # An ended process keeps its times until it is reaped, but not its memory's high mark.
            while "VmHWM" in (status := (facts / "status").read_text()):
                kilobytes = int(status.split("VmHWM:")[1].split()[0])
                time.sleep(0.01)
            ticks = sum(map(int, (facts / "stat").read_text().split()[13:15]))
        seconds = time.monotonic() - start
        if process.returncode != 0:
            raise RuntimeError(f"{command} gave {process.returncode}")
        output.seek(0)
        return Cost(seconds, ticks / os.sysconf("SC_CLK_TCK"), kilobytes * 1024 / 1e6, json.load(output))


def llama_prompt_speed(model: Path, tokens: int) -> float:
    words: list[Word] = ["-m", model, "-p", tokens, "-n", 0, "-t", os.cpu_count() or 1, "-r", REPEATS]
    result = run(parts.llama(9222) / "bin/llama-bench", *words, "-dev", "none", "-o", "json")
    return float(json.loads(result.output)[0]["avg_ts"])


def measure_quick(folder: Path) -> None:
    cache = folder / "cache"
    print(f"canaries and goldens from nothing: {cost_of(cache, 'golden', 'make').seconds:.1f} s")
    check: list[Word] = ["check", "--engine", parts.llama(9222), "--device", "CPU", "--out", folder / "out"]
    cost_of(cache, *check)
    quick = cost_of(cache, *check)
    print(
        f"own share of a quick check: {quick.processor_seconds:.2f} s of processor time,",
        f"{quick.processor_seconds / quick.seconds:.0%} of the whole check's time,",
        f"and {quick.megabytes:.0f} MB",
    )
    for suite, scenario in (("quick", "context-1k"), ("standard", "flash-context-8k")):
        words = [*check, "--suite", suite, "--only", f"long-f16/{scenario}"]
        cost_of(cache, *words)
        cost = cost_of(cache, *words)
        rows = sum(phase["rows"] for phase in cost.output["cases"][0]["phases"])
        print(f"comparing {rows} rows: {cost.megabytes:.0f} MB")


def measure_golden_making(folder: Path) -> None:
    model = trained_model("F16")
    costs = [
        cost_of(folder / f"cache-{index}", "golden", "make", "--model", model) for index in range(REPEATS)
    ]
    golden = costs[0].output["goldens"][0]
    passes = 1 + len(golden["median_noise"])
    ours = golden["tokens"] / statistics.median(cost.seconds for cost in costs)
    theirs = llama_prompt_speed(model, golden["tokens"])
    print(f"llama.cpp's prompt speed on SmolLM2 F16: {theirs:.0f} tokens/s")
    print(f"the whole of golden make: {ours:.0f} tokens/s, {ours / theirs:.2f}x")
    print(f"each of its {passes} passes: {ours * passes:.0f} tokens/s, {ours * passes / theirs:.2f}x")
    print(f"its memory beyond the mapped model: {costs[0].megabytes - model.stat().st_size / 1e6:.0f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure_golden_making(Path(folder))
        measure_quick(Path(folder))


if __name__ == "__main__":
    main()
