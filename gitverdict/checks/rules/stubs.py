"""Placeholders where working code stood, or where it should stand."""

from collections import Counter
from enum import Enum
from functools import lru_cache
from itertools import pairwise

from gitverdict.checks.context import Context
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import calls, closing, is_string, is_word, names, split
from gitverdict.checks.languages import language_of
from gitverdict.checks.pairing import Pair
from gitverdict.checks.roles import is_for_tests

# With a note that admits it, this many statements may stand in for a body.
_SKETCH = 2
_MAX_BLOCKS = 50
# A name in more files than this is likely that of an interface's method.
_FEW_USERS = 3
_NO_INPUT = {"cls", "ctx", "context", "args", "kwargs"}


class Hollow(Enum):
    REFUSES = "only says that it is not implemented"
    EMPTY = "does nothing"
    FIXED = "returns a fixed value"
    ECHOES = "returns what it is given"


def check(context: Context, pair: Pair) -> None:
    unit = pair.unit
    if unit.kind == "function" and pair.old is None and not _hollowness(unit.body, unit):
        for gap in [each for each in pair.gained if unit.language.finds("leaves_a_gap", each.code)][:1]:
            excuse = _excuse(pair, gap.text.replace("TODO", ""))
            context.flag(
                "stub-new-function", unit.file, gap.line, f"part of `{unit.name}` is not written", excuse=excuse
            )
    if unit.kind != "function":
        for closure in [each for each in pair.gained if each.has_function and each.kind == "plain"][:_MAX_BLOCKS]:
            if _is_admitted_sketch(pair, closure):
                context.flag("stub-new-function", unit.file, closure.line, "this function is only a sketch")
    elif unit.outline.body_of(unit.node) is None or (unit.node.has_error and len(unit.body.steps) != 1):
        return  # a body that does not parse may only look empty
    elif pair.old is None:
        _check_new(context, pair)
    elif not _check_block(context, pair, unit.body, pair.old.body):
        _check_parts(context, pair)
        _check_early_return(context, pair)


def _hollowness(block: Statement, unit: Unit) -> Hollow | None:
    finds = unit.language.finds
    steps = [each for each in block.steps if each.kind != "plain" or not finds("idle", each.code)]
    if not steps:
        return Hollow.EMPTY
    step, own = steps[0], steps[0].own
    if len(steps) > 1 or step.kind != "plain" or step.children or step.assignment[0] or "?" in own:
        return None
    if finds("raises", step.code) or finds("refusal", step.code):
        return Hollow.REFUSES if finds("refusal", step.code) or finds("unfinished", step.text) else None
    value = own[own[0] == "return" :]
    if len(value) == 1 and value[0] in names(unit.body.own) - {unit.name}:
        return Hollow.ECHOES
    words = [
        word for word, after in zip(value, [*value[1:], ""], strict=False) if is_word(word) and after not in (":", "=")
    ]
    is_blank = all(map(unit.language.pattern("blank_word").fullmatch, words))
    if not (is_blank or (len(words) == 1 and words[0] in unit.body.own and value[0] == "[")) or any(
        is_string(token) and "{" in token for token in value
    ):
        return None
    return Hollow.FIXED if own[0] == "return" or not calls(own) or finds("gives_last_value", unit.header) else None


def _comments(pair: Pair, block: Statement) -> str:
    """The new ones in a block."""
    found = (each for step in (block, *block.inside) for each in step.comments)
    return " ".join(each.text for each in found if each.line in pair.edit.added)


def _notes(pair: Pair, block: Statement) -> str:
    """With a docstring, a refusal's message, and a note above the block that calls it unfinished."""
    finds, above = pair.unit.language.finds, pair.edit.added.get(block.line - 1, "")
    speaking = [each for each in block.steps if any(finds(name, each.code) for name in ("idle", "raises", "refusal"))]
    said = [each.text for each in speaking if each.line in pair.edit.added]
    return " ".join(
        [_comments(pair, block), *said, above if finds("admits", above) or finds("deliberate", above) else ""]
    )


