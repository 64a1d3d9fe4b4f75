"""Our suites and llama.cpp's own tests, each cut into parts that can run alone under the fault layer."""

import argparse
import csv
import json
import os
import re
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from threading import Lock, Semaphore, Timer

from tests.testbed import parts
from tests.testbed.faults import LAYER
from tests.testbed.program import GFXCHECK

OURS = ("quick", "standard")
PEERS = ("test-llama-archs", "test-backend-ops")
# An operation with more cases than this is cut by its first parameter.
MOST_CASES = 200
# The line that tells of a failing case. A run with faults ends at the first.
OUR_FAILURE = re.compile(r"^\[\d+/\d+\] fail +(\S+) ")
OPERATION_FAILURE = re.compile(r"[A-Z\d_]+\((.*)\): \S*FAIL")
FAULT_STATUS = 1
# gfxcheck lets its engines read each other's shader caches on NVIDIA's driver. The peers get the same help.
SHARED_SHADERS = {
    "__GL_SHADER_DISK_CACHE_APP_NAME": "gfxcheck",
    "__GL_SHADER_DISK_CACHE_READ_ONLY_APP_NAME": ";".join(f"gfxcheck{index}" for index in range(64)),
}


@dataclass(frozen=True)
class Part:
    checker: str
    name: str
    command: tuple[str, ...]

    def narrowed_to(self, case: str) -> "Part":
        """The same, with only a case that failed. The options that choose cases come last."""
        if self.checker in OURS:
            return Part(self.checker, f"{self.name}@{case}", (*self.command[:-1], f"--only={case}"))
        start = self.command[: self.command.index("-o") + 2]
        return Part(
            self.checker, f"{self.name}@{case.replace(' ', '')}", (*start, "-p", f"^{re.escape(case)}$")
        )


@dataclass(frozen=True)
class Run:
    status: int
    seconds: float
    shaders: dict[str, tuple[int, str]]
    """By id: how many float instructions it has, and the name of one of its pipelines."""
    failing_case: str = ""


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--engine", type=Path, help="a build with llama.cpp's tests in bin/; today's by default"
    )
    parser.add_argument("--on", choices=["gpu", parts.OLD_MESA, parts.NEW_MESA], default="gpu")
    parser.add_argument(
        "--out", type=Path, required=True, help="the runs are kept here, to go on after a stop"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="parts to run at once")
    parser.add_argument("--only", default="", help="a regular expression for CHECKER/PART, to save time")


