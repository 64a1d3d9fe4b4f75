"""The site, from made-up reports."""

import json
import re
import shutil
import xml.etree.ElementTree as ElementTree

from markdown_it import MarkdownIt
from playwright.sync_api import expect

from tests.end_to_end.case import thorough
from tests.end_to_end.sharing_case import SharingTest, target_in
from tests.testbed import browser, made_up, parts
from tests.testbed.made_up import in_cell, timed

HOSTILE = (
    "<script>alert(1)</script><img src=x onerror=alert(2)>\"'&amp;]]>`|[a](b)\x1b[2J\x00\u202e\n```\n# h"
)


@thorough
class Dashboard(SharingTest):
    def test_each_standing_has_its_own_word(self):
        known = [{"case": "*", "class": "crash", "reason": "A made-up bug.", "expires": None}]
        software = self.made_up(gfx=None)
        software["devices"][0]["software"] = software["software"] = True
        audit = self.audit("pass", parts.ROOT / "tests/samples/fatbins/gfx1201.hsaco", "--gfx=gfx1201")
        cell = in_cell(self.made_up(gfx="gfx1201"))
        audit.update(started=cell["started"], complete=True, cell=cell["cell"])
        feed = self.dashboard(
            [
                in_cell(self.made_up(gfx="gfx1030")),
                self.made_up(gfx="gfx1031", fault="crash"),
                in_cell(self.made_up(gfx="gfx1032", fault="crash"), expect=known),
                self.made_up(gfx="gfx1033", fault="crash", days_ago=0.1),
                self.made_up(gfx="gfx1033"),
                {**self.made_up(gfx="gfx1034"), "only": ["dense-*"]},
                {**self.made_up(gfx="gfx1035"), "complete": False},
                audit,
                software,
                {**in_cell(self.made_up(gfx="gfx1036", fault="crash"), expect=known), "origin": "community"},
            ]
        )
        words = [
            "pass",
            "fail",
            "known failure",
            "flaky",
            "untested",
            "untested",
            "audited only",
            "software pass",
            "fail",
        ]
        with browser.page_at(self.index) as page:
            self.assertEqual([text[2:] for text in page.locator("#grid td").all_inner_texts()], words)
            expect(page.locator("#grid table").last.locator("tbody th a")).to_have_text("gfx1036")
        self.assertEqual(
            [each["target"] for each in feed["targets"] if each["right"]], ["gfx1030", "software"]
        )
        for name, title in {
            "gfx1030": "pass, made-up b1",
            "gfx1036": "fail, made-up b1 (community)",
            "gfx942": "untested",
        }.items():
            badge = ElementTree.parse(self.site / target_in(feed, name)["badge"]).getroot()
            self.assertEqual(badge[0].text, f"{name}: {title}")

    def test_reports_alone_never_say_yes_and_silence_is_no_good_news(self):
        feed = self.dashboard([in_cell(self.made_up(days_ago=3))])
        self.assertEqual([each["verdict"] for each in feed["ship"]], ["untested"])
        self.assertIn("no runner has reported in the last 24 hours", (self.site / "index.html").read_text())

    def test_one_gpu_is_not_blamed_for_another(self):
        report, other = self.made_up(fault="crash"), self.made_up(gfx="gfx906")
        report["devices"].append({**other["devices"][0], "name": "Vulkan1"})
        report["cases"] += [{**case, "device": "Vulkan1"} for case in other["cases"]]
        feed = self.dashboard([report])
        self.assertEqual(
            [target_in(feed, gfx)["latest"]["status"] for gfx in ("gfx1100", "gfx906")], ["fail", "pass"]
        )

    def test_a_failure_shows_among_many_devices(self):
        report = self.made_up(fault="crash")
        others = [{**report["devices"][0], "name": f"Vulkan{n}", "gfx": "gfx942"} for n in range(1, 20)]
        report["devices"] = others + report["devices"]
        self.assertEqual(target_in(self.dashboard([report]), "gfx1100")["latest"]["status"], "fail")

    def test_history_news_and_search(self):
        rates = (100, 101, 99, 100, 70)
        reports = [
            in_cell(timed(self.made_up(8 + n, days_ago=(4 - n) * 1.5), rate)) for n, rate in enumerate(rates)
        ]
        for gfx, faults in {
            "gfx906": ("", "", "crash"),
            "gfx1151": ("", "crash", "crash"),
            "gfx1201": ("", "crash", ""),
        }.items():
            reports += [
                in_cell(self.made_up(10 + n, gfx, days_ago=(2 - n) * 1.5, fault=fault))
                for n, fault in enumerate(faults)
            ]
        reports[7]["cases"][0]["findings"][0]["remedy"] = "Set MADE_UP=1."
        feed = self.dashboard(reports)
        changes = [(each["change"], each["run"]["target"]) for each in feed["changes"]]
        self.assertEqual(changes, [("broke", "gfx906"), ("slower", "gfx1100"), ("fixed", "gfx1201")])
        self.assertEqual(
            [(each["build"], each["verdict"]) for each in feed["ship"]], [("made-up b12", "fail")]
        )

        with browser.page_at(self.index + "?gpu=mi50") as page:
            found = page.locator("#gpus article:visible")
            expect(found).to_contain_text(
                re.compile(r"right.*made-up b11 with made-up 25.1.*Workaround: Set MADE_UP=1")
            )
            for words, gfx in {
                "RX 7600": "gfx1102",
                "GFX1151": "gfx1151",
                "AMD Radeon RX 7900xtx": "gfx1100",
            }.items():
                page.get_by_role("searchbox").fill(words)
                expect(found.locator("h3")).to_have_text(gfx)
            found.locator("h3 a").click()
            expect(page.locator("svg circle")).to_have_count(4)
            expect(page.locator("svg .wrong")).to_have_count(1)
            page.goto((self.site / "targets/gfx1151.html").as_uri() + "?show=regression")
            expect(page.locator("tbody tr:visible")).to_contain_text("made-up b11")
            page.goto(self.index + "?driver=gone")
            expect(page.locator("#grid output")).to_have_text("No row matches these filters.")

    def test_outside_text_stays_text(self):
        report = self.made_up(gfx=None, driver=HOSTILE, fault="gibberish")
        report["devices"][0]["description"] = report["engine"]["label"] = HOSTILE
        text = {
            "prompt": HOSTILE,
            "text": HOSTILE,
            "reference_text": "right",
            "tokens": 9,
            "disputed_tokens": 9,
        }
        case = timed(report, 1)["cases"][0]
        case.update(texts=[text], log="logs/a.log")
        case["findings"][0].update(message=HOSTILE, evidence=[HOSTILE])
        case["phases"][0].update(name=HOSTILE, by_position=[[0, None], [1, 1e300]])
        folder = made_up.save([report], self.folder / "reports")
        (folder / "00000/logs").mkdir()
        (folder / "00000/logs/a.log").write_bytes(HOSTILE.encode() + b"\xff")
        self.dashboard(folder)
        (other,) = self.site.glob("badges/other-*")
        self.assertIn("<script>", ElementTree.parse(other).getroot()[0].text)
        with browser.page_at(self.index) as page:
            for file in self.site.rglob("*.html"):
                page.goto(file.as_uri())
                expect(page.locator("main")).to_contain_text("<script>alert(1)</script>")
                expect(page.locator("main script, [onerror]")).to_have_count(0)
                self.assertNotRegex(file.read_text(), "[\x00\x1b\u202e]")
            page.goto(next(self.site.glob("runs/*")).as_uri())
            expect(page.locator(".pair pre")).to_contain_text(["alert(1)", "right"])

        shown = self.gfxcheck("submit", folder)
        self.assertTrue((shown.output + shown.errors).replace("\n", "").isprintable())
        self.gfxcheck("submit", folder, "--markdown=bug.md")
        html = MarkdownIt().enable("table").render((self.folder / "bug.md").read_text())
        self.assertEqual(
            set(re.findall(r"<(\w+)", html)), {"h3", "ul", "li", "p", "strong", "em", "pre", "code"}
        )
        self.assertEqual(html.count("<h3>"), 8)

    def test_check_writes_junit_and_a_page_that_keep_a_name_as_text(self):
        name = "<b>\"'&\x1b"
        self.check("pass", "--device=CPU", "--model", self.model("tiny", name), "--only=<b>*")
        tests = list(ElementTree.parse(self.out / "junit.xml").iter("testcase"))
        self.assertEqual({test.get("classname") for test in tests}, {"<b>\"'&\\x1b"})
        with browser.page_at((self.out / "report.html").as_uri()) as page:
            expect(page.locator("tbody tr")).to_have_count(len(tests))
            expect(page.locator("svg circle").first).to_be_visible()
        self.check("untested", "--device=CPU", "--suite=standard", "--only=dense-f16/q4-cache")
        self.assertEqual(ElementTree.parse(self.out / "junit.xml").getroot()[0].get("errors"), "1")

    def test_a_report_can_name_no_file_outside_its_folder(self):
        (self.folder / "private.log").write_text("not for the site")
        reports = [self.made_up(build, fault="crash") for build in (1, 2)]
        reports[0]["cases"][0]["log"] = "../../private.log"
        reports[1]["cases"][0]["log"] = str(self.folder / "private.log")
        self.dashboard(reports)
        pages = [page.read_text() for page in self.site.glob("runs/*")]
        self.assertEqual(["not for the site" in page for page in pages], [False, False])

    def test_bad_files_are_named_and_skipped_and_old_pages_go(self):
        folder = made_up.save([self.made_up(build) for build in range(3)], self.folder / "reports")
        bad = {
            "cut.json": json.dumps(self.real)[:99],
            "later.json": json.dumps({**self.real, "format": 2}),
            "deep/report.json": "[" * 10**6 + "]" * 10**6,
        }
        for name, text in bad.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        self.dashboard(folder)
        self.assertEqual(sorted(re.findall(r"Left out: reports/(\S+)", self.result.errors)), sorted(bad))
        self.assertIn("3 files could not be read", (self.site / "index.html").read_text())
        shutil.rmtree(folder / "00000")
        self.dashboard(folder)
        self.assertEqual(len(list(self.site.glob("runs/*"))), 2)
        (self.site / "index.html").write_text("Someone's own page")
        self.assert_refused("not made by gfxcheck", "dashboard", folder, "--out", self.site)
