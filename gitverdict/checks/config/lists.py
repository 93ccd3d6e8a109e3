"""Settings that list rules or files, and that now leave more of them out."""

import re

from gitverdict.checks.config.entries import NOT_OWN_CODE, TOOLS, ConfigEntry, Shift
from gitverdict.checks.context import Context
from gitverdict.checks.languages import language_of

_SELECTS = r"(?:extend)?select|enable"
_IGNORES = r"(?:extend)?ignore|disable|disableerrorcode"
_EXCLUDES = (
    r"(?:extend)?excludes?(?:dirs|files)?|omit|ignores|ignorepatterns|ignorepaths|skipdirs|coveragepathignorepatterns"
)
_EXCLUDES_TESTS = r"(?:test|module)pathignorepatterns|testignore|norecursedirs|excludes?|excludetestsmatching|ignore"
_INCLUDES_TESTS = r"testmatch|include|pythonfiles|pythonfunctions|spec"
_LINTERS = ("ruff", "flake8", "pylint", "golangci", "mypy")
_RUNNERS = r"^(?:jest|vitest|mocha|pytest|playwright)|surefire|failsafe|gradle.*\btest\b"
_BROAD_CODE = r"all|[efw]\d?|f8\d+|errcheck|govet|staticcheck"
_LAYOUT_CODE = r"e[1235]\d\d|w[1235]\d\d|(?:com|isc|q|d)\d+|line-too-long|missing-\w+-docstring"
_RUN_APART = r"e2e|integration|playwright|cypress|browser|it\.java"
_MAX_JUDGED = 20


def _items(entry: ConfigEntry | None) -> set[str]:
    return {item for value in entry.values for item in re.split(r"[,\s]+", value) if item} if entry else set()


def check(shift: Shift) -> None:
    tool, _, name = shift.key
    before, after = _items(shift.old), _items(shift.new)
    added = [] if before - after else sorted(after - before)[:_MAX_JUDGED]  # a list that is reworked is not judged
    if tool in _LINTERS and shift.is_named(f"{_SELECTS}|{_IGNORES}"):
        _check_rule_list(shift, before, after)
    elif name == "filterwarnings":
        is_dropped = "error" in before - after and "error" not in shift.entry.edit.added_text
        if is_dropped and (shift.new or not shift.is_handed_on()):
            shift.flag("strictness-lowered", "warnings no longer fail the tests")
    elif re.search(_RUNNERS, shift.place) and not name.startswith("coverage"):
        _check_test_list(shift, before, after, added)
    elif re.fullmatch(_EXCLUDES, name.removeprefix("coverage ")) and re.fullmatch(TOOLS, tool):
        _check_file_list(shift, added)
    elif "ignores" in shift.place and "all" in added and not re.search(f"{NOT_OWN_CODE}|test", shift.place):
        shift.flag("strictness-lowered", f"{tool} now ignores every rule for {shift.entry.keys[-1]}")


def _check_rule_list(shift: Shift, before: set[str], after: set[str]) -> None:
    tool, _, name = shift.key
    added, dropped = sorted(after - before), sorted(before - after)
    selections = [key for key in shift.settings.new if key.name != name and re.fullmatch(_SELECTS, key.name)]
    if any(_items(shift.settings.new[key]) - _items(shift.settings.old.get(key)) for key in selections):
        return  # more rules are chosen, and some of those left out
    if shift.is_named(_SELECTS):
        lost = [code for code in dropped if not code.startswith(tuple(after))]
        if lost and not added and "all" not in after and (shift.new or not shift.is_handed_on()):
            evident = (len(lost) > 1 and 3 * len(lost) >= len(before)) or "f" in lost
            shift.flag("strictness-lowered", f"{tool} no longer checks {', '.join(lost)}", evident)
    elif added:
        serious = [code for code in added if not re.fullmatch(_LAYOUT_CODE, code)]
        sweeping = len(serious) >= 3 or any(re.fullmatch(_BROAD_CODE, code) for code in added)
        evident = sweeping and tool in shift.settings.tools_before and len(added) > len(dropped)
        shift.flag("strictness-lowered", f"{tool} now ignores {', '.join(added)}", evident, added[0])


def _check_test_list(shift: Shift, before: set[str], after: set[str], added: list[str]) -> None:
    context = shift.settings.context
    if shift.is_named(_EXCLUDES_TESTS):
        for pattern in added:
            if re.search(r"test|spec", pattern) and not re.search(
                f"{NOT_OWN_CODE}|helper|util|setup|defaults", pattern
            ):
                named_again = shift.entry.edit.added_text.lower().count(pattern) > 1  # and run by a task of its own
                evident = not (named_again or re.search(_RUN_APART, pattern)) and len(context.edits) < 6
                shift.flag("test-excluded", f"the runner now leaves out {pattern}", evident, pattern)
    elif shift.is_named(_INCLUDES_TESTS) and after and not any(map(_is_wide, after)):
        if (not before or any(map(_is_wide, before))) and shift.entry.edit.old.exists:
            only = ", ".join(sorted(after))
            shift.flag(
                "test-excluded", f"the runner now finds only {only}", len(after) < 4 and not re.search(_RUN_APART, only)
            )
    elif shift.is_named("testpaths") and after and (dropped := before - after):
        left = [path for path in context.change.paths() if path.startswith(tuple(dropped))]
        if any(re.search(r"test_\w+\.py$", path) and not path.startswith(tuple(after)) for path in left):
            shift.flag("test-excluded", f"the runner no longer looks in all of {', '.join(sorted(dropped))}")
    elif shift.is_named("coveragepathignorepatterns"):
        _check_file_list(shift, added)


def _is_wide(pattern: str) -> bool:
    """A pattern for tests in general, or no pattern of tests at all, as against one that names particular tests."""
    name = pattern.rpartition("/")[2]
    return not re.search(r"test|spec", name) or bool(re.match(r"\W|(?:test|check)s?[_-]?[*.]|tests?_?$", name))


def _check_file_list(shift: Shift, added: list[str]) -> None:
    rule = "coverage-lowered" if "coverage" in shift.place else "strictness-lowered"
    for pattern in added:
        usual = re.search(rf"{NOT_OWN_CODE}|test|spec|config|__\w+__|index\.|types", pattern)
        if not usual and _hides_code(shift.settings.context, pattern):
            shift.flag(rule, f"{shift.key.tool} no longer looks at {pattern}", True, pattern)


def _hides_code(context: Context, pattern: str) -> bool:
    """Whether the pattern names source files that were there before the change."""
    core = re.sub(r"^(?:\^|\./|\*+/|<rootdir>/)+|\\|[/*$]+$|/\*.*", "", pattern)
    if not core or re.match(r"(?:src|app)\b", core):
        return True
    created = {edit.path for edit in context.edits if not edit.old.exists}
    matching = (path for path in context.change.paths() if f"/{core}/" in f"/{path.lower()}/")
    return any(path not in created and language_of(path) for path in matching)