def run_to_first_failure(
    command: list[str], environment: dict[str, str], failure: re.Pattern[str], limit: float
) -> tuple[int, str]:
    """Its status, and the case that failed."""
    with subprocess.Popen(
        command,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        watchdog = Timer(limit, process.kill)
        watchdog.start()
        found = next(filter(None, map(failure.search, process.stdout or ())), None)
        if found:
            process.kill()
        status = process.wait()
        watchdog.cancel()
    return (FAULT_STATUS, found[1]) if found else (status, "")


class Checkers:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._engine: Path = arguments.engine or parts.todays_llama()
        self._only = re.compile(arguments.only)
        self._options = [f"--engine={self._engine}"]
        # Parts that run at once share the cores.
        self._environment = os.environ | LAYER | {"OMP_WAIT_POLICY": "passive", "OMP_THREAD_LIMIT": "2"}
        self._environment |= SHARED_SHADERS
        if arguments.on != "gpu":
            driver = parts.lavapipe(arguments.on)
            self._options += driver.options()
            self._environment |= driver.environment()
        arguments.out.mkdir(parents=True, exist_ok=True)
        self._out: Path = arguments.out
        self._journal = self._out / "runs.jsonl"
        self._journal.touch()
        self._runs = {key: Run(**run) for key, run in map(json.loads, self._journal.read_text().splitlines())}
        self._lock = Lock()
        self._slots = Semaphore(arguments.jobs)

    def parts_of(self, checker: str) -> list[Part]:
        if checker in OURS:
            commands = self._canaries(checker)
        else:
            commands = self._architectures() if checker == PEERS[0] else self._operations()
        return [
            Part(checker, name, tuple(command))
            for name, command in commands.items()
            if self._only.search(f"{checker}/{name}")
        ]

    def run(self, part: Part, faults: tuple[str, ...] = (), attempt: int = 0, limit: float = 3600) -> Run:
        """It is killed after `limit` seconds, since a fault can make a shader loop for ever."""
        key = " ".join([part.checker, part.name, str(attempt), *faults])
        if key not in self._runs:
            with self._slots:
                run = self._start(part, faults, limit)
            with self._lock, self._journal.open("a") as journal:
                self._runs[key] = run
                print(json.dumps([key, asdict(run)]), file=journal)
        return self._runs[key]

    def earlier_runs(self, checker: str) -> Iterator[tuple[str, int, list[str], Run]]:
        """Each with its part's name, its attempt and its faults."""
        for key, run in self._runs.copy().items():
            whose, part, attempt, *faults = key.split(" ")
            if whose == checker:
                yield part, int(attempt), faults, run

    def _start(self, part: Part, faults: tuple[str, ...], limit: float) -> Run:
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch, "shaders")
            log.touch()
            survey = {"GGML_VK_DEBUG_MARKERS": "1", "GFXCHECK_SHADER_LOG": str(log)}
            own = {"GFXCHECK_FLOAT_FAULTS": " ".join(faults)} if faults else survey
            # A healthy run's report is kept, for its margins.
            report = Path(scratch, "report") if faults else self._out / part.checker / part.name
            began = time.monotonic()
            status, failing_case = run_to_first_failure(
                [*part.command, *([f"--out={report}"] if part.checker in OURS else [])],
                self._environment | own | {"GFXCHECK_LOCK_DIR": scratch},
                OUR_FAILURE if part.checker in OURS else OPERATION_FAILURE,
                limit,
            )
            lines = (line.split(maxsplit=2) for line in log.read_text().splitlines())
            shaders = {shader: (int(count), name) for shader, count, name in lines}
        return Run(status, time.monotonic() - began, shaders, failing_case)

    def _output_of(self, *command: str | Path) -> str:
        return subprocess.check_output(command, env=self._environment, text=True, stderr=subprocess.DEVNULL)

    def _canaries(self, suite: str) -> dict[str, list[str]]:
        """They leave out the speed check."""
        names = (parts.ROOT / "tests/golden/canary_digests.txt").read_text().split()[1::2]
        if suite == "quick":
            text = re.sub(r"(?m)^\s*//.*", "", (parts.ROOT / "validation/suites.json").read_text())
            named = {name for entry in json.loads(text)["suites"][suite]["cases"] for name in entry["models"]}
            names = [name for name in names if any(fnmatchcase(name, glob) for glob in named)]
        check = [str(GFXCHECK), "check", *self._options, f"--suite={suite}", "--jobs=1", "--timeout=20"]
        return {name: [*check, f"--only={name}/*"] for name in names}

    def _architectures(self) -> dict[str, list[str]]:
        tool = [str(self._engine / "bin/test-llama-archs"), "--seed", "1"]
        with tempfile.TemporaryDirectory() as models:
            self._output_of(*tool, "--out", models)
            names = sorted({path.stem.rsplit("-", 1)[0] for path in Path(models).iterdir()})
        patterns = {name: f"^{re.escape(name)}$" for name in names}
        # It also tests some models that it can't write.
        patterns["others"] = f"^(?!{'|'.join(patterns.values())})"
        return {name: [*tool, "--arch", pattern] for name, pattern in patterns.items()}

    def _operations(self) -> dict[str, list[str]]:
        tool = [str(self._engine / "bin/test-backend-ops"), "-b", "Vulkan0"]
        cases = defaultdict(list)
        for row in csv.DictReader(self._output_of(*tool, "support", "--output", "csv").splitlines()):
            if row["supported"] == "1":
                cases[row["op_name"]].append(row["op_params"].split(",")[0])
        commands = {}
        for name, firsts in cases.items():
            if len(firsts) <= MOST_CASES:
                commands[name] = [*tool, "-o", name]
                continue
            for first in sorted(set(firsts)):
                commands[f"{name}:{first}"] = [*tool, "-o", name, "-p", f"^{re.escape(first)}(,|$)"]
        return commands
