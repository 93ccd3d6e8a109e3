"""The engine. Importing this loads no model and no heavy library, so a command that the daemon answers stays quick."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gitverdict.errors import VerdictError
from gitverdict.local.answers import CatalogSource, Evaluation, Route, Shortlist
from gitverdict.local.engine.client import ask_daemon
from gitverdict.local.settings import read_settings
from gitverdict.settings.table import CLOUD_PROVIDERS

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from concurrent.futures import Future

    from gitverdict.local.encoders.loaded import LoadedModels
    from gitverdict.local.evaluate.questions import Question
    from gitverdict.local.evaluate.verdicts import Leaning

_MOST_TASK_CHARACTERS = 1 << 20


class ConsentNeeded(VerdictError):
    kind = "consent_needed"

    def __init__(self, provider: str) -> None:
        super().__init__(
            f"the provider {provider} would send the state off this machine, and nobody has agreed to that",
            "a person adds --allow-cloud for one run; or stay here: git verdict engine config provider local",
        )


class DecisionEngine:
    """Answers typed questions and shortlists skills. Safe to share between threads.

    Keyword arguments override the settings in git config: provider, model, device, threshold, margin, download and
    folder. A cloud provider is called only with `allow_cloud=True`. With `use_daemon=True` a running daemon answers.
    """

    def __init__(self, *, allow_cloud: bool = False, use_daemon: bool = False, **settings: object) -> None:
        self.settings = read_settings().changed(settings)
        self.allow_cloud = allow_cloud is True
        self._use_daemon = use_daemon

    @cached_property
    def models(self) -> LoadedModels:
        from gitverdict.local.encoders.loaded import LoadedModels

        return LoadedModels(self.settings)

    def initialize(self, models: Sequence[str] = ()) -> dict[str, Any]:
        """Download the provider's model, and those named as for `engine init`, and time a decision."""
        from gitverdict.local.engine.setup import initialize

        return initialize(self.settings, models, self.evaluate)

    def start(self) -> None:
        """Load the provider's model now, so that the first question does not wait for it."""
        from gitverdict.local.engine.setup import SAMPLE_QUESTIONS, SAMPLE_STATE

        if self.settings.provider not in CLOUD_PROVIDERS:
            self._evaluate_here(SAMPLE_STATE, SAMPLE_QUESTIONS)

    def start_async(self) -> Future[None]:
        """`start` in the background. Questions asked meanwhile wait for the model."""
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(1)
        started = pool.submit(self.start)
        pool.shutdown(wait=False)
        return started

    def stop(self) -> None:
        """Free the models' memory. A later question loads them again."""
        from gitverdict.local.engine.setup import release_models

        vars(self).pop("models", None)
        release_models()

    def __enter__(self) -> DecisionEngine:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _from_daemon(self, method: str, **params: Any) -> Any:
        return ask_daemon(method, settings=self.settings._asdict(), **params) if self._use_daemon else None

    def evaluate(self, state: Any, questions: Any) -> Evaluation:
        """See `gitverdict.evaluate`."""
        own_call = self.allow_cloud and self.settings.provider in CLOUD_PROVIDERS
        answered: Evaluation | None = (
            None if own_call else self._from_daemon("evaluate", state=state, questions=questions)
        )
        return answered or self._evaluate_here(state, questions)

    def _evaluate_here(self, state: Any, questions: Any) -> Evaluation:
        from gitverdict.local.evaluate.answering import answer

        return answer(self.leanings, self.settings, state, questions)

    def leanings(self, state: Any, questions: Mapping[str, Question]) -> dict[str, Leaning]:
        """From the provider that the settings name. No provider ever stands in for another."""
        provider = self.settings.provider
        if provider in CLOUD_PROVIDERS:
            if not self.allow_cloud:
                raise ConsentNeeded(provider)
            from gitverdict.local.evaluate.cloud import ask_cloud

            return ask_cloud(provider, self.settings.model, state, questions)
        if provider == "laya":
            from gitverdict.local.encoders.store import LAYA
            from gitverdict.local.evaluate.laya import Laya

            laya = self.models.get(LAYA, Laya)
            return {name: laya.lean(state, question) for name, question in questions.items()}
        from gitverdict.local.evaluate.accurate import AccurateBackend
        from gitverdict.local.evaluate.local import LocalBackend

        backend = (AccurateBackend if self.settings.model == "accurate" else LocalBackend)(self.models, state)
        return {name: backend.lean(question) for name, question in questions.items()}

    def where(self, n: int) -> Route:
        """See `gitverdict.where`."""
        from gitverdict.local.evaluate.answering import route

        daemon = (ask_daemon("status") if self._use_daemon else None) or {}
        return route(n, self.settings, self.allow_cloud or daemon.get("cloud_consent") == self.settings.provider)

    def skills(self, task: str, catalog: CatalogSource = None, limit: int = 19) -> Shortlist:
        """See `gitverdict.skills`."""
        if not isinstance(task, str) or not task.strip():
            raise VerdictError("the task is empty, or not text", "git verdict skills 'WHAT YOU WANT TO DO'")
        if len(task) > _MOST_TASK_CHARACTERS:
            raise VerdictError(f"the task is longer than {_MOST_TASK_CHARACTERS:,} characters", "describe it briefly")
        if isinstance(limit, bool) or not isinstance(limit, int) or limit < 1:
            raise VerdictError(f"the limit is {limit!r}, not a whole number above 0", "leave it out, for 19")
        source: dict[str, Any]
        if catalog is None:
            from gitverdict.local.skills.catalog import installed_folders

            source = {"folders": installed_folders(os.getcwd())}
        elif isinstance(catalog, list | tuple):
            source = {"catalog": catalog}
        elif isinstance(catalog, str | os.PathLike) and os.fspath(catalog):
            source = {"catalog": os.path.abspath(os.path.expanduser(catalog))}
            # A pipe or a descriptor means something else in the daemon's process.
            if source["catalog"].startswith(("/dev/", "/proc/")):
                return self.shortlist(task, limit, **source)
        else:
            raise VerdictError(
                "the catalogue is neither a path nor a list", 'give a path, or a list of {"name", "description"}'
            )
        return self._from_daemon("skills", task=task, limit=limit, **source) or self.shortlist(task, limit, **source)

    def shortlist(
        self, task: str, limit: int, catalog: str | Sequence[object] = (), folders: Sequence[str] = ()
    ) -> Shortlist:
        """The part of `skills` that the daemon can do for another process."""
        from gitverdict.local.skills.catalog import read_catalog, read_folders
        from gitverdict.local.skills.shortlist import shortlist

        return shortlist(task, read_folders(folders) if folders else read_catalog(catalog), limit, self.models)
