"""Labels an outcome that no exact rule covers, with the model that tools/triage builds."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from gitverdict.system.extras import is_installed, switch_off_onnxruntime_telemetry
from gitverdict.triage.features import features
from gitverdict.triage.labels import FAILURES, HARMLESS, LABELS, UNKNOWN
from gitverdict.triage.outcome import Outcome

MODEL = Path(__file__).with_name("model.onnx")
_SURE_ENOUGH = 0.35
# Calling a failure harmless is the worst error, so that takes more than being the likeliest label.
_SURE_OF_NO_HARM = 0.5


@cache
def _session() -> Any:
    switch_off_onnxruntime_telemetry()
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(MODEL), options, providers=["CPUExecutionProvider"])


@cache
def _weights() -> tuple[dict[str, int], Any]:
    """Each feature's row, and the rows. Row 0 is for a feature that the model does not know."""
    import onnx

    graph = onnx.load(MODEL).graph
    lookup = {each.name: each for each in graph.node[0].attribute}
    rows = zip(map(bytes.decode, lookup["keys_strings"].strings), lookup["values_int64s"].ints, strict=True)
    return dict(rows), onnx.numpy_helper.to_array(graph.initializer[0])


def _probabilities(found: list[str]) -> Any:
    if is_installed("onnxruntime"):
        return _session().run(None, {"features": found})[0]
    # The same sum, slower to start, for a Python that onnxruntime has no build for.
    import numpy as np

    rows, weights = _weights()
    logits = weights[[rows.get(name, 0) for name in found]].sum(0, dtype=np.float32)
    odds = np.exp(logits - logits.max())
    return odds / odds.sum()


def decide(outcome: Outcome, probabilities: Sequence[float]) -> tuple[str, float]:
    """The label and its probability. For `unknown`, that of the likeliest label."""
    chance = dict(zip(LABELS, probabilities, strict=True))
    harmless = [label for label in HARMLESS if label != "success" or not outcome.exit_code]
    label = max((*harmless, *FAILURES), key=chance.__getitem__)
    if label in harmless and sum(chance[label] for label in harmless) < _SURE_OF_NO_HARM:
        label = max(FAILURES, key=chance.__getitem__)
    nothing_to_go_on = label in FAILURES and not outcome.lines and outcome.command.main.purpose == "other"
    return label if chance[label] >= _SURE_ENOUGH and not nothing_to_go_on else UNKNOWN, chance[label]


def classify(outcome: Outcome) -> tuple[str, float]:
    return decide(outcome, _probabilities(features(outcome)).tolist())
