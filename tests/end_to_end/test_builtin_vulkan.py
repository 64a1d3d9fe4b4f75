"""The built-in engine on real Vulkan drivers."""

import re

from tests.end_to_end.case import ProgramTest, case_of, only, statuses, thorough
from tests.testbed import parts, program
from tests.testbed.faults import Fault, SeededFault, layer_options
from tests.testbed.parts import NEW_MESA, OLD_MESA
from tests.testbed.trained_model import trained_model

KERNELS = parts.BUILD / "lib/gfxcheck-kernels"


def validated(**settings):
    """Any error or warning of the validation layers ends the engine."""
    layers = parts.validation_layers()
    variables = {
        "VK_LAYER_PATH": layers / "share/vulkan/explicit_layer.d",
        "LD_LIBRARY_PATH": layers / "lib",
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "VK_LAYER_VALIDATE_SYNC": 1,
        "VK_LAYER_CHECK_SHADERS_CACHING": 0,
        "VK_LAYER_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK",
        "VK_LAYER_REPORT_FLAGS": "error,warn",
        **settings,
    }
    return [f"--env={name}={value}" for name, value in variables.items()]


class Healthy(ProgramTest):
    def assert_quick_passes_under_the_validation_layers(self, version, *lacking):
        report = self.check("pass", *parts.lavapipe(version).options(), *validated())
        unpassed = [name for name, status in statuses(report).items() if status != "pass"]
        self.assertEqual(
            [
                name
                for name in unpassed
                if not name.startswith(("gemma4", "deepseek2", "qwen4exp", "nemotron_h", "mix-"))
            ],
            [*lacking],
        )
        self.assertEqual({case_of(report, name)["reason"] for name in unpassed}, {"not-applicable"})
        self.assertTrue(report["software"] and report["engine"]["builtin"])

    def test_quick_passes_with_matrix_units(self):
        self.assert_quick_passes_under_the_validation_layers(NEW_MESA)

    @thorough
    def test_quick_passes_without_matrix_units(self):
        self.assert_quick_passes_under_the_validation_layers(OLD_MESA, "probe/matrix-unit")

    @thorough
    def test_recurrent_models_in_every_shape_of_batch(self):
        cases = only(
            "qwen35-q4_k/sequences-4",
            "qwen35-f16/large-batch",
            "qwen35moe-*/after-load",
            "qwen3next-*/prompt",
        )
        report = self.check("pass", *parts.lavapipe(OLD_MESA).options(), "--suite=standard", *cases)
        self.assertEqual(set(statuses(report).values()), {"pass"})

    def test_the_validation_layers_can_fail_a_check(self):
        fussy = validated(VK_LAYER_VALIDATE_BEST_PRACTICES=1, VK_LAYER_REPORT_FLAGS="error,warn,perf")
        report = self.check("fail", *parts.lavapipe(NEW_MESA).options(), *fussy, *only("probe/barrier"))
        self.assertIn("BestPractices", (self.out / report["cases"][0]["log"]).read_text())

    @thorough
    def test_other_subgroup_sizes_and_no_integer_dots(self):
        cases = only("probe/*", "gpt-oss-mxfp4/small-batches", "dense-q8_0/q8-cache")
        self.check("pass", *parts.lavapipe(OLD_MESA, 128).options(), *cases, "--env=GFXCHECK_VK_DISABLE=dots")
        self.check("pass", *parts.lavapipe(OLD_MESA, 512).options(), *cases)

    @thorough
    def test_every_format_and_architecture_that_has_kernels(self):
        driver = parts.lavapipe(OLD_MESA).options()
        report = self.check("pass", *driver, "--suite=standard", *only("*/decode", "hot-f16/q?-cache"))
        skipped = {case["id"]: case["reason"] for case in report["cases"] if case["status"] == "skip"}
        self.assertEqual(skipped.pop("hot-f16/q4-cache"), "not-applicable")
        self.assertEqual(set(skipped.values()), {"not-applicable"})
        lacking = (
            r"(dense|experts)-(iq[123]|tq|nvfp4|q[12]_0|f8)|gemma4|deepseek2|glm-dsa|qwen4exp|nemotron_h|lfm2"
            r"|apertus|smallthinker|maple|minimax|mix-iq"
        )
        self.assertEqual(set(skipped), {name for name in statuses(report) if re.match(lacking, name)})

    @thorough
    def test_a_trained_model_writes_sense(self):
        words = ["--model", trained_model("Q4_K_M"), "--prompt=The capital of France is", "--tokens=2"]
        for version in (OLD_MESA, NEW_MESA):
            result = self.gfxcheck("generate", *words, "--device=Vulkan0", *parts.lavapipe(version).options())
            self.assertRegex(result.output, "^The capital of France is Paris", result.errors)

    @thorough
    def test_a_product_too_large_for_one_submission_is_still_right(self):
        # This model's output layer takes 7 billion multiply-adds for these 256 rows of logits.
        words = ["--model", trained_model("Q4_K_M"), "--suite=standard", *only("smollm2*/large-batch")]
        report = self.check("pass", *parts.lavapipe(NEW_MESA).options(), *validated(), *words)
        self.assertEqual(list(statuses(report).values()), ["pass"])

    def test_every_pipeline_compiles_for_amd_without_spilling(self):
        for family, lanes in (
            ("vega20", 64),
            ("navi21", 32),
            ("navi21", 64),
            ("gfx1100", 32),
            ("gfx1100", 64),
        ):
            with self.subTest(family=family, lanes=lanes):
                variables = {
                    "VK_DRIVER_FILES": "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json",
                    "RADV_FORCE_FAMILY": family,
                    "RADV_DEBUG": "shaderstats,nocache",
                    "GFXCHECK_VK_LANES": str(lanes),
                }
                result = program.run(parts.BUILD / "tests/pipeline_tool", KERNELS, environment=variables)
                self.assertEqual(result.status, 0, result.errors[-1000:])
                device, *pipelines = result.output.splitlines()
                self.assertRegex(device.lower(), rf"{family}\) at {lanes} lanes")
                self.assertGreater(len(pipelines), 50)
                self.assertGreaterEqual(result.errors.count("Spilled VGPRs: 0\n"), len(pipelines))

    def test_the_first_line_says_what_was_not_tested(self):
        home = self.folder / "home"
        for path in ("bin/llama-server", ".cache/lemonade/bin/llamacpp/rocm/build/bin/llama-server"):
            (home / path).parent.mkdir(parents=True)
            (home / path).touch()
        manifests = home / "store/manifests/registry.ollama.ai/library/qwen3"
        manifests.mkdir(parents=True)
        (manifests / "8b").touch()
        words = ["check", *parts.lavapipe(OLD_MESA).options(), *only("probe/barrier")]
        places = {"HOME": str(home), "PATH": str(home / "bin"), "OLLAMA_MODELS": str(home / "store")}
        first, second, third = self.gfxcheck(*words, **places).output.splitlines()[:3]
        self.assertRegex(first, "^PASS .*a software driver.* Your own llama.cpp was not tested")
        self.assertTrue(first.endswith(f"gfxcheck check --engine '{home}/bin'"), first)
        self.assertRegex(second, "Lemonade.*--engine lemonade$")
        self.assertRegex(third, "Ollama.*--server http://127.0.0.1:11434 --model qwen3:8b")


