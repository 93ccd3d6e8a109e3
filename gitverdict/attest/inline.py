"""The commit-msg hook under `unit = branch`: it runs the check gates itself, and adds their trailers."""

import os
from dataclasses import replace

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.store import AttemptStore
from gitverdict.change.change import read_change
from gitverdict.change.source import Source
from gitverdict.errors import Refusal
from gitverdict.gates.check import run_check_gate
from gitverdict.git.callers import callers_options
from gitverdict.git.repo import Repo
from gitverdict.git.trailers import comment_string
from gitverdict.policy.policy import Policy, Scope
from gitverdict.proof.hook import AMEND_VARIABLE, is_reworded_policy_commit, refuse_policy_changes
from gitverdict.proof.message import Message, split_editor_text, with_verdicts
from gitverdict.proof.records import store_records
from gitverdict.proof.refusal import keep_message
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import FAILURES, gate_status, read_verdicts, verdicts_of


class Blocked(Refusal):
    """`results` say why."""

    results: list[GateResult]


def check_inline(repo: Repo, source: Source, policy: Policy, text: str) -> tuple[str, list[GateResult]]:
    """The message to commit, and what the checks that ran came to."""
    is_amend = _is_amend(source)
    change = read_change(repo, source.amending(is_amend).commit)
    if is_amend and is_reworded_policy_commit(source, policy, change):
        return text, []
    refuse_policy_changes(repo, source, policy, change)
    comment = comment_string(repo.settings)
    message, below = split_editor_text(text, comment, is_edited=os.environ.get("GIT_EDITOR") != ":")
    if not message.strip():  # git is about to abort, unless we add to it
        return text, []
    scopes, written = policy.scopes(change), read_verdicts(message, comment)
    holding = {scope.gate.name for scope in scopes if gate_status(scope, written) not in FAILURES}
    due = [scope for scope in scopes if scope.gate.kind == "check" and scope.gate.name not in holding]
    outdated = [each for gate in policy.gates if gate.name not in holding for each in verdicts_of(gate.name, written)]
    if not (due or outdated):
        return text, []
    waivers = AttemptStore(repo).load(source.head_id).waivers
    results = [_result(scope, waivers.get(scope.gate.name)) for scope in due]
    if blocking := [result for result in results if result.blocks]:
        raise _blocked(repo, message, blocking, is_amend)
    store_records(repo, Attempt("", Message(message.strip().partition("\n")[0])).records(results))
    kept = [verdict for verdict in written if verdict not in outdated]
    return with_verdicts(message, kept, results, policy.width) + below, results


def _is_amend(source: Source) -> bool:
    if source.head is None or source.is_merging:
        return False
    if os.environ.get(AMEND_VARIABLE) == source.head.id:
        return True
    options = callers_options("commit", "merge", "rebase", "cherry-pick", "revert")
    if options is not None:
        return any(len(option) > 3 and "--amend".startswith(option) for option in options)
    # An amend keeps the author's date, which git does tell.
    date = os.environ.get("GIT_AUTHOR_DATE", "").removeprefix("@")
    return source.head.people.partition("\n")[0].endswith(f"> {date}")


def _result(scope: Scope, waiver: GateResult | None) -> GateResult:
    return replace(waiver, reused=True) if waiver and waiver.is_for(scope) else run_check_gate(scope)


def _blocked(repo: Repo, message: str, blocking: list[GateResult], is_amend: bool) -> Blocked:
    import shlex

    saved, _, notes = keep_message(repo, message)
    gates, amend = ", ".join(result.gate for result in blocking), " --amend" * is_amend
    waive = f"git agent-verdict waive {blocking[0].gate}{amend} --reason 'why'"
    refusal = Blocked(
        "\n".join([f"gate '{gates}' finds a MAJOR in this commit. If it is wrong, a person runs: {waive}", *notes]),
        f"fix each MAJOR, git add the files, then: git commit{amend} -F {shlex.quote(saved)}",
    )
    refusal.results = blocking
    return refusal
