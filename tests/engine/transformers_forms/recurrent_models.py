import numpy as np

from tests.engine.transformers_forms.attention_models import expert_weights
from tests.engine.transformers_forms.model_file import LAYER_NAMES, renamed

QWEN_NAMES = LAYER_NAMES | {
    "ssm_norm": "linear_attn.norm",
    "ssm_ba": "linear_attn.in_proj_ba",
    **{f"ffn_{name}_shexp": f"mlp.shared_expert.{name}_proj" for name in ("gate", "up", "down")},
}


def qwen_hybrid(file, model_type, convert_delta_net, **rope):
    def convert(layer):
        weights = renamed(layer, QWEN_NAMES) | expert_weights(layer)
        if "ffn_gate_inp_shexp.weight" in layer:
            weights["mlp.shared_expert_gate.weight"] = layer["ffn_gate_inp_shexp.weight"][None]
        if "ssm_a" in layer:
            weights |= {f"linear_attn.{name}": each for name, each in convert_delta_net(layer).items()}
        return weights

    config = file.config(
        model_type,
        rope_parameters=file.rope(
            partial_rotary_factor=file["rope.dimension_count"] / file["attention.key_length"], **rope
        ),
        layer_types=[
            "linear_attention" if f"blk.{index}.ssm_a" in file.tensors else "full_attention"
            for index in range(file["block_count"])
        ],
        linear_conv_kernel_dim=file["ssm.conv_kernel"],
        linear_key_head_dim=file["ssm.state_size"],
        linear_value_head_dim=file["ssm.state_size"],
        linear_num_key_heads=file["ssm.group_count"],
        linear_num_value_heads=file["ssm.time_step_rank"],
        num_experts=file["expert_count"],
        shared_expert_intermediate_size=file["expert_shared_feed_forward_length"],
    )
    # All norms but the delta net's add 1 to their weights.
    return config, {
        name: each - 1 if name.endswith("norm.weight") and "linear_attn" not in name else each
        for name, each in file.weights(convert).items()
    }


def qwen3next(file):
    def convert_delta_net(layer):
        keys = file["ssm.group_count"] * file["ssm.state_size"]
        parts = [*np.split(layer["attn_qkv.weight"], [keys, 2 * keys]), layer["attn_gate.weight"]]
        width = file["embedding_length"]
        by_key_head = np.concatenate(
            [each.reshape(file["ssm.group_count"], -1, width) for each in parts], axis=1
        )
        return {
            "in_proj_qkvz.weight": by_key_head.reshape(-1, width),
            "conv1d.weight": layer["ssm_conv1d.weight"][:, None],
            "dt_bias": layer["ssm_dt.bias"],
            "A_log": np.log(-layer["ssm_a"]),
            "out_proj.weight": layer["ssm_out.weight"],
        }

    return qwen_hybrid(file, "qwen3_next", convert_delta_net)


