"""The engine. Importing this loads no model and no heavy library, so a command that the daemon answers stays quick."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from gitverdict.errors import VerdictError
from gitverdict.local.engine.answers import CatalogSource, Evaluation, Route, Shortlist
from gitverdict.local.engine.client import ask_daemon
from gitverdict.local.engine.settings import CLOUD_PROVIDERS, EngineSettings, read_settings

if TYPE_CHECKING:
    from collections.abc import Sequence
    from concurrent.futures import Future

    from gitverdict.local.encoders.loaded import LoadedModels

_MOST_TASK_CHARACTERS = 1 << 20


class DecisionEngine:
    """Answers typed questions and shortlists skills. Safe to share between threads.

    Keyword arguments override the settings in git config: provider, model, device, threshold, margin, download and
    folder. A cloud provider is called only with `allow_cloud=True`. With `use_daemon=True` a running daemon answers.
    """

    def __init__(self, *, allow_cloud: bool = False, use_daemon: bool = False, **settings: object) -> None:
        self._set_up(read_settings().changed(settings), allow_cloud is True, use_daemon, in_daemon=False)

    def _set_up(self, settings: EngineSettings, allow_cloud: bool, use_daemon: bool, in_daemon: bool) -> None:
        self.settings = settings
        self.allow_cloud = allow_cloud
        self._use_daemon = use_daemon
        self._in_daemon = in_daemon
        self._shelf: LoadedModels | None = None

    @classmethod
    def inside_daemon(cls, settings: EngineSettings, *, allow_cloud: bool) -> DecisionEngine:
        """With the settings of the command that asks, wherever that runs."""
        engine = cls.__new__(cls)
        engine._set_up(settings, allow_cloud, use_daemon=False, in_daemon=True)
        return engine

    @property
    def models(self) -> LoadedModels:
        from gitverdict.local.encoders.loaded import LoadedModels

        if self._shelf is None or self._shelf.settings is not self.settings:
            self._shelf = LoadedModels(self.settings, in_daemon=self._in_daemon)
        return self._shelf

    def initialize(self, models: Sequence[str] = ()) -> dict[str, Any]:
        """Download the provider's model, or those named (base, multilingual, nli, laya, all), and time a decision."""
        from gitverdict.local.engine.setup import initialize

        return initialize(self, models)

    def start(self) -> None:
        """Load the provider's model now, so that the first question does not wait for it."""
        from gitverdict.local.engine.setup import warm_up

        warm_up(self)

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

        self._shelf = None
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
        if answered:
            return answered
        from gitverdict.local.evaluate.providers import answer

        return answer(self, state, questions)

    def where(self, n: int) -> Route:
        """See `gitverdict.where`."""
        from gitverdict.local.evaluate.providers import route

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


class _Sharing:
    """The engine behind the plain functions, made on first use so that a bad setting only stops what needs it."""

    def __init__(self, use_daemon: bool = False, consent: str | None = None) -> None:
        self._use_daemon = use_daemon
        self._consent = consent
        self._made: tuple[object, DecisionEngine] | None = None

    def engine(self, renew: bool) -> DecisionEngine:
        place = (os.getcwd(), os.environ.get("HOME"))
        if renew or self._made is None or self._made[0] != place:
            engine = DecisionEngine(use_daemon=self._use_daemon)
            engine.allow_cloud = engine.settings.provider == self._consent
            self._made = (place, engine)
        return self._made[1]


_sharing = [_Sharing()]


def shared_engine(*, renew: bool = False) -> DecisionEngine:
    """Its settings are read again on `renew`, and when the working folder or the user changes."""
    return _sharing[-1].engine(renew)


@contextmanager
def serving(*, allow_cloud: bool = False) -> Iterator[None]:
    """For a server: the plain functions use the daemon when it is up. Consent covers only the provider now set."""
    _sharing.append(_Sharing(use_daemon=True, consent=read_settings().provider if allow_cloud else None))
    try:
        yield
    finally:
        _sharing.pop()
