"""How well the classifier does on tools that it was not trained on."""

import zlib

import numpy as np

from gitverdict.triage.classifier import decide
from gitverdict.triage.labels import HARMLESS, LABELS, UNKNOWN
from gitverdict.triage.rules import exact_label
from tools.triage.train import Example, fit, softmax

FOLDS = 5


def logits_with_tool_left_out(examples: list[Example]) -> np.ndarray:
    folds = [zlib.crc32(each.tool.encode()) % FOLDS for each in examples]
    models = [fit([each for each, fold in zip(examples, folds, strict=True) if fold != out]) for out in range(FOLDS)]
    return np.array([models[fold].logits(each) for each, fold in zip(examples, folds, strict=True)])


def best_temperature(examples: list[Example], logits: np.ndarray) -> float:
    """Fitted on the outcomes that reach the classifier."""
    asked = [number for number, each in enumerate(examples) if not exact_label(each.outcome)]
    right = [LABELS.index(examples[number].label) for number in asked]

    def surprise(temperature: float) -> float:
        return -np.log(softmax(logits[asked] / temperature)[np.arange(len(asked)), right] + 1e-9).mean()

    return float(min(np.arange(0.5, 3, 0.05), key=surprise))


def answers(examples: list[Example], logits: np.ndarray) -> list[tuple[str, float]]:
    return [
        (exact, 1.0) if (exact := exact_label(each.outcome)) else decide(each.outcome, chances)
        for each, chances in zip(examples, softmax(logits).tolist(), strict=True)
    ]


def summary(examples: list[Example], given: list[tuple[str, float]]) -> str:
    truth, labels = np.array([each.label for each in examples]), np.array([label for label, _ in given])
    confidence, right = np.array([confidence for _, confidence in given]), truth == labels
    hidden = np.isin(labels[~np.isin(truth, HARMLESS)], HARMLESS)
    bins = np.minimum(confidence * 10, 9).astype(int)
    error = sum(abs((confidence - right)[bins == number].sum()) for number in range(10)) / len(given)
    return (
        f"{len(given):,} outputs of {len({each.tool for each in examples})} tools: {right.mean():.1%} right, "
        f"{hidden.mean():.1%} of failures called harmless, {(labels == UNKNOWN).mean():.1%} unknown, "
        f"calibration error {error:.3f}"
    )
