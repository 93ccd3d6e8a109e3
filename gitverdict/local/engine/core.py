"""The engine. Importing this loads no model and no heavy library, so a command that the daemon answers stays quick."""

from __future__ import annotations

import os
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from gitverdict.errors import VerdictError
from gitverdict.local.answers import CatalogSource, Evaluation, Options, Route, Shortlist
from gitverdict.local.engine.client import ask_daemon
from gitverdict.local.engine.consent import CLOUD_CALLS, FOR_AN_ENGINE, Consent
from gitverdict.local.settings import EngineSettings, read_settings, setting_name, write_settings
from gitverdict.settings.table import CLOUD_PROVIDERS

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from concurrent.futures import Future

    from gitverdict.local.encoders.loaded import LoadedModels
    from gitverdict.local.evaluate.questions import Question
    from gitverdict.local.evaluate.verdicts import Leaning

_MOST_TASK_CHARACTERS = 1 << 20


class DecisionEngine:
    """Answers typed questions and shortlists skills. Safe to share between threads.

    Keyword arguments override the settings in git config: provider, model, device, threshold, margin, download and
    folder. A cloud provider is called only with `allow_cloud=True`, and at most `cloud_calls` times. With
    `use_daemon=True` a running daemon answers.
    """

    def __init__(
        self,
        *,
        allow_cloud: bool | Consent = False,
        cloud_calls: int = CLOUD_CALLS,
        use_daemon: bool = False,
        **settings: object,
    ) -> None:
        self.settings = read_settings().changed(settings)
        self._overrides = {setting_name(name): value for name, value in settings.items()}
        agreed = [self.settings.provider] * (allow_cloud is True)
        self.consent = allow_cloud if isinstance(allow_cloud, Consent) else Consent(agreed, cloud_calls, FOR_AN_ENGINE)
        self._use_daemon = use_daemon
        self._warming: Future[None] | None = None

    @property
    def allow_cloud(self) -> bool:
        return self.consent.left(self.settings.provider) > 0

    def varied(self, **settings: object) -> DecisionEngine:
        """Another engine, which draws on the same consent."""
        from copy import copy

        other = copy(self)
        other.settings = self.settings.changed(settings)
        vars(other).pop("models", None)
        return other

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
        self._warming = started = pool.submit(self.start)
        pool.shutdown(wait=False)
        return started

    def stop(self) -> None:
        """Free the models' memory. A later question loads them again."""
        from gitverdict.local.engine.setup import release_models

        self._warming = None
        vars(self).pop("models", None)
        release_models()

    def __enter__(self) -> DecisionEngine:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def status(self) -> dict[str, Any]:
        """The settings, the models on disk and in memory, the daemon, and the cloud calls that are left."""
        from gitverdict.local.encoders.loaded import loaded_models
        from gitverdict.local.engine.inspection import status

        started = self._warming
        warming = started is not None and not started.done()
        error = started.exception() if started and not warming else None
        return status(self.settings) | {
            "loaded": loaded_models(),
            "warming": warming,
            "warmup_error": str(error) if error else None,
            "cloud_calls_left": self.consent.left(self.settings.provider),
        }

    def doctor(self) -> dict[str, Any]:
        """Check the provider, the calibration and the daemon. It downloads nothing and calls no cloud."""
        from gitverdict.local.engine.inspection import OTHER_CHECKS, check_provider, diagnose

        return diagnose({"provider": partial(check_provider, self.settings, self.start), **OTHER_CHECKS})

    def test(self) -> dict[str, Any]:
        """Ask one question whose answer is known."""
        from gitverdict.local.engine.setup import self_test

        return self_test(self.evaluate)

    def plan(self) -> dict[str, Any]:
        """What `initialize()` would download."""
        from gitverdict.local.engine.inspection import plan

        return plan(self.settings)

    def probe(self) -> dict[str, Any]:
        """Time the base model on each device, and recommend one. It changes no setting."""
        from gitverdict.local.engine.inspection import probe

        return probe(lambda device: self.varied(provider="local", model="base", device=device)._evaluate_here)

    def configure(self, **changes: object) -> dict[str, Any]:
        """Save settings in the user's git config and use them from now on; None unsets one. Returns `status()`."""
        changes = {setting_name(name): value for name, value in changes.items()}
        overrides = self._overrides | changes
        if self.settings.changed(changes).provider != self.settings.provider or changes.get("provider", "") is None:
            overrides["model"] = changes.get("model")
        self.settings = write_settings(changes).changed(overrides)
        self._overrides, self._warming = overrides, None
        vars(self).pop("models", None)
        return self.status()

    def _from_daemon(self, method: str, **params: Any) -> Any:
        return ask_daemon(method, settings=self.settings._asdict(), **params) if self._use_daemon else None

    def evaluate(self, state: Any, questions: Any) -> Evaluation:
        """See `gitverdict.evaluate`."""
        answered: Evaluation | None = (
            None if self.allow_cloud else self._from_daemon("evaluate", state=state, questions=questions)
        )
        return answered or self._evaluate_here(state, questions)

    def _evaluate_here(self, state: Any, questions: Any) -> Evaluation:
        from gitverdict.local.evaluate.answering import answer

        settings = self.settings  # read once, as another thread may be in `configure`
        return answer(partial(self.leanings, settings=settings), settings, state, questions)

    def leanings(
        self, state: Any, questions: Mapping[str, Question], settings: EngineSettings | None = None
    ) -> dict[str, Leaning]:
        """From the provider that the settings name. No provider ever stands in for another."""
        settings = settings or self.settings
        provider = settings.provider
        if provider in CLOUD_PROVIDERS:
            self.consent.require(provider)
            from gitverdict.local.evaluate.cloud import ask_cloud

            return ask_cloud(provider, settings.model, state, questions, partial(self.consent.spend, provider))
        if provider == "laya":
            from gitverdict.local.encoders.store import LAYA
            from gitverdict.local.evaluate.laya import Laya

            laya = self.models.get(LAYA, Laya)
            return {name: laya.lean(state, question) for name, question in questions.items()}
        from gitverdict.local.evaluate.accurate import AccurateBackend
        from gitverdict.local.evaluate.local import LocalBackend

        backend = (AccurateBackend if self.settings.model == "accurate" else LocalBackend)(self.models, state)
        return {name: backend.lean(question) for name, question in questions.items()}

    def where(self, n: int | None = None, options: Options = None, instructions: str = "", state: Any = None) -> Route:
        """See `gitverdict.where`."""
        from gitverdict.local.evaluate.answering import choose, route

        daemon = (ask_daemon("status") if self._use_daemon else None) or {}
        by_daemon = daemon.get("cloud_consent") == self.settings.provider and daemon["cloud_calls_left"] > 0
        route_of = partial(route, settings=self.settings, consent=self.allow_cloud or by_daemon)
        return route_of(n) if options is None else choose(route_of, self.evaluate, n, options, instructions, state)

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
            if source["catalog"].startswith(("/dev/fd/", "/dev/stdin", "/dev/tty", "/proc/")):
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
