"""Which backend this machine uses. Choosing makes no call and imports no SDK."""

import importlib
from dataclasses import dataclass

from gitverdict.errors import VerdictError
from gitverdict.git.config import GitConfig
from gitverdict.models.exchange import Setup, answer
from gitverdict.models.interface import Answer, Backend, ModelError, Request, Shape
from gitverdict.models.keys import PROVIDER_ALIASES, key_source
from gitverdict.models.names import ModelNames
from gitverdict.settings.table import COMMAND, DECISION_MODEL, DECISION_PROVIDER, REVIEW_MODEL, RUNNER, SMALL_MODEL

# A module, and what in it makes an Exchange from (setup, request, model).
BACKENDS = {
    "anthropic": ("apis.anthropic", "Messages"),
    "openai": ("apis.openai", "start"),
    "google": ("apis.google", "start"),
    "claude-code": ("programs.claude_code", "ClaudeCode"),
    "codex": ("programs.codex", "Codex"),
    "gemini-cli": ("programs.gemini_cli", "GeminiCli"),
    "pi": ("programs.pi", "Pi"),
    "command": ("programs.command", "CommandBackend"),
}
_RUNNER_ALIASES = {"claude": "claude-code"}
_WAYS = (
    f"use an agent program that is logged in: git config --global {RUNNER.key} claude-code (or codex, gemini-cli, pi); "
    f"or an API: git verdict config, then git config --global {RUNNER.key} anthropic (or openai, google); "
    f"or your own program: git config {RUNNER.key} command && git config agent-verdict.command PROGRAM"
)


class NoBackend(VerdictError):
    """None is configured. One backend never stands in for another."""


@dataclass(frozen=True)
class _Chosen:
    setup: Setup
    models: ModelNames

    @property
    def name(self) -> str:
        return self.setup.name

    def model_for(self, requested: str | None) -> str:
        return self._model(requested, small=False) or self.name

    def ask(self, request: Request[Shape]) -> Answer[Shape]:
        module, maker = BACKENDS[self.name]
        start = getattr(importlib.import_module(f"gitverdict.models.{module}"), maker)
        try:
            return answer(start(self.setup, request, self._model(request.model, request.small)), request)
        except VerdictError as error:
            raise ModelError(error.cause, error.next_step) from None

    def _model(self, requested: str | None, small: bool) -> str | None:
        model = self.models.resolve(requested) if requested else self.models.small if small else self.models.usual
        if model and (model.startswith("-") or not model.isprintable()):
            raise ModelError(f"{model!r} is not a model's name", "correct it in the policy, or in agent-verdict.model")
        return model


def review_backend(settings: GitConfig, root: str | None = None) -> Backend:
    """`root` is the top of the repository, from which a relative `agent-verdict.command` is found."""
    runner = _runner(settings)
    if not runner:
        raise NoBackend(f"no model is configured: {RUNNER.key} is not set", _WAYS)
    return _choose(Setup(runner, settings, root), REVIEW_MODEL.read(settings), is_runner=True)


def unset_backend(settings: GitConfig) -> Backend:
    """Stands for none, where only the size of a question is wanted. It has no program, so it can answer nothing."""
    return _Chosen(Setup("command", settings, None), ModelNames("command", None, None))


def decision_backend(settings: GitConfig, provider: str | None, root: str | None = None) -> Backend:
    if provider:
        name = _known(provider, "--provider", PROVIDER_ALIASES)
    elif configured := DECISION_PROVIDER.read(settings):
        name = _known(configured, DECISION_PROVIDER.key, PROVIDER_ALIASES)
    elif runner := _runner(settings):
        name = runner
    elif key_source("anthropic"):
        name = "anthropic"
    else:
        raise NoBackend(
            f"no model is configured: no --provider, verdict.provider, {RUNNER.key} or ANTHROPIC_API_KEY", _WAYS
        )
    # A model's name belongs to the backend that it was set for.
    is_runner = name == _canonical(RUNNER.read(settings), _RUNNER_ALIASES)
    usual = _canonical(DECISION_PROVIDER.read(settings), PROVIDER_ALIASES)
    model = DECISION_MODEL.read(settings) if not provider or name == usual or (is_runner and not usual) else None
    if is_runner:
        model = model or REVIEW_MODEL.read(settings)
    return _choose(Setup(name, settings, root), model, is_runner=is_runner)


def _runner(settings: GitConfig) -> str | None:
    runner = RUNNER.read(settings)
    return runner and _known(runner, RUNNER.key, _RUNNER_ALIASES)


def _canonical(name: str | None, aliases: dict[str, str]) -> str:
    name = (name or "").strip().lower()
    return aliases.get(name, name)


def _known(name: str, source: str, aliases: dict[str, str]) -> str:
    backend = _canonical(name, aliases)
    if backend not in BACKENDS:
        setter = source if source.startswith("--") else f"git config {source}"
        raise VerdictError(
            f"{source} is '{name}', which is no backend", f"{setter} NAME, with one of: {', '.join(BACKENDS)}"
        )
    return backend


def _choose(setup: Setup, model: str | None, *, is_runner: bool) -> Backend:
    if setup.name == "command" and not COMMAND.read(setup.settings):
        raise NoBackend("the command backend has no program to run", "git config agent-verdict.command PROGRAM")
    small = SMALL_MODEL.read(setup.settings) if is_runner else None
    return _Chosen(setup, ModelNames(setup.name, model, small))
