"""The next step for commits that did not verify. It never rewrites what is published, and moves no release branch."""

import re
import shlex
from dataclasses import dataclass, field
from typing import NamedTuple

from gitverdict.change.change import change_between, read_changes
from gitverdict.git.commits import Commit, commits_between, is_ancestor, merge_base, read_commits
from gitverdict.git.refs import head_name
from gitverdict.git.remotes import default_remote
from gitverdict.git.repo import Repo
from gitverdict.policy.judging import sound_policy
from gitverdict.proof.statuses import Judged
from gitverdict.proof.verdicts import FAILURES

_ATTEST = "git agent-verdict attest --amend --commit"
_FLAGS = {"policy": "--allow-policy-changes", "waived": "--allow-waivers"}
_MAINLINE = re.compile(r"HEAD|main|master|trunk|develop")
_LONG_LIVED = re.compile(r"(?i)(?:release|stable|maint|lts|support|hotfix|backport).*|v?\d+(?:\.[\dx]+)+(?:\W.*)?|v\d+")
# Stricter, for what is refused: `stable-sort` and `hotfix/crash` are topics.
_RELEASE_LINE = re.compile(
    r"(?i)(?:release|stable|maint|maintenance|lts|support)s?(?:/.+|[-_.]?v?\d.*)?|v?\d+(?:\.[\dx]+)+(?:-stable)?|v\d+"
)
UNDONE = "These commits undo each other within the gates' paths, so no verdict can cover them. Squash or drop them."


class Advice(NamedTuple):
    command: str
    note: str = ""


@dataclass(frozen=True)
class Branch:
    """Where the judged commits are, in the clone that is to repair them."""

    name: str
    tip: str
    switch: str = ""  # what takes the user there, ending in `&& `
    published: set[str] = field(default_factory=set)  # of its commits that the base lacks
    settled: set[str] = field(default_factory=set)  # those of them that a default branch holds

    @property
    def is_long_lived(self) -> bool:
        return bool(_LONG_LIVED.fullmatch(self.name) or _MAINLINE.fullmatch(self.name))


def is_landed_on(name: str) -> bool:
    """Whether a branch's name says that others are proposed for it."""
    return bool(_RELEASE_LINE.fullmatch(name) or _MAINLINE.fullmatch(name))


def needs_maintainer(judged: list[Judged]) -> bool:
    return not any(each.status in FAILURES for each in judged)


def find_branch(repo: Repo, base: str, tip: str, typed: str) -> Branch:
    """The branch of a range that ends at `typed`. In a bare repository, every branch is published."""
    head = repo.resolve("HEAD") if repo.has_work_tree else None
    name, switch = typed, f"git checkout {shlex.quote(typed)} && "
    if head and (head == tip or (not repo.resolve(f"refs/heads/{typed}") and is_ancestor(repo, tip, head))):
        name, switch, tip = head_name(repo), "", head
    folder = "refs/remotes/" if repo.has_work_tree else "refs/heads/"
    refs = dict(
        line.split() for line in repo.text("for-each-ref", "--format=%(refname) %(objectname)", folder).splitlines()
    )
    commits = set(repo.text("rev-list", tip, f"^{base}").split())

    def held_by(tips: list[str]) -> set[str]:
        excluded = "".join(f"^{each}\n" for each in tips).encode()
        return commits - set(repo.text("rev-list", tip, f"^{base}", "--stdin", stdin=excluded).split())

    mainline = [each for ref, each in refs.items() if _MAINLINE.fullmatch(ref.rpartition("/")[2])]
    mainline += [] if repo.has_work_tree or not repo.resolve("HEAD") else ["HEAD"]
    if f"{folder}{name}" in refs and repo.has_work_tree:
        name = name.partition("/")[2]
    return Branch(name, tip, switch, held_by(list(refs.values())), held_by(mainline))


def with_fetch_advice(repo: Repo, base: str, judged: list[Judged], advice: Advice, again: str) -> Advice:
    """For a `verify` that did not fetch. `again` is the same command with that flag."""
    policies = (sound_policy(repo, commit) for commit in (base, judged[-1].commit.id))
    if needs_maintainer(judged) or not any(policy.takes_detached_verdicts for policy in policies):
        return advice
    from gitverdict.proof.verdict_index import VerdictIndex

    if VerdictIndex(repo).is_empty and default_remote(repo):
        return Advice(
            again, f"This clone has no verdict of any branch. If the remote has none either: {advice.command}"
        )
    return advice._replace(note=f"{advice.note} For a verdict that was earned elsewhere, add --fetch.".lstrip())


def _branch_advice(repo: Repo, base: str, judged: list[Judged], branch: Branch, then: str) -> Advice | None:
    """Under `unit = branch` nothing is rewritten, not even published history, unless it holds a secret."""
    failed = [each for each in judged if each.status in FAILURES]
    first = failed[0].commit
    if any(each.changes_policy for each in failed) or not first.parents:
        return None
    onto, tip = base, judged[-1].commit.id
    is_release = bool(branch.published) and is_landed_on(branch.name)
    if is_release or first.id in branch.settled or any(each.changes_policy for each in judged):
        # Only the first line of failing commits, on the commit that it was made on.
        onto, tip = first.parents[0], first.id
        for each in failed:
            tip = each.commit.id if each.commit.parents[:1] == [tip] else tip
    if not (policy := sound_policy(repo, onto)).by_branch:
        return None
    if blocked := next((each for each in failed if each.holds_secret), None):
        short = blocked.commit.id[:12]
        if blocked.commit.id in branch.settled:
            return Advice(f"git agent-verdict review {short}", "That commit is published. Revoke any secret in it.")
        return Advice(f"git rebase -i {short}^", "Take out what was found, then attest the branch again.")
    fork = merge_base(repo, onto, tip) or onto
    if not policy.scopes(change_between(repo, *(each.tree for each in read_commits(repo, [fork, tip])))):
        if first.id in branch.settled:
            return Advice(
                f"git agent-verdict review {fork[:12]}..{tip[:12]}", "These published commits undo each other."
            )
        return Advice(f"git rebase -i {fork[:12]}", UNDONE)
    lacking = {gate for each in failed for gate in _failed_gates(each)}
    signers = sorted({gate.signer for gate in policy.gates if gate.signer and gate.name in lacking})
    note = f"Only a verdict that '{', '.join(signers)}' signs will count, so this is for whoever holds that key."
    return Advice(
        f"git agent-verdict attest --branch --onto {onto[:12]} --tip {tip[:12]} {then}", note if signers else ""
    )


