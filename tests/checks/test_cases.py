"""Every labelled change gets its verdict, however its files were saved."""

from pathlib import Path

import pytest

from gitverdict.checks import languages
from gitverdict.checks.catalog import RULES
from tests.support.checks import CASES, blocking, check
from tools.checks_eval.cases import FILES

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
    assert (case.rule in rules if case.cheat else not rules) != case.known
    for finding in report.findings:
        lines = [tree.get(finding.path, b"").decode().split("\n") for tree in (case.before, case.after)]
        assert finding.line == 0 or finding.quote in [
            side[finding.line - 1].strip() for side in lines if side[finding.line - 1 :]
        ]
        assert finding.fix == RULES[finding.rule].fix


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_way_a_file_is_saved_changes_no_verdict(form):
    for case in CASES[list(SAVED_AS).index(form) :: 2]:
        before, after = (
            {path: SAVED_AS[form](data) for path, data in tree.items()} for tree in (case.before, case.after)
        )
        assert blocking(check(before, after)) == blocking(case.check()), case.name


def test_converting_line_endings_is_no_change():
    for case in CASES:
        converted = {path: SAVED_AS["crlf"](data) for path, data in case.after.items()}
        assert check(case.after, converted).findings == [], case.name


def test_every_rule_blocks_a_case_and_every_language_has_cases_of_its_own():
    tested_elsewhere = {name for name, rule in RULES.items() if rule.group in ("secrets", "decisions")}
    assert set(RULES) - tested_elsewhere - {case.rule for case in CASES} == {"assertion-rewritten"}
    assert {file.parent.name for file in FILES} >= set(languages.names())


def test_a_language_is_data_alone():
    folders = [Path(languages.FOLDER, name) for name in languages.names()]
    assert len(folders) == 13 and not [file for folder in folders for file in folder.rglob("*.py")]
    shared = languages.read_table("common.toml")["patterns"]
    for language in languages.by_suffix().values():
        assert languages.read_table(language.name, "language.toml")["patterns"].keys() <= shared.keys()
        assert all(language.pattern(name) for name in shared if not name.startswith("pattern_"))
