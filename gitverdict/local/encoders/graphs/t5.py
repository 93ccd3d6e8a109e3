"""Flan-T5, as far as the first word of its answer."""

import numpy as np

from gitverdict.local.encoders.graphs.builder import Builder
from gitverdict.local.encoders.runtime import Array


class T5(Builder):
    """Gives the logits of the answer's first token."""

    def build(self) -> str:
        self._heads: int = self.config["num_heads"]
        read = self._encoded()
        states = self.op("Identity", self.weight("shared.weight")[[self.config["decoder_start_token_id"]]])
        for number in range(self.config["num_decoder_layers"]):
            layer = f"decoder.block.{number}.layer"
            # The only token attends wholly to itself.
            own = self._linear(self._norm(states, f"{layer}.0.layer_norm"), f"{layer}.0.SelfAttention.v")
            states = self.op("Add", states, self._linear(own, f"{layer}.0.SelfAttention.o"))
            asking = self._norm(states, f"{layer}.1.layer_norm")
            states = self.op("Add", states, self._attention(asking, read, f"{layer}.1.EncDecAttention"))
            states = self._widened(states, f"{layer}.2")
        return self._linear(self._norm(states, "decoder.final_layer_norm"), "lm_head")

    def _encoded(self) -> str:
        table = self.weight("encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight")
        nearness = self.op("Gather", table.T, self.for_each_pair(self._buckets()), axis=1)
        states = self.word_vectors("shared.weight")
        for number in range(self.config["num_layers"]):
            layer = f"encoder.block.{number}.layer"
            normal = self._norm(states, f"{layer}.0.layer_norm")
            states = self.op("Add", states, self._attention(normal, normal, f"{layer}.0.SelfAttention", nearness))
            states = self._widened(states, f"{layer}.1")
        return self._norm(states, "encoder.final_layer_norm")

    def _buckets(self) -> Array:
        """For each pair of places, its row in the table: exact when near, logarithmic when far, and by direction."""
        half, farthest = (
            self.config["relative_attention_num_buckets"] // 2,
            self.config["relative_attention_max_distance"],
        )
        places, near = np.arange(self.config["n_positions"]), half // 2
        ahead = places[None, :] - places[:, None]
        far = near + np.log(np.maximum(abs(ahead), near) / near) / np.log(farthest / near) * (half - near) + 1e-6
        buckets: Array = np.where(abs(ahead) < near, abs(ahead), np.minimum(far, half - 1)) + half * (ahead > 0)
        return buckets.astype(np.int32)

    def _linear(self, states: str, name: str) -> str:
        return self.times(states, self.weight(f"{name}.weight").T)

    def _norm(self, states: str, name: str) -> str:
        power = self.op("ReduceMean", self.op("Mul", states, states), np.array([-1]))
        size = self.op("Sqrt", self.op("Add", power, np.array([self.config["layer_norm_epsilon"]], np.float32)))
        return self.op("Mul", self.op("Div", states, size), self.weight(f"{name}.weight"))

    def _attention(self, asking: str, read: str, name: str, *bias: str) -> str:
        sides = zip((asking, read, read), "qkv", strict=True)
        queries, keys, values = (
            self.by_head(self._linear(each, f"{name}.{part}"), self._heads) for each, part in sides
        )
        scores = self.op("Sum", self.op("MatMul", queries, self.flipped(keys)), *bias)
        return self._linear(self.attended(scores, values), f"{name}.o")

    def _widened(self, states: str, layer: str) -> str:
        normal, name = self._norm(states, f"{layer}.layer_norm"), f"{layer}.DenseReluDense"
        gate = self.op("Gelu", self._linear(normal, f"{name}.wi_0"), approximate="tanh")
        wide = self.op("Mul", gate, self._linear(normal, f"{name}.wi_1"))
        return self.op("Add", states, self._linear(wide, f"{name}.wo"))
