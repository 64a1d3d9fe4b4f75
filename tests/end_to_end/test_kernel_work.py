"""What someone who changes one kernel needs: --list, --op, --margins, --jobs and compare."""

import json
import shutil

from tests.end_to_end.case import ProgramTest, only, statuses, thorough
from tests.end_to_end.scripted_case import ScriptedTest
from tests.testbed import parts
from tests.testbed.faults import SeededFault, catalogue

THREE_CASES = only("odd-f32/*")


class Choosing(ScriptedTest):
    def listed(self, *words):
        result = self.gfxcheck("check", "--engine", self.script(), "--list", "--json", *words)
        self.assertEqual(result.status, 0, result.errors)
        return [case["id"] for case in result.json()["cases"]]

    def test_a_list_has_the_cases_of_a_run_and_runs_none(self):
        words = ["--suite=standard", *only("odd-f32/[lp]*", "odd-f32/flash-decode")]
        listed = self.listed(*words)
        self.assertFalse((self.cache / "goldens").exists() or (self.folder / "gfxcheck-out").exists())
        self.assertEqual(listed, list(statuses(self.check_script("pass", [], *words))))

    def test_an_operation_chooses_canaries_from_any_suite(self):
        models = {case.split("/")[0] for case in self.listed("--op", "MUL_MAT_ID")}
        self.assertLessEqual({"gpt-oss-mxfp4", "mixtral-q4_0", "qwen3moe-f16"}, models)
        self.assertFalse([model for model in models if model.startswith("dense")])
        brief = [
            f"{model}/{each}"
            for model in ("mix-k", "dense-q5_k")
            for each in ("prompt", "small-batches", "decode")
        ]
        for words in (["mul_mat:Q5_k"], ["MUL_MAT", "q5_K"]):
            self.assertEqual(self.listed("--op", *words), ["mix-k/formats", *brief])
        self.assertEqual(
            {case.split("/")[1] for case in self.listed("--op=FLASH_ATTN_EXT:q4_0")}, {"q4-cache"}
        )
        self.assertEqual(
            {case.split("/")[0] for case in self.listed("--op=MUL_MAT_ID:iq2_xs")}, {"experts-iq2_xs"}
        )
        check = ["check", "--engine", self.script(), "--list"]
        self.assert_refused("reach --op MUL_MATT.*MUL_MAT_ID", *check, "--op=MUL_MATT")
        self.assert_refused("reach --op SET_ROWS:q5_K.*SET_ROWS:q8_0", *check, "--op=SET_ROWS:q5_K")
        self.assert_refused("no format", *check, "--op=MUL_MAT:q9")

    def test_margins_are_shown_from_the_largest(self):
        engine = self.script({"scenario": "decode", "action": "nan"})
        output = self.gfxcheck("check", "--engine", engine, "--margins", *THREE_CASES).output
        self.assertRegex(output, r"limit that each case used.*\n +NaN  odd-f32/decode\n +0\.00  odd-f32/")

    def test_an_earlier_report_is_set_aside(self):
        first = self.check_script("fail", [{"action": "nan"}], *THREE_CASES)
        result = self.gfxcheck("check", "--engine", self.script(), "--out", self.out, *THREE_CASES)
        self.assertIn("has an earlier report", result.errors)
        self.assertEqual(json.loads((self.out / "report.json.old").read_text()), first)


class Company(ScriptedTest):
    CASES = only("odd-f32/*", "dense-f16/*prompt", "dense-q8_0/decode")

    def test_any_number_of_jobs_gives_the_same_report(self):
        def results(jobs):
            report = self.check_script(
                "fail", [{"scenario": "decode", "action": "garbage"}], f"--jobs={jobs}", *self.CASES
            )
            return [{**case, "seconds": 0} for case in report["cases"]]

        self.assertEqual(results(1), results(4))

    @thorough
    def test_a_wait_is_explained_with_its_time(self):
        engine = self.script({"action": "hang"})
        with self.started("check", "--engine", engine, *THREE_CASES) as process:
            line = next(line for line in process.stderr if "so far" in line)
        self.assertRegex(line, r"odd-f32/prompt on ROCm0: \d+ s so far.*shaders")


