import socket
import struct

from tests.end_to_end.case import case_of, only, thorough
from tests.end_to_end.server_case import WRONG_ROPE, ServerTest, free_port
from tests.testbed import parts, program
from tests.testbed.trained_model import trained_model

LARGE_CONTEXT = ("-c", "6000", "-np", "1")


def without_token_id(entry):
    return {name: value for name, value in entry.items() if name != "id" or "token" not in entry}


def reasons(report):
    return {case["id"].partition("/")[2]: case.get("reason") or case["status"] for case in report["cases"]}


class Servers(ServerTest):
    def only_openai_routes(self, upstream, change_request=lambda body: body):
        """Like most servers, it tells no token's id."""
        routes = ("/v1/models", "/v1/completions")
        return self.proxy(upstream, routes, change_request, without_token_id) + "/v1"

    def claiming_video_memory(self, ollama, share):
        def claim(entry):
            return {**entry, "size_vram": int(entry["size"] * share)} if "size_vram" in entry else entry

        return self.proxy(ollama, "/", lambda body: body, claim)

    def test_right_answers_with_no_proof_of_a_gpu_are_untested(self):
        report = self.check("untested", "--server", self.llama_server(self.model()), "--model", self.model())
        for scenario in ("decode", "sequences-2", "generate-2"):
            self.assertEqual(case_of(report, f"mine/{scenario}")["reason"], "unproven")
        self.assertEqual((report["faults"], report["warnings"]), ([], ["weak-evidence"]))

    def test_wrong_log_probabilities_fail(self):
        url = self.llama_server(self.model(), *WRONG_ROPE)
        self.assertIn("wrong-logits", self.check("fail", "--server", url, "--model", self.model())["faults"])

    def test_a_proxy_that_loses_its_server_is_no_fault_of_the_engine(self):
        upstream = self.llama_server(self.model())
        url = self.only_openai_routes(upstream, lambda body: body if body["max_tokens"] == 1 else None)
        report = self.check("untested", "--server", url, "--model", self.model(), *only("*/generate"))
        self.assertEqual(reasons(report), {"generate": "error"})
        self.assertIn("502", report["cases"][0]["detail"])

    def test_a_different_model_is_named(self):
        url = self.llama_server(self.model())
        other = self.model("long-f16", "other")
        for server in (url, self.only_openai_routes(url)):
            self.assert_refused("different model: .*mine", "check", "--server", server, "--model", other)

    def test_a_router_is_judged_like_a_single_model(self):
        models = self.folder / "models"
        models.mkdir()
        self.model("odd-f32", "models/another")
        mine = self.model(name="models/mine & yours")
        renamed = self.model(name="renamed")
        alone = self.start_server(parts.todays_llama(), "--model", mine)
        expected = reasons(self.check("untested", "--server", alone, "--model", mine))
        router = self.start_server(parts.todays_llama(), "--models-dir", models)
        for model in (mine, renamed):
            report = self.check("untested", "--server", router, "--model", model)
            self.assertEqual((reasons(report), report["faults"]), (expected, []))
        self.assert_refused(
            "different model", "check", "--server", router, "--model", self.model("long-f16", "x")
        )
        wrong = self.start_server(parts.todays_llama(), "--models-dir", models, *WRONG_ROPE)
        self.check("fail", "--server", wrong, "--model", mine, *only("*/decode"))

    def test_two_tokens_that_print_the_same_are_no_false_alarm(self):
        """The canary writes a space sometimes as a word's token, and sometimes as a byte."""
        url = self.only_openai_routes(self.llama_server(self.model()))
        report = self.check("untested", "--server", url, "--model", self.model(), *only("*/generate*"))
        self.assertEqual(reasons(report), {"generate": "unproven", "generate-2": "unproven"})

    def test_quick_has_a_long_prompt_where_the_server_has_room(self):
        words = ["--model", self.model(), *only("*/long-*")]
        url = self.start_server(parts.todays_llama(), "--model", self.model(), *LARGE_CONTEXT)
        (case,) = self.check("untested", "--server", url, *words)["cases"]
        self.assertEqual((case["id"], case["reason"]), ("mine/long-prompt", "unproven"))
        self.assertGreater(case["phases"][0]["by_position"][0][0], 4096)
        report = self.check("untested", "--server", self.only_openai_routes(url), *words)
        self.assertEqual(reasons(report), {"long-generate": "unproven"})

        small = self.llama_server(self.model())
        cutting = self.only_openai_routes(url, lambda body: {**body, "prompt": body["prompt"][-1000:]})
        # Only llama-server's own route tells the size of the context before the case runs.
        expected = {
            small: "not-applicable",
            self.only_openai_routes(small): "unsupported",
            cutting: "unsupported",
        }
        for server, reason in expected.items():
            report = self.check("untested", "--server", server, *words)
            self.assertEqual(list(reasons(report).values()), [reason])

    def test_a_golden_without_the_long_prompt_still_serves(self):
        url = self.start_server(parts.todays_llama(), "--model", self.model(), *LARGE_CONTEXT)
        golden = self.folder / "mine.golden"
        for suite in ("quick", "standard"):
            made = self.gfxcheck("golden", "make", "--model", self.model(), "--suite", suite, "--out", golden)
            self.assertEqual(made.status, 0, made.errors)
            words = [
                "--model",
                self.model(),
                "--golden",
                golden,
                *only("*/decode", "*/long-*"),
                "--",
                "-ctk",
                "f16",
            ]
            report = self.check("untested", "--server", url, *words)
            self.assertEqual(reasons(report)["decode"], "unproven")
            self.assertEqual(reasons(report).get("long-prompt"), "unproven" if suite == "standard" else None)
            self.assertEqual("no rows for long-prompt" in str(report["findings"]), suite == "quick")

    def test_an_unreachable_server_is_named(self):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{closed.getsockname()[1]}"
            self.assert_refused("cannot reach", "check", "--server", url, "--model", self.model())

    @thorough
    def test_another_kind_of_server_is_judged_by_what_it_generates(self):
        model = trained_model("Q8_0")
        healthy = self.only_openai_routes(self.llama_server(model))
        report = self.check("untested", "--server", healthy, "--model", model)
        self.assertEqual(case_of(report, "smollm2-q8_0/generate-2")["reason"], "unproven")
        self.check(
            "fail",
            "--server",
            self.only_openai_routes(self.llama_server(model, *WRONG_ROPE)),
            "--model",
            model,
        )

    @thorough
    def test_ollama_is_judged_by_its_log_probabilities_and_owns_up_to_the_cpu(self):
        address = f"127.0.0.1:{free_port()}"
        store = str(self.folder / "store")
        variables = {
            "OLLAMA_HOST": address,
            "OLLAMA_MODELS": store,
            "OLLAMA_NO_CLOUD": "1",
            "HOME": str(self.folder),
        }
        self.serve([parts.ollama(), "serve"], f"http://{address}/api/version", **variables)
        (self.folder / "Modelfile").write_text(f"FROM {trained_model('Q8_0')}\n")
        created = program.run(parts.ollama(), "create", "small", environment=variables, folder=self.folder)
        self.assertEqual(created.status, 0, created.errors)
        words = ["--server", f"http://{address}", "--model", "small"]
        screened = self.check("fail", *words, OLLAMA_MODELS=store)
        self.assertEqual(case_of(screened, "small/screen")["findings"][0]["class"], "cpu-fallback")

        # A model that fails its screening gets no golden, so a check of another server makes it.
        other = self.start_server(parts.todays_llama(), "--model", trained_model("Q8_0"), *LARGE_CONTEXT)
        self.check("untested", "--server", other, "--model", trained_model("Q8_0"))
        report = self.check("fail", *words, OLLAMA_MODELS=store)
        self.assertEqual(report["faults"], ["cpu-fallback"])
        self.assertEqual(
            [len(case_of(report, f"small/{name}")["texts"]) for name in ("generate", "generate-2")], [1, 2]
        )
        for name, least_rows in (("prompt", 6), ("decode", 20), ("sequences-2", 25), ("long-prompt", 4)):
            phases = case_of(report, f"small/{name}")["phases"]
            self.assertGreaterEqual(sum(phase["rows"] for phase in phases), least_rows, name)

        # The share of the model that is in video memory is the only proof that Ollama gives.
        for share in (0.1, 0.75):
            url = self.claiming_video_memory(f"http://{address}", share)
            report = self.check(
                "pass", "--server", url, "--model", "small", *only("*/decode"), OLLAMA_MODELS=store
            )
            (case,) = report["cases"]
            self.assert_finding(case, "partial-offload", f"{share:.0%} of")
            self.assertEqual(
                [case["evidence"][key] for key in ("device_kind", "proof", "share")],
                ["unknown", "server", share],
            )

        # The server now computes with another RoPE base than that of the file that it names.
        blob = max((self.folder / "store/blobs").iterdir(), key=lambda file: file.stat().st_size)
        program.run(parts.ollama(), "stop", "small", environment=variables)
        right, wrong = (b"freq_base" + struct.pack("<If", 6, base) for base in (100_000, 1_000))
        changed = blob.read_bytes().replace(right, wrong, 1)
        blob.unlink()
        blob.write_bytes(changed)
        words = ["--server", f"http://{address}", "--model", trained_model("Q8_0"), *only("*/decode")]
        self.assertIn("wrong-logits", self.check("fail", *words)["faults"])
