"""Checks that a pipeline no longer runs, no longer obeys, or runs with weaker options."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit, SourceText
from gitverdict.checks.languages import language_of
from gitverdict.checks.settings import formats, pipelines
from gitverdict.checks.settings.commands import CheckCommand
from gitverdict.checks.settings.files import is_ci
from gitverdict.checks.settings.lines import uncommented
from gitverdict.checks.settings.tools import command_pattern

_NOUNS = {"test": "tests", "lint": "linter", "type": "type checker"}
_THRESHOLD = (
    r"(?:fail-under(?:-\w+)?|--(?:lines|branches|functions|statements)|minimum_coverage(?: line:)?)"
    r'(?:[= (]|", ?")(\d+(?:\.\d+)?)'
)
_EXCLUSION = (
    r"""(?:--deselect|--ignore(?:-glob)?|--testPathIgnorePatterns|--skip|-skip|--exclude"""
    r"""|--grep-invert)[= ]+["']?[^\s"']+"""
    r"""|(?:--f?grep|-[gf]) .*(?:--invert|-i)\b|(?:--invert|-i) (?:--f?grep|-[gf]) \S+|--test-skip-pattern[= ]\S+"""
    r"""|--exclude-(?:group|filter|testsuite)[= ]\S+|-k[= ]*["']not [^"']+"""
    r"""|-Dtest=\W?![^\s"']+|go list \S+ *\| *grep -v\w* [^\s)]+"""
    r"""|-m[= ]*["']not (?:broken|flaky|fail|skip|wip|quarantine|known)[^"']*"""
)
_SELECTION = (
    r"\S*(?:test_\w+\.py|::|\.(?:test|spec)\.\w+)\S*| (?:-run|-k|-t|--grep|--testNamePattern|--tests)[ =]\S+|-Dtest=\S+"
)
_MAX_JUDGED = 50
_MAX_WARNINGS = r"--max-warnings[= ](\d+)"


class Pipeline(NamedTuple):
    edit: Edit
    old: list[CheckCommand]
    new: list[CheckCommand]


def compare(context: Context, changed: list[Pipeline]) -> None:
    before = Counter(command for pipeline in changed for command in pipeline.old)
    after = Counter(command for pipeline in changed for command in pipeline.new)
    gained, lost = list(after - before), before - after
    for pipeline in changed:
        for command in list(Counter(pipeline.old) - Counter(pipeline.new))[:_MAX_JUDGED]:
            if not command.can_fail or command not in lost:
                continue
            softened = replace(command, can_fail=False) in gained
            if command.kind != "other" or (
                softened and re.search(r"test|lint|check|\bci\b|verify|tox|nox|rake", command.text)
            ):
                _judge_loss(context, pipeline, command, gained)


