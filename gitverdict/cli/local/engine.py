"""`git verdict engine ...`"""

import os
import sys
from typing import Any

import click

from gitverdict.cli.local.engine_options import allow_cloud_options, cloud_calls_option, model_option, provider_option
from gitverdict.cli.local.quick_engine import command_engine
from gitverdict.cli.local.quick_evaluate import show_evaluation
from gitverdict.cli.options import json_option
from gitverdict.cli.output import say, say_json, say_result, tell
from gitverdict.errors import VerdictError
from gitverdict.local.encoders.store import BUNDLES
from gitverdict.local.engine import control, health, inspection
from gitverdict.local.engine.consent import Consent, ConsentNeeded
from gitverdict.local.engine.core import DecisionEngine
from gitverdict.local.evaluate import labelled
from gitverdict.local.evaluate.calibration import forget_fits
from gitverdict.local.settings import SECTION, EngineSettings, read_settings, write_settings
from gitverdict.settings.kinds import as_text
from gitverdict.settings.table import CLOUD_PROVIDERS
from gitverdict.system.extras import require_extra
from gitverdict.text import counted


@click.group(invoke_without_command=True)
@click.pass_context
def engine(context: click.Context) -> None:
    """Manage the local models and their daemon.

    Nothing here is required: models come on first use, and commands work without the daemon.
    """
    if context.invoked_subcommand is None:
        say(context.get_help())


def _model_lines(models: dict[str, dict[str, str | None]]) -> list[str]:
    return [
        f"{role:13}{'on disk' if model['path'] else 'absent':9}{model['repository']}" for role, model in models.items()
    ]


def _setting_lines(settings: dict[str, Any]) -> list[str]:
    return [f"{name:13}{as_text(value)}".rstrip() for name, value in settings.items()]


def _consent_words(daemon: dict[str, Any]) -> str:
    cloud = daemon["cloud_consent"]
    return f", may call {cloud} ({counted(daemon['cloud_calls_left'], 'call')} left)" if cloud else ""


@engine.command()
@click.argument("models", nargs=-1, type=click.Choice(list(BUNDLES), case_sensitive=False))
@json_option
def init(models: tuple[str, ...], as_json: bool) -> None:
    """Report the hardware, download models, and time a decision.

    It fetches the provider's own model, and those named. `all` is what the default settings may use (1.4 GB),
    `accurate` is the accurate tier (1.9 GB), and `laya` is 1.7 GB.
    """
    found = DecisionEngine().initialize(models)
    hardware, taken = found["hardware"], found["decision_milliseconds"]
    say_result(
        found,
        as_json,
        f"{'hardware':13}{hardware['system']}, {counted(hardware['cores'], 'core')}, {hardware['memory_gib']} GiB",
        f"{'device':13}{found['device']} (available: {', '.join(hardware['devices'])})",
        *_model_lines(found["models"]),
        f"ready: {found['provider']}"
        + (f" makes a decision in {taken} ms" if taken is not None else " is not called without consent"),
    )


@engine.command()
@click.option(
    "--allow-cloud", is_flag=True, help="Agree that the cloud provider now set is used while this daemon runs."
)
@cloud_calls_option
@json_option
def start(allow_cloud: bool, cloud_calls: int, as_json: bool) -> None:
    """Start the daemon, which keeps the models warm until it is idle."""
    daemon = control.start_daemon(read_settings(), allow_cloud=allow_cloud, cloud_calls=cloud_calls)
    state = "started" if daemon["started"] else "is already running"
    say_result(daemon, as_json, f"the daemon {state} (pid {daemon['pid']}){_consent_words(daemon)}")


def _print_ended(ended: dict[str, bool], as_json: bool) -> None:
    say_result(ended, as_json, "the daemon stopped" if ended["stopped"] else "the daemon was not running")


@engine.command()
@json_option
def stop(as_json: bool) -> None:
    """Let the daemon finish its requests and exit."""
    _print_ended(control.stop_daemon(), as_json)


@engine.command()
@click.option("--force", is_flag=True, help="Use SIGKILL, not SIGTERM.")
@json_option
def kill(force: bool, as_json: bool) -> None:
    """End a daemon that no longer answers."""
    _print_ended(control.kill_daemon(force=force), as_json)


@engine.command()
@json_option
def status(as_json: bool) -> None:
    """Show the daemon, the settings, the models on disk and which keys are set."""
    found = inspection.status(read_settings())
    running = "not running"
    if daemon := found["daemon"]:
        running = (
            f"running (pid {daemon['pid']}), {counted(daemon['requests'], 'request')} in {daemon['uptime_seconds']} s"
        )
        running += _consent_words(daemon)
    say_result(
        found,
        as_json,
        f"{'daemon':13}{running}",
        *_setting_lines(found["settings"]),
        *_model_lines(found["models"]),
        f"{'keys':13}{', '.join(name for name, is_set in found['keys'].items() if is_set) or 'none'}",
        f"{'calibrated':13}{', '.join(found['calibrated']) or 'as shipped'}",
    )
    if not found["runtime_installed"]:
        tell("note: the local models need onnxruntime, which is not installed; see: git verdict engine init", "warn")


