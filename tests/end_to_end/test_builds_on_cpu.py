import math

from tests.end_to_end.case import ProgramTest, case_of, only, statuses, thorough
from tests.testbed import parts, program


class BuildsOnCpu(ProgramTest):
    def assert_pass_quick(self, builds):
        # The first of our builds that has each.
        newer = {
            "gpt-oss-mxfp4": 6441,
            "mix-legacy": 6441,
            "nemotron_h-q8_0": 6441,
            "qwen35-q4_k": 8224,
            "qwen35moe-q8_0": 8224,
            "gemma4-q4_k": 8646,
            "qwen4exp-f16": math.inf,
        }
        for build in builds:
            with self.subTest(build):
                report = self.check_on_cpu("pass", build=build)
                unpassed = {
                    c["id"].split("/")[0]: c["reason"] for c in report["cases"] if c["status"] != "pass"
                }
                self.assertEqual(
                    unpassed, {name: "not-applicable" for name, first in newer.items() if build < first}
                )

    def test_a_users_model_of_an_architecture_that_the_build_lacks_gives_no_verdict(self):
        report = self.check_on_cpu(
            "untested", "--model", self.model("qwen35-q4_k"), *only("mine/decode"), build=5649
        )
        self.assertEqual(report["cases"][0]["reason"], "unsupported")

    def test_the_oldest_build_passes_every_model_that_it_knows(self):
        self.assert_pass_quick(parts.LLAMA_BUILDS[:1])

    @thorough
    def test_every_later_build_passes_quick(self):
        self.assert_pass_quick(build for build in parts.LLAMA_BUILDS[1:] if build != 8646)

    @thorough
    def test_an_early_build_gets_gemma_4_wrong_and_nothing_else(self):
        report = self.check_on_cpu("fail", build=8646)
        unpassed = {
            (name.split("/")[0], status) for name, status in statuses(report).items() if status != "pass"
        }
        self.assertEqual(unpassed, {("gemma4-q4_k", "fail"), ("qwen4exp-f16", "skip")})
        self.assertEqual(report["faults"], ["wrong-logits"])

    @thorough
    def test_every_canary_loads_and_decodes_right(self):
        report = self.check_on_cpu("pass", "--suite=standard", *only("*/decode"))
        unpassed = {name for name, status in statuses(report).items() if status != "pass"}
        newer = ["glm-dsa-f16", "qwen4exp-f16", "maple-f16", "minimax-01-f16"]
        newer += [f"{kind}-{name}" for kind in ("dense", "experts") for name in ("q2_0", "f8_e4m3")]
        self.assertEqual(unpassed, {f"{name}/decode" for name in newer})
        self.assertEqual({case_of(report, name)["reason"] for name in unpassed}, {"not-applicable"})
        self.assertEqual(
            {model["golden"]["producer"] for model in report["models"] if "golden" in model}, {"builtin"}
        )

    def test_the_scenarios_of_standard_pass(self):
        report = self.check_on_cpu("pass", "--suite=standard", *only("dense-q8_0/*"))
        unpassed = {name for name, status in statuses(report).items() if status != "pass"}
        placements = ("partial-offload", "layer-split", "row-split", "tensor-split", "unified-memory")
        self.assertEqual(unpassed, {f"dense-q8_0/{name}" for name in placements})

    def test_inherited_variables_do_not_change_the_settings(self):
        self.check_on_cpu("pass", *only("dense-f16/decode"), LLAMA_ARG_ROPE_FREQ_BASE="500")

    def test_the_users_flags_reach_the_engine_and_set_the_tolerance(self):
        def decode_error(*flags):
            return self.check_on_cpu("pass", *only("dense-f16/decode"), "--", *flags)["cases"][0]["phases"][
                -1
            ]["error"]

        self.assertGreater(decode_error("-fa", "on", "-ctk", "q4_0", "-ctv", "q4_0"), 10 * decode_error())

    def test_a_split_model_gives_the_same_results_as_a_whole_one(self):
        whole = self.model("qwen3-q4_k")
        split = [
            parts.llama(9222) / "bin/llama-gguf-split",
            "--split-max-tensors",
            9,
            whole,
            self.folder / "parts",
        ]
        self.assertEqual(program.run(*split).status, 0)
        first = next(self.folder.glob("parts-00001-*"))
        report = self.check_on_cpu(
            "pass", "--model", whole, "--model", first, *only("mine/decode", "parts*/decode")
        )
        of_whole, of_parts = (
            [{**phase, "by_position": None} for phase in c["phases"]] for c in report["cases"]
        )
        self.assertEqual(of_whole, of_parts)
        next(self.folder.glob("parts-00002-*")).unlink()
        self.assert_refused("parts-00002", "golden", "make", "--model", first)

    def test_the_summary_leads_with_the_answer_and_each_run_gets_a_folder(self):
        for folder in ("0001", "0002"):
            result = self.gfxcheck("check", "--engine", parts.llama(9222), "--device=CPU", *only("odd-f32/*"))
            self.assertRegex(result.output, r"\APASS  llama.cpp b9222 on the CPU +3 cases")
            self.assertIn("[3/3]", result.errors)
            self.assertTrue((self.folder / "gfxcheck-out" / folder / "report.json").exists())
