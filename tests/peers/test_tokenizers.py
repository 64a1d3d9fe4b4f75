"""Holds the tokenizers to llama-tokenize, with vocabularies learnt from the test's own texts."""

import itertools
import json
import random
from collections import Counter

import gguf
import numpy as np

from tests.end_to_end.case import ProgramTest
from tests.testbed import parts, program

SPECIAL = ["<unk>", "<s>", "</s>", "<|user|>"]
FRAGMENTS = [
    *"The the cat CAT camelCase It's IT'S we'll naïve Ünï 漢字 привет 🙂".split(),
    *"1 23 4567 ½ . , ... !? / ( ) - ' <|user|>".split(),
    *[" "] * 12,
    *["  ", "\n", "\n\n", "\r\n", "\t", "\u00a0"],
]
FAMILIES = ("gpt-2", "smollm", "llama-bpe", "dbrx", "qwen2", "gpt-4o", "tekken")


def text_of(seed, fragments):
    return "".join(random.Random(seed).choices(FRAGMENTS, k=fragments))


def learn_merges(symbols, count=400):
    """With no regard for words, so that a wrong cut between words gives other tokens."""
    merges = []
    for _ in range(count):
        (left, right), _ = Counter(itertools.pairwise(symbols)).most_common(1)[0]
        merges.append((left, right))
        merged = []
        for symbol in symbols:
            if merged and (merged[-1], symbol) == (left, right):
                merged[-1] += symbol
            else:
                merged.append(symbol)
        symbols = merged
    return merges


def write_model(path, kind, pieces, describe):
    pieces = list(dict.fromkeys(SPECIAL + pieces))
    types = [gguf.TokenType.BYTE if piece.startswith("<0x") else gguf.TokenType.NORMAL for piece in pieces]
    types[: len(SPECIAL)] = [gguf.TokenType.UNKNOWN, *[gguf.TokenType.CONTROL] * 3]
    writer = gguf.GGUFWriter(path, "llama")
    sizes = ("context_length", "embedding_length", "feed_forward_length")
    for key, value in {**dict.fromkeys(sizes, 8), "block_count": 1, "attention.head_count": 1}.items():
        writer.add_uint32(f"llama.{key}", value)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model(kind)
    writer.add_token_list(pieces)
    writer.add_token_types(types)
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(2)
    describe(writer, pieces)
    shapes = {"token_embd": (len(pieces), 8), "output_norm": 8, "blk.0.attn_norm": 8, "blk.0.ffn_norm": 8}
    shapes |= {
        f"blk.0.{name}": (8, 8)
        for name in "attn_q attn_k attn_v attn_output ffn_gate ffn_up ffn_down".split()
    }
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", np.ones(shape, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


class Tokenizers(ProgramTest):
    def assert_same_tokens(self, model):
        for text in (text_of(1, 600), " " + text_of(2, 50) + "  ", "unseen ∑ letters"):
            words = ["--model", model, "--prompt", text]
            theirs = program.run(
                parts.llama(9222) / "bin/llama-tokenize", *words, "--ids", "--log-disable", "--no-escape"
            )
            ours = self.gfxcheck("generate", "--json", "--tokens=1", *words)
            self.assertEqual(ours.status, 0, ours.errors)
            self.assertEqual(ours.json()["prompt_tokens"], json.loads(theirs.output))

    def test_sentencepiece(self):
        letters = list(text_of(0, 3000).replace(" ", "▁"))
        pieces = (
            [f"<0x{byte:02X}>" for byte in range(256)] + letters + list(map("".join, learn_merges(letters)))
        )
        model = self.folder / "model.gguf"
        write_model(
            model,
            "llama",
            pieces,
            lambda writer, every: writer.add_token_scores([-i / 2 for i in range(len(every))]),
        )
        self.assert_same_tokens(model)

    def test_byte_level_bpe(self):
        spelling = gguf.vocab.bytes_to_unicode()
        merges = learn_merges([spelling[byte] for byte in text_of(0, 3000).encode()])
        for family in FAMILIES:

            def describe(writer, _, family=family):
                writer.add_tokenizer_pre(family)
                writer.add_token_merges(list(map(" ".join, merges)))

            with self.subTest(family):
                model = self.folder / f"{family}.gguf"
                write_model(model, "gpt2", [*spelling.values(), *map("".join, merges)], describe)
                self.assert_same_tokens(model)
