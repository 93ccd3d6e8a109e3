"""Which policy judges a commit. Nothing else decides that."""

from gitverdict.git.commits import merge_base
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Policy
from gitverdict.policy.reading import policy_at
from gitverdict.settings.project import POLICY_FILE, PolicyError


def judging_policy(repo: Repo, head: str | None, *, base: str | None = None, hook_lines: bool = False) -> Policy | None:
    """The policy for a commit that builds on `head`. It is never the commit's own, which could relax its review.

    With `base`, whatever that has gained since the fork holds too. With `hook_lines`, gates that the commit-msg
    hook declares stand in where there is no policy file.
    """
    policy = policy_at(repo, head) if head else None
    if head and base and base != head and (fork := merge_base(repo, base, head)) != base:
        from gitverdict.policy.edits import apply_edit

        return apply_edit(sound_policy(repo, fork), policy or Policy([]), policy_at(repo, base) or Policy([]))
    if policy is None and hook_lines:
        from gitverdict.policy.hook_lines import policy_from_hook

        return policy_from_hook(repo)
    return policy


def sound_policy(repo: Repo, commit: str | None) -> Policy:
    """For looking back: a broken policy counts as none, since no token was ever made under it."""
    try:
        return (policy_at(repo, commit) if commit else None) or Policy([])
    except PolicyError:
        return Policy([])


def earlier_policies(repo: Repo, *commits: str) -> list[Policy]:
    """Each version that the policy or its rubrics have had up to these commits, newest first."""
    read: dict[str, Policy] = {}

    def versions(paths: set[str]) -> list[Policy]:
        listed = repo.text("--literal-pathspecs", "rev-list", *commits, "--", *paths).split()
        read.update((each, sound_policy(repo, each)) for each in listed if each not in read)
        return [read[each] for each in listed]

    return versions({POLICY_FILE}.union(*(policy.files for policy in versions({POLICY_FILE}))))
