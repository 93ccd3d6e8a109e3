"""BERT and DeBERTa-v3."""

import math
from functools import cached_property

import numpy as np

from gitverdict.local.encoders.graphs.builder import Builder
from gitverdict.local.encoders.runtime import Array

_WORDS = "embeddings.word_embeddings.weight"


class _Layers(Builder):
    @cached_property
    def heads(self) -> int:
        return int(self.config["num_attention_heads"])

    def attention_scores(self, states: str, name: str) -> tuple[str, str]:
        """One layer's scores before the softmax, and its values."""
        raise NotImplementedError

    def linear(self, states: str, name: str) -> str:
        return self.op("Add", self.times(states, self.weight(f"{name}.weight").T), self.weight(f"{name}.bias"))

    def norm(self, states: str, name: str) -> str:
        scale, bias = (self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.op("LayerNormalization", states, scale, bias, epsilon=self.config["layer_norm_eps"])

    def projections(self, states: str, pattern: str) -> list[str]:
        parts = ("query", "key", "value")
        return [self.by_head(self.linear(states, pattern.format(part)), self.heads) for part in parts]

    def scaled(self, scores: str, terms: int) -> str:
        head_size = self.config["hidden_size"] // self.heads
        return self.op("Mul", scores, np.array([1 / math.sqrt(head_size * terms)], np.float32))

    def layers(self, embedded: str) -> str:
        states = self.norm(embedded, "embeddings")
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self.attended(*self.attention_scores(states, f"{layer}.attention.self"))
            states = self._added(states, attended, f"{layer}.attention.output")
            widened = self.op("Gelu", self.linear(states, f"{layer}.intermediate.dense"))
            states = self._added(states, widened, f"{layer}.output")
        return states

    def _added(self, states: str, update: str, name: str) -> str:
        return self.norm(self.op("Add", states, self.linear(update, f"{name}.dense")), name)


class Bert(_Layers):
    """Gives a vector for each token."""

    def build(self) -> str:
        first_segment = self.weight("embeddings.token_type_embeddings.weight")[0]
        places = self.weight("embeddings.position_embeddings.weight") + first_segment
        embedded = self.op("Add", self.word_vectors(_WORDS), self.op("Slice", places, np.array([0]), self.length))
        return self.op("Unsqueeze", self.layers(embedded), np.array([0]))

    def attention_scores(self, states: str, name: str) -> tuple[str, str]:
        queries, keys, values = self.projections(states, name + ".{}")
        return self.scaled(self.op("MatMul", queries, self.flipped(keys)), 1), values


class Deberta(_Layers):
    """Gives the logits of a classifier. Attention also weighs each token against its distance to the others."""

    def build(self) -> str:
        table = self.weight("encoder.rel_embeddings.weight")
        centred = table - table.mean(1, keepdims=True)
        normal = centred / np.sqrt(centred.var(1, keepdims=True) + self.config["layer_norm_eps"])
        self._distances = normal * self.weight("encoder.LayerNorm.weight") + self.weight("encoder.LayerNorm.bias")
        # A short text needs only a few of the distances.
        buckets = self.for_each_pair(self._buckets())
        least, most = (self.op("Reshape", self.op(end, buckets), np.array([1])) for end in ("ReduceMin", "ReduceMax"))
        self._needed = (least, self.op("Add", most, np.array([1])), np.array([2]))
        self._bucket_of = self.op("Expand", self.op("Sub", buckets, least), np.array([self.heads, 1, 1]))
        first = self.op("Slice", self.layers(self.word_vectors(_WORDS)), np.array([0]), np.array([1]))
        return self.linear(self.op("Gelu", self.linear(first, "pooler.dense")), "classifier")

    def _buckets(self) -> Array:
        """For each pair of places, its row among the distances: exact when near, logarithmic when far."""
        span, longest = self.config["position_buckets"], self.config["max_position_embeddings"]
        near = span // 2
        apart = np.subtract.outer(np.arange(longest), np.arange(longest))
        far = np.ceil(np.log(np.maximum(abs(apart), near) / near) / np.log((longest - 1) / near) * (near - 1)) + near
        buckets: Array = np.where(abs(apart) <= near, apart, far * np.sign(apart)) + span
        return buckets.clip(0, 2 * span - 1).astype(np.int64)

    def _against_distances(self, by_head: str, name: str) -> str:
        projected = self._distances @ self.weight(f"{name}.weight").T + self.weight(f"{name}.bias")
        table = projected.reshape(len(projected), self.heads, -1).transpose(1, 2, 0)
        return self.op("MatMul", by_head, self.op("Slice", table, *self._needed))

    def attention_scores(self, states: str, name: str) -> tuple[str, str]:
        queries, keys, values = self.projections(states, name + ".{}_proj")
        to_place = self._against_distances(queries, f"{name}.key_proj")
        from_place = self.flipped(self._against_distances(keys, f"{name}.query_proj"))
        scores = self.op(
            "Sum",
            self.op("MatMul", queries, self.flipped(keys)),
            self.op("GatherElements", to_place, self._bucket_of, axis=2),
            self.op("GatherElements", from_place, self._bucket_of, axis=1),
        )
        return self.scaled(scores, 3), values
