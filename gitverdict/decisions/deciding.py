"""From an idea to a frozen decision, at once or by way of a proposal. A verdict that was paid for is never lost."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import Any

from gitverdict.decisions.asking import ask_plan, ask_verdict
from gitverdict.decisions.documents import encode, parse_object
from gitverdict.decisions.fields import Decision, Plan, as_decision
from gitverdict.decisions.freezing import SigningError, check_signing, freeze, log_frozen, unlogged
from gitverdict.decisions.ledger import Ledger
from gitverdict.decisions.progress import rejected
from gitverdict.decisions.prompts import VERDICT_SYSTEM, verdict_prompt
from gitverdict.decisions.proposals import Proposal, drop_proposal, keep_proposal, list_proposals, no_such_proposal
from gitverdict.decisions.recording import (
    FreezeOptions,
    Unfinished,
    add_plan,
    fields_from_options,
    finish,
    plan_of_tasks,
    write_plans,
)
from gitverdict.decisions.secrets import refuse_secrets_in
from gitverdict.decisions.state import State, show
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.models.interface import Backend
from gitverdict.models.select import NoBackend, decision_backend
from gitverdict.system.files import replace_file
from gitverdict.system.folders import own_file

MAX_IDEA = 50_000

Waiting = Callable[[str], AbstractContextManager[object]]


def _backend(repo: Repo, provider: str | None, without_model: str) -> Backend:
    try:
        return decision_backend(repo.settings, provider, repo.root)
    except NoBackend as error:
        raise NoBackend(error.cause, f"{error.next_step}; or with no model: {without_model}") from None


def _question(repo: Repo, idea: str, context: str, options: FreezeOptions) -> dict[str, Any]:
    refuse_secrets_in("the idea", [idea, context, options.forbid, options.forbid_code])
    if not idea.strip():
        raise VerdictError("the idea is empty", 'git verdict decide "what you are thinking of doing"')
    if len(idea) + len(context) > MAX_IDEA:
        raise VerdictError(f"the idea and its context pass {MAX_IDEA:,} characters", "shorten them and try again")
    return {"idea": idea.strip(), "context": context.strip(), **fields_from_options(repo, options)}


def preview(repo: Repo, idea: str, *, context: str, options: FreezeOptions) -> dict[str, str]:
    """Exactly what `decide` would send for the verdict."""
    return {"system": VERDICT_SYSTEM, "prompt": verdict_prompt(repo, _question(repo, idea, context, options))}


def decide(
    repo: Repo,
    idea: str,
    *,
    context: str,
    options: FreezeOptions,
    waiting: Waiting,
    provider: str | None = None,
    model: str | None = None,
) -> State:
    """One verdict and, unless it rejects, one plan. Raises Unfinished if the decision is frozen and a step is left."""
    question = _question(repo, idea, context, options)
    backend = _backend(repo, provider, 'git verdict record "what you decided"')
    if sign := options.signs(repo):
        check_signing(repo)
    # The verdict waits here while its plan is made, so that after a kill the same command takes it up again.
    key = hashlib.sha256(json.dumps([question, backend.name, model]).encode()).hexdigest()
    pending = own_file(repo.git_dir, f"verdict-{key[:16]}.json")
    if not (decision := _read_pending(pending)):
        with waiting(f"Asking {backend.model_for(model)} for a verdict"):
            decision = ask_verdict(repo, backend, model, question)
        with suppress(OSError):
            replace_file(pending, encode(decision))

    def forget() -> None:
        with suppress(FileNotFoundError):
            os.unlink(pending)

    return _plan_and_freeze(repo, decision, lambda: backend, model, sign, options.commit, waiting, forget)


def propose(
    repo: Repo,
    idea: str,
    *,
    context: str,
    options: FreezeOptions,
    waiting: Waiting,
    provider: str | None = None,
    model: str | None = None,
) -> Proposal:
    """One verdict, kept for `accept`. Nothing is frozen, and no plan is paid for."""
    question = _question(repo, idea, context, options)
    backend = _backend(repo, provider, 'git verdict record "what you decided"')
    with waiting(f"Asking {backend.model_for(model)} for a verdict"):
        return keep_proposal(repo, ask_verdict(repo, backend, model, question), provider, model)


def accept(
    repo: Repo,
    id_prefix: str,
    *,
    options: FreezeOptions,
    waiting: Waiting,
    provider: str | None = None,
    model: str | None = None,
) -> State:
    """Freeze a proposal's verdict as it is, with a plan. Again, it gives the same decision."""
    ledger, kept = Ledger(repo), list_proposals(repo)
    accepted = {str(each["metadata"].get("proposal", "")): at for at, each in ledger.decisions(ledger.ids).items()}
    proposals = {proposal.id: proposal for proposal in kept}
    named = [each for each in proposals | accepted if id_prefix and each.startswith(id_prefix.lower())]
    if len(named) != 1:
        raise no_such_proposal(id_prefix, kept)
    if named[0] in accepted:
        return show(repo, accepted[named[0]])
    proposal = proposals[named[0]]
    decision = proposal.decision.copy()
    decision["metadata"] = decision["metadata"] | {"proposal": proposal.id}
    fields_from_options(repo, FreezeOptions(supersedes=decision["supersedes"]))  # one may have been replaced since
    if sign := options.signs(repo):
        check_signing(repo)
    model = model or (None if provider else proposal.model)
    backend = partial(decision_backend, repo.settings, provider or proposal.provider, repo.root)
    forget = partial(drop_proposal, repo, proposal)
    return _plan_and_freeze(repo, decision, backend, model, sign, options.commit, waiting, forget)


