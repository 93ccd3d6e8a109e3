"""The staged change together with the policy that governs it."""

from dataclasses import dataclass

from gitverdict.change.change import Change, read_change
from gitverdict.change.staged import Staged
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.policy.hook_lines import policy_from_hook
from gitverdict.policy.policy import Policy
from gitverdict.proof.hook import head_policy
from gitverdict.settings.project import POLICY_FILE


class NoPolicy(VerdictError):
    pass


@dataclass(frozen=True)
class Proposal:
    staged: Staged
    policy: Policy
    change: Change

    @property
    def head(self) -> str:
        return head_id(self.staged)

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.change.files]


def head_id(staged: Staged) -> str:
    return staged.head.id if staged.head else "unborn"


def find_policy(repo: Repo, staged: Staged) -> Policy | None:
    return head_policy(repo, staged) or policy_from_hook(repo)


def require_policy(repo: Repo, staged: Staged) -> Policy:
    policy = find_policy(repo, staged)
    if policy is None:
        raise NoPolicy(
            f"HEAD has no {POLICY_FILE}, and no commit-msg hook declares gates, so there is nothing to review against",
            f"git verdict init && git add {POLICY_FILE} && git commit -m 'Add the review policy' {POLICY_FILE}",
        )
    return policy


def propose(repo: Repo, staged: Staged, *, amend: bool) -> Proposal:
    if amend and (staged.head is None or staged.merging):
        raise VerdictError("there is no commit to amend, or a merge is under way", "run it again without --amend")
    return Proposal(staged, require_policy(repo, staged), read_change(repo, staged.commit(amend=amend), staged.head))
