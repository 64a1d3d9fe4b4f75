"""Real builds on real Vulkan drivers, healthy and faulty."""

from tests.end_to_end.case import ProgramTest, case_of, only, statuses, thorough
from tests.testbed import parts
from tests.testbed.parts import NEW_MESA, OLD_MESA
from tests.testbed.trained_model import trained_model


class Drivers(ProgramTest):
    def on(self, verdict, build, driver, *words):
        return self.check(verdict, "--engine", parts.llama(build), *driver.options(), *words)

    def test_8224_passes_on_the_new_driver(self):
        report = self.on("pass", 8224, parts.lavapipe(NEW_MESA), *only("odd-f32/prompt", "odd-f32/decode"))
        self.assertEqual(list(statuses(report).values()), ["pass", "pass"])

    def test_9222_passes_on_the_old_driver(self):
        report = self.on("pass", 9222, parts.lavapipe(OLD_MESA), *only("odd-f32/prompt", "odd-f32/decode"))
        self.assertEqual(list(statuses(report).values()), ["pass", "pass"])

    def test_9222_gives_nan_on_the_new_driver(self):
        report = self.on("fail", 9222, parts.lavapipe(NEW_MESA), *only("odd-f32/prompt"))
        self.assertEqual(case_of(report, "odd-f32/prompt")["faults"], ["non-finite"])

    @thorough
    def test_a_driver_that_misreports_its_lanes_gives_wrong_logits_and_bad_text(self):
        cases = only("dense-f16/decode", "smollm2-f16/generate")
        report = self.on(
            "fail", 8224, parts.lavapipe(OLD_MESA, 1024), "--model", trained_model("F16"), *cases
        )
        decode = case_of(report, "dense-f16/decode")
        self.assertIn("wrong-logits", decode["faults"])
        self.assertIn("position", decode["phases"][-1]["first_wrong"])
        self.assertTrue({"gibberish", "looping"} & set(case_of(report, "smollm2-f16/generate")["faults"]))

    def test_a_driver_that_crashes_leaves_a_complete_report(self):
        report = self.on(
            "fail", 8224, parts.lavapipe(NEW_MESA, 512), *only("dense-f16/prompt", "odd-f32/decode")
        )
        self.assertEqual([case["faults"] for case in report["cases"]], [["crash"], ["crash"]])
        self.assertIn("llvmpipe", (self.out / report["cases"][0]["log"]).read_text())

    def test_a_software_driver_is_no_gpu_unless_allowed(self):
        engine = ["--engine", parts.llama(8224), "--driver", parts.lavapipe(OLD_MESA).icd]
        for variables in ([], ["--env", "GGML_VK_VISIBLE_DEVICES=0"]):
            self.assertEqual(self.check("fail", *engine, *variables)["faults"], ["no-device"])
        self.assertEqual(self.gfxcheck("check", *engine, "--for-bisect").status, 125)

    def test_a_device_that_the_engine_lacks_is_a_fault(self):
        self.assertEqual(
            self.on("fail", 8224, parts.lavapipe(OLD_MESA), "--device=ROCm0")["faults"], ["no-device"]
        )
