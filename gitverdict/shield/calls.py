"""What the rules are given, and what they give back."""

from __future__ import annotations

import posixpath
import re
from collections import ChainMap
from collections.abc import Callable, Iterator

# Starts a value that is only known when the command runs. What follows it hints at where the value comes from.
UNKNOWN = "\ufffc"
# A working folder that is not known, or is on another machine or in a container.
ELSEWHERE = f"/{UNKNOWN}"
# Joins a folder to a name that `find` seeks in it. To all but a look at the disk, that is a plain path.
ANY_DEPTH = "/./"


class Shell:
    """The variables, the working folder and the files' contents, as far as the command line itself sets them."""

    def __init__(self, variables: ChainMap[str, str], folder: str, files: dict[str, str]) -> None:
        self.variables = variables
        self.folder = folder
        self.files = files

    def child(self, variables: dict[str, str] | None = None, folder: str = "") -> Shell:
        return Shell(self.variables.new_child(variables), self.path(folder) if folder else self.folder, self.files)

    def path(self, name: str) -> str:
        return name if name.startswith("~") else posixpath.join(self.folder[-1000:], name)

    def read(self, name: str) -> str:
        return self.files.get(posixpath.normpath(self.path(name)), "") if self.files else ""

    def write(self, name: str, text: str) -> None:
        self.files[posixpath.normpath(self.path(name))] = text


class Call:
    """One program that would start. `stdin` is "" when nothing feeds it."""

    def __init__(self, argv: list[str], stdin: str, shell: Shell) -> None:
        self.argv = argv
        self.program = _program_name(argv[0]) if argv else ""
        self.args = argv[1:]
        self.stdin = stdin
        self.shell = shell

    def starts(self, argv: list[str]) -> Call:
        return Call(argv, self.stdin, self.shell)

    def runs(self, text: str) -> Script:
        return Script(text, self.stdin, self.shell.child())

    def starts_or_runs(self, words: list[str]) -> Call | Script:
        """For programs that hand a single word to a shell, and start several words directly."""
        return self.runs(words[0]) if len(words) == 1 else self.starts(words)

    def stake(self, kind: str, *words: str) -> Stake:
        return Stake(kind, self.shell.folder, list(words))

    def hit(self, rule: str, names: list[str], stake: Stake | None = None) -> Hit:
        """A `cd` may fail, so each name counts both where it would lead and where the command line started."""
        return Hit(rule, [*names, *map(self.shell.path, names)] if UNKNOWN not in self.shell.folder else [], stake)


class Script:
    """Text that a shell would run."""

    def __init__(self, text: str, stdin: str, shell: Shell) -> None:
        self.text = text
        self.stdin = stdin
        self.shell = shell


class Stake:
    """What to look at in `folder`, to learn whether a hit loses anything. losses.py has the kinds and their words."""

    def __init__(self, kind: str, folder: str, words: list[str]) -> None:
        self.kind = kind
        self.folder = folder
        self.words = words
        self.course = 0  # see course.py


class Hit:
    """A tripped rule, with the paths that it would destroy where they are known."""

    def __init__(self, rule: str, paths: list[str] | None = None, stake: Stake | None = None) -> None:
        self.rule = rule
        self.stake = stake
        self.paths = paths or []


Effects = Iterator[Hit | Call | Script]
Judge = Callable[[Call], Effects]


def _program_name(word: str) -> str:
    """`/usr/bin/Git.exe`, `prisma@5`, `python3.12` and `$GIT` by their plain names."""
    name = word.rpartition("/")[2].lower().lstrip(UNKNOWN + "=").partition("@")[0].removesuffix(".exe")
    bare = name.rstrip("0123456789.")
    return bare if bare in ("python", "pypy", "perl", "ruby", "php", "lua", "pip", "sqlite", "ksh") else name


def by_program(judges: dict[str, Judge]) -> dict[str, Judge]:
    """Spread keys that name several programs."""
    return {program: judge for programs, judge in judges.items() for program in programs.split()}


def is_assignment(word: str) -> bool:
    return "=" in word and re.match(r"[A-Za-z_]\w*+\+?=", word) is not None


class Options:
    """Arguments as getopt reads them: clusters, attached values and abbreviations, in any order.

    `valued` names the options that take a value. Once `stop_after` operands are read, the next one ends the options.
    """

    def __init__(self, args: list[str], valued: str = "", stop_after: int | None = None) -> None:
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        self.after_dashes: list[str] = []
        names = valued.split()
        rest = iter(args)
        for arg in rest:
            if arg == "--":
                self.after_dashes = list(rest)
                self.operands += self.after_dashes
            elif arg.startswith("--") or arg in names:
                name, equals, value = arg.partition("=")
                takes_next = not equals and any(_abbreviates(name, full) for full in names)
                self.given.append((name, next(rest, "") if takes_next else value))
            elif arg.startswith("-") and arg != "-":
                for place, letter in enumerate(arg[1:100], 2):
                    if "-" + letter in names:
                        self.given.append(("-" + letter, arg[place:] or next(rest, "")))
                        break
                    self.given.append(("-" + letter, ""))
            else:
                self.operands.append(arg)
                if stop_after is not None and len(self.operands) > stop_after:
                    self.operands += rest

    def values(self, names: str) -> list[str]:
        """The value of each use of these options. `--NAME` and `--no-NAME` cancel each other."""
        wanted = names.split()
        found: list[str] = []
        for name, value in self.given:
            if any(_abbreviates(name, full) for full in wanted):
                found.append(value)
            elif ("--" + name[5:] if name.startswith("--no-") else "--no-" + name[2:]) in wanted:
                found.clear()
        return found

    def has(self, names: str) -> bool:
        return bool(self.values(names))


def _abbreviates(given: str, full: str) -> bool:
    return given == full or (given.startswith("--") and full.startswith(given))
