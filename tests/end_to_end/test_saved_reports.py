"""Reports after an editor, git or a later gfxcheck has had them."""

import contextlib
import json
import re
import shutil
import sqlite3

from tests.end_to_end.matrix_case import MatrixTest, by_id
from tests.testbed import parts
from tests.testbed.machines import GFX1100

SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "a mark": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "escaped": lambda text: json.dumps(json.loads(text)).encode(),
    "capital gfx": lambda text: re.sub(r"gfx(?=\d)", "GFX", text).encode(),
}


class SavedReports(MatrixTest):
    def setUp(self):
        super().setUp()
        self.on_lanes(GFX1100, engines={"größer 引擎": {"builtin": True}})
        (self.cell,) = self.run_matrix("pass", "--cell=*GFX1100*")["cells"]
        self.report = self.folder / self.cell["report"]

    def results(self):
        self.assertEqual(self.gfxcheck("dashboard", self.out, "--out=site").status, 0)
        feed = json.loads((self.folder / "site/feed.json").read_text())
        shared = self.gfxcheck("submit", self.report)
        runs = {each["target"]: each["runs"] for each in feed["targets"] if each["right"]}
        return by_id(self.gate("pass")), runs, shared.status

    def test_each_form_gives_the_same_results(self):
        clean, text = self.results(), self.report.read_text()
        self.assertEqual(clean[1:], ({"software": 1}, 0))
        for form, save in SAVED_AS.items():
            with self.subTest(form):
                self.report.write_bytes(save(text))
                self.assertEqual(self.results(), clean)

    def test_a_later_report_that_cannot_be_read_blocks_the_gate(self):
        text = self.report.read_text()
        later = self.report.parent.with_name("0002") / "report.json"
        later.parent.mkdir()
        for spoiled in (text[:200], json.dumps({**json.loads(text), "format": 2})):
            later.write_text(spoiled)
            self.assert_reason(self.gate("untested")["cells"][0], "error", "0002/report.json can't be read")
        shutil.copy(self.report, later)
        self.gate("pass")

    def test_another_reference_makes_it_stale(self):
        fields = json.loads(self.file.read_text())
        fields["models"]["m"]["reference"] = str(parts.llama(9222))
        self.file.write_text(json.dumps(fields))
        self.assert_reason(self.gate("untested")["cells"][0], "stale", "another reference")

    def test_a_later_releases_index_is_left_as_it_is(self):
        index = self.out / "history.sqlite"
        with contextlib.closing(sqlite3.connect(index)) as database:
            database.execute("PRAGMA user_version = 99")
        before = index.read_bytes()
        self.assert_refused("later gfxcheck", "matrix", "history", self.file, self.out)
        self.assertEqual(index.read_bytes(), before)
