"""The engine's control panel, a Textual screen."""

from collections.abc import Callable
from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.containers import Grid, Horizontal, VerticalScroll
from textual.widgets import Button, Footer, Input, Label, Select, Static

from gitverdict.errors import VerdictError
from gitverdict.local.engine import control, inspection
from gitverdict.local.engine.consent import Consent
from gitverdict.local.engine.core import DecisionEngine
from gitverdict.local.engine.setup import SAMPLE_STATE
from gitverdict.local.settings import read_settings, write_settings
from gitverdict.settings.table import DEVICE, PROVIDER
from gitverdict.text import printable

_LISTS = {"provider": PROVIDER.choices, "device": DEVICE.choices}
_TYPED = ("model", "threshold", "margin")
_BAR_WIDTH = 30
_ACTIONS = [
    ("ctrl+t", "try", "Try"),
    ("ctrl+s", "save", "Save settings"),
    ("ctrl+r", "daemon", "Start or stop the daemon"),
]


class Panel(App[None]):
    TITLE = "gitverdict engine"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [*_ACTIONS, ("escape", "quit", "Quit")]
    CSS = """
    Grid { grid-size: 2; grid-columns: 12 1fr; grid-rows: 1; height: auto; border: round $primary; padding: 0 1; }
    Horizontal { height: 1; margin: 0 1; }
    Button { margin-right: 2; }
    #status, #result { margin: 0 1; }
    #result { margin-top: 1; }
    """

    def __init__(self, consent: Consent | None = None) -> None:
        super().__init__()
        self._consent = consent or Consent()
        self._saved = read_settings()
        self._provider = self._saved.provider

    def compose(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(id="status", markup=False)
            with Grid() as settings:
                settings.border_title = "Settings"
                for name, allowed in _LISTS.items():
                    yield Label(name)
                    yield Select.from_values(
                        allowed, value=getattr(self._saved, name), allow_blank=False, id=name, compact=True
                    )
                for name in _TYPED:
                    yield Label(name)
                    yield Input(str(getattr(self._saved, name)), id=name, compact=True)
            with Grid() as trial:
                trial.border_title = "A question to try"
                for name, text in (
                    ("state", SAMPLE_STATE),
                    ("question", "Which team?"),
                    ("options", "billing, sales, support"),
                ):
                    yield Label(name)
                    yield Input(text, placeholder="none: yes or no" * (name == "options"), id=name, compact=True)
            with Horizontal():
                for _, action, label in _ACTIONS:
                    yield Button(label, id=action, action=f"app.{action}", compact=True, variant="primary")
            yield Static(id="result", markup=False)
        yield Footer()

    def on_mount(self) -> None:
        self._in_background(lambda: "")

    def on_input_submitted(self) -> None:
        self.action_try()

    def on_select_changed(self, event: Select.Changed) -> None:
        if event.select.id == "provider" and event.value != self._provider:
            self._provider = str(event.value)
            self.query_one("#model", Input).value = "auto"

    def _typed(self, name: str) -> str:
        return self.query_one(f"#{name}", Input).value

    def _chosen(self) -> dict[str, Any]:
        chosen: dict[str, object] = {name: self.query_one(f"#{name}", Select).value for name in _LISTS}
        return chosen | {name: self._typed(name) for name in _TYPED}

    def action_try(self) -> None:
        chosen, state = self._chosen(), self._typed("state")
        options = [option.strip() for option in self._typed("options").split(",") if option.strip()]
        question = {
            "type": "choice" if options else "noul",
            "instructions": self._typed("question"),
            "criteria": options,
        }

        def ask() -> str:
            engine = DecisionEngine(allow_cloud=self._consent, use_daemon=True, **chosen)
            answer = engine.evaluate(state, {"trial": question})
            decision = answer["decisions"]["trial"]
            likeliest = sorted(decision["distribution"].items(), key=lambda option: -option[1])[:8]
            bars = [
                f"{'█' * round(share * _BAR_WIDTH):{_BAR_WIDTH}} {share:4.0%}  {label}" for label, share in likeliest
            ]
            verdict = decision["choice"] or f"no answer: {decision['reason']}"
            return "\n".join([f"{verdict} ({answer['model']})", *bars, *answer["notes"]])

        self._in_background(ask)

    def action_save(self) -> None:
        chosen = self._chosen()

        def save() -> str:
            self._saved = write_settings(chosen)
            return "saved in your git config"

        self._in_background(save)

    def action_daemon(self) -> None:
        def switch() -> str:
            if control.is_running():
                control.stop_daemon()
                return "the daemon stopped"
            control.start_daemon(self._saved)
            return "the daemon started"

        self._in_background(switch)

    def _in_background(self, job: Callable[[], str]) -> None:
        def work() -> None:
            try:
                result = job()
                self.call_from_thread(self._show, "status", self._status_line())
            except (VerdictError, OSError) as error:
                result = f"error: {error}"
            self.call_from_thread(self._show, "result", result)

        self._show("result", "working; a model's first use downloads it")
        self.run_worker(work, thread=True)

    def _status_line(self) -> str:
        found = inspection.status(self._saved)
        on_disk = ", ".join(role for role, model in found["models"].items() if model["path"]) or "none"
        return (
            f"daemon: {'running' if found['running'] else 'not running'}   models on disk: {on_disk}   "
            f"cloud: {'allowed' if any(map(self._consent.left, self._consent.providers)) else 'not allowed'}"
        )

    def _show(self, name: str, text: str) -> None:
        self.query_one(f"#{name}", Static).update(printable(text))
