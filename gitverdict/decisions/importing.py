"""Taking in a verdict-ai folder."""

import os
from collections.abc import Callable
from typing import TypedDict, TypeVar

from gitverdict.decisions import verdict_ai
from gitverdict.decisions.context import adopt_entries
from gitverdict.decisions.documents import MAX_BYTES
from gitverdict.decisions.events import append_events, event_file, identity, new_event
from gitverdict.decisions.fields import Decision, Plan
from gitverdict.decisions.freezing import freeze, log_frozen, unlogged
from gitverdict.decisions.ledger import ABANDONED, COMPLETED, REOPENED, Ledger
from gitverdict.decisions.recording import add_plan, write_plans
from gitverdict.decisions.secrets import refuse_secrets_in
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo

Value = TypeVar("Value")

_MAX_CONTEXT_BYTES = 16 * MAX_BYTES


class DamagedFile(TypedDict):
    path: str
    problem: str


class Imported(TypedDict):
    imported: dict[str, str]  # new id by old id
    present: dict[str, str]
    context_entries: int
    damaged: list[DamagedFile]


class _Folder:
    """Files are joined by the id in their names: context.yaml loses entries when verdict-ai runs twice at once."""

    def __init__(self, folder: str) -> None:
        self.damaged: list[DamagedFile] = []
        self.context = os.path.join(folder, "context.yaml")
        self._files: dict[str, dict[str, str]] = {}
        self._stamps: dict[str, str] = {}
        parts = [path for name in ("decisions", "plans", "state") if os.path.isdir(path := os.path.join(folder, name))]
        if not parts and not os.path.isfile(self.context):
            raise VerdictError(
                f"{folder} is not a verdict-ai folder",
                "name the folder that holds its context.yaml, usually ~/.verdict",
            )
        for part in parts:
            for name in sorted(os.listdir(part)):
                if match := verdict_ai.FILE_NAME.fullmatch(name):
                    self._stamps[match[2].lower()] = match[1]
                    self._files.setdefault(match[2].lower(), {})[match[3].lower()] = os.path.join(part, name)
                elif name.lower().endswith("decision.json") and not name.startswith("."):
                    self.damaged.append({"path": os.path.join(part, name), "problem": "its name holds no time and id"})
        self.ids = list(self._files)

    def read(self, path: str | None, reader: Callable[[bytes], Value], limit: int = MAX_BYTES // 2) -> Value | None:
        if not path:
            return None
        try:
            with open(path, "rb") as file:
                if len(content := file.read(limit + 1)) > limit:
                    raise ValueError(f"it is larger than {limit // 1024:,} KiB")
            refuse_secrets_in("it", value := reader(content))
            return value
        except (OSError, ValueError, OverflowError, VerdictError) as error:
            problem = error.cause if isinstance(error, VerdictError) else str(error)
            self.damaged.append({"path": path, "problem": problem})
            return None

    def decision(self, old_id: str, author: str) -> Decision | None:
        files = self._files[old_id]
        if "decision.json" not in files:
            self.damaged.append({"path": min(files.values()), "problem": "its decision.json is missing"})
            return None
        idea = self.read(files.get("state.json"), lambda data: str(verdict_ai.read_json(data).get("user_input") or ""))
        facts = (old_id, self._stamps[old_id], idea or "", author)
        return self.read(
            files["decision.json"], lambda data: verdict_ai.read_decision(verdict_ai.read_json(data), *facts)
        )

    def plan(self, old_id: str, decision: Decision) -> tuple[Plan | None, list[str]]:
        path = self._files[old_id].get("plan.md") if decision["decision"] != "reject" else None
        return self.read(path, verdict_ai.read_plan) or (None, [])


def import_folder(repo: Repo, folder: str, *, commit: bool = True) -> Imported:
    """Repeatable: a second run adds what is new or was mended, and finishes what a failed one left."""
    source = _Folder(os.path.expanduser(folder))
    author = identity(repo)
    ledger = Ledger(repo)
    held = ledger.decisions(ledger.ids)
    # The `verdict` command leaves copies there of decisions that it froze, under their own ids.
    known = {str(decision["metadata"].get("imported_id", each)): each for each, decision in held.items()}
    present = {old: known[old] for old in source.ids if old in known}
    decisions = {old: held[known[old]] if old in known else source.decision(old, author) for old in source.ids}
    drafts = {old: (decision, *source.plan(old, decision)) for old, decision in decisions.items() if decision}

    new = [old for old in drafts if old not in present]
    frozen = dict(zip(new, freeze(repo, [drafts[old][:2] for old in new]), strict=True))
    log_frozen(repo, [*frozen.values(), *unlogged(ledger, present.values())])
    imported = {old: each.id for old, each in frozen.items()}
    ids = present | imported

    planned = ledger.plans(present.values())
    plans = {ids[old]: (decision["verdict_summary"], plan) for old, (decision, plan, _) in drafts.items() if plan}
    for each in present.values():
        if each in plans and each not in planned:
            add_plan(repo, each, plans[each][1])

    context = source.context if os.path.isfile(source.context) else None
    entries, outcomes = source.read(context, verdict_ai.read_context, _MAX_CONTEXT_BYTES) or ([], {})
    added = adopt_entries(repo, entries)
    _close(ledger, author, {ids[old]: outcome for old, outcome in outcomes.items() if old in ids})
    try:
        write_plans(repo, plans, commit, {ids[old]: ticked for old, (_, _, ticked) in drafts.items()})
    except VerdictError as error:
        raise VerdictError(
            f"the decisions are imported, but their plans are not committed: {error.cause}",
            "put that right, then run this command again",
        ) from None
    return {"imported": imported, "present": present, "context_entries": added, "damaged": source.damaged}


def _close(ledger: Ledger, author: str, outcomes: dict[str, tuple[str, str]]) -> None:
    """What was said of a decision here outranks what the folder says."""
    closed = set(ledger.log.ids("closed"))
    files = {}
    for each, (outcome, learning) in outcomes.items():
        outcome = outcome if outcome in (COMPLETED, ABANDONED) else REOPENED
        if each not in closed and (outcome != REOPENED or learning):
            files[event_file("closed", each)] = [new_event("closed", author, outcome=outcome, learning=learning)]
    append_events(ledger.repo, files, "Import outcomes")
