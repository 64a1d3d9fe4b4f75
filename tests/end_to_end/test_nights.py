"""Three nights of real builds on real drivers: their history, their news, and their site in a browser."""

import json
import os
import xml.etree.ElementTree as ElementTree

from playwright.sync_api import expect

from tests.end_to_end.case import thorough
from tests.end_to_end.matrix_case import MatrixTest, lavapipes
from tests.testbed import browser, parts, program
from tests.testbed.chat import Chat
from tests.testbed.parts import NEW_MESA, OLD_MESA

PASSED = "◇ software pass"


@thorough
class Nights(MatrixTest):
    def night(self, build, verdict):
        (self.folder / "latest").unlink(missing_ok=True)
        (self.folder / "latest").symlink_to(self.builds / f"llama-{build}")
        old, new = self.judged(verdict, "matrix", "run", self.file, "--bisect")["history"]
        self.assertEqual(old["cases"], [])
        return new, {case["change"] for case in new["cases"]}

    def site(self):
        site = self.folder / "site"
        result = self.gfxcheck("dashboard", "gfxcheck-out", "--out", site, "--matrix", self.file)
        self.assertEqual((result.status, result.errors), (0, ""))
        return (site / "index.html").as_uri(), json.loads((site / "feed.json").read_text())

    def test_a_new_failure_is_marked_bisected_and_shown(self):
        self.builds = self.folder / "builds"
        self.builds.mkdir()
        for build in (8224, 8646, 9222):
            (self.builds / f"llama-{build}").symlink_to(parts.llama(build))
        engines = {"nightly": {"path": "latest", "bisect": {"builds": "builds"}}}
        self.write("odd-f32", engines=engines, drivers=lavapipes(OLD_MESA, NEW_MESA))
        chat = self.enterContext(Chat())
        os.environ["GFXCHECK_WEBHOOK"] = chat.discord

        self.assertEqual(self.night(8224, "pass")[1], set())
        self.assertEqual([decision["verdict"] for decision in self.site()[1]["ship"]], ["pass"])
        history, changes = self.night(9222, "fail")
        self.assertEqual(changes, {"new"})
        self.assertEqual([change["what"] for change in history["changed"]], ["build", "label"])
        self.assertEqual(history["bisection"]["first_bad"], str(self.builds / "llama-8646"))

        (index,) = self.folder.glob("gfxcheck-out/*/history.sqlite")
        for damage in (index.unlink, lambda: index.write_bytes(index.read_bytes()[:5000])):
            damage()
            again = self.gfxcheck("matrix", "history", self.file, index.parent, "--json").json()["cells"]
            self.assertEqual(again[1]["bisection"]["first_bad"], history["bisection"]["first_bad"])
            self.assertEqual({**again[1], "bisection": None}, {**history, "bisection": None})

        junit = ElementTree.parse(index.parent / "0002/junit.xml").getroot()[0]
        self.assertEqual((junit.get("tests"), junit.get("failures")), ("2", "1"))
        with browser.page_at((index.parent / "0002/report.html").as_uri()) as page:
            expect(page.locator("h1").first).to_contain_text("FAIL: 2 cells")

        options = parts.lavapipe(NEW_MESA).options()
        words = ["--engine", parts.llama(9222), *options, "--only=odd-f32/prompt", "--brief"]
        self.assertEqual(self.gfxcheck("locate", *words).status, 0)
        url, feed = self.site()
        self.assertEqual([change["change"] for change in feed["changes"]], ["broke"])
        for size in (browser.DESKTOP, browser.PHONE):
            with browser.page_at(url, size, dark=size == browser.PHONE) as page:
                self.look_through(page)

        history, changes = self.night(9222, "fail")
        self.assertEqual(
            (changes, history["bisection"]["first_bad"]), ({"old"}, str(self.builds / "llama-8646"))
        )
        (message,) = chat.messages
        self.assertRegex(
            message, r"(?s)mesa-26.*First bad: [^\n]*llama-8646.*To reproduce it: gfxcheck check"
        )
        self.prune_without_changing_answers(index.parent)

    def prune_without_changing_answers(self, reports):
        def answers():
            cells = self.gfxcheck("matrix", "history", self.file, reports, "--json").json()["cells"]
            return [{**cell, "runs": None} for cell in cells], self.gate("fail", reports=reports)

        before = answers()
        pruned = self.gfxcheck("matrix", "prune", self.file, reports, "--keep=1", "--yes", "--json").json()
        self.assertEqual((len(pruned["runs"]), answers()), (2, before))

    def look_through(self, page):
        expect(page.locator("#ship .answer")).to_have_text("✗ No nightly, llama.cpp b9222")
        expect(page.locator("#news a")).to_contain_text("llama.cpp b9222 on software")
        expect(page.locator("#news a")).to_be_in_viewport()
        expect(page.locator("#news")).to_contain_text("First bad: llama-8646")
        rows = page.locator("#grid tbody tr:visible")
        expect(rows.locator("td")).to_have_text([PASSED, PASSED, "✗ fail", PASSED])
        self.assert_fits(page)

        page.get_by_label("Result").select_option("fail")
        self.assertTrue(page.url.endswith("?show=fail"))
        page.reload()
        expect(rows).to_have_count(1)
        expect(rows).to_contain_text(NEW_MESA)

        page.get_by_label("Result").focus()
        for _ in range(3):
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text("✗ fail llama.cpp b9222 on llvmpipe")
        case = page.locator("details.card[open]")
        expect(case).to_contain_text("NaN or infinity")
        expect(case.locator("svg .wrong").first).to_be_visible()
        expect(case.locator("pre").last).to_contain_text("gfxcheck check --engine")
        expect(page.locator("dd", has_text="MUL_MAT")).to_be_visible()
        expect(page.locator("dt:text('First bad') + dd")).to_contain_text("llama-8646")
        self.assert_fits(page)

        if page.viewport_size["width"] == browser.DESKTOP[0]:
            command = case.locator("pre").last.inner_text().replace("gfxcheck", '"$0"', 1)
            again = program.run("sh", "-c", f"{command.strip()} --json", program.GFXCHECK, folder=self.folder)
            self.assertEqual((len(again.json()["cases"]), again.json()["faults"][0]), (1, "non-finite"))

    def assert_fits(self, page):
        self.assertLessEqual(
            page.evaluate("document.documentElement.scrollWidth"), page.viewport_size["width"]
        )
