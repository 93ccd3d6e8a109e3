"""The outcomes that triage tells apart."""

HARMLESS = ("success", "no_results", "differences")

# When two causes are equally well attested, the earlier one tends to have brought about the later.
FAILURES = (
    "resource",
    "rate_limit",
    "auth",
    "timeout",
    "network",
    "command_not_found",
    "missing_dependency",
    "permission",
    "conflict",
    "file_not_found",
    "syntax",
    "type_or_compile",
    "usage",
    "test_failure",
    "lint",
    "runtime_error",
)

LABELS = HARMLESS + FAILURES
UNKNOWN = "unknown"

# Failures that say nothing about the code under test, since the same code may pass on a machine in better shape.
MACHINE_FAULTS = frozenset(
    {"auth", "command_not_found", "missing_dependency", "network", "rate_limit", "resource", "timeout"}
)
