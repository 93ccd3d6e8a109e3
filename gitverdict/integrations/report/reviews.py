"""The report's reviews: coverage, findings, overrules and cost."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from gitverdict.checks.findings import SEVERITIES, Finding
from gitverdict.integrations.report.markup import Child, Html, badge, table, tag
from gitverdict.proof.answers import FindingAnswer
from gitverdict.proof.history import Reviewed
from gitverdict.proof.statistics import distinct_answers
from gitverdict.proof.verdicts import WAIVED

_BANDS = {"good": "verified", "warn": "waived or policy", "bad": "not verified"}
_MOST_BARS = 40
_USAGE = ("calls", "input_tokens", "cached_tokens", "output_tokens")


def _day(reviewed: Reviewed) -> date:
    return datetime.fromtimestamp(reviewed.commit.time, UTC).date()


def findings_of(reviewed: Reviewed) -> list[Finding]:
    """From every round. One that stood through several counts once."""
    rounds = (result for review in reviewed.own_reviews if review.record for result in review.record.rounds)
    found = (finding for result in rounds for finding in result.all_findings)
    return list({each.id or (each.gate, each.path, each.rule, each.problem): each for each in found}.values())


def _band(reviewed: Reviewed) -> str:
    return "good" if reviewed.judged.status in ("verified", "covered") else "warn" if reviewed.judged.passes else "bad"


def coverage(gated: list[Reviewed]) -> Html:
    if not gated:
        return tag("p.empty", "No commit here was made under a policy.")
    days = [_day(each) for each in gated]
    first = min(days)
    span = (max(days) - first).days + 1
    step = next((size for size in (1, 7, 28) if span <= size * _MOST_BARS), span // _MOST_BARS + 1)
    periods: list[Counter[str]] = [Counter() for _ in range((span - 1) // step + 1)]
    for day, reviewed in zip(days, gated, strict=True):
        periods[(day - first).days // step][_band(reviewed)] += 1
    tallest = max(period.total() for period in periods)

    def bar(number: int, period: Counter[str]) -> Html:
        counts = ", ".join(f"{period[band]} {name}" for band, name in _BANDS.items())
        parts = (tag(f"i.{band}", style=f"height:{100 * period[band] / tallest:.1f}%") for band in _BANDS)
        return tag("div", parts, title=f"From {first + timedelta(number * step)}: {counts}")

    legend = (tag("span", tag(f"i.{band}"), name) for band, name in _BANDS.items())
    scale = f"Commits per {'day' if step == 1 else f'{step} days'}; the tallest bar is {tallest}"
    return tag(
        "figure",
        tag("div.bars", (bar(number, period) for number, period in enumerate(periods)), role="img", aria_label=scale),
        tag("figcaption", tag("span", f"{first} to {max(days)}. {scale}."), tag("span.legend", legend)),
    )


def findings_table(commits: list[Reviewed]) -> Html:
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for finding in (finding for each in commits for finding in findings_of(each)):
        counts[finding.gate, finding.rule or "(model)"][finding.severity] += 1
    ranked = sorted(counts.items(), key=lambda item: -item[1].total())
    rows = ([*key, *(f"{count[severity]:,}" for severity in SEVERITIES)] for key, count in ranked)
    return table(["Gate", "Rule", "Major", "Moderate", "Minor"], rows, "numbers")


def usage_by_reviewer(commits: list[Reviewed]) -> dict[tuple[str, str], Counter[str]]:
    """A review that a rebase or a cherry-pick carried along was paid for once."""
    records = {review.verdict.token: review.record for each in commits for review in each.reviews if review.record}
    paid = {
        (each.gate, each.digest, len(record.resets), str(each.usage)): each
        for record in records.values()
        for each in record.rounds
    }
    usage: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for result in paid.values():
        if result.usage and result.reviewer != WAIVED:
            usage[result.gate, result.reviewer].update(result.usage)
    for answer in distinct_answers(records.values()):
        if answer.usage:
            usage[f"{answer.finding.gate} (disputes)", answer.reviewer].update(answer.usage)
    for record in records.values():
        if record.intent_usage:
            usage["(intent check)", ""].update(record.intent_usage)
    return usage


def usage_table(commits: list[Reviewed]) -> Html:
    rows = (
        [*key, *(f"{usage[name]:,}" for name in _USAGE)] for key, usage in sorted(usage_by_reviewer(commits).items())
    )
    return table(["Gate", "Reviewer", "Calls", "In", "Cached", "Out"], rows, "numbers")


def overrules(commits: list[Reviewed]) -> Iterator[tuple[Reviewed, str, str]]:
    """Disputes aside, from the messages, so they show even where the records were never fetched."""
    for reviewed in commits:
        gate_lines = reviewed.gate_lines
        yield from ((reviewed, "reset", reason) for reason in gate_lines.resets)
        for verdict in gate_lines.verdicts:
            if verdict.reviewer == WAIVED:
                yield reviewed, "waived", f"{verdict.gate}: {gate_lines.waivers.get(verdict.gate, '')}"
        for answer in filter(lambda each: each.is_dispute, _answers_of(reviewed)):
            yield reviewed, answer.outcome, f"{answer.finding.gate}: {answer.reason} Ruling: {answer.ruling}"


def _answers_of(reviewed: Reviewed) -> list[FindingAnswer]:
    return distinct_answers(review.record for review in reviewed.own_reviews if review.record)


def overrules_table(commits: list[Reviewed]) -> Html:
    rows: Iterator[list[Child]] = (
        [tag("time", str(_day(each))), badge(kind), tag("a", each.commit.subject, href=f"#c-{each.commit.id}"), reason]
        for each, kind, reason in overrules(commits)
    )
    return table(["Date", "What", "Commit", "Reason"], rows)


def commit_item(reviewed: Reviewed) -> Html:
    commit, findings = reviewed.commit, findings_of(reviewed)
    facts = [tag("time", str(_day(reviewed))), tag("code", commit.id[:10]), badge(reviewed.judged.status)]
    facts += [tag("span", commit.author), tag("span", f"{len(findings)} found" if findings else "")]
    trailers = (tag("li", tag("code", str(review.verdict))) for review in reviewed.reviews)
    served = (tag("li", "Serves ", tag("a", each, href=f"#d-{each}")) for each in reviewed.decisions)
    outcomes = {answer.finding.id: answer.outcome for answer in _answers_of(reviewed)}
    listed = (
        tag(
            "li",
            badge(each.severity),
            badge(outcomes[each.id]) if each.id in outcomes else None,
            f" {each.gate} ",
            tag("code", f"{each.path}:{each.line}") if each.path else None,
            f" {each.problem}",
            tag("pre", each.quote) if each.quote else None,
        )
        for each in findings
    )
    last_rounds = (review.record.rounds[-1] for review in reviewed.reviews if review.record)
    proofs = (tag("li", "Proved by ", tag("code", test)) for result in last_rounds for test in result.proved_by)
    run = reviewed.judged.run
    said = reviewed.judged.detail or (run and f"Reviewed together with the rest of {run[0][:10]}..{run[1][:10]}")
    detail = tag("li", said) if said else None
    return tag(
        "li.item",
        tag(
            "details",
            tag("summary", tag("strong", commit.subject), tag("span.facts", facts)),
            tag("ul.plain", detail, served, trailers, proofs, listed),
        ),
        id=f"c-{commit.id}",
        data_status=reviewed.judged.status,
    )
