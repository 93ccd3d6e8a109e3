"""A user's own calibration: a temperature for each model and type of question, and for a noul a bias too."""

import json
import math
import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from gitverdict.errors import VerdictError
from gitverdict.local.evaluate.questions import Question
from gitverdict.local.evaluate.verdicts import Leaning, softmax
from gitverdict.system.files import replace_file
from gitverdict.system.folders import data_folder

_VERSION = 1
_BINS = 15
_RESET = "git verdict engine calibrate --reset"

Example = tuple[Sequence[float], int]  # logits, and the place of the right label


class Fit(NamedTuple):
    temperature: float = 1.0
    bias: float = 0.0  # towards the first label, which is a noul's yes

    def applied(self, logits: Sequence[float]) -> list[float]:
        return [logits[0] / self.temperature + self.bias, *(logit / self.temperature for logit in logits[1:])]


def calibration_file() -> str:
    return os.path.join(data_folder(), "calibration.json")


def fit_key(question: Question, leaning: Leaning) -> str:
    return "/".join(part for part in (leaning.model, question.type, leaning.method) if part)


def saved_fits() -> dict[str, Fit]:
    path = calibration_file()
    try:
        about = os.stat(path)
    except OSError:
        return {}
    return _read(path, about.st_ino, about.st_mtime_ns)


@lru_cache(maxsize=1)
def _read(path: str, *stamp: int) -> dict[str, Fit]:
    try:
        with open(path, "rb") as file:
            saved = json.load(file)
        if saved["version"] != _VERSION:
            raise VerdictError(
                f"{path} has version {saved['version']}, which this gitverdict does not know",
                f"upgrade gitverdict, or: {_RESET}",
            )
        fits = {key: Fit(float(fit["temperature"]), float(fit["bias"])) for key, fit in saved["fits"].items()}
        if not all(0.001 < fit.temperature < 1000 and abs(fit.bias) < 1000 for fit in fits.values()):
            raise ValueError("a value is out of range")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise VerdictError(f"the calibration in {path} is damaged: {error!r}", _RESET) from None
    return fits


def save_fits(fits: dict[str, Fit]) -> None:
    """Beside those saved for other models and types."""
    merged = {key: fit._asdict() for key, fit in (saved_fits() | fits).items()}
    replace_file(calibration_file(), json.dumps({"version": _VERSION, "fits": merged}, indent=2).encode())


def forget_fits() -> None:
    if os.path.exists(calibration_file()):
        os.unlink(calibration_file())


def _least(cost: Callable[[float], float], low: float, high: float) -> float:
    """Where a function with one valley is lowest."""
    while high - low > 0.01:
        left, right = low + (high - low) / 3, high - (high - low) / 3
        low, high = (low, right) if cost(left) < cost(right) else (left, high)
    return (low + high) / 2


def best_fit(examples: Sequence[Example], with_bias: bool) -> Fit:
    def loss(log_temperature: float, bias: float) -> float:
        fit = Fit(math.exp(log_temperature), bias)
        surprise = -sum(math.log(max(softmax(fit.applied(logits))[right], 1e-9)) for logits, right in examples)
        # A few rows that are all right must not make every later answer certain.
        return surprise + log_temperature**2 + bias**2 / 8

    def best_bias(log_temperature: float) -> float:
        return _least(lambda bias: loss(log_temperature, bias), -8, 8) if with_bias else 0.0

    log_temperature = _least(lambda value: loss(value, best_bias(value)), -3, 4)
    return Fit(round(math.exp(log_temperature), 3), round(best_bias(log_temperature), 3))


def quality(examples: Sequence[Example]) -> tuple[float, float]:
    """The accuracy, and the expected calibration error."""
    gaps = [0.0] * _BINS
    hits = 0
    for logits, right in examples:
        shares = softmax(logits)
        hit = shares.index(max(shares)) == right
        gaps[min(_BINS - 1, int(max(shares) * _BINS))] += max(shares) - hit
        hits += hit
    return round(hits / len(examples), 3), round(sum(map(abs, gaps)) / len(examples), 3)
