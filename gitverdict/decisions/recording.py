"""From a verdict to a frozen decision and its committed plan, for a person's verdict and a model's alike."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gitverdict import __version__
from gitverdict.decisions.documents import now
from gitverdict.decisions.events import EventLog, append_events, event_file, identity, new_event
from gitverdict.decisions.fields import MAX_SUMMARY, Decision, Plan, as_decision, as_plan
from gitverdict.decisions.freezing import Frozen, freeze, log_frozen
from gitverdict.decisions.ledger import Ledger
from gitverdict.decisions.plan_commit import commit_alone, not_ignored
from gitverdict.decisions.plan_files import PlanFiles, editing_plans
from gitverdict.decisions.secrets import refuse_secrets_in
from gitverdict.decisions.state import State, show
from gitverdict.decisions.todo import render_todo
from gitverdict.decisions.validation import check_record
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.git.trees import empty_tree
from gitverdict.settings.project import tag_prefix
from gitverdict.text import one_line, shortened

_MAGIC = re.compile(r":\([^)]*\)|:[/!^]*:?|")


@dataclass(frozen=True)
class FreezeOptions:
    """What `decide` and `record` both take."""

    forbid: Sequence[str] = ()  # pathspecs
    supersedes: Sequence[str] = ()  # ids or their prefixes
    sign: bool | None = None  # None: as tag.gpgSign says
    commit: bool = True
    folder: str = ""  # the folder that `forbid` starts from, within the repository
    forbid_code: Sequence[str] = ()  # each LANGUAGE:PATTERN, which the caller has checked

    def signs(self, repo: Repo) -> bool:
        return repo.settings.boolean("tag.gpgSign") if self.sign is None else self.sign


class Unfinished(VerdictError):
    """The decision is frozen, and a later step failed."""

    def __init__(self, decision_id: str, step: str, error: Exception, command: str = "plan") -> None:
        cause, remedy = (error.cause, error.next_step) if isinstance(error, VerdictError) else (str(error), "")
        # Running the same command again, as most errors advise, would make a second decision.
        first = f"{remedy}, then: " if remedy and "again" not in remedy else ""
        super().__init__(
            f"decision {decision_id} is frozen, but {step}: {cause}", f"{first}git verdict {command} {decision_id}"
        )
        self.decision_id, self.command = decision_id, command


def _pathspec(repo: Repo, given: str, folder: str) -> str:
    """`given` from the top of the repository. A frozen pathspec that git refuses would stop every later review."""
    rest = _MAGIC.sub("", given, count=1)
    magic = given[: len(given) - len(rest)]
    if os.path.isabs(rest):
        rest = os.path.relpath(rest, repo.root)
    elif rest and "top" not in magic and "/" not in magic:
        rest = os.path.normpath(os.path.join(folder, rest)) + "/" * rest.endswith("/")
    if not rest.strip() or "\0" in given or "attr" in magic:
        problem = "it must name paths, and by their names alone"
    else:
        nothing = empty_tree(repo)
        problem = os.fsdecode(repo.attempt("diff-tree", nothing, nothing, "--", magic + rest).err).strip()
    if problem:
        raise VerdictError(f"cannot forbid '{given}': {problem}", "give a git pathspec such as vendor/ or '*.lock'")
    return magic + rest


def fields_from_options(repo: Repo, options: FreezeOptions) -> dict[str, Any]:
    """The fields that do not come from the verdict, checked before anything is paid for."""
    tag_prefix(repo)  # raises for a policy under which nothing could be frozen
    supersedes = []
    if options.supersedes:
        ledger = Ledger(repo)
        supersedes = sorted(set(map(ledger.resolve, options.supersedes)))
        for old in supersedes:
            for newer in ledger.successors.get(old, []):
                raise VerdictError(f"decision {old} is already superseded by {newer}", f"pass --supersedes {newer}")
    forbid = list(dict.fromkeys(_pathspec(repo, spec, options.folder) for spec in options.forbid))
    code = list(dict.fromkeys(options.forbid_code))
    return {"forbid": forbid, "forbid_code": code, "supersedes": supersedes, "author": identity(repo)}


def new_decision(fields: Mapping[str, Any], **metadata: object) -> Decision:
    return as_decision(
        {**fields, "timestamp": now(), "metadata": {"generated_by": f"gitverdict {__version__}", **metadata}}
    )


def plan_of_tasks(tasks: Sequence[str], earlier: Mapping[str, Any] | None = None) -> Plan:
    """One phase of these tasks, after those of `earlier`."""
    if not all(task.strip() for task in tasks):
        raise VerdictError("a task is empty", 'say what is to be done: --task "Write the migration"')
    earlier = earlier or {}
    return as_plan({**earlier, "phases": [*earlier.get("phases", []), *([{"tasks": list(tasks)}] if tasks else [])]})


def record(
    repo: Repo,
    summary: str = "",
    *,
    reason: str = "",
    tasks: Sequence[str] = (),
    excluded: Sequence[str] = (),
    reject: bool = False,
    document: Mapping[str, Any] | None = None,
    options: FreezeOptions,
) -> State:
    """Freeze a person's own decision. `document` fits record.schema.json; the other arguments add to it."""
    refuse_secrets_in("the decision", [summary, reason, tasks, excluded, document, options.forbid, options.forbid_code])
    fields: dict[str, Any] = {"decision": "proceed"}
    if document is not None:
        check_record(document)
        fields |= document
        forbid = [*fields.get("forbid", []), *(_pathspec(repo, spec, options.folder) for spec in options.forbid)]
        supersedes = [*fields.get("supersedes", []), *options.supersedes]
        code = [*fields.get("forbid_code", []), *options.forbid_code]
        options = replace(options, forbid=forbid, folder="", supersedes=supersedes, forbid_code=code)
    fields["verdict_summary"] = summary.strip() or fields.get("verdict_summary", "")
    if not 0 < len(fields["verdict_summary"]) <= MAX_SUMMARY:
        raise VerdictError(
            f"a decision needs a summary of 1 to {MAX_SUMMARY:,} characters",
            'git verdict record "what was decided" --reason "why, at any length"',
        )
    fields["reasoning"] = reason or fields.get("reasoning")
    scope = fields.get("scope", {})
    fields["scope"] = {**scope, "excluded": [*scope.get("excluded", []), *excluded]}
    if reject:
        fields["decision"] = "reject"
    plan = plan_of_tasks(tasks, fields.get("plan")) if tasks or fields.get("plan") else None
    if plan and fields["decision"] == "reject":
        raise VerdictError(
            "a rejected idea has no plan", "leave out the tasks, or record them as a decision of their own"
        )
    decision = new_decision(fields | fields_from_options(repo, options), source="person")
    (frozen,) = freeze(repo, [(decision, plan)], options.signs(repo))
    finish(repo, frozen, options.commit)
    return show(repo, frozen.id)


