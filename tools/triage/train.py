"""Fits a multinomial logistic regression to the corpus, and writes it as ONNX."""

import random
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from gitverdict.triage.features import features
from gitverdict.triage.labels import FAILURES, LABELS
from gitverdict.triage.lines import Stream
from gitverdict.triage.outcome import Outcome

EPOCHS, BATCH, RATE, DECAY, DROPOUT = 6, 64, 0.01, 0.02, 0.3
VIEWERS = ["grep -rh -A9 -i error logs", "rg -i fail", "git log", "git show HEAD", "tail app.log", "docker logs api"]
# The rules' guess starts with this weight, which keeps it for labels and contexts that the corpus has few of.
TRUST_IN_RULES = 3.0


@dataclass
class Example:
    tool: str
    label: str
    outcome: Outcome
    views: list[tuple[str, list[str]]]  # label and features: as it is, then as it might have been met


def _without_phrases(stream: Stream) -> Stream:
    """As if from a tool whose wording the phrase table lacks, so that the words learn to stand alone."""
    lines = [
        replace(line, phrases={kind: n for kind, n in line.phrases.items() if kind not in FAILURES or n == 1})
        for line in stream.lines
    ]
    return replace(stream, lines=lines)


def example(row: dict) -> Example:
    command, code, out, err = (row[key] for key in ("command", "exit_code", "stdout", "stderr"))
    outcome = Outcome.of_text(command, code, out, err)
    rng = random.Random(command + out + err)
    views = [outcome, Outcome.of_text(command, code, out + err, "")]
    if row["label"] in FAILURES and code and outcome.lines and rng.random() < 0.7:
        views.append(replace(outcome, stdout=_without_phrases(outcome.stdout), stderr=_without_phrases(outcome.stderr)))
    if outcome.lines and not outcome.command.only_relays:
        views.append(Outcome.of_text(rng.choice([command, "tool"]), rng.choice([code, code and 1, None]), out, err))
    if row["label"] == "success" and not outcome.command.only_relays:
        views += [Outcome.of_text(command + ending, 0, out + err, "") for ending in (" 2>&1 | tail -50", " || true")]
    labelled = [(row["label"], view) for view in views]
    if row["label"] in FAILURES and outcome.lines and rng.random() < 0.1:  # an old failure, shown on request
        labelled.append(("success", Outcome.of_text(rng.choice(VIEWERS), 0, out + err, "")))
    return Example(row["tool"], row["label"], outcome, [(label, features(view)) for label, view in labelled])


@dataclass
class Model:
    vocabulary: dict[str, int]
    weights: np.ndarray  # a row per feature, after a row of zeros for all unknown ones

    def logits(self, example: Example) -> np.ndarray:
        _, names = example.views[0]
        return self.weights[[self.vocabulary.get(name, 0) for name in names]].sum(axis=0)


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def fit(examples: list[Example]) -> Model:
    """AdamW with feature dropout. A word counts only if two tools used it, since others will not say it."""
    users = defaultdict(set)
    for each in examples:
        for name in {name for _, view in each.views for name in view}:
            users[name].add(each.tool)
    names = sorted(name for name, tools in users.items() if len(tools) > 1 or name.startswith("="))
    vocabulary = {name: number for number, name in enumerate(names, 1)}
    rows = [np.array([vocabulary.get(name, 0) for name in view]) for each in examples for _, view in each.views]
    targets = np.array([LABELS.index(label) for each in examples for label, _ in each.views])
    rng = np.random.default_rng(0)
    weights, mean, square = np.zeros((3, len(names) + 1, len(LABELS)), np.float32)
    for label in LABELS:
        weights[vocabulary[f"=likely {label}"], LABELS.index(label)] = TRUST_IN_RULES
    batches = [part for _ in range(EPOCHS) for part in np.array_split(rng.permutation(len(rows)), len(rows) // BATCH)]
    for step, batch in enumerate(batches):
        used, columns = np.unique(np.concatenate([rows[number] for number in batch]), return_inverse=True)
        inputs = np.zeros((len(batch), len(used)), np.float32)
        owners = np.repeat(np.arange(len(batch)), [len(rows[number]) for number in batch])
        inputs[owners, columns] = (rng.random(len(columns)) > DROPOUT) * (used[columns] > 0) / (1 - DROPOUT)
        errors = softmax(inputs @ weights[used])
        errors[np.arange(len(batch)), targets[batch]] -= 1
        gradient = inputs.T @ errors / len(batch)
        mean[used] = 0.9 * mean[used] + 0.1 * gradient
        square[used] = 0.99 * square[used] + 0.01 * gradient**2
        rate = RATE * (1 - step / len(batches))
        weights[used] -= rate * (mean[used] / (np.sqrt(square[used]) + 1e-3) + DECAY * weights[used])
    return Model(vocabulary, weights)


def to_onnx(model: Model, temperature: float) -> bytes:
    """Feature names in, a probability per label out."""
    lookup = {"keys_strings": list(model.vocabulary), "values_int64s": list(model.vocabulary.values())}
    nodes = [
        helper.make_node("LabelEncoder", ["features"], ["rows"], domain="ai.onnx.ml", default_int64=0, **lookup),
        helper.make_node("Gather", ["weights", "rows"], ["halves"]),
        helper.make_node("Cast", ["halves"], ["chosen"], to=TensorProto.FLOAT),
        helper.make_node("ReduceSum", ["chosen", "first_axis"], ["logits"], keepdims=0),
        helper.make_node("Softmax", ["logits"], ["probabilities"]),
    ]
    graph = helper.make_graph(
        nodes,
        "triage",
        [helper.make_tensor_value_info("features", TensorProto.STRING, ["count"])],
        [helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, [len(LABELS)])],
        [
            numpy_helper.from_array((model.weights / temperature).astype(np.float16), "weights"),
            numpy_helper.from_array(np.array([0]), "first_axis"),
        ],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 2)]
    built = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    helper.set_model_props(built, {"labels": " ".join(LABELS)})
    onnx.checker.check_model(built)
    return built.SerializeToString()
