"""`git verdict evaluate` without click."""

from typing import Any

from gitverdict.cli.local.quick_engine import command_engine, read_stdin, telling_notes
from gitverdict.cli.local.requests import answer_lines, parse_request
from gitverdict.cli.output import say, say_json
from gitverdict.local.answers import Evaluation
from gitverdict.local.engine.core import DecisionEngine
from gitverdict.text import one_line

FIELDS = ("state", "questions")
_EXAMPLE = "git verdict evaluate 'I was charged twice' --ask 'Which team?' --option billing --option support"


def quick(args: list[str]) -> int | None:
    if set(args) - {"--json", "--jsonl"}:
        return None
    return report(command_engine(), None, "--json" in args, "--jsonl" in args)


def report(engine: DecisionEngine, request: dict[str, Any] | None, as_json: bool, jsonl: bool) -> int:
    evaluate = telling_notes(lambda state, questions=None: engine.evaluate(state, questions))
    if jsonl:
        return answer_lines(evaluate, FIELDS)
    answer = evaluate(**(request or parse_request(read_stdin("request on stdin", _EXAMPLE), FIELDS)))
    if as_json:
        say_json(answer)
    else:
        show_evaluation(answer)
    return 0


def show_evaluation(answer: Evaluation) -> None:
    for name, decision in answer["decisions"].items():
        if decision["choice"] is None:
            say(one_line(f"{name}: no answer ({decision['reason']})"), "warn")
        else:
            score = f", score {decision['score']:.2f}" if "score" in decision else ""
            say(one_line(f"{name}: {decision['choice']} (confidence {decision['confidence']:.2f}{score})"), "good")
        likeliest = sorted(decision["distribution"].items(), key=lambda option: -option[1])[:5]
        for label, share in likeliest if decision["model"] else ():
            say(f"  {share:4.0%}  {one_line(label)}")
    say(f"answered by {answer['provider']}: {answer['model']}", "dim")