def finish(repo: Repo, frozen: Frozen, commit: bool) -> None:
    """What follows the tag: the log, then the plan file. Raises Unfinished."""
    step = "it could not be logged"
    try:
        log_frozen(repo, [frozen])
        step = "its plan is not committed"
        if frozen.plan:
            write_plans(repo, {frozen.id: (frozen.decision["verdict_summary"], frozen.plan)}, commit)
    except (VerdictError, OSError) as error:
        raise Unfinished(frozen.id, step, error) from None


def write_plans(
    repo: Repo, plans: Mapping[str, tuple[str, Plan]], commit: bool, ticked: Mapping[str, Sequence[str]] | None = None
) -> None:
    """Write each todo.md that is not there, and commit those that HEAD lacks and git does not ignore."""
    if not plans or not repo.has_work_tree:
        return
    with editing_plans(repo):
        files = PlanFiles(repo)
        held = files.read(plans, plans)
        for each, (summary, plan) in plans.items():
            if each not in files.paths or not os.path.lexists(os.path.join(repo.root, files.paths[each])):
                files.write(each, summary, held.get(each) or render_todo(summary, plan, (ticked or {}).get(each, ())))
        committed = files.committed()
        new = {files.paths[each]: each for each in plans if files.paths[each] not in committed}
        if commit and new and (paths := not_ignored(repo, list(new))):
            commit_alone(repo, paths, _commit_message({new[path]: plans[new[path]][0] for path in paths}))


def _commit_message(summaries: Mapping[str, str]) -> str:
    if len(summaries) > 1:
        return f"Add the plans of {len(summaries):,} decisions"
    ((decision_id, summary),) = summaries.items()
    subject = shortened(f"Plan: {one_line(summary)}", 72)
    return f"{subject}\n\nRead the decision with: git verdict show {decision_id}"


def add_plan(repo: Repo, decision_id: str, plan: Plan) -> None:
    """Log a plan for a decision that was frozen without one."""
    event = new_event("planned", identity(repo), EventLog(repo).of("planned", decision_id), plan=plan)
    append_events(repo, {event_file("planned", decision_id): [event]}, f"Plan decision {decision_id}")