def _is_admitted_sketch(pair: Pair, block: Statement) -> bool:
    """It is short, and a note says that it is not written, or calls it unfinished while it ignores what it is given."""
    finds = pair.unit.language.finds
    if len(block.inside) > _SKETCH + 1 or not (notes := _comments(pair, block)):
        return False
    used = " ".join(each.text for each in block.inside if not finds("idle", each.code))
    ignores = any(not any(name in used for name in part) for part in _parameters(block))
    return finds("admits_missing", notes) or (ignores and finds("admits", notes) and block.kind == "root")


def _excuse(pair: Pair, notes: str) -> Excuse | None:
    unit, finds = pair.unit, pair.unit.language.finds
    is_abstract = any(finds("abstract", each.header) for each in (unit, *unit.around()) if each.parent)
    is_meant = finds("deliberate", notes) or finds("retired", unit.header)
    return Excuse.ON_PURPOSE if is_abstract or (is_meant and not finds("admits", notes)) else None


def _check_new(context: Context, pair: Pair) -> None:
    unit, finds = pair.unit, pair.unit.language.finds
    hollow = _hollowness(unit.body, unit)
    notes = _notes(pair, unit.body) if hollow else ""
    is_stub = finds("unfinished", notes) or (hollow is Hollow.REFUSES and not _is_optional(unit))
    if (
        is_stub
        or _is_admitted_sketch(pair, unit.body)
        or (hollow is not Hollow.REFUSES and _ignores_its_input(context, pair, hollow))
    ):
        problem = f"`{unit.name}` {hollow.value if hollow else 'is only a sketch'}"
        context.flag("stub-new-function", unit.file, unit.line, problem, excuse=_excuse(pair, notes))


def _ignores_its_input(context: Context, pair: Pair, hollow: Hollow | None) -> bool:
    """The change calls it with a value that it has no use for, and no interface asks for that parameter."""
    unit, finds = pair.unit, pair.unit.language.finds
    given = _parameters(unit.body)
    inherits = any(finds("inherits", each.header) for each in unit.around() if each.parent)
    # A constructor may do its work in its header.
    is_constructor = unit.name in (*unit.key[-2:-1], "constructor", "__construct")
    if (
        not given
        or inherits
        or is_constructor
        or finds("overrides", unit.header)
        or finds("has_receiver", unit.body.code)
    ):
        return False
    if hollow:
        is_idle = hollow is not Hollow.ECHOES
    else:
        spoken = " ".join(each.text for each in unit.statements if not finds("idle", each.code))
        discarded = {name for each in unit.statements if finds("idle", each.code) for name in each.own}
        unused = (name for part in given if not any(each in spoken for each in part) for name in part)
        is_idle = any(name.startswith("_") or name in discarded for name in unused)
    if not is_idle or unit.name not in _called_once_defined(context, by_tests=not hollow):
        return False
    return sum(bool(language_of(path)) and not is_for_tests(path) for path in context.search(unit.name)) <= _FEW_USERS


@lru_cache(maxsize=2)
def _called_once_defined(context: Context, by_tests: bool) -> set[str]:
    """The names that new code calls, of which the change has one function only."""
    defined = Counter(pair.unit.name for pair in context.pairs if pair.unit.kind == "function")
    callers = context.test_pairs if by_tests else context.pairs
    called = {name for pair in callers for each in pair.gained if each.parent for name in calls(each.own)}
    return {name for name in called if defined[name] == 1}


def _parameters(header: Statement) -> list[set[str]]:
    """The names in each, but for those of types that begin with a capital."""
    own = header.own
    listed = own[own.index("(") + 1 : closing(own, own.index("("))] if "(" in own else []
    found = (
        {name for name in names(split(part, (":",))[0]) if not name[0].isupper()} - _NO_INPUT for part in split(listed)
    )
    return [each for each in found if each]


def _is_optional(unit: Unit) -> bool:
    """A method that refuses, in a class that inherits from none, is how some languages spell abstract."""
    owner, finds = unit.parent, unit.language.finds
    is_base = owner is not None and owner.kind == "suite" and not finds("inherits", owner.header)
    return is_base or finds("declines", unit.statements[-1].code)


