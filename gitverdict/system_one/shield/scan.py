"""Follow a command line as a shell would, and collect the rules that it trips."""

from __future__ import annotations

import re
from collections import ChainMap

from gitverdict.system_one.shield.calls import UNKNOWN, Call, Hit, Script, Shell, is_assignment
from gitverdict.system_one.shield.families.files import redirected
from gitverdict.system_one.shield.printing import printed_by
from gitverdict.system_one.shield.programs import effects_of
from gitverdict.system_one.shield.syntax import MAX_DEPTH, Command, Expansion, LimitError, Word, parse

MAX_LENGTH = 1_000_000
# Variables and wrappers can multiply the text, so all the work on one command line draws on a single budget.
_BUDGET = 8 * MAX_LENGTH
_COST_OF_A_CALL = 400
_DECLARERS = ("export", "declare", "local", "readonly", "typeset")
# `eval "$(pyenv init -)"` and its like print settings for the shell.
_PRINTS_SETTINGS = r"\b(init|env|shellenv|hook|activate|completions?|ssh-agent|dircolors|export)\b"


def scan(text: str) -> tuple[list[Hit], str]:
    """The tripped rules in order, and why part of the text could not be judged, or ""."""
    walk = _Walk()
    try:
        if len(text) > MAX_LENGTH:
            raise LimitError(f"it is longer than {MAX_LENGTH:,} characters")
        walk.follow(Script(text.removeprefix("\ufeff").replace("\0", ""), "", Shell(ChainMap({"HOME": "~"}))), 0)
    except LimitError as error:
        walk.problem = str(error)
    return walk.hits, walk.problem


class _Walk:
    def __init__(self) -> None:
        self.hits: list[Hit] = []
        self.problem = ""
        self.budget = _BUDGET

    def spend(self, cost: int) -> None:
        self.budget -= cost
        if self.budget < 0:
            raise LimitError("it expands to more than the shield reads")

    def follow(self, effect: Hit | Call | Script, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise LimitError(f"it nests more than {MAX_DEPTH} levels deep")
        if isinstance(effect, Hit):
            self.hits.append(effect)
        elif isinstance(effect, Call):
            self.spend(_COST_OF_A_CALL + len(effect.stdin) + sum(len(word) + 20 for word in effect.argv))
            for inner in effects_of(effect):
                self.follow(inner, depth + 1)
        else:
            self.spend(_COST_OF_A_CALL + len(effect.text))
            commands, problem = parse(effect.text, depth)
            if re.fullmatch(UNKNOWN + r"\S*\s*", effect.text) and not re.search(_PRINTS_SETTINGS, effect.text):
                problem = "a shell is given text that is only known when it runs"
            self.problem = self.problem or problem
            self.commands(commands, effect.stdin, effect.shell, depth + 1)

    def commands(self, commands: list[Command], stdin: str, shell: Shell, depth: int) -> str:
        """Follow each command, and return what they would print."""
        printed: list[str] = []
        for command in commands:
            fed = printed.pop() if command.piped and printed else stdin
            printed.append(self.command(command, fed, shell, depth))
            self.spend(len(printed[-1]))
        return "".join(printed)

    def command(self, command: Command, stdin: str, shell: Shell, depth: int) -> str:
        assigned: dict[str, str] = {}
        argv: list[str] = []
        for word in command.words:
            sets = isinstance(first := (word or [""])[0], str) and is_assignment(first)
            if sets and (not argv or argv[0] in _DECLARERS):
                name, _, value = self.text(word, shell, depth).partition("=")
                assigned[name.rstrip("+")] = value
            else:
                argv += self.fields(word, shell, depth)
        written = []
        for operator, word in command.redirects:
            target = self.text(word, shell, depth)
            if operator in ("<<", "<<<") or (operator == "<" and "\n" in target):
                stdin = target
            elif operator == "<":
                stdin = ""
            elif not (target.isdigit() or target == "-"):
                written.append((operator, target))
        if command.body:
            printed = self.commands(command.body, stdin, shell.child() if command.subshell else shell, depth + 1)
        else:
            if not argv or argv[0] in _DECLARERS:
                shell.variables.update(assigned)
            _remember(argv, stdin, shell)
            call = Call(argv, stdin, shell.child(assigned) if assigned else shell)
            self.follow(call, depth)
            printed = printed_by(call)
        for operator, target in written:
            self.spend(_COST_OF_A_CALL + len(shell.folder))
            self.hits += redirected(operator, shell.path(target), printed)
        return printed

    def text(self, word: Word, shell: Shell, depth: int) -> str:
        return "".join(part if isinstance(part, str) else self.value(part, shell, depth) for part in word)

    def fields(self, word: Word, shell: Shell, depth: int) -> list[str]:
        """The arguments that one word becomes."""
        text = self.text(word, shell, depth)
        if any(isinstance(part, Expansion) and (not part.quoted or part.name == "@") for part in word):
            return text.split()
        if len(word) == 1 and "," in text and len(text) < 500 and (braces := re.search(r"\{([^{}]*,[^{}]*)\}", text)):
            return [text[: braces.start()] + item + text[braces.end() :] for item in braces[1].split(",")]
        return [text] if word else []

    def value(self, expansion: Expansion, shell: Shell, depth: int) -> str:
        if expansion.name:
            fallback = self.text(expansion.inner, shell, depth + 1)
            guess = UNKNOWN + (fallback if re.fullmatch(r"[\w./-]+", fallback) else expansion.name)
            value = shell.variables.get(expansion.name, guess)
        else:
            value = self.commands(expansion.commands, "", shell.child(), depth + 1).rstrip("\n")
        self.spend(len(value))
        return value


def _remember(argv: list[str], stdin: str, shell: Shell) -> None:
    """The builtins that change what later commands mean."""
    if argv[:1] in (["cd"], ["pushd"], ["popd"]):
        target = argv[-1] if len(argv) > 1 and not argv[-1].startswith("-") else UNKNOWN
        shell.folder = shell.path(target)[-1000:]
    elif argv[:1] == ["for"] and len(argv) > 2:
        shell.variables[argv[1]] = UNKNOWN + ",".join(argv[3:]).replace(" ", ",")
    elif argv[:1] == ["read"]:
        shell.variables[argv[-1]] = UNKNOWN + ",".join(stdin.split())
    elif argv[:1] == ["unset"]:
        shell.variables.update(dict.fromkeys(argv[1:], ""))
