"""One-layer checkpoints with seeded weights."""

import json

import numpy as np

from tests.support.engine import base_files

SIZE, WORDS = 16, 30522


def _bert(kind):
    config = {"hidden_size": SIZE, "num_attention_heads": 2, "num_hidden_layers": 1}
    config |= {"layer_norm_eps": 1e-7, "position_buckets": 16, "max_position_embeddings": 512}
    config["id2label"] = {"0": "contradiction", "1": "entailment", "2": "neutral"}
    layer = "encoder.layer.0"
    linear = [f"{layer}.attention.self.{part}{'_proj' * (kind != 'bert')}" for part in ("query", "key", "value")]
    linear += [f"{layer}.{part}.dense" for part in ("attention.output", "intermediate", "output")] + ["pooler.dense"]
    norms = [f"{name}.LayerNorm" for name in ("embeddings", "encoder", f"{layer}.attention.output", f"{layer}.output")]
    tables = {"word_embeddings": WORDS, "position_embeddings": 512, "token_type_embeddings": 2}
    shapes = {f"embeddings.{name}.weight": (rows, SIZE) for name, rows in tables.items()}
    shapes |= {"encoder.rel_embeddings.weight": (32, SIZE), "classifier.weight": (3, SIZE), "classifier.bias": (3,)}
    shapes |= {f"{name}.weight": (SIZE, SIZE) for name in linear} | {f"{name}.weight": (SIZE,) for name in norms}
    return config, shapes | {f"{name}.bias": (SIZE,) for name in linear + norms}


def _t5(kind):
    config = {"num_heads": 2, "num_layers": 1, "num_decoder_layers": 1, "decoder_start_token_id": 0, "n_positions": 512}
    config |= {"relative_attention_num_buckets": 32, "relative_attention_max_distance": 128, "layer_norm_epsilon": 1e-6}
    encoder, decoder = "encoder.block.0.layer", "decoder.block.0.layer"
    attentions = [f"{encoder}.0.SelfAttention", f"{decoder}.0.SelfAttention", f"{decoder}.1.EncDecAttention"]
    linear = [f"{name}.{part}" for name in attentions for part in "qkvo"]
    linear += [
        f"{at}.DenseReluDense.{part}" for at in (f"{encoder}.1", f"{decoder}.2") for part in ("wi_0", "wi_1", "wo")
    ]
    norms = [f"{side}.{number}.layer_norm" for side in (encoder, decoder) for number in range(3)]
    shapes = dict.fromkeys(linear, (SIZE, SIZE)) | dict.fromkeys(["shared", "lm_head"], (WORDS, SIZE))
    shapes |= dict.fromkeys([*norms, "encoder.final_layer_norm", "decoder.final_layer_norm"], (SIZE,))
    shapes[f"{attentions[0]}.relative_attention_bias"] = (32, 2)
    return config, {f"{name}.weight": shape for name, shape in shapes.items()}


def tiny_checkpoint(kind, number="F32"):
    """Its files, by name."""
    config, shapes = (_t5 if kind == "t5" else _bert)(kind)
    random, header, data = np.random.default_rng(0), {}, b""
    for name, shape in shapes.items():
        values = random.normal(scale=0.5, size=shape).astype({"F32": "<f4", "F16": "<f2"}[number]).tobytes()
        header[name] = {"dtype": number, "shape": shape, "data_offsets": [len(data), len(data) + len(values)]}
        data += values
    head = json.dumps(header).encode()
    head += b" " * (-len(head) % 8)
    return {
        "model.safetensors": len(head).to_bytes(8, "little") + head + data,
        "config.json": json.dumps(config | {"model_type": kind}).encode(),
        "tokenizer.json": base_files().tokenizer.read_bytes(),
    }
