"""The gate's tools. Overruling a review and starting one over are left to the command line."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from gitverdict.attest import answering, start
from gitverdict.attest.branch import attest_branch
from gitverdict.attest.branch_source import BranchRequest
from gitverdict.attest.branch_status import branch_in_hand, current_status
from gitverdict.attest.commit import commit as commit_passed
from gitverdict.attest.request import AttestRequest
from gitverdict.attest.status import RUNNING, await_review
from gitverdict.errors import VerdictError
from gitverdict.integrations.branches import attest_and_push
from gitverdict.integrations.hooks.health import hook_problem
from gitverdict.integrations.judgment_tools import texts, typed
from gitverdict.integrations.mcp_server.tools import McpCall, repo_tool
from gitverdict.system.spawn import DEFAULT_SECONDS

Answer = dict[str, Any]


@repo_tool(
    "attest",
    "Start the review of the staged change; git add the files first. With commit: true it also waits, and commits "
    "unless a major or moderate finding is open: it has committed only if the answer has a `commit`. After a fix, "
    "stage it and call this again; the intent is remembered. Where the policy has unit = branch, commit with git "
    "and call this with branch: true instead.",
    intent=typed("string", "One neutral line on what the change does. It becomes the subject."),
    body=typed("string", "The rest of the commit message. No reviewer sees it."),
    amend=typed("boolean", "Review HEAD together with what is staged, to replace HEAD."),
    decision=typed("string", "The id of the decision that the change serves."),
    tasks=texts("Tasks of that decision, such as 1.2, to tick in this commit."),
    wait=typed("boolean", "Wait for the result, as await does."),
    commit=typed("boolean", "Wait, then commit."),
    branch=typed("boolean", "Review the branch's commits as one change. It makes no commit."),
    onto=typed("string", "With branch: the branch that it is for. Default: the remote's default branch."),
    tip=typed("string", "With branch: its last commit. Default: HEAD."),
    push=typed("boolean", "With branch: wait, then send the verdict to the remote."),
)
def _attest(
    call: McpCall,
    intent: str | None = None,
    body: str | None = None,
    amend: bool = False,
    decision: str | None = None,
    tasks: Sequence[str] = (),
    wait: bool = False,
    commit: bool = False,
    branch: bool = False,
    onto: str | None = None,
    tip: str | None = None,
    push: bool = False,
) -> Answer:
    if (body or amend or decision or tasks or commit) if branch else (onto or tip or push):
        raise VerdictError(
            "onto, tip and push are for a branch; body, amend, decision, tasks and commit are for a commit",
            "call it again with those of one kind",
        )
    repo, asked = call.open_repo(), BranchRequest(onto, tip)
    request = AttestRequest(intent, body, amend, decision, tuple(tasks), wait=wait, commit=commit)
    if push:
        with call.waiting("Reviewing the branch"):
            return attest_and_push(repo, asked, request, lambda: await_review(repo)).to_json()
    started = attest_branch(repo, asked, request) if branch else start.attest(repo, request)
    if not (wait or commit):
        return {"state": RUNNING, "gates": started.gates, "next": "git agent-verdict await"}
    with call.waiting(f"Reviewing: {', '.join(started.gates)}"):
        ended = started.status or await_review(repo)
    # A person who stopped the call expects no commit minutes later.
    if commit and ended.may_commit and (started.status or not call.cancelled):
        with call.waiting("Committing"):
            return ended.to_json() | {"next": ""} | asdict(commit_passed(repo, started))
    return ended.to_json()


@repo_tool(
    "await",
    "Wait for the review, and give its findings. The state is passed, blocked, or not reviewed, which is no pass.",
    read_only=True,
)
def _await(call: McpCall) -> Answer:
    with call.waiting("Waiting for the review"):
        return await_review(call.open_repo()).to_json()


@repo_tool(
    "status",
    "Say where each gate stands on the staged change or, under unit = branch with nothing staged, on the branch. "
    "It never waits.",
    read_only=True,
    branch=typed("boolean", "Of the branch, even if something is staged."),
)
def _status(call: McpCall, branch: bool = False) -> Answer:
    repo = call.open_repo()
    off, now = hook_problem(repo), current_status(repo, BranchRequest() if branch else None)
    return now.to_json() | {"hook_in_force": off is None, "hook_problem": off and off.cause}


@repo_tool("commit", "Commit exactly what passed review, with the intent as subject and one trailer for each gate.")
def _commit(call: McpCall) -> Answer:
    with call.waiting("Committing"):
        return asdict(commit_passed(call.open_repo()))


@repo_tool(
    "dispute",
    "Put one finding of a model gate to a second reviewer, who reads the code and upholds or withdraws it. Use it only "
    "when you have checked that the finding is wrong: each can be disputed once, and the verdict counts disputes. If "
    "it is upheld, fix it or ask the person.",
    "id",
    "reason",
    id=typed("string", "The finding's id."),
    reason=typed("string", "Why it is wrong, in facts that can be checked in the code: name files and lines."),
    branch=typed("boolean", "The finding is the branch's, even if something is staged."),
    onto=typed("string", "With branch: as in attest."),
    tip=typed("string", "With branch: as in attest."),
)
def _dispute(
    call: McpCall, id: str, reason: str, branch: bool = False, onto: str | None = None, tip: str | None = None
) -> Answer:
    repo = call.open_repo()
    asked = BranchRequest(onto, tip) if branch or onto or tip else branch_in_hand(repo)
    ruling = answering.dispute(repo, id, reason, asked, DEFAULT_SECONDS, call.waiting)
    return answering.answer_json(ruling, current_status(repo, asked))


TOOLS = [_attest, _await, _status, _commit, _dispute]
