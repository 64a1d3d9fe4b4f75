"""A few of the benchmark's faults, and placements, on the shaders that the whole suite has compiled."""

import shutil

from tests.end_to_end.case import case_of, only, statuses, thorough
from tests.end_to_end.lavapipe_case import OnLavapipe
from tests.testbed import parts
from tests.testbed.faults import Fault, SeededFault, catalogue, layer_options
from tests.testbed.trained_model import trained_model


class SeededFaults(OnLavapipe):
    def with_fault(self, name, *words):
        fault = SeededFault(catalogue()[name], parts.llama(8224), self.folder / "fault")
        report = self.on_lavapipe("fail", *fault.options(), *words)
        self.assertTrue(fault.struck_shaders())
        return report

    def test_a_decode_fault_leaves_the_prompt_right(self):
        report = self.with_fault("decode-only", *only("dense-f16/prompt", "dense-f16/decode"))
        self.assertEqual(statuses(report), {"dense-f16/prompt": "pass", "dense-f16/decode": "fail"})

    @thorough
    def test_a_wrong_16_bit_unpack_breaks_q8_0_alone(self):
        report = self.with_fault("unpack16-decode", *only("dense-*/decode"))
        self.assertEqual(
            [name for name, status in statuses(report).items() if status != "pass"], ["dense-q8_0/decode"]
        )

    @thorough
    def test_a_fault_in_one_formats_experts_shows_only_in_their_canary(self):
        fault = Fault("experts", "mul_mat_vec_id_q5_k", "flip-loads 4")
        seeded = SeededFault(fault, parts.llama(8224), self.folder / "fault")
        cases = ("dense-q5_k/decode", "mixtral-q4_0/decode", "experts-q5_k/decode")
        report = self.on_lavapipe("fail", *seeded.options(), "--suite=standard", *only(*cases))
        self.assertEqual([statuses(report)[case] for case in cases], ["pass", "pass", "fail"])

    @thorough
    def test_the_first_wrong_position_is_named(self):
        report = self.with_fault("past-200", *only("dense-f16/prompt", "dense-f16/micro-batches"))
        self.assertEqual(case_of(report, "dense-f16/prompt")["status"], "pass")
        self.assertEqual(
            case_of(report, "dense-f16/micro-batches")["phases"][0]["first_wrong"]["position"], 201
        )

    @thorough
    def test_one_lost_logit_of_32001_is_found(self):
        report = self.with_fault("last-vocabulary-rows", *only("wide-f16/decode"))
        self.assertEqual(report["cases"][0]["phases"][-1]["first_wrong"]["token"], 32000)

    @thorough
    def test_an_intermittent_fault_is_reported_with_its_rate(self):
        case = self.with_fault("three-in-ten-decode", "--suite=standard", *only("dense-f16/repeat-12"))[
            "cases"
        ][0]
        self.assertEqual((case["failed_runs"], case["runs"]), (3, 12))
        self.assertEqual(case["faults"], ["wrong-logits", "nondeterministic"])

    @thorough
    def test_a_trained_model_shows_its_bad_text_beside_the_reference(self):
        report = self.with_fault(
            "decode-only", "--model", trained_model("F16"), *only("smollm2-f16/generate")
        )
        self.assertTrue({"gibberish", "looping"} & set(report["faults"]))
        text = report["cases"][0]["texts"][0]
        self.assertTrue(text["reference_text"])
        self.assertNotEqual(text["text"], text["reference_text"])

    @thorough
    def test_a_model_that_our_reference_lacks_is_held_to_a_trusted_build(self):
        words = ["--model", self.model_that_our_reference_lacks(), *only("mine/decode")]
        report = self.on_lavapipe("pass", *words)
        self.assertEqual(report["models"][0]["golden"]["producer"], "llama.cpp")
        self.assertIn("shared-reference", report["warnings"])
        self.assertNotIn("fails-on-cpu", self.with_fault("decode-only", *words)["warnings"])
        shutil.rmtree(self.folder / "fault")
        report = self.with_fault("decode-only", *words, "--reference", parts.llama(9222))
        self.assertEqual(report["faults"], ["wrong-logits"])
        self.assertNotIn("shared-reference", report["warnings"])


class Placements(OnLavapipe):
    @thorough
    def test_a_model_is_split_across_two_devices_or_with_the_cpu(self):
        two_devices = ["--env=GGML_VK_VISIBLE_DEVICES=0,0", "--device=Vulkan0,Vulkan1"]
        report = self.on_lavapipe(
            "pass", *two_devices, "--suite=standard", *only("dense-f16/*-split", "dense-f16/partial*")
        )
        # This build has no tensor split, and its Vulkan back end would quietly split by layers for "row".
        skipped = {case["id"]: case["reason"] for case in report["cases"] if case["status"] != "pass"}
        self.assertEqual(skipped, {f"dense-f16/{mode}-split": "not-applicable" for mode in ("row", "tensor")})
        self.assertEqual(case_of(report, "dense-f16/layer-split")["device"], "Vulkan0,Vulkan1")

    def test_a_split_on_one_device_is_skipped_and_proves_nothing(self):
        report = self.on_lavapipe("untested", "--suite=standard", *only("dense-f16/layer-split"))
        self.assertEqual(report["cases"][0]["reason"], "not-applicable")

    def test_right_logits_from_the_cpu_are_a_failure(self):
        report = self.on_lavapipe("fail", *only("dense-f16/decode"), "--", "-ngl", "0", "--no-op-offload")
        self.assertEqual(report["faults"], ["cpu-fallback"])

    def test_experts_that_the_device_has_no_kernels_for_are_not_its_fault(self):
        # With this much, the build has room for IQ1's tables and a tile, but not for the experts' ids too.
        layer = layer_options(GFXCHECK_SHARED_MEMORY="16600")
        cases = only("*-iq1_s/decode", "experts-iq3_s/decode")
        engine = ["--engine", parts.llama(8224), *parts.lavapipe(parts.OLD_MESA).options()]
        listed = self.gfxcheck("check", *engine, *layer, "--suite=standard", *cases, "--list", "--json")
        self.assertEqual(
            {case["id"]: case["applicable"] for case in listed.json()["cases"]},
            {"dense-iq1_s/decode": True, "experts-iq1_s/decode": False, "experts-iq3_s/decode": True},
        )

    def test_a_model_that_does_not_fit_is_out_of_memory(self):
        layer = layer_options(GFXCHECK_LARGEST_ALLOCATION="16000000")
        report = self.on_lavapipe("fail", *layer, *only("wide-f16/decode"))
        self.assertEqual(report["faults"], ["out-of-memory"])
