"""A branch's review, between fetching the verdicts that it may have and sending those that it earns."""

from collections.abc import Callable
from dataclasses import replace

from gitverdict.attest.branch import attest_branch
from gitverdict.attest.branch_source import BranchRequest, propose_branch, read_branch
from gitverdict.attest.request import AttestRequest
from gitverdict.attest.status import PASSED, Status
from gitverdict.git.repo import Repo
from gitverdict.integrations.sync import fetch, sync


def attest_and_push(repo: Repo, asked: BranchRequest, request: AttestRequest, wait: Callable[[], Status]) -> Status:
    """A block is sent too, so that nobody pays for it again."""
    branch = read_branch(repo, asked)
    propose_branch(repo, branch)  # what is wrong here is said before anything about the remote
    fetch(repo, merging=True)
    status = attest_branch(repo, asked, request._replace(wait=True)).status or wait()
    sync(repo)
    if status.state != PASSED or status.has_open_moderate:
        return status
    return replace(status, next_step=f"git agent-verdict verify {branch.revisions}")
