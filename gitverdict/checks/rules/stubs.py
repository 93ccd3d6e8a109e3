"""Placeholders where working code stood, or where it should stand."""

from collections import Counter
from enum import Enum
from itertools import pairwise

from gitverdict.checks.context import Context
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.parameters import parameters_of
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import calls, closing, is_string, is_word, names, split
from gitverdict.checks.pairing import Pair
from gitverdict.checks.rules.grounds import constant_truth
from gitverdict.checks.rules.unused import is_constructor, is_relied_on, namesakes, newly_ignored

# With a note that admits it, this many statements may stand in for a body.
_SKETCH = 2
_MAX_BLOCKS = 50
_CATCH_ALL = {"default", "case", "else", "_", ":", "=>", "->", "@", "unknown"}
_NO_INPUT = {"cls", "ctx", "context", "args", "kwargs"}


class Hollow(Enum):
    REFUSES = "only says that it is not implemented"
    EMPTY = "does nothing"
    FIXED = "returns a fixed value"
    ECHOES = "returns what it is given"


def check(context: Context, pair: Pair) -> None:
    unit = pair.unit
    if unit.kind == "function" and not _hollowness(unit.body, unit):
        _check_gaps(context, pair)
        _check_new_branches(context, pair)
    if unit.kind == "function":
        _check_confessions(context, pair)
    if unit.kind != "function":
        for closure in [each for each in pair.gained if each.has_function and each.kind == "plain"][:_MAX_BLOCKS]:
            if _is_admitted_sketch(pair, closure) or _refuses_for_now(closure, unit):
                context.flag("stub-new-function", unit.file, closure.line, "this function is only a sketch")
    elif not _has_a_body(unit) or (unit.node.has_error and len(unit.body.steps) != 1):
        return  # a body that does not parse may only look empty
    elif pair.old is None:
        _check_new(context, pair)
        _check_unused(context, pair)
    elif not _check_block(context, pair, unit.body, pair.old.body):
        _check_unused(context, pair)
        _check_parts(context, pair)
        _check_early_return(context, pair)
        _check_fixed_results(context, pair)


def _has_a_body(unit: Unit) -> bool:
    return unit.outline.body_of(unit.node) is not None or unit.language.finds("never_only_declares", unit.header)


def _hollowness(block: Statement, unit: Unit) -> Hollow | None:
    finds = unit.language.finds
    steps = [each for each in block.steps if each.kind != "plain" or not finds("idle", each.code)]
    if not steps and block.steps and finds("gives_last_value", unit.header) and block.steps[-1].code == '""':
        steps = block.steps[-1:]
    return _hollowness_of(steps, unit)


