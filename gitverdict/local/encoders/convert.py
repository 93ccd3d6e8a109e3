"""A BERT or DeBERTa-v3 checkpoint as an ONNX graph, for hub mirrors that serve only safetensors.

The graph reads one unpadded text at a time, as `Model.run` feeds it. The vocabulary table, which is most of the
file, is rounded to 8 bits; every other weight stays as published.
"""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from gitverdict.local.encoders.runtime import Array


def convert(weights: Path, config: Path, target: Path) -> None:
    settings = json.loads(config.read_bytes())
    graph = {"bert": _Bert, "deberta-v2": _Deberta}[settings["model_type"]](_read_safetensors(weights), settings)
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
    result = helper.make_tensor_value_info(graph.build(), TensorProto.FLOAT, None)
    body = helper.make_graph(graph.nodes, settings["model_type"], [ids], [result], graph.constants)
    onnx.save(helper.make_model(body, opset_imports=[helper.make_opsetid("", 20)], ir_version=9), target)


def _read_safetensors(path: Path) -> dict[str, Array]:
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name.removeprefix("deberta."): data[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
        if entry.get("dtype") == "F32"
    }


class _Transformer:
    """What both kinds share. Values in the graph go by name; an array in their place becomes a constant."""

    def __init__(self, weights: dict[str, Array], config: dict[str, Any]) -> None:
        self.weights = weights
        self.config = config
        self.heads: int = config["num_attention_heads"]
        self.head_size: int = config["hidden_size"] // self.heads
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.ids = self.op("Reshape", "input_ids", np.array([-1]))
        self.length = self.op("Shape", self.ids)

    def build(self) -> str:
        """Add the whole model, and return the name of its output."""
        raise NotImplementedError

    def attention_scores(self, states: str, name: str) -> tuple[str, str]:
        """One layer's scores before the softmax, and its values."""
        raise NotImplementedError

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"value{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def _constant(self, value: Array) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def linear(self, states: str, name: str) -> str:
        return self.op("Add", self.op("MatMul", states, self.weights[f"{name}.weight"].T), self.weights[f"{name}.bias"])

    def norm(self, states: str, name: str) -> str:
        scale, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.op("LayerNormalization", states, scale, bias, epsilon=self.config["layer_norm_eps"])

    def by_head(self, states: str, name: str) -> str:
        split = self.op("Reshape", self.linear(states, name), np.array([-1, self.heads, self.head_size]))
        return self.op("Transpose", split, perm=[1, 0, 2])

    def flipped(self, by_head: str) -> str:
        return self.op("Transpose", by_head, perm=[0, 2, 1])

    def scaled(self, scores: str, terms: int) -> str:
        return self.op("Mul", scores, np.array([1 / math.sqrt(self.head_size * terms)], np.float32))

    def word_vectors(self) -> str:
        table = self.weights["embeddings.word_embeddings.weight"]
        step = np.maximum(np.maximum(table.max(1), -table.min(1)) / 127, 1e-12)[:, None]
        rounded = np.empty(table.shape, np.int8)
        for start in range(0, len(table), 4096):
            rows = slice(start, start + 4096)
            rounded[rows] = np.rint(table[rows] / step[rows])
        picked = self.op("Cast", self.op("Gather", rounded, self.ids), to=TensorProto.FLOAT)
        return self.op("Mul", picked, self.op("Gather", step, self.ids))

    def layers(self, embedded: str) -> str:
        states = self.norm(embedded, "embeddings")
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            scores, values = self.attention_scores(states, f"{layer}.attention.self")
            mixed = self.op("Transpose", self.op("MatMul", self.op("Softmax", scores), values), perm=[1, 0, 2])
            attended = self.op("Reshape", mixed, np.array([-1, self.config["hidden_size"]]))
            states = self._added(states, attended, f"{layer}.attention.output")
            widened = self.op("Gelu", self.linear(states, f"{layer}.intermediate.dense"))
            states = self._added(states, widened, f"{layer}.output")
        return states

    def _added(self, states: str, update: str, name: str) -> str:
        return self.norm(self.op("Add", states, self.linear(update, f"{name}.dense")), name)


class _Bert(_Transformer):
    """Gives a vector for each token."""

    def build(self) -> str:
        first_segment = self.weights["embeddings.token_type_embeddings.weight"][0]
        places = self.weights["embeddings.position_embeddings.weight"] + first_segment
        embedded = self.op("Add", self.word_vectors(), self.op("Slice", places, np.array([0]), self.length))
        return self.op("Unsqueeze", self.layers(embedded), np.array([0]))

    def attention_scores(self, states: str, name: str) -> tuple[str, str]:
        queries, keys, values = (self.by_head(states, f"{name}.{part}") for part in ("query", "key", "value"))
        return self.scaled(self.op("MatMul", queries, self.flipped(keys)), 1), values


class _Deberta(_Transformer):
    """Gives the logits of a classifier. Attention also weighs each token against its distance to the others."""

    def build(self) -> str:
        table = self.weights["encoder.rel_embeddings.weight"]
        centred = table - table.mean(1, keepdims=True)
        normal = centred / np.sqrt(centred.var(1, keepdims=True) + self.config["layer_norm_eps"])
        self._distances = normal * self.weights["encoder.LayerNorm.weight"] + self.weights["encoder.LayerNorm.bias"]
        square = self.op("Concat", self.length, self.length, axis=0)
        buckets = self.op("Slice", self._buckets(), np.array([0, 0]), square)
        self._bucket_of = self.op("Expand", buckets, np.array([self.heads, 1, 1]))
        first = self.op("Slice", self.layers(self.word_vectors()), np.array([0]), np.array([1]))
        return self.linear(self.op("Gelu", self.linear(first, "pooler.dense")), "classifier")

    def _buckets(self) -> Array:
        """For each pair of places, its row among the distances: exact when near, logarithmic when far."""
        span, longest = self.config["position_buckets"], self.config["max_position_embeddings"]
        near = span // 2
        apart = np.subtract.outer(np.arange(longest), np.arange(longest))
        far = np.ceil(np.log(np.maximum(abs(apart), near) / near) / np.log((longest - 1) / near) * (near - 1)) + near
        buckets: Array = np.where(abs(apart) <= near, apart, far * np.sign(apart)) + span
        return buckets.clip(0, 2 * span - 1).astype(np.int32)

    def _against_distances(self, by_head: str, name: str) -> str:
        projected = self._distances @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]
        return self.op("MatMul", by_head, projected.reshape(-1, self.heads, self.head_size).transpose(1, 2, 0))

    def attention_scores(self, states: str, name: str) -> tuple[str, str]:
        queries, keys, values = (self.by_head(states, f"{name}.{part}_proj") for part in ("query", "key", "value"))
        to_place = self._against_distances(queries, f"{name}.key_proj")
        from_place = self.flipped(self._against_distances(keys, f"{name}.query_proj"))
        scores = self.op(
            "Sum",
            self.op("MatMul", queries, self.flipped(keys)),
            self.op("GatherElements", to_place, self._bucket_of, axis=2),
            self.op("GatherElements", from_place, self._bucket_of, axis=1),
        )
        return self.scaled(scores, 3), values
