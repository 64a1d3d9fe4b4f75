"""Holds each weight format's decoder to the gguf package's."""

import subprocess
import unittest

import gguf
import numpy as np

from tests.testbed.program import MODEL_TOOL

FORMATS = "F32 F16 BF16 Q8_0 Q4_0 Q4_1 Q5_0 Q5_1 Q2_K Q3_K Q4_K Q5_K Q6_K IQ4_NL IQ4_XS MXFP4"


class Formats(unittest.TestCase):
    def test_random_blocks_decode_to_the_same_values(self):
        for name in FORMATS.split():
            with self.subTest(name), np.errstate(all="ignore"):
                kind = gguf.GGMLQuantizationType[name]
                blocks = np.random.default_rng(1).integers(
                    256, size=(2048, gguf.GGML_QUANT_SIZES[kind][1]), dtype=np.uint8
                )
                expected = gguf.dequantize(blocks, kind).ravel()
                decoded = subprocess.check_output([MODEL_TOOL, "decode", name], input=blocks.tobytes())
                np.testing.assert_array_equal(np.frombuffer(decoded, np.float32), expected)
