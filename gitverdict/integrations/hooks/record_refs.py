"""A push may add to the decisions and the notes, and take nothing away."""

from gitverdict.decisions.refs import proves_its_name
from gitverdict.errors import Refusal
from gitverdict.git.commits import is_ancestor
from gitverdict.git.diffs import ABSENT, changed_files
from gitverdict.git.notes import Notes
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.updates import (
    Update,
)


def refuse_decision_tag(repo: Repo, update: Update, decision_id: str) -> Refusal | None:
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


def refuse_lost_notes(repo: Repo, update: Update) -> Refusal | None:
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
