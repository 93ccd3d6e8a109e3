"""Listing and searching decisions: a handful, and ten thousand."""

import random
from pathlib import Path

from gitverdict.decisions.events import append_events, event_file, identity, new_event
from gitverdict.decisions.fields import as_plan
from gitverdict.decisions.freezing import freeze, log_frozen
from gitverdict.decisions.plan_files import PlanFiles
from gitverdict.decisions.recording import new_decision
from gitverdict.decisions.todo import render_todo
from gitverdict.git.repo import Repo
from tools.bench.timing import Row, command, medians, python_peer, python_start

ACTIONS = ("Cache", "Split", "Replace", "Retire", "Batch", "Encrypt", "Index", "Stream", "Throttle", "Audit")
THINGS = ("invoices", "sessions", "uploads", "webhooks", "reports", "alerts", "exports", "tokens", "orders", "logs")
PLACES = ("the gateway", "the worker", "Postgres", "the mobile client", "the scheduler", "object storage", "Redis")


def build(folder: Path, count: int) -> None:
    """Of every ten decisions, two are rejections and one is closed; the other eight have a six-task todo.md."""
    folder.mkdir()
    repo = Repo(str(folder))
    repo.git("init", "--quiet")
    repo = Repo.open(str(folder))
    author, pick = identity(repo), random.Random(4).choice

    def phrase() -> str:
        return f"{pick(ACTIONS)} {pick(THINGS)} in {pick(PLACES)}"

    drafts = []
    for number in range(count):
        rejected = number % 5 == 4
        fields = {
            "decision": "reject" if rejected else "proceed",
            "verdict_summary": f"{phrase()} for customer {number}",
            "reasoning": " ".join(f"{phrase()}, since it costs less than what we run today." for _ in range(4)),
            "scope": {"included": [phrase(), phrase()], "excluded": [phrase()]},
            "author": author,
        }
        phases = [{"name": phrase(), "goal": phrase(), "tasks": [phrase() for _ in range(3)]} for _ in range(2)]
        drafts.append((new_decision(fields, source="person"), None if rejected else as_plan({"phases": phases})))
    frozen = freeze(repo, drafts)
    log_frozen(repo, frozen)
    closing = [new_event("closed", author, outcome="completed", learning="")]
    append_events(repo, {event_file("closed", each.id): closing for each in frozen[::10]}, "Close some")
    files = PlanFiles(repo)
    for number, each in enumerate(frozen):
        if each.plan:
            summary = each.decision["verdict_summary"]
            files.write(each.id, summary, render_todo(summary, each.plan, ["1.1", "1.2"][: number % 3]))
    repo.git("add", "--all")
    repo.git("commit", "--quiet", "--message", "Add the plans")
    repo.git("gc", "--quiet")


def rows(scratch: Path):
    few, many = scratch / "few", scratch / "many"
    build(few, 20)
    peer = command("env", f"HOME={scratch}", python_peer("verdict-ai==0.2.4") / "verdict", "context", "show")
    ours = [command("git-verdict", *words, cwd=few) for words in (["list"], ["context", "show"])]
    python, listing, context, theirs = medians(python_start, *ours, peer, rounds=11)
    yield Row("`list`, 20 decisions", "`python -c pass`", listing / python, 12)
    yield Row("`context show`", "`python -c pass`", context / python, 12)
    yield Row("verdict-ai 0.2.4 `context show`", "`python -c pass`", theirs / python)

    build(many, 10_000)
    subjects = command("git", "for-each-ref", "--format=%(refname) %(subject)", "refs/tags/verdict", cwd=many)
    ours = [command("git-verdict", *words, cwd=many) for words in (["list"], ["search", "throttle webhooks in Redis"])]
    git, listing, search = medians(subjects, *ours, rounds=7)
    yield Row("`list`, 10,000 packed decisions", "`git for-each-ref` with subjects", listing / git, 10)
    yield Row("`search`, 10,000 packed decisions", "`git for-each-ref` with subjects", search / git, 10)
