"""Runs a GitHub workflow's commands in order on this machine, with stand-ins for GitHub's own actions."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from tests.testbed.program import Json


def _value(expression: str, context: Json) -> Any:
    """Only what our workflows use."""
    expression = expression.strip()
    if "&&" in expression:
        return all(_value(part, context) for part in expression.split("&&"))
    if expression == "!cancelled()":
        return True
    if test := re.fullmatch(r"(.*) (!= ''|> 0)", expression):
        value = _value(test[1], context)
        return value != "" if test[2] == "!= ''" else int(value or 0) > 0
    if test := re.fullmatch(r"(.*) == '(.*)'", expression):
        return _value(test[1], context) == test[2]
    if call := re.fullmatch(r"(fromJSON|toJSON)\((.*)\)", expression):
        value = _value(call[2], context)
        return json.loads(value) if call[1] == "fromJSON" else json.dumps(value)
    found: Any = context
    for name in expression.split("."):
        found = found[name]
    return found


def _text(template: object, context: Json) -> str:
    text = json.dumps(template) if isinstance(template, bool) else str(template)
    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: str(_value(match[1], context)), text)


def _texts(templates: Json, context: Json) -> dict[str, str]:
    return {name: _text(template, context) for name, template in templates.items()}


def _runs(step_or_job: Json, context: Json, failed: bool) -> bool:
    condition = step_or_job.get("if", "").removeprefix("${{").removesuffix("}}")
    return (not failed or "cancelled()" in condition) and (not condition or _value(condition, context))


@dataclass
class Outcome:
    failed: dict[str, bool] = field(default_factory=dict)
    """By the job's name."""
    summaries: dict[str, str] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)
    log: str = ""


class Actions:
    """The cache lasts from run to run, and artifacts for one."""

    def __init__(self, repository: Path, scratch: Path, environment: dict[str, str]) -> None:
        self.repository = repository
        self.scratch = scratch
        self.environment = environment
        self.secrets: defaultdict[str, str] = defaultdict(str)
        self.runs = 0

    def run(self, file: Path, event: str = "schedule", **inputs: str) -> Outcome:
        self.runs += 1
        self.outcome = Outcome()
        self.artifacts = self.scratch / f"artifacts-{self.runs}"
        workflow = yaml.safe_load(file.read_text())
        github = {"run_id": self.runs, "run_attempt": 1, "token": "token", "event_name": event}
        context: Json = {"github": github, "inputs": inputs, "needs": {}, "secrets": self.secrets}
        context["env"] = _texts(workflow.get("env", {}), context)
        for key, job in workflow["jobs"].items():
            if _runs(job, context, any(self.outcome.failed.values())):
                matrix = job.get("strategy", {}).get("matrix")
                for entry in _value(matrix[3:-2], context)["include"] if matrix else [{}]:
                    self._job(key, job, {**context, "matrix": entry, "steps": {}})
        return self.outcome

    def _job(self, key: str, job: Json, context: Json) -> None:
        self.name = _text(job.get("name", key), context)
        self.workspace = Path(tempfile.mkdtemp(dir=self.scratch))
        self.outcome.failed[self.name] = False
        self.outcome.summaries[self.name] = ""
        self.outcome.labels[self.name] = context["matrix"].get("labels", [job["runs-on"]])
        context["env"] = {**context["env"], **_texts(job.get("env", {}), context)}
        self._steps(job["steps"], context)
        context["needs"][key] = {"outputs": _texts(job.get("outputs", {}), context)}

    def _steps(self, steps: list[Json], context: Json) -> None:
        for step in steps:
            if not _runs(step, context, self.outcome.failed[self.name]):
                continue
            if "run" in step:
                self._shell(step, context)
            else:
                self._action(step["uses"].partition("@")[0], _texts(step.get("with", {}), context), context)

    def _shell(self, step: Json, context: Json) -> None:
        if "${{" in step["run"]:
            raise ValueError(f"an expression is pasted into a script: {step['run']}")
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        files = {name: folder / name for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_PATH")}
        for file in files.values():
            file.touch()
        variables = {**context["env"], **_texts(step.get("env", {}), context), **files}
        done = subprocess.run(
            ["bash", "-e", "-c", step["run"]],
            cwd=self.workspace,
            env={**os.environ, **self.environment, **variables},
            capture_output=True,
            text=True,
        )
        self.outcome.log += done.stdout + done.stderr
        self.outcome.failed[self.name] |= done.returncode != 0
        self.outcome.summaries[self.name] += files["GITHUB_STEP_SUMMARY"].read_text()
        outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
        context["steps"][step.get("id")] = {"outputs": outputs}

    def _upload(self, given: dict[str, str]) -> None:
        """Paths count from the first wildcard. Hidden files and empty folders are left out."""
        base = self.workspace / given["path"].partition("*")[0]
        for match in self.workspace.glob(given["path"]):
            for file in match.rglob("*") if match.is_dir() else [match]:
                inner = file.relative_to(base if base.is_dir() else base.parent)
                is_hidden = any(part.startswith(".") for part in inner.parts)
                if file.is_file() and (not is_hidden or given.get("include-hidden-files") == "true"):
                    copy = self.artifacts / given["name"] / inner
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(file, copy)

    def _action(self, name: str, given: dict[str, str], context: Json) -> None:
        def copy(sources: list[Path], destination: Path) -> None:
            for source in sources:
                destination.mkdir(parents=True, exist_ok=True)
                if source.is_dir():
                    shutil.copytree(source, destination, symlinks=True, dirs_exist_ok=True)
                else:
                    shutil.copy(source, destination)

        path = self.workspace / given.get("path", "")
        match name:
            case "actions/checkout":
                copy([self.repository], path)
            case "actions/upload-artifact":
                self._upload(given)
            case "actions/upload-pages-artifact":
                copy([path], self.artifacts / "github-pages")
            case "actions/deploy-pages":
                self.outcome.failed[self.name] |= not (self.artifacts / "github-pages/index.html").exists()
            case "actions/download-artifact":
                copy(list(self.artifacts.glob(given.get("pattern") or given["name"])), path)
            case "actions/cache/save":
                copy([path], self.scratch / "cache" / given["key"])
            case "actions/cache/restore":
                copy(sorted(self.scratch.glob(f"cache/{given['restore-keys']}*"))[-1:], path)
            case _:
                action = yaml.safe_load((self.workspace / name / "action.yml").read_text())
                defaults = {key: each["default"] for key, each in action["inputs"].items()}
                self._steps(action["runs"]["steps"], {**context, "inputs": {**defaults, **given}})
