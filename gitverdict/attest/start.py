"""`attest` and `audit`: check all that is free to check, then start the review detached."""

import os
import shlex
import sys
from copy import deepcopy
from dataclasses import dataclass, replace

from gitverdict.attest.attempt import Attempt, AttemptStore, Round, Typed
from gitverdict.attest.partial import limited_to, staged_paths
from gitverdict.attest.pre_commit import run_pre_commit
from gitverdict.attest.proposal import Proposal, head_id, propose, require_policy
from gitverdict.change.change import read_change
from gitverdict.change.staged import Staged
from gitverdict.change.trailers import without_verdicts
from gitverdict.errors import Refusal, VerdictError
from gitverdict.gates.links import check_links
from gitverdict.git.commits import Commit
from gitverdict.git.diffs import SUBMODULE, changed_files
from gitverdict.git.index import prepared_message, unstaged_paths
from gitverdict.git.pathspecs import typed_paths
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Scope
from gitverdict.proof.hook import is_reworded_policy_commit, refuse_policy_changes
from gitverdict.proof.message import GateLines, split_message
from gitverdict.proof.refusal import CONFIRM_STAGED, attest_command
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import WAIVED, verdicts_of
from gitverdict.secrets import refuse_secrets
from gitverdict.system.processes import DEFAULT_SECONDS, detach
from gitverdict.text import one_line

MAX_BLOCKED_ROUNDS = 5
MAX_INTENT_CHARACTERS = 300
CONFIRM_AUDIT = "--confirm-reviewing-the-whole-repo-not-a-commit"


@dataclass(frozen=True)
class AttestRequest:
    intent: str | None = None
    body: str | None = None
    amend: bool = False
    decision: str | None = None
    tasks: tuple[str, ...] = ()
    seconds: float = DEFAULT_SECONDS
    staged_version_confirmed: bool = False
    allow_ungated: bool = False  # a change that no gate covers passes, instead of being an error
    only: tuple[str, ...] = ()  # pathspecs

    def flags(self) -> str:
        """Those that a command which asks for the same must repeat."""
        words = ["--decision", self.decision] if self.decision else []
        words += [word for task in self.tasks for word in ("--task", task)]
        words += [CONFIRM_STAGED] * self.staged_version_confirmed + ["--commit" if self.allow_ungated else "--wait"]
        return " " + shlex.join(words)


class BadIntent(VerdictError):
    """The one refusal after which the intent is not remembered."""


def attest(repo: Repo, request: AttestRequest) -> list[str]:
    """Start the review and return the gates that apply."""
    refuse_secrets("the intent", request.intent or "")
    refuse_secrets("the body", without_verdicts(request.body or ""))
    store = AttemptStore(repo)
    with store.occupied() as lock:
        only = staged_paths(repo, request.only) if request.only else None
        with limited_to(repo, only) as part:
            proposal = propose(part, Staged(part), amend=request.amend)
            stored = store.load(proposal.head)
            request = _with_remembered(request, stored.refused, proposal)
            try:
                attempt = _next_round(part, proposal, deepcopy(stored), request, only)
            except VerdictError as error:
                intent = None if isinstance(error, BadIntent) else request.intent
                store.save(replace(stored, refused=Typed(intent, request.body, request.amend, proposal.paths)))
                raise
        store.save(attempt)
        current = attempt.rounds[-1]
        if current.results.keys() != set(current.gates):
            _start_worker(store, lock)
        return current.gates


def _with_remembered(request: AttestRequest, refused: Typed | None, proposal: Proposal) -> AttestRequest:
    if not refused or refused.amend != request.amend or _is_other_work(refused.paths, proposal.paths):
        return request
    return replace(
        request,
        intent=refused.intent if request.intent is None else request.intent,
        body=refused.body if request.body is None else request.body,
    )


def _is_other_work(earlier: list[str], paths: list[str]) -> bool:
    return bool(earlier and paths) and set(earlier).isdisjoint(paths)


def _next_round(
    repo: Repo, proposal: Proposal, attempt: Attempt, request: AttestRequest, only: list[str] | None
) -> Attempt:
    again = attest_command(repo, request.amend, only) + request.flags()
    scopes = _ready_scopes(repo, proposal, request, again)
    attempt = _continued(attempt, proposal, request, prepared_message(repo))
    earned = _take_message(attempt, proposal, request)
    if run_pre_commit(repo, again):
        proposal = propose(repo, Staged(repo), amend=request.amend)
        scopes = _ready_scopes(repo, proposal, request, again)
    standing = _standing_results(attempt, scopes, earned)
    due = [scope for scope in scopes if scope.gate.name not in standing]
    if refusal := cap_refusal(attempt, [scope.gate.name for scope in due]):
        raise refusal
    _check_gates_can_run(repo, proposal, due, attempt.message.subject)
    tree = _serve_decision(repo, attempt, request) or proposal.staged.tree
    gates = [scope.gate.name for scope in scopes]
    attempt.rounds.append(Round(tree, proposal.change.commit.parents, gates, request.seconds, standing))
    if only is not None:  # a hook or a tick may have staged more
        only = [file.path for file in changed_files(repo, repo.text("rev-parse", "HEAD^{tree}"), tree)]
    return replace(attempt, audit=None, refused=None, only=only)


