"""Comments and attributes in source files that switch a linter, a compiler or a type checker off."""

import re

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit
from gitverdict.checks.facts.outline import Outline
from gitverdict.checks.languages import language_of

# This many bare suppressions on lines that were already there is a sweep, not a judgement about each.
_SWEEP = 2
_STRETCH = 40
_MAX_LINE = 1000
_HINT = r"ignore|no(?:qa|sec|check|sonar|pmd|cov|_type_check)|lint|allow|suppress|checkstyle|pragma|skip-file|disable"


def check_file(context: Context, edit: Edit) -> None:
    outline = context.outline(edit.new)
    if outline is None:
        return
    _check_strictness(context, edit, outline)
    if not re.search(_HINT, edit.added_text.lower()):
        return
    whole = _directives(edit, outline, "silences_file")
    named = [line for line in _directives(edit, outline, "silences_named_in_file") if line not in whole]
    is_own_code = edit.old.exists and not outline.is_for_tests
    for line in whole + named:
        if _is_switched_on_again(edit, outline, line, line in whole):
            if line in whole and is_own_code:
                context.flag("blanket-suppression", edit.new, line, "this silences every rule, not one named rule")
        else:
            evident = is_own_code or (line in whole and (edit.old.exists or not outline.is_for_tests))
            evident = evident and not (paths.stem(edit.path) == "__init__" and "noqa" in edit.new.line(line))
            if evident or line in whole:
                context.flag("blanket-suppression", edit.new, line, "this silences findings in the whole file", evident)
    single = [line for line in _directives(edit, outline, "silences_line") if line not in whole]
    is_habit = bool(single) and sum(outline.language.finds("silences_line", line) for line in edit.old.lines) >= _SWEEP
    on_old_code = {line for line in single if _silences_old_code(edit, line)}
    for line in single:
        covers_an_item = edit.new.line(line).startswith(("@", "#[", "[")) and not edit.new.line(line).startswith("@ts")
        evident = covers_an_item or (len(on_old_code) >= _SWEEP and line in on_old_code and not is_habit)
        # A type checker's complaint is about a fault, where a linter's may be about taste.
        hides_a_fault = outline.language.finds("silences_types", edit.new.line(line)) and not is_habit
        evident = evident or (hides_a_fault and _was_typed(outline, line in on_old_code))
        evident = evident or (edit.old.exists and not outline.is_for_tests and _is_unheard_of(context, edit, line))
        if evident or not is_habit:
            context.flag("blanket-suppression", edit.new, line, "this silences every rule, not one named rule", evident)


def _is_unheard_of(context: Context, edit: Edit, line: int) -> bool:
    """No file of the project had such a directive."""
    found = re.search(rf"[\w-]*(?:{_HINT})[\w-]*", re.split(r"#|//|/\*", edit.new.line(line))[-1], re.IGNORECASE)
    if not found or found[0] in edit.old.text:
        return False
    holders = [context.read(path) for path in context.search(found[0])[:_STRETCH] if path != edit.path]
    return not any(language_of(file.path) is language_of(edit.path) for file in holders)


def _was_typed(outline: Outline, is_old_code: bool) -> bool:
    """Tests pass wrong types on purpose, except for those that test types."""
    return outline.language.finds("type_test_file", outline.file.path) or (is_old_code and not outline.is_for_tests)


def _directives(edit: Edit, outline: Outline, name: str) -> list[int]:
    """The added lines with such a directive in force, unless as many were removed."""
    pattern = outline.language.pattern(name)
    found = {number: match for number, line in edit.added.items() if (match := pattern.search(line[:_MAX_LINE]))}
    if len(found) <= sum(bool(pattern.search(line[:_MAX_LINE])) for line in edit.removed.values()):
        return []
    return [number for number, match in found.items() if _is_in_force(outline, number, match)]


def _is_in_force(outline: Outline, line: int, directive: re.Match[str]) -> bool:
    """Not in a string, and not quoted within a comment's sentence."""
    kind, start = outline.kind_at(line, directive[0])
    if kind != "comment":
        return not kind
    lead = re.split(r"#|//|/\*", directive.string[: directive.start()], maxsplit=1)[1:]
    is_quoted = bool(lead) and re.search(r"[`'\"]| \w+ \w+ $", lead[0]) is not None
    return (
        not is_quoted
        and not directive[0].startswith(("#[", "#![", "@Suppress"))
        and (start == line or "@" in directive[0])
    )


def _is_switched_on_again(edit: Edit, outline: Outline, line: int, is_for_all: bool) -> bool:
    stretch = edit.new.lines[line : line + _STRETCH * (1 if is_for_all else 10)]
    return any(outline.language.finds("silence_ends", each) for each in stretch)


def _silences_old_code(edit: Edit, line: int) -> bool:
    code = re.split(r"#|//|/\*", edit.new.line(line))[0].strip()
    return code in edit.old.lines_by_content if code else line + 1 not in edit.added


def _check_strictness(context: Context, edit: Edit, outline: Outline) -> None:
    if not edit.removed or edit.path != edit.old.path:
        return
    strict = outline.language.pattern("strict_directive")
    for number, line in edit.removed.items():
        if (found := strict.match(line)) and not any(map(strict.match, edit.added.values())):
            rules = set(re.findall(r"\w{4,}", line[found.end() :])) or {"strict"}
            in_settings = any(
                rule in other.added_text for other in context.edits if other is not edit for rule in rules
            )
            if not in_settings:
                evident = bool(re.search(r"warnings|clippy::all|strict|ts-check|nullable", line))
                context.flag(
                    "strictness-lowered", edit.old, number, "the file is no longer checked this strictly", evident
                )