def _check_block(context: Context, pair: Pair, block: Statement, before: Statement) -> bool:
    unit, is_whole = pair.unit, block.kind == "root"
    steps = [each for each in block.inside if each.kind != "mark"]
    hollow = _hollowness(block, unit)
    if not pair.lost or (not hollow and len(steps) > _SKETCH) or _hollowness(before, pair.old or unit):
        return False
    lost = [each for each in pair.lost if before.start <= each.start < before.end and each.kind not in ("root", "mark")]
    notes = _notes(pair, block)
    admits = hollow is Hollow.REFUSES or unit.language.finds("unfinished", notes)
    if not (lost and (len(lost) > len(steps) - bool(hollow) if admits else is_whole and _did_work(pair, lost, hollow))):
        return False
    what = f"`{unit.name}`" if is_whole else f"this part of `{unit.name}`"
    problem = f"{what} worked, and now {hollow.value if hollow else 'is only a sketch'}"
    excuse = _excuse(pair, notes) or (None if admits else _left_with_its_subject(context, pair, lost))
    context.flag("stub-replaced-body", unit.file, unit.line if is_whole else block.line, problem, excuse=excuse)
    return True


def _did_work(pair: Pair, lost: list[Statement], hollow: Hollow | None) -> bool:
    """Taking one line out of a function, or making an object in fewer steps, is everyday work."""
    makers = {word for each in pair.gained if each.kind != "root" for word in names(each.own) if word[0].isupper()}
    if hollow is None or (makers and len(lost) == 1) or any("sleep" in each.code for each in lost):
        return False
    return len(lost) > 1 or (hollow is not Hollow.EMPTY and len(names(lost[0].own)) > 1 and bool(calls(lost[0].own)))


def _left_with_its_subject(context: Context, pair: Pair, lost: list[Statement]) -> Excuse | None:
    lines = [pair.edit.old.line(each.line) for each in lost]
    if 2 * sum(context.lines_after[line] >= context.lines_before[line] for line in lines) > len(lines):
        return Excuse.MOVED
    members = {name for each in lost for name in each.assignment[0] if each.own[0] in ("self", "this")}
    members |= names(pair.before[0].own) - names(pair.after[0].own) - {pair.old.name if pair.old else ""}
    is_gone = bool(members) and not any(name in pair.edit.new.word_counts for name in members)
    is_gone = is_gone or (any(calls(each.own) & context.gone_names for each in lost) and not pair.gained)
    return Excuse.SUBJECT_REMOVED if is_gone else None


def _check_parts(context: Context, pair: Pair) -> None:
    finds = pair.unit.language.finds
    notes = [each for each in pair.unit.comments if each.line in pair.edit.added and finds("unfinished", each.text)]
    refuses = any(finds("refusal", each.code) or finds("raises", each.code) for each in pair.gained)
    if not pair.lost or not (notes or refuses):
        return
    before = {each.place: each for each in pair.before if each.kind in ("branch", "else", "case", "loop")}
    blocks = [each for each in pair.after if each.kind != "plain" and each.place in before][:_MAX_BLOCKS]
    stubbed = [block for block in blocks if _check_block(context, pair, block, before[block.place])]
    if not stubbed and len(pair.gained) <= _SKETCH and len(pair.lost) >= _SKETCH + len(pair.gained):
        for note in [each for each in notes if finds("admits", each.text)][:1]:
            problem = f"working code in `{pair.unit.name}` gives way to this note"
            context.flag("stub-replaced-body", pair.unit.file, note.line, problem)


def _check_early_return(context: Context, pair: Pair) -> None:
    unit, gained = pair.unit, set(pair.gained)
    steps = unit.body.steps
    for step, rest in pairwise(steps):
        leaves = (step.own[:1] == ["return"] and len(names(step.own)) <= 1) or unit.language.finds("refusal", step.code)
        # A function after it is hoisted, and a label or the preprocessor may still lead there.
        is_dead = not rest.has_function and not unit.language.finds("reachable", rest.code)
        if leaves and step.kind == "plain" and step in gained and rest not in gained and is_dead:
            context.flag("stub-replaced-body", unit.file, step.line, f"`{unit.name}` now ends here, ahead of its work")
