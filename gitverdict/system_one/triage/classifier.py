"""Labels an outcome that no exact rule covers, with the model that tools/triage builds."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from gitverdict.system_one.triage.features import features
from gitverdict.system_one.triage.labels import FAILURES, HARMLESS, LABELS, UNKNOWN
from gitverdict.system_one.triage.outcome import Outcome

MODEL = Path(__file__).with_name("model.onnx")
_SURE_ENOUGH = 0.35
# Calling a failure harmless is the worst error, so that takes more than being the likeliest label.
_SURE_OF_NO_HARM = 0.5


@cache
def _session() -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(MODEL), options, providers=["CPUExecutionProvider"])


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
    (probabilities,) = _session().run(None, {"features": features(outcome)})
    return decide(outcome, probabilities.tolist())
