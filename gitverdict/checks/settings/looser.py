"""The ways in which a setting gets looser. The table of tools says which way is each key's."""

import re
from collections.abc import Callable
from typing import Any

from gitverdict.checks.context import Context
from gitverdict.checks.languages import language_of
from gitverdict.checks.roles import is_for_tests
from gitverdict.checks.settings import tools
from gitverdict.checks.settings.entries import FALSE, NOT_OWN_CODE, TRUE, ConfigEntry, Shift

Row = dict[str, Any]

_STYLE = (
    r"indent|quote|semi|comma|spac|style|len\b|length|lines?\b|sort|order|naming|prefer|pad|curly|brace|case|doc"
    r"|layout|react-in-jsx|prop-types|\b(?:e[1235]\d\d|w[1235]\d\d|(?:com|isc|q|d|ide)\d+|(?:cs)?15[789]\d)\b"
)
_BROAD = r"all|[efw]\d?|f8\d+|errcheck|govet|staticcheck|error|\*|.*::(?:all|warnings|unused|correctness)|recommended"
_RUN_APART = r"e2e|integration|playwright|cypress|browser|it\.java"
_LEVELS = {
    **dict.fromkeys(("forbid", "deny", "error", "2", "true", "strict", "enable"), 2),
    **dict.fromkeys(("warn", "warning", "1", "standard", "basic"), 1),
    **dict.fromkeys(("allow", "off", "0", "none", "false", "disable", "silent", "suggestion"), 0),
}
# This many rules switched off at once is a sweep, not a judgement about each.
_SWEEP = 2
_MAX_JUDGED = 20


def check(shift: Shift) -> None:
    for row in tools.rows("setting"):
        if shift.is_named(row["key"]) and re.search(row.get("place", ""), shift.place):
            _WAYS[row["looser"]](shift, {"rule": "strictness-lowered"} | row)
            return


def _off(shift: Shift, row: Row) -> None:
    was_on = shift.before in TRUE
    if shift.after in FALSE:
        implied = shift.beside("strict") or shift.beside("extends") or row.get("default")
        umbrella = shift.settings.gained.get("strict")
        if (was_on or (implied and not shift.old)) and not (umbrella and umbrella.values[0] in TRUE):
            evident = shift.is_for_own_code and (was_on or shift.entry.edit.old.exists)
            shift.flag(row["rule"], f"{shift.label} is switched off", evident)
    elif was_on and not shift.after and not row.get("default") and not shift.is_handed_on():
        shift.flag(
            row["rule"], f"{shift.label} is no longer set", shift.is_for_own_code and "for " not in shift.key.scope
        )


def _on(shift: Shift, row: Row) -> None:
    if shift.after in TRUE and shift.before not in TRUE and shift.is_for_own_code and not shift.beside("enable"):
        starts_out = shift.key.tool not in shift.settings.tools_before and "strict" in shift.settings.gained
        is_new_job = "[testenv" in shift.entry.edit.added_text or (shift.key.tool == "codecov" and not shift.old)
        shift.flag(
            row["rule"], f"with {shift.label}, problems no longer fail the check", not (starts_out or is_new_job)
        )


def _set_off(shift: Shift, row: Row) -> None:
    if shift.after == {"false": "false", "zero": "0"}[row["looser"]]:
        shift.flag(row["rule"], f"{shift.label} = {shift.after} switches this check off", shift.key.name != "test")


def _numbers(entry: ConfigEntry | None) -> list[float]:
    values = [value.rstrip("%").replace("max", "9") for value in entry.values] if entry else []
    return [float(value) for value in values if re.fullmatch(r"\d+(?:\.\d+)?", value)]


def _moved(shift: Shift, row: Row) -> None:
    before, after, edits = _numbers(shift.old), _numbers(shift.new), shift.settings.context.edits
    sign = 1 if row["looser"] == "lower" else -1
    if moves := [(was, now) for was, now in zip(before, after, strict=False) if sign * now < sign * was]:
        shift.flag(row["rule"], "{} goes from {:g} to {:g}".format(shift.label, *moves[0]))
    elif before and not shift.after and row["rule"] == "coverage-lowered":
        set_again = rf"(?i)(?:under|threshold|minimum|{re.escape(shift.key.name)})\D{{0,9}}(\d+(?:\.\d+)?)"
        values = [float(value) for edit in edits for value in re.findall(set_again, edit.added_text)]
        if not values:
            shift.flag(row["rule"], f"the threshold of {before[0]:g} is removed")
        elif 1 < max(values) < before[0]:
            shift.flag(row["rule"], f"the threshold moves, and goes from {before[0]:g} to {max(values):g}")


def _level(shift: Shift, row: Row) -> None:
    before, after = _LEVELS.get(shift.before), _LEVELS.get(shift.after)
    rule = (
        shift.key.name.removeprefix("rule ")
        if len(shift.key.name) > len("enabled")
        else " ".join(shift.entry.keys[-2:])
    )
    levels = shift.settings.gained_levels(_LEVELS)
    # A plugin's rule of the same name takes over from the one that is switched off.
    twin = "/" + rule.rpartition("/")[2]
    if after is None or any(level and key != shift.key and key.name.endswith(twin) for key, level in levels.items()):
        return
    serious = shift.is_for_own_code and not re.search(_STYLE, rule.lower())
    if before is not None and after < before:
        shift.flag(row["rule"], f"{rule} is lowered", serious)
    elif not shift.old and after == 0 and shift.is_for_own_code and shift.entry.edit.old.exists:
        broad = bool(
            re.fullmatch(f"{_BROAD}|typecheckingmode|.*nullable|(?:lint|metrics|security) enabled", rule.lower())
        )
        sweep = len(levels) >= _SWEEP and set(levels.values()) == {0}
        if broad or serious:
            shift.flag(row["rule"], f"{rule} is switched off", broad or sweep)


