"""A change together with the policy that judges it."""

from typing import NamedTuple

from gitverdict.change.change import Change, read_change
from gitverdict.change.source import Source
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.policy.judging import judging_policy
from gitverdict.policy.policy import Policy
from gitverdict.settings.project import POLICY_FILE


class NoPolicy(VerdictError):
    pass


class Proposal(NamedTuple):
    source: Source
    policy: Policy
    change: Change

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.change.files]


def require_policy(repo: Repo, source: Source) -> Policy:
    policy = judging_policy(repo, source.head.id if source.head else None, hook_lines=True)
    if policy is None:
        raise NoPolicy(
            f"HEAD has no {POLICY_FILE}, and no commit-msg hook declares gates, so there is nothing to review against",
            f"git verdict init && git add {POLICY_FILE} && git commit -m 'Add the review policy' {POLICY_FILE}",
        )
    return policy


def propose(repo: Repo, source: Source, earlier: Proposal | None = None) -> Proposal:
    """What still holds of an `earlier` proposal is not read again."""
    if not earlier or earlier.source.head_id != source.head_id:
        return Proposal(source, require_policy(repo, source), read_change(repo, source.commit))
    is_same = (earlier.source.tree, earlier.source.commit.parents) == (source.tree, source.commit.parents)
    return Proposal(source, earlier.policy, earlier.change if is_same else read_change(repo, source.commit))