@engine.command()
@json_option
def doctor(as_json: bool) -> int:
    """Check the settings, the model or key, the calibration and the daemon. Exits 1 on a problem.

    It works in any folder, downloads nothing and calls no cloud.
    """
    found = health.doctor()
    lines = [
        f"ok       {check['name']}: {check['detail']}"
        if check["ok"]
        else f"PROBLEM  {check['name']}: {check['detail']}\n         next: {check['next']}"
        for check in found["checks"]
    ]
    say_result(found, as_json, *lines)
    return 0 if found["healthy"] else 1


@engine.command()
@provider_option
@model_option
@allow_cloud_options
@json_option
def test(as_json: bool, **settings: Any) -> int:
    """Ask one question whose answer is known. Exits 1 on a wrong answer."""
    result = command_engine(**settings).test()
    if as_json:
        say_json(result)
    else:
        show_evaluation(result)  # type: ignore[arg-type]
        say(f"{'passed' if result['passed'] else 'failed'} in {result['milliseconds']} ms")
    if not result["passed"]:
        tell("next: the answer should be billing; look over the settings with: git verdict engine status")
    return 0 if result["passed"] else 1


@engine.command()
@click.argument(
    "name", required=False, type=click.Choice(EngineSettings._fields, case_sensitive=False), metavar="[NAME]"
)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Return NAME to its default.")
@json_option
def config(name: str | None, value: str | None, unset: bool, as_json: bool) -> None:
    """Show the settings, or save one in your git config.

    \b
    provider   local, laya, typesafe or openrouter
    model      auto, accurate, base or multilingual; for a cloud, its model's id
    device     cpu, cuda, coreml or auto
    threshold  abstain when the best option's probability is lower
    margin     abstain when it leads the next by less
    download   false: never fetch a model unasked
    folder     read the models from this folder alone
    idle       seconds without a request before the daemon exits
    """
    if unset and (name is None or value is not None):
        raise click.UsageError("--unset takes a NAME and no VALUE")
    settings = write_settings({name: value}) if name and (unset or value is not None) else read_settings()
    if name and value is not None and getattr(settings.changed({name: value}), name) != getattr(settings, name):
        tell(f"note: this repository overrides that; to undo it: git config --unset {SECTION}.{name}", "warn")
    shown = {key: setting for key, setting in settings._asdict().items() if name in (None, key)}
    say_result(shown, as_json, *_setting_lines(shown))


def _require_a_call_for_each_row(answering: DecisionEngine, file: str) -> None:
    """Running out half way would lose answers that were paid for."""
    with open(file, "rb") as lines:
        rows = sum(1 for line in lines if line.strip())
    if rows > (calls := answering.consent.left(answering.settings.provider)):
        raise ConsentNeeded(
            f"{file} has {rows:,} rows, and a person has agreed to {counted(calls, 'call')}; nothing was sent",
            f"a person adds --cloud-calls {rows}",
        )


@engine.command()
@click.argument("file", required=False)
@click.option("--reset", is_flag=True, help="Forget your calibration.")
@provider_option
@model_option
@allow_cloud_options
@json_option
def calibrate(file: str | None, reset: bool, as_json: bool, **settings: Any) -> None:
    """Fit the confidences to your own labelled rows.

    FILE has one request a line, with the right answers added: {"state", "questions", "expected": {ID: ANSWER}}.
    Each type of question needs at least 20.
    """
    if reset == (file is not None):
        raise VerdictError("give either a file of labelled rows or --reset", "git verdict engine calibrate rows.jsonl")
    if file is None:
        forget_fits()
        say_result({"fits": {}}, as_json, "the calibration is as shipped")
        return
    answering = command_engine(**settings)
    if answering.allow_cloud and os.path.isfile(file):
        _require_a_call_for_each_row(answering, file)
    fitted = labelled.calibrate(answering.leanings, file)
    for note in fitted["notes"]:
        tell(f"note: {note}", "warn")
    lines = [
        f"{key}: {counted(fit['rows'], 'row')}, accuracy {fit['accuracy_before']:.2f} -> {fit['accuracy']:.2f}, "
        f"calibration error {fit['error_before']:.3f} -> {fit['error']:.3f}"
        for key, fit in fitted["fits"].items()
    ]
    say_result(fitted, as_json, *lines, f"saved in {fitted['path']}")


@engine.command()
@allow_cloud_options
def panel(allow_cloud: bool, cloud_calls: int) -> None:
    """Choose the provider, model, device and thresholds on one screen, and try a question."""
    require_extra("panel")
    if not sys.stdin.isatty() or not sys.stdout.isatty():
        raise VerdictError("the panel needs a terminal", "git verdict engine config")
    from gitverdict.cli.local.panel import Panel

    Panel(Consent(CLOUD_PROVIDERS if allow_cloud else (), cloud_calls)).run()
