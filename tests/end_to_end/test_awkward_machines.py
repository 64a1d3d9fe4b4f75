import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.end_to_end.case import ProgramTest, only, wait_until
from tests.testbed import namespaces, parts, program
from tests.testbed.parts import OLD_MESA

FEW = only("odd-f32/prompt", "odd-f32/decode")


class Awkward(ProgramTest):
    before = ()

    def gfxcheck(self, *words, **environment):
        self.last = program.run(
            *self.before, program.GFXCHECK, *words, environment=environment, folder=self.folder
        )
        return self.last

    def assert_both_engines_pass(self, **environment):
        self.check("pass", *parts.lavapipe(OLD_MESA).options(), *FEW, **environment)
        self.check_on_cpu("pass", *FEW, **environment)

    def test_a_read_only_home(self):
        home, temporary = self.folder / "home", self.folder / "temporary"
        home.mkdir()
        temporary.mkdir()
        self.before = namespaces.after([namespaces.read_only(home)])
        there = {"HOME": str(home), "TMPDIR": str(temporary), "GFXCHECK_CACHE": "", "XDG_CACHE_HOME": ""}
        self.assert_both_engines_pass(**there)
        self.assertIn("Set GFXCHECK_CACHE", self.last.errors)
        self.assertEqual(list(temporary.iterdir()), [])
        self.assert_refused(
            "Read-only.*--out", "check", "--device=CPU", "--out", home / "out", GFXCHECK_CACHE=str(self.cache)
        )
        self.assert_refused("GFXCHECK_CACHE", "golden", "make", **there)

    def test_no_home(self):
        self.check("pass", "--device=CPU", *FEW, HOME="", GFXCHECK_CACHE="", XDG_CACHE_HOME="")

    def test_no_network(self):
        self.before = namespaces.after([["ip", "link", "set", "lo", "up"]], has_network=False)
        self.assert_both_engines_pass()
        result = self.gfxcheck("check", "--engine=https://builds.invalid/llama.zip")
        self.assertIn(result.status, (2, 125))
        self.assertRegex(result.errors, r"cannot download .*\. [A-Z]")

    def test_not_even_loopback_is_no_fault_of_the_engine(self):
        self.before = namespaces.after([], has_network=False)
        self.check("pass", *parts.lavapipe(OLD_MESA).options(), *FEW)
        self.check_on_cpu("pass", *FEW)

    def test_no_sysfs(self):
        self.before = namespaces.after([namespaces.hide("/sys")])
        self.assert_both_engines_pass()
        doctor = self.gfxcheck("doctor", "--json")
        self.assertEqual((doctor.status, doctor.errors), (0, ""))

    def test_children_that_are_ignored_from_the_start(self):
        self.before = ["env", "--ignore-signal=CHLD"]
        self.check_on_cpu("pass", *FEW)

    def test_a_folder_that_cannot_be_used_is_named_by_its_variable(self):
        for variable in ("TMPDIR", "GFXCHECK_LOCK_DIR"):
            with self.subTest(variable):
                self.matrix_file()
                result = self.gfxcheck("matrix", "run", "matrix.json", **{variable: "/dev/null/x"})
                self.assertEqual(result.status, 125)
                self.assertIn(variable, result.errors + result.output)

    def matrix_file(self):
        model = {"path": self.model("tiny").name, "canaries": False}
        fields = {"engines": {"own": {"builtin": True}}, "targets": {"software": {}}, "models": {"m": model}}
        (self.folder / "matrix.json").write_text(json.dumps({"format": 1, **fields}))

    def at_once(self, *words):
        with ThreadPoolExecutor() as pool:
            results = list(pool.map(lambda _: self.gfxcheck(*words), range(2)))
        self.assertEqual([each.status for each in results], [0, 0], results)

    def test_a_copy_without_its_helper_programs_names_what_is_missing(self):
        for folder in ("bin", "lib"):
            shutil.copytree(parts.BUILD / folder, self.folder / "install" / folder)
        copy = self.folder / "install/bin" / program.GFXCHECK.name
        result = program.run(copy, "check", "--engine", parts.llama(9222), "--list", folder=self.folder)
        self.assertEqual(result.status, 125, result.errors)
        self.assertIn("gfxcheck-probe is missing", result.errors)

    def test_a_limit_on_threads_does_not_hang_the_reference(self):
        words = ["check", "--engine", parts.llama(9222), "--device=CPU", "--only=deepseek2-q4_k/decode"]
        limits = {"OMP_NUM_THREADS": "16", "OMP_THREAD_LIMIT": "2"}
        result = program.run(
            "timeout",
            "--signal=KILL",
            300,
            program.GFXCHECK,
            *words,
            "--",
            "--threads",
            2,
            environment=limits,
            folder=self.folder,
        )
        self.assertRegex(result.errors, "(pass|fail) +deepseek2-q4_k/decode")

    def test_two_checks_at_once_each_keep_their_report(self):
        self.at_once("check", *parts.lavapipe(OLD_MESA).options(), *FEW)
        reports = sorted(self.folder.glob("gfxcheck-out/*/report.json"))
        self.assertEqual([json.loads(each.read_text())["verdict"] for each in reports], ["pass", "pass"])

    def test_two_matrix_runs_at_once_each_keep_their_folder(self):
        self.matrix_file()
        self.at_once("matrix", "run", "matrix.json")
        self.assertEqual(len(list(self.folder.glob("gfxcheck-out/*/*/junit.xml"))), 2)

    def test_a_second_check_stays_out_of_a_folder_in_use(self):
        command = [program.GFXCHECK, "check", "--device=CPU", "--suite=standard", "--out", self.out]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as first:
            try:
                wait_until((self.out / "report.json").exists, "the first case")
                self.assert_refused("another gfxcheck", "check", "--device=CPU", *FEW, "--out", self.out)
            finally:
                first.terminate()

    def test_a_summary_can_go_to_a_pipe(self):
        self.matrix_file()
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.gfxcheck("gate", "matrix.json", ".", "--junit", pipe)
        self.assertIn(b"<testsuite", os.read(reader, 4096))
        self.assertTrue(pipe.is_fifo())
