"""What a cell proves about itself, and what a run survives."""

import fcntl
import json
import os
import random
import re
import resource
import signal
import subprocess
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import jsonschema

from tests.end_to_end.case import only
from tests.end_to_end.matrix_case import EMULATED, MatrixTest, by_id, lavapipes
from tests.testbed import hip_builds, parts, program
from tests.testbed.machines import GFX1031, GFX1100, GFX1201
from tests.testbed.parts import NEW_MESA, OLD_MESA

BUILTIN = {"own": {"builtin": True}}


class Identity(MatrixTest):
    def test_real_hip_runtimes_are_recorded_and_fail_with_no_gpu(self):
        new = str(parts.hip_runtime("6.3.3"))
        rocm = {"5.2.3": {"path": "/usr"}, "6.3.3": {"path": new}, "7.2": {"path": new}}
        self.write(engines=BUILTIN, targets={"gfx1100": {}}, rocm=rocm)
        self.assertEqual(set(by_id(self.run_matrix("untested")).values()), {"not-run"})
        *named_rightly, misnamed = self.run_matrix("fail", "--cell=*")["cells"]
        for cell in named_rightly:
            self.assertEqual((cell["verdict"], cell["faults"]), ("fail", ["no-device"]))
            self.assertEqual(self.report_of(cell)["rocm"]["version"][:4], cell["rocm"][:4])
            self.assertEqual(cell["loaded"]["rocm"][:4], cell["rocm"][:4])
        self.assert_reason(misnamed, "error", r"ROCm that loaded is 6\.3.*, not 7\.2")

    def test_another_driver_or_a_software_one_is_no_pass(self):
        driver = lavapipes(OLD_MESA)["mesa-22"]
        drivers = {"newer": {**driver, "version": NEW_MESA}, "gpu": {**driver, "targets": "gfx1100"}}
        self.write(engines=BUILTIN, targets={"software": {}, "gfx1100": {}}, drivers=drivers)
        newer, gpu = self.run_matrix("fail", "--cell=*")["cells"]
        self.assert_reason(newer, "error", r"Mesa 22\.3\.6.*, not 26\.2\.3")
        self.assertEqual(gpu["faults"], ["no-device"])
        self.gate("fail")

    def test_another_gpu_is_no_pass(self):
        self.on_lanes(GFX1201)
        (cell,) = self.run_matrix("untested", "--cell=*")["cells"]
        self.assert_reason(cell, "error", "is gfx1201, not gfx1100")
        self.on_lanes(GFX1100, env={"LANE_EXECUTOR_TARGET": "gfx1030"})
        self.assert_reason(self.run_matrix("untested")["cells"][0], "error", "not shown to be gfx1100")

    def test_an_override_holds_only_if_the_file_gives_it_and_never_makes_another_target(self):
        override = {"HSA_OVERRIDE_GFX_VERSION": "10.3.0"}
        self.on_lanes(GFX1031, targets={"gfx1031": EMULATED})
        report = self.report_of(self.run_matrix("pass", **override)["cells"][0])
        self.assertIn("stray-override", report["warnings"])
        self.assertNotIn("HSA_OVERRIDE_GFX_VERSION", report["engine"]["variables"])

        variables = {**override, "LANE_EXECUTOR_TARGET": "gfx1030"}
        self.on_lanes(GFX1031, targets={"gfx1031": EMULATED, "gfx1030": EMULATED}, env=variables)
        self.assert_reason(self.gate("untested")["cells"][0], "stale", "env HSA_OVERRIDE_GFX_VERSION")
        real, pretended = self.run_matrix("untested", "--cell=*")["cells"]
        self.assertEqual(real["status"], "pass")
        self.assert_reason(pretended, "error", "is gfx1031, not gfx1030")


class Audits(MatrixTest):
    def test_targets_with_no_hardware_are_audited_and_shown_so(self):
        hip_builds.windows_release(self.folder / "win-hip", ["gfx1100", "gfx1200"])
        name = "<b>|*x*\x1b]]>"
        targets = {"gfx120X": {"hardware": False}}
        self.write(engines={name: {"path": "win-hip"}}, targets=targets)
        audited, lacking = self.run_matrix("fail")["cells"]
        self.assertEqual((audited["status"], lacking["faults"][0]), ("audited", "missing-code-object"))
        self.assertEqual(self.report_of(audited)["cell"]["engine"], name)
        files = ["--junit=gate.xml", "--markdown=gate.md"]
        self.assertEqual(self.gate("fail", *files)["untested_targets"], {name: ["gfx1200", "gfx1201"]})
        tests = list(ElementTree.parse(self.folder / "gate.xml").iter("testcase"))
        self.assertEqual([test[0].tag for test in tests], ["skipped", "failure"])
        self.assertEqual(tests[0].get("classname"), r"<b>|*x*\x1b]]>")
        self.assertIn(r"\<b\>\|\*x\*\\x1b\]\]\>", (self.folder / "gate.md").read_text())

        self.write(engines={name: {"path": "win-hip"}}, targets=targets, require=[{"target": "gfx1200"}])
        result = self.gfxcheck("gate", self.file, self.out)
        self.assertEqual(result.status, 0)
        self.assertRegex(
            result.output, r"(?s)audited, not run .*\\x1b.* has not been run on: gfx1200, gfx1201"
        )
        next((self.folder / "win-hip").glob("rocblas/library/*")).write_text("another kernel")
        self.assert_reason(self.gate("untested")["cells"][0], "stale", "other build bytes")


