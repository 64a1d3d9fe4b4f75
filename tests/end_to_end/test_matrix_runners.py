"""Real builds on real drivers, through each runner."""

import json
import os
import shutil
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from tests.end_to_end.case import thorough
from tests.end_to_end.matrix_case import EMULATED, MatrixTest, by_id, lavapipes, pack
from tests.testbed import arrangements, machines, parts, program, slurm
from tests.testbed.chat import Chat
from tests.testbed.github import GitHub
from tests.testbed.parts import NEW_MESA, OLD_MESA
from tests.testbed.workflow import Actions

WORKFLOWS = parts.ROOT / "examples/workflows"
PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(engine NONE)
enable_testing()
find_package(gfxcheck REQUIRED)
gfxcheck_add_matrix(matrix.json OUT reports GATE)
"""


class Runners(MatrixTest):
    def succeed(self, *words):
        result = program.run(*words)
        self.assertEqual(result.status, 0, result.output + result.errors)

    def through_ctest(self):
        """Each test's status, from a project that has only the installed module."""
        installed, build = self.folder / "installed", self.folder / "build"
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        self.succeed("cmake", "--install", parts.BUILD, "--prefix", installed)
        self.succeed("cmake", "-GNinja", "-S", self.folder, "-B", build, f"-DCMAKE_PREFIX_PATH={installed}")
        results = self.folder / "ctest.xml"
        self.ctest = program.run("ctest", "--test-dir", build, "-j4", "-V", "--output-junit", results).output
        tests = ElementTree.parse(results).iter("testcase")
        return {test.get("name").removeprefix("gfxcheck."): test.get("status") for test in tests}

    @thorough
    def test_one_cell_of_four_fails_on_every_runner_and_blocks_its_build(self):
        old = self.folder / "b8224"
        shutil.copytree(parts.llama(8224), old, symlinks=True, copy_function=os.symlink)
        for file in (old / "bin/llama-server", *old.glob("lib/lib[gl][gl][ma]*")):
            if file.readlink().is_absolute():
                original = file.readlink()
                file.unlink()
                shutil.copy(original, file)
        engines = {"old": {"path": "b8224"}, "new": {"path": str(parts.llama(9222))}}
        self.write("odd-f32", engines=engines, drivers=lavapipes(OLD_MESA, NEW_MESA))
        verdicts = {f"{e}_software_{d}_m": "pass" for e in engines for d in ("mesa-22", "mesa-26")}
        verdicts["new_software_mesa-26_m"] = "fail"

        local = self.run_matrix("fail")
        self.assertEqual((by_id(local, "verdict"), local["faults"][0]), (verdicts, "non-finite"))
        for cell in local["cells"]:
            device = self.report_of(cell)["devices"][0]
            self.assertIn(f"Mesa {cell['driver'][-2:]}.", device["driver_version"])

        with slurm.cluster("none") as variables:
            words = ["matrix", "run", self.file, "--slurm", "--out", self.folder / "by slurm"]
            self.assertEqual(by_id(self.judged("fail", *words, **variables), "verdict"), verdicts)
        by_ctest = {
            name: {"run": "pass"}.get(status, status) for name, status in self.through_ctest().items()
        }
        self.assertEqual(by_ctest, {**verdicts, "gate": "fail"})

        for reports in (self.out, self.folder / "by slurm", self.folder / "build/reports"):
            blockers = self.gate("fail", "--engine=new", reports=reports)["blockers"]
            self.assertEqual([blocker["id"] for blocker in blockers], ["new_software_mesa-26_m"])
            self.gate("pass", "--engine=old", reports=reports)

        (self.folder / local["cells"][0]["report"]).unlink()
        self.assertEqual(list(by_id(self.gate("untested", "--engine=old")).values()), ["missing", "pass"])
        library = next(file for file in old.glob("lib/libggml-vulkan*") if not file.is_symlink())
        times = library.stat()
        library.write_bytes(library.read_bytes()[:-1] + b"!")
        os.utime(library, ns=(times.st_atime_ns, times.st_mtime_ns))
        for cell in self.gate("untested", "--engine=old", reports=self.folder / "by slurm")["cells"]:
            self.assert_reason(cell, "stale", "other build bytes")

    @thorough
    def test_slurm_and_ctest_send_each_cell_to_a_gpu_of_its_target(self):
        targets = {"gfx1100": EMULATED, "gfx1201": EMULATED}
        hostile = {"$(touch pwned)';\"]==] ${x}": {"builtin": True}}
        runners = {"slurm": {"gpu_options": ["--constraint={target}"]}}
        self.on_lanes(machines.GFX906, machines.GFX1100, targets=targets, engines=hostile, runners=runners)
        with slurm.cluster("gfx1100") as variables:
            here, elsewhere = self.run_matrix("untested", "--slurm", **variables)["cells"]
        self.assertEqual(self.report_of(here)["devices"][0]["name"], "ROCm1")
        self.assertEqual(here["status"], "pass")
        self.assert_reason(elsewhere, "error", "Invalid feature specification")
        self.assertEqual(
            self.through_ctest(), {here["id"]: "run", elsewhere["id"]: "disabled", "gate": "fail"}
        )
        self.assertIn("Starting on node2", self.ctest)
        self.assertRegex(self.ctest, r"gfx1100 += .* \(1 test\)")
        self.assertEqual(list(self.folder.rglob("pwned")), [])


