"""git verdict triage, run and subagent."""

import sys
from collections.abc import Collection
from typing import Any

import click

from gitverdict.cli.local.requests import answer_lines, parse_request
from gitverdict.cli.options import json_option
from gitverdict.cli.output import say, say_json
from gitverdict.errors import VerdictError
from gitverdict.triage import HARMLESS, Triage, triage_log
from gitverdict.triage import triage as judge_outcome

_TRIAGE_FIELDS = ("command", "exit_code", "stdout", "stderr")
_SUBAGENT_FIELDS = ("status", "output", "error")

jsonl_option = click.option("--jsonl", is_flag=True, help="Answer one JSON request per line of stdin.")


def _request_on_stdin(fields: Collection[str], otherwise: str) -> dict[str, Any]:
    if sys.stdin.isatty():
        raise VerdictError("there is no request on stdin", otherwise)
    try:
        return parse_request(sys.stdin.buffer.read(), fields, any_will_do=True)
    except VerdictError as error:
        raise VerdictError(error.cause, f"{error.next_step}, or: {otherwise}") from None


def _say_headline(answer: Triage, *facts: str) -> None:
    notes = {"retry": "a retry may help", "truncated": "the output is cut off", "destructive": "destructive command"}
    details = [
        *facts,
        f"confidence {answer['confidence']:.2f}",
        *(note for key, note in notes.items() if answer.get(key)),
    ]
    say(f"{answer['label']} ({', '.join(details)})", "good" if answer["label"] in HARMLESS else "bad")


def _say_lines(lines: list[str]) -> None:
    for line in lines:
        say(f"  {line}".rstrip())


@click.command()
@click.argument("log", required=False, type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option("--command", "command_line", metavar="LINE", help="The command that wrote LOG.")
@click.option("--exit-code", type=int, metavar="N", help="Its exit code, if known.")
@json_option
@jsonl_option
def triage(log: str | None, command_line: str | None, exit_code: int | None, as_json: bool, jsonl: bool) -> int:
    """Say why a command failed, which lines show it, and whether a retry can help.

    LOG is a file of any size with the command's output, or - for stdin. With no arguments, stdin holds a JSON object
    with the keys command, exit_code, stdout and stderr. Exits 0 whatever the label.
    """
    if jsonl:
        return answer_lines(judge_outcome, _TRIAGE_FIELDS, any_will_do=True)
    if log is None and command_line is None and exit_code is None:
        answer = judge_outcome(
            **_request_on_stdin(_TRIAGE_FIELDS, "git verdict triage LOG (- for plain text on stdin)")
        )
    else:
        answer = triage_log(command_line or "", exit_code, sys.stdin.buffer if log in (None, "-") else str(log))
    if as_json:
        say_json(answer)
    else:
        _say_headline(answer)
        _say_lines(answer["evidence"])
    return 0


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@json_option
def run(command: tuple[str, ...], as_json: bool) -> int:
    """Run COMMAND and show only what matters: the outcome, the first real error and the last lines.

    Exits with COMMAND's own exit code and names the full log, which is kept for a week. COMMAND is a program and its
    arguments, or one quoted line for the shell. A destructive command is refused with exit code 1, and one
    that the shield cannot parse with 2.
    """
    from gitverdict.triage.run import run as run_command

    result = run_command(command)
    if as_json:
        say_json(result)
        return result["exit_code"]
    _say_headline(result, f"exit {result['exit_code']}")
    if not result["whole"]:
        shown = {line.rstrip() for line in result["tail"]}
        _say_lines([*(line for line in result["evidence"] if line not in shown), "..."])
    _say_lines(result["tail"])
    say(f"full log: {result['log']}", "dim")
    return result["exit_code"]


@click.command()
@click.option("--status", metavar="WORD", help="What the agent's runner reported, such as completed or max_turns.")
@click.option("--output", metavar="TEXT", help="The agent's last message.")
@click.option("--error", metavar="TEXT", help="The runner's error text.")
@json_option
@jsonl_option
def subagent(as_json: bool, jsonl: bool, **given: str | None) -> int:
    """Say whether a subagent answered, came back empty, stopped short or met an infrastructure fault.

    With no options, stdin holds a JSON object with the keys status, output and error. Exits 0 whatever the label.
    """
    from gitverdict.triage.subagent import subagent as judge

    if jsonl:
        return answer_lines(judge, _SUBAGENT_FIELDS, any_will_do=True)
    request = {name: value for name, value in given.items() if value is not None}
    answer = judge(**request or _request_on_stdin(_SUBAGENT_FIELDS, "git verdict subagent --status WORD --output TEXT"))
    if as_json:
        say_json(answer)
    else:
        say(f"{answer['label']}: {answer['reason']}", "good" if answer["label"] == "answered" else "bad")
        if answer["retry"]:
            say("a retry may help")
    return 0
