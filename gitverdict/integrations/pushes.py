"""Judging a push: on the server before refs move, or in the clone before it is sent."""

import os
from dataclasses import dataclass, field

from gitverdict.errors import Refusal
from gitverdict.git.commits import commits_between, is_ancestor
from gitverdict.git.diffs import ABSENT, changed_files
from gitverdict.git.notes import DECISION_NOTES, REVIEW_NOTES, Notes
from gitverdict.git.policy_file import POLICY_FILE, PolicyError, has_policy
from gitverdict.git.repo import Repo
from gitverdict.git.sync import DECISION_TAGS, proves_its_name
from gitverdict.review.policy import policy_at
from gitverdict.review.repair import needs_maintainer, repair_step
from gitverdict.review.verify import Allowances, Judged, judge_commits

MAINTAINERS = "agent-verdict.maintainers"
_BRANCHES = "refs/heads/"


@dataclass(frozen=True)
class Update:
    ref: str
    old: str | None
    new: str | None

    @classmethod
    def of(cls, ref: str, old: str, new: str) -> "Update":
        return cls(ref, old if old.strip("0") else None, new if new.strip("0") else None)


@dataclass
class Ruling:
    ref: str
    notice: str = ""
    judged: list[Judged] = field(default_factory=list)
    refusal: Refusal | None = None


def rule_on_receive(repo: Repo, lines: list[str]) -> list[Ruling]:
    """`lines` are the pre-receive hook's input."""
    default = repo.text("symbolic-ref", "HEAD")
    updates = [Update.of(ref, old, new) for old, new, ref in (line.split(" ", 2) for line in lines)]
    return _rule(repo, updates, default, repo.resolve(default))


def rule_before_push(repo: Repo, remote: str, lines: list[str]) -> list[Ruling]:
    """`lines` are the pre-push hook's input. The remote's default branch is taken as last fetched."""
    updates = []
    for _, new, ref, old in (line.rsplit(" ", 3) for line in lines):
        # What the remote holds may not be here yet; git then refuses the push unless it is forced.
        is_unknown = ref.startswith(_BRANCHES) and not repo.resolve(f"{old}^{{commit}}")
        updates.append(Update.of(ref, "0" if is_unknown else old, new))
    tracking = f"refs/remotes/{remote}/"
    named = os.fsdecode(repo.attempt("symbolic-ref", "--quiet", tracking + "HEAD").out).strip()
    # Only a clone records the default branch; after `git remote add`, the remote must say.
    told = "" if named else repo.text("ls-remote", "--symref", "--", remote, "HEAD").partition("\t")[0]
    name = named.removeprefix(tracking) or told.partition(_BRANCHES)[2] or "HEAD"
    pushed_over = next((update.old for update in updates if update.ref == _BRANCHES + name), None)
    return _rule(repo, updates, _BRANCHES + name, pushed_over or repo.resolve(tracking + name))


def _rule(repo: Repo, updates: list[Update], default_ref: str, default: str | None) -> list[Ruling]:
    rulings = []
    for update in updates:
        ruling = Ruling(update.ref)
        if update.ref.startswith(DECISION_TAGS + "/"):
            ruling.refusal = _refuse_decision_tag(repo, update)
        elif update.ref in (DECISION_NOTES, REVIEW_NOTES):
            ruling.refusal = _refuse_lost_notes(repo, update)
        elif not update.ref.startswith(_BRANCHES):
            continue
        elif default is None or not has_policy(repo, default):
            ruling.notice = f"not verified: the default branch, {default_ref}, has no {POLICY_FILE} yet"
        elif update.ref == default_ref and (refusal := _refuse_rewound_policy(repo, default, update.new)):
            ruling.refusal = refusal
        elif update.new:
            _verify_branch(repo, ruling, update.old, update.new, default)
        rulings.append(ruling)
    return rulings


def _verify_branch(repo: Repo, ruling: Ruling, old: str | None, new: str, default: str) -> None:
    """The new commits must pass under the default branch's policy, or under the branch's own."""
    maintainers = repo.settings.get(MAINTAINERS)
    allow = Allowances(
        maintainers=maintainers and os.path.join(repo.root, os.path.expanduser(maintainers)),
        recheck=repo.settings.boolean("agent-verdict.recheck"),
    )
    commits = commits_between(repo, default, new)
    unseen = set(repo.text("rev-list", new, f"^{old or default}", f"^{default}").split())
    ruling.judged = [each for each in judge_commits(repo, default, commits, allow) if each.commit.id in unseen]
    if old and old != default and not all(each.passes for each in ruling.judged) and has_policy(repo, old):
        own = list(judge_commits(repo, old, [commit for commit in commits if commit.id in unseen], allow))
        ruling.judged = own if all(each.passes for each in own) else ruling.judged
    if not all(each.passes for each in ruling.judged):
        step = f"on the branch that you pushed: {repair_step(default, ruling.judged)}"
        if needs_maintainer(ruling.judged):
            step = (
                "a maintainer signs each with a trailer (git commit --amend --no-verify -S --trailer 'Override: why'), "
                f"using a key in the file that {MAINTAINERS} names"
            )
        ruling.refusal = Refusal(f"{ruling.ref} holds commits that are not accepted", step)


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


def _refuse_decision_tag(repo: Repo, update: Update) -> Refusal | None:
    decision_id = update.ref.removeprefix(DECISION_TAGS + "/")
    if update.old or not update.new:
        return Refusal(
            f"decision {decision_id} is frozen: its tag cannot be moved or deleted",
            f"git verdict record 'what holds now' --supersedes {decision_id}",
        )
    tag = repo.attempt("cat-file", "tag", update.new).out.decode(errors="replace")
    headers = dict(line.partition(" ")[::2] for line in tag.split("\n")[:3])
    if repo.text("cat-file", "-t", update.new) == "tag" and proves_its_name(
        decision_id, headers["object"], headers["type"], headers.get("tag", "")
    ):
        return None
    return Refusal(f"{update.ref} does not hold the decision that its name stands for", "git verdict doctor")


def _refuse_lost_notes(repo: Repo, update: Update) -> Refusal | None:
    old, new = update.old, update.new
    if old is None:
        return None
    refusal = Refusal(f"this would drop records from {update.ref}", "git verdict sync")
    if new is None or not is_ancestor(repo, old, new):
        return refusal
    trees = (repo.text("rev-parse", f"{old}^{{tree}}"), repo.text("rev-parse", f"{new}^{{tree}}"))
    altered = [file.path for file in changed_files(repo, *trees) if file.old_mode != ABSENT]
    before, after = (Notes(repo, update.ref).read(altered, at=commit) for commit in (old, new))
    return None if all(set(lines) <= set(after.get(path, [])) for path, lines in before.items()) else refusal
