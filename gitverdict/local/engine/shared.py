"""The plain functions `evaluate`, `where` and `skills`, and the one engine that they share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gitverdict.local.answers import CatalogSource, Evaluation, Options, Route, Shortlist
from gitverdict.local.engine.consent import CLOUD_CALLS, Consent
from gitverdict.local.engine.core import DecisionEngine
from gitverdict.local.settings import read_settings


class _Sharing:
    """The engine behind the plain functions, made on first use so that a bad setting only stops what needs it."""

    def __init__(self, use_daemon: bool = False, consent: Consent | bool = False) -> None:
        self._use_daemon = use_daemon
        self._consent = consent
        self._made: tuple[object, DecisionEngine] | None = None

    def engine(self, renew: bool) -> DecisionEngine:
        place = (os.getcwd(), os.environ.get("HOME"))
        if renew or self._made is None or self._made[0] != place:
            engine = DecisionEngine(allow_cloud=self._consent, use_daemon=self._use_daemon)
            # One with the same settings stays, as it may be warming up.
            if self._made is None or (self._made[0], self._made[1].settings) != (place, engine.settings):
                self._made = (place, engine)
        return self._made[1]


_sharing = [_Sharing()]


def shared_engine(*, renew: bool = False) -> DecisionEngine:
    """Its settings are read again on `renew`, and when the working folder or the user changes."""
    return _sharing[-1].engine(renew)


@contextmanager
def serving(*, allow_cloud: bool = False, cloud_calls: int = CLOUD_CALLS) -> Iterator[None]:
    """For a server: the plain functions use the daemon when it is up. Consent covers only the provider now set."""
    consent = Consent([read_settings().provider] if allow_cloud else [], cloud_calls)
    _sharing.append(_Sharing(use_daemon=True, consent=consent))
    try:
        yield
    finally:
        _sharing.pop()


def evaluate(state: Any, questions: dict[str, Any]) -> Evaluation:
    """Answer narrow questions about a text or JSON state, each with a probability for every option.

    `questions` maps an id to {"type": "choice" | "score" | "noul", "instructions", "criteria"}. The criteria of a
    choice map each label to when it applies; those of a score list its levels from low to high; a noul (yes or no)
    needs none. An answer's `choice` is null when the options cannot be told apart.
    """
    return shared_engine().evaluate(state, questions)


def where(n: int | None = None, options: Options = None, instructions: str = "", state: Any = None) -> Route:
    """Say how a choice among n options, or among `options`, would be answered: local, tournament, ask or cloud.

    Given options and a state or instructions, it also makes the choice, unless the mode is ask.
    """
    return shared_engine().where(n, options, instructions, state)


def skills(task: str, catalog: CatalogSource = None, limit: int = 19) -> Shortlist:
    """Shortlist the skills that fit a task, best first; the list is empty when none does.

    `catalog` is a JSON file, a folder of skills, or a list of {"name", "description"}. By default it is the
    skills installed for Claude Code, Codex, Gemini CLI and Pi.
    """
    return shared_engine().skills(task, catalog, limit)
