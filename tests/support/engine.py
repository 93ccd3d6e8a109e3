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
PORTUGUESE = "Debitaram a mesma compra duas vezes e exijo a devolução do dinheiro ainda hoje."


def choice(criteria=TEAMS, instructions="Which team?"):
    return {"q": {"type": "choice", "instructions": instructions, "criteria": criteria}}


def noul(instructions, criteria=None):
    return {"q": {"type": "noul", "instructions": instructions, "criteria": criteria}}


def score(instructions, levels):
    return {"q": {"type": "score", "instructions": instructions, "criteria": levels}}


def bridge(sandbox, *requests, flags=()):
    lines = [
        request if isinstance(request, str) else json.dumps({"id": number, "method": request[0], "params": request[1]})
        for number, request in enumerate(requests)
    ]
    return [json.loads(line) for line in sandbox.verdict("bridge", *flags, stdin="\n".join(lines)).out.splitlines()]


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


def _add_word_counter(folder, table):
    """Its logits are the sum of its tokens' rows."""
    folder.mkdir()
    (folder / "tokenizer.json").symlink_to(base_files().tokenizer)
    nodes = [
        helper.make_node("Gather", ["table", "input_ids"], ["rows"]),
        helper.make_node("ReduceSum", ["rows", "axis"], ["logits"], keepdims=0),
    ]
    _save(folder / "model.onnx", nodes, _TEXT_INPUTS, {"table": table, "axis": np.array([1])})


def add_nli(folder, support_by_word, role="nli"):
    """Each of these words, in the text or the claim, adds its number to the entailment logit."""
    labels = ["entailment", "not_entailment"] if role == "zeroshot" else ["ENTAILMENT", "NEUTRAL", "CONTRADICTION"]
    rows = {word: np.eye(len(labels))[0] * support for word, support in support_by_word.items()}
    _add_word_counter(folder / role, _table(rows, len(labels)))
    (folder / role / "config.json").write_text(json.dumps({"id2label": dict(enumerate(labels))}))


def add_reader(folder, odds_by_word):
    """Each of these words adds its number to the logit of yes."""
    yes, width = 2748, 2749  # in the base model's vocabulary, where `no` comes earlier
    table = _table(odds_by_word, 1)
    _add_word_counter(folder / "reader", table)
    model = onnx.load(folder / "reader/model.onnx")
    model.graph.node[-1].output[0] = "odds"
    model.graph.node.append(helper.make_node("Mul", ["odds", "yes"], ["logits"]))
    model.graph.initializer.append(numpy_helper.from_array((np.arange(width) == yes).astype(np.float32), "yes"))
    onnx.save(model, folder / "reader/model.onnx")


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


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: self.server.cut_at])

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append({"path": self.path, "key": self.headers["Authorization"], **body})
        self._send(self.server.status, json.dumps(self.server.reply).encode(), {"Content-Type": "application/json"})

    def do_GET(self):
        repository, _, name = self.path[1:].partition("/resolve/")
        revision, _, name = name.partition("/")
        self.server.seen.append(self.path)
        body = self.server.repositories.get(repository, {}).get(name)
        if body is None:
            self._send(404, b"", {"X-Error-Code": "EntryNotFound"})
        else:
            self._send(200, body, {"ETag": f'"{hashlib.sha1(body).hexdigest()}"', "X-Repo-Commit": revision})

    do_HEAD = do_GET


@contextmanager
def loopback():
    """Set `.reply` and `.status` for the decision APIs, or `.repositories` and `.cut_at` for the hub; read `.seen`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.seen, server.status, server.reply, server.repositories = [], 200, {}, {}
        server.cut_at = None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
