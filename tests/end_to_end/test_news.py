"""What a night posts to a chat."""

import json
import os
import shlex
import shutil

from tests.end_to_end.matrix_case import EMULATED
from tests.end_to_end.scripted_case import ScriptedTest
from tests.testbed import machines
from tests.testbed.chat import Chat

NAN = {"action": "nan", "scenario": "decode"}


class News(ScriptedTest):
    def setUp(self):
        super().setUp()
        self.chat = self.enterContext(Chat())
        os.environ["GFXCHECK_WEBHOOK"] = self.chat.slack

    def night(self, verdict, *rules, **fields):
        """Gives the messages that it posted."""
        self.write_cell(*rules, only=["mine/decode"], **fields)
        self.chat.messages.clear()
        self.result = self.run_matrix(verdict, "--again")
        return self.chat.messages

    def test_a_failure_and_its_fix_are_each_told_once(self):
        self.assertEqual(self.night("pass"), [])
        (message,) = self.night("fail", NAN)
        self.assertRegex(
            message, r"(?s)1 cell broke.*NEW FAILURE: e_gfx1100_m.*mine/decode \(non-finite\).*First bad"
        )
        self.assertEqual(self.result["webhook"], {"posted": True, "problem": None})
        command = shlex.split(message.partition("To reproduce it: gfxcheck")[2].removesuffix("```"))
        self.assertEqual(self.gfxcheck(command[0], "--json", *command[1:]).json()["faults"], ["non-finite"])

        self.chat.messages.clear()
        self.run_matrix("fail")
        self.assertEqual((self.chat.messages, self.night("fail", NAN)), ([], []))
        (message,) = self.night("pass")
        self.assertIn("FIXED: e_gfx1100_m", message)
        self.assertEqual(self.night("pass"), [])

    def test_a_known_failure_is_no_news(self):
        self.night("pass")
        self.assertEqual(self.night("pass", NAN, expect=[{"class": "*", "reason": "known"}]), [])

    def test_a_cell_that_stops_reporting_is_told_once(self):
        self.night("pass")
        (message,) = self.night("untested", {"action": "harness"})
        self.assertIn("STOPPED REPORTING: e_gfx1100_m", message)
        self.assertEqual(self.night("untested", {"action": "harness"}), [])

        self.night("pass")
        os.environ["GFXCHECK_SYSROOT"] = str(machines.machine(self.folder / "no GPU"))
        (message,) = self.night("untested")
        self.assertIn("This machine has no gfx1100.", message)
        self.assertEqual(self.night("untested"), [])

    def test_another_machines_cell_is_left_to_whoever_gathers_the_reports(self):
        self.night("pass")
        for mark in self.out.glob("*/*/.machine"):
            mark.write_text("0" * 64)
        os.environ["GFXCHECK_SYSROOT"] = str(machines.machine(self.folder / "no GPU"))
        self.assertEqual(self.night("untested"), [])
        (self.folder / "tonight").mkdir()
        for words in ([], ["--post=tonight"], ["--post=tonight"]):
            self.assertEqual(self.gfxcheck("matrix", "history", self.file, self.out, *words).status, 0)
            self.assertEqual(len(self.chat.messages), len(words))
        self.assertIn("no report from this night", self.chat.messages[0])

    def test_a_failed_post_is_retried_and_reported_and_never_shows_the_url(self):
        self.night("pass")
        self.chat.refusals = [(429, {"Retry-After": "0.1"}, b""), (503, {"Retry-After": "0.1"}, b"")]
        self.assertEqual(len(self.night("fail", NAN)), 1)

        self.chat.refusals = [(500, {"Retry-After": "0.1"}, self.chat.slack.encode())] * 4
        self.assertEqual(self.night("pass"), [])
        self.assertRegex(self.result["webhook"]["problem"], "after 4 attempts, the answer was 500")
        self.assertIn("The news was not posted", self.progress)
        written = [path.read_bytes() for path in self.out.rglob("*") if path.is_file()]
        for text in (self.progress.encode(), json.dumps(self.result).encode(), *written):
            self.assertNotIn(self.chat.secret.encode(), text)

    def test_a_failure_that_could_not_be_posted_is_posted_the_next_night(self):
        self.night("pass")
        self.chat.refusals = [(410, {}, b"channel_is_archived")]
        self.assertEqual(self.night("fail", NAN), [])
        self.assertRegex(self.progress, "after 1 attempt, the answer was 410, channel_is_archived")
        self.assertEqual(len(self.night("fail", NAN)), 1)
        self.assertEqual(self.night("fail", NAN), [])

    def test_many_failures_fit_one_message_and_outside_text_stays_text(self):
        engine = {"path": self.script(NAN).name, "backend": "rocm", "env": {"A": "``` <!channel> @everyone"}}
        engines = {f"e{index}": engine for index in range(12)}
        self.write("tiny", engines=engines, targets={"gfx1100": EMULATED}, only=["mine/decode"])
        self.run_matrix("fail", GFXCHECK_WEBHOOK="")
        shutil.copytree(self.out, self.folder / "copy")
        self.run_matrix("fail", GFXCHECK_WEBHOOK=self.chat.discord)
        self.gfxcheck("matrix", "history", self.file, "copy", "--post=copy")
        discord, slack = self.chat.payloads
        self.assertEqual((discord["allowed_mentions"], list(slack)), ({"parse": []}, ["text"]))
        self.assertIn("&lt;!channel&gt;", slack["text"])
        for message in self.chat.messages:
            self.assertRegex(message, r"(?s)12 cells broke.*And \d+ more")
            self.assertEqual(message.count("```"), 2)