class Local(MatrixTest):
    def start(self, *words):
        process = subprocess.Popen(
            [program.GFXCHECK, *map(str, words)],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def engines(self, count):
        return {f"e{index}": {"builtin": True} for index in range(count)}

    def test_gpus_work_in_parallel_and_one_job_has_each(self):
        self.on_lanes(GFX1100, GFX1100, engines=self.engines(4))
        with (self.folder / "gfxcheck-node1.lock").open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            run = self.start("matrix", "run", self.file, "--json")
            others = [
                self.start(command, *parts.lane_executor(32), "--model=mine.gguf", *only(case_id))
                for command, case_id in (("check", "mine/decode"), ("bench", "mine/speed"))
            ]
            for other in others:
                self.assertIn("Waiting for another gfxcheck", other.stderr.readline())
            passes = (line for line in run.stderr if ": pass," in line)
            for _ in range(3):
                next(passes)
            self.assertEqual([process.poll() for process in (run, *others)], [None] * 3)
        cells = json.loads(run.communicate()[0])["cells"]
        devices = sorted(self.report_of(cell)["devices"][0]["name"] for cell in cells)
        self.assertEqual(devices, ["ROCm0", "ROCm1", "ROCm1", "ROCm1"])
        self.assertEqual(others[0].wait(), 0)

    def test_after_a_hang_later_cells_are_blamed_only_if_the_gpu_answers(self):
        hangs = {"builtin": True, "env": {"LANE_EXECUTOR_FAILS": "hipDeviceSynchronize 702"}}
        self.on_lanes(GFX1100, engines={"first": hangs, "dead": hangs, "back": {"builtin": True}})
        first, dead, back = self.run_matrix("fail")["cells"]
        self.assertEqual(first["faults"], ["gpu-hang"])
        self.assert_reason(dead, "error", "has not answered since an earlier cell hung")
        self.assertEqual(back["status"], "pass")

    def test_twenty_kills_lose_no_finished_cell(self):
        self.write("tiny", engines=self.engines(40), targets={"software": {"device": "CPU"}})
        started = time.monotonic()
        self.run_matrix("pass", "--cell=e0_*")
        one_cell = time.monotonic() - started
        chance = random.Random(1)
        finished = {}
        for _ in range(20):
            run = self.start("matrix", "run", self.file)
            time.sleep(chance.uniform(0, 2 * one_cell))
            run.kill()
            run.wait()
            for file in self.folder.glob("gfxcheck-out/**/report.json"):
                if json.loads(file.read_text())["complete"]:
                    finished.setdefault(file, (file.stat().st_ino, file.read_bytes()))
        self.judged("pass", "matrix", "run", self.file)
        self.assertTrue(finished)
        for file, state in finished.items():
            self.assertEqual((file.stat().st_ino, file.read_bytes()), state)
        self.assertEqual(self.gate("pass", reports=self.folder / "gfxcheck-out")["unreadable"], [])

    def test_a_full_disk_or_a_failed_download_is_that_cells_error(self):
        gone = {"url": "http://127.0.0.1:1/llama.zip", "sha256": "0" * 64}
        self.write("tiny", engines={"gone": gone, **BUILTIN}, targets={"software": {"device": "CPU"}})
        undownloaded, fine = self.run_matrix("untested")["cells"]
        self.assert_reason(undownloaded, "error", "cannot download")
        self.assertEqual((fine["status"], self.report_of(undownloaded)["verdict"]), ("pass", "untested"))
        self.assert_reason(self.gate("untested")["cells"][0], "error", "cannot download")

        def with_no_room():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        words = [program.GFXCHECK, "matrix", "run", self.file, "--engine=own", "--json"]
        full = subprocess.run(words, cwd=self.folder, capture_output=True, preexec_fn=with_no_room)
        self.assertEqual(full.returncode, 125, full.stderr)
        self.assert_reason(json.loads(full.stdout)["cells"][0], "error", "cannot write .*free space")


class Examples(MatrixTest):
    def test_they_fit_the_schema_and_plan(self):
        schema = json.loads((parts.ROOT / "docs/matrix.schema.json").read_text())
        plans = {}
        for file in (parts.ROOT / "examples").glob("*.json"):
            document = json.loads(re.sub(r"(?m)^ *//.*", "", file.read_text()))
            jsonschema.validate(document, schema)
            with self.assertRaises(jsonschema.ValidationError):
                jsonschema.validate({**document, "targets": {"gfx1100": {"hardwar": False}}}, schema)
            plans[file.stem] = self.gfxcheck("matrix", "plan", file, "--json").json()
        self.assertEqual(len(plans["workstation"]["cells"]), 4)
        jobs = {job["name"]: job["labels"] for job in plans["fleet"]["github"]["include"]}
        self.assertEqual(sorted(jobs), ["audit", "gfx1100", "gfx1151", "gfx1201"])
        self.assertEqual(jobs["gfx1151"], ["self-hosted", "Linux", "AMD", "gfx1151", "strix-halo"])

    def test_a_file_as_windows_saves_it_gives_the_same_plan(self):
        text = (parts.ROOT / "examples/fleet.json").read_text()
        plans = []
        for encoding, saved in (("utf-8", text), ("utf-8-sig", text), ("utf-16", text.replace("gfx", "GFX"))):
            (self.folder / "fleet.json").write_text(saved, encoding, newline="\r\n" if plans else "\n")
            plans.append(self.gfxcheck("matrix", "plan", "fleet.json", "--json").json())
        self.assertEqual(plans[1:], plans[:1] * 2)

    def test_the_default_lock_is_open_to_every_user(self):
        del os.environ["GFXCHECK_LOCK_DIR"]
        self.check("pass", *parts.lane_executor(32), *only("probe/*"))
        self.assertEqual(Path("/tmp/gfxcheck-CPU-lanes--32-to-a-wave-0.lock").stat().st_mode & 0o666, 0o666)
