"""Follow a command line as a shell would, and collect the rules that it trips."""

from __future__ import annotations

import re
from collections import ChainMap

from gitverdict.shell.nodes import Command, Expansion, Word
from gitverdict.shell.syntax import MAX_DEPTH, LimitError, parse
from gitverdict.shield import course
from gitverdict.shield.calls import ELSEWHERE, UNKNOWN, Call, Hit, Script, Shell, Stake, is_assignment
from gitverdict.shield.families.files import redirected
from gitverdict.shield.printing import printed_by
from gitverdict.shield.programs import effects_of
from gitverdict.shield.temporary import OwnFolders

MAX_LENGTH = 1_000_000
# Variables and wrappers can multiply the text, so all the work on one command line draws on a single budget.
_BUDGET = 8 * MAX_LENGTH
_COST_OF_A_CALL = 400
_CHANGERS = ("cd", "pushd", "popd", "unset", "read")
_EDITS = tuple("%#/:^,+[")  # as in ${path%/*}
_DECLARERS = ("export", "declare", "local", "readonly", "typeset")
# `eval "$(pyenv init -)"` and its like print settings for the shell.
_PRINTS_SETTINGS = r"(?!.*(curl|wget)).*\b(init|env|shellenv|hook|activate|completions?|ssh-agent|dircolors|export)\b"


def scan(text: str, *, can_look: bool = False) -> tuple[list[Hit], str]:
    """The tripped rules in order, and why part of the text could not be judged, or ""."""
    walk = _Walk(OwnFolders(can_look))
    try:
        if len(text) > MAX_LENGTH:
            raise LimitError(f"it is longer than {MAX_LENGTH:,} characters")
        shell = Shell(ChainMap({"HOME": "~", "IFS": " "}), "", {})
        walk.follow(Script(text.removeprefix("\ufeff").replace("\0", ""), "", shell), 0)
    except LimitError as error:
        walk.problem = str(error)
    hits = walk.hits if walk.own.may_hold_work else [hit for hit in walk.hits if hit not in walk.in_own]
    for hit in hits:
        # Which assignment a branch would reach is a guess, and too weak a ground for allowing a path.
        hit.paths = [] if walk.guessed else hit.paths
    for stake, changes in walk.put_off:
        stake.course = max(stake.course, walk.course if changes == walk.changes else course.ADRIFT)
    if can_look and hits and course.is_beyond_us(text):
        hits = [Hit(hit.rule, hit.paths) for hit in hits]
    return hits, walk.problem


class _Walk:
    def __init__(self, own: OwnFolders) -> None:
        self.hits: list[Hit] = []
        self.problem = ""
        self.budget = _BUDGET
        self.guessed = False
        self.own = own
        self.in_own: set[Hit] = set()
        self.course = course.UNTOUCHED
        self.changes = 0  # of the folder or a variable
        self.away = 0  # enclosing wrappers that may run their command in another place
        self.later = 0  # enclosing branches, loops, functions and traps: these may run at any time, or never
        self.put_off: list[tuple[Stake, int]] = []  # what those hold, and the changes up to there

    def collect(self, hit: Hit) -> None:
        self.hits.append(hit)
        if self.own.are_all_of(hit):
            self.in_own.add(hit)
        if hit.stake:
            hit.stake.course = course.ADRIFT if self.away else self.course
            self.put_off += [(hit.stake, self.changes)] * bool(self.later)

    def note_change(self) -> None:
        self.changes += 1
        if self.later or self.away:
            self.course = course.ADRIFT

    def spend(self, cost: int) -> None:
        self.budget -= cost
        if self.budget < 0:
            raise LimitError("it expands to more than the shield reads")

    def follow(self, effect: Hit | Call | Script, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise LimitError(f"it nests more than {MAX_DEPTH} levels deep")
        if isinstance(effect, Hit):
            self.collect(effect)
        elif isinstance(effect, Call):
            self.spend(_COST_OF_A_CALL + len(effect.stdin) + sum(len(word) + 20 for word in effect.argv))
            self.call(effect, depth)
        elif re.fullmatch(UNKNOWN + r"\S*+\s*+", effect.text):
            if not re.match(_PRINTS_SETTINGS, effect.text):
                self.problem = self.problem or "a shell is given text that is only known when it runs"
        else:
            self.spend(_COST_OF_A_CALL + len(effect.text))
            commands, problem = parse(effect.text, depth)
            self.problem = self.problem or problem
            self.commands(commands, effect.stdin, effect.shell, depth + 1)

    def call(self, call: Call, depth: int) -> None:
        if call.program in _CHANGERS:
            self.note_change()
        is_away, is_later = not course.stays_here(call), call.program == "trap"
        self.away, self.later = self.away + is_away, self.later + is_later
        for inner in effects_of(call):
            self.follow(inner, depth + 1)
        self.away, self.later = self.away - is_away, self.later - is_later
        self.course = max(self.course, course.after(call))
        self.own.note_call(call)

    def commands(self, commands: list[Command], stdin: str, shell: Shell, depth: int) -> str:
        """Follow each command, and return what they would print."""
        printed: list[str] = []
        is_changed = is_conditional = False  # by this list of commands, and by one that may not take effect
        for command in commands:
            joint, changes = command.joined_by, self.changes
            may_fail = joint == "&&" or self.course > course.UNTOUCHED  # a folder that is there now may be gone by then
            if (is_changed and joint in ("|", "|&", "&")) or (is_conditional and joint != "&&"):
                self.course = course.ADRIFT
            fed = printed.pop() if joint in ("|", "|&") and printed else stdin
            printed.append(self.command(command, fed, shell, depth))
            is_changed = changes != self.changes or (is_changed and joint in ("&&", "||"))
            is_conditional |= changes != self.changes and may_fail
            if changes != self.changes and joint in ("||", "|", "|&"):
                self.course = course.ADRIFT
            self.spend(len(printed[-1]))
        return "".join(printed)

    def command(self, command: Command, stdin: str, shell: Shell, depth: int) -> str:
        assigned, argv = self.expanded(command.words, shell, depth)
        targets = [(operator, self.text(word, shell, depth)) for operator, word in command.redirects]
        for operator, target in targets:
            stdin = target if operator in ("<<", "<<<") else shell.read(target) if operator == "<" else stdin
        if assigned and (not argv or argv[0] in _DECLARERS):
            self.note_change()
            for name, value in assigned.items():
                self.own.note_assignment(shell.variables.get(name, ""), value)
            shell.variables.update(assigned)
        call = Call(argv, stdin, shell.child(assigned) if assigned else shell)
        if command.body:
            self.later += not command.subshell
            printed = self.commands(command.body, stdin, shell.child() if command.subshell else shell, depth + 1)
            self.later -= not command.subshell
        else:
            self.follow(call, depth)
            _remember(call)
            printed = printed_by(call)
        for operator, target in targets:
            if ">" in operator and not (operator == ">&" and (target.isdigit() or target == "-")):
                self.spend(_COST_OF_A_CALL + len(printed) + len(shell.read(target)) + len(argv))
                for hit in redirected(call, operator, target, printed):
                    self.collect(hit)
                self.course = max(self.course, course.WRITTEN * (target != "/dev/null"))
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
            if value != guess and fallback.startswith(_EDITS) and not fallback.startswith(":?"):
                value += UNKNOWN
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