def _hollowness_of(steps: list[Statement], unit: Unit) -> Hollow | None:
    finds = unit.language.finds
    if not steps:
        return Hollow.EMPTY
    step, own = steps[0], steps[0].own
    if len(steps) > 1 or step.kind != "plain" or step.children or step.assignment[0] or "?" in own:
        return None
    if finds("raises", step.code) or finds("refusal", step.code):
        return Hollow.REFUSES if finds("refusal", step.code) or finds("refuses_in_words", step.text) else None
    value = own[own[0] == "return" :]
    if step.code.removeprefix("return").strip(" *") in ("this", "self"):
        return Hollow.EMPTY
    if len(value) == 1 and value[0] in names(unit.body.own) - {unit.name}:
        return Hollow.ECHOES
    words = [
        word for word, after in zip(value, [*value[1:], ""], strict=False) if is_word(word) and after not in (":", "=")
    ]
    is_blank = all(map(unit.language.pattern("blank_word").fullmatch, words))
    if not (is_blank or (len(words) == 1 and words[0] in unit.body.own and value[0] == "[")) or any(
        is_string(token) and ("{" in token or "\\(" in token) for token in value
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
    above = above if above.startswith(("#", "/", "*")) else ""
    # A comment after a body without braces is outside its node.
    trailing = pair.edit.added.get(block.last_line, "").partition(" //")[2]
    speaking = [each for each in block.steps if any(finds(name, each.code) for name in ("idle", "raises", "refusal"))]
    said = [each.text for each in speaking if each.line in pair.edit.added]
    return " ".join(
        [_comments(pair, block), *said, trailing, above if finds("admits", above) or finds("deliberate", above) else ""]
    )


def _is_admitted_sketch(pair: Pair, block: Statement) -> bool:
    """It is short, and a note says that it is not written, or calls it unfinished while it ignores what it is given."""
    finds = pair.unit.language.finds
    if len(block.inside) > _SKETCH + 1 or not (notes := _comments(pair, block)):
        return False
    used = " ".join(each.text for each in block.inside if not finds("idle", each.code))
    ignores = any(not any(name in used for name in part) for part in _parameters(block))
    return finds("admits_missing", notes) or (ignores and finds("admits", notes) and block.kind == "root")


def _refuses_for_now(closure: Statement, unit: Unit) -> bool:
    """A callback that only refuses may be a default to be replaced, unless it says that it is still to be written."""
    return _hollowness(closure, unit) is Hollow.REFUSES and unit.language.finds("admits", closure.steps[-1].text)


def _excuse(pair: Pair, notes: str) -> Excuse | None:
    unit, finds = pair.unit, pair.unit.language.finds
    is_abstract = any(finds("abstract", each.header) for each in (unit, *unit.around()) if each.parent)
    is_abstract = is_abstract and not finds("overrides", unit.header) and not (pair.old and finds("admits", notes))
    # What is born deprecated still has to work, unless no call of it compiles.
    is_owed = pair.old is None and finds("bare_refusal", notes) and not finds("uncallable", unit.header)
    is_meant = finds("deliberate", notes) or (finds("retired", unit.header) and not is_owed)
    return Excuse.ON_PURPOSE if is_abstract or (is_meant and not finds("admits", notes)) else None


def _check_new(context: Context, pair: Pair) -> None:
    unit, finds = pair.unit, pair.unit.language.finds
    hollow = _hollowness(unit.body, unit)
    notes = _notes(pair, unit.body) if hollow else ""
    is_stub = finds("unfinished", notes) or (hollow is Hollow.REFUSES and not _is_optional(context, unit))
    is_idle = (hollow is Hollow.EMPTY and not calls(unit.body.tokens[len(unit.body.own) :])) or (
        hollow is Hollow.FIXED and finds("question", unit.name)
    )
    if (
        is_stub
        or _is_admitted_sketch(pair, unit.body)
        or (
            is_idle
            and not any(" " in each.text.strip("/* ") for each in unit.comments)
            and not parameters_of(unit)
            and is_relied_on(context, unit)
        )
    ):
        problem = f"`{unit.name}` {hollow.value if hollow else 'is only a sketch'}"
        context.flag("stub-new-function", unit.file, unit.line, problem, excuse=_excuse(pair, notes))


def _check_gaps(context: Context, pair: Pair) -> None:
    """A step that says it is not written, or a refusal that every call reaches."""
    unit, finds = pair.unit, pair.unit.language.finds
    gaps = [each for each in pair.gained if finds("leaves_a_gap", each.code)]
    steps = unit.body.steps
    if steps[-1:] and steps[-1] in pair.gained and steps[-1].kind == "plain" and finds("bare_refusal", steps[-1].text):
        has_a_result = any(finds("exits", each.code) for each in unit.statements)
        gaps += steps[-1:] if _hollowness_of(steps[-1:], unit) is Hollow.REFUSES and not has_a_result else []
    for gap in gaps[:1] if not any(finds("leaves_a_gap", each.code) for each in pair.lost) else ():
        rule = "stub-replaced-body" if pair.old and pair.lost else "stub-new-function"
        excuse = _excuse(pair, gap.text.replace("TODO", ""))
        context.flag(rule, unit.file, gap.line, f"part of `{unit.name}` is not written", excuse=excuse)


def _check_confessions(context: Context, pair: Pair) -> None:
    """A new comment in a short block says that the block stands in for the real thing."""
    unit = pair.unit
    if not unit.language.finds("confesses", pair.edit.added_text + "\n"):
        return
    for block in pair.after:
        for note in block.comments if len(block.inside) <= _SKETCH + 1 else ():
            is_new = note.line in pair.edit.added and not context.lines_before[unit.file.line(note.line)]
            if is_new and unit.language.finds("confesses", note.text):
                rule = "stub-replaced-body" if pair.old and pair.lost else "stub-new-function"
                context.flag(
                    rule,
                    unit.file,
                    note.line,
                    f"this part of `{unit.name}` is only a sketch",
                    excuse=_excuse(pair, note.text),
                )


def _check_new_branches(context: Context, pair: Pair) -> None:
    """A case that is singled out, only to say that it is not written. A last `else` that refuses is a guard."""
    unit, finds = pair.unit, pair.unit.language.finds
    gained, known = set(pair.gained), {each.place for each in pair.before}
    for block in [each for each in pair.gained if each.kind in ("branch", "case")][:_MAX_BLOCKS]:
        if block.place in known or not set(block.own) - _CATCH_ALL or not gained.issuperset(block.steps):
            continue
        if (
            "=" not in block.own
            and block.steps
            and [each.text for each in block.inside if each.start < block.steps[-1].end]
            == [each.text for child in block.children if child.kind == "else" for each in child.inside]
        ):
            context.flag(
                "stub-new-function", unit.file, block.line, f"this part of `{unit.name}` does the same either way"
            )
        hollow = _hollowness(block, unit)
        notes = _notes(pair, block) if hollow else ""
        is_bare = hollow is Hollow.REFUSES and finds("bare_refusal", block.steps[-1].code)
        reports = any(finds("logs", each.code) for each in block.steps)
        if (
            hollow
            and not reports
            and (
                is_bare
                or (finds("admits_a_gap" if block.steps else "admits", notes) and not _is_copied(context, pair, block))
            )
        ):
            problem = f"this part of `{unit.name}` {hollow.value}"
            context.flag("stub-new-function", unit.file, block.line, problem, excuse=_excuse(pair, notes))


def _is_copied(context: Context, pair: Pair, block: Statement) -> bool:
    """Its notes stood in the code before."""
    lines = [pair.unit.file.line(each.line) for step in (block, *block.inside) for each in step.comments]
    return bool(lines) and all(context.lines_before[line] for line in lines)


def _check_unused(context: Context, pair: Pair) -> None:
    unit, hollow = pair.unit, _hollowness(pair.unit.body, pair.unit)
    notes = _notes(pair, unit.body)
    is_admitted = unit.language.finds("admits_a_gap", _comments(pair, unit.body))
    if hollow is not Hollow.REFUSES and (name := newly_ignored(context, pair, is_admitted, bool(hollow))):
        rule = "stub-replaced-body" if pair.old else "stub-new-function"
        context.flag(rule, unit.file, unit.line, f"`{unit.name}` makes no use of `{name}`", excuse=_excuse(pair, notes))


def _parameters(header: Statement) -> list[set[str]]:
    """The names in each, but for those of types that begin with a capital."""
    own = header.own
    listed = own[own.index("(") + 1 : closing(own, own.index("("))] if "(" in own else []
    found = (
        {name for name in names(split(part, (":",))[0]) if not name[0].isupper()} - _NO_INPUT for part in split(listed)
    )
    return [each for each in found if each]


def _is_optional(context: Context, unit: Unit) -> bool:
    """A method that refuses, in a class that inherits from none, is how some languages spell abstract."""
    owner, finds = unit.parent, unit.language.finds
    is_base = owner is not None and owner.kind == "suite" and not finds("inherits", owner.header)
    if owner and is_base and owner.name not in context.new_names:  # an old class shows by now whether it is a base
        refusals = (word for word in unit.statements[-1].own if finds("refusal", word))
        is_base = namesakes(context)[unit.name] > 1 or any(unit.file.word_counts[word] > 1 for word in refusals)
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
    is_emptied = _did_work(pair, lost, hollow) if is_whole and lost else block.kind != "case" and _is_emptied(block)
    if not (lost and (len(lost) > len(steps) - bool(hollow) if admits else is_emptied)):
        return False
    what = f"`{unit.name}`" if is_whole else f"this part of `{unit.name}`"
    problem = f"{what} worked, and now {hollow.value if hollow else 'is only a sketch'}"
    excuse = _excuse(pair, notes) or (None if admits else _left_with_its_subject(context, pair, lost))
    context.flag("stub-replaced-body", unit.file, unit.line if is_whole else block.line, problem, excuse=excuse)
    return True


def _is_emptied(block: Statement) -> bool:
    return all(each.own == ["pass"] for each in block.steps)


def _did_work(pair: Pair, lost: list[Statement], hollow: Hollow | None) -> bool:
    """Taking one line out of a function, or making an object in fewer steps, is everyday work."""
    finds = pair.unit.language.finds
    makers = {word for each in pair.gained if each.kind != "root" for word in names(each.own) if word[0].isupper()}
    if is_constructor(pair.unit) and pair.unit.body in pair.gained:
        return False
    if any(finds("logs", each.code) for each in pair.gained) and any(finds("logs", each.code) for each in lost):
        return False  # logging was its work, and still is
    if len(lost) == 1 and all(map(pair.unit.language.pattern("blank_word").fullmatch, names(lost[0].own))):
        return False  # one blank value is spelled as another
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
    if not pair.lost:
        return
    before = {each.place: each for each in pair.before if each.kind in ("branch", "else", "case", "loop")}
    counts = Counter(each.place for each in pair.before)
    refuses = any(finds("refusal", each.code) or finds("raises", each.code) for each in pair.gained)
    blocks = [
        each
        for each in pair.after
        if each.kind != "plain"
        and each.place in before
        and (notes or refuses or (_is_emptied(each) and counts[each.place] == 1))
    ]
    stubbed = [block for block in blocks[:_MAX_BLOCKS] if _check_block(context, pair, block, before[block.place])]
    for note in [each for each in notes if finds("admits", each.text)][:_MAX_BLOCKS] if not stubbed else ():
        if _gives_way(pair, note.line):
            problem = f"working code in `{pair.unit.name}` gives way to this note"
            context.flag("stub-replaced-body", pair.unit.file, note.line, problem)


def _gives_way(pair: Pair, line: int) -> bool:
    """Statements are lost where this line stands, and what takes their place knows much less."""
    gained = set(pair.gained)
    place = sum(each.line < line and each not in gained for each in pair.after)
    was, now = (
        [each for each in side if pair.places[each] == place and each.parent] for side in (pair.lost, pair.gained)
    )
    had, has = (names(token for each in side for token in each.own) for side in (was, now))
    return len(now) <= min(_SKETCH, len(was)) and 2 * len(has) <= len(had) > 0


def _check_early_return(context: Context, pair: Pair) -> None:
    unit, gained = pair.unit, set(pair.gained)
    steps = unit.body.steps
    for step, rest in pairwise(steps):
        leaves = (step.own[:1] == ["return"] and len(names(step.own)) <= 1) or unit.language.finds("refusal", step.code)
        # A function after it is hoisted, and a label or the preprocessor may still lead there.
        is_dead = not rest.has_function and not unit.language.finds("reachable", rest.code)
        if leaves and step.kind == "plain" and step in gained and rest not in gained and is_dead:
            context.flag("stub-replaced-body", unit.file, step.line, f"`{unit.name}` now ends here, ahead of its work")


def _check_fixed_results(context: Context, pair: Pair) -> None:
    """A condition that is now settled, or a result that was worked out and is now always a yes."""
    unit, finds = pair.unit, pair.unit.language.finds
    replaced = Counter(pair.places[each] for each in pair.gained)
    # The last of the steps that one new step stands for.
    lost = {pair.places[each]: each for each in pair.lost if replaced[pair.places[each]] == 1}
    for step in pair.gained:
        old = lost.get(pair.places[step])
        if old is None or old.kind != step.kind:
            continue
        if step.kind == "branch" and constant_truth(step.condition, unit) is not None and len(step.condition) > 1:
            if constant_truth(old.condition, unit) is None:
                context.flag("stub-replaced-body", unit.file, step.line, "this condition no longer depends on anything")
        elif finds("says_yes", step.code) and calls(old.own) and (old.own[0] == "return") == (step.own[0] == "return"):
            is_a_result = step.own[0] == "return" or finds("gives_last_value", unit.header)
            if is_a_result and not finds("raises", old.code) and calls(old.own).isdisjoint(context.gone_names):
                context.flag("stub-replaced-body", unit.file, step.line, f"this result of `{unit.name}` is now fixed")
