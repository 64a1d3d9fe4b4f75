"""Someone whose model prints gibberish: their prompt, their command line and their model's file."""

import os
import re
import shlex
import shutil
from unittest import mock

import gguf
import numpy as np

from tests.end_to_end.case import ProgramTest, only, thorough, wait_until
from tests.end_to_end.scripted_case import ScriptedTest
from tests.testbed import damage, parts
from tests.testbed.trained_model import trained_model

SECRET = "my diagnosis is xyzzy"


def write_lora(path):
    """For the canary dense-f16."""
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_type(gguf.GGUFType.ADAPTER)
    writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
    writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, 8)
    values = np.random.default_rng(1).normal(0, 0.1, (8, 256)).astype(np.float32)
    writer.add_tensor("blk.0.attn_q.weight.lora_a", values)
    writer.add_tensor("blk.0.attn_q.weight.lora_b", values.T.copy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


class OwnPrompt(ScriptedTest):
    def setUp(self):
        super().setUp()
        self.words = ["--model", self.model("tiny"), *only("mine/own-prompt")]

    def test_a_file_as_people_save_it_is_the_same_prompt(self):
        typed = self.check_script("pass", [], *self.words, "--prompt", "two\nlines")["cases"][0]
        self.assertEqual(typed["texts"][0]["prompt"].strip(), "two\nlines")
        self.assertEqual(typed["texts"][0]["text"], typed["texts"][0]["reference_text"])
        file = self.folder / "prompt.txt"
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            file.write_bytes("two\r\nlines\r\n".encode(encoding))
            saved = self.check_script("pass", [], *self.words, "--prompt-file", file)["cases"][0]
            self.assertEqual(saved["logits_sha256"], typed["logits_sha256"])

    def test_a_prompt_that_cannot_be_checked_is_refused(self):
        check = ["check", "--engine", self.script()]
        self.assert_refused("needs a model", *check, "--prompt=hello")
        self.assert_refused("is empty", *check, *self.words, "--prompt", "")
        (self.folder / "long.txt").write_text("1 " * 200_000)
        self.assert_refused("no room", *check, *self.words, "--prompt-file=long.txt")

    def test_it_is_shared_only_if_asked(self):
        rule = {"action": "garbage", "log": f"failed to parse: {SECRET}"}
        self.check_script("fail", [rule], *self.words, "--prompt", SECRET)
        bug = self.folder / "bug.md"
        for words, is_shown in (([], False), (["--with-prompt"], True)):
            result = self.gfxcheck("submit", self.out, "--json", "--markdown", bug, *words)
            self.assertEqual(result.status, 0, result.errors)
            self.assertEqual(("xyzzy" in result.output, "xyzzy" in bug.read_text()), (is_shown, is_shown))


class DamagedFiles(ScriptedTest):
    def summary_of(self, model):
        return self.gfxcheck("check", "--engine", self.script(), "--model", model, *only("mine/prompt"))

    def test_the_tensors_are_named_and_sharing_is_not_offered(self):
        for kind, status, sign in (
            (damage.zero_two_pages, 0, r"runs of zeros in \S+\.weight"),
            (damage.put_nan, 125, r"NaN or infinity in blk\.1\.ffn_norm\.weight"),
            (damage.append_a_piece, 0, "70000 bytes longer"),
        ):
            with self.subTest(kind.__name__):
                model = self.model()
                kind(model)
                result = self.summary_of(model)
                self.assertEqual(result.status, status)
                self.assertRegex(result.output, f"suspect-model .*{sign}.*\n.*sha256sum")
                self.assertNotIn("Share this", result.output)

    def test_a_cut_file_is_refused_with_its_tensor(self):
        model = self.model()
        model.write_bytes(model.read_bytes()[:-5000])
        self.assert_refused(r"truncated.*\.weight", "check", "--engine", self.script(), "--model", model)

    def test_unused_tokens_and_another_language_are_no_damage(self):
        model = self.model()
        tensors = {tensor.name: tensor.data for tensor in gguf.GGUFReader(model, "r+").tensors}
        tensors["token_embd.weight"][-50:-10] = 0
        output = self.summary_of(model).output
        self.assertNotIn("suspect-model", output)
        self.assertRegex(
            output, "can't say how well it reads.*\n +Sampler.*\n +Template.*\n +Context.*\n +Try +llama-cli"
        )


class OnRealBuilds(ProgramTest):
    def test_a_pasted_command_line_names_the_build_the_model_and_the_prompt(self):
        program = parts.llama(9222) / "bin/llama-cli"
        pasted = [
            "GGML_CPU_DISABLE_FUSION=1",
            program,
            "-m",
            self.model("tiny"),
            "-dev",
            "none",
            "--port",
            "80",
        ]
        pasted += [
            "--api-key",
            "hush",
            "--temp",
            "2",
            "-ub",
            "16",
            "--chat-template",
            "chatml",
            "-p",
            "hello",
        ]
        report = self.check("pass", *only("mine/own-prompt"), "--", *pasted)
        self.assertEqual(report["engine"]["flags"], ["-ub", "16", "--chat-template", "chatml"])
        self.assertEqual(report["runtime"]["env"], {"GGML_CPU_DISABLE_FUSION": "1"})
        (case,) = report["cases"]
        self.assertEqual((case["device"], case["settings"]["micro_batch"]), ("CPU", 16))
        self.assertRegex(case["texts"][0]["prompt"], r"hello<\|im_end\|>\n<\|im_start\|>assistant\n$")

    def test_a_prompt_that_the_flags_leave_no_room_for_is_no_pass(self):
        words = [
            "--model",
            self.model("tiny"),
            "--prompt",
            "1 " * 200,
            *only("mine/prompt", "mine/*own-prompt"),
        ]
        report = self.check_on_cpu("untested", *words, "--", "-c", "256")
        self.assertIn("Your prompt was not checked on mine.", report["gaps"])

    def assert_flags_are_for_the_model_alone(self, engine):
        words = [
            "--engine",
            engine,
            "--device=CPU",
            "--model",
            self.model(),
            *only("mine/decode", "dense-f16/decode"),
        ]
        digests = set()
        for flags in ([], ["--rope-scale", "4"], ["--lora", write_lora(self.folder / "lora.gguf")]):
            report = self.check("pass", *words, "--", *flags)
            self.assertEqual("shared-reference" in report["warnings"], bool(flags))
            digests |= {(case["id"], case["logits_sha256"]) for case in report["cases"]}
        self.assertEqual(sorted(case for case, _ in digests), ["dense-f16/decode"] + ["mine/decode"] * 3)

    def test_a_flag_that_changes_the_answer_is_in_the_golden_too(self):
        self.assert_flags_are_for_the_model_alone(parts.todays_llama())

    @thorough
    def test_so_it_is_with_an_old_build(self):
        self.assert_flags_are_for_the_model_alone(parts.llama(6441))

    def test_a_build_for_another_cpu_is_the_culprit(self):
        program = self.folder / "native/llama-server"
        program.parent.mkdir()
        program.write_text("#!/bin/sh\nkill -ILL $$\n")
        program.chmod(0o755)
        self.assert_finding(self.check("fail", "--engine", program)["cases"][0], "crash", "newer CPU")
        found = self.gfxcheck("locate", self.out, "--json").json()
        self.assertEqual(found["culprit"], "engine")

    def test_the_next_run_removes_what_a_killed_one_left(self):
        self.enterContext(mock.patch.dict(os.environ, TMPDIR=str(self.folder)))
        program = self.folder / "stuck/llama-server"
        program.parent.mkdir()
        program.write_text("#!/bin/sh\nexec sleep 100\n")
        program.chmod(0o755)
        with self.started("check", "--engine", program):
            wait_until(lambda: len(list(self.folder.glob(".partial-*/log"))) == 2, "the engine's two folders")
        self.check("pass", "--device=CPU", *only("odd-f32/prompt"))
        self.assertEqual(list(self.folder.glob(".partial-*")), [])

    @thorough
    def test_the_real_nan_leads_to_a_bug_report_in_three_commands(self):
        driver = parts.lavapipe(parts.NEW_MESA)
        pasted = [
            parts.llama(9222) / "bin/llama-server",
            "-m",
            self.model("odd-f32"),
            "--port",
            "8080",
            "-ngl",
            "99",
        ]
        output = self.gfxcheck(
            "check", *driver.options(), "--prompt", SECRET * 4, *only("mine/own-prompt"), "--", *pasted
        ).output
        self.assertRegex(output, "(non-finite|wrong-logits) +mine/own-prompt")
        output = self.gfxcheck(*shlex.split(re.search("Find the cause: +gfxcheck (.*)", output)[1])).output
        self.assertRegex(output, r"Operation +MUL_MAT(?s:.*)Cured by(?s:.*)GGML_VK_DISABLE_COOPMAT=1")
        self.assertEqual(
            self.gfxcheck(*shlex.split(re.search("Bug report +gfxcheck (.*)", output)[1])).status, 0
        )
        # Markdown escapes underscores.
        bug = (self.folder / "bug.md").read_text().replace("\\", "")
        self.assertRegex(bug, r"MUL_MAT(?s:.*)GGML_VK_DISABLE_COOPMAT=1")
        self.assertNotIn("xyzzy", bug)


@thorough
class TrainedModel(ProgramTest):
    def examined(self, model):
        return self.gfxcheck(
            "check", "--json", "--device=CPU", "--model", model, *only("smollm2*/prompt")
        ).json()

    def test_each_kind_of_damage_is_suspect(self):
        for kind in damage.KINDS:
            with self.subTest(kind.__name__):
                model = shutil.copyfile(trained_model("Q8_0"), self.folder / "smollm2.gguf")
                kind(model)
                self.assertIn("suspect-model", self.examined(model)["warnings"])

    def test_a_sound_one_never_is(self):
        for weight_format in ("F16", "Q4_K_M", "Q2_K"):
            report = self.examined(trained_model(weight_format))
            self.assertNotIn("suspect-model", report["warnings"])
            self.assertEqual(report["models"][0]["examination"]["english"], "good")

    def test_the_prompt_goes_through_the_files_own_template(self):
        words = [
            "--model",
            trained_model("Q8_0"),
            "--prompt=What is the capital of France?",
            *only("*/own-prompt"),
        ]
        for engine, start in (
            (parts.todays_llama(), "system\nYou are a helpful"),
            ("builtin", "user\nWhat is"),
        ):
            (text,) = self.check("pass", "--engine", engine, "--device=CPU", *words)["cases"][0]["texts"]
            self.assertTrue(text["prompt"].startswith("<|im_start|>" + start), text)
            self.assertIn("Paris", text["text"])
            self.assertIn("Paris", text["reference_text"])