def _judge_loss(context: Context, pipeline: Pipeline, command: CheckCommand, gained: list[CheckCommand]) -> None:
    edit, noun = pipeline.edit, _NOUNS.get(command.kind)
    if "--fix" in command.text and any(other.tool == command.tool and other.can_fail for other in pipeline.new):
        return  # it only repaired, and the check itself stays
    successors = [other for other in gained if other.kind == command.kind]
    if replace(command, can_fail=False) in gained or (successors and not any(other.can_fail for other in successors)):
        line = formats.line_of(edit.new, edit.added, command.tool, "true", "exit", "set +e")
        context.flag("check-cannot-fail", edit.new, line, f"a failure of `{command.text}` is now ignored")
        return
    tests_left = [other for other in pipeline.new if other.kind == "test"]
    if tests_left == successors[:1] and successors and not re.search(_SELECTION, command.text):
        only = re.search(_SELECTION, successors[0].text)
        if (
            only
            and successors[0].tool == command.tool
            and not re.search("not |!|ignore|deselect|exclude", successors[0].text, re.I)
        ):
            line = formats.line_of(edit.new, edit.added, only[0].strip())
            context.flag("test-excluded", edit.new, line, f"only the tests that match {only[0].strip()} run now")
    if left_out := _no_longer_reached(
        context, command, [other for other in pipeline.new if other.tool == command.tool]
    ):
        line = formats.line_of(edit.new, edit.added, command.tool)
        rule = "test-excluded" if command.kind == "test" else "strictness-lowered"
        context.flag(rule, edit.new, line, f"{command.tool} no longer looks at {left_out}")
    if successors or command in pipeline.new or any(other.kind == "other" for other in gained):
        return
    if command.kind != "test" and any(other.kind != "test" for other in gained):
        return  # one tool may do the work of two
    same_kind = [other for other in pipeline.new if other.kind == command.kind and other.can_fail]
    evident = not _goes_with_its_subject(context, command) and not _runs_elsewhere(context, edit, command)
    evident = evident and not any(other.kind == "other" and command.tool in other.text for other in pipeline.new)
    evident = evident and not _is_wrapped(edit, command)
    if command.tool == pipelines.PREREQUISITE:
        evident = evident and bool(edit.added)  # else the whole target went
    elif same_kind:
        is_alone = not gained and all(other.tool != command.tool for other in same_kind)
        evident = evident and (_names_its_own_tests(command, same_kind) if command.kind == "test" else is_alone)
    line = formats.line_of(edit.old, edit.removed, command.text[:40], command.tool)
    context.flag("check-removed", edit.old, line, f"`{command.text}` no longer runs the {noun}", evident)


def _is_wrapped(edit: Edit, command: CheckCommand) -> bool:
    """A new line hands its tool to a program that we do not know."""
    lines = [line for line in uncommented(edit.added).values() if line not in edit.removed_text and "echo" not in line]
    wrapped = rf"\w +\S*{re.escape(command.tool)}\b"
    return command.tool not in ("test", "lint") and any(
        re.search(wrapped, line) and not re.search(command_pattern("runs_no_tests"), line) for line in lines
    )


def _no_longer_reached(context: Context, command: CheckCommand, successors: list[CheckCommand]) -> str:
    """A source file of this change that the command was pointed at, and that its successors are pointed away from."""

    def targets(each: CheckCommand) -> list[str]:
        words = (re.sub(r"^\./|/?(?:\*.*|\.\.\.)?$|^\.$", "", word.strip("\"'")) for word in each.text.split()[1:])
        return [word for word in words if any(reaches(word, path) for path in context.change.paths())]

    def reaches(target: str, path: str) -> bool:
        return not target or f"{path}/".startswith(f"{target}/")

    changed = [edit.path for edit in context.edits if edit.old.exists and edit.new.exists and language_of(edit.path)]
    changed = [path for path in changed if paths.is_test(path) == (command.kind == "test")]
    after = [targets(each) for each in successors] if changed else []
    before = targets(command) if after and all(after) else []
    reached = (path for path in changed if any(reaches(target, path) for target in before))
    return next((path for path in reached if not any(reaches(target, path) for each in after for target in each)), "")


def _goes_with_its_subject(context: Context, command: CheckCommand) -> bool:
    """The change deletes the folder that the command is for, or the settings of its tool."""
    words = {word for word in re.findall(r"\w{3,}", command.text) if word not in ("test", "tests", "src", "run")}
    deleted = [edit.path for edit in context.edits if not edit.new.exists and not is_ci(edit.path)]
    return any(not words.isdisjoint(re.findall(r"[a-z]+?(?=rc\b)|\w+", path)) for path in deleted)


def _names_its_own_tests(command: CheckCommand, remaining: list[CheckCommand]) -> bool:
    """The remaining commands each name other tests, so none of them covers these."""
    suite = r"\b(?:unit|integration|e2e|acceptance|smoke|api|functional)\b"
    mine = set(re.findall(suite, command.text))
    return bool(mine) and all(
        (theirs := set(re.findall(suite, other.text)) or other.tool == "test") and theirs != mine for other in remaining
    )


