"""The checks that a shell script runs, and whether each can fail it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gitverdict.shell.flat import simple_commands, without_comment

_RUNNERS = (
    r"(?:(?:[A-Z_]+=\S*|sudo|time|exec|env|xvfb-run|npx|bunx|uvx|cross-env|timeout \S+|nyc|c8|sh|then|do"
    r"|if|!|\{|\$[({]\w+[)}]"
    r"|(?:uv|poetry|pdm|pipenv|hatch|pipx|coverage) run|(?:pnpm|npm|yarn) (?:exec|dlx)|python[\d.]*|-\S+) +)*+(?:\S*/)?"
)
_TASK = (
    r"(?:npm|pnpm|yarn|bun|make|just|task|turbo|nx|deno|tox|nox|hatch|poe|rake|mise)(?: +(?:run(?:-script)?"
    r"|task|-\S+))* +"
)
_TOOLS = {
    "test": r"pytest|py\.test|unittest|jest|vitest|mocha|ava|tap|karma|playwright test|cypress run|node --test"
    r"|(?:go|deno) test"
    r"|gotestsum|(?:cargo|cross)(?: \+\S+)? (?:test|nextest|tarpaulin|llvm-cov)|manage\.py test"
    r"|(?:react-scripts|ng|dotnet) test"
    r"|mvnw?(?= .*\b(?:test|verify|install|package)\b)|gradlew?(?= .*\b(?:test|check|build)\b)|rspec|phpunit|ctest",
    "lint": r"ruff(?! format)|flake8|pylint|eslint|oxlint|biome|stylelint|golangci-lint|go vet|staticcheck"
    r"|shellcheck|bandit"
    r"|cargo(?: \+\S+)? clippy|(?:pre-commit|prek) run|deno lint|next lint|rubocop|lint-staged",
    "type": r"mypy|(?:based)?pyright|ty check|pyrefly|(?:vue-)?tsc|tsgo",
}
_TASK_NAMES = {
    "test": r"[\w:-]*(?:test|e2e)[\w:-]*",
    "lint": r"[\w:-]*(?:lint|clippy)[\w:-]*",
    "type": r"type-?check\S*|types|mypy",
}
_RUNS_NO_TESTS = (
    r"-DskipTests(?!=false)|-Dmaven\.test\.skip(?!=false)|(?:-x|--exclude-task) test\b|--no-run\b"
    r"|--co(?:llect-only)?\b|--listTests|-run[ =]\W*\^\$"
)
_NEVER_FAILS = (
    r"--exit-zero|--issues-exit-code[= ]0|-Dmaven\.test\.failure\.ignore(?!=false)"
    r"|-DtestFailureIgnore(?!=false)|--fail-never| -fn\b"
)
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
                shrugged = re.search(rf"\|\| *{_SHRUGS}$|; *(?:exit 0|true)\W*$", rest) and not re.search(
                    r"exit [1-9$]|false", rest
                )
                soft = ignored or bool(shrugged) or bool(re.search(_NEVER_FAILS, command.text))
                yield CheckCommand(command.kind, command.tool, command.text, not soft)


def _recognise(text: str) -> CheckCommand | None:
    start = re.match(_RUNNERS, text)
    rest = text[start.end() :] if start else text
    if text.startswith("node ") and " --test" in text:
        rest = "node --test"
    for kind, tools in _TOOLS.items():
        if found := re.match(rf"(?:(?:yarn|pnpm) )?({tools})(?![\w.-])", rest):
            return (
                None if re.search(_RUNS_NO_TESTS, text) else CheckCommand(kind, re.sub(r" \+\S+", "", found[1]), text)
            )
    for kind, names in _TASK_NAMES.items():
        if found := re.match(rf"{_TASK}(?:\S+ +)??({names})(?!\S)", rest):
            return CheckCommand(kind, found[1], text)
    plain = r"\S+ +(?:run +)?(?:install|i|add|build|clean|publish|config|version|audit)\b|npm ci"
    if (
        re.match(rf"{_TASK}|(?:tox|nox|make|run-[sp]|npm-run-all|concurrently)\b|\$[({{]MAKE", rest)
        and not re.match(plain, rest)
    ) or re.match(r"(?:bash +)?(?:\S*\.sh\b|\S*scripts?/|docker.*\b(?:run|exec)\b.*test)", text):
        return CheckCommand("other", rest.partition(" ")[0], text)
    return None