class Workflows(MatrixTest):
    def repository(self):
        repository = self.folder / "repository"
        (repository / "tools/gfxcheck").mkdir(parents=True)
        shutil.copy(parts.ROOT / "action.yml", repository / "tools/gfxcheck")
        shutil.copytree(WORKFLOWS, repository / ".github/workflows")
        self.assertEqual(program.run("git", "init", repository).status, 0)
        return repository

    def test_they_pass_actionlint(self):
        actionlint = parts.conda_package("actionlint-1.7.12", "actionlint=1.7.12") / "bin/actionlint"
        repository = self.repository()
        shutil.copytree(parts.ROOT / ".github", repository / ".github", dirs_exist_ok=True)
        result = program.run(actionlint, "-verbose", folder=repository)
        self.assertEqual(result.status, 0, result.output)
        count = len([*WORKFLOWS.glob("*.yml"), *parts.ROOT.glob(".github/workflows/*.yml")])
        self.assertIn(f"Found 0 errors in {count} files", result.errors)

    def test_the_daily_check_of_upstream_fails_once_the_tap_is_shut_out(self):
        def publish(tag, build):
            archive = shutil.make_archive(self.folder / tag, "tar", build)
            server.releases[tag] = {f"llama-{tag}-bin-ubuntu-vulkan-x64.tar": Path(archive).read_bytes()}

        server = self.enterContext(GitHub({}, "ggml-org/llama.cpp"))
        repository = self.folder / "repository"
        shutil.copytree(parts.ROOT / ".github", repository / ".github")
        shutil.copy(parts.ROOT / "action.yml", repository)
        variables = {"GITHUB_API_URL": server.url, "PATH": f"{program.GFXCHECK.parent}:{os.environ['PATH']}"}
        actions = Actions(repository, self.folder, variables)
        build = arrangements.flat(self.folder / "build")

        publish("b1", build)
        first = actions.run(repository / ".github/workflows/upstream.yml")
        self.assertEqual(first.failed, {"check": False}, first.log)

        arrangements.rename_function(build, "llama_process")
        publish("b2", build)
        second = actions.run(repository / ".github/workflows/upstream.yml")
        self.assertEqual(second.failed, {"check": True}, second.log)
        (report,) = actions.artifacts.glob("reports/*/*/report.json")
        self.assertEqual(json.loads(report.read_text())["verdict"], "pass")

    @thorough
    def test_two_nights_and_a_release(self):
        def release(build):
            archive = pack(parts.llama(build), self.folder / "archive.tar")
            return {f"llama-b{build}-bin-ubuntu-vulkan-x64.tar": archive.read_bytes()}

        server = self.enterContext(GitHub({"b8224": release(8224)}))
        engine = 'it\'s "new" $HOME'
        libraries = ":".join(str(parts.llama(build) / "lib") for build in (9222, 8224))
        entry = {"release": "new/name", "env": {"LD_LIBRARY_PATH": libraries}}
        runners = {"github": {"no_gpu_labels": ["big", "for-{target}"]}}
        self.write("odd-f32", engines={engine: entry}, drivers=lavapipes(NEW_MESA), runners=runners)
        repository = self.repository()
        for file in (self.file, *self.folder.glob("*.gguf")):
            shutil.copy(file, repository)
        variables = {"GITHUB_API_URL": server.url, "PATH": f"{program.GFXCHECK.parent}:{os.environ['PATH']}"}
        actions = Actions(repository, self.folder, variables)

        chat = self.enterContext(Chat())
        actions.secrets["GFXCHECK_WEBHOOK"] = chat.slack
        passed = {"plan": False, "software": False, "gate": False}

        first = actions.run(WORKFLOWS / "nightly.yml")
        self.assertEqual((first.failed, chat.messages), ({**passed, "publish": False}, []), first.log)
        self.assertEqual(first.labels["software"], ["big", "for-software"])

        server.releases.update({"b8646": release(8646), "b9222": release(9222), "b9223": {}})
        second = actions.run(WORKFLOWS / "nightly.yml")
        failed = {"plan": False, "software": True, "gate": True, "bisect software": False, "publish": False}
        self.assertEqual(second.failed, failed, second.log)
        self.assertRegex(second.summaries["gate"], r"(?s)- new: .*non-finite.*## BLOCKED")
        self.assertIn("First bad: b8646. Last good: b8224.", second.summaries["bisect software"])
        (found,) = actions.artifacts.glob("bisection-software/*/*/*/bisect/result.json")
        self.assertEqual(json.loads(found.read_text())["first_bad"], "b8646")
        (message,) = chat.messages
        self.assertIn("First bad: b8646", message)
        self.assertIn("First bad: b8646", (actions.artifacts / "github-pages/index.html").read_text())

        third = actions.run(WORKFLOWS / "nightly.yml")
        self.assertEqual((third.failed["publish"], chat.messages), (False, [message]), third.log)
        self.assertRegex(third.summaries["gate"], r"(?s)- old: .*First bad: b8646")
        self.assertNotIn(chat.secret, first.log + second.log + third.log)

        gated = actions.run(WORKFLOWS / "release-gate.yml", engine=engine, candidate="b8224")
        self.assertEqual(gated.failed, passed, gated.log)
        self.assertEqual(
            ElementTree.parse(actions.artifacts / "gate/gate.xml").getroot()[0].get("tests"), "1"
        )
