"""Recurrent models, and the architectures that our reference lacks, on the newest llama.cpp."""

import subprocess

import gguf
import numpy as np

from tests.end_to_end.case import ProgramTest, only, statuses, thorough
from tests.testbed import parts

GOING_BACK = ("second-turn", "speculative", "save-restore")
# These predict masked tokens, and not the next one.
DIFFUSION = {"dream-dense", "llada-dense", "llada-moe-moe", "rnd1-moe"}


class TodaysModels(ProgramTest):
    def on_cpu(self, verdict, *words):
        return self.check(verdict, "--engine", parts.todays_llama(), "--device=CPU", *words)

    def upstream_models(self, architectures=".*"):
        """The options for the small models that upstream's own test writes."""
        folder = self.folder / "models"
        folder.mkdir()
        tool = parts.todays_llama() / "bin/test-llama-archs"
        subprocess.run(
            [tool, "--seed", "1", "--arch", architectures, "--out", folder], check=True, capture_output=True
        )
        return [f"--model={path}" for path in sorted(folder.iterdir())]


class Recurrent(TodaysModels):
    def assert_goes_back(self, models, *words):
        cases = [f"{model}/{scenario}" for model in models for scenario in GOING_BACK]
        report = self.on_cpu("pass", "--suite=standard", *only(*cases), *words)
        self.assertEqual(statuses(report), dict.fromkeys(cases, "pass"))
        return report

    def test_state_is_rolled_back_saved_and_restored(self):
        report = self.assert_goes_back(["qwen35-q4_k", "nemotron_h-q8_0", "lfm2-q4_0", "minimax-01-f16"])
        self.assertEqual(report["warnings"], [])

    def test_the_same_through_the_server(self):
        self.assert_goes_back(["qwen35-q4_k"], "--env=GFXCHECK_NO_TAP=1")

    def test_the_report_names_what_only_the_users_model_reached(self):
        cases = only("dense-f16/decode", "mine/decode")
        canary, mine = self.on_cpu("pass", "--model", self.model("lfm2-q4_0"), *cases)["models"]
        self.assertIn("MUL_MAT f32,f16", canary["operations"]["CPU"])
        beyond = set(mine["operations_beyond_canaries"]["CPU"])
        self.assertLessEqual({"SSM_CONV f32", "MUL_MAT f32,q4_0"}, beyond)
        self.assertEqual(beyond, set(mine["operations"]["CPU"]) - set(canary["operations"]["CPU"]))
        (alone,) = self.on_cpu("pass", "--model", self.folder / "mine.gguf", *only("mine/decode"))["models"]
        self.assertNotIn("operations_beyond_canaries", alone)


class SparseAttention(TodaysModels):
    CASES = ("glm-dsa-f16/decode", "qwen4exp-f16/speculative")

    def test_it_passes_against_exact_goldens(self):
        report = self.on_cpu("pass", "--suite=standard", *only(*self.CASES), "--", "--no-repack")
        self.assertEqual((statuses(report), report["warnings"]), (dict.fromkeys(self.CASES, "pass"), []))

    def test_a_build_that_loads_the_model_and_ignores_its_indexer_is_not_blamed(self):
        report = self.check_on_cpu("untested", "--suite=standard", *only(self.CASES[0]))
        self.assertEqual(report["cases"][0]["reason"], "not-applicable")
        self.assertIn("no sparse attention", report["cases"][0]["detail"])


class OtherArchitectures(TodaysModels):
    def test_a_diffusion_model_is_unsupported(self):
        report = self.on_cpu("untested", *self.upstream_models("^dream$"), *only("dream-dense/decode"))
        self.assertEqual(report["cases"][0]["reason"], "unsupported")

    def test_a_trusted_golden_allows_for_near_ties_only_where_there_are_some(self):
        def row_limit(model):
            report = self.on_cpu("pass", "--model", model, *only("mine/prompt"))
            self.assertEqual(report["models"][0]["golden"]["producer"], "llama.cpp")
            return report["cases"][0]["phases"][0]["worst_logit_limit"]

        def with_noise_in_its_routers(size):
            model = self.model_that_our_reference_lacks("mixtral-q4_0")
            for tensor in gguf.GGUFReader(model, "r+").tensors:
                if "ffn_gate_inp" in tensor.name:
                    tensor.data[:] += np.random.default_rng(1).normal(0, size, tensor.data.shape)
            return model

        # The same rounding, and so the same limit, unless the votes are drowned.
        clear = row_limit(with_noise_in_its_routers(0))
        self.assertLess(row_limit(with_noise_in_its_routers(0.001)), 1.3 * clear)
        self.assertGreater(row_limit(with_noise_in_its_routers(0.15)), 1.5 * clear)

    @thorough
    def test_every_upstream_model_gets_a_fair_verdict(self):
        result = self.gfxcheck(
            "check", "--json", "--engine", parts.todays_llama(), "--device=CPU", "--out", self.out,
            *self.upstream_models(), *only("*-dense/decode", "*-moe/decode"),
        )  # fmt: skip
        unpassed = {
            name.split("/")[0]: status for name, status in statuses(result.json()).items() if status != "pass"
        }
        # Until upstream mends it, cogvlm gives the first token's logits when only the last one's are wanted.
        self.assertEqual(unpassed.pop("cogvlm-dense", "fail"), "fail")
        self.assertEqual(unpassed, dict.fromkeys(DIFFUSION, "skip"))
