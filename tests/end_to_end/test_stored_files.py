"""What each release stored opens whole."""

import contextlib
import json
import shutil
import sqlite3

from tests.end_to_end.case import ProgramTest, only
from tests.end_to_end.matrix_case import by_id
from tests.stored.setting import FIRST_BAD, furnish, search
from tests.testbed import parts
from tests.testbed.collector import Collector


class StoredFiles:
    def setUp(self):
        super().setUp()
        shutil.copytree(self.stored, self.folder, dirs_exist_ok=True)
        furnish(self.folder)

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def answer(self, *words):
        self.result = self.gfxcheck(*words, "--json")
        self.assertEqual(self.result.status, 0, self.result)
        return self.result.json()

    def test_the_golden_judges_its_model(self):
        self.assertTrue(self.answer("golden", "verify", "model.golden", "--model=model.gguf")["recomputed"])
        shutil.rmtree(self.cache, ignore_errors=True)
        self.check("pass", "--device=CPU", "--model=model.gguf", "--golden=model.golden", *only("model/*"))
        self.assertEqual(list(self.cache.glob("goldens/*")), [])

    def test_a_matrix_file_has_the_same_cells(self):
        self.assertEqual(
            list(by_id(self.answer("matrix", "plan", "fleet.json"), "id")), self.read("fleet-cells.json")
        )

    def test_the_reports_pass_the_gate(self):
        cells = self.answer("gate", "matrix.json", "reports")["cells"]
        self.assertEqual([cell["status"] for cell in cells if cell["required"]], ["audited", "known-failure"])

    def test_the_reports_have_their_history_and_pages(self):
        history = self.answer("matrix", "history", "matrix.json", "reports")
        self.assertEqual(
            (history["unreadable"], [cell["runs"] for cell in history["cells"]]), ([], [1, 1, 1])
        )
        self.answer("dashboard", "reports", "--out=site")
        pages = "".join(page.read_text() for page in self.folder.glob("site/**/*.html"))
        (report,) = self.folder.glob("reports/own*/*/report.json")
        for case in self.read(report)["cases"]:
            self.assertIn(case["id"], pages)

    def test_the_search_goes_on_from_where_it_was(self):
        before = self.read("search/bisect.json")
        self.assertFalse(before["finished"])
        found = self.answer(*search(self.stored.name))
        self.assertIn("Going on with the search", self.result.errors)
        self.assertEqual(found["first_bad"], FIRST_BAD)
        tried = {each["name"]: each for each in found["tried"]}
        for witness in before["stages"]["list"]:
            for count in ("passes", "failures"):
                self.assertGreaterEqual(tried[witness["name"]][count], witness[count])
        self.assertFalse((self.folder / "search/runs/0001").exists())

    def test_the_collector_serves_what_it_had_and_keeps_out_what_was_removed(self):
        with contextlib.closing(
            sqlite3.connect(f"{(self.folder / 'collector.sqlite').as_uri()}?immutable=1", uri=True)
        ) as stored:
            texts = dict(stored.execute("SELECT id, text FROM reports"))
            ((removed,),) = stored.execute("SELECT id FROM removed")
        with Collector(self.folder / "collector.sqlite") as collector:
            listed = collector.get("/api/reports")["reports"]
            self.assertEqual([each["origin"] for each in listed], ["runner", "community"])
            for each in listed:
                self.assertEqual(
                    collector.get(f"/api/reports/{each['id']}"),
                    {**json.loads(texts[each["id"]]), "origin": each["origin"]},
                )
            self.assertIn(b"gfx1030", collector.ask("GET", "/")[1])
        self.answer("serve", "--database=collector.sqlite", "--remove", removed)


for release in parts.ROOT.glob("tests/stored/[0-9]*"):
    name = "Release_" + release.name.replace(".", "_")
    globals()[name] = type(name, (StoredFiles, ProgramTest), {"stored": release})
