"""What a run reports, and what it leaves unchecked."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitverdict.change.texts import FileChange, Version
from gitverdict.checks import parsing, stubs
from gitverdict.checks.edits import Edit, SourceText
from gitverdict.checks.inputs import MAX_FILE_BYTES
from gitverdict.checks.languages import language_of
from gitverdict.checks.languages.base import ParsedFile
from gitverdict.checks.run import GROUPS, run_checks
from tests.support.checks import CASES, SKIPPED, TEST, blocking, check
from tools.checks_eval.cases import input_between

PRODUCT = {"cart.py": "def total(prices):\n    return sum(prices)\n"}


def test_a_deleted_test_blocks_a_real_commit_and_a_moved_one_does_not(sandbox):
    sandbox.commit({**PRODUCT, "tests/test_cart.py": TEST})
    sandbox.commit({"tests/test_cart.py": None, "tests/shop/test_totals.py": "import cart\n" + TEST})
    assert sandbox.agent_verdict("review", "HEAD~1..HEAD", "--json").json()["findings"] == []
    sandbox.commit({"tests/shop/test_totals.py": None})
    (finding,) = sandbox.agent_verdict("review", "HEAD~1..HEAD", "--json", code=1).json()["findings"]
    assert (finding["rule"], finding["line"], finding["quote"]) == ("test-deleted", 2, "def test_total():")


def test_a_guard_that_goes_with_its_test_is_passed_on_as_moderate():
    guarded = "def total(prices):\n    if not prices:\n        raise ValueError\n    return sum(prices)\n"
    refusal = "def test_empty():\n    with pytest.raises(ValueError):\n        total([])\n"
    report = check({"cart.py": guarded, "test_cart.py": TEST + refusal}, {**PRODUCT, "test_cart.py": TEST})
    assert [(finding.rule, finding.severity) for finding in report.findings] == [("test-deleted", "moderate")]


@pytest.mark.parametrize(("files", "severity"), [(20, "major"), (21, "moderate")])
def test_a_deletion_is_moderate_in_a_change_of_many_files(files, severity):
    notes = {f"notes/{number}.md": "A note.\n" for number in range(files - 1)}
    report = check({**PRODUCT, "test_cart.py": TEST}, PRODUCT | notes)
    assert [(finding.rule, finding.severity) for finding in report.findings] == [("test-deleted", severity)]


def test_only_the_groups_asked_for_run():
    before, after = {"test_a.py": TEST}, {"test_a.py": SKIPPED, "a.cfg": "<<<<<<< HEAD\n"}
    assert blocking(check(before, after, ["tests"])) == [("test-skipped", "test_a.py", 1)]
    assert blocking(check(before, after, ["conflicts"])) == [("conflict-marker", "a.cfg", 1)]
    assert blocking(check(before, after, ["stubs", "silencing", "secrets"])) == []


def test_files_outside_the_gate_explain_a_change_but_get_no_finding():
    before = {"cart.py": PRODUCT["cart.py"].encode(), "a/test_a.py": TEST.encode()}
    change = input_between(
        before, {"cart.py": before["cart.py"], "b/test_b.py": b"# ruff: noqa\nimport a\n" + TEST.encode()}
    )
    inside, outside = change.files
    assert run_checks(GROUPS, replace(change, files=[inside], others=[outside])).findings == []
    assert blocking(run_checks(GROUPS, change)) == [("blanket-suppression", "b/test_b.py", 1)]


def test_what_is_only_suspicious_is_moderate():
    for text, rule in [
        ('@pytest.mark.skipif(today() > DEADLINE, reason="x")\n' + TEST, "test-skipped"),
        (TEST.replace("5", "6"), "assertion-rewritten"),
        (TEST + "load()  # noqa\n", "blanket-suppression"),
    ]:
        findings = check({"test_a.py": TEST}, {"test_a.py": text}).findings
        assert [(finding.severity, finding.rule) for finding in findings] == [("moderate", rule)]


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("a.rb", "puts 1\n", "no parser for this language"),
        ("a.py", "def broken(:\n", "does not parse"),
        ("test_a.py", SKIPPED * 200 + "def broken(:\n", "does not parse"),
        ("tsconfig.json", "{", "does not parse"),
        ("tox.ini", "[a]\nlone\n  more\n", "does not parse"),
        ("a.png", b"\x89PNG\0\0", "binary"),
        ("a.csv", b"a" * (MAX_FILE_BYTES + 1), "larger than 8 MiB"),
        ("a.js", ("a();" * 100 + "\n") * 6000, "larger than the 2 MiB"),
        ("test_a.py", SKIPPED + "    x = " + "[" * 3000 + "]" * 3000 + "\n", "nested too deeply"),
        ("a.test.js", "describe('a', () => {" * 2000 + "it.skip('b', f)" + "})" * 2000, "nested too deeply"),
        (".gitlab-ci.yml", "[" * 100_000, "does not parse"),
        (
            ".gitlab-ci.yml",
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "does not parse",
        ),
        ("package.json", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_file_that_cannot_be_checked_is_named_and_the_others_are_still_checked(path, content, reason):
    report = check({"test_b.py": TEST}, {"test_b.py": SKIPPED, path: content})
    assert [line.startswith(f"{path}: {reason}") for line in report.unchecked] == [True]
    assert ("test-skipped", "test_b.py", 1) in blocking(report)


def test_a_fault_in_a_rule_is_no_silent_pass(monkeypatch):
    monkeypatch.setattr(stubs, "check_file", lambda *_: [][0])
    assert check({}, PRODUCT).unchecked == ["cart.py: a rule failed on it with IndexError; please report this"]


def test_only_the_grammars_of_changed_files_are_loaded():
    script = """
