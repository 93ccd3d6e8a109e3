"""The report's decisions."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from gitverdict.decisions.state import State
from gitverdict.integrations.report.markup import Child, Html, badge, tag
from gitverdict.text import counted


def timeline(decisions: list[State], statuses: dict[str, str]) -> Iterator[Html]:
    """`statuses` holds the review status of the commits that the report covers."""
    summaries = {decision["id"]: decision["summary"] for decision in decisions}
    for month, members in groupby(decisions, key=lambda decision: decision["timestamp"][:7]):
        cards = (_card(decision, summaries, statuses) for decision in members)
        yield tag("div.month", tag("h3", month or "Undated"), tag("ol.timeline", cards))
    if not decisions:
        yield tag("p.empty", "No decisions yet. Make one with ", tag("code", "git verdict decide"), ".")


def _card(decision: State, summaries: dict[str, str], statuses: dict[str, str]) -> Html:
    def links(label: str, ids: list[str]) -> Child:
        return [tag("p.link", label, tag("a", summaries.get(each, each), href=f"#d-{each}")) for each in ids]

    done, total = decision["tasks_done"], decision["tasks_total"]
    facts = [
        tag("time", decision["timestamp"][:10]),
        tag("code", decision["id"]),
        badge(decision["decision"]),
        badge(decision["status"]),
        badge("damaged") if decision["damaged"] else None,
        tag("span", tag("progress", value=str(done), max=str(total)), f" {done} of {total} tasks") if total else None,
        tag("span", counted(len(decision["commits"]), "commit")) if decision["commits"] else None,
    ]
    heading = tag("summary", tag("strong", decision["summary"]), tag("span.facts", facts))
    return tag(
        "li.item" if decision["in_force"] else "li.item.ended",
        tag("details", heading, tag("dl", _details(decision, statuses))),
        links("Supersedes ", decision["supersedes"]),
        links("Superseded by ", decision["superseded_by"]),
        id=f"d-{decision['id']}",
        data_status=decision["status"],
    )


def _details(decision: State, statuses: dict[str, str]) -> Iterator[Child]:
    def bullets(items: Sequence[Child], kind: str = "ul") -> Child:
        return tag(kind, (tag("li", item) for item in items)) if items else None

    alternative, scope = decision["alternative"], decision["scope"]
    tasks = [f"{'☑' if task['done'] else '☐'} {task['number']} {task['text']}" for task in decision["tasks"]]
    commits = [
        [tag("code", each["commit"][:10]), f" {each['subject']} ", badge(statuses.get(each["commit"], "older"))]
        for each in decision["commits"]
    ]
    parts: dict[str, Child] = {
        "Idea": decision["idea"] if decision["idea"] != decision["summary"] else None,
        "Why": decision["reasoning"],
        "Instead": alternative and f"{alternative['description']}\n{alternative['why_better']}",
        "In scope": bullets(scope["included"]),
        "Out of scope": bullets(scope["excluded"]),
        "Constraints": bullets(scope["constraints"]),
        "Forbidden paths": bullets([tag("code", path) for path in decision["forbid"]]),
        "Forbidden code": bullets([tag("code", spec) for spec in decision["forbid_code"]]),
        "Plan": bullets(tasks, "ul.plain"),
        "Commits": bullets(commits, "ul.plain"),
        "Outcome": "\n".join(filter(None, [decision["outcome"], decision["learning"]])),
        "Problems": bullets([problem["cause"] for problem in decision["problems"]]),
        "Decided by": decision["author"],
    }
    return ([tag("dt", title), tag("dd", part)] for title, part in parts.items() if part)
