"""Writes this version's folder of stored files, on Debian 12."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.end_to_end.case import wait_until
from tests.stored.setting import furnish, search
from tests.testbed import parts, program
from tests.testbed.collector import TOKEN, Collector

MATRIX = """\
// Grüße: a comment, as people write them.
{
  "format": 1,
  "suite": "quick",
  "engines": { "own": { "builtin": true, "targets": ["software"] }, "hip": { "path": "hip" } },
  "targets": { "software": {}, "gfx1100": { "hardware": false }, "gfx1030": { "hardware": false } },
  "models": { "small": { "path": "model.gguf", "golden": "model.golden", "canaries": false } },
  "expect": [{ "target": "gfx1030", "class": "missing-code-object", "reason": "Not built yet." }],
  "require": [{ "engine": "hip" }]
}
"""


def gfxcheck(*words: program.Word, status: int = 0) -> program.Run:
    result = program.run("gfxcheck", *words)
    if result.status != status:
        raise RuntimeError(result)
    return result


def kill_a_search_half_way(version: str) -> None:
    state = Path("search/bisect.json")
    with subprocess.Popen(["gfxcheck", *search(version)]) as process:
        wait_until(
            lambda: state.exists() and len(json.loads(state.read_text())["stages"].get("list", [])) >= 3,
            "three drivers",
        )
        process.kill()


def fill_a_collector() -> None:
    with Collector(Path("collector.sqlite")) as collector:
        for index, report in enumerate(sorted(Path("reports").rglob("report.json"))):
            os.environ["GFXCHECK_TOKEN"] = TOKEN if index == 0 else ""
            gfxcheck("submit", report, "--to", collector.url, "--yes")
        removed = collector.get("/api/reports")["reports"][1]["id"]
    gfxcheck("serve", "--database=collector.sqlite", "--remove", removed)


def main() -> None:
    version = program.run(program.GFXCHECK, "--version").output.split()[-1]
    # Reports hold paths, and these say nothing of whose machine it was.
    with tempfile.TemporaryDirectory(prefix="gfxcheck-") as scratch:
        os.chdir(scratch)
        subprocess.run(["cmake", "--install", parts.BUILD, "--prefix", "install"], check=True)
        os.environ.clear()
        os.environ.update(PATH=f"{scratch}/install/bin:{os.defpath}", HOME=scratch)
        furnish(Path())
        program.write_model("least", Path("model.gguf"))
        gfxcheck("golden", "make", "--model=model.gguf", "--out=model.golden")
        Path("matrix.json").write_text(MATRIX)
        gfxcheck("matrix", "run", "matrix.json", "--out=reports")
        shutil.copy(parts.ROOT / "examples/fleet.json", ".")
        cells = gfxcheck("matrix", "plan", "fleet.json", "--json").json()["cells"]
        Path("fleet-cells.json").write_text(json.dumps([cell["id"] for cell in cells], indent=0) + "\n")
        kill_a_search_half_way(version)
        fill_a_collector()
        left_out = ("install", "hip", "driver-*", "runs", ".*", "*.html", "*.xml", "*.md", "*-shm", "*-wal")
        shutil.copytree(".", parts.ROOT / "tests/stored" / version, ignore=shutil.ignore_patterns(*left_out))


if __name__ == "__main__":
    main()
