"""Makes transformers_logits.json: what Hugging Face transformers computes from the canaries' weights.

From the project's root, with torch and transformers installed beside tests/requirements.txt:

    python3 -m tests.engine.transformers_logits
"""

import hashlib
import json
import random
import tempfile
from pathlib import Path

import gguf
import numpy as np
import torch
import transformers

from tests.testbed.program import write_model

TOKENS = random.Random(1).choices(range(512), k=100)
# The last lies beyond the sliding windows, and beyond Llama 3's original context.
POSITIONS = (1, 30, 99)
LOGITS_KEPT = 48

LLAMA3 = {
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
# llama.cpp rounds the bounds of YaRN's ramp, which is what `truncate` does.
YARN = {"factor": 32.0, "original_max_position_embeddings": 4096, "truncate": True}
CANARIES = {
    "dense-f16": ("llama", {"rope_type": "llama3", **LLAMA3}),
    "odd-f32": ("llama", {}),
    "mixtral-q4_0": ("mixtral", {}),
    "qwen2-q5_0": ("qwen2", {}),
    "qwen3-q4_k": ("qwen3", {}),
    "qwen3moe-q4_k": ("qwen3_moe", {}),
    "gemma3-q6_k": ("gemma3_text", {"rope_type": "linear", "factor": 8.0}),
    "gpt-oss-mxfp4": ("gpt_oss", {"rope_type": "yarn", **YARN}),
}
NAMES = {
    "attn_norm": "input_layernorm",
    "attn_q": "self_attn.q_proj",
    "attn_k": "self_attn.k_proj",
    "attn_v": "self_attn.v_proj",
    "attn_output": "self_attn.o_proj",
    "attn_q_norm": "self_attn.q_norm",
    "attn_k_norm": "self_attn.k_norm",
    "post_attention_norm": "post_attention_layernorm",
    "post_ffw_norm": "post_feedforward_layernorm",
    "ffn_norm": "post_attention_layernorm",
    "ffn_gate": "mlp.gate_proj",
    "ffn_up": "mlp.up_proj",
    "ffn_down": "mlp.down_proj",
    "ffn_gate_inp": "mlp.gate",
}


def config_of(reader, model_type, rope):
    def value(key):
        field = reader.get_field(f"{reader.get_field('general.architecture').contents()}.{key}")
        return field and field.contents()

    settings = {
        "vocab_size": len(reader.get_field("tokenizer.ggml.tokens").data),
        "hidden_size": value("embedding_length"),
        "intermediate_size": value("feed_forward_length"),
        "num_hidden_layers": value("block_count"),
        "num_attention_heads": value("attention.head_count"),
        "num_key_value_heads": value("attention.head_count_kv"),
        "head_dim": value("attention.key_length"),
        "max_position_embeddings": value("context_length"),
        "rms_norm_eps": value("attention.layer_norm_rms_epsilon"),
        "sliding_window": value("attention.sliding_window"),
        "rope_parameters": {"rope_type": "default", "rope_theta": value("rope.freq_base"), **rope},
        "tie_word_embeddings": False,
    }
    if value("expert_count"):
        settings |= {
            "num_local_experts": value("expert_count"),
            "num_experts_per_tok": value("expert_used_count"),
        }
    if model_type == "qwen3_moe":
        settings |= {"moe_intermediate_size": value("expert_feed_forward_length"), "norm_topk_prob": True}
    if model_type == "gemma3_text":
        windowed = {"rope_type": "default", "rope_theta": 10000.0}
        settings["rope_parameters"] = {
            "full_attention": settings["rope_parameters"],
            "sliding_attention": windowed,
        }
        settings["query_pre_attn_scalar"] = settings["head_dim"]
    return transformers.AutoConfig.for_model(model_type, **settings)


def expert_weights(layer, model_type):
    gate, up, down = (layer[f"ffn_{name}_exps.weight"] for name in ("gate", "up", "down"))
    if model_type != "gpt_oss":
        return {"gate_up_proj": np.concatenate([gate, up], axis=1), "down_proj": down}

    def interleaved(first, second):
        return np.stack([first, second], axis=-1).reshape(*first.shape[:-1], -1)

    return {
        "gate_up_proj": interleaved(gate.swapaxes(1, 2), up.swapaxes(1, 2)),
        "gate_up_proj_bias": interleaved(layer["ffn_gate_exps.bias"], layer["ffn_up_exps.bias"]),
        "down_proj": down.swapaxes(1, 2),
        "down_proj_bias": layer["ffn_down_exps.bias"],
    }


def layer_weights(layer, config):
    names = dict(NAMES)
    weights = {}
    if config.model_type == "gemma3_text":
        names["ffn_norm"] = "pre_feedforward_layernorm"
    if config.model_type == "gpt_oss":
        names["ffn_gate_inp"] = "mlp.router"
        weights["self_attn.sinks"] = layer["attn_sinks.weight"]
    if config.model_type in ("llama", "mixtral"):
        # GGUF's llama rotates neighbours together, and transformers a head's two halves.
        for name in ("attn_q.weight", "attn_k.weight"):
            pairs = layer[name].reshape(-1, config.head_dim // 2, 2, config.hidden_size)
            layer[name] = pairs.swapaxes(1, 2).reshape(-1, config.hidden_size)
    if "ffn_up_exps.weight" in layer:
        weights |= {
            f"mlp.experts.{name}": values for name, values in expert_weights(layer, config.model_type).items()
        }
    for name, values in layer.items():
        stem, kind = name.split(".")
        if stem in names:
            weights[f"{names[stem]}.{kind}"] = values
    return weights


def logits_of(path, model_type, rope):
    reader = gguf.GGUFReader(path)
    config = config_of(reader, model_type, rope)
    tensors = {tensor.name: gguf.dequantize(tensor.data, tensor.tensor_type) for tensor in reader.tensors}
    if model_type == "gemma3_text":
        tensors = {
            name: values - 1 if name.endswith("norm.weight") else values for name, values in tensors.items()
        }
    weights = {
        "model.embed_tokens.weight": tensors["token_embd.weight"],
        "model.norm.weight": tensors["output_norm.weight"],
        "lm_head.weight": tensors["output.weight"],
    }
    for index in range(config.num_hidden_layers):
        prefix = f"blk.{index}."
        layer = {
            name.removeprefix(prefix): values for name, values in tensors.items() if name.startswith(prefix)
        }
        weights |= {
            f"model.layers.{index}.{name}": values for name, values in layer_weights(layer, config).items()
        }
    model = transformers.AutoModelForCausalLM.from_config(
        config, attn_implementation="eager", dtype=torch.float32
    )
    model.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})
    with torch.no_grad():
        return model.eval()(torch.tensor([TOKENS])).logits[0]


def main():
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (model_type, rope) in CANARIES.items():
            path = write_model(name, Path(folder) / f"{name}.gguf")
            logits = logits_of(path, model_type, rope)
            rows = {at: [round(logit, 5) for logit in logits[at, :LOGITS_KEPT].tolist()] for at in POSITIONS}
            entry = {"sha256": hashlib.sha256(path.read_bytes()).hexdigest(), "rows": rows}
            lines.append(f'"{name}": {json.dumps(entry)}')
    head = f'"transformers": "{transformers.__version__}",\n"tokens": {TOKENS},\n"canaries": {{\n'
    Path(__file__).with_suffix(".json").write_text("{\n" + head + ",\n".join(lines) + "\n}\n}\n")


if __name__ == "__main__":
    main()
