"""What every graph is built from."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from gitverdict.local.encoders.runtime import Array

# Larger weights would overflow the 16-bit sums of a processor that has only AVX2.
_WEIGHT_STEPS = 63
_ROWS_AT_ONCE = 4096


class Builder:
    """Values in the graph go by name; an array in their place becomes a constant."""

    def __init__(self, weights: dict[str, Array], config: dict[str, Any], *, eight_bit: bool) -> None:
        self._weights, self.config, self._eight_bit = weights, config, eight_bit
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.ids = self.op("Reshape", "input_ids", np.array([-1]))
        self.length = self.op("Shape", self.ids)

    def build(self) -> str:
        """Add the whole model, and return the name of its output."""
        raise NotImplementedError

    def weight(self, name: str) -> Array:
        return self._weights[name].astype(np.float32)

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"value{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def _constant(self, value: Array) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def times(self, states: str, matrix: Array) -> str:
        if not self._eight_bit:
            return self.op("MatMul", states, matrix)
        # A few tokens have huge values, so each token is rounded on a scale of its own.
        size = self.op("ReduceMax", self.op("Abs", states), np.array([-1]))
        size = self.op("Max", size, np.array([1e-6], np.float32))
        step = np.maximum(abs(matrix).max(0) / _WEIGHT_STEPS, 1e-12)
        rounded = np.rint(matrix / step).astype(np.int8)
        product = self.op("DynamicQuantizeMatMul", self.op("Div", states, size), rounded, step, domain="com.microsoft")
        return self.op("Mul", product, size)

    def word_vectors(self, name: str) -> str:
        """The table is most of a small model, so it is always rounded to 8 bits."""
        table = self._weights[name]
        rounded, step = np.empty(table.shape, np.int8), np.empty((len(table), 1), np.float32)
        for start in range(0, len(table), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            part = table[rows].astype(np.float32)
            step[rows] = np.maximum(abs(part).max(1, keepdims=True) / 127, 1e-12)
            rounded[rows] = np.rint(part / step[rows])
        picked = self.op("Cast", self.op("Gather", rounded, self.ids), to=TensorProto.FLOAT)
        return self.op("Mul", picked, self.op("Gather", step, self.ids))

    def for_each_pair(self, table: Array) -> str:
        """Its corner for as many tokens as there are."""
        return self.op("Slice", table, np.array([0, 0]), self.op("Concat", self.length, self.length, axis=0))

    def by_head(self, states: str, heads: int) -> str:
        return self.op("Transpose", self.op("Reshape", states, np.array([0, heads, -1])), perm=[1, 0, 2])

    def flipped(self, by_head: str) -> str:
        return self.op("Transpose", by_head, perm=[0, 2, 1])

    def attended(self, scores: str, values: str) -> str:
        mixed = self.op("Transpose", self.op("MatMul", self.op("Softmax", scores), values), perm=[1, 0, 2])
        return self.op("Reshape", mixed, np.array([0, -1]))
