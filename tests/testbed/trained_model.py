"""Converts SmolLM2-135M-Instruct (Hugging Face TB, Apache 2.0) to GGUF, in the development cache."""

import json
import subprocess
from pathlib import Path

from tests.testbed import parts

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FORMATS = ("F16", "Q8_0", "Q4_K_M")


def convert(path: Path) -> None:
    # Imported here, so that a machine that already has the file needs none of them.
    import gguf
    import numpy as np
    import safetensors
    from huggingface_hub import snapshot_download

    try:
        source = Path(
            snapshot_download(REPOSITORY, allow_patterns=["*.json", "merges.txt", "model.safetensors"])
        )
    except OSError as error:
        parts.missing(f"This needs {REPOSITORY} from Hugging Face: {error}")
    config = json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((source / "tokenizer.json").read_text())
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    pieces = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(pieces)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if p in special else gguf.TokenType.NORMAL for p in pieces]
    )
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_head = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, stored in sorted(safetensors.deserialize((source / "model.safetensors").read_bytes())):
        brain_floats = np.frombuffer(stored["data"], np.uint8)
        values = gguf.dequantize(brain_floats, gguf.GGMLQuantizationType.BF16).reshape(stored["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # Hugging Face rotates a head's two halves together, and GGUF's llama neighbours.
            values = values.reshape(-1, 2, half_head, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        gguf_name = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(str(gguf_name), values.astype(np.float16) if values.ndim > 1 else values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def trained_model(weight_format: str) -> Path:
    path = parts.CACHE / "models" / f"smollm2-{weight_format.lower()}.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        if weight_format == "F16":
            convert(partial)
        else:
            quantise = parts.llama(9222) / "bin/llama-quantize"
            subprocess.run(
                [quantise, trained_model("F16"), partial, weight_format], check=True, capture_output=True
            )
        partial.rename(path)
    return path
