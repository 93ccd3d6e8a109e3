"""What a command line sets out to do, and whether its exit code can be believed."""

import re
from dataclasses import dataclass

from gitverdict.shell.flat import simple_commands

_READ_AT_MOST = 4000
_SHELLS = {"sh", "bash", "zsh", "dash"}
_LAUNCHERS = {"sudo", "env", "time", "nice", "nohup", "timeout", "xargs", "npx", "bunx", "uvx", "exec", "stdbuf", "{"}
_TWO_WORD_LAUNCHERS = re.compile(r"(?:uv|poetry|pipenv|pdm|hatch) run|(?:pnpm|npm|yarn|bundle) exec|python[\d.]* -m")
_QUIET = re.compile(r" (?:-[a-zA-Z]*q[a-zA-Z]*|--quiet|--noout|-exec|-delete|>\S*)(?: |$)|^sed -i")
_LINE_LIMIT = re.compile(r"(?:head|tail)(?: -n ?| --lines[= ]| -)(\d{1,9})\b|(?:head|tail)$")

# The first that matches the start of "program arguments" wins.
_PURPOSES = {
    "search": r"[efz]?grep|rg|ag|ack|ugrep|pgrep|pidof|git (?:-C \S+ )?grep|hg grep|look",
    "compare": r"z?diff|z?cmp|colordiff|sdiff|diff3|difft|(?:git|hg|svn) diff\S*|\S+diff|comm|\w+sum (?:-c|--check)",
    "find": r"find|fd|fdfind|locate|lsof|fuser|which|whereis|apropos|getent"
    r"|command -v|git (?:ls-\S+|config)|\S+ search",
    "test": r"py\.?test|jest|vitest|mocha|ava|jasmine|rspec|phpunit|[cg]?test|unittest|doctest|nose2|tox|bats|prove"
    r"|tape?|behave|\S+ (?:run |-\S+ )*(?:--)?(?:test|spec|nextest)\S*",
    "lint": r"(?!xmllint)\S*lint\S*|\S*fmt|ruff|flake8|black|isort|prettier|shellcheck|rubocop|biome"
    r"|py(?:code|doc)style|pyflakes|bandit|codespell|typos|cppcheck|clang-(?:format|tidy)|staticcheck|phpcs|perlcritic|luacheck|jshint|sqlfluff"
    r"|standard|pre-commit|\S+ (?:run |-\S+ )*(?:lint|fmt|format|clippy|vet)\S*",
    "compile": r"mypy|pyright|tsc|ty|pyrefly|[gc]\+\+|g?cc|clang\S*|gfortran|rustc|javac|kotlinc|swiftc|ghc|ld"
    r"|(?:go|cargo|dotnet|zig|swift|deno) (?:build\S*|check)",
    "fetch": r"curl|wget|https?|xh|httpx",
    "query": r"psql|mysql|mariadb|sqlite3|duckdb|redis-cli|mongosh|[jy]q|xmllint|mlr|csv\w+",
    "show": r"z?cat|bat|head|tail|less|more|sed|[gm]?awk|cut|sort|uniq|wc|tr|tee|nl|ls|tree|echo|printf|strings|column"
    r"|journalctl|dmesg|ps|man|(?:git|hg|svn) (?:--no-pager )?(?:log|show|blame|status|branch|tag|stash list)|\S+ logs",
    "setup": r"cd|export|set|ulimit|true|:|source|\.|sleep|\}",
}
_PURPOSE = re.compile("|".join(f"(?P<{name}>(?:{pattern})(?: |$))" for name, pattern in _PURPOSES.items()))
# Their output is someone else's text, however alarming.
_RELAYS = {"search", "compare", "find", "show", "setup"}


@dataclass(frozen=True, slots=True)
class Step:
    text: str  # from the program on, without launchers such as sudo or npx
    purpose: str  # a key of _PURPOSES, or "other"
    joiner: str  # the operator before it

    @property
    def program(self) -> str:
        return self.text.partition(" ")[0]


@dataclass(frozen=True, slots=True)
class CommandLine:
    steps: list[Step]

    @property
    def last(self) -> Step:
        return self.steps[-1]

    @property
    def main(self) -> Step:
        """The step that the others prepare for or filter."""
        working = [step for step in self.steps if step.purpose not in _RELAYS]
        seeking = [step for step in self.steps if step.purpose not in ("show", "setup")]
        showing = [step for step in self.steps if step.purpose == "show"]
        return (working or seeking or showing[:1] or self.steps)[-1]

    @property
    def only_relays(self) -> bool:
        return self.main.purpose in _RELAYS

    @property
    def hides_exit_code(self) -> bool:
        """A pipe, `||` or `;` after the real work gives the line another program's exit code."""
        working = [number for number, step in enumerate(self.steps) if step.purpose not in _RELAYS]
        return bool(working) and any(step.joiner != "&&" for step in self.steps[working[0] + 1 :])

    @property
    def is_quiet(self) -> bool:
        """It was told to print nothing, so silence is no empty result."""
        return bool(_QUIET.search(self.main.text))

    @property
    def line_limit(self) -> int | None:
        """How many lines a closing `| head` or `| tail` lets through."""
        limit = _LINE_LIMIT.match(self.last.text) if self.last.joiner.startswith("|") else None
        return int(limit[1] or 10) if limit else None


def _without_launchers(words: list[str]) -> list[str]:
    for number, word in enumerate(words):
        name = word.rpartition("/")[2]
        pairs = (f"{name} {' '.join(words[number + 1 : number + 2])}", f"{words[number - 1].rpartition('/')[2]} {word}")
        launches = name in _LAUNCHERS or any(map(_TWO_WORD_LAUNCHERS.fullmatch, pairs))
        if not launches and not re.match(r"\w+=|-|[\d.]+[smh]?$|\d?>&\d", word):
            return [name, *words[number + 1 :]]
    return []


def _steps(line: str, joiner: str, depth: int) -> list[Step]:
    steps: list[Step] = []
    for number, command in enumerate(simple_commands(line)):
        joiner = command.joiner if number else joiner
        words = _without_launchers([word.redirect + word.text for word in command.words])
        if depth and len(words) > 2 and words[0] in _SHELLS and re.fullmatch(r"-\w*c", words[1]):
            steps += _steps(command.words[2 - len(words)].value or words[2].strip("'\""), joiner, depth - 1)
        elif words:
            purpose = _PURPOSE.match(text := " ".join(words))
            steps.append(Step(text, str(purpose.lastgroup) if purpose else "other", joiner))
        elif depth:  # such as `out=$(make)`
            inner = (line[start:end] for opener, start, end in command.enclosed if opener == "(")
            steps += _steps("\n".join(inner), joiner, depth - 1)
    return steps


def read_command(line: str) -> CommandLine:
    return CommandLine(_steps(line[:_READ_AT_MOST], "", depth=2) or [Step("", "other", "")])