def qwen35(file):
    key_heads = file["ssm.group_count"]

    def grouped(values):
        """GGUF tiles the value heads over the key heads, and transformers groups them."""
        heads = values.reshape(file["ssm.time_step_rank"] // key_heads, key_heads, -1)
        return heads.swapaxes(0, 1).reshape(values.shape)

    def with_grouped_values(channels):
        keys_and_queries, values = np.split(channels, [2 * key_heads * file["ssm.state_size"]])
        return np.concatenate([keys_and_queries, grouped(values)])

    def convert_delta_net(layer):
        return {
            "in_proj_qkv.weight": with_grouped_values(layer["attn_qkv.weight"]),
            "in_proj_z.weight": grouped(layer["attn_gate.weight"]),
            "in_proj_b.weight": grouped(layer["ssm_beta.weight"]),
            "in_proj_a.weight": grouped(layer["ssm_alpha.weight"]),
            "conv1d.weight": with_grouped_values(layer["ssm_conv1d.weight"])[:, None],
            "dt_bias": grouped(layer["ssm_dt.bias"]),
            "A_log": grouped(np.log(-layer["ssm_a"])),
            "out_proj.weight": grouped(layer["ssm_out.weight"].T).T,
        }

    model_type = "qwen3_5_moe_text" if file["expert_count"] else "qwen3_5_text"
    sections = file["rope.dimension_sections"][:3]
    return qwen_hybrid(file, model_type, convert_delta_net, mrope_section=sections, mrope_interleaved=True)


def nemotron_h(file):
    names = {stem: "mixer." + name.split(".")[-1] for stem, name in LAYER_NAMES.items()}
    names |= {"attn_norm": "norm", "ssm_in": "mixer.in_proj", "ssm_out": "mixer.out_proj"}

    def convert(layer):
        if "ssm_a" not in layer:
            return renamed(layer, names)
        return renamed(layer, names) | {
            "mixer.conv1d.weight": layer["ssm_conv1d.weight"][:, None],
            "mixer.conv1d.bias": layer["ssm_conv1d.bias"],
            "mixer.dt_bias": layer["ssm_dt.bias"],
            "mixer.A_log": np.log(-layer["ssm_a"].ravel()),
            "mixer.D": layer["ssm_d"].ravel(),
            "mixer.norm.weight": layer["ssm_norm.weight"].ravel(),
        }

    kv_heads, inner_widths = file["attention.head_count_kv"], file["feed_forward_length"]
    kinds = zip(kv_heads, inner_widths, strict=True)
    config = file.config(
        "nemotron_h",
        hybrid_override_pattern="".join("-" if inner else "*" if heads else "M" for heads, inner in kinds),
        rope_parameters=None,
        num_key_value_heads=max(kv_heads),
        intermediate_size=max(inner_widths),
        layer_norm_epsilon=file["attention.layer_norm_rms_epsilon"],
        ssm_state_size=file["ssm.state_size"],
        mamba_num_heads=file["ssm.time_step_rank"],
        mamba_head_dim=file["ssm.inner_size"] // file["ssm.time_step_rank"],
        n_groups=file["ssm.group_count"],
        conv_kernel=file["ssm.conv_kernel"],
        use_mamba_kernels=False,
    )
    return config, file.weights(convert, token_embd="model.embeddings", output_norm="model.norm_f")


def lfm2(file):
    names = LAYER_NAMES | {
        "attn_norm": "operator_norm",
        "attn_output": "self_attn.out_proj",
        "attn_q_norm": "self_attn.q_layernorm",
        "attn_k_norm": "self_attn.k_layernorm",
        "ffn_norm": "ffn_norm",
        "ffn_gate": "feed_forward.w1",
        "ffn_down": "feed_forward.w2",
        "ffn_up": "feed_forward.w3",
        **{f"shortconv.{name}": f"conv.{name}" for name in ("conv", "in_proj", "out_proj")},
    }

    def convert(layer):
        return {
            name: each[:, None] if name == "conv.conv.weight" else each
            for name, each in renamed(layer, names).items()
        }

    kv_heads = file["attention.head_count_kv"]
    config = file.config(
        "lfm2",
        layer_types=["full_attention" if heads else "conv" for heads in kv_heads],
        num_key_value_heads=max(kv_heads),
        norm_eps=file["attention.layer_norm_rms_epsilon"],
        conv_L_cache=file["shortconv.l_cache"],
        block_auto_adjust_ff_dim=False,
    )
    return config, file.weights(convert, token_embd_norm="model.embedding_norm")


def minimax_01(file):
    names = LAYER_NAMES | {
        "attn_qkv": "self_attn.qkv_proj",
        "attn_gate": "self_attn.output_gate",
        "attn_norm_2": "self_attn.norm",
    }

    def convert(layer):
        output = {"attn_output": "self_attn.out_proj"} if "attn_qkv.weight" in layer else {}
        return renamed(layer, names | output) | expert_weights(layer)

    config = file.config(
        "minimax",
        layer_types=["linear_attention", "full_attention"],
        num_local_experts=file["expert_count"],
        **{f"{part}_alpha_factor": file["residual_scale"] for part in ("full_attn", "linear_attn", "mlp")},
    )
    return config, file.weights(convert)
