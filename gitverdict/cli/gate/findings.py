"""How gates and their findings are shown."""

from collections.abc import Iterable

from gitverdict.attest.status import BLOCKED, NOT_REVIEWED, PASSED, Status
from gitverdict.checks.findings import SEVERITIES, Finding
from gitverdict.cli.output import say, say_json, tell, warn
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.results import GateResult, Unreviewed
from gitverdict.proof.verdicts import WAIVED
from gitverdict.text import one_line

_SEVERITY_STYLES = {"major": "bad", "moderate": "warn", "minor": ""}
_STATE_STYLES = {PASSED: "good", BLOCKED: "bad", NOT_REVIEWED: "warn", "waived": "warn"}
_QUOTE_WIDTH = 200
_LINES_SHOWN = 5


def show_findings(findings: Iterable[Finding], indent: str = "  ") -> None:
    for finding in sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)):
        words = [finding.severity.upper(), finding.place, finding.rule and f"[{finding.rule}]", finding.problem]
        words.append(finding.id and f"(id {finding.id})")
        say(indent + one_line(" ".join(words)), _SEVERITY_STYLES[finding.severity])
        for line in finding.quote.splitlines():
            say(f"{indent}  | {line[:_QUOTE_WIDTH]}", "dim")
        if not finding.quote_found:
            say(f"{indent}  (the reviewer's quote is not in the change)", "dim")
        if finding.fix:
            say(f"{indent}  fix: {one_line(finding.fix)}")


def counts_text(counts: tuple[int, ...]) -> str:
    return " ".join(f"{name}={count}" for name, count in zip(SEVERITIES, counts, strict=True))


def show_answer(answer: FindingAnswer, indent: str = "") -> None:
    finding = answer.finding
    say(indent + one_line(f"{answer.outcome} {finding.id}: {finding.place} {finding.problem}"), "warn")
    say(f"{indent}  reason: {one_line(answer.reason)}")
    if answer.is_dispute:
        say(f"{indent}  " + one_line(f"ruling by {answer.reviewer}: {answer.ruling}"))


def show_details(result: GateResult, indent: str = "  ") -> None:
    if result.waiver:
        say(f"{indent}waived: {result.waiver}")
    if result.undoes:
        say(f"{indent}undoes the verified commit {one_line(result.undoes[:12])}")
    show_findings(result.findings, indent)
    for answer in result.answers:
        show_answer(answer, indent)
    for test in result.proved_by[:_LINES_SHOWN]:
        say(f"{indent}proved by: {one_line(test)}")
    if len(result.proved_by) > _LINES_SHOWN:
        say(f"{indent}proved by: {len(result.proved_by) - _LINES_SHOWN} more, listed by --json")
    for line in result.unchecked[:_LINES_SHOWN]:
        say(f"{indent}unchecked: {one_line(line)}", "dim")
    if len(result.unchecked) > _LINES_SHOWN:
        say(f"{indent}unchecked: {len(result.unchecked) - _LINES_SHOWN} more, listed by --json", "dim")


def show_progress(step: str) -> None:
    tell(step, "dim")


def show_unreviewed(unreviewed: list[Unreviewed]) -> None:
    gates: dict[str, list[str]] = {}
    for each in unreviewed:
        gates.setdefault(each.cause, []).append(each.gate)
    for cause, names in gates.items():
        by = " by " + ", ".join(names) if any(names) else ""
        tell(f"not reviewed{by}: {cause}", "warn")


def show_status(status: Status, as_json: bool) -> None:
    if as_json:
        say_json(status.to_json())
        return
    if branch := status.branch:
        say(f"branch {branch.name}, for {branch.onto_name}: {branch.fork[:12]}..{branch.tip[:12]}", "dim")
    for gate, result in status.gates.items():
        state = status.gate_state(gate)
        facts = f"  reviewer={result.reviewer} {counts_text(result.counts)}" if result else ""
        notes = (
            " (advisory)" * result.advisory + " (already reviewed)" * (result.reused and not result.waiver)
            if result
            else ""
        )
        say(f"{gate}: {state}{facts}{notes}", _STATE_STYLES.get(state, ""))
        if result:
            show_details(result)
    if status.progress:
        show_progress(status.progress)
    show_unreviewed(status.unreviewed)
    for gate, signer in status.unsigned.items():
        if status.gate_state(gate) == WAIVED:
            tell(f"this waiver of '{gate}' counts only if its key is that of '{signer}' or a maintainer", "warn")
        else:
            tell(f"gate '{gate}' counts only once '{signer}' has signed: whoever holds that key attests it too", "warn")
    for warning in status.warnings:
        warn(warning)
    tell(status.state.upper(), _STATE_STYLES.get(status.state, ""))
    if status.if_wrong and not status.outdated:
        tell(f"if a finding is wrong: {status.if_wrong}")
    if status.outdated:
        tell("The staged change is no longer the one that was reviewed.", "warn")
