"""A matrix's only, its CPU target and its expectations, and runs that share a GPU or a folder."""

import subprocess
import xml.etree.ElementTree as ElementTree

from tests.end_to_end.case import statuses, wait_until
from tests.end_to_end.matrix_case import EMULATED, by_id
from tests.end_to_end.scripted_case import ScriptedTest


class Settings(ScriptedTest):
    def test_only_is_all_that_the_gate_asks_for(self):
        self.write_cell({"action": "nan", "scenario": "prompt"}, only=["mine/decode"])
        (cell,) = self.run_matrix("pass")["cells"]
        self.assertEqual(statuses(self.report_of(cell)), {"mine/decode": "pass"})
        self.assertIn("case 1 of 1: mine/decode", self.progress.lower())
        self.assertRegex(self.gate("pass")["notices"][0], "only for the cases mine/decode")
        for fields in ({}, {"only": ["mine/decode", "mine/prompt"]}):
            self.write_cell({"action": "nan", "scenario": "prompt"}, **fields)
            self.assert_reason(self.gate("untested")["cells"][0], "stale", "another only")

    def test_a_glob_may_be_for_another_cells_model_but_not_for_none(self):
        models = {name: {"path": self.model("tiny", name).name, "canaries": False} for name in "abc"}
        cpu = {"engines": {"own": {"builtin": True}}, "targets": {"cpu": {}}, "models": models}
        self.write(**cpu, only=["a/decode", "b/prompt"])
        result = self.run_matrix("pass")
        self.assertEqual(by_id(result), {"own_cpu_a": "pass", "own_cpu_b": "pass"})
        self.assertEqual(self.report_of(result["cells"][0])["devices"][0]["name"], "CPU")
        self.assertEqual(self.gate("pass")["untested_targets"], {})
        self.write(**cpu, only=["a/decode", "typo/prompt"])
        self.assert_reason(self.run_matrix("untested")["cells"][0], "error", "typo/prompt matches no case")

    def test_an_expectation_holds_only_for_its_range_of_builds(self):
        known = {"class": ["crash", "non-finite"], "builds": {"from": "b200", "to": "b1000"}, "reason": "why"}
        rules = {"b99": [], "b200": [{"action": "nan"}], "b1000": [], "b1001": [{"action": "nan"}]}
        engines = {
            tag: {"path": self.script(*each, name=f"llama-{tag}").name, "backend": "rocm"}
            for tag, each in rules.items()
        }
        self.write(
            "tiny", engines=engines, targets={"gfx1100": EMULATED}, only=["mine/decode"], expect=[known]
        )
        self.run_matrix("fail")
        self.assertEqual(
            list(by_id(self.gate("fail")).values()), ["pass", "known-failure", "unexpected-pass", "fail"]
        )

    def test_two_runs_into_one_folder_leave_a_summary_of_both(self):
        engines = {
            "bad": {"path": self.script({"action": "nan"}, name="bad").name},
            "good": {"path": self.script().name},
        }
        self.write("tiny", engines=engines, targets={"gfx1100": EMULATED}, only=["mine/decode"])
        self.run_matrix("fail", "--engine=bad")
        self.run_matrix("pass", "--engine=good")
        suite = ElementTree.parse(self.out / "junit.xml").getroot()[0]
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("2", "1"))

    def test_runs_get_a_gpu_in_the_order_of_asking_and_know_who_has_it(self):
        def start(name, *rules):
            words = [
                "check",
                "--engine",
                self.script(*rules, name=name),
                "--only=dense-f16/decode",
                f"--out={name}",
            ]
            process = self.enterContext(
                subprocess.Popen(
                    [self.PROGRAM, *words],
                    cwd=self.folder,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.PIPE,
                    text=True,
                )
            )
            self.addCleanup(process.kill)
            return process

        hang = {"action": "hang", "scenario": "decode"}
        holder = start("holder", hang)
        wait_until((self.folder / "holder/report.json").exists, "the first run")
        waiters = []
        for number in range(5):
            waiters.append(start(f"waiter{number}", hang))
            self.assertRegex(
                waiters[-1].stderr.readline(), f"Process {holder.pid}( of the user \\S+)? has it"
            )
        for number, before in enumerate([holder, *waiters[:-1]]):
            before.kill()
            wait_until(
                lambda number=number: len(list(self.folder.glob("waiter*/report.json"))) > number,
                "the next run",
            )
            self.assertTrue((self.folder / f"waiter{number}/report.json").exists())

    def test_a_policy_may_have_trailing_commas(self):
        (self.folder / "policy.json").write_text('{"format": 1, "targets": ["gfx1100",],}')
        self.write_cell(only=["mine/decode"], policy="policy.json")
        self.run_matrix("pass")

    def test_a_build_has_the_same_digest_in_a_bug_report_and_in_the_matrix(self):
        self.write(engines={"own": {"builtin": True}}, targets={"cpu": {}}, only=["dense-f16/decode"])
        (cell,) = self.run_matrix("pass")["cells"]
        self.gfxcheck("check", "--device=CPU", "--only=dense-f16/decode", "--out=alone")
        self.gfxcheck("submit", "alone", "--markdown=bug.md")
        self.assertIn(
            f"programs and libraries: {cell['loaded']['programs_sha256']}",
            (self.folder / "bug.md").read_text(),
        )