class Comparing(ScriptedTest):
    def report_of(self, name, verdict, rules, *words):
        self.check_script(verdict, rules, *(words or THREE_CASES))
        return shutil.move(self.out, self.folder / name)

    def changes(self, status, first, second):
        result = self.gfxcheck("compare", "--json", first, second)
        self.assertEqual(result.status, status, result.errors)
        return {case["id"].split("/")[1]: case["change"] for case in result.json()["cases"]}

    def test_only_a_new_failure_gives_1(self):
        good = self.report_of("good", "pass", [])
        bad = self.report_of("bad", "fail", [{"scenario": "decode", "action": "nan"}])
        crashing = self.report_of("crashing", "fail", [{"scenario": "decode", "action": "crash"}])
        same = {"prompt": "bit-identical", "small-batches": "bit-identical"}
        self.assertEqual(self.changes(1, good, bad / "report.json"), {**same, "decode": "newly-fails"})
        self.assertEqual(self.changes(0, bad, good), {**same, "decode": "fixed"})
        self.assertEqual(self.changes(0, bad, bad), {**same, "decode": "still-fails"})
        self.assertEqual(self.changes(1, bad, crashing)["decode"], "newly-fails")
        self.assertRegex(
            self.gfxcheck("compare", good, bad).output, r"^WORSE(?s:.*)odd-f32/decode +non-finite"
        )
        self.assertRegex(self.gfxcheck("compare", good, good).output, "^IDENTICAL")

    def test_lost_cases_moved_margins_and_other_models_are_told(self):
        good = self.report_of("good", "pass", [])
        fewer = self.report_of("fewer", "untested", [{"action": "harness"}], *only("odd-f32/prompt"))
        self.assertEqual(set(self.changes(0, good, fewer).values()), {"no-longer-judged"})
        self.assertIn("did not judge 3 cases", self.gfxcheck("compare", good, fewer).output)
        other = self.report_of("other", "pass", [], "--seed=2", *THREE_CASES)
        self.assertEqual(set(self.changes(0, good, other).values()), {"other-inputs"})

        def move(report):
            for case in report["cases"]:
                del case["logits_sha256"]
            report["cases"][0]["phases"][0]["limit_used"] = 0.6

        moved = shutil.copytree(good, self.folder / "moved")
        self.edit(moved / "report.json", move)
        self.assertEqual(list(self.changes(0, good, moved).values()), ["margin-moved", "alike", "alike"])
        self.assert_refused("no report", "compare", good, self.folder)


class OnRealBuilds(ProgramTest):
    @thorough
    def test_what_is_foreseen_is_what_todays_build_runs(self):
        """Every operation that a canary runs can be chosen, and each chosen canary does run it."""
        build = ["--engine", parts.todays_llama(), "--device=CPU"]
        report = self.check(
            "pass", *build, "--suite=standard", *only("*/small-batches", "*/image"), "--", "--no-repack"
        )
        ran = {
            model["name"]: {operation.split()[0] for operation in model["operations"]["CPU"]}
            for model in report["models"]
            if "operations" in model
        }
        # llama.cpp adds these two around other operations, and its CPU code needs no more.
        for operation in sorted(set().union(*ran.values()) - {"DUP", "PAD"}):
            with self.subTest(operation):
                listed = self.gfxcheck("check", *build, "--list", "--json", "--op", operation).json()["cases"]
                chosen = {case["id"].split("/")[0] for case in listed} & ran.keys()
                self.assertTrue(chosen)
                self.assertEqual({name for name in chosen if operation not in ran[name]}, set())

    def test_an_operation_that_the_build_does_not_run_is_no_pass(self):
        """That build does it in two steps."""
        report = self.check_on_cpu("untested", "--op=SWIGLU", *only("dense-f16/prompt"), build=5649)
        self.assertEqual(report["gaps"], ["This build ran no SWIGLU on the device in any judged case."])

    @thorough
    def test_a_fault_in_the_chosen_operation_is_caught(self):
        build = parts.llama(8224)
        fault = SeededFault(catalogue()["experts-decode"], build, self.folder / "fault")
        driver = parts.lavapipe(parts.OLD_MESA).options()
        report = self.check(
            "fail", "--engine", build, *driver, *fault.options(), "--op=MUL_MAT_ID:q4_0", "--jobs=2"
        )
        self.assertEqual(statuses(report)["mixtral-q4_0/decode"], "fail")
        self.assertEqual(report["faults"], ["wrong-logits"])
