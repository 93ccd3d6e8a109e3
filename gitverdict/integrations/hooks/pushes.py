"""Judging a push."""

import shlex
from dataclasses import replace

from gitverdict.change.change import read_changes
from gitverdict.decisions.refs import DECISION_NOTES
from gitverdict.decisions.tags import decision_of_ref
from gitverdict.errors import Refusal
from gitverdict.gates.check import run_check_gate
from gitverdict.git.commits import commits_between, is_ancestor, merge_base
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.record_refs import refuse_decision_tag, refuse_lost_notes
from gitverdict.integrations.hooks.updates import (
    BRANCHES,
    Remote,
    Ruling,
    Update,
    branch_tips,
    is_guarded,
    is_topic,
)
from gitverdict.policy.judging import sound_policy
from gitverdict.policy.reading import policy_at
from gitverdict.proof.history import run_around
from gitverdict.proof.records import REVIEW_NOTES
from gitverdict.proof.repair import Branch, advise, gained_gates, needs_maintainer
from gitverdict.proof.signatures import maintainers_file
from gitverdict.proof.statuses import Allowances, Judged, with_secrets_checked
from gitverdict.proof.verify import judge_commits
from gitverdict.settings.project import POLICY_FILE, PolicyError, has_policy
from gitverdict.settings.table import MAINTAINERS, RECHECK, UNGUARDED


def rule_on_receive(repo: Repo, lines: list[str]) -> list[Ruling]:
    """`lines` are the pre-receive hook's input."""
    default = repo.text("symbolic-ref", "HEAD")
    updates = [Update.of(ref, old, new) for old, new, ref in (line.split(" ", 2) for line in lines)]
    return rule_on_updates(
        repo, updates, Remote(default, repo.resolve(default), BRANCHES), push_allowances(repo, updates)
    )


def rule_on_updates(repo: Repo, updates: list[Update], remote: Remote, allow: Allowances) -> list[Ruling]:
    rulings = []
    default = remote.default
    by_branch = sound_policy(repo, default).by_branch
    for update in updates:
        ruling = Ruling(update.ref)
        if decision_id := decision_of_ref(repo, update.ref, update.old, update.new):
            ruling.refusal = refuse_decision_tag(repo, update, decision_id)
        elif update.ref in (DECISION_NOTES, REVIEW_NOTES):
            ruling.refusal = refuse_lost_notes(repo, update)
        elif not is_guarded(repo, remote, update.ref):
            continue
        elif by_branch and default and is_topic(repo, remote, update.ref):
            ruling = _rule_on_topic(repo, update, default, allow)
        elif default is None or not has_policy(repo, default):
            ruling.notice = (
                f"is let through: the remote's {remote.default_ref} has no {POLICY_FILE} yet to verify it by"
            )
        elif update.ref == remote.default_ref and (refusal := _refuse_rewound_policy(repo, default, update.new)):
            ruling.refusal = refusal
        elif update.new and update.ref.startswith(BRANCHES):
            ruling.judged = _judge(repo, default, update.new, update.old, update.old, allow)
            ruling.refusal = _refuse_branch(repo, update, update.new, default, ruling.judged)
        elif tagged := update.new and repo.resolve(f"{update.new}^{{commit}}"):
            tips = [
                tip
                for ref, tip in branch_tips(repo, remote, updates)
                if not (by_branch and is_topic(repo, remote, ref))
            ]
            ruling = _rule_on_tag(repo, update.ref, tagged, default, tips, allow)
        rulings.append(ruling)
    return rulings


def push_allowances(repo: Repo, updates: list[Update]) -> Allowances:
    return Allowances(
        maintainers=maintainers_file(repo),
        recheck=run_check_gate if RECHECK.read(repo.settings) else None,
        recheck_runs=run_check_gate,
        arriving_notes=[update.new for update in updates if update.ref == REVIEW_NOTES and update.new],
    )


def _rule_on_topic(repo: Repo, update: Update, default: str, allow: Allowances) -> Ruling:
    """It is pushed in order to be reviewed, so only a secret stops it."""
    if not update.new:
        return Ruling(update.ref)
    policy, own = sound_policy(repo, default), _judge_unseen(repo, default, update.new, update.old, allow)[0]
    changes = read_changes(repo, [each.commit for each in own])
    checked = (
        with_secrets_checked(each, policy, change, run_check_gate) for each, change in zip(own, changes, strict=True)
    )
    if not (blocked := [each for each in checked if each.holds_secret]):
        return Ruling(update.ref)
    cause = f"{update.ref} holds a secret, which history would keep. Take it out of that commit."
    return Ruling(update.ref, judged=blocked, refusal=Refusal(cause, f"git rebase -i {blocked[0].commit.id[:12]}^"))


def _judge_unseen(repo: Repo, default: str, tip: str, old: str | None, allow: Allowances) -> tuple[list[Judged], bool]:
    """The commits that `old` lacks, and whether the branch has edited the policy."""
    everything = list(judge_commits(repo, default, commits_between(repo, default, tip), allow))
    unseen = set(repo.text("rev-list", tip, f"^{old or default}", f"^{default}").split())
    return [each for each in everything if each.commit.id in unseen], any(each.changes_policy for each in everything)


