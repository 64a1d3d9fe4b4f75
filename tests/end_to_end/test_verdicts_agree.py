"""Seeded properties of the one policy, through the commands that people use."""

import json
import random
import shutil

from tests.end_to_end.case import EXIT_CODES
from tests.end_to_end.scripted_case import ScriptedTest

SCENARIOS = ("*", "prompt", "decode", "generate")
# What the engine does, and the verdict that this must give.
BEHAVIOURS = (
    ({}, "pass"),
    ({"share": 0.3}, "pass"),
    ({"share": 0}, "untested"),
    ({"hides_work": True}, "untested"),
    ({"action": "unsupported"}, "untested"),
    ({"action": "harness"}, "untested"),
    ({"action": "crash"}, "fail"),
)


def remove_evidence(chance, path):
    report = json.loads(path.read_text())
    case = chance.choice([case for case in report["cases"] if case["status"] == "pass"])
    chance.choice(
        [
            lambda: case.pop("evidence"),
            lambda: case["evidence"].update(share=0),
            lambda: case.update(phases=[], texts=[]),
            lambda: case.update(status="skip", reason="not-applicable"),
            lambda: report["cases"].remove(case),
            lambda: report.pop("plan"),
            lambda: report.update(complete=False),
            lambda: [
                each.update(device_kind="unknown", software=False) for each in (report, *report["devices"])
            ],
            lambda: report["engine"]["variables"].update(RADV_DEBUG="llvm"),
        ]
    )()
    path.write_text(json.dumps(report))


def damage(chance, path):
    data = path.read_bytes()
    place = chance.randrange(data.rindex(b"}"))
    path.write_bytes(chance.choice([data[:place], data[:place] + bytes(64) + data[place + 64 :], b""]))


def move(chance, path, top):
    """To a place in which the commands still have it in sight."""
    folder = top / chance.choice(["0", "zz", "a b/c", "bisect", "site", ".hidden"])
    if chance.random() < 0.3:
        outside = top.with_name(f"{top.name} outside")
        outside.mkdir()
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.symlink_to(outside)
    else:
        folder.mkdir(parents=True)
    return path.rename(folder / chance.choice(["report.json", "renamed.json"]))


class VerdictsAgree(ScriptedTest):
    def test_check_matrix_run_gate_and_the_dashboard_give_one_verdict(self):
        chance = random.Random(15)
        for number, (behaviour, verdict) in enumerate(BEHAVIOURS * 2):
            rule = {"scenario": chance.choice(SCENARIOS), **behaviour}
            with self.subTest(rule):
                self.out = self.folder / f"out {number}"
                self.write_cell(rule, entry={"flags": ["--shared"]})
                self.run_matrix(verdict)
                self.gate(verdict)
                self.assertEqual(self.ship()["verdict"], verdict)
                words = [
                    "--engine",
                    "engine.script",
                    "--model",
                    "mine.gguf",
                    "--only=mine/*",
                    "--",
                    "--shared",
                ]
                self.assertEqual(self.gfxcheck("check", *words).status, EXIT_CODES[verdict])

    def test_no_loss_or_move_of_a_report_gives_a_pass(self):
        self.write_cell(self.while_broken("nan", scenario="decode"))
        self.run_matrix("pass")
        self.run_matrix("pass", "--again")
        self.gate("pass")
        passes = shutil.copytree(self.out, self.folder / "passes")
        self.broken.touch()
        self.run_matrix("fail", "--again")
        with_failure = self.out

        chance = random.Random(15)
        for number in range(60):
            has_failure = chance.random() < 0.5
            self.out = shutil.copytree(with_failure if has_failure else passes, self.folder / f"out {number}")
            latest = self.reports()[-1]
            if chance.random() < 0.5:
                latest = move(chance, latest, self.out)
            spoil = chance.choice([remove_evidence, damage, *([None] if has_failure else [])])
            if spoil:
                spoil(chance, latest)
            with self.subTest(number=number, latest=latest, spoil=spoil):
                verdict = self.gfxcheck("gate", self.file, self.out, "--json").json()["verdict"]
                self.assertIn(verdict, ("fail", "untested") if has_failure else ("untested",))
                self.gate(verdict)
                self.assertEqual(self.ship()["verdict"], verdict)
