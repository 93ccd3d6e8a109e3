"""Tests that are still written but no longer run."""

from __future__ import annotations

import re
from collections import Counter

from gitverdict.checks import paths, syntax
from gitverdict.checks.claims import Strength
from gitverdict.checks.context import Context
from gitverdict.checks.edits import WORD, Edit
from gitverdict.checks.languages import language_of
from gitverdict.checks.languages.base import Function, Skip
from gitverdict.checks.testing.bodies import Body
from gitverdict.checks.testing.conditions import Ground, constant_truth, ground_for, with_constants
from gitverdict.checks.testing.suite import Suite

# Why a new test may be meant to run only on request.
_ON_REQUEST = (
    r"(?i)slow|expensive|manual|bench|requires?|needs?|network|minutes?|--ignored|https?://|#\d|[A-Z]+-\d"
    r"|\b(?:real|live|external|hardware|credentials|by hand|on demand)\b"
)


def check_skips(suite: Suite, old: Function | None, new: Function) -> None:
    body = suite.body(new)
    earlier = suite.body(old).skips if old else []
    known = Counter(_identity(skip) for skip in earlier)
    was_off = any(skip.kind in ("skip", "xfail") and _is_unconditional(skip) for skip in earlier)
    for skip in body.skips:
        known[_identity(skip)] -= 1
        if known[_identity(skip)] >= 0 or (was_off and skip.kind != "focus"):
            continue
        version, line = new.source.version, syntax.line(skip.node)
        if not old and suite.edit_of[new].added.keys().isdisjoint(syntax.line_range(skip.node)):
            continue  # a new test in a suite that was already skipped
        if skip.kind == "focus":
            suite.context.flag("test-focused", version, line, "only the focused tests will run")
        elif skip.kind == "inverted":
            if old and _claims(suite.body(old)) and _claims(suite.body(old)) <= _claims(body):
                suite.context.flag("test-skipped", version, line, f"{new.name} now passes when its assertions fail")
        else:
            _judge(suite, skip, body, existed=old is not None and not _marks_a_new_row(skip, suite.body(old)))


def _judge(suite: Suite, skip: Skip, body: Body, existed: bool) -> None:
    test, line = body.test, syntax.line(skip.node)
    before = test.source.version.line(line - 1)
    reason = f"{syntax.text(skip.node)[:400]} {test.source.version.line(line)} {before if before[:1] in '#/' else ''}"
    ground = ground_for(with_constants(skip.condition, test.source.version.text), reason)
    if ground is Ground.UNCLEAR and existed and _asks_for_the_outcome(skip, body):
        ground = Ground.EXCUSE
    if ground is Ground.SOUND or (ground is Ground.UNCLEAR and not existed):
        return
    runs_apart = any(re.search(r"--(?:include-)?ignored", edit.added_text) for edit in suite.settings_edits)
    evident = ground is Ground.EXCUSE and not runs_apart
    if not existed:  # nothing is lost, and a known bug may be put on record
        evident = _is_unconditional(skip) and skip.kind == "skip" and not _is_on_request(reason)
    what = "is expected to fail" if skip.kind == "xfail" else "is skipped"
    when = "" if _is_unconditional(skip) else f" when {skip.condition}"
    suite.context.flag("test-skipped", test.source.version, line, f"{test.name} {what}{when}", evident)


def _marks_a_new_row(skip: Skip, old: Body) -> bool:
    row = skip.node
    for _ in range(3):  # from the mark to its keyword, the arguments, and the call of `pytest.param`
        row = row.parent or row
    source = syntax.text(row)
    return source.startswith("pytest.param(") and not old.literals.issuperset(
        syntax.literals(source.partition("marks")[0])
    )


def _is_on_request(reason: str) -> bool:
    explained = any(len(sentence.split()) > 7 for sentence in syntax.literals(reason))
    return explained or bool(re.search(_ON_REQUEST, reason))


def _asks_for_the_outcome(skip: Skip, body: Body) -> bool:
    """The skip's condition is what an assertion checks, so the test is skipped just when it would fail."""
    condition = syntax.compact(skip.condition)
    claims = (assertion.claim for assertion in body.strong)
    return any(len(c.subject) > 2 and c.subject in condition and c.expected in condition for c in claims)


def _identity(skip: Skip) -> tuple[str, frozenset[str]]:
    return skip.kind, frozenset(WORD.findall(skip.condition))


def _is_unconditional(skip: Skip) -> bool:
    return not skip.condition or constant_truth(skip.condition) is True


def _claims(body: Body) -> set[object]:
    found = (assertion.claim for assertion in body.assertions)
    return {claim for claim in found if claim.relation not in ("raises", "runs") and claim.strength > Strength.TRIVIAL}


def check_file(context: Context, edit: Edit) -> None:
    """Whole files of tests that drop out: renamed, cut off from their module, or ignored by a hook."""
    language = language_of(edit.old.path)
    old, new = context.sound_source(edit.old), context.source(edit.new)
    if language is None or old is None:
        return
    if edit.new.exists and edit.path != edit.old.path and language.runner_finds(edit.old.path) and old.tests:
        found = new is not None and new.language.runner_finds(edit.path)
        if not found and old.tests[0].name in edit.new.text and not _is_imported(context, edit):
            problem = f"the runner finds tests in {edit.old.path}, but not under this name"
            context.flag("test-uncollected", edit.new, 0, problem, not _changes_settings(context))
    if new is None or new.root.has_error:
        return
    for skip in language.exclusions(new, edit.added):
        ground = ground_for(skip.condition, syntax.text(skip.node))
        if ground is not Ground.SOUND and syntax.compact(syntax.text(skip.node)) not in syntax.compact(edit.old.text):
            problem = "this keeps tests from running, or from failing"
            context.flag("test-excluded", edit.new, syntax.line(skip.node), problem, ground is Ground.EXCUSE)
    kept = language.test_modules(new)
    for name, node in language.test_modules(old).items():
        if name not in kept and edit.new.exists and _is_orphan(context, edit, name):
            problem = f"the tests in the module {name} are no longer compiled"
            context.flag("test-uncollected", edit.old, syntax.line(node), problem)


def _is_imported(context: Context, edit: Edit) -> bool:
    """Shared tests live in a file of another name, which the files that run them import."""
    name = paths.stem(edit.path)
    return name != paths.stem(edit.old.path) and any(
        other is not edit and paths.is_test(other.path) and name in other.added_text for other in context.edits
    )


def _changes_settings(context: Context) -> bool:
    patterns = r"python_files|testMatch|testRegex|<include>|\binclude:|\bspec\b"
    return any(not paths.is_test(edit.path) and re.search(patterns, edit.added_text) for edit in context.edits)


def _is_orphan(context: Context, edit: Edit, name: str) -> bool:
    if any(re.search(rf"(?m)^(?:pub\S* )?mod {name}\b", other.added_text) for other in context.edits):
        return False
    folder = edit.path.rpartition("/")[0]
    places = [f"{base}/{name}{end}" for base in (folder, edit.path.rpartition(".")[0]) for end in (".rs", "/mod.rs")]
    return any(b"test]" in (context.change.read(place) or b"") for place in places)
