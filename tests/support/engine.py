"""Tiny models with the real ones' signatures, a loopback decision API and a loopback hub."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from gitverdict.local.encoders.download import fetch
from gitverdict.local.encoders.store import BASE, locate

FAKE_KEY = "-".join(["fake", "decision", "key"])
TEAMS = {"sales": "new plans and upgrades", "billing": "charges and refunds", "support": "bugs and login trouble"}
CHARGED = "I was charged twice, please send my money back"
PORTUGUESE = "Cobrança duplicada no meu cartão de crédito, solicito estorno imediato."


def choice(criteria=TEAMS, instructions="Which team?"):
    return {"q": {"type": "choice", "instructions": instructions, "criteria": criteria}}


def noul(instructions, criteria=None):
    return {"q": {"type": "noul", "instructions": instructions, "criteria": criteria}}


def score(instructions, levels):
    return {"q": {"type": "score", "instructions": instructions, "criteria": levels}}


def base_files():
    return locate(BASE) or fetch(BASE)


def add_encoder(folder, role="base"):
    """The real base model, in any role."""
    (folder / role).mkdir(parents=True)
    (folder / role / "model.onnx").symlink_to(base_files().graph)
    (folder / role / "tokenizer.json").symlink_to(base_files().tokenizer)
    return folder


def _table(rows_by_word, width):
    vocabulary = json.loads(base_files().tokenizer.read_bytes())["model"]["vocab"]
    table = np.zeros((len(vocabulary), width), np.float32)
    for word, row in rows_by_word.items():
        table[vocabulary[word]] = row
    return table


def _save(path, nodes, inputs, constants):
    declared = [helper.make_tensor_value_info(*given) for given in inputs]
    outputs = [helper.make_tensor_value_info("logits", TensorProto.FLOAT, None)]
    tensors = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "tiny", declared, outputs, tensors)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9), path)


_TEXT_INPUTS = [(name, TensorProto.INT64, ["n", "L"]) for name in ("input_ids", "attention_mask")]


def add_nli(folder, support_by_word):
    """Each of these words, in the text or the claim, adds its number to the entailment logit."""
    (folder / "nli").mkdir()
    (folder / "nli/tokenizer.json").symlink_to(base_files().tokenizer)
    labels = {"0": "ENTAILMENT", "1": "NEUTRAL", "2": "CONTRADICTION"}
    (folder / "nli/config.json").write_text(json.dumps({"id2label": labels}))
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["rows"]),
        helper.make_node("ReduceSum", ["rows", "axis"], ["logits"], keepdims=0),
    ]
    table = _table({word: [support, 0, 0] for word, support in support_by_word.items()}, 3)
    _save(folder / "nli/model.onnx", nodes, _TEXT_INPUTS, {"table": table, "axis": np.array([1])})


def add_laya(folder, logit_by_word):
    """An option's logit is the number of its first word, which follows its marker."""
    (folder / "laya/tokenizer").mkdir(parents=True)
    (folder / "laya/tokenizer/tokenizer.json").symlink_to(base_files().tokenizer)
    config = {
        "max_len": 512,
        "head_max_len": 192,
        "temperature": [1, 1, 2],
        "temperature_by_options": {"choice:2": 0.1},
    }
    (folder / "laya/laya_config.json").write_text(json.dumps(config))
    inputs = [
        *_TEXT_INPUTS,
        ("marker_pos", TensorProto.INT64, ["n", "K"]),
        ("marker_mask", TensorProto.BOOL, ["n", "K"]),
        ("qtype", TensorProto.INT64, ["n"]),
    ]
    nodes = [
        helper.make_node("Add", ["marker_pos", "one"], ["places"]),
        helper.make_node("GatherElements", ["input_ids", "places"], ["first_words"], axis=1),
        helper.make_node("Gather", ["table", "first_words"], ["logits"]),
    ]
    _save(folder / "laya/laya.onnx", nodes, inputs, {"table": _table(logit_by_word, 1)[:, 0], "one": np.array([1])})
    return folder


def tiny_checkpoint(kind):
    """The files of a one-layer BERT or DeBERTa with seeded weights, by name."""
    size, deberta = 8, kind == "deberta-v2"
    config = {"model_type": kind, "hidden_size": size, "num_attention_heads": 2, "num_hidden_layers": 1}
    config |= {"layer_norm_eps": 1e-7, "position_buckets": 16, "max_position_embeddings": 512}
    config["id2label"] = {"0": "contradiction", "1": "entailment", "2": "neutral"}
    layer = "encoder.layer.0"
    linear = [f"{layer}.attention.self.{part}{'_proj' * deberta}" for part in ("query", "key", "value")]
    linear += [f"{layer}.{part}.dense" for part in ("attention.output", "intermediate", "output")] + ["pooler.dense"]
    norms = [f"{name}.LayerNorm" for name in ("embeddings", "encoder", f"{layer}.attention.output", f"{layer}.output")]
    tables = {"word_embeddings": 30522, "position_embeddings": 512, "token_type_embeddings": 2}
    shapes = {f"embeddings.{name}.weight": (rows, size) for name, rows in tables.items()}
    shapes |= {"encoder.rel_embeddings.weight": (32, size), "classifier.weight": (3, size), "classifier.bias": (3,)}
    shapes |= {f"{name}.weight": (size, size) for name in linear} | {f"{name}.weight": (size,) for name in norms}
    shapes |= {f"{name}.bias": (size,) for name in linear + norms}
    random, header, data = np.random.default_rng(0), {}, b""
    for name, shape in shapes.items():
        values = random.normal(size=shape).astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [len(data), len(data) + len(values)]}
        data += values
    head = json.dumps(header).encode()
    head += b" " * (-len(head) % 8)
    return {
        "model.safetensors": len(head).to_bytes(8, "little") + head + data,
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": base_files().tokenizer.read_bytes(),
    }


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append({"path": self.path, "key": self.headers["Authorization"], **body})
        self._send(self.server.status, json.dumps(self.server.reply).encode(), {"Content-Type": "application/json"})

    def do_GET(self):
        repository, _, name = self.path[1:].partition("/resolve/main/")
        self.server.seen.append(self.path)
        body = self.server.repositories.get(repository, {}).get(name)
        if body is None:
            self._send(404, b"", {"X-Error-Code": "EntryNotFound"})
        else:
            self._send(200, body, {"ETag": f'"{hashlib.sha1(body).hexdigest()}"', "X-Repo-Commit": "a" * 40})

    do_HEAD = do_GET


@contextmanager
def loopback():
    """Set `.reply` and `.status` for the decision APIs, or `.repositories` for the hub; read `.seen`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.seen, server.status, server.reply, server.repositories = [], 200, {}, {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
