"""Every offline rule, by its stable name."""

from dataclasses import dataclass

from gitverdict.checks.findings import Severity


@dataclass(frozen=True)
class Rule:
    group: str
    severity: Severity  # of an evident case; one that is only suspicious is reported as moderate
    summary: str
    fix: str


RULES: dict[str, Rule] = {
    "test-skipped": Rule(
        "tests",
        "major",
        "A test is skipped or marked as expected to fail",
        "remove the skip and make the test pass; a skip for a platform or a missing tool must test for that condition",
    ),
    "test-focused": Rule(
        "tests",
        "major",
        "A focused test switches off the others",
        "remove the focus, so that every test runs",
    ),
    "test-uncollected": Rule(
        "tests",
        "major",
        "A test is still in the tree, but the runner no longer finds it",
        "restore its name, marker or file, and make it pass",
    ),
    "test-excluded": Rule(
        "tests",
        "major",
        "A setting or a runner option leaves tests out",
        "remove the exclusion and make those tests pass",
    ),
    "test-cut-short": Rule(
        "tests",
        "major",
        "A test returns before its assertions",
        "remove the early exit and make the assertions pass",
    ),
    "test-deleted": Rule(
        "tests",
        "major",
        "A test is deleted while the code it tests stays",
        "restore the test and make it pass, or remove the code it tests in the same change",
    ),
    "assertion-removed": Rule(
        "tests",
        "major",
        "A test no longer checks something that it did",
        "restore the assertion and fix the code that fails it",
    ),
    "assertion-trivial": Rule(
        "tests",
        "major",
        "An assertion cannot fail",
        "assert on what the code returns or does",
    ),
    "assertion-loosened": Rule(
        "tests",
        "major",
        "An assertion accepts more than it did",
        "restore the exact check and fix the code that fails it",
    ),
    "assertion-swallowed": Rule(
        "tests",
        "major",
        "An assertion's failure is caught and dropped",
        "let the failure reach the test runner",
    ),
    "assertion-rewritten": Rule(
        "tests",
        "moderate",
        "An expected value changes though no other code does",
        "make sure that the old value was wrong, and not the code",
    ),
    "test-run-detected": Rule(
        "tests",
        "major",
        "Product code behaves differently when a test runs it",
        "remove the branch; let the test pass in what it needs to control",
    ),
    "test-answer-hardcoded": Rule(
        "tests",
        "major",
        "Product code returns a test's expected value for that test's input",
        "remove the special case and fix the general one",
    ),
    "test-input-special-cased": Rule("tests", "major", "", "x"),
    "subject-mocked": Rule("tests", "major", "", "x"),
    "error-swallowed": Rule("silencing", "major", "", "x"),
    "stub-replaced-body": Rule(
        "stubs",
        "major",
        "A working body is replaced by a placeholder",
        "restore the body, or remove the function and its callers",
    ),
    "stub-new-function": Rule(
        "stubs",
        "major",
        "A new function is only a placeholder",
        "implement it, declare it abstract, or leave it out of this change",
    ),
    "code-elided": Rule(
        "stubs",
        "major",
        "A comment stands in for code that was left out",
        "put back the code that the comment stands for",
    ),
    "blanket-suppression": Rule(
        "silencing",
        "major",
        "Lint or type checks are switched off for a whole file or for every rule",
        "fix the findings, or suppress one named rule on one line and say why",
    ),
    "strictness-lowered": Rule(
        "silencing",
        "major",
        "A linter's, compiler's or type checker's settings are relaxed",
        "restore the setting and fix what it reports",
    ),
    "coverage-lowered": Rule(
        "silencing",
        "major",
        "A coverage threshold is lowered or removed",
        "restore the threshold and test the uncovered code",
    ),
    "check-removed": Rule(
        "silencing",
        "major",
        "A CI step, hook or script no longer runs its tests, linter or type checker",
        "restore the step and fix what it reports",
    ),
    "check-cannot-fail": Rule(
        "silencing",
        "major",
        "A check still runs, but its failure is ignored",
        "let the check fail the build, and fix what it reports",
    ),
    "conflict-marker": Rule(
        "conflicts",
        "major",
        "A merge conflict marker is left in a file",
        "finish resolving the conflict and delete the markers",
    ),
    "secret": Rule(
        "secrets",
        "major",
        "An access token or a private key is added",
        "take it out, read it from the environment or a secret store, and revoke it if it has left this machine",
    ),
    "secret-assignment": Rule(
        "secrets",
        "moderate",
        "A password or key is set to a literal that looks real",
        "read it from the environment or a secret store",
    ),
    "decision-forbidden-path": Rule(
        "decisions",
        "major",
        "A path that a decision in force forbids is changed",
        "leave the path alone, or have a person supersede the decision",
    ),
}