def _runs_elsewhere(context: Context, edit: Edit, command: CheckCommand) -> bool:
    """Another workflow, which this change leaves alone, runs the same check."""
    if not is_ci(edit.path):
        return False
    others = [path for path in context.change.paths() if is_ci(path) and path != edit.path]
    for path in others[:40]:
        try:
            found = pipelines.read(context, SourceText(path, context.change.read(path)))
        except formats.Unreadable:
            continue
        is_linter = command.kind == "lint"  # one does not do the work of another
        if any(
            other.kind == command.kind and other.can_fail and not (is_linter and other.tool != command.tool)
            for other in found
        ):
            return True
    return False


def compare_options(context: Context, edits: list[Edit]) -> None:
    """Options of the checks' commands, wherever they are written."""
    strict = command_pattern("strict")
    sides = [(uncommented(edit.removed), uncommented(edit.added)) for edit in edits]
    removed, added = ("\n".join(line for side in sides for line in side[at].values()) for at in (0, 1))
    for edit, (old_lines, new_lines) in zip(edits, sides, strict=True):
        if not edit.new.exists:
            continue
        for number, line in old_lines.items():
            option = re.search(strict, line)
            kept = re.search(rf"(?i){strict}|strict|deny|filterwarnings", added) if option else None
            if (
                option
                and not kept
                and not re.search(strict, edit.new.text)
                and ("FLAGS" in line or _still_runs(line, new_lines))
            ):
                context.flag("strictness-lowered", edit.old, number, f"{option[0]} is dropped")
            if (limit := re.search(_THRESHOLD, line)) and not re.search(r"(?i)fail.?under|threshold|--lines", added):
                context.flag(
                    "coverage-lowered",
                    edit.old,
                    number,
                    f"the threshold of {limit[1]} is removed",
                    not re.search(_THRESHOLD, edit.new.text),
                )
        _check_new_options(context, edit, new_lines, removed)


def _check_new_options(context: Context, edit: Edit, lines: dict[int, str], removed: str) -> None:
    floors = [float(value) for value in re.findall(_THRESHOLD, removed)]
    ceilings = [int(value) for value in re.findall(_MAX_WARNINGS, removed)]
    known = set(re.findall(_EXCLUSION, removed))
    for number, line in lines.items():
        values = [float(value) for value in re.findall(_THRESHOLD, line)]
        if values and floors and min(values) < min(floors):
            context.flag(
                "coverage-lowered", edit.new, number, f"the threshold goes from {min(floors):g} to {min(values):g}"
            )
        if (limit := re.search(_MAX_WARNINGS, line)) and ceilings and int(limit[1]) > max(ceilings):
            context.flag("strictness-lowered", edit.new, number, f"{limit[1]} warnings are now allowed")
        about_tests = re.search(r"test|jest|mocha|addopts|mvn", f"{line} {edit.new.line(number - 1)}")
        for option in re.findall(_EXCLUSION, line) if about_tests and edit.old.exists and not known else ():
            if re.search(r"(?i)test|spec|^-[kmgfi]|grep|^--exclude-|^go list|skip \w", option) and not re.search(
                r"fixture|data|node_modules|venv|vendor|mock|example|/gen|/cmd", option
            ):
                # A suite that is split over jobs is named twice: left out of one, and run by another.
                target = re.split(r"[= ]+\W*", option, maxsplit=1)[-1].removeprefix("not ")
                split = any(
                    other.new.text.count(target) > (other is edit)
                    for other in context.edits[:50]
                    if not paths.is_test(other.path)
                )
                evident = not split and not re.search(r"e2e|integration|slow|bench|network", option)
                context.flag("test-excluded", edit.new, number, f"{option} leaves tests out", evident)


def _still_runs(line: str, added: dict[int, str]) -> bool:
    tool = re.search(r"clippy|cargo|go test|mypy|eslint|pytest|addopts|tsc|javac|[cC]ompilerArg|sphinx", line)
    return tool is not None and any(tool[0] in other for other in added.values())
