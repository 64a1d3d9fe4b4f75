"""The newest llama.cpp that Debian has, through the tap."""

import re

from tests.end_to_end.case import ProgramTest, case_of, only, statuses, thorough
from tests.end_to_end.matrix_case import MatrixTest, by_id, lavapipes
from tests.testbed import arrangements, parts, program
from tests.testbed.faults import SeededFault, catalogue
from tests.testbed.parts import OLD_MESA


class OnTheCpu(ProgramTest):
    def test_quick_passes_with_the_taps_evidence_and_the_builds_own_label(self):
        # On a CPU with AMX, repacked weights make b11669 abort on latent attention.
        report = self.check("pass", "--engine", parts.todays_llama(), "--device=CPU", "--", "--no-repack")
        self.assertEqual((set(statuses(report).values()), report["warnings"]), ({"pass"}, []))
        self.assertEqual(case_of(report, "dense-f16/prompt")["phases"][0]["rows"], 128)
        said = program.run(parts.todays_llama() / "bin/llama-server", "--version")
        release, number = re.search(r"version: (\S+) \(build (\d+)", said.output + said.errors).groups()
        self.assertEqual(report["engine"]["label"], f"llama.cpp {release} (b{number})")

    def test_it_makes_the_golden_for_a_model_that_our_reference_lacks(self):
        words = [
            "--engine",
            parts.todays_llama(),
            "--device=CPU",
            "--model",
            self.model_that_our_reference_lacks(),
        ]
        report = self.check("pass", *words, *only("mine/decode"))
        self.assertEqual(report["models"][0]["golden"]["producer"], "llama.cpp")

    def test_a_switch_reaches_it_and_is_recorded_while_its_other_variables_are_dropped(self):
        variables = ["--env=LLAMA_GRAPH_REUSE_DISABLE=1", "--env=LLAMA_ARG_ROPE_FREQ_BASE=500"]
        words = ["--engine", parts.todays_llama(), "--device=CPU", *variables, *only("dense-f16/decode")]
        recorded = self.check("pass", *words)["engine"]["variables"]
        self.assertEqual(
            [name for name in recorded if name.startswith("LLAMA")], ["LLAMA_GRAPH_REUSE_DISABLE"]
        )

    def test_bench_times_it(self):
        words = ["--engine", parts.todays_llama(), "--device=CPU", "--model", self.model(), "--depths=0"]
        report = self.check("pass", *words, command="bench")
        self.assertEqual(report["warnings"], [])
        self.assertTrue(all(rate["tokens_per_second"] > 0 for rate in report["cases"][0]["speed"]["rates"]))


class OnLavapipe(ProgramTest):
    def on(self, verdict, driver, *words):
        return self.check(verdict, "--engine", parts.todays_llama(), *driver.options(), *words)

    def locate(self, fault_name, case, *words):
        fault = SeededFault(catalogue()[fault_name], parts.todays_llama(), self.folder / "fault")
        engine = ["--engine", parts.todays_llama(), *parts.lavapipe(OLD_MESA).options(), *fault.options()]
        result = self.gfxcheck("locate", "--json", "--out", self.out, *engine, *only(case), *words)
        self.assertEqual(result.status, 0, result.errors)
        self.assertTrue(fault.struck_shaders())
        return result.json()

    @thorough
    def test_the_false_subgroup_size_is_caught(self):
        report = self.on("fail", parts.lavapipe(OLD_MESA, 1024), *only("odd-f32/decode"))
        self.assertEqual((report["faults"], report["warnings"]), (["wrong-logits"], ["software-device"]))

    @thorough
    def test_quick_passes(self):
        report = self.on("pass", parts.lavapipe(OLD_MESA))
        unpassed = {name.split("/")[1] for name, status in statuses(report).items() if status != "pass"}
        self.assertEqual((unpassed, report["warnings"]), ({"formats"}, ["software-device"]))

    @thorough
    def test_locate_names_the_operation_and_tries_todays_switches(self):
        found = self.locate("swiglu", "odd-f32/decode")
        self.assertEqual((found["op"], found["operation"]["layer"]), ("SWIGLU", 0))
        tried = {switch["change"]: switch["effect"] for switch in found["switches"]}
        for switch in ("GGML_VK_FA_SPARSE_DISABLE", "LLAMA_GRAPH_REUSE_DISABLE", "LLAMA_ATTN_ROT_DISABLE"):
            self.assertEqual(tried[f"{switch}=1"], "none")
        self.assertTrue(found["reproduction"]["result"].startswith("Mean KLD"), found["reproduction"])

    @thorough
    def test_a_fault_is_seeded_in_one_format_of_a_shader_that_serves_many(self):
        fault = SeededFault(catalogue()["q4_0-prompt"], parts.todays_llama(), self.folder / "fault")
        report = self.on("fail", parts.lavapipe(OLD_MESA), *fault.options(), *only("dense-q[48]_0/prompt"))
        self.assertEqual(statuses(report), {"dense-q8_0/prompt": "pass", "dense-q4_0/prompt": "fail"})
        self.assertEqual({name.split("_f")[0] for name in fault.struck_shaders()}, {"matmul_q4_0"})

    @thorough
    def test_splits_across_two_devices(self):
        words = ["--env=GGML_VK_VISIBLE_DEVICES=0,0", "--suite=standard"]
        cases = only("dense-f16/*-split", "gemma3-*/tensor-split")
        for way_in in ([], ["--env=GFXCHECK_NO_TAP=1"]):
            with self.subTest(way_in):
                # The second glob chooses no case that can be judged.
                report = self.on("untested", parts.lavapipe(OLD_MESA), *words, *way_in, *cases)
                self.assertEqual(
                    report["gaps"], ["No case that --only 'gemma3-*/tensor-split' chooses was judged."]
                )
                self.assertEqual(
                    {case["id"]: case.get("reason") or case["status"] for case in report["cases"]},
                    {
                        "dense-f16/layer-split": "pass",
                        "dense-f16/row-split": "not-applicable",
                        "dense-f16/tensor-split": "pass",
                        "gemma3-q6_k/tensor-split": "not-applicable",
                    },
                )
                self.assertEqual("weak-evidence" in report["warnings"], bool(way_in))


class BesideOlderBuilds(MatrixTest):
    def test_bisect_passes_over_them_all_to_a_later_build_that_is_wrong(self):
        wrong = arrangements.flat(self.folder / "tomorrow")
        arrangements.wrap_server(wrong, 'exec "$server" "$@" --rope-freq-base 500')
        builds = [str(build) for build in (parts.llama(8224), parts.llama(9222), parts.todays_llama(), wrong)]
        words = ["--builds", *builds, "--device=CPU", *only("dense-f16/decode")]
        found = self.gfxcheck("bisect", "--json", *words).json()
        self.assertEqual([found["last_good"], found["first_bad"]], builds[2:])
        self.assertEqual([each["name"] for each in found["tried"] if each["skipped"]], [])

    @thorough
    def test_a_matrix_runs_them_all(self):
        builds = {"b8224": parts.llama(8224), "b9222": parts.llama(9222), "today": parts.todays_llama()}
        engines = {name: {"path": str(path)} for name, path in builds.items()}
        self.write("odd-f32", engines=engines, drivers=lavapipes(OLD_MESA))
        self.assertEqual(list(by_id(self.run_matrix("pass")).values()), ["pass"] * 3)
        self.assertEqual(list(by_id(self.gate("pass")).values()), ["pass"] * 3)