def _cut_runs(repo: Repo, default: str, tip: str, old: str | None, allow: Allowances) -> list[Judged]:
    """Not every accepted commit was reviewed: a ref that leaves a branch inside a run takes half of that run."""
    cut: list[Judged] = []
    for holder in {default, old or default} if sound_policy(repo, default).by_branch else ():
        for fork in repo.attempt("merge-base", "--all", holder, tip).out.decode().split():
            is_known = fork == holder or (old and old != holder and is_ancestor(repo, fork, old))
            if not is_known and (run := run_around(repo, fork, holder)) and run[1] != fork:
                cut += judge_commits(repo, run[0], commits_between(repo, run[0], fork), allow)
    return [each for each in cut if not each.passes]


def _judge(
    repo: Repo, default: str, tip: str, old: str | None, own_base: str | None, allow: Allowances
) -> list[Judged]:
    """The commits that `old` lacks, by the default branch's policy or else by the one at `own_base`.

    A branch that has edited the policy has no second chance: its edit is applied to the default branch's.
    """
    landed = set(repo.text("rev-list", old, f"^{default}").split()) if old else set()
    judged, is_edited = _judge_unseen(repo, default, tip, old, replace(allow, landed=landed))
    if cut := _cut_runs(repo, default, tip, old, allow):
        return cut + judged
    if _all_pass(judged) or is_edited or not own_base or own_base == default or not has_policy(repo, own_base):
        return judged
    # A tag's commits came in with their branch, under the keys of their day.
    allow = replace(allow, signers=sound_policy(repo, default).signers if old else None)
    own = list(judge_commits(repo, own_base, [each.commit for each in judged], allow))
    return own if _all_pass(own) else judged


def _all_pass(judged: list[Judged]) -> bool:
    return all(each.passes for each in judged)


def _refuse_branch(repo: Repo, update: Update, new: str, default: str, judged: list[Judged]) -> Refusal | None:
    if _all_pass(judged):
        return None
    cause, name = f"{update.ref} holds commits that are not accepted.", update.ref.removeprefix(BRANCHES)
    fork = merge_base(repo, default, new)
    if not fork or not has_policy(repo, fork):
        cause += (
            " This branch has no policy of its own, so nothing on it can be attested. Work that is to be merged"
            " must start from the default branch. Whoever runs the server can exempt any other branch."
        )
        return Refusal(cause, _unguard(repo, update.ref))
    if needs_maintainer(judged):
        step = (
            "a maintainer signs each with a trailer (git commit --amend --no-verify -S --trailer 'Override: why'), "
            f"using a key in the file that {MAINTAINERS.key} names"
        )
        cause += " If the remote does not verify them, a maintainer can push with --no-verify." * repo.has_work_tree
        return Refusal(cause, step)
    # The server does not know the name of the branch in the clone, or which one is checked out.
    switch = f"git merge-base --is-ancestor {new[:12]} HEAD || git switch {shlex.quote(name)} && "
    branch = Branch(name, new, switch, set(repo.text("rev-list", update.old or default, f"^{default}").split()))
    advice = advise(repo, default, judged, branch, is_pushing=True)
    if sound_policy(repo, default).by_branch:
        cause += " The verdict must be on this remote: `git verdict sync REMOTE` sends it."
        cause += " If this is a topic, give it a name that is not a release branch's." * (not update.old)
    if branch.is_long_lived and not update.old and gained_gates(repo, fork, default):
        cause += " To keep the policy that the branch started with, first push the commit that it started from:"
        cause += f" git push REMOTE {fork[:12]}:{update.ref}"
    return Refusal(f"{cause} {advice.note}".strip(), advice.command)


def _rule_on_tag(repo: Repo, ref: str, tagged: str, default: str, guarded_tips: list[str], allow: Allowances) -> Ruling:
    """A release is all of its history. On a guarded branch, that may have passed by the policy of its fork."""
    excluded = "".join(f"^{tip}\n" for tip in guarded_tips).encode()
    is_on_a_branch = not repo.git("rev-list", "-1", tagged, "--stdin", stdin=excluded)
    judged = _judge(repo, default, tagged, None, merge_base(repo, default, tagged) if is_on_a_branch else None, allow)
    if _all_pass(judged):
        return Ruling(ref, judged=judged)
    cause = (
        f"{ref} is on commits that are not accepted. Repair them, then tag the result. "
        f"For a tag that needs no review, whoever runs the server can say: {_unguard(repo, ref)}"
    )
    return Ruling(ref, judged=judged, refusal=Refusal(cause, f"git agent-verdict verify {default[:12]}..{tagged[:12]}"))


def _unguard(repo: Repo, ref: str) -> str:
    place = "" if repo.has_work_tree else f" --git-dir {shlex.quote(repo.git_dir)}"
    return f"git{place} config --add {UNGUARDED.key} {shlex.quote(ref)}"


def _refuse_rewound_policy(repo: Repo, old: str, new: str | None) -> Refusal | None:
    """Forcing the default branch back would undo policy changes with no commit to judge."""
    try:
        policy = policy_at(repo, old)
    except PolicyError:
        policy = None
    files = policy.files if policy else {POLICY_FILE}
    if new and not repo.text("--literal-pathspecs", "rev-list", "-1", old, f"^{new}", "--", *files):
        return None
    return Refusal(
        "this would drop changes to the policy from the default branch", "git pull --rebase, then push again"
    )
