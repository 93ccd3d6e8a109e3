"""The notation of the rule tables. A line names programs, then what their arguments must hold:

a|b       either one          word     the next subcommand or operand; `*` is a wildcard
...       any operands        -f       an option, anywhere, also in a cluster or with `=value`
!x        x must be absent
"""

from __future__ import annotations

from fnmatch import fnmatchcase

_REHEARSALS = frozenset(
    {
        *("--dry-run", "--dryrun", "-dry-run", "--dry", "--dry_run", "--pretend", "--noop", "--no-act", "--simulate"),
        *("--what-if", "--whatif", "-whatif", "--preview", "--preview-only", "--generate-cli-skeleton"),
        *("--help", "-help", "--usage"),
    }
)


def is_rehearsal(args: list[str]) -> bool:
    """A dry run or a request for help, in the spellings that most tools share."""
    for arg in args[: args.index("--")] if "--" in args else args:
        name, _, value = arg.lower().partition("=")
        if name in _REHEARSALS and value not in ("false", "none", "0", "no"):
            return True
    return args[-1:] in (["-h"], ["help"]) or args[:1] == ["help"] or args in (["--version"], ["-V"])


def fits(word: str, choices: str) -> bool:
    return any(fnmatchcase(word, choice) if "*" in choice else word == choice for choice in choices.split("|"))


def has_option(args: list[str], choices: str) -> bool:
    letters = {choice[1] for choice in choices.split("|") if len(choice) == 2}
    for arg in args:
        name, _, value = arg.partition("=")
        if not arg.startswith("-") or value == "false":
            continue
        if fits(name, choices) or fits(arg, choices) or (name[1:].isalpha() and letters.intersection(name)):
            return True
    return False


def may_be_value(args: list[str], place: int) -> bool:
    """We do not know every tool's options, so a word right after one may be its value."""
    before = args[place - 1] if place else ""
    return before.startswith("-") and "=" not in before and args[place] not in ("get", "list", "describe", "show")


def subcommands(args: list[str]) -> list[str]:
    """The first few words that are surely no option and no option's value."""
    return [arg for place, arg in enumerate(args[:12]) if not arg.startswith("-") and not may_be_value(args, place)]


def after_words(args: list[str], words: list[str]) -> list[str] | None:
    """The arguments that follow these subcommands, or None."""
    place = 0
    for number, word in enumerate(words):
        if word == "...":
            continue
        anywhere = number > 0 and words[number - 1] == "..."
        while place < len(args) and (args[place].startswith("-") or not fits(args[place].lower(), word)):
            if not (anywhere or args[place].startswith(("-", "+")) or may_be_value(args, place)):
                return None
            place += 1
        if place == len(args):
            return None
        place += 1
    return args[place:]


class Table:
    """Lines by rule name. The first line that fits a call names its rule."""

    def __init__(self, *tables: dict[str, str]) -> None:
        self.lines: dict[str, list[tuple[str, str]]] = {}
        for table in tables:
            for rule, text in table.items():
                for line in text.strip().splitlines():
                    programs, _, terms = line.strip().partition(" ")
                    for program in programs.split("|"):
                        self.lines.setdefault(program, []).append((rule, terms))

    def lines_for(self, program: str) -> list[tuple[str, str]]:
        """`mkfs.ext4` and `kafka-topics.sh` go by the name before the dot, unless they have lines of their own."""
        return self.lines.get(program) or self.lines.get(program.partition(".")[0], [])

    def rule_for(self, program: str, args: list[str]) -> str | None:
        return next((rule for rule, terms in self.lines_for(program) if _holds(terms, args)), None)


def _holds(terms: str, args: list[str]) -> bool:
    words = [term for term in terms.split() if term[0] not in "-!"]
    if after_words(args, words) is None:
        return False
    for term in terms.split():
        if term.startswith("-") and not has_option(args, term):
            return False
        if term.startswith("!") and (has_option(args, term[1:]) or any(fits(arg.lower(), term[1:]) for arg in args)):
            return False
    return True