def audit(repo: Repo, seconds: float, *, confirmed: bool) -> list[str]:
    """Start the review of every tracked file, as staged. It earns no verdict."""
    store = AttemptStore(repo)
    with store.occupied() as lock:
        staged = Staged(repo)
        policy = require_policy(repo, staged)
        change = read_change(repo, Commit("", staged.tree, []))
        scopes = policy.scopes(change)
        if not confirmed and any(scope.gate.kind == "model" for scope in scopes):
            raise VerdictError(
                "an audit sends every tracked file to the model, and earns no verdict: for a commit, use attest",
                f"git agent-verdict audit {CONFIRM_AUDIT} --wait",
            )
        _check_gates_can_run(repo, Proposal(staged, policy, change), scopes, "")
        attempt = store.load(head_id(staged))
        attempt.audit = Round(staged.tree, [], [scope.gate.name for scope in scopes], seconds)
        store.save(attempt)
        _start_worker(store, lock)
        return attempt.audit.gates


def _ready_scopes(repo: Repo, proposal: Proposal, request: AttestRequest, again: str) -> list[Scope]:
    staged, policy, change = proposal.staged, proposal.policy, proposal.change
    if request.amend and is_reworded_policy_commit(staged, policy, change):
        return []
    refuse_policy_changes(repo, staged, policy, change)
    scopes = policy.scopes(change)
    if not (change.files or request.amend or staged.merging or request.tasks):
        raise VerdictError("nothing is staged, so there is nothing to review", f"git add FILES && {again}")
    if not (scopes or request.amend or request.allow_ungated or request.decision):
        raise VerdictError(
            "no gate covers this change, so it needs no review", again.removesuffix("--wait") + "--commit"
        )
    if not request.staged_version_confirmed:
        _refuse_edited_since_staging(repo, scopes, again)
    return scopes


def _refuse_edited_since_staging(repo: Repo, scopes: list[Scope], again: str) -> None:
    # Git leaves a submodule's checkout behind in every merge and rebase, so that is no sign of an edit.
    covered = {file.path for scope in scopes for file in scope.files if file.new_mode != SUBMODULE}
    if edited := [path for path in unstaged_paths(repo) if path in covered]:
        raise Refusal(
            f"edited since they were staged, so the review would not see what you see: {', '.join(edited[:20])}\n"
            f"To review the staged version instead, pass {CONFIRM_STAGED}",
            f"git add -- {typed_paths(repo, edited[:20])} && {again}",
        )


def _continued(attempt: Attempt, proposal: Proposal, request: AttestRequest, prepared: str) -> Attempt:
    """The attempt goes on while it is about the same work: the same kind of commit, and some of the same files."""
    paths = proposal.paths
    if attempt.rounds and attempt.amend != request.amend:
        attempt = Attempt(attempt.head, resets=attempt.resets, waivers=attempt.waivers)
    elif attempt.rounds and (attempt.prepared != prepared or (attempt.paths and set(attempt.paths).isdisjoint(paths))):
        attempt = Attempt(attempt.head, waivers=attempt.waivers)
    attempt.amend, attempt.paths, attempt.prepared = request.amend, paths, prepared
    return attempt


def _take_message(attempt: Attempt, proposal: Proposal, request: AttestRequest) -> GateLines:
    """Start from the message that git would use, and lay the request over it."""
    head = proposal.staged.head
    starting, earned = split_message(head.message if request.amend and head else attempt.prepared)
    message = attempt.message if attempt.message.subject else starting
    if request.intent is not None:
        intent = _valid_intent(request.intent)
        if proposal.policy.from_hook_lines and attempt.accepted_intent not in ("", intent):
            raise BadIntent(
                f"this change already has the intent: {attempt.accepted_intent}",
                "attest again without --intent, or start over: git agent-verdict reset REASON",
            )
        message.subject = intent
    if request.body is not None:
        given = split_message(f"subject\n\n{request.body}")[0]
        message.body, message.trailers = given.body, list(dict.fromkeys(message.trailers + given.trailers))
    if not message.subject:
        raise VerdictError("the change has no intent", 'git agent-verdict attest --intent "one line on what it does"')
    attempt.message = message
    attempt.inherited_resets = earned.resets
    return earned


