"""What can be said without a model."""

from gitverdict.system_one.triage.labels import FAILURES, UNKNOWN
from gitverdict.system_one.triage.outcome import Outcome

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
    if code and not outcome.lines:
        return _by_exit_code(outcome)
    if outcome.tests_failed and outcome.standing in ("failed", "hidden", "unstated") and code not in _SHELL_CODES:
        ran_out = any("test_timeout" in line.phrases for line in outcome.reports)
        if command.main.purpose == "test" and not ran_out:
            return "test_failure"
    return None


def likely_label(outcome: Outcome) -> str:
    """The best guess from phrases alone. The classifier takes it as one more feature."""
    strengths, purpose = outcome.strengths, outcome.command.main.purpose
    if outcome.tests_failed:
        return "timeout" if "test_timeout" in strengths else "test_failure"
    if outcome.exit_code == 124:
        return "timeout"
    causes = [label for label in FAILURES if label != "test_failure" or "not_run" not in strengths]
    cause = max(causes, key=lambda label: strengths.get(label, 0))
    strength = strengths.get(cause, 0)
    if strength == 3:
        return cause
    if by_code := _by_exit_code(outcome):
        return by_code
    if outcome.exit_code and outcome.lines and purpose == "lint" and cause not in ("usage", "file_not_found"):
        return "lint"
    if strength == 2:
        return cause
    if purpose == "compare" and outcome.stdout.lines:
        return "differences"
    if "no_results" in strengths or (purpose in ("search", "find", "query") and not outcome.lines):
        return "no_results"
    if outcome.exit_code:
        return {"compile": "type_or_compile", "test": "test_failure"}.get(purpose, UNKNOWN)
    return "success"
