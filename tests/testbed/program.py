"""Runs the built program as a user would."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.testbed.parts import BUILD

GFXCHECK = BUILD / "bin/gfxcheck"
SCRIPTED = BUILD / "bin/gfxcheck-scripted"
MODEL_TOOL = BUILD / "tests/model_tool"

Json = dict[str, Any]
Word = str | Path | int


@dataclass(frozen=True)
class Run:
    status: int
    output: str
    errors: str

    def json(self) -> Json:
        document: Json = json.loads(self.output)
        return document


def run(*words: Word, environment: dict[str, str] | None = None, folder: Path | None = None) -> Run:
    done = subprocess.run(
        [str(word) for word in words],
        env={**os.environ, **(environment or {})},
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    return Run(done.returncode, done.stdout, done.stderr)


def check(out: Path, *words: Word, environment: dict[str, str] | None = None) -> Json:
    """The report of a check that reached one."""
    result = run(GFXCHECK, "check", "--json", "--out", out, *words, environment=environment)
    if not result.output:
        raise RuntimeError(result.errors)
    return result.json()


def write_model(name: str, path: Path) -> Path:
    subprocess.run([MODEL_TOOL, "write", name, path], check=True)
    return path
