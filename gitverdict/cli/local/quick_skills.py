"""`git verdict skills` without click."""

import re

from gitverdict.cli.local.quick_engine import command_engine, read_stdin, telling_notes
from gitverdict.cli.local.requests import answer_lines, parse_request
from gitverdict.cli.output import say, say_json, tell
from gitverdict.errors import VerdictError
from gitverdict.local.engine.core import DecisionEngine
from gitverdict.text import decode, one_line, shortened

FIELDS = ("task", "catalog", "limit")
_DESCRIPTION_WIDTH = 80


def quick(args: list[str]) -> int | None:
    options: dict[str, str] = {}
    words = []
    rest = iter(args)
    for arg in rest:
        if not arg.startswith("-"):
            words.append(arg)
        elif arg in ("--json", "--jsonl"):
            options[arg] = ""
        elif arg in ("--catalog", "--limit") and (value := next(rest, "")):
            options[arg] = value
        else:
            return None
    catalog, limit = options.get("--catalog"), options.get("--limit", "19")
    if not re.fullmatch(r"[1-9][0-9]{0,5}", limit):
        return None
    return report(command_engine(), words, catalog, int(limit), "--json" in options, "--jsonl" in options)


def report(
    engine: DecisionEngine, words: list[str], catalog: str | None, limit: int, as_json: bool, jsonl: bool
) -> int:
    skills = telling_notes(lambda task, catalog=catalog, limit=limit: engine.skills(task, catalog, limit))
    if jsonl:
        if words:
            raise VerdictError(
                "--jsonl reads the tasks from stdin, but one was given as an argument", "leave one of them out"
            )
        return answer_lines(skills, FIELDS)
    if words:
        answer = skills(task=" ".join(words))
    else:
        data = read_stdin("task", "git verdict skills 'WHAT YOU WANT TO DO'")
        is_request = re.match(r'\s*\{\s*"', decode(data))
        answer = skills(**parse_request(data, FIELDS)) if is_request else skills(task=decode(data))
    if as_json:
        say_json(answer)
        return 0
    width = max((len(skill["name"]) for skill in answer["shortlist"]), default=0)
    for skill in answer["shortlist"]:
        about = shortened(one_line(skill["description"]), _DESCRIPTION_WIDTH)
        say(f"{skill['score']:5.2f}  {one_line(skill['name']):{width}}  {about}".rstrip())
    if not answer["shortlist"]:
        tell("no skill fits this task")
    return 0
