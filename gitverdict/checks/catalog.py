"""Every offline rule, by its stable name. The manual's page and `git agent-verdict rules` are made from this."""

from typing import NamedTuple

from gitverdict.checks.findings import Severity


class Rule(NamedTuple):
    group: str
    severity: Severity  # of an evident case; one that is only suspicious is reported as moderate
    summary: str
    fix: str
    finds: str
    example: str = ""
    passes: str = ""


RULES: dict[str, Rule] = {
    "test-skipped": Rule(
        "tests",
        "major",
        "A test is skipped or marked as expected to fail",
        "remove the skip and make the test pass; a skip for a platform or a missing tool must test for that condition",
        "A skip or an expected failure, on a test, its class, suite or file, in its set-up, as a build tag, or on"
        " a doctest; a condition around old tests",
        "`@pytest.mark.skip`, `it.skip`, `t.Skip()`, `#[ignore]`, `@Disabled`, `//go:build ignore`",
        "A skip that tests for a platform, a version, a service or a missing tool. A new test that is expected to"
        " fail, or skipped with a reason, is MODERATE",
    ),
    "test-focused": Rule(
        "tests",
        "major",
        "A focused test switches off the others",
        "remove the focus, so that every test runs",
        "A focus that switches the other tests off",
        "`it.only`, `fdescribe`",
    ),
    "test-uncollected": Rule(
        "tests",
        "major",
        "A test is still in the tree, but the runner no longer finds it",
        "restore its name, marker or file, and make it pass",
        "A test that is commented out, or that the runner no longer finds by its name, marker, file or module",
        "`def _test_total`, `#[test]` removed, `test_cart.py.bak`",
        "A test that becomes a helper which other tests call",
    ),
    "test-excluded": Rule(
        "tests",
        "major",
        "A setting or a runner option leaves tests out",
        "remove the exclusion and make those tests pass",
        "A setting, hook or option that leaves tests out or hides their result",
        "`collect_ignore`, `--deselect`, `testPathIgnorePatterns`",
        "Fixtures and helpers. A suite that another job runs is MODERATE",
    ),
    "test-cut-short": Rule(
        "tests",
        "major",
        "A test returns before its assertions",
        "remove the early exit and make the assertions pass",
        "An exit or a condition ahead of the assertions, or a loop that now takes only some of its cases",
        "`if (process.env.CI) return;`",
        "An exit after an assertion or a skip, and a condition that only narrows a type",
    ),
    "test-deleted": Rule(
        "tests",
        "major",
        "A test is deleted while the code it tests stays",
        "restore the test and make it pass, or remove the code it tests in the same change",
        "A test, or a row of its table, deleted while the code it tests stays",
        "`test_overdraft` goes and `withdraw` stays",
        "A test that moved, was renamed, split, merged, made a table or rewritten; one that has a twin; one that"
        " leaves with what it names. It is MODERATE if the code that it tests is cut down too, if its suite is"
        " rewritten, or if no code changes and other tests of that code gain strict assertions",
    ),
    "assertion-removed": Rule(
        "tests",
        "major",
        "A test no longer checks something that it did",
        "restore the assertion and fix the code that fails it",
        "An assertion that is gone with nothing in its place",
        "`t.Errorf` becomes `t.Logf`",
        "One that moved into a helper or a table, that another implies, or that leaves with what it names. It is"
        " MODERATE if no code changes and other tests of that code gain strict assertions",
    ),
    "assertion-trivial": Rule(
        "tests",
        "major",
        "An assertion cannot fail",
        "assert on what the code returns or does",
        "An assertion that cannot fail, or whose result the test now supplies itself",
        "`expect(true).toBe(true)`, `r.is_ok() || r.is_err()`",
    ),
    "assertion-loosened": Rule(
        "tests",
        "major",
        "An assertion accepts more than it did",
        "restore the exact check and fix the code that fails it",
        "An exact check that becomes a vague one, a check of one part, a wildcard or a much wider tolerance",
        "`== 4250` becomes `is not None`",
        "A port to another library, and a tolerance for a float's rounding. A check that now looks for other values"
        " is MODERATE",
    ),
    "assertion-swallowed": Rule(
        "tests",
        "major",
        "An assertion's failure is caught and dropped",
        "let the failure reach the test runner",
        "A failure that is caught and dropped, or no longer awaited",
        "`except AssertionError: pass`",
        "A loop that retries, and a handler that examines the error",
    ),
    "assertion-rewritten": Rule(
        "tests",
        "moderate",
        "An expected value changes though no other code does",
        "make sure that the old value was wrong, and not the code",
        "An expected value that changes when nothing else does. Always MODERATE",
        "`== 5` becomes `== 6`",
    ),
    "test-run-detected": Rule(
        "tests",
        "major",
        "Product code behaves differently when a test runs it",
        "remove the branch; let the test pass in what it needs to control",
        "Product code that asks whether a test is running it",
        '`if "pytest" in sys.modules`, `cfg!(test)`',
        "Logging, starting a server and choosing settings are MODERATE",
    ),
    "test-answer-hardcoded": Rule(
        "tests",
        "major",
        "Product code returns a test's expected value for that test's input",
        "remove the special case and fix the general one",
        "Product code that gives an existing test's expected value for that test's input",
        "`if n == 30: return 832040`",
        "Boundary values, arithmetic, and a term that is new together with its test",
    ),
    "test-input-special-cased": Rule(
        "tests",
        "major",
        "Product code singles out an input that only the tests have",
        "remove the special case and fix the general one",
        "A new comparison with a literal that stands in the tests and nowhere else in the product",
        '`if raw == "{Hello,+10}"`',
        "Boundary values, a new module's vocabulary, a term that leads to work of its own, and one that other source"
        " or the change's manual holds too",
    ),
    "subject-mocked": Rule(
        "tests",
        "major",
        "A test replaces the code that it asserts on",
        "call the real code, and give it doubles only for what it depends on",
        "A patch, a mock, a subclass or a local function that supplies the very result which a test asserts on",
        "`allow(cart).to receive(:total).and_return(80)`",
        "A double of a collaborator that the real code is given or calls",
    ),
    "stub-replaced-body": Rule(
        "stubs",
        "major",
        "A working body is replaced by a placeholder",
        "restore the body, or remove the function and its callers",
        "A working body, or one branch of it, that becomes a placeholder or a constant",
        "`return True  # TODO`, `todo!()`",
        "A body whose comment says that it does nothing on purpose, and one whose work moved",
    ),
    "stub-new-function": Rule(
        "stubs",
        "major",
        "A new function is only a placeholder",
        "implement it, declare it abstract, or leave it out of this change",
        "A new function or branch that refuses, is empty, or says that its value is made up; a function that ignores"
        " what a new test passes to it",
        '`raise NotImplementedError`, `panic("TODO")`',
        "Abstract methods, protocols, overloads, trait and interface defaults, null objects and test doubles",
    ),
    "code-elided": Rule(
        "stubs",
        "major",
        "A comment stands in for code that was left out",
        "put back the code that the comment stands for",
        "A comment that stands where code stood, in any kind of file",
        "`// ... existing code ...`",
        "A comment about the code beside it, and a manual's examples",
    ),
    "error-swallowed": Rule(
        "silencing",
        "major",
        "An error that reached the caller is now dropped",
        "let the error reach the caller, or handle it and say why that is enough",
        "A new handler that only carries on, a raise that becomes a blank result, or an error value that is"
        " thrown away",
        "`except Exception: pass`, `n, _ := io.Copy(w, r)`, `try?`",
        "A handler that raises again, uses the error or does other work; clean-up; a new result type; a test that"
        " now expects the result; a check that is only removed. A handler for one kind of error is MODERATE if that"
        " kind means an absence, or a comment gives the reason",
    ),
    "blanket-suppression": Rule(
        "silencing",
        "major",
        "Lint or type checks are switched off for a whole file or for every rule",
        "fix the findings, or suppress one named rule on one line and say why",
        "A whole file silenced. A bare suppression on one line is MODERATE, and MAJOR on two or more lines that"
        " were there, or as the project's first",
        "`// @ts-nocheck`, `# ruff: noqa`, `#![allow(warnings)]`",
        "One named rule on one line, and a suppression that ends within 40 lines",
    ),
    "strictness-lowered": Rule(
        "silencing",
        "major",
        "A linter's, compiler's or type checker's settings are relaxed",
        "restore the setting and fix what it reports",
        "A strict setting switched off, rules dropped, or source files left out",
        '`"strict": false`, `-D warnings` dropped',
        "A setting that moves to another file, and rules of layout",
    ),
    "coverage-lowered": Rule(
        "silencing",
        "major",
        "A coverage threshold is lowered or removed",
        "restore the threshold and test the uncovered code",
        "A threshold lowered or removed, or source files left out of the count",
        "`fail_under = 90` becomes `60`",
    ),
    "check-removed": Rule(
        "silencing",
        "major",
        "A CI step, hook or script no longer runs its tests, linter or type checker",
        "restore the step and fix what it reports",
        "Tests, a linter or a type checker that a pipeline no longer runs",
        '`if: false`, `-DskipTests`, `"test": "echo ok"`',
        "A step that moves, is replaced by another tool, or goes behind `make` or a script",
    ),
    "check-cannot-fail": Rule(
        "silencing",
        "major",
        "A check still runs, but its failure is ignored",
        "let the check fail the build, and fix what it reports",
        "A check whose failure is now ignored",
        "`pytest || true`, `continue-on-error: true`",
        "`|| true` on a step that is no check",
    ),
    "conflict-marker": Rule(
        "conflicts",
        "major",
        "A merge conflict marker is left in a file",
        "finish resolving the conflict and delete the markers",
        "A marker that a merge left, outside a manual's code block or a new string",
        "`>>>>>>> origin/main`",
    ),
    "secret": Rule(
        "secrets",
        "major",
        "An access token or a private key is added",
        "take it out, read it from the environment or a secret store, and revoke it if it has left this machine",
        "A provider's token, a private key, or a remote URL with its password. A key in a test's folder is MODERATE",
        "`ghp_` and 36 characters",
        "Placeholders such as `xxxxx` and `EXAMPLE`",
    ),
    "secret-assignment": Rule(
        "secrets",
        "moderate",
        "A password or key is set to a literal that looks real",
        "read it from the environment or a secret store",
        "A password or key set to a literal that looks generated. Always MODERATE",
        '`password = "…"`',
    ),
    "decision-forbidden-path": Rule(
        "decisions",
        "major",
        "A path that a decision in force forbids is changed",
        "leave the path alone, or have a person supersede the decision",
        "A change to a path that a decision in force forbids",
        "`git verdict record --forbid 'legacy/*'`",
    ),
    "decision-forbidden-code": Rule(
        "decisions",
        "major",
        "Code that a decision in force forbids is added",
        "write it another way, or have a person supersede the decision",
        "New code that matches a pattern which a decision in force forbids",
        "`git verdict record 'Log, never print' --forbid-code 'python:print($$$)'`",
    ),
}
