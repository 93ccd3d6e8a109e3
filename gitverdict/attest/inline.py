"""The commit-msg hook under `unit = branch`: it runs the check gates itself, and adds their trailers."""

import os
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.store import AttemptStore
from gitverdict.change.change import read_change
from gitverdict.change.source import Source
from gitverdict.errors import Refusal
from gitverdict.gates.check import run_check_gate
from gitverdict.git.callers import callers_options
from gitverdict.git.repo import Repo
from gitverdict.git.trailers import SCISSORS, comment_string, kept_lines
from gitverdict.policy.policy import Policy, Scope
from gitverdict.proof.hook import AMEND_VARIABLE, is_reworded_policy_commit, refuse_policy_changes
from gitverdict.proof.message import Message, split_editor_text, with_verdicts
from gitverdict.proof.records import dismissals_in, store_records
from gitverdict.proof.refusal import keep_message, staging_again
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
    # With core.commentChar=auto, only the message tells which one git chose.
    scissors = (line.removesuffix(SCISSORS) for line in text.splitlines() if line.endswith(SCISSORS))
    comment = next(scissors, "") or comment_string(repo.settings)
    message, below = split_editor_text(text, comment, is_edited=os.environ.get("GIT_EDITOR") != ":")
    scopes, written = policy.scopes(change), read_verdicts(message, comment)
    holding = {scope.gate.name for scope in scopes if gate_status(scope, written) not in FAILURES}
    due = [scope for scope in scopes if scope.gate.kind == "check" and scope.gate.name not in holding]
    outdated = [each for gate in policy.gates if gate.name not in holding for each in verdicts_of(gate.name, written)]
    if not (due or outdated):
        return text, []
    attempt = AttemptStore(repo).load(source.head_id)
    dismissals = [*attempt.dismissals, *dismissals_in(repo, [source.head.message] if is_amend and source.head else [])]
    results = [_result(scope, attempt.waivers.get(scope.gate.name)).answered(dismissals) for scope in due]
    if blocking := [result for result in results if result.blocks]:
        raise _blocked(repo, source, message, blocking, is_amend)
    if _is_unwritten(repo, message, comment):  # git is about to abort, unless we add to it
        return text, results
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
        return "--no-amend" not in options and any(len(each) > 3 and "--amend".startswith(each) for each in options)
    # An amend keeps the author's date, which git does tell.
    date = os.environ.get("GIT_AUTHOR_DATE", "").removeprefix("@")
    return source.head.people.partition("\n")[0].endswith(f"> {date}")


def _is_unwritten(repo: Repo, message: str, comment: str) -> bool:
    """As git sees it: nothing but a sign-off, or the template."""

    def written(text: str) -> list[str]:
        lines = kept_lines(text, comment if os.environ.get("GIT_EDITOR") != ":" else "\0")
        return [line for line in lines if line.strip() and not line.startswith("Signed-off-by: ")]

    options = callers_options("commit") or []
    given = [value for flag, value in pairwise(options) if flag in ("-t", "--template")]
    given += [option.partition("=")[2] for option in options if option.startswith("--template=")]
    template = os.path.expanduser(given[-1] if given else repo.settings.get("commit.template") or "")
    untouched = written(os.fsdecode(Path(template).read_bytes())) if os.path.isfile(template) else []
    return written(message) in ([], untouched)


def _result(scope: Scope, waiver: GateResult | None) -> GateResult:
    return replace(waiver, reused=True) if waiver and waiver.is_for(scope) else run_check_gate(scope)


def _blocked(repo: Repo, source: Source, message: str, blocking: list[GateResult], is_amend: bool) -> Blocked:
    import shlex

    saved, _, notes = keep_message(repo, message)
    gates, amend = ", ".join(result.gate for result in blocking), " --amend" * is_amend
    # After `commit -a`, nothing is staged, and a waiver would be taken for the branch's.
    ours = f"{staging_again(repo, source)[0]}git agent-verdict"
    major = next(finding for finding in blocking[0].findings if finding.severity == "major")
    lines = [
        f"gate '{gates}' finds a MAJOR in this commit. If it is wrong, a person runs: "
        f"{ours} waive {blocking[0].gate}{amend} --reason 'why'",
        f"For that one finding alone: {ours} dismiss {major.id}{amend} --reason 'why'",
    ]
    refusal = Blocked(
        "\n".join([*lines, *notes]),
        f"fix each MAJOR, git add the files, then: git commit{amend} -F {shlex.quote(saved)}",
    )
    refusal.results = blocking
    return refusal
