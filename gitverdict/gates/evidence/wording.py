"""Charges as findings: each names its test, the failure, and a command that shows it."""

from collections.abc import Callable, Iterator, Sequence

from gitverdict.checks.findings import Finding, Severity
from gitverdict.checks.report import Excused
from gitverdict.gates.catalog import COMMAND_RULES
from gitverdict.gates.evidence.junit import Case
from gitverdict.gates.evidence.weighing import EVADED, LOST, REMOVED, UPDATED, Charge, Seen
from gitverdict.secrets import redact
from gitverdict.text import counted, without_passwords

_MOST_SINGLED_OUT = 10
_MOST_NAMED = 20
_WIDTH = 300


def shown(text: str) -> str:
    """A test's name or failure may hold anything that its environment did."""
    return "\n".join(line[:_WIDTH] for line in without_passwords(redact(text)).split("\n"))


def listed(cases: Sequence[Case]) -> str:
    more = f" and {len(cases) - _MOST_NAMED:,} more" if len(cases) > _MOST_NAMED else ""
    return ", ".join(shown(str(case)) for case in cases[:_MOST_NAMED]) + more


def fix_for(rule: str, command: str) -> str:
    return f"{COMMAND_RULES[rule].fix}. To see it: {command}"


def findings_of(charges: list[Charge], seen: Seen, command: Callable[[str, Case], str]) -> Iterator[Finding]:
    """`command` gives the one that shows a test, for a rule. Past the first few of a kind, one finding has the rest."""
    kinds: dict[tuple[str, Severity], list[Charge]] = {}
    for charge in sorted(charges, key=lambda each: each.cases[0]):
        kinds.setdefault((charge.rule, charge.severity), []).append(charge)
    for (rule, severity), alike in kinds.items():
        if rule == REMOVED:
            continue
        singles = 0 if rule == UPDATED and len(alike) > _MOST_SINGLED_OUT else _MOST_SINGLED_OUT
        for charge, *others in [*([each] for each in alike[:singles]), *filter(None, [alike[singles:]])]:
            first, rows = charge.cases[0], len(charge.cases) - 1
            name = f"`{shown(str(first))}`" + (f" (with {counted(rows, 'more row')})" if rows else "")
            problem = (
                f"{name} passed before, and {charge.what}"
                if rule == LOST
                else f"{name} fails against the new code, and the change {charge.what}"
            )
            if others:
                problem += f"; much the same goes for {listed([each.cases[0] for each in others])}"
            run = seen.now if rule == LOST else seen.old_tests
            failure = shown(run.messages.get(first, "")) if run else ""
            yield Finding(severity, *_place(charge), failure, problem, rule, fix_for(rule, command(rule, first)))


def excuses_of(charges: list[Charge]) -> list[Excused]:
    return [Excused(EVADED, *_place(each), REMOVED) for each in charges if each.rule == REMOVED]


def _place(charge: Charge) -> tuple[str, int]:
    unit = charge.fate.new or charge.fate.old
    return (unit.file.path, unit.line) if unit else ("", 0)
