import json
import os
import shutil
import socket
import subprocess

from playwright.sync_api import expect

from tests.end_to_end.case import assert_fits_schema, thorough
from tests.end_to_end.sharing_case import SharingTest, target_in
from tests.testbed import browser, made_up, parts, program
from tests.testbed.collector import TOKEN, Collector
from tests.testbed.workflow import Actions

PLANTED = ["zoltana", "quarzbox", "kR7vPq2mXw9", "Secret Project", socket.gethostname()]


class Submit(SharingTest):
    def answer(self, answer, *words):
        command = [program.GFXCHECK, "submit", *words]
        return subprocess.run(command, input=answer, capture_output=True, text=True, cwd=self.folder)

    @thorough
    def test_from_a_real_check_to_the_collectors_page_with_nothing_private(self):
        home = self.folder / "home/zoltana/Secret Project"
        home.mkdir(parents=True)
        (home / "build").symlink_to(parts.llama(9222))
        model = program.write_model("odd-f32", home / "zoltana-tuned.gguf")
        flags = ["--api-key", "kR7vPq2mXw9", "--alias", "zoltana@quarzbox.example.org", "--verbose"]
        words = ["--engine", home / "build", "--model", model, *parts.lavapipe(parts.NEW_MESA).options()]
        report = self.check(
            "fail", *words, "--only=zoltana*/prompt", "--env=HF_TOKEN=kR7vPq2mXw9", "--", *flags
        )
        with (self.out / report["cases"][0]["log"]).open("a") as log:
            # A report holds no --alias, so only the log can tell that this word is a host.
            log.write("zoltana@quarzbox:~$ llama-server\n")
            log.write(f"QuarzBox {socket.gethostname()} loaded {model} with kR7vPq2mXw9\n")

        collector = self.enterContext(Collector(self.folder / "reports.sqlite"))
        for answer in ("", "n\n", "yep\n"):
            self.assertEqual(self.answer(answer, self.out, "--to", collector.url).returncode, 2)
        self.assertEqual(collector.get("/api/reports")["reports"], [])
        sent = self.answer("y\n", self.out / "report.json", "--to", collector.url, "--markdown=bug.md")
        self.assertEqual(sent.returncode, 0, sent.stderr)
        (entry,) = collector.get("/api/reports")["reports"]
        received = collector.get(f"/api/reports/{entry['id']}")
        self.assertEqual(received, json.loads(sent.stdout))
        assert_fits_schema(received)
        markdown = (self.folder / "bug.md").read_text()
        for planted in PLANTED:
            if len(planted) > 3 and planted != "localhost":
                self.assertNotIn(planted.lower(), (sent.stdout + markdown).lower())
        self.assertIn("<host> ", sent.stdout)
        self.assertEqual(
            (received["devices"], received["engine"]["sha256"]),
            (report["devices"], report["engine"]["sha256"]),
        )
        self.assertRegex(
            markdown,
            r"(?s)Version\n\n- Build: llama.cpp b9222.*backends\n\n- Vulkan.*NaN.*log output\n\n    ",
        )

        with browser.page_at(collector.url + "/") as page:
            page.get_by_role("region", name="Community grid").get_by_text("fail").click()
            expect(page.locator("main")).to_contain_text("community report")
            page.get_by_text("The end of the engine's log").click()
            expect(page.get_by_text("loaded <path>/<user>-tuned.gguf with <secret>")).to_be_visible()

        file = self.gfxcheck("submit", self.out, "--file=shared", "--json").json()["submissions"][0]["file"]
        self.assertEqual(self.gfxcheck("submit", "--verify", file).errors, "")
        self.assertEqual(file, f"shared/{entry['id']}.json")
        (self.folder / "shared/README.md").write_text("Reports")
        self.assertEqual(self.gfxcheck("submit", "--verify", "shared", "--json").json()["verified"], [file])
        (self.folder / file).rename(self.folder / "shared/renamed.json")
        self.assert_refused("renamed", "submit", "--verify", "shared")

    def test_a_runner_uploads_a_folder_with_its_token(self):
        folder = made_up.save([self.made_up(build) for build in (1, 2)], self.folder / "reports")
        collector = self.enterContext(Collector(self.folder / "reports.sqlite"))
        words = ["submit", folder, "--to", collector.url, "--yes", "--json"]
        self.assertIn(
            "does not know GFXCHECK_TOKEN", self.gfxcheck(*words, GFXCHECK_TOKEN="a-wrong-token").errors
        )
        sent = self.gfxcheck(*words, GFXCHECK_TOKEN=TOKEN).json()["submissions"]
        self.assertEqual([each["origin"] for each in sent], ["runner"] * 2)
        self.assertEqual(target_in(collector.get("/feed.json"), "gfx1100")["runs"], 2)
        self.assert_refused("no asking", "submit", folder, "--to", collector.url, "--json")
        self.assert_refused("not a URL", "submit", folder, "--to=collector")
        self.assert_refused("not a report", "submit", parts.ROOT / "docs/report.schema.json")

    def test_the_workflow_takes_only_new_clean_reports_and_rebuilds_the_site(self):
        repository = self.folder / "repository"
        (repository / "tools/gfxcheck").mkdir(parents=True)
        shutil.copy(parts.ROOT / "action.yml", repository / "tools/gfxcheck")
        actions = Actions(
            repository, self.folder, {"PATH": f"{program.GFXCHECK.parent}:{os.environ['PATH']}"}
        )
        workflow = parts.ROOT / "examples/workflows/community-reports.yml"

        def git(*words):
            identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
            subprocess.run(["git", *identity, *words], cwd=repository, check=True, capture_output=True)

        def run_after_commit(event):
            git("add", "--all")
            git("commit", "--allow-empty", "--message=Change")
            return actions.run(workflow, event=event)

        git("init")
        git("add", "--all")
        git("commit", "--message=Start")
        reports = made_up.save([self.made_up()], self.folder / "mine")
        self.gfxcheck("submit", reports, "--file", repository / "reports")
        outcome = run_after_commit("pull_request")
        self.assertEqual(outcome.failed, {"validate": False}, outcome.log)
        self.assertEqual(run_after_commit("push").failed, {"publish": False})
        feed = json.loads((actions.artifacts / "github-pages/feed.json").read_text())
        self.assertTrue(target_in(feed, "gfx1100")["latest"]["community"])

        (file,) = (repository / "reports").iterdir()
        for change in (
            lambda: shutil.copy(reports / "00000/report.json", repository / "reports"),
            lambda: (repository / "reports/bisect.json").write_text("{}"),
            lambda: (repository / "README.md").write_text("Hello"),
            lambda: file.write_text(file.read_text().replace("community", "runner")),
        ):
            change()
            self.assertEqual(run_after_commit("pull_request").failed, {"validate": True})
