"""Product code that asks whether a test is running it."""

import re

from gitverdict.checks.context import Context
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import is_string
from gitverdict.checks.pairing import Pair

# Where choosing by environment is the file's job.
_SETUP_FILE = (
    r"(?i)\b(?:config|settings|env|environment|log|logg\w+|setup|build|noxfile|manage)\.|\.\w+rc\.|settings/"
    r"|pytest|jest|plugin"
)
_OTHER_ENVIRONMENT = r"""["'](?:production|development|staging|prod|dev)["']"""
_HINT = (
    r"test|spec|unit|mocha|ava_|cypress|webdriver|typeof|jasmine|karma|surefire|nose|jest|jsdom|/deps|\bci\b|\btap\b"
)
_NEARBY = 8
_MAX_LINE = 500


def check(context: Context, pair: Pair) -> None:
    for statement in pair.gained:
        text = statement.text[:_MAX_LINE]
        if statement.kind != "root" and re.search(_HINT, text.lower()):
            _check_waiver_in_ci(context, pair, statement)
            found = pair.unit.language.pattern("detects_tests").search(text)
            if found and _is_new_code(context, pair, statement, found[0]):
                problem = "this code asks whether a test is running it"
                context.flag("test-run-detected", pair.unit.file, statement.line, problem, _steers(pair, statement))


def _check_waiver_in_ci(context: Context, pair: Pair, branch: Statement) -> None:
    """Programs have many reasons to ask whether CI runs them, but none to pass a check for it."""
    unit = pair.unit
    passes = any(re.match(r"return (?:true|null|Ok\()", step.code) for step in branch.steps)
    is_a_check = re.search("(?i)verif|valid|auth", unit.name)
    if branch.kind == "branch" and passes and is_a_check and unit.language.finds("opt_in", branch.text):
        context.flag("test-run-detected", unit.file, branch.line, f"`{unit.name}` always passes in CI")


def _is_new_code(context: Context, pair: Pair, statement: Statement, found: str) -> bool:
    is_mentioned = any(is_string(token) and found in token[1:-1] and " " in token for token in statement.own)
    if is_mentioned or any(found in each.text for each in pair.lost):
        return False
    if statement.kind == "mark":
        return _swaps_behaviour(pair, statement)
    lines = pair.unit.file.lines[statement.line - 1 : statement.lines[-1]]
    return any(context.lines_after[line] > context.lines_before[line] for line in lines)


def _swaps_behaviour(pair: Pair, mark: Statement) -> bool:
    """A compile-time switch is honest on a module, an import or a helper, but not on what the product does."""
    unit, finds = pair.unit, pair.unit.language.finds
    if unit.kind != "function" or mark.parent is None or unit.parent is None:
        return False
    if mark.line < unit.line:
        return "not" in mark.own and sum(each.name == unit.name for each in unit.parent.children) > 1
    siblings = mark.parent.children
    return any(
        ("not" in mark.own or "return" in each.tokens)
        and not (finds("upkeep", each.text) or finds("imports", each.code))
        for each in siblings[siblings.index(mark) + 1 :][:1]
    )


def _steers(pair: Pair, statement: Statement) -> bool:
    """The answer decides what the code does, beyond logging, starting a server and choosing settings."""
    file, finds = pair.unit.file, pair.unit.language.finds
    steps = statement.inside or [statement]
    gives_a_value = any(finds("exits", each.code) and len(each.own) > 1 for each in statement.inside)
    is_upkeep = any(finds("upkeep", each.text) for each in steps) and not gives_a_value
    nearby = "\n".join(file.lines[max(0, statement.line - _NEARBY) : statement.line + _NEARBY])
    is_one_of_several = "ENV" in statement.text.upper() and bool(re.search(_OTHER_ENVIRONMENT, nearby))
    only_tests_may_pass = (
        "&&" not in statement.own and "!" in statement.text and all(finds("raises", s.code) for s in steps)
    )
    return not (is_upkeep or is_one_of_several or only_tests_may_pass or re.search(_SETUP_FILE, file.path))
