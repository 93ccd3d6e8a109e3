"""The whole page."""

import base64
import hashlib
import os
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib import resources

from gitverdict.decisions.state import all_states
from gitverdict.git.repo import Repo
from gitverdict.integrations.report import reviews
from gitverdict.integrations.report.markup import Child, Html, tag
from gitverdict.integrations.report.timeline import timeline
from gitverdict.proof.history import reviewed_commits
from gitverdict.text import counted


def _asset(name: str) -> Html:
    return Html(resources.files(__package__).joinpath(name).read_text("utf-8"))


def _section(title: str, statuses: Iterable[str], content: Child) -> Html:
    options = [tag("option", status.replace("_", " "), value=status) for status in sorted(set(statuses))]
    choice = tag("select", tag("option", "any status", value=""), options, aria_label=f"Filter {title.lower()}")
    return tag("section.filtered", tag("header", tag("h2", title), tag("output"), choice), content, id=title.lower())


def render_report(repo: Repo, revisions: str | None, limit: int) -> str:
    decisions = all_states(repo)
    has_commits = revisions or repo.resolve("HEAD")
    commits = reviewed_commits(repo, revisions, limit, with_records=True) if has_commits else []
    statuses = {each.commit.id: each.judged.status for each in commits}
    gated = [each for each in commits if each.judged.status != "exempt"]
    usage = reviews.usage_by_reviewer(commits).values()
    figures = [
        (sum(each["in_force"] for each in decisions), f"of {counted(len(decisions), 'decision')} in force"),
        (
            sum(each in ("verified", "covered") for each in statuses.values()),
            f"of {counted(len(gated), 'gated commit')} verified",
        ),
        (sum(len(reviews.findings_of(each)) for each in commits), "findings in review"),
        (len(list(reviews.overrules(commits))), "waivers, resets and disputes"),
        (sum(each["input_tokens"] + each["output_tokens"] for each in usage), "tokens spent on review"),
    ]
    name = os.path.basename(repo.root)
    scope = f"{'The newest ' * (len(commits) == limit)}{counted(len(commits), 'commit')} of {revisions or 'HEAD'}"
    lacking = sum(review.record is None for each in commits for review in each.reviews)
    note = f" {counted(lacking, 'record')} not in this clone; git verdict sync fetches them." if lacking else ""
    body = [
        tag(
            "header.top",
            tag("div", tag("h1", name), tag("p", f"{scope}, as of {datetime.now(UTC):%Y-%m-%d}.{note}")),
            tag("input", type="search", placeholder="Search decisions, commits, findings", aria_label="Search"),
        ),
        tag("div.figures", (tag("div", tag("b", f"{number:,}"), tag("span", label)) for number, label in figures)),
        tag(
            "div.overview",
            tag("section.wide", tag("h2", "Review coverage"), reviews.coverage(gated)),
            tag("section", tag("h2", "Findings by gate and rule"), reviews.findings_table(commits)),
            tag("section", tag("h2", "Tokens spent"), reviews.usage_table(commits)),
            tag("section.wide", tag("h2", "Waivers, resets and disputes"), reviews.overrules_table(commits)),
        ),
        tag(
            "div.columns",
            _section("Decisions", (each["status"] for each in decisions), timeline(decisions, statuses)),
            _section("Commits", statuses.values(), tag("ol.commits", map(reviews.commit_item, commits))),
        ),
    ]
    script = _asset("report.js")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # The browser itself then refuses any request, and any script but ours.
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'"
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{name}: decisions and reviews"),
        tag("style", _asset("report.css")),
    ]
    return "<!doctype html>\n" + tag("html", tag("head", head), tag("body", body, tag("script", script)), lang="en")
