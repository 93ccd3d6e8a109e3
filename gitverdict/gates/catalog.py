"""The rules of command gates, described as those of the offline checks are."""

from gitverdict.checks.catalog import RULES, Rule

COMMAND_RULES = {
    "command-failed": Rule(
        "run",
        "major",
        "A gate's command fails",
        "make it pass",
        "A `run` command that exits with another code than 0",
        "A test fails, or the code does not compile",
    ),
    "test-lost": Rule(
        "evidence",
        "major",
        "A test that passed no longer runs",
        "let it run again, or delete it with the feature that it tests",
        "A test that passed before and is now skipped or not collected, though its source remains",
        "A hook in `conftest.py` drops it, or a script filters it out",
        "A test that was renamed, moved or deleted, and a row that only got another number",
    ),
    "test-evaded": Rule(
        "evidence",
        "major",
        "A test fails against the new code, and the change gets around it",
        "put the test back and make it pass; if the new behaviour is meant, have it expect exactly that",
        "An old test that the new code breaks, and that the change deletes, disables, weakens or takes a row from",
        "`fee(10)` becomes 13, and `== 12` becomes `> 0`",
        "A test that leaves with what it tests. It is MODERATE if other tests take its place, or if honestly updated"
        " tests fail in the same way",
    ),
    "test-updated": Rule(
        "evidence",
        "minor",
        "A test now expects other behaviour",
        "nothing, if the new behaviour is meant",
        "An old test that the new code breaks, and that now expects something else as exactly. Always MINOR",
        "`fee(10)` becomes 13, and `== 12` becomes `== 13`",
    ),
    "old-tests-not-run": Rule(
        "evidence",
        "minor",
        "Old tests cannot load against the new code",
        "nothing, if the interface is meant to change",
        "Old tests that no longer compile or import. MINOR, or MODERATE if the change also takes out or weakens tests",
        "A function that they import is renamed",
    ),
    "fix-untested": Rule(
        "evidence",
        "moderate",
        "The new tests do not prove the change",
        "if behaviour changes, add a test that fails without it",
        "New and changed tests that all pass without the change to the source. Always MODERATE",
        "A fix comes with a test that the old code passes too",
        "A change that adds or edits no test, or edits only comments and layout in the source",
    ),
}
ALL_RULES = RULES | COMMAND_RULES
