"""What each gate and rule has blocked and cost, and how often it was answered."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.history import Reviewed
from gitverdict.proof.records import Record
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import WAIVED

RULE_COLUMNS = ("findings", "blocks", "disputes", "withdrawn", "dismissals", "tokens", "seconds")
GATE_COLUMNS = ("reviews", *RULE_COLUMNS[:-2], "waivers", *RULE_COLUMNS[-2:])


def tokens_of(usage: dict[str, int]) -> int:
    return usage.get("input_tokens", 0) + usage.get("output_tokens", 0)


def distinct_rounds(records: Iterable[Record]) -> list[GateResult]:
    """A review that a rebase, an amend or an answer carried along was made once."""
    rounds: dict[tuple[str, str, int], GateResult] = {}
    for record in records:
        for each in record.rounds:
            key = (each.gate, each.digest, len(record.resets))
            is_original = key in rounds and rounds[key].reused and not each.reused
            if key not in rounds or is_original:
                rounds[key] = each
    return list(rounds.values())


def distinct_answers(records: Iterable[Record]) -> list[FindingAnswer]:
    answers = (answer for record in records for each in record.rounds for answer in each.answers)
    return list({(each.finding.id, each.outcome, each.reason, each.transcript): each for each in answers}.values())


def statistics(commits: list[Reviewed]) -> dict[str, Any]:
    """A rule is charged with the rounds that it blocked, which had to be made again, and with its disputes."""
    reviews = {review.verdict.token: review for each in commits for review in each.reviews}.values()
    records = [review.record for review in reviews if review.record]
    gates: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(int))
    rules: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(int))

    def add(row: dict[str, float], **numbers: float) -> None:
        for name, number in numbers.items():
            row[name] += number

    for review in reviews:
        is_dismissal = bool(review.record and review.record.rounds[-1].reviewer != WAIVED)
        add(gates[review.verdict.gate], reviews=1, waivers=review.verdict.reviewer == WAIVED and not is_dismissal)
    for each in distinct_rounds(records):
        blocking = {finding.rule for finding in each.findings if finding.severity == "major" and each.blocks}
        add(gates[each.gate], blocks=each.blocks, tokens=tokens_of(each.usage), seconds=each.seconds)
        for rule in blocking:
            add(rules[each.gate, rule], blocks=1, tokens=tokens_of(each.usage), seconds=each.seconds)
    for record in records:
        found = (finding for each in record.rounds for finding in each.all_findings)
        for finding in {each.id or each.problem: each for each in found}.values():
            for row in (gates[finding.gate], rules[finding.gate, finding.rule]):
                add(row, findings=1)
    for answer in distinct_answers(records):
        for row in (gates[answer.finding.gate], rules[answer.finding.gate, answer.finding.rule]):
            add(row, disputes=answer.is_dispute, withdrawn=answer.outcome == "withdrawn")
            add(row, dismissals=not answer.is_dispute, tokens=tokens_of(answer.usage), seconds=answer.seconds)

    def cells(row: dict[str, float], columns: tuple[str, ...]) -> dict[str, float]:
        return {name: round(row[name], 3) for name in columns}

    return {
        "commits": len(commits),
        "missing_records": len(reviews) - len(records),
        "intent_tokens": sum(tokens_of(record.intent_usage) for record in records),
        "gates": [{"gate": gate, **cells(row, GATE_COLUMNS)} for gate, row in sorted(gates.items())],
        "rules": [{"gate": key[0], "rule": key[1], **cells(row, RULE_COLUMNS)} for key, row in sorted(rules.items())],
    }
