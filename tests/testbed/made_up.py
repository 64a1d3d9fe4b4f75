"""Made-up reports: a real run on the CPU, relabelled. No such GPU has run anything."""

import copy
import datetime
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from tests.testbed.program import Json


def report_like(
    real: Json, build: int, gfx: str = "gfx1100", driver: str = "25.1", days_ago: float = 0, fault: str = ""
) -> Json:
    report = copy.deepcopy(real)
    began = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=days_ago)
    report.update(started=began.strftime("%Y-%m-%dT%H:%M:%SZ"), only=[], findings=[], warnings=[])
    digest = hashlib.sha256(str(build).encode()).hexdigest()
    report["engine"].update(label=f"made-up b{build}", builtin=False, sha256=digest)
    device = {"name": "Vulkan0", "description": f"Made-up {gfx}", "software": False, "gfx": gfx}
    device["device_kind"] = "hardware"
    report["devices"] = [{**device, "driver": "made-up", "driver_version": driver}]
    for case in report["cases"]:
        case["device"] = "Vulkan0"
        if case.get("evidence"):
            case["evidence"]["device_kind"] = "hardware"
    if fault:
        finding = {"class": fault, "severity": "fault", "message": "made up", "remedy": "", "evidence": []}
        report["cases"][0].update(status="fail", faults=[fault], findings=[finding])
        report.update(verdict="fail", faults=[fault])
    return report


def in_cell(report: Json, engine: str = "nightly", **more: object) -> Json:
    device = report["devices"][0]
    names = {"id": f"{engine}_{device['gfx']}", "engine": engine, "target": device["gfx"]}
    return {**report, "cell": {**names, "build_sha256": report["engine"]["sha256"], "setup": {}, **more}}


def timed(report: Json, rate: float) -> Json:
    report["cases"][0]["speed"] = {"rates": [{"phase": "decode", "depth": 0, "tokens_per_second": rate}]}
    return report


def save(reports: Iterable[Json], folder: Path) -> Path:
    for index, report in enumerate(reports):
        (folder / f"{index:05}").mkdir(parents=True)
        (folder / f"{index:05}/report.json").write_text(json.dumps(report, indent=1))
    return folder
