"""Makes transformers_logits.json: what Hugging Face transformers computes from the canaries' weights.

From the project's root, with torch and transformers installed beside tests/requirements.txt:

    python3 -m tests.engine.transformers_logits
"""

import hashlib
import json
import random
import tempfile
from pathlib import Path

import torch
import transformers

from tests.engine.transformers_forms import attention_models, recurrent_models
from tests.engine.transformers_forms.model_file import ModelFile
from tests.testbed.program import write_model

TOKENS = random.Random(1).choices(range(512), k=100)
# The last lies beyond the sliding windows, and beyond Llama 3's original context.
POSITIONS = (1, 30, 99)
LOGITS_KEPT = 48

CANARIES = {
    "dense-f16": attention_models.llama,
    "odd-f32": attention_models.llama,
    "mixtral-q4_0": attention_models.llama,
    "qwen2-q5_0": attention_models.qwen2,
    "qwen3-q4_k": attention_models.qwen3,
    "qwen3moe-q4_k": attention_models.qwen3moe,
    "gemma3-q6_k": attention_models.gemma3,
    "gpt-oss-mxfp4": attention_models.gpt_oss,
    "gemma4-q4_k": attention_models.gemma4,
    "gemma4-q8_0": attention_models.gemma4,
    "deepseek2-f16": attention_models.deepseek2,
    "deepseek2-q8_0": attention_models.deepseek2,
    "deepseek2-q4_k": attention_models.deepseek2,
    "qwen35-q4_k": recurrent_models.qwen35,
    "qwen35moe-q8_0": recurrent_models.qwen35,
    "qwen3next-f16": recurrent_models.qwen3next,
    "nemotron_h-q8_0": recurrent_models.nemotron_h,
    "lfm2-q4_0": recurrent_models.lfm2,
    "phi3-f16": attention_models.phi3,
    "apertus-f16": attention_models.apertus,
    "minimax-01-f16": recurrent_models.minimax_01,
}


def logits_of(path, convert):
    config, weights = convert(ModelFile(path))
    model = transformers.AutoModelForCausalLM.from_config(
        config, attn_implementation="eager", dtype=torch.float32
    )
    # MiniMax computes these for itself, and no GGUF file has them.
    decays = {name: each for name, each in model.named_buffers() if name.endswith(("_decay", "slope_rate"))}
    model.load_state_dict(decays | {name: torch.tensor(values) for name, values in weights.items()})
    with torch.no_grad():
        return model.eval()(torch.tensor([TOKENS])).logits[0]


def main():
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        for name, convert in CANARIES.items():
            path = write_model(name, Path(folder) / f"{name}.gguf")
            logits = logits_of(path, convert)
            rows = {at: [round(logit, 5) for logit in logits[at, :LOGITS_KEPT].tolist()] for at in POSITIONS}
            entry = {"sha256": hashlib.sha256(path.read_bytes()).hexdigest(), "rows": rows}
            lines.append(f'"{name}": {json.dumps(entry)}')
    head = f'"transformers": "{transformers.__version__}",\n"tokens": {TOKENS},\n"canaries": {{\n'
    Path(__file__).with_suffix(".json").write_text("{\n" + head + ",\n".join(lines) + "\n}\n}\n")


if __name__ == "__main__":
    main()
