"""For how many of the seeded faults locate names the right operation."""

import re

from benchmarks.options import parser_for, setup_of
from tests.testbed.faults import SeededFault, catalogue
from tests.testbed.program import GFXCHECK, run

PRODUCT = "MUL_MAT"
EXPERTS = "MUL_MAT_ID"
FLASH = "FLASH_ATTN_EXT"

# For each fault, a case that shows it, and the operations whose shaders it strikes.
EXPECTED = {
    "unpack16": ("dense-q8_0/decode", PRODUCT),
    "unpack16-decode": ("dense-q8_0/decode", PRODUCT),
    "q8_0-prompt": ("dense-q8_0/prompt", PRODUCT),
    "q8_0-decode": ("dense-q8_0/decode", PRODUCT),
    "q4_0-prompt": ("dense-q4_0/prompt", PRODUCT),
    "q4_0-decode": ("dense-q4_0/decode", PRODUCT),
    "q4_k-prompt": ("qwen3-q4_k/prompt", PRODUCT),
    "q4_k-decode": ("qwen3-q4_k/decode", PRODUCT),
    "q6_k-prompt": ("gemma3-q6_k/prompt", PRODUCT),
    "q6_k-decode": ("gemma3-q6_k/decode", PRODUCT),
    "mxfp4-prompt": ("gpt-oss-mxfp4/prompt", EXPERTS),
    "mxfp4-decode": ("gpt-oss-mxfp4/decode", EXPERTS),
    "q5_k": ("dense-q5_k/decode", PRODUCT),
    "iq4_xs": ("dense-iq4_xs/decode", PRODUCT),
    "iq3_s": ("dense-iq3_s/decode", PRODUCT),
    "f16-prompt": ("dense-f16/prompt", PRODUCT),
    "f16-decode": ("dense-f16/decode", PRODUCT),
    "f32-weights": ("odd-f32/decode", PRODUCT),
    "decode-only": ("dense-f16/decode", PRODUCT),
    "decode-drift": ("dense-f16/decode", PRODUCT),
    "prompt-drift": ("dense-f16/prompt", PRODUCT),
    "subgroup-sum": ("dense-f16/decode", PRODUCT),
    "large-outputs": ("wide-f16/prompt", PRODUCT),
    "split-k": ("wide-f16/prompt", PRODUCT),
    "activation-quantiser": ("dense-q4_0/prompt", PRODUCT),
    "last-vocabulary-rows": ("wide-f16/decode", PRODUCT),
    "strided-attention": ("dense-f16/decode", PRODUCT),
    "experts-prompt": ("gpt-oss-mxfp4/prompt", EXPERTS),
    "experts-decode": ("gpt-oss-mxfp4/decode", EXPERTS),
    "router": ("gpt-oss-mxfp4/decode", "SOFT_MAX|ARGSORT|GET_ROWS"),
    "expert-bias": ("gpt-oss-mxfp4/decode", "ADD_ID"),
    "expert-sum": ("gpt-oss-mxfp4/decode", "ADD"),
    "rope-adjacent": ("dense-f16/decode", "ROPE"),
    "rope-halves": ("qwen3-q4_k/decode", "ROPE"),
    "past-200": ("dense-f16/micro-batches", "ROPE"),
    "past-500": ("long-f16/context-1k", "ROPE"),
    "past-7000": ("long-f16/context-8k", "ROPE"),
    "softmax": ("dense-f16/decode", "SOFT_MAX"),
    "softmax-lane": ("dense-f16/decode", "SOFT_MAX"),
    "flash-exp": ("dense-f16/flash-decode", FLASH),
    "flash-lane": ("dense-f16/flash-decode", FLASH),
    "flash-keys-past-256": ("dense-f16/flash-prompt", FLASH),
    "flash-keys-past-3000": ("long-f16/flash-context-8k", FLASH),
    "flash-split-k": ("dense-f16/flash-decode", FLASH),
    "f16-cache-write": ("dense-f16/decode", "SET_ROWS"),
    "q8-cache-write": ("dense-q8_0/q8-cache", "SET_ROWS"),
    "q4-cache-write": ("dense-f16/q4-cache", "SET_ROWS"),
    "rms-norm-drift": ("dense-f16/decode", "RMS_NORM"),
    "swiglu": ("dense-f16/decode", "SWIGLU"),
    "clamped-swiglu": ("gpt-oss-mxfp4/decode", "SWIGLU_OAI"),
    "geglu": ("gemma3-q6_k/decode", "GEGLU"),
    "residual-add": ("dense-f16/prompt", "ADD"),
    "row-gather": ("dense-f16/decode", "GET_ROWS"),
    "strided-copy": ("dense-f16/prompt", "CONT|CPY"),
    "three-in-ten-decode": ("dense-f16/repeat-12", PRODUCT),
    "three-in-ten-q8_0": ("dense-q8_0/repeat-12", PRODUCT),
}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--faults", default="", help="a pattern for the faults' names")
    arguments = parser.parse_args()
    setup = setup_of(arguments)
    right = located = 0
    for name, fault in catalogue().items():
        if not re.match(arguments.faults, name):
            continue
        case, operations = EXPECTED[name]
        seeded = SeededFault(fault, setup.engine, setup.out / name / "fault")
        words = [*setup.options, *seeded.options(), "--suite=standard", "--only", case]
        found = run(GFXCHECK, "locate", "--json", "--brief", "--out", setup.out / name, *words).json()
        if found["case"] is None:
            print(f"{name}: does not show in {case} on this driver", flush=True)
            continue
        is_right = bool(re.fullmatch(operations, found["op"] or ""))
        located += 1
        right += is_right
        smallest = {key: (found["smallest"] or {}).get(key) for key in ("batch", "context")}
        print(
            f"{name}: {'right' if is_right else 'WRONG'}, {found['op']} {found['tensor']} {smallest}",
            flush=True,
        )
    print(f"the right operation for {right} of {located} faults")


if __name__ == "__main__":
    main()
