import numpy as np

from tests.engine.transformers_forms.model_file import LAYER_NAMES, YARN, renamed

LLAMA3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "original_max_position_embeddings": 64,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
}


def expert_weights(layer):
    if "ffn_down_exps.weight" not in layer:
        return {}
    gate_up = np.concatenate([layer["ffn_gate_exps.weight"], layer["ffn_up_exps.weight"]], axis=1)
    return {"mlp.experts.gate_up_proj": gate_up, "mlp.experts.down_proj": layer["ffn_down_exps.weight"]}


def usual_layer(layer):
    return renamed(layer, LAYER_NAMES) | expert_weights(layer)


def llama(file):
    def convert(layer):
        # GGUF's llama rotates neighbours together, and transformers a head's two halves.
        for name in ("attn_q.weight", "attn_k.weight"):
            pairs = layer[name].reshape(-1, file["attention.key_length"] // 2, 2, file["embedding_length"])
            layer[name] = pairs.swapaxes(1, 2).reshape(layer[name].shape)
        return usual_layer(layer)

    rope = file.rope(**LLAMA3_ROPE) if "rope_freqs.weight" in file.tensors else file.rope()
    experts = file["expert_count"]
    config = file.config("mixtral" if experts else "llama", rope_parameters=rope, num_local_experts=experts)
    return config, file.weights(convert)


def qwen2(file):
    return file.config("qwen2"), file.weights(usual_layer)


def qwen3(file):
    return file.config("qwen3"), file.weights(usual_layer)


def qwen3moe(file):
    config = file.config("qwen3_moe", num_local_experts=file["expert_count"], norm_topk_prob=True)
    return config, file.weights(usual_layer)


def phi3(file):
    names = LAYER_NAMES | {"attn_qkv": "self_attn.qkv_proj", "ffn_up": "mlp.gate_up_proj"}
    config = file.config("phi3", sliding_window=None, pad_token_id=0)
    return config, file.weights(lambda layer: renamed(layer, names))


def apertus(file):
    names = LAYER_NAMES | {"attn_norm": "attention_layernorm", "ffn_norm": "feedforward_layernorm"}
    weights = file.weights(lambda layer: renamed(layer, names))
    for key, shape in (("alpha_p", 1), ("alpha_n", 1), ("beta", ()), ("eps", ())):
        for layer, value in enumerate(file.reader.get_field(f"xielu.{key}").contents()):
            weights[f"model.layers.{layer}.mlp.act_fn.{key}"] = np.full(shape, value, np.float32)
    return file.config("apertus", rope_parameters=file.rope(**LLAMA3_ROPE)), weights


def gpt_oss(file):
    def interleaved(first, second):
        return np.stack([first, second], axis=-1).reshape(*first.shape[:-1], -1)

    def convert(layer):
        gate, up, down = (layer[f"ffn_{name}_exps.weight"].swapaxes(1, 2) for name in ("gate", "up", "down"))
        return renamed(layer, LAYER_NAMES | {"ffn_gate_inp": "mlp.router"}) | {
            "self_attn.sinks": layer["attn_sinks.weight"],
            "mlp.experts.gate_up_proj": interleaved(gate, up),
            "mlp.experts.gate_up_proj_bias": interleaved(
                layer["ffn_gate_exps.bias"], layer["ffn_up_exps.bias"]
            ),
            "mlp.experts.down_proj": down,
            "mlp.experts.down_proj_bias": layer["ffn_down_exps.bias"],
        }

    config = file.config("gpt_oss", num_local_experts=file["expert_count"], rope_parameters=file.rope(**YARN))
    return config, file.weights(convert)


GEMMA_NAMES = LAYER_NAMES | {"ffn_norm": "pre_feedforward_layernorm"}
GEMMA_WINDOW_ROPE = {"rope_type": "default", "rope_theta": 10000.0}


def gemma3(file):
    rope = {
        "full_attention": file.rope(rope_type="linear", factor=8.0),
        "sliding_attention": GEMMA_WINDOW_ROPE,
    }
    config = file.config(
        "gemma3_text", rope_parameters=rope, query_pre_attn_scalar=file["attention.key_length"]
    )
    weights = file.weights(lambda layer: renamed(layer, GEMMA_NAMES))
    return config, {
        name: each - 1 if name.endswith("norm.weight") else each for name, each in weights.items()
    }


def gemma4(file):
    names = GEMMA_NAMES | {
        "inp_gate": "per_layer_input_gate",
        "proj": "per_layer_projection",
        "post_norm": "post_per_layer_input_norm",
        "post_ffw_norm_1": "post_feedforward_layernorm_1",
        "post_ffw_norm_2": "post_feedforward_layernorm_2",
        "pre_ffw_norm_2": "pre_feedforward_layernorm_2",
        "ffn_gate_inp": "router.proj",
    }
    whole_names = {
        "layer_output_scale.weight": "layer_scalar",
        "ffn_gate_inp.scale": "router.scale",
        "ffn_down_exps.scale": "router.per_expert_scale",
        "ffn_gate_up_exps.weight": "experts.gate_up_proj",
        "ffn_down_exps.weight": "experts.down_proj",
    }

    layers = file["block_count"]
    shares_cache = (index >= layers - file["attention.shared_kv_layers"] for index in range(layers))

    def convert(layer):
        if next(shares_cache):
            layer = {name: each for name, each in layer.items() if not name.startswith(("attn_k", "attn_v"))}
        layer.setdefault("layer_output_scale.weight", np.ones(1, np.float32))
        return {new: layer.pop(old) for old, new in whole_names.items() if old in layer} | renamed(
            layer, names
        )

    kv_heads = np.atleast_1d(file["attention.head_count_kv"]).tolist()
    kinds = [
        "sliding_attention" if each else "full_attention" for each in file["attention.sliding_window_pattern"]
    ]
    full_rope = file.rope(rope_type="proportional", partial_rotary_factor=0.25)
    config = file.config(
        "gemma4_text",
        layer_types=kinds,
        rope_parameters={"full_attention": full_rope, "sliding_attention": GEMMA_WINDOW_ROPE},
        head_dim=file["attention.key_length_swa"],
        global_head_dim=file["attention.key_length"],
        num_key_value_heads=kv_heads[0],
        num_global_key_value_heads=kv_heads[-1],
        attention_k_eq_v="blk.1.attn_v.weight" not in file.tensors,
        num_kv_shared_layers=file["attention.shared_kv_layers"],
        hidden_size_per_layer_input=file["embedding_length_per_layer_input"],
        vocab_size_per_layer_input=len(file.tensors["token_embd.weight"]),
        final_logit_softcapping=file["final_logit_softcapping"],
        enable_moe_block=bool(file["expert_count"]),
        num_experts=file["expert_count"],
        top_k_experts=file["expert_used_count"],
    )
    return config, file.weights(
        convert,
        per_layer_token_embd="model.embed_tokens_per_layer",
        per_layer_model_proj="model.per_layer_model_projection",
        per_layer_proj_norm="model.per_layer_projection_norm",
    )


def deepseek2(file):
    names = LAYER_NAMES | {
        "attn_q_a": "self_attn.q_a_proj",
        "attn_q_a_norm": "self_attn.q_a_layernorm",
        "attn_q_b": "self_attn.q_b_proj",
        "attn_kv_a_mqa": "self_attn.kv_a_proj_with_mqa",
        "attn_kv_a_norm": "self_attn.kv_a_layernorm",
        **{f"ffn_{name}_shexp": f"mlp.shared_experts.{name}_proj" for name in ("gate", "up", "down")},
    }

    def convert(layer):
        widening = np.concatenate([layer["attn_k_b.weight"].swapaxes(1, 2), layer["attn_v_b.weight"]], axis=1)
        weights = {"self_attn.kv_b_proj.weight": widening.reshape(-1, file["attention.kv_lora_rank"])}
        if "exp_probs_b.bias" in layer:
            weights["mlp.gate.e_score_correction_bias"] = layer["exp_probs_b.bias"]
        return weights | renamed(layer, names) | expert_weights(layer)

    yarn = YARN | {"mscale": 1.0, "mscale_all_dim": 1.0} if file["rope.scaling.type"] else {}
    config = file.config(
        "deepseek_v3" if file["expert_gating_func"] else "deepseek_v2",
        head_dim=None,
        num_key_value_heads=file["attention.head_count"],
        rope_parameters=file.rope(**yarn),
        q_lora_rank=file["attention.q_lora_rank"],
        kv_lora_rank=file["attention.kv_lora_rank"],
        qk_rope_head_dim=file["rope.dimension_count"],
        qk_nope_head_dim=file["attention.key_length_mla"] - file["rope.dimension_count"],
        v_head_dim=file["attention.value_length_mla"],
        first_k_dense_replace=file["leading_dense_block_count"],
        n_routed_experts=file["expert_count"],
        n_shared_experts=file["expert_shared_count"],
        routed_scaling_factor=file["expert_weights_scale"],
        norm_topk_prob=bool(file["expert_weights_norm"]),
        n_group=file["expert_group_count"] or 1,
        topk_group=file["expert_group_used_count"] or 1,
    )
    return config, file.weights(convert)
