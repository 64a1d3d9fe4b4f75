"""What a gate needs for a pass, on the scripted engine."""

import json
import shutil

from tests.end_to_end.scripted_case import ScriptedTest
from tests.testbed import parts

CURE = "GGML_VK_DISABLE_COOPMAT"


class GateEvidence(ScriptedTest):
    def cell_in_gate(self, verdict, *words, **more):
        (cell,) = self.gate(verdict, *words, **more)["cells"]
        return cell

    def pass_then_fail(self):
        """Gives the failing report."""
        self.write_cell(self.while_broken("nan"))
        self.run_matrix("pass")
        self.broken.touch()
        self.run_matrix("fail", "--again")
        return self.reports()[-1]

    def test_a_cell_drops_a_variable_from_the_shell_and_says_so(self):
        self.write_cell({"action": "nan", "unless_variable": CURE})
        (cell,) = self.run_matrix("fail", **{CURE: "1"})["cells"]
        self.assert_finding(self.report_of(cell), "dropped-variable", CURE)
        self.gate("fail")

    def test_a_variable_in_the_matrix_file_holds(self):
        self.write_cell({"action": "nan", "unless_variable": CURE}, entry={"env": {CURE: "1"}})
        self.run_matrix("pass")
        self.gate("pass")

    def test_a_stored_report_that_inherited_a_variable_is_stale(self):
        self.write_cell()
        self.run_matrix("pass")
        self.edit(self.reports()[0], lambda report: report["engine"]["variables"].update({CURE: "1"}))
        self.assert_reason(self.cell_in_gate("untested"), "stale", CURE)

    def test_cases_that_the_plan_did_not_leave_out_are_owed(self):
        def skip_all_but_one(report):
            for case in report["cases"][1:]:
                case.update(status="skip", reason="not-applicable", runs=0, phases=[], texts=[])

        self.write_cell()
        self.run_matrix("pass")
        self.edit(self.reports()[0], skip_all_but_one)
        self.assert_reason(self.cell_in_gate("untested"), "unchecked", "planned")

    def test_a_run_that_never_ended_blocks_an_older_pass(self):
        self.write_cell(self.while_broken("hang", scenario="decode"))
        self.run_matrix("pass")
        self.broken.touch()
        self.kill_a_run_once(lambda report: report["cases"])
        self.edit(
            self.reports()[-1], lambda report: report["devices"][0].update(driver="new", driver_version="2")
        )
        self.assert_reason(self.cell_in_gate("untested"), "error", "did not end")

    def test_a_run_that_hung_before_its_first_case_blocks_too(self):
        self.write_cell(self.while_broken("hang", scenario="start"))
        self.run_matrix("pass")
        self.broken.touch()
        self.kill_a_run_once(lambda report: True)
        self.assert_reason(self.cell_in_gate("untested"), "error", "did not end")

    def test_a_crash_at_the_start_and_then_a_pass_is_flaky(self):
        self.write_cell(self.while_broken("crash", scenario="start"))
        self.broken.touch()
        self.run_matrix("fail")
        self.broken.unlink()
        (cell,) = self.run_matrix("fail", "--again")["cells"]
        self.assertEqual((cell["status"], self.cell_in_gate("fail")["status"]), ("flaky", "flaky"))
        history = self.gfxcheck("matrix", "history", self.file, self.out).output
        self.assertRegex(history, "flaky: engine/start")
        self.assertNotIn("fixed", history)

    def test_running_a_failed_case_again_clears_nothing(self):
        self.pass_then_fail()
        self.broken.unlink()
        (cell,) = self.run_matrix("fail", "--again")["cells"]
        self.assertEqual((cell["status"], self.cell_in_gate("fail")["status"]), ("flaky", "flaky"))
        self.assertEqual(self.ship()["verdict"], "fail")

    def test_a_failure_behind_a_link_blocks_and_so_does_a_broken_link(self):
        folder = self.pass_then_fail().parent
        moved = folder.rename(self.folder / "elsewhere")
        folder.symlink_to(moved)
        (self.out / "loop").symlink_to(self.out)
        self.gate("fail")
        shutil.rmtree(moved)
        self.assertIn(folder.name, self.gate("untested")["unreadable"][0])

    def test_a_failure_in_a_folder_that_a_bisection_also_used_blocks(self):
        failing = self.pass_then_fail()
        night = self.out / "night"
        night.mkdir()
        failing.parent.rename(night / "run")
        shutil.copy(next((parts.ROOT / "tests/stored/0.1.0").rglob("bisect.json")), night)
        self.gate("fail")

    def test_a_report_that_is_cut_short_blocks_wherever_it_lies(self):
        failing = self.pass_then_fail()
        cut = failing.read_text()[:500]
        shutil.rmtree(failing.parent)
        self.gate("pass")
        named = self.folder / "last night.json"
        named.write_text(cut)
        self.assertIn(named.name, self.gate("untested", named)["unreadable"][0])
        (self.out / "0-first").mkdir()
        (self.out / "0-first/report.json").write_text(cut)
        self.gate("untested")
        self.assertEqual(self.ship()["verdict"], "untested")

    def test_a_report_from_the_future_is_stale(self):
        self.write_cell(max_age_days=2)
        self.run_matrix("pass")
        self.edit(self.reports()[0], lambda report: report.update(started="2936-01-01T00:00:00Z"))
        self.assert_reason(self.cell_in_gate("untested"), "stale", "in the future")

    def test_the_dashboard_names_the_build_that_it_judged_and_the_newer_one_that_fails(self):
        self.write_cell()
        self.run_matrix("pass")
        pin = f"--pin=e={self.script({'action': 'nan'}, name='tonight')}"
        self.run_matrix("fail", pin)
        older, newer = (json.loads(path.read_text())["cell"]["build_sha256"][:12] for path in self.reports())

        decision = self.ship()
        self.assertEqual(decision["verdict"], "pass")
        self.assertRegex(" ".join(decision["caveats"]), f"about the build .*{older}.*{newer}.*fails")
        self.assertRegex((self.site / "index.html").read_text(), f"{newer}.*fails")
        self.assertRegex(str(self.gate("pass")["newer_failures"]), newer)
        self.assertEqual(self.ship(pin)["verdict"], "fail")

    def test_a_made_up_machine_is_not_hardware(self):
        self.write_cell(targets={"gfx1100": {}})
        (cell,) = self.run_matrix("untested")["cells"]
        self.assert_reason(cell, "stale", "emulator")
        self.assert_reason(self.cell_in_gate("untested"), "stale", "emulator")

    def test_weak_evidence_is_listed_and_blocks_a_strict_gate(self):
        self.write_cell({"share": 0.5}, entry={"flags": ["--half"]})
        self.run_matrix("pass")
        self.assertRegex(" ".join(self.cell_in_gate("pass")["weak_evidence"]), "the CPU multiplied")
        self.write_cell({"share": 0.5}, entry={"flags": ["--half"]}, evidence="strict")
        self.assert_reason(self.cell_in_gate("untested"), "unchecked", "the CPU multiplied")