def _valid_intent(intent: str) -> str:
    intent = intent.strip()
    if not intent or len(intent) > MAX_INTENT_CHARACTERS or len(intent.splitlines()) > 1:
        raise BadIntent(
            f"an intent is one line of 1 to {MAX_INTENT_CHARACTERS} characters",
            "shorten --intent, and put the rest in --body",
        )
    return one_line(intent)


def _standing_results(attempt: Attempt, scopes: list[Scope], earned: GateLines) -> dict[str, GateResult]:
    """Waivers for this very change, and models' verdicts that the message already carries for it."""
    standing = {}
    for scope in scopes:
        name = scope.gate.name
        for verdict in verdicts_of(name, earned.verdicts):
            if verdict.resets != len(attempt.all_resets) or not verdict.is_for(scope):
                continue
            is_waiver = verdict.reviewer == WAIVED
            if is_waiver or (scope.gate.kind == "model" and not verdict.counts[0]):
                reason = earned.waivers.get(name, "") if is_waiver else ""
                carried = GateResult.of(scope, verdict.reviewer, [], reused=True, waiver=reason)
                standing[name] = replace(carried, counts=verdict.counts)
        if name in attempt.waivers and attempt.waivers[name].is_for(scope):
            standing[name] = attempt.waivers[name]
    return standing


def blocked_rounds(attempt: Attempt) -> list[set[str]]:
    """For each round in which a model newly blocked the change, the gates that did."""
    fresh = (
        {
            name
            for name, result in each.results.items()
            if result.kind == "model" and result.blocks and not result.reused
        }
        for each in attempt.rounds
    )
    return [gates for gates in fresh if gates]


def cap_refusal(attempt: Attempt, due: list[str]) -> Refusal | None:
    rounds = blocked_rounds(attempt)
    stuck = [gate for gate in due if len(rounds) >= MAX_BLOCKED_ROUNDS and gate in rounds[-1]]
    if not stuck:
        return None
    return Refusal(
        f"the review has blocked this change {len(rounds)} times; more rounds are unlikely to help",
        "stop and ask a person, who reads `git agent-verdict status` and runs "
        f"`git agent-verdict waive {stuck[0]} --reason 'why'` or `git agent-verdict reset 'why'`",
    )


def _check_gates_can_run(repo: Repo, proposal: Proposal, due: list[Scope], intent: str) -> None:
    for scope in due:
        check_links(repo, scope)
    if any(scope.gate.kind == "model" for scope in due):
        from gitverdict.gates.model.intent import plain_objection
        from gitverdict.models.select import review_backend

        review_backend(repo.settings, repo.root)
        repo.git("var", "GIT_COMMITTER_IDENT")  # without one, a paid review could not be kept
        if intent and (objection := plain_objection(intent)):
            raise refused_intent(objection)


def refused_intent(objection: str) -> VerdictError:
    return BadIntent(
        f"the intent is refused: {objection}\nSay only what the change does; reasons go in --body.",
        'git agent-verdict attest --intent "what it does" --commit',
    )


def _serve_decision(repo: Repo, attempt: Attempt, request: AttestRequest) -> str | None:
    """Name the decision in the message and tick its tasks. Returns the staged tree, if that changed it."""
    if request.decision is None:
        if request.tasks:
            raise VerdictError("--task needs the decision that it belongs to", "add --decision ID (git verdict todo)")
        return None
    from gitverdict.decisions.binding import require_in_force, stage_tick

    decision = require_in_force(repo, request.decision)
    tasks = [stage_tick(repo, decision.id, task) for task in request.tasks]
    message = attempt.message
    if f"Decision: {decision.id}" not in message.trailers:
        message.trailers = [line for line in message.trailers if not line.startswith(("Decision: ", "Task: "))]
    named = [f"Decision: {decision.id}", *(f"Task: {task}" for task in tasks)]
    message.trailers = list(dict.fromkeys(message.trailers + named))
    return repo.text("write-tree")


def _start_worker(store: AttemptStore, lock: int) -> None:
    if os.path.exists(store.log):
        os.unlink(store.log)
    # -P: a module in the repository under review must not stand in for one of ours.
    worker = [sys.executable, "-P", "-m", "gitverdict.attest.worker", str(lock)]
    pid = detach(worker, cwd=store.repo.root, env=store.repo.env, log=store.log, keep=[lock])
    store.pid_file.write_text(str(pid))
