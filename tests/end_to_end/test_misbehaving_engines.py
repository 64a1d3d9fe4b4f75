import json
import signal
import subprocess
from pathlib import Path

from tests.end_to_end.case import ProgramTest, case_of, only, statuses, wait_until
from tests.testbed import parts, program

THREE_CASES = only("dense-f16/prompt", "dense-f16/small-batches", "dense-f16/decode")


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class StandIns(ProgramTest):
    def stand_in(self, habit):
        self.ids = self.folder / "ids"
        return [
            f"--env=LD_PRELOAD={parts.BUILD / 'tests/libengine_stand_in.so'}",
            f"--env=GFXCHECK_STAND_IN={habit}",
            f"--env=GFXCHECK_STAND_IN_IDS={self.ids}",
        ]

    def assert_group_ends(self):
        ids = self.ids.read_text().split()
        self.assertEqual(len(ids), 2)
        wait_until(lambda: not any(map(is_running, ids)), "the engine's processes to end")

    def test_pooling_lifts_the_output_cap(self):
        report = self.check_on_cpu("pass", *self.stand_in("cap-unless-pooled"), *only("dense-f16/prompt"))
        self.assertEqual((report["warnings"], report["cases"][0]["phases"][0]["rows"]), ([], 128))

    def test_a_cap_that_holds_leaves_the_last_token_and_a_warning(self):
        report = self.check_on_cpu("pass", *self.stand_in("cap"), *only("dense-f16/prompt"))
        self.assertEqual(
            (report["warnings"], report["cases"][0]["phases"][0]["rows"]), (["last-token-only"], 1)
        )

    def test_a_crash_fails_its_own_case_and_keeps_the_log(self):
        report = self.check_on_cpu("fail", *self.stand_in("crash"), *THREE_CASES)
        self.assertEqual(list(statuses(report).values()), ["pass", "fail", "pass"])
        self.assertEqual(report["faults"], ["crash"])
        self.assertIn(
            "last words", (self.out / case_of(report, "dense-f16/small-batches")["log"]).read_text()
        )

    def test_a_hang_fails_its_own_case_and_its_whole_group_ends(self):
        report = self.check_on_cpu("fail", *self.stand_in("hang"), "--timeout=5", *THREE_CASES)
        self.assertEqual(list(statuses(report).values()), ["pass", "fail", "pass"])
        self.assertEqual(report["faults"], ["timeout"])
        self.assert_group_ends()

    def test_ctrl_c_leaves_no_process_and_no_half_written_file(self):
        words = ["check", "--engine", parts.llama(9222), "--device=CPU", "--out", self.out, *THREE_CASES]
        with subprocess.Popen(
            [program.GFXCHECK, *words, *self.stand_in("hang")], stderr=subprocess.PIPE
        ) as process:
            wait_until(lambda: self.ids.exists() and self.ids.read_text().endswith("\n"), "the hang")
            process.send_signal(signal.SIGINT)
            process.communicate()
        self.assertEqual(process.returncode, 130)
        self.assert_group_ends()
        self.assertEqual({path.name for path in self.out.iterdir()}, {"report.json", ".lock"})
        report = json.loads((self.out / "report.json").read_text())
        self.assertEqual((report["complete"], report["verdict"]), (False, "untested"))
        self.assertEqual(statuses(report), {"dense-f16/prompt": "pass"})


class WrappedServers(ProgramTest):
    def wrapped(self, build, command):
        """A build whose llama-server is a script. In `command`, $server is the real one."""
        real = parts.llama(build)
        server = self.folder / "build/bin/llama-server"
        server.parent.mkdir(parents=True)
        server.write_text(f'#!/bin/sh\nserver="{real}/bin/llama-server"\nexec {command}\n')
        server.chmod(0o755)
        (self.folder / "build/lib").symlink_to(real / "lib")
        return ["--engine", self.folder / "build", "--device=CPU"]

    def test_another_model_is_our_error_and_no_fault(self):
        engine = self.wrapped(7880, f'"$server" "$@" --model "{self.model("odd-f32")}"')
        report = self.check("untested", *engine, *only("dense-f16/prompt"))
        self.assertEqual((report["cases"][0]["status"], report["faults"]), ("error", []))
        self.assertIn("another model", report["cases"][0]["detail"])

    def test_a_server_that_does_not_warm_up_is_checked_through_its_routes(self):
        engine = self.wrapped(7126, '"$server" "$@" --no-warmup')
        report = self.check("pass", *engine, *only("dense-f16/prompt"))
        self.assert_finding(report, "weak-evidence", "started without handing its model")

    def test_a_build_that_cannot_be_tapped_is_checked_through_its_server(self):
        engine = self.wrapped(9222, 'env -u LD_PRELOAD "$server" "$@"')
        report = self.check("pass", *engine, *only("dense-f16/*"))
        self.assertEqual(set(statuses(report).values()), {"pass"})
        self.assertIn("weak-evidence", report["warnings"])

    def test_that_server_listens_on_our_loopback_address_whatever_the_flags_say(self):
        engine = self.wrapped(9222, 'env -u LD_PRELOAD "$server" "$@"')
        self.check("pass", *engine, *only("dense-f16/prompt"), "--", "--host", "127.0.0.2")

    def test_engine_processes_share_nvidias_shader_caches_unless_the_user_names_one(self):
        name, seen = "__GL_SHADER_DISK_CACHE_APP_NAME", self.folder / "seen"
        engine = self.wrapped(9222, f"""sh -c 'env >"{seen}"; exec "$@"' sh "$server" "$@" """)
        for given, used in (({}, "gfxcheck"), ({name: "mine"}, "mine")):
            self.check("pass", *engine, *only("dense-f16/prompt"), **given)
            self.assertIn(f"{name}={used}\n", seen.read_text())
            self.assertIn("_READ_ONLY_APP_NAME=gfxcheck0;gfxcheck1;", seen.read_text())

    def test_wrong_logits_show_through_that_server_too(self):
        engine = self.wrapped(9222, 'env -u LD_PRELOAD "$server" "$@" --rope-freq-base 500')
        self.assertEqual(self.check("fail", *engine, *only("dense-f16/decode"))["faults"], ["wrong-logits"])

    def test_a_missing_library_is_named(self):
        server = self.folder / "build/llama-server"
        server.parent.mkdir()
        server.write_bytes((parts.llama(7880) / "bin/llama-server").read_bytes())
        server.chmod(0o755)
        self.assertEqual(self.check("fail", "--engine", server.parent)["faults"], ["missing-library"])