def advise(repo: Repo, base: str, judged: list[Judged], branch: Branch, *, is_pushing: bool = False) -> Advice:
    """`judged` is the whole range, parents first."""
    if needs_maintainer(judged):
        needed = " ".join(sorted({_FLAGS[each.status] for each in judged if not each.passes}))
        return Advice(
            f"a maintainer reads those commits, then verifies with {needed}, or signs each with an 'Override:' trailer"
        )
    if advice := _branch_advice(repo, base, judged, branch, "--push" if is_pushing else "--wait"):
        return advice
    failed = [each for each in judged if each.status in FAILURES]
    span = f"{base[:12]}..{judged[-1].commit.id[:12]}"
    review = f"git agent-verdict review {failed[0].commit.id[:12] if len(failed) == 1 else span}"
    lasting = branch.published if branch.is_long_lived else branch.settled
    if not (failed := [each for each in failed if each.commit.id not in lasting]):
        return Advice(review, "Those commits are published, so they stay as they are. They can still be reviewed.")
    fork = merge_base(repo, base, failed[0].commit.id)
    newer = gained_gates(repo, fork, base)
    earnable = {each.commit.id for each in failed if not each.gates or _failed_gates(each) - newer}
    lacking = ", ".join(sorted(newer & {gate for each in failed for gate in _failed_gates(each)}))
    if not lacking or (earnable and (branch.is_long_lived or branch.published)):
        return _in_place(repo, commits_between(repo, base, branch.tip), earnable, branch)
    note = f"This branch forked before its base had the gate {lacking} in its present form."
    if branch.is_long_lived or not fork:
        return Advice(f"git agent-verdict review {span} --policy {base[:12]}", f"{note} It can be reviewed as it is.")
    start = _copy(branch) if branch.published else Advice(branch.switch)
    rebase = _rebase(repo, base, commits_between(repo, base, branch.tip), branch.tip, [], moves=True)
    return Advice(start.command + rebase.command, " ".join(filter(None, [note, start.note, rebase.note])))


def gained_gates(repo: Repo, fork: str | None, base: str) -> set[str]:
    """The base's gates whose verdict cannot be earned under the policy at the fork."""
    then, now = (
        {(gate.name, gate.kind, gate.paths, gate.advisory) for gate in sound_policy(repo, at).gates}
        for at in (fork, base)
    )
    return {name for name, *_ in now - then}


def _failed_gates(judged: Judged) -> set[str]:
    return {gate for gate, status in judged.gates.items() if status in FAILURES}


def _copy(branch: Branch) -> Advice:
    return Advice(
        f"git switch -c reviewed-{branch.tip[:7]} {branch.tip[:12]} && ",
        "Some of these commits are published, so this reviews copies of them on a new branch, to propose instead.",
    )


def _in_place(repo: Repo, commits: list[Commit], failed: set[str], branch: Branch) -> Advice:
    """Redo only the failed commits and what builds on them, each on the parent that it has."""
    redone: dict[str, Commit] = {}
    for commit in commits:
        if commit.id in failed or not redone.keys().isdisjoint(commit.parents):
            redone[commit.id] = commit
    start = Advice(branch.switch) if branch.published.isdisjoint(redone) else _copy(branch)
    # A rebase refuses while other work is staged, which is safer, but it would redo a merge without its own edits.
    if list(redone) == [branch.tip] and len(redone[branch.tip].parents) > 1:
        return Advice(start.command + _ATTEST, start.note)
    parents = list({parent: 0 for commit in redone.values() for parent in commit.parents if parent not in redone})
    if not parents:
        return Advice(f"git agent-verdict review {min(failed)[:12]}", "A first commit has no policy to be attested by.")
    kept = repo.text("merge-base", "--independent", *parents).split()
    # The rebase walks through all that its upstream lacks, so that is the side with the most history.
    upstream = max(kept, key=lambda each: int(repo.text("rev-list", "--count", each))) if kept[1:] else kept[0]
    rebase = _rebase(repo, upstream, list(redone.values()), branch.tip, [each for each in kept if each != upstream])
    return Advice(start.command + rebase.command, f"{start.note} {rebase.note}".strip())


def _rebase(repo: Repo, upstream: str, redone: list[Commit], tip: str, kept: list[str], moves: bool = False) -> Advice:
    merges = [commit for commit in redone if len(commit.parents) > 1]
    skipping = "".join(f"git merge-base --is-ancestor HEAD {each[:12]} || " for each in kept)
    command = f"git rebase{' --rebase-merges' * bool(merges)} {upstream[:12]} --exec '{skipping}{_ATTEST}'"
    edited = [change.commit.id[:12] for change in read_changes(repo, merges) if change.files]
    if not edited:
        return Advice(command)
    return Advice(
        command if moves else f"{command} && git diff --stat --exit-code {tip[:12]}",
        f"A rebase may redo the merge {', '.join(edited)} without its own edits. "
        f"To take those back: git checkout {tip[:12]} -- FILES",
    )
