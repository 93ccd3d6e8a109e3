"""What can be said without a model."""

from gitverdict.triage.labels import FAILURES, UNKNOWN
from gitverdict.triage.outcome import Outcome

_SHELL_CODES = {124: "timeout", 126: "permission", 127: "command_not_found", 137: "resource", 153: "resource"}
_SHELL_CODES |= {134: "runtime_error", 136: "runtime_error", 139: "runtime_error", 142: "timeout", 152: "timeout"}
# With -s or -q these say nothing else.
_DOCUMENTED_CODES = {
    "curl": dict.fromkeys((5, 6, 7, 35, 52, 55, 56, 60), "network") | {28: "timeout", 67: "auth", 37: "file_not_found"},
    "wget": {2: "usage", 4: "network", 5: "network", 6: "auth"},
}


def _by_exit_code(outcome: Outcome) -> str | None:
    documented = _DOCUMENTED_CODES.get(outcome.command.last.program, {})
    return (_SHELL_CODES | documented).get(outcome.exit_code or 0)


def exact_label(outcome: Outcome) -> str | None:
    """The label where a program's documented behaviour leaves no doubt."""
    command, code = outcome.command, outcome.exit_code
    quiet = not outcome.stderr.lines
    if code == 1 and quiet and command.only_relays and not outcome.reports:
        if command.last.purpose == "search" and all(line.words.endswith(" 0 $ ") for line in outcome.lines):
            return "no_results"
        if command.last.purpose == "compare" and "--check" not in command.last.text:
            return "differences"
    if code == 0 and command.main.purpose == "show" and outcome.stdout.lines and quiet and not outcome.reports:
        return "success"
    if code == 124:
        return "timeout"
    if code and not outcome.lines:
        return _by_exit_code(outcome)
    may_run_tests = command.main.purpose in ("test", "other") and outcome.standing != "clean"
    if may_run_tests and outcome.tests_failed and not outcome.tests_ran_out_of_time and code not in _SHELL_CODES:
        return "test_failure"
    return None


def _deeper_cause(outcome: Outcome, cause: str) -> str | None:
    """Some errors are misnamed by the last line, and only an aside gives them away."""
    if cause == "file_not_found" and any(" in execute child " in line.words for line in outcome.lines):
        return "command_not_found"  # Python's subprocess
    if cause == "missing_dependency":  # a package manager that never reached its index
        warned = (line.cause for line in outcome.lines if line.aside == "warning" and line.strength > 2)
        return next((label for label in warned if label in ("network", "timeout", "auth", "rate_limit")), None)
    return None


def likely_label(outcome: Outcome) -> str:
    """The best guess from phrases alone. The classifier takes it as one more feature."""
    strengths, purpose = outcome.strengths, outcome.command.main.purpose
    if outcome.tests_failed:
        return "timeout" if outcome.tests_ran_out_of_time else "test_failure"
    if outcome.standing == "clean" and outcome.ends_well:
        return "success"
    causes = [label for label in FAILURES if label != "test_failure" or "not_run" not in strengths]
    cause = max(causes, key=lambda label: strengths.get(label, 0))
    strength = strengths.get(cause, 0)
    if strength >= 3:
        return _deeper_cause(outcome, cause) or cause
    if by_code := _by_exit_code(outcome):
        return by_code
    if outcome.exit_code and outcome.lines and purpose == "lint" and cause not in ("usage", "file_not_found"):
        return "lint"
    if strength == 2:
        return cause
    if purpose == "compare" and outcome.stdout.lines and (outcome.exit_code or outcome.command.last.purpose != purpose):
        return "differences"
    seeks = {purpose, outcome.command.last.purpose} & {"search", "find", "query"}
    if "no_results" in strengths or (
        seeks and not outcome.lines and (outcome.exit_code or not outcome.command.is_quiet)
    ):
        return "no_results"
    if outcome.exit_code:
        crashed = "runtime_error" if any(line.aside == "frame" for line in outcome.lines) else UNKNOWN
        return {"compile": "type_or_compile", "test": "test_failure"}.get(purpose, crashed)
    return "success"
