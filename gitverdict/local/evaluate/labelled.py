"""Fitting a calibration on a file of labelled rows: {"state", "questions", "expected": {id: answer}} a line."""

import json
from collections.abc import Iterator
from typing import Any

from gitverdict.errors import VerdictError
from gitverdict.local.evaluate.calibration import Example, best_fit, calibration_file, fit_key, quality, save_fits
from gitverdict.local.evaluate.questions import Question, check_state, parse_questions
from gitverdict.local.evaluate.verdicts import Provider
from gitverdict.text import decode

FEWEST_ROWS = 20
_FIGURES = ("accuracy_before", "error_before", "accuracy", "error")
_MOST_BYTES = 64 << 20
_HINT = 'write one row a line: {"state": ..., "questions": {"q": ...}, "expected": {"q": "the right label"}}'

_Row = tuple[Any, dict[str, Question], dict[str, int]]


def calibrate(provider: Provider, path: str) -> dict[str, Any]:
    """Fit and save each model and type that has enough rows. The figures after are from rows not fitted on."""
    groups: dict[str, list[Example]] = {}
    notes: dict[str, None] = {}
    for state, questions, right in list(_rows(path)):
        for name, leaning in provider(state, questions).items():
            notes |= dict.fromkeys(leaning.notes)
            if leaning.model:
                groups.setdefault(fit_key(questions[name], leaning), []).append((leaning.logits, right[name]))
    fits, report = {}, {}
    for key, examples in groups.items():
        if len(examples) < FEWEST_ROWS:
            notes[f"{key} has {len(examples)} of the {FEWEST_ROWS} answers that a fit needs"] = None
            continue
        is_noul = "/noul" in key
        fits[key] = best_fit(examples, is_noul)
        halves = (examples[::2], examples[1::2])
        crossed = zip(halves, (best_fit(half, is_noul) for half in reversed(halves)), strict=True)
        after = quality([(fit.applied(logits), right) for half, fit in crossed for logits, right in half])
        figures = dict(zip(_FIGURES, (*quality(examples), *after), strict=True))
        report[key] = {"rows": len(examples), **fits[key]._asdict(), **figures}
    if not fits:
        raise VerdictError(
            "; ".join([f"{path} has too few rows to fit anything", *notes]),
            f"label at least {FEWEST_ROWS} questions of one type",
        )
    save_fits(fits)
    return {"fits": report, "path": calibration_file(), "notes": list(notes)}


def _rows(path: str) -> Iterator[_Row]:
    try:
        with open(path, "rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise VerdictError(f"{path} cannot be read: {error.strerror}", _HINT) from None
    if len(data) > _MOST_BYTES:
        raise VerdictError(f"{path} is larger than {_MOST_BYTES >> 20} MiB", "a few hundred rows are enough")
    for number, line in enumerate(map(decode, data.splitlines()), 1):
        try:
            if line.strip():
                yield labelled_row(json.loads(line))
        except (ValueError, RecursionError) as error:
            raise VerdictError(f"{path}, line {number}: {error}", _HINT) from None
        except VerdictError as error:
            raise VerdictError(f"{path}, line {number}: {error.cause}", error.next_step) from None


def labelled_row(row: Any) -> _Row:
    if not isinstance(row, dict) or not isinstance(row.get("expected"), dict) or not row["expected"]:
        raise ValueError("it is not an object with 'expected' answers")
    check_state(row.get("state"))
    questions = parse_questions(row.get("questions"))
    if unasked := row["expected"].keys() - questions.keys():
        raise ValueError(f"there is no question '{min(unasked)}'")
    right = {name: _place(questions[name], expected) for name, expected in row["expected"].items()}
    return row["state"], {name: questions[name] for name in right}, right


def _place(question: Question, expected: Any) -> int:
    if question.type == "score" and type(expected) is int and 0 <= expected < len(question.labels):
        return expected
    if expected in question.labels:
        return question.labels.index(expected)
    text = str(expected).strip().lower()
    if question.type == "noul":
        text = {"true": "yes", "1": "yes", "false": "no", "0": "no"}.get(text, text)
    places = [place for place, label in enumerate(question.labels) if label.lower() == text]
    if len(places) != 1:
        raise ValueError(f"the expected answer {expected!r} is not one of {', '.join(question.labels[:12])}")
    return places[0]
