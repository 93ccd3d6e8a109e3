"""The next step for commits that did not verify."""

import shlex

from gitverdict.review.verdicts import FAILURES
from gitverdict.review.verify import Judged

_ATTEST = "git agent-verdict attest --amend --commit"
_FLAGS = {"policy": "--allow-policy-changes", "waived": "--allow-waivers"}


def needs_maintainer(judged: list[Judged]) -> bool:
    return not any(each.status in FAILURES for each in judged)


def repair_step(base: str, judged: list[Judged], branch: str | None = None) -> str:
    """`judged` is the whole range, parents first. `branch` names its tip, unless that is HEAD."""
    if needs_maintainer(judged):
        needed = " ".join(sorted({_FLAGS[each.status] for each in judged if not each.passes}))
        return (
            f"a maintainer reads those commits, then verifies with {needed}, or signs each with an 'Override:' trailer"
        )
    switch = f"git checkout {shlex.quote(branch)} && " if branch else ""
    merges = [each for each in judged if len(each.commit.parents) > 1]
    rebase = f"{switch}git rebase{' --rebase-merges' * bool(merges)} {base[:12]} --exec '{_ATTEST}'"
    edited = [each.commit.id[:12] for each in merges if each.has_own_change]
    if not edited:
        return rebase
    if not any(each.status in FAILURES for each in judged[:-1]):
        return switch + _ATTEST
    tip = judged[-1].commit.id[:12]
    return (
        f"{rebase} && git diff --stat --exit-code {tip}  (a rebase redoes the merge {', '.join(edited)} without its "
        f"own edits; to take those back: git checkout {tip} -- FILES)"
    )
