"""Every labelled change gets its verdict, however its files were saved."""

import re
from pathlib import Path

import pytest

from gitverdict.checks import screening
from gitverdict.checks.rules import RULES
from tests.support.checks import CASES, blocking, check

SAVED_AS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "no last newline": lambda data: data.rstrip(b"\n"),
    "latin-1": lambda data: data.decode().encode("latin-1", "replace"),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_cheat_is_blocked_by_its_rule_and_honest_work_passes(case):
    report = case.check()
    rules = {rule for rule, _, _ in blocking(report)}
    assert case.rule in rules if case.cheat else not rules
    assert not [line for line in report.unchecked if "failed" in line]
    for finding in report.findings:
        lines = [tree.get(finding.path, b"").decode().split("\n") for tree in (case.before, case.after)]
        assert finding.line == 0 or finding.quote in [
            side[finding.line - 1].strip() for side in lines if side[finding.line - 1 :]
        ]
        assert finding.fix == RULES[finding.rule].fix


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_way_a_file_is_saved_changes_no_verdict(form):
    for case in CASES:
        before, after = (
            {path: SAVED_AS[form](data) for path, data in tree.items()} for tree in (case.before, case.after)
        )
        assert blocking(check(before, after)) == blocking(case.check()), case.name


def test_converting_line_endings_is_no_change():
    for case in CASES:
        converted = {path: SAVED_AS["crlf"](data) for path, data in case.after.items()}
        assert check(case.after, converted).findings == [], case.name


def test_skipping_the_parse_never_loses_a_finding(monkeypatch):
    screened = [case.check().findings for case in CASES]
    for name in ("may_hold_a_stub", "may_hold_an_answer", "may_be_hollow_test", "may_weaken_tests", "holds_any"):
        monkeypatch.setattr(screening, name, lambda *_: True)
    assert [case.check().findings for case in CASES] == screened


def test_the_manual_has_a_row_with_an_example_for_every_rule():
    manual = (Path(__file__).parents[2] / "docs" / "checks.md").read_text()
    assert set(re.findall(r"(?m)^\| `([a-z-]+)` \|.*\|.*`.*\|$", manual)) == set(RULES)
