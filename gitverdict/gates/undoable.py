"""Whether a commit stands on enough proof that undoing it may be excused."""

from gitverdict.git.commits import Commit, commits_between, is_ancestor
from gitverdict.git.remotes import default_branch
from gitverdict.policy.judging import sound_policy
from gitverdict.policy.policy import Scope
from gitverdict.proof.runs import LONGEST_RUN
from gitverdict.proof.statuses import Allowances
from gitverdict.proof.verify import judge_commits

_REVIEWED = ("verified", "covered")


def was_verified(scope: Scope, commit: Commit) -> bool:
    """With all that it brought in, if it is a merge. A signer takes only its own word, by today's keys."""
    repo, gate, before = scope.change.repo, scope.gate, commit.parents[0]
    brought = commits_between(repo, before, commit.id)
    judged = list(judge_commits(repo, before, brought, Allowances(signers=scope.policy.signers)))
    if not (all(each.passes for each in judged) and any(each.status in _REVIEWED for each in judged)):
        return False
    if not _follows_accepted_state(scope, commit):
        return False
    is_same_gate = any(each.criteria == gate.criteria for each in sound_policy(repo, before).gates)
    return not gate.signer or (is_same_gate and any(each.gates.get(gate.name) in _REVIEWED for each in judged))


def _follows_accepted_state(scope: Scope, commit: Commit) -> bool:
    """Else an author could add something unseen, have its removal reviewed, and bring it back as a revert."""
    repo, before = scope.change.repo, commit.parents[0]
    accepted = default_branch(repo)
    if not accepted:
        return not scope.policy.takes_detached_verdicts
    if not is_ancestor(repo, commit.id, accepted):
        allow = Allowances(policy_changes=not scope.gate.signer)
        return all(each.passes for each in judge_commits(repo, None, commits_between(repo, accepted, before), allow))
    if not scope.policy.by_branch:
        return True
    # A branch's review does not see what one of its commits adds and a later one removes.
    earlier = commits_between(repo, None, before, LONGEST_RUN, stop_at_clone_depth=True)
    ids = {each.id for each in earlier}
    judged = judge_commits(repo, None, earlier + commits_between(repo, before, accepted), Allowances())
    return not any(each.commit.id in ids and each.run and each.run[1] not in ids for each in judged)
