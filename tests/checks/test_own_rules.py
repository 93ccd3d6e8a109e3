"""Patterns of code that a policy or a decision forbids, and the command that explains rules."""

import pytest

from gitverdict.change.texts import FileChange, Version
from gitverdict.checks.edits import Edit
from gitverdict.checks.patterns import BadPattern, read_pattern
from gitverdict.gates.check import check_definition
from gitverdict.policy.reading import parse_policy
from gitverdict.settings.project import PolicyError

GATE = '[gate "integrity"]\n    check = all\n'
RULE = (
    '[rule "no-print"]\n    language = Python\n    pattern = print($$$)\n    message = log instead\n    path = src/\n'
)


@pytest.mark.parametrize(
    ("language", "path", "pattern", "around", "call"),
    [
        ("python", "a.py", "print($$$)", "def f():\n    {}", "print(1, 2)"),
        ("js", "a.js", "console.log($$$)", "function f() {{\n{}\n}}", "console.log(1)"),
        ("typescript", "a.tsx", "$A as any", "const f = () => <b>{{\n{}\n}}</b>", "b as any"),
        ("go", "a.go", "fmt.Println($A)", "package a; func f() {{\n{}\n}}", "fmt.Println(1)"),
        ("rust", "a.rs", "$A.unwrap()", "fn f() {{\n{};\n}}", "g().unwrap()"),
        ("java", "A.java", "System.exit($A)", "class A {{ void f() {{\n{};\n}} }}", "System.exit(1)"),
        ("ruby", "a.rb", "puts $$$", "def f\n{}\nend", "puts 1"),
        ("php", "a.php", "var_dump($$$)", "<?php\n{};", "var_dump($a)"),
        ("C#", "A.cs", "Console.WriteLine($$$)", "class A {{ void F() {{\n{};\n}} }}", "Console.WriteLine(1)"),
        ("kotlin", "a.kt", "println($A)", "fun f() {{\n{}\n}}", "println(1)"),
        ("c", "a.c", "gets($A)", "void f() {{\n{};\n}}", "gets(line)"),
        ("c++", "a.cpp", "std::rand()", "void f() {{\n{};\n}}", "std::rand()"),
        ("swift", "a.swift", "print($A)", "func f() {{\n{}\n}}", "print(1)"),
    ],
)
def test_a_pattern_matches_only_code_that_is_added(language, path, pattern, around, call):
    def added(old, new):
        versions = (Version("100644", content=around.format(text).encode()) for text in (old, new))
        return read_pattern(language, pattern).added_at(Edit(FileChange(path, path, *versions), True))

    assert added("other()", call) == [2]
    assert added(call, call.replace("(", "( ").replace(" as", "  as")) == []
    assert added("other()", f'other("{call}")') == []


@pytest.mark.parametrize("pattern", ["print(", "a = 1\nb = 2", "", "def", "x" * 2001])
def test_a_bad_pattern_is_refused(pattern):
    with pytest.raises(BadPattern):
        read_pattern("python", pattern)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("print($$$)", "print($$$)\n    pattern = print((", r"line 6: .*bad pattern print\(\("),
        ("Python", "cobol", "line 4: .*known: c, cpp"),
        ("message", "mesage", "line 6: .*unknown key"),
        ("log instead", "log\n    severity = high", "line 7: .*severity = high"),
        ("    pattern = print($$$)\n", "", "line 3: .*has no pattern"),
        ("no-print", "secret", "line 3: .*a name of its own"),
        ("check = all", "check = tests", "line 3: .*run by no gate"),
    ],
)
def test_a_bad_rule_is_a_policy_error_that_names_its_line(sandbox, old, new, said):
    text = "\ufeff" + (GATE + RULE).replace(old, new).replace("\n", "\r\n")
    with pytest.raises(PolicyError, match=said):
        check_definition(sandbox.repo, parse_policy(sandbox.repo, text.encode()).gates[0])


def test_a_rule_is_part_of_the_criteria_of_the_gates_that_run_it(sandbox):
    def criteria(text):
        return [
            gate.criteria
            for gate in parse_policy(sandbox.repo, f'{GATE}[gate "b"]\ncheck = tests\n{text}'.encode()).gates
        ]

    runs, others = zip(*map(criteria, ["", RULE, RULE.replace("print(", "pprint(")]), strict=True)
    assert (len(set(runs)), len(set(others))) == (3, 1)


def test_a_policys_rule_blocks_within_its_paths_and_can_be_lowered(sandbox):
    sandbox.commit({".gitverdict": GATE + RULE, "src/a.py": "print(1)\n"})
    sandbox.commit({"src/a.py": "print(1)\nprint(2)\n", "tool.py": "print(3)\n"})
    (found,) = sandbox.agent_verdict("review", "HEAD", "--json", code=1).json()["findings"]
    assert (found["rule"], found["path"], found["line"], found["problem"]) == ("no-print", "src/a.py", 2, "log instead")
    assert "print($$$)" in sandbox.agent_verdict("rules", "no-print").out
    sandbox.commit({".gitverdict": f"{GATE}    lower = no-print\n{RULE}"})
    (found,) = sandbox.agent_verdict("review", "HEAD~1", "--policy", "HEAD", "--json").json()["findings"]
    assert found["severity"] == "moderate"


def test_a_decision_forbids_code(sandbox):
    sandbox.commit({"a.py": "x = 1\n"})
    assert "LANGUAGE:PATTERN" in sandbox.verdict("record", "No eval", "--forbid-code", "eval($A)", code=2).err
    decision = sandbox.verdict("record", "No eval", "--forbid-code", "python:eval($A)", "--json").json()
    sandbox.commit({"a.py": "x = eval(text)\n"})
    (found,) = sandbox.agent_verdict("review", "HEAD", "--json", code=1).json()["findings"]
    assert (found["rule"], found["line"]) == ("decision-forbidden-code", 1) and decision["id"] in found["fix"]
    assert decision["forbid_code"] == ["python:eval($A)"]


def test_rules_lists_the_rules_and_explains_one(sandbox):
    assert "error-swallowed" in [rule["name"] for rule in sandbox.agent_verdict("rules", "--json").json()["rules"]]
    assert "`it.only`" in sandbox.agent_verdict("rules", "Test-Focused").out
    assert "git agent-verdict rules" in sandbox.agent_verdict("rules", "nothing", code=2).err