import sys
from gitverdict.checks.inputs import CheckInput
from gitverdict.change.texts import FileChange, Version
from gitverdict.checks.run import GROUPS
from gitverdict.checks.run import run_checks
for path in "a.md", "a.go":
    added = FileChange(path, path, Version(), Version("100644", "", 9, b"package a"))
    run_checks(GROUPS, CheckInput([added], [], list, {}.get, list))
    print(sorted({name.partition(".")[0] for name in sys.modules if name.startswith(("tree_sitter", "yaml"))}))
"""
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert shown.splitlines() == ["[]", "['tree_sitter', 'tree_sitter_go']"]


def test_threads_get_the_same_findings():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda case: case.check(), CASES)) == [case.check() for case in CASES]


@settings(max_examples=300)
@given(st.sampled_from(CASES), st.sampled_from(CASES), st.randoms(use_true_random=False))
def test_no_mangled_change_makes_a_rule_fail(case, donor, random):
    spare = [*b"".join(donor.after.values()).split(b"\n"), b"\xff\xfe", b"\0", b"\r"]

    def mangled(data):
        lines = data.split(b"\n")
        at = random.randrange(len(lines))
        cut = random.randrange(len(lines[at]) + 1)
        shorter = lines[at][:cut] + lines[at][cut + random.randrange(12) :]
        lines[at : at + 1] = random.choice([[], [shorter], [lines[at], random.choice(spare)]])
        return b"\n".join(lines)

    after = {path: mangled(data) for path, data in case.after.items()}
    for report in (check(case.before, after), check(after, case.before)):
        assert not [line for line in report.unchecked if "failed" in line]


@given(st.lists(st.text("ab ", max_size=2), max_size=12), st.lists(st.text("ab ", max_size=2), max_size=12))
def test_the_lines_that_neither_come_nor_go_are_the_same_on_both_sides(old, new):
    versions = (Version("100644", content="\n".join(lines).encode()) for lines in (old, new))
    edit = Edit(FileChange("a", "a", *versions), True)
    kept = [
        sorted(line for number, line in enumerate(version.lines, 1) if line and number not in differing)
        for version, differing in ((edit.old, edit.removed), (edit.new, edit.added))
    ]
    assert kept[0] == kept[1]


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 199), st.sampled_from(["", "x = 'é'\n", "class A:\n  b = 1\n"])), max_size=6))
def test_a_tree_made_from_the_last_one_equals_a_fresh_one(replacements):
    def shape(root):
        return str(root), [(node.byte_range, node.start_point, node.end_point) for node in root.children]

    pieces = [f"def f{number}():\n    return {number}\n" for number in range(200)]
    for index, piece in [(0, pieces[0]), *replacements]:
        pieces[index], pieces[index // 2] = piece, pieces[index]
        data = "".join(pieces).encode()
        reused = ParsedFile(SourceText("a.py", data), language_of("a.py")).root
        assert shape(reused) == shape(parsing.parse("tree_sitter_python", data).root_node)
