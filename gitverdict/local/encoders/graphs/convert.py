"""A checkpoint in, a graph out."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper

from gitverdict.local.encoders.graphs.bert import Bert, Deberta
from gitverdict.local.encoders.graphs.t5 import T5
from gitverdict.local.encoders.runtime import Array

_BUILDERS = {"bert": Bert, "deberta-v2": Deberta, "t5": T5}
_NUMBERS = {"F32": "<f4", "F16": "<f2"}


def convert(weights: Path, config: Path, target: Path, *, eight_bit: bool) -> None:
    """The weights go into a file beside `target`, so that only the words in use take up memory."""
    settings = json.loads(config.read_bytes())
    graph = _BUILDERS[settings["model_type"]](_read_safetensors(weights), settings, eight_bit=eight_bit)
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
    result = helper.make_tensor_value_info(graph.build(), TensorProto.FLOAT, None)
    body = helper.make_graph(graph.nodes, settings["model_type"], [ids], [result], graph.constants)
    operators = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(body, opset_imports=operators, ir_version=9)
    onnx.save(model, target, save_as_external_data=True, location=f"{target.name}.data")
    shutil.copymode(target, f"{target}.data")  # onnx keeps it from other users


def _read_safetensors(path: Path) -> dict[str, Array]:
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name.removeprefix("deberta."): data[start:][slice(*entry["data_offsets"])].view(kind).reshape(entry["shape"])
        for name, entry in json.loads(data[8:start].tobytes()).items()
        if (kind := _NUMBERS.get(entry.get("dtype")))
    }
