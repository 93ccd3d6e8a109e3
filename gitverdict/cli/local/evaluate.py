"""`evaluate`, `where` and `skills`: questions for the engine."""

from typing import Any

import click

from gitverdict.cli.local import quick_evaluate, quick_skills
from gitverdict.cli.local.engine_options import allow_cloud_options, jsonl_option, model_option, provider_option
from gitverdict.cli.local.quick_engine import command_engine, read_stdin
from gitverdict.cli.local.requests import answer_lines, parse_request
from gitverdict.cli.options import json_option
from gitverdict.cli.output import say_result, tell
from gitverdict.text import decode, one_line

_WHERE_FIELDS = ("n", "options", "instructions", "state")


def _described(options: tuple[str, ...]) -> dict[str, str]:
    return dict(option.partition("=")[::2] for option in options)


@click.command()
@click.argument("state", required=False)
@click.option("--ask", metavar="QUESTION", help="One question about STATE: yes or no, unless it has options or levels.")
@click.option("--option", "options", multiple=True, metavar="LABEL[=WHEN]", help="An option of a choice. Repeat it.")
@click.option("--level", "levels", multiple=True, metavar="TEXT", help="A level of a score, lowest first. Repeat it.")
@provider_option
@model_option
@click.option("--threshold", metavar="P", help="Abstain when the best option's probability is under P.")
@allow_cloud_options
@json_option
@jsonl_option
def evaluate(
    state: str | None,
    ask: str | None,
    options: tuple[str, ...],
    levels: tuple[str, ...],
    as_json: bool,
    jsonl: bool,
    **settings: Any,
) -> int:
    """Answer typed questions about a state.

    \b
    Ask one question about STATE, or about the text on stdin:
      git verdict evaluate 'I was charged twice' --ask 'Which team?' --option billing --option support
    Or give a whole request, on stdin or in place of STATE:
      {"state": ..., "questions": {ID: {"type": "choice"|"score"|"noul", "instructions", "criteria"}}}

    The limits are 32 questions, 64 KB of state, 255 options and 10 levels. An answer's choice is null when the
    options cannot be told apart.
    """
    if options and levels:
        raise click.UsageError("a question has either --option or --level, not both")
    asked = bool(ask or options or levels)
    if jsonl and (asked or state):
        raise click.UsageError("--jsonl reads whole requests from stdin, so it takes no STATE or question")
    request = None
    if asked:
        kind = "choice" if options else "score" if levels else "noul"
        question = {"type": kind, "instructions": ask, "criteria": _described(options) or list(levels) or None}
        text = decode(read_stdin("state", "give it as an argument, or on stdin")) if state is None else state
        request = {"state": text, "questions": {"answer": question}}
    elif state is not None:
        if not state.lstrip().startswith("{"):
            raise click.UsageError("there is no question about that state: add --ask")
        request = parse_request(state.encode("utf-8", "replace"), quick_evaluate.FIELDS)
    return quick_evaluate.report(command_engine(**settings), request, as_json, jsonl)


@click.command()
@click.argument("n", type=int, required=False)
@click.option("--option", "options", multiple=True, metavar="LABEL[=WHEN]", help="An option, in place of N. Repeat it.")
@click.option("--ask", metavar="QUESTION", help="The question that the options answer.")
@click.option("--state", metavar="TEXT", help="What to choose by.")
@provider_option
@allow_cloud_options
@json_option
@jsonl_option
def where(
    n: int | None,
    options: tuple[str, ...],
    ask: str | None,
    state: str | None,
    as_json: bool,
    jsonl: bool,
    **settings: Any,
) -> int:
    """Say how a choice among N options is answered.

    \b
    local       at once, on this machine
    tournament  in rounds, on this machine
    ask         the provider is a cloud, and a person must agree first
    cloud       in one call to the provider

    Given the options, and --state or --ask, it also makes the choice. Without N or options it reads
    {"n"} or {"options", "instructions", "state"} from stdin.
    """
    if (ask or state) and not options:
        raise click.UsageError("there is nothing to choose among: add --option")
    if jsonl and options:
        raise click.UsageError("--jsonl reads whole requests from stdin, so it takes no --option")
    engine = command_engine(**settings)
    if jsonl:
        return answer_lines(engine.where, _WHERE_FIELDS, any_will_do=True)
    if n is None and not options:
        request = parse_request(read_stdin("number", "git verdict where 20"), _WHERE_FIELDS, any_will_do=True)
        route = engine.where(**request)
    else:
        route = engine.where(n, _described(options) or None, ask or "", state)
    for note in route.get("notes", ()):
        tell(f"note: {note}", "warn")
    chosen = route.get("choice") and f"{route['choice']} (confidence {route['confidence']:.2f})"
    choice = [one_line(f"choice: {chosen or 'none'}")] * ("choice" in route)
    say_result(route, as_json, f"{route['mode']}: {route['reason']}", *choice)
    return 0


@click.command()
@click.argument("task", nargs=-1)
@click.option("--catalog", metavar="PATH", help='A JSON list of {"name", "description"}, or a folder of skills.')
@click.option("--limit", type=click.IntRange(1), default=19, show_default=True, help="The most skills to list.")
@model_option
@json_option
@jsonl_option
def skills(
    task: tuple[str, ...], catalog: str | None, limit: int, model: str | None, as_json: bool, jsonl: bool
) -> int:
    """Shortlist the skills for a task, best first.

    Without TASK it reads the task, or {"task": ...}, from stdin. Without --catalog it looks where Claude Code,
    Codex, Gemini CLI and Pi keep skills. A skill that the task names comes first, and the list is empty when
    nothing fits. The task never leaves this machine.
    """
    engine = command_engine(provider="local" if model else None, model=model)
    return quick_skills.report(engine, list(task), catalog, limit, as_json, jsonl)
