"""The checks that a shell script runs, and whether each can fail it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gitverdict.checks.settings.tools import command_pattern
from gitverdict.shell.flat import simple_commands, without_comment

_RUNNERS = (
    r"(?:(?:[A-Z_]+=\S*|sudo|time|exec|env|xvfb-run|npx|bunx|uvx|cross-env|timeout \S+|nyc|c8|sh|then|do"
    r"|istanbul (?:cover|test)|if|!|\{|\$[({]\w+[)}]"
    r"|(?:uv|poetry|pdm|pipenv|hatch|pipx|coverage) run|(?:pnpm|npm|yarn|bundle) (?:exec|dlx)"
    r"|--(?:(?:only-|no-)?group|extra|with|from|python|project|directory|package) \S+"
    r"|@?php|python[\d.]*|-\S+) +)*+(?:\S*/|\$\{\w+\})?"
)
_TASK = (
    r"(?:npm|pnpm|yarn|bun|make|just|task|turbo|nx|deno|tox|nox|hatch|poe|rake|mise|composer)(?: +(?:run(?:-script)?"
    r"|task|-\S+))* +"
)
_TASK_NAMES = {
    "type": r"type-?check\S*|(?:[\w-]+:)?(?:types?|type-?check|tsc)|mypy",
    "lint": r"[\w:-]*(?:lint|clippy)[\w:-]*",
    "test": r"[\w:-]*(?:test|e2e)[\w:-]*",
}
_SHRUGS = r"(?:true|:|exit 0|echo\b.*|printf\b.*|/bin/true)\W*"


@dataclass(frozen=True)
class CheckCommand:
    kind: str  # test, lint or type; `other` may run any of them out of our sight
    tool: str
    text: str
    can_fail: bool = True


def commands(script: str, stops_on_error: bool = True) -> Iterator[CheckCommand]:
    # Line by line, so that text which is not quite shell hides no more than its own line.
    lines = [line.strip() for line in script.replace("\\\n", " ").split("\n")]
    lines = [without_comment(line[:2000]).rstrip() for line in lines if line and not line.startswith("#")]
    keeps_status = "$?" in script or "PIPESTATUS" in script
    ends_well = bool(lines) and lines[-1] == "exit 0" and "exit 1" not in script
    ended = False
    for number, line in enumerate(lines, 1):
        if re.match(r"set [+-]\w*e", line):
            stops_on_error = line[4] == "-"
        ended = ended or (
            line == "exit 0" and not any(re.match(r"if |case |\w+\(\)", earlier) for earlier in lines[:number][:50])
        )
        ignored = (
            not stops_on_error and not keeps_status and (ends_well or (number < len(lines) and "set +e" in script))
        )
        line = re.sub(r"^[@+]+(?=\()", "", line)  # make's prefixes, which would start a glob
        for part in () if ended else simple_commands(line, enter="('\"`"):
            start, end = part.words[0].start, part.words[-1].end
            # An operator is the only sign that quotes hold a script.
            if (part.joiner or not part.is_enclosed) and (command := _recognise(line[start:end].strip(" ()@"))):
                rest = line[end:]
                shrugged = re.search(
                    rf"\|\| *{_SHRUGS}$|^ *\|\| *(?:true|:) *\)|; *(?:exit 0|true)\W*$", rest
                ) and not re.search(r"exit [1-9$]|false", rest)
                soft = ignored or bool(shrugged) or bool(re.search(command_pattern("never_fails"), command.text))
                yield CheckCommand(command.kind, command.tool, command.text, not soft)


def _recognise(text: str) -> CheckCommand | None:
    start = re.match(_RUNNERS, text)
    rest = text[start.end() :] if start else text
    if text.startswith("node ") and " --test" in text:
        rest = "node --test"
    for kind in _TASK_NAMES:
        if found := re.match(rf"(?:(?:yarn|pnpm) )?({command_pattern(kind)})(?![\w.-])", rest):
            return (
                None
                if re.search(command_pattern("runs_no_tests"), text)
                else CheckCommand(kind, re.sub(r" \+\S+", "", found[1]), text)
            )
    for kind, names in _TASK_NAMES.items():
        if found := re.match(rf"{_TASK}(?:\S+ +)??({names})(?!\S)", rest):
            return CheckCommand(kind, found[1], text)
    if found := re.match(r"(?:\S+ +)??\./((?:run[_-]?)?tests?(?:[_-]\w+)?)(?!\S)", text):  # a program of tests
        return CheckCommand("test", found[1], text)
    plain = r"\S+ +(?:run +)?(?:install|i|add|build|clean|publish|config|version|audit)\b|npm ci"
    if (
        re.match(rf"{_TASK}|(?:tox|nox|make|run-[sp]|npm-run-all|concurrently)\b|\$[({{]MAKE", rest)
        and not re.match(plain, rest)
    ) or re.match(r"(?:bash +)?(?:\S*\.sh\b|\S*scripts?/|docker.*\b(?:run|exec)\b.*test)", text):
        return CheckCommand("other", rest.partition(" ")[0], text)
    return None
