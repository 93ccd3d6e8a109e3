"""Follow a command line as a shell would, and collect the rules that it trips."""

from __future__ import annotations

import re
from collections import ChainMap

from gitverdict.shell.nodes import Command, Expansion, Word
from gitverdict.shell.syntax import MAX_DEPTH, LimitError, parse
from gitverdict.shield.calls import ELSEWHERE, UNKNOWN, Call, Hit, Script, Shell, is_assignment
from gitverdict.shield.families.files import redirected
from gitverdict.shield.printing import printed_by
from gitverdict.shield.programs import effects_of

MAX_LENGTH = 1_000_000
# Variables and wrappers can multiply the text, so all the work on one command line draws on a single budget.
_BUDGET = 8 * MAX_LENGTH
_COST_OF_A_CALL = 400
_DECLARERS = ("export", "declare", "local", "readonly", "typeset")
# `eval "$(pyenv init -)"` and its like print settings for the shell.
_PRINTS_SETTINGS = r"(?!.*(curl|wget)).*\b(init|env|shellenv|hook|activate|completions?|ssh-agent|dircolors|export)\b"


def scan(text: str) -> tuple[list[Hit], str]:
    """The tripped rules in order, and why part of the text could not be judged, or ""."""
    walk = _Walk()
    try:
        if len(text) > MAX_LENGTH:
            raise LimitError(f"it is longer than {MAX_LENGTH:,} characters")
        shell = Shell(ChainMap({"HOME": "~", "IFS": " "}), "", {})
        walk.follow(Script(text.removeprefix("\ufeff").replace("\0", ""), "", shell), 0)
    except LimitError as error:
        walk.problem = str(error)
    # Which assignment a branch would reach is a guess, and too weak a ground for allowing a path.
    return [Hit(hit.rule) for hit in walk.hits] if walk.guessed else walk.hits, walk.problem


class _Walk:
    def __init__(self) -> None:
        self.hits: list[Hit] = []
        self.problem = ""
        self.budget = _BUDGET
        self.guessed = False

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
        elif re.fullmatch(UNKNOWN + r"\S*+\s*+", effect.text):
            if not re.match(_PRINTS_SETTINGS, effect.text):
                self.problem = self.problem or "a shell is given text that is only known when it runs"
        else:
            self.spend(_COST_OF_A_CALL + len(effect.text))
            commands, problem = parse(effect.text, depth)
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
        assigned, argv = self.expanded(command.words, shell, depth)
        targets = [(operator, self.text(word, shell, depth)) for operator, word in command.redirects]
        for operator, target in targets:
            stdin = target if operator in ("<<", "<<<") else shell.read(target) if operator == "<" else stdin
        if not argv or argv[0] in _DECLARERS:
            shell.variables.update(assigned)
        call = Call(argv, stdin, shell.child(assigned) if assigned else shell)
        if command.body:
            printed = self.commands(command.body, stdin, shell.child() if command.subshell else shell, depth + 1)
        else:
            self.follow(call, depth)
            _remember(call)
            printed = printed_by(call)
        for operator, target in targets:
            if ">" in operator and not (operator == ">&" and (target.isdigit() or target == "-")):
                self.spend(_COST_OF_A_CALL + len(printed) + len(shell.read(target)) + len(argv))
                self.hits += redirected(call, operator, target, printed)
                shell.write(target, shell.read(target) * (">>" in operator) + printed)
        return printed

    def expanded(self, words: list[Word], shell: Shell, depth: int) -> tuple[dict[str, str], list[str]]:
        """A command's assignments and its arguments."""
        assigned: dict[str, str] = {}
        argv: list[str] = []
        for word in words:
            sets = isinstance(first := (word or [""])[0], str) and is_assignment(first)
            if sets and (not argv or argv[0] in _DECLARERS):
                name, _, value = self.text(word, shell, depth).partition("=")
                assigned[name.rstrip("+")] = value
            else:
                argv += self.fields(word, shell, depth)
        if argv and (alias := shell.variables.get(f"alias {argv[0]}")):
            argv[:1] = alias.split()
        return assigned, argv

    def text(self, word: Word, shell: Shell, depth: int) -> str:
        return "".join(part if isinstance(part, str) else self.value(part, shell, depth) for part in word)

    def fields(self, word: Word, shell: Shell, depth: int) -> list[str]:
        """The arguments that one word becomes."""
        if not any(isinstance(part, Expansion) and part.splits for part in word):
            return [self.text(word, shell, depth)] if word else []
        # Only an unquoted value's own blanks part it, and NUL can mark them since no argument holds one.
        pieces = (
            re.sub(r"\s", "\0", self.value(part, shell, depth))
            if isinstance(part, Expansion) and part.splits
            else self.text([part], shell, depth)
            for part in word
        )
        return [field for field in "".join(pieces).split("\0") if field]

    def value(self, expansion: Expansion, shell: Shell, depth: int) -> str:
        if expansion.name in ("", "<"):
            value = self.commands(expansion.commands, "", shell.child(), depth + 1).rstrip("\n")
        else:
            fallback = self.text(expansion.inner, shell, depth + 1)
            guess = UNKNOWN + (fallback if re.fullmatch(r"[\w./-]+", fallback) else expansion.name)
            value = shell.variables.get(expansion.name, guess)
            self.guessed |= value not in (guess, "~")
        if expansion.name == "<":
            value, text = f"/dev/fd/{len(shell.files)}", value
            shell.write(value, text)
        self.spend(len(value))
        return value


def _remember(call: Call) -> None:
    """The commands that change what later ones mean."""
    shell, args = call.shell, call.args
    if call.program in ("cd", "pushd", "popd"):
        shell.folder = shell.path(args[-1] if args and not args[-1].startswith("-") else ELSEWHERE)
    elif call.program == "for" and args:
        shell.variables[args[0]] = UNKNOWN + ",".join(" ".join(args[2:]).split())
    elif call.program == "read" and args:
        shell.variables[args[-1]] = UNKNOWN + ",".join(call.stdin.split())
    elif call.program == "unset":
        shell.variables.update(dict.fromkeys(args, ""))
    elif call.program == "alias":
        shell.variables.update({f"alias {arg}".partition("=")[0]: arg.partition("=")[2] for arg in args})
    elif call.program == "tee" and args:
        shell.write(args[-1], call.stdin)
