"""Removing old runs, on copies of the scripted engine's reports."""

import datetime
import json
import random
import shutil
import subprocess

from tests.end_to_end.scripted_case import ScriptedTest

CELL = "e_gfx1100_m"


class Prune(ScriptedTest):
    def setUp(self):
        super().setUp()
        self.write_cell(self.while_broken("nan"), only=["mine/decode"])
        self.templates = {"+": self.report_of(self.run_matrix("pass")["cells"][0])}
        self.broken.touch()
        self.templates["x"] = self.report_of(self.run_matrix("fail", "--again")["cells"][0])
        shutil.rmtree(self.out)

    def store(self, nights):
        """Each night is a build's name and then + or x. The build "now" is the matrix file's."""
        for number, night in enumerate(nights, 1):
            report = json.loads(json.dumps(self.templates[night[-1]]))
            began = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=len(nights) - number)
            report["started"] = f"{began:%Y-%m-%dT%H:%M:%SZ}"
            if night[:-1] != "now":
                report["cell"]["build_sha256"] = night[:-1]
            folder = self.out / f"{number:04}" / CELL / "0001"
            (folder / "logs").mkdir(parents=True)
            (folder / "logs/a.log").write_text("log")
            (folder / "report.json").write_text(json.dumps(report))
            (self.out / f"{number:04}/junit.xml").write_text("")

    def prune(self, *words):
        result = self.gfxcheck("matrix", "prune", self.file, self.out, "--json", *words)
        self.assertEqual(result.status, 0, result.errors)
        return result.json()

    def nights(self):
        return sorted(int(path.name) for path in self.out.iterdir() if path.name.isdigit())

    def answers(self):
        history = self.gfxcheck("matrix", "history", self.file, self.out, "--json").json()
        for cell in history["cells"]:
            del cell["runs"]
        return history, self.gfxcheck("gate", self.file, self.out, "--json").json()

    def test_it_keeps_the_latest_the_last_pass_the_first_failure_and_the_gates_runs(self):
        self.store(["a+", "nowx", "now+", "b+", "c+", "dx", "ex", "fx", "gx", "hx"])
        before = self.answers()
        self.assertEqual(before[1]["cells"][0]["status"], "flaky")
        shown = self.gfxcheck("matrix", "prune", self.file, self.out, "--keep=2").output
        self.assertRegex(shown, r"(?s)Would remove 4 runs .*out/0001/e_gfx1100_m/0001.*add --yes")
        self.assertEqual(len(self.nights()), 10)
        self.assertEqual(self.prune("--keep=2", "--yes")["kept"], 6)
        self.assertEqual((self.nights(), self.answers()), ([2, 3, 5, 6, 9, 10], before))

    def test_no_answer_changes_in_random_histories(self):
        chance = random.Random(1)
        for _ in range(12):
            builds = chance.choice([["now"], ["now", "a", "b"], [*"abcdefghij", "now"]])
            nights = [chance.choice(builds) + chance.choice("+++x") for _ in range(30)]
            with self.subTest(nights):
                self.store(nights)
                before = self.answers()
                self.assertGreater(len(self.prune(f"--keep={chance.randint(1, 4)}", "--yes")["runs"]), 0)
                self.assertEqual(self.answers(), before)
            shutil.rmtree(self.out)

    def test_it_leaves_alone_what_it_does_not_know_and_what_a_link_leads_to(self):
        self.store([f"{build}+" for build in "abcde"] + ["now+"])
        (self.out / "0001" / CELL / "0001/report.json").write_text("{")
        self.edit(
            self.out / "0002" / CELL / "0001/report.json", lambda report: report["cell"].update(id="other")
        )
        (self.out / "released").symlink_to(f"0003/{CELL}/0001")
        (self.out / "0004/notes.txt").write_text("mine")
        pruned = self.prune("--keep=1", "--yes")
        self.assertEqual(
            (pruned["others"], len(pruned["unreadable"]), self.nights()), (1, 1, [1, 2, 3, 4, 6])
        )
        self.assertEqual(
            sorted(path.name for path in (self.out / "0004").iterdir()), ["junit.xml", "notes.txt"]
        )
        self.assert_refused("--keep", "matrix", "prune", self.file, self.out, "--keep=0")

    def test_a_kill_loses_nothing_that_it_would_have_kept(self):
        self.store([f"b{number}+" for number in range(400)] + ["cx", "dx", "nowx"])
        before = self.answers()
        doomed = {run["path"] for run in self.prune("--keep=1")["runs"]}
        kept = {path for path in self.out.glob("*/*/0001") if str(path) not in doomed}
        command = [self.PROGRAM, "matrix", "prune", self.file, self.out, "--keep=1", "--yes"]
        for night in (3, 100, 200):
            with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
                while (self.out / f"{night:04}" / CELL / "0001").exists() and process.poll() is None:
                    pass
                process.kill()
            self.assertEqual(self.answers(), before)
            self.assertTrue(all((run / "logs/a.log").exists() for run in self.out.glob(f"*/{CELL}/0001")))
        self.prune("--keep=1", "--yes")
        self.assertEqual((set(self.out.glob("*/*/0001*")), len(kept)), (kept, 3))
