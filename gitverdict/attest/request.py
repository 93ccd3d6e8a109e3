"""What `attest` is asked for, and the commit message that follows from it."""

import shlex
from dataclasses import replace
from typing import NamedTuple

from gitverdict.attest.attempt import Attempt, RefusedRequest
from gitverdict.attest.proposal import Proposal
from gitverdict.errors import VerdictError
from gitverdict.gates.interface import BadIntent
from gitverdict.git.repo import Repo
from gitverdict.proof.message import Message, split_message
from gitverdict.proof.refusal import CONFIRM_STAGED
from gitverdict.system.spawn import DEFAULT_SECONDS
from gitverdict.text import one_line

MAX_INTENT_CHARACTERS = 300


class AttestRequest(NamedTuple):
    intent: str | None = None
    body: str | None = None
    amend: bool = False
    decision: str | None = None
    tasks: tuple[str, ...] = ()
    seconds: float = DEFAULT_SECONDS
    staged_version_confirmed: bool = False
    wait: bool = False
    commit: bool = False  # then a change that no gate covers passes, instead of being an error
    only: tuple[str, ...] = ()  # pathspecs
    dry_run: bool = False  # the round is only drawn up: no hook runs, and no task is ticked

    def flags(self) -> str:
        """Those that a command which asks for the same must repeat."""
        words = ["--decision", self.decision] if self.decision else []
        words += [word for task in self.tasks for word in ("--task", task)]
        words += [CONFIRM_STAGED] * self.staged_version_confirmed + ["--commit" if self.commit else "--wait"]
        return " " + shlex.join(words)


def with_remembered(request: AttestRequest, refused: RefusedRequest | None, proposal: Proposal) -> AttestRequest:
    if not refused or refused.amend != request.amend or _is_other_work(refused.paths, proposal.paths):
        return request
    return request._replace(
        intent=refused.intent if request.intent is None else request.intent,
        body=refused.body if request.body is None else request.body,
    )


def _is_other_work(earlier: list[str], paths: list[str]) -> bool:
    return bool(earlier and paths) and set(earlier).isdisjoint(paths)


def valid_intent(intent: str) -> str:
    intent = intent.strip()
    if not intent or len(intent) > MAX_INTENT_CHARACTERS or len(intent.splitlines()) > 1:
        raise BadIntent(
            f"an intent is one line of 1 to {MAX_INTENT_CHARACTERS} characters",
            "shorten --intent, and put the rest in --body",
        )
    return one_line(intent)


def requested_message(request: AttestRequest, attempt: Attempt, starting: Message, *, keeps_intent: bool) -> Message:
    """The request laid over the attempt's message, or over the one that git would use."""
    message = attempt.message if attempt.message.subject else starting
    if request.intent is not None:
        intent = valid_intent(request.intent)
        if keeps_intent and attempt.accepted_intent not in ("", intent):
            raise BadIntent(
                f"this change already has the intent: {attempt.accepted_intent}",
                "attest again without --intent, or start over: git agent-verdict reset REASON",
            )
        message = replace(message, subject=intent)
    if request.body is not None:
        given = split_message(f"subject\n\n{request.body}")[0]
        message = Message(message.subject, given.body, list(dict.fromkeys(message.trailers + given.trailers)))
    if not message.subject and not request.dry_run:
        raise VerdictError("the change has no intent", 'git agent-verdict attest --intent "one line on what it does"')
    return message


def serving_decision(repo: Repo, request: AttestRequest, message: Message) -> Message:
    """The message with the decision named. Its tasks are ticked in the index."""
    if request.decision is None:
        if request.tasks:
            raise VerdictError("--task needs the decision that it belongs to", "add --decision ID (git verdict todo)")
        return message
    from gitverdict.decisions.binding import require_in_force, stage_tick

    decision = require_in_force(repo, request.decision)
    named = [f"Decision: {decision.id}", *(f"Task: {stage_tick(repo, decision.id, task)}" for task in request.tasks)]
    kept = [
        line
        for line in message.trailers
        if named[0] in message.trailers or not line.startswith(("Decision: ", "Task: "))
    ]
    return replace(message, trailers=list(dict.fromkeys(kept + named)))