def _plan_and_freeze(
    repo: Repo,
    decision: Decision,
    backend: Callable[[], Backend],
    model: str | None,
    sign: bool,
    commit: bool,
    waiting: Waiting,
    forget: Callable[[], None],
) -> State:
    """`forget` drops the verdict from where it waited."""
    plan: Plan | None = None
    unplanned: Exception | None = None
    unsigned: Exception | None = None
    try:
        if decision["decision"] != "reject":
            with waiting(f"The verdict is '{decision['decision']}'. Asking for its plan"):
                plan = ask_plan(repo, backend(), model, decision)
    except (VerdictError, OSError) as error:
        unplanned = error
    except KeyboardInterrupt:
        unplanned = InterruptedError("interrupted")
    try:
        (frozen,) = freeze(repo, [(decision, plan)], sign)
    except SigningError as error:
        (frozen,), unsigned = freeze(repo, [(decision, plan)]), VerdictError(error.cause, "")
    forget()
    finish(repo, frozen, commit)
    if unsigned:
        raise Unfinished(frozen.id, "its tag is not signed", unsigned, "plan" if unplanned else "show")
    if unplanned:
        raise Unfinished(frozen.id, "it has no plan", unplanned)
    return show(repo, frozen.id)


def _read_pending(path: str) -> Decision | None:
    with suppress(OSError, ValueError), open(path, "rb") as file:
        return as_decision(parse_object(file.read(), path))
    return None


def complete_plan(
    repo: Repo,
    id_prefix: str,
    *,
    tasks: Sequence[str],
    provider: str | None,
    model: str | None,
    commit: bool,
    waiting: Waiting,
) -> State:
    """Do whatever a decision still lacks: its log entry, its plan, its todo.md, that file's commit. Repeatable."""
    refuse_secrets_in("a task", tasks)
    ledger = Ledger(repo)
    decision_id = ledger.resolve_in_force(id_prefix)
    decision, plan = ledger.decision(decision_id), ledger.plans([decision_id]).get(decision_id)
    if to_log := unlogged(ledger, [decision_id]):
        log_frozen(repo, to_log)
        if not (plan or tasks) and (decision["decision"] == "reject" or decision["metadata"].get("source") != "model"):
            return show(repo, decision_id)  # it never wanted a plan, so this was all that it lacked
    if decision["decision"] == "reject":
        raise rejected(decision_id)
    if plan and tasks:
        raise VerdictError(
            f"decision {decision_id} already has a plan", "add the tasks to its todo.md, with any editor"
        )
    if tasks:
        plan = plan_of_tasks(tasks)
        add_plan(repo, decision_id, plan)
    elif not plan:
        backend = _backend(repo, provider, f'git verdict plan {decision_id} --task "the first task"')
        with waiting(f"Asking {backend.model_for(model)} for the plan"):
            plan = ask_plan(repo, backend, model, decision)
        add_plan(repo, decision_id, plan)
    try:
        write_plans(repo, {decision_id: (decision["verdict_summary"], plan)}, commit)
    except (VerdictError, OSError) as error:
        raise Unfinished(decision_id, "its plan is not committed", error) from None
    return show(repo, decision_id)
