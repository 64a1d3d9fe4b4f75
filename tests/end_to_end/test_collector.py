import contextlib
import copy
import http.client
import json
import random
import resource
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor

import jsonschema

from tests.end_to_end.case import SCHEMA
from tests.end_to_end.sharing_case import SharingTest, target_in
from tests.testbed.collector import TOKEN, Collector


def places_in(value, path=()):
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, member in members:
        yield (*path, key)
        yield from places_in(member, (*path, key))


class Collecting(SharingTest):
    def start(self, *options):
        self.database = self.folder / "reports.sqlite"
        return self.enterContext(Collector(self.database, *options))

    def test_only_a_token_makes_a_runner_and_duplicates_are_dropped(self):
        collector = self.start()
        self.assertRegex(collector.url, r"^http://127\.0\.0\.1:")
        report = {**self.made_up(), "origin": "runner"}
        status, first = collector.post(report, "a-wrong-token-for-tests")
        self.assertEqual((status, first["origin"]), (201, "community"))
        self.assertEqual(collector.get(f"/api/reports/{first['id']}"), {**report, "origin": "community"})
        self.assertEqual(collector.get("/feed.json")["ship"], [])
        laid_out = b"\xef\xbb\xbf" + json.dumps(report, indent=3, sort_keys=True).encode()
        self.assertEqual(collector.post(laid_out), (200, {**first, "duplicate": True}))
        self.assertEqual(collector.post(report, TOKEN), (201, {**first, "origin": "runner"}))
        self.assertEqual(collector.post(report)[1]["origin"], "runner")
        target = target_in(collector.get("/feed.json"), "gfx1100")
        self.assertEqual((target["runs"], target["latest"]["community"]), (1, False))

    def test_what_is_no_report_is_refused(self):
        collector = self.start("--max-mb=1")
        text = json.dumps(self.real)
        for body, status, cause in (
            (b" " * 3_000_000, 413, "larger than 1 MB"),
            (b"[" * 400_000 + b"]" * 400_000, 400, "nested more than 16"),
            (text[:500].encode(), 400, "not JSON, at line 1"),
            (b"", 400, "not JSON"),
            (b"[]", 400, "not a report"),
            ({**self.real, "format": 2}, 400, "later format"),
            ({**self.real, "seed": "one"}, 400, "/seed must be a whole number"),
            ({**self.real, "started": "2999-01-01T00:00:00Z"}, 400, "in the future"),
            (f'{text[:-1]}, "verdict": "fail"}}'.encode(), 400, '"verdict" twice'),
        ):
            with self.subTest(cause):
                answered, reply = collector.post(body)
                self.assertEqual(answered, status)
                self.assertIn(cause, reply["error"])
        self.assertEqual(collector.ask("POST", "/api/reports", iter([b" " * 600_000] * 2))[0], 413)
        self.assertEqual(collector.post(self.real, Origin="https://example.org")[0], 403)
        self.assertEqual(collector.ask("DELETE", "/api/reports/a")[0], 405)
        self.assertEqual(collector.ask("GET", "/../reports.sqlite")[0], 404)
        self.assertEqual(collector.get("/api/reports")["reports"], [])
        self.assertEqual(collector.post(self.real, Expect="100-continue")[0], 201)

    def test_it_takes_nothing_that_jsonschema_refuses_and_shows_all_that_it_takes(self):
        collector, chance = self.start(), random.Random(1)
        whole = self.made_up(fault="crash")
        validator, places = jsonschema.Draft202012Validator(SCHEMA), list(places_in(whole))
        statuses = set()
        for _ in range(400):
            report = parent = copy.deepcopy(whole)
            *path, key = chance.choice(places)
            for step in path:
                parent = parent[step]
            parent[key] = chance.choice([None, -1, 1e300, "", "A b", [], [[]], {}, True])
            if chance.random() < 0.2:
                del parent[key]
            status, reply = collector.post(report, TOKEN)
            statuses.add(status)
            if status != 400:
                validator.validate(report)
                self.assertEqual(collector.ask("GET", f"/runs/{reply['id']}.html")[0], 200, (path, key))
        self.assertEqual((statuses - {200}, collector.ask("GET", "/")[0]), ({201, 400}, 200))

    def test_strangers_are_limited_each_by_their_address(self):
        for options, last in ((["--rate=2"], 429), (["--rate=2", "--behind-proxy"], 200)):
            collector = self.start(*options)
            collector.post(self.real, TOKEN)
            senders = ["192.0.2.1"] * 2 + ["192.0.2.9, 192.0.2.1", "192.0.2.2"]
            statuses = [collector.post(self.real, X_Forwarded_For=sender)[0] for sender in senders]
            self.assertEqual((statuses, collector.post(self.real, TOKEN)[0]), ([200, 200, 429, last], 200))

    def test_others_are_served_while_1000_connections_sit_idle(self):
        hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 8192), hard_limit))
        half_upload = b"POST /api/reports HTTP/1.1\r\nHost: a\r\nContent-Length: 7000000\r\n\r\n{"
        report = self.real
        for most_files, start in ((None, b""), (None, half_upload), (512, b"")):
            with self.subTest(most_files=most_files, start=start):
                collector = Collector(self.folder / "reports.sqlite", "--rate=5000", most_files=most_files)
                with collector, contextlib.ExitStack() as stack:
                    address = ("127.0.0.1", int(collector.url.rpartition(":")[2]))
                    idle = [stack.enter_context(socket.create_connection(address)) for _ in range(1000)]
                    for connection in idle:
                        with contextlib.suppress(ConnectionError):
                            connection.sendall(start)
                    self.assertIn(collector.post(report, TOKEN)[0], (200, 201))
                    # The answer came before the newest idle connection had timed out.
                    idle[-1].setblocking(False)
                    self.assertRaises(BlockingIOError, idle[-1].recv, 1)

    def test_strangers_cannot_fill_the_storage_that_runners_need(self):
        collector = self.start("--max-storage-mb=0.5", "--rate=1000")
        reports = (self.made_up(build) for build in range(1000))
        stored = [collector.post(next(reports))[1]["id"]]
        while (reply := collector.post(next(reports)))[0] == 201:
            stored.append(reply[1]["id"])
        self.assertEqual((reply[0], collector.post(next(reports), TOKEN)[0]), (507, 201))
        while (status := collector.post(next(reports), TOKEN)[0]) == 201:
            pass
        self.assertEqual((status, collector.ask("GET", "/")[0]), (507, 200))
        self.assertLess(
            sqlite3.connect(self.database).execute("PRAGMA page_count").fetchone()[0] * 4096, 520_000
        )
        self.gfxcheck("serve", "--database", self.database, "--remove", *stored)
        self.assertEqual(collector.post(next(reports))[0], 201)

    def test_a_huge_report_makes_a_small_page(self):
        collector, report = self.start(), self.made_up(fault="crash")
        report["cases"][0]["findings"][0]["evidence"] = ['<">' * 500] * 3400
        page = collector.ask("GET", f"/runs/{collector.post(report)[1]['id']}.html")[1].decode()
        self.assertLess(len(page), 100_000)
        self.assertRegex(page, "(?s)✗ fail.*too large to show.*All cases")

    def test_a_removed_report_is_gone_for_good(self):
        collector = self.start()
        report = self.made_up(driver="something private")
        removed = collector.post(report)[1]["id"]
        self.assertIn(b"something private", collector.ask("GET", "/")[1])
        self.assertEqual(self.gfxcheck("serve", "--database", self.database, "--remove", removed).status, 0)
        self.assertNotIn(b"something private", collector.ask("GET", "/")[1])
        self.assertEqual(
            (collector.ask("GET", f"/runs/{removed}.html")[0], collector.post(report)[0]), (404, 410)
        )
        for file in self.folder.glob("reports.sqlite*"):
            self.assertNotIn(b"something private", file.read_bytes())
        self.assert_refused("has no report", "serve", "--database", self.database, "--remove=unknown")

    def test_a_kill_among_50_uploads_loses_none_that_was_acknowledged(self):
        acknowledged = {}
        for attempt in range(3):
            collector, together = self.start(), threading.Barrier(50)
            reports = [self.made_up(50 * attempt + index) for index in range(50)]
            kill_at = len(acknowledged) + 5 + 10 * attempt

            def upload(report, collector=collector, together=together, kill_at=kill_at):
                together.wait()
                try:
                    status, reply = collector.post(report, TOKEN)
                except (OSError, http.client.HTTPException):
                    return False
                self.assertEqual(status, 201)
                acknowledged[reply["id"]] = report
                if len(acknowledged) >= kill_at:
                    collector.process.kill()
                return True

            with ThreadPoolExecutor(50) as pool:
                list(pool.map(upload, reports))
            self.assertEqual(collector.process.wait(), -9)
        collector = self.start()
        for name, report in acknowledged.items():
            self.assertEqual(collector.get(f"/api/reports/{name}"), {**report, "origin": "runner"})
        self.assertEqual(
            sqlite3.connect(self.database).execute("PRAGMA integrity_check").fetchall(), [("ok",)]
        )

    def test_it_refuses_to_start_wrongly(self):
        port = self.start().url.rpartition(":")[2]
        self.assert_refused("cannot listen", "serve", f"--port={port}")
        self.assert_refused("could be guessed", "serve", "--port=0", GFXCHECK_TOKEN="short")
        sqlite3.connect(self.folder / "other.sqlite").execute("CREATE TABLE mine (a)")
        self.assert_refused("not a collector's database", "serve", "--database=other.sqlite")
        sqlite3.connect(self.database).execute("PRAGMA user_version = 2")
        self.assert_refused("later gfxcheck", "serve", "--database", self.database)
