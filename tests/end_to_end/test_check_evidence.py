"""What a check needs for a pass, on the scripted engine."""

import re
import subprocess
from pathlib import Path

from tests.end_to_end.case import case_of, only, statuses
from tests.end_to_end.scripted_case import GPU, ScriptedTest

PROMPT = "odd-f32/prompt"
SHARES_WITH_CPU = ("--", "--some-layers-on-the-cpu")


class CheckEvidence(ScriptedTest):
    def test_a_pass_records_its_evidence(self):
        report = self.check_script("pass", [], *only(PROMPT))
        self.assertEqual(report["plan"], {"run": [PROMPT], "not_applicable": []})
        self.assertEqual(
            case_of(report, PROMPT)["evidence"],
            {
                "device_kind": "emulated",
                "proof": "operations",
                "share": 1,
                "cpu_operations": [],
                "independent_golden": True,
            },
        )

    def test_each_kind_of_wrong_answer_fails(self):
        for action, fault in {"nan": "non-finite", "garbage": "wrong-logits", "crash": "crash"}.items():
            self.assertEqual(
                self.check_script("fail", [{"action": action}], *only(PROMPT))["faults"], [fault]
            )

    def test_an_engine_that_gives_no_rows_has_not_passed(self):
        self.check_script("untested", [{"action": "no_rows"}], *only(PROMPT))

    def test_a_device_that_multiplied_by_no_weights_is_unproven(self):
        for rule in ({"share": 0}, {"hides_work": True}):
            report = self.check_script("untested", [rule], *only(PROMPT), *SHARES_WITH_CPU)
            self.assertEqual(case_of(report, PROMPT)["reason"], "unproven")

    def test_a_partial_offload_passes_and_states_its_share_only_if_it_was_asked_for(self):
        report = self.check_script("pass", [{"share": 0.25}], *only(PROMPT), *SHARES_WITH_CPU)
        self.assert_finding(case_of(report, PROMPT), "partial-offload", "ROCm0 did 25% of")
        self.assertEqual(
            self.check_script("fail", [{"share": 0.25}], *only(PROMPT))["faults"], ["cpu-fallback"]
        )

    def test_a_model_whose_cases_all_skip_is_untested(self):
        rules = [{"model": "mine.gguf", "action": "unsupported"}]
        report = self.check_script("untested", rules, "--model", self.model("tiny"), *only(PROMPT, "mine/*"))
        self.assertEqual(case_of(report, PROMPT)["status"], "pass")

    def test_a_model_that_only_leaves_out_is_named_as_not_checked(self):
        words = ["--engine", self.script(), "--model", self.model("tiny"), *only(PROMPT)]
        result = self.gfxcheck("check", *words)
        self.assertEqual(result.status, 0, result.errors)
        self.assertRegex(result.output, "The model mine was not checked")

    def test_each_glob_must_match_a_case(self):
        words = ["check", "--engine", self.script(), *only(PROMPT)]
        self.assert_refused(f"odd-f32/promt.*{PROMPT}", *words, *only("odd-f32/promt"))
        self.assert_refused("q4-cache.*standard", *words, *only("*/q4-cache"))

    def test_each_device_needs_a_judged_case(self):
        devices = [{"name": f"ROCm{index}", "description": "A GPU"} for index in range(2)]
        script = self.script({"device": "ROCm1", "action": "unsupported"}, devices=devices)
        self.check("untested", "--engine", script, *only(PROMPT))
        self.check("pass", "--engine", script, "--device=ROCm0", *only(PROMPT))

    def test_nothing_that_the_engine_does_makes_a_case_not_applicable(self):
        log = "llama_init_from_model: V cache quantization requires flash_attn"
        for rule in ({"action": "unsupported"}, {"action": "refuse", "log": log}):
            report = self.check_script("untested", [{"scenario": "decode", **rule}], *only("odd-f32/*"))
            self.assertEqual(case_of(report, "odd-f32/decode")["reason"], "unsupported")

    def test_the_page_gives_the_verdict_of_the_terminal(self):
        for rule, word in (({}, "pass"), ({"action": "nan"}, "fail"), ({"action": "harness"}, "untested")):
            result = self.gfxcheck("check", "--engine", self.script(rule), "--out", self.out, *only(PROMPT))
            self.assertEqual(result.output.split()[0].lower(), word)
            heading = re.search(r"<h1.*?</h1>", (self.out / "report.html").read_text(), re.DOTALL)[0]
            self.assertRegex(heading.lower(), rf"\b{word}\b")

    def test_our_own_trouble_after_a_failed_run_does_not_make_it_intermittent(self):
        words = ["--suite=standard", *only("dense-f16/repeat-12")]
        report = self.check_script(
            "fail", [{"only_run": 1, "action": "garbage"}, {"action": "harness"}], *words
        )
        self.assertEqual(report["faults"], ["wrong-logits"])
        report = self.check_script("fail", [{"only_run": 2, "action": "garbage"}], *words)
        self.assertEqual(report["faults"], ["wrong-logits", "nondeterministic"])

    def test_output_that_cannot_be_written_is_an_error(self):
        self.write_cell()
        self.run_matrix("pass")
        check = ["check", "--engine", self.script(), *only(PROMPT)]
        for words in (["gate", self.file, self.out, "--json"], ["gate", self.file, self.out], check):
            with Path("/dev/full").open("w") as full:
                done = subprocess.run(
                    [self.PROGRAM, *words], stdout=full, stderr=subprocess.PIPE, cwd=self.folder, text=True
                )
            self.assertEqual(done.returncode, 125)
            self.assertRegex(done.stderr, "gfxcheck: .*output")


class ManyFormats(ScriptedTest):
    def test_quick_spares_only_a_software_driver_its_slowest_shaders(self):
        software = {"description": "llvmpipe (LLVM 15.0.6, 256 bits)"}
        # A case that is asked for by name, and skipped, leaves no verdict.
        for device, status, verdict in (({}, "pass", "pass"), (software, "skip", "untested")):
            with self.subTest(device):
                engine = self.script(devices=[GPU | device])
                cases = only("mix-k/formats", "odd-f32/prompt")
                report = self.check(verdict, "--engine", engine, "--allow-software", *cases)
                self.assertEqual(statuses(report), {"mix-k/formats": status, "odd-f32/prompt": "pass"})


class UnifiedMemory(ScriptedTest):
    def test_only_an_integrated_gpu_through_rocm_gets_the_case(self):
        for device, status in (
            ({"integrated": True}, "pass"),
            ({}, "skip"),
            ({"integrated": True, "name": "Vulkan0"}, "skip"),
        ):
            with self.subTest(device):
                engine = self.script(devices=[GPU | device])
                report = self.check("pass", "--engine", engine, "--suite=standard", *only("lfm2-q4_0/u*"))
                case = case_of(report, "lfm2-q4_0/unified-memory")
                self.assertEqual((case["status"], case["settings"]["unified_memory"]), (status, True))