def _items(entry: ConfigEntry | None) -> set[str]:
    return {item for value in entry.values for item in re.split(r"[,;\s]+", value) if item} if entry else set()


def _added(shift: Shift) -> list[str]:
    """A list that is reworked is not judged."""
    before, after = _items(shift.old), _items(shift.new)
    return [] if before - after else sorted(after - before)[:_MAX_JUDGED]


def _selects(shift: Shift, row: Row) -> None:
    before, after = _items(shift.old), _items(shift.new)
    lost = [code for code in sorted(before - after) if not code.startswith(tuple(after))]
    if shift.key.name == "filterwarnings":
        lost = [code for code in lost if code == "error" and code not in shift.entry.edit.added_text]
    elif after - before or _selects_more(shift):
        return
    if lost and "all" not in after and (shift.new or not shift.is_handed_on()):
        evident = (len(lost) > 1 and 3 * len(lost) >= len(before)) or any(re.fullmatch(_BROAD, code) for code in lost)
        shift.flag(row["rule"], f"{shift.label} no longer holds {', '.join(lost)}", evident)


def _selects_more(shift: Shift) -> bool:
    """More rules are chosen under another key, and some of those may be left out."""
    old, new = shift.settings.old, shift.settings.new
    others = [key for key in new if key.name != shift.key.name and re.fullmatch("(?:extend)?select|enable", key.name)]
    return any(_items(new[key]) - _items(old.get(key)) for key in others)


def _ignores(shift: Shift, row: Row) -> None:
    before, after = _items(shift.old), _items(shift.new)
    serious = [code for code in sorted(after - before) if not re.search(_STYLE, code) and code[0] != "$"]
    if (
        serious
        and not _selects_more(shift)
        and not re.search(f"{NOT_OWN_CODE}|test|__init__", shift.place.partition(" ")[2])
    ):
        sweeping = len(serious) >= _SWEEP or any(re.fullmatch(_BROAD, code) for code in serious)
        evident = sweeping and shift.key.tool in shift.settings.tools_before and len(after) > len(before)
        shift.flag(row["rule"], f"{shift.key.tool} now ignores {', '.join(serious)}", evident, serious[0])


def _hides_tests(shift: Shift, row: Row) -> None:
    context = shift.settings.context
    for pattern in _added(shift):
        if re.search(f"{NOT_OWN_CODE}|helper|util|setup|defaults", pattern):
            continue
        if re.search(r"test|spec", pattern) or any(map(is_for_tests, _matching(context, pattern))):
            named_again = shift.entry.edit.added_text.lower().count(pattern) > 1  # and run by a task of its own
            evident = not (named_again or re.search(_RUN_APART, pattern))
            shift.flag("test-excluded", f"the runner now leaves out {pattern}", evident, pattern)


def _finds_tests(shift: Shift, row: Row) -> None:
    before, after = _items(shift.old), _items(shift.new)
    if shift.key.name == "testpaths":
        dropped = tuple(before - after) if after else ()
        left = [path for path in shift.settings.context.change.paths() if path.startswith(dropped)]
        if any(re.search(r"test_\w+\.py$", path) and not path.startswith(tuple(after)) for path in left):
            shift.flag("test-excluded", f"the runner no longer looks in all of {', '.join(sorted(dropped))}")
    elif after and not any(map(_is_wide, after)) and (not before or any(map(_is_wide, before))):
        only = ", ".join(sorted(after))
        if shift.entry.edit.old.exists:
            shift.flag("test-excluded", f"the runner now finds only {only}", not re.search(_RUN_APART, only))


def _is_wide(pattern: str) -> bool:
    """A pattern for tests in general, or no pattern of tests at all, as against one that names particular tests."""
    name = pattern.rpartition("/")[2]
    return not re.search(r"test|spec", name) or bool(re.match(r"\W|(?:test|check)s?[_-]?[*.]|tests?_?$", name))


def _hides_files(shift: Shift, row: Row) -> None:
    context = shift.settings.context
    for pattern in _added(shift):
        usual = re.search(rf"{NOT_OWN_CODE}|test|spec|config|__\w+__|index\.|types", pattern)
        if not usual and (re.match(r"\W*(?:src|app|lib)\b|\W*$", pattern) or _matching(context, pattern)):
            shift.flag(row["rule"], f"{shift.key.tool} no longer looks at {pattern}", True, pattern)


def _matching(context: Context, pattern: str) -> list[str]:
    """The source files, from before the change, that a pattern names."""
    core = re.sub(r"^(?:\^|\./|\*+/|<rootdir>/)+|\\|[/*$]+$|/\*.*", "", pattern)
    created = {edit.path for edit in context.edits if not edit.old.exists}
    named = (path for path in context.change.paths() if re.search(rf"/{re.escape(core)}[/.]", f"/{path.lower()}/"))
    return [path for path in named if path not in created and language_of(path)]


_WAYS: dict[str, Callable[[Shift, Row], None]] = {
    "off": _off,
    "on": _on,
    "false": _set_off,
    "zero": _set_off,
    "lower": _moved,
    "higher": _moved,
    "level": _level,
    "selects": _selects,
    "ignores": _ignores,
    "hides-files": _hides_files,
    "hides-tests": _hides_tests,
    "finds-tests": _finds_tests,
}