class Faulty(ProgramTest):
    def failing(self, *words, width=256):
        return self.check("fail", *parts.lavapipe(OLD_MESA, width).options(), *words)

    def test_a_probe_reports_the_false_subgroup_size(self):
        case = case_of(self.failing(*only("probe/*"), width=1024), "probe/subgroup-size")
        self.assertEqual(case["faults"], ["wrong-instruction"])
        self.assertRegex(case["findings"][0]["evidence"][0], "size of 32, and 16 lanes are really active")

    def test_each_miscompiled_instruction_is_named_by_its_probe(self):
        for mutation, probes in (
            ("unpack16", ["unpack-16"]),
            ("swap signed-to-float unsigned-to-float", ["unpack-16", "unpack-32"]),
            ("swap subgroup-max subgroup-add", ["subgroup-size", "reduction"]),
        ):
            with self.subTest(mutation):
                fault = SeededFault(Fault("", "", mutation), None, self.folder / mutation)
                failed = [c for c in self.failing(*fault.options(), *only("probe/*"))["cases"] if c["faults"]]
                self.assertEqual([case["id"] for case in failed], [f"probe/{name}" for name in probes])

    def test_a_miscompiled_sum_gives_wrong_logits(self):
        fault = SeededFault(Fault("", "", "swap add subtract"), None, self.folder / "fault")
        report = self.failing(*fault.options(), *only("dense-q4_0/decode"))
        self.assertTrue({"wrong-logits", "non-finite"} & set(report["faults"]))

    def test_too_little_memory_and_a_lost_device(self):
        for variable, kind in (("LARGEST_ALLOCATION", "out-of-memory"), ("LAST_SUBMISSION", "device-lost")):
            with self.subTest(kind):
                report = self.failing(
                    *layer_options(**{f"GFXCHECK_{variable}": "3"}), *only("dense-f16/decode")
                )
                self.assertEqual(report["faults"], [kind])
                self.assert_finding(report["cases"][0], kind, r"\. [A-Z]")

    def test_no_loader(self):
        (self.folder / "libvulkan.so.1").touch()
        report = self.failing(f"--env=LD_LIBRARY_PATH={self.folder}", "--env=CUDA_VISIBLE_DEVICES=-1")
        self.assertEqual(report["faults"], ["no-device", "missing-library"])
        self.assert_finding(report["cases"][0], "missing-library", "libvulkan.so.1.*Install .*libvulkan1")

    def test_no_driver_and_a_software_driver_that_was_not_allowed(self):
        (self.folder / "broken.json").write_text("{}")
        for manifest, remedy in (
            ("broken.json", "driver"),
            (parts.lavapipe(OLD_MESA).icd, "--allow-software"),
        ):
            report = self.check("fail", "--driver", manifest, "--device=Vulkan0")
            self.assert_finding(report["cases"][0], "no-device", remedy)

    def test_a_subgroup_size_that_is_not_on_offer_gives_no_verdict(self):
        driver = parts.lavapipe(OLD_MESA).options()
        report = self.check("untested", *driver, "--env=GFXCHECK_VK_LANES=64", *only("dense-f16/decode"))
        self.assertEqual(report["cases"][0]["reason"], "unsupported")

    def test_bad_input(self):
        driver = parts.lavapipe(OLD_MESA).options()
        self.assert_refused("no flags", "check", "--", "-fa", "on")
        self.assert_refused("everything", "check", *driver, "--env=GFXCHECK_VK_DISABLE=everything")
