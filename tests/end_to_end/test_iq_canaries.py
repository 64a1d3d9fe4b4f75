"""The canaries that the built-in reference can't decode. tests/golden/canary_test.cpp covers the others."""

import re

import gguf

from tests.end_to_end.case import ProgramTest, only, thorough
from tests.testbed import arrangements, parts, program

# The server loads another file than the one that it was given.
SWAP_MODEL = """for word; do
    shift
    case "$word" in *mine.gguf) word=$CORRUPT_MODEL ;; esac
    set -- "$@" "$word"
done
exec "$server" "$@\""""


@thorough
class IqCanaries(ProgramTest):
    def test_each_shows_any_one_corrupt_tensor_three_times_over(self):
        build = arrangements.flat(self.folder / "build")
        arrangements.wrap_server(build, SWAP_MODEL)
        corrupt = self.folder / "corrupt.gguf"
        formats = re.findall(r'"(IQ[123]_\w+)"', (parts.ROOT / "golden/canaries.json").read_text())
        canaries = [f"dense-{name.lower()}" for name in formats]
        self.assertTrue(canaries)
        for canary in canaries:
            model = self.model(canary)
            words = ["--engine", build, "--device=CPU", "--reference", parts.llama(9222), "--model", model]
            words += only("mine/prompt")
            self.check("pass", *words, CORRUPT_MODEL=str(model))
            for tensor in [each.name for each in gguf.GGUFReader(model).tensors]:
                with self.subTest(canary=canary, tensor=tensor):
                    self.assertEqual(
                        program.run(program.MODEL_TOOL, "write", canary, corrupt, tensor).status, 0
                    )
                    (case,) = self.check("fail", *words, CORRUPT_MODEL=str(corrupt))["cases"]
                    self.assertGreater(case["phases"][0]["limit_used"], 3)
