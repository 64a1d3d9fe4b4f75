import json
import os
import subprocess

from tests.end_to_end.case import wait_until
from tests.end_to_end.matrix_case import EMULATED, MatrixTest
from tests.testbed import machines, program

GPU = {"name": "ROCm0", "description": "AMD Radeon RX 7900 XTX"}


class ScriptedTest(MatrixTest):
    """The scripted engine, on a made-up machine with one gfx1100. tests/scripted/script.hpp has its rules."""

    PROGRAM = program.SCRIPTED

    def setUp(self):
        super().setUp()
        os.environ["GFXCHECK_SYSROOT"] = str(machines.machine(self.folder / "machine", machines.GFX1100))
        self.broken = self.folder / "broken"

    def script(self, *rules, name="engine", **fields):
        path = self.folder / f"{name}.script"
        path.write_text(json.dumps({"devices": [GPU], "rules": rules, **fields}))
        return path

    def while_broken(self, action, **more):
        """A rule that applies while the file `self.broken` exists."""
        return {"action": action, "if_file": str(self.broken), **more}

    def check_script(self, verdict, rules, *words, **environment):
        return self.check(verdict, "--engine", self.script(*rules), *words, **environment)

    def write_cell(self, *rules, entry=None, **fields):
        engine = {"path": self.script(*rules).name, "backend": "rocm", **(entry or {})}
        self.write("tiny", **{"engines": {"e": engine}, "targets": {"gfx1100": EMULATED}, **fields})

    def reports(self):
        """From the oldest to the newest."""
        return sorted(self.out.glob("*/*/report.json"), key=lambda path: int(path.parent.name))

    def edit(self, path, change):
        report = json.loads(path.read_text())
        change(report)
        path.write_text(json.dumps(report))

    def kill_a_run_once(self, has_come_far_enough):
        """As when the host hangs."""
        earlier = set(self.reports())
        command = [self.PROGRAM, "matrix", "run", self.file, "--out", self.out, "--again"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                wait_until(
                    lambda: any(
                        has_come_far_enough(json.loads(path.read_text()))
                        for path in set(self.reports()) - earlier
                    ),
                    "the run's report",
                )
            finally:
                process.kill()

    def ship(self, *words, reports=None):
        """The dashboard's answer to "Can we ship?"."""
        self.site = self.folder / "site"
        result = self.gfxcheck(
            "dashboard", reports or self.out, "--matrix", self.file, "--out", self.site, *words
        )
        self.assertEqual(result.status, 0, result.errors)
        (decision,) = json.loads((self.site / "feed.json").read_text())["ship"]
        return decision
