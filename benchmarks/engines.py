"""The built-in engine's speed beside llama.cpp's Vulkan back end, on a model of 1.1B parameters."""

import json
from pathlib import Path

from benchmarks.options import parser_for, setup_of
from tests.testbed.program import GFXCHECK, Word, run, write_model

Rates = dict[str, float]


def bench(out: Path, model: Path, *words: Word) -> Rates:
    result = run(GFXCHECK, "bench", "--json", "--out", out, "--model", model, *words)
    case = result.json()["cases"][0]
    if case["status"] != "pass":
        raise RuntimeError(f"{words}: {case}")
    return {rate["phase"]: rate["tokens_per_second"] for rate in case["speed"]["rates"]}


def llama_bench(engine: Path, model: Path) -> Rates:
    """llama.cpp's own figures, which hold none of gfxcheck's overhead."""
    words: list[Word] = ["-m", model, "-dev", "Vulkan0", "-fa", 1, "-o", "json"]
    prompt = run(engine / "bin/llama-bench", *words, "-p", 512, "-n", 0)
    decode = run(engine / "bin/llama-bench", *words, "-p", 0, "-n", 64, "-d", 512)
    return {
        "prompt": json.loads(prompt.output)[0]["avg_ts"],
        "decode": json.loads(decode.output)[0]["avg_ts"],
    }


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--devices", default="Vulkan0,CUDA0", help="the built-in engine's")
    arguments = parser.parse_args()
    setup = setup_of(arguments)
    for recipe in ("large-dense", "large-dense-q8_0"):
        model = write_model(recipe, setup.out / f"{recipe}.gguf")
        peers = {
            "llama.cpp": bench(setup.out / f"{recipe}-llama", model, *setup.options, "--device=Vulkan0"),
            "llama-bench": llama_bench(setup.engine, model),
        }
        print(recipe, peers, flush=True)
        for device in arguments.devices.split(","):
            for phase, rate in bench(setup.out / f"{recipe}-{device}", model, "--device", device).items():
                ratios = ", ".join(f"{rate / rates[phase]:.2f}x {peer}" for peer, rates in peers.items())
                print(f"{recipe} {phase} on {device}: {rate:.0f} tokens/s, {ratios}", flush=True)
        model.unlink()


if __name__ == "__main__":
    main()
