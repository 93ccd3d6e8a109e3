"""What a tripped rule would really lose here. Git is asked, and nothing is changed."""

import json
import os
from collections.abc import Callable

from gitverdict.errors import VerdictError
from gitverdict.shield.calls import UNKNOWN, Hit, Stake
from gitverdict.shield.course import SWITCHED, UNTOUCHED, WRITTEN
from gitverdict.shield.lost_files import lost_by_cleaning, lost_by_removing
from gitverdict.shield.work import CannotTell, Lost, count_unpushed, open_repo, stashes, status, tracked
from gitverdict.text import counted, one_line

_KINDS = (
    "repository",
    "modified file",
    "untracked file",
    "ignored file",
    "unpushed commit",
    "stash",
    "binding decision",
)
_MAX_LOOKS = 50


def look(hits: list[Hit]) -> tuple[list[Hit], str]:
    """The hits that lose something or may, and what is known to be lost, in words."""
    standing, lost = [], Lost()
    for number, hit in enumerate(hits):
        found = _lost_by(hit) if number < _MAX_LOOKS else None
        if found is None or found:
            standing.append(hit)
        for kind, names in (found or {}).items():
            lost.setdefault(kind, {}).update(names)
    return standing, ", ".join(_in_words(kind, list(lost[kind])) for kind in sorted(lost, key=_KINDS.index))


def _in_words(kind: str, names: list[str]) -> str:
    if kind == "stash":
        return f"{len(names)} stash{'es' * (len(names) > 1)}"
    if not kind.startswith(("ignored", "repository")):
        return counted(len(names), kind)
    # Git's own status would not show these.
    shown = ", ".join(one_line(os.path.basename(name))[:40] for name in sorted(names)[:3]) + ", ..." * (len(names) > 3)
    return f"{'the repository' if kind == 'repository' else counted(len(names), kind)} ({shown})"


def _lost_by(hit: Hit) -> Lost | None:
    """None where that cannot be told."""
    if not (stake := hit.stake):
        return None
    judge, furthest = _JUDGES[stake.kind]
    if stake.course > furthest or any(UNKNOWN in word or "{" in word.replace("@{", "") for word in stake.words):
        return None
    folder = os.path.expanduser(stake.folder) or "."
    # After `cd link/..`, the shell and the file system disagree on where it is.
    if not os.path.isdir(folder) or os.path.realpath(folder) != os.path.realpath(os.path.normpath(folder)):
        return None
    try:
        return judge(os.path.realpath(folder), stake)
    except (CannotTell, VerdictError, OSError, ValueError):
        return None


def _edits(folder: str, stake: Stake) -> Lost:
    """The words are the commit that the files come from, or "" for the index, and then pathspecs."""
    source, *pathspecs = stake.words
    if source not in ("", "HEAD") and stake.course > UNTOUCHED:
        raise CannotTell
    repo, lost = open_repo(folder), Lost()
    root, repo.root = repo.root, folder  # pathspecs count from here
    for state, path in status(repo, "-uno", "--", *pathspecs):
        is_there = os.path.lexists(os.path.join(root, path))
        if (is_there or state[0] not in " D") and (source or state[1] != " "):
            lost.add("modified file", os.path.join(root, path))
    for path, tag in tracked(repo, "--", *pathspecs or [":/"]).items():
        if tag != "H" and os.path.lexists(os.path.join(root, path)):
            lost.add("modified file", os.path.join(root, path))
    if source:
        if not (tree := repo.resolve(f"{source}^{{tree}}")):
            raise CannotTell
        options = ("--cached", "--name-only", "-z", "--no-renames", "--diff-filter=D")
        for path in (os.path.join(root, each) for each in repo.fields("diff-index", *options, tree, "--", *pathspecs)):
            if _is_in_the_way(path) and path not in lost.get("modified file", ()):
                lost.add("untracked file", path)
    return lost


def _is_in_the_way(path: str) -> bool:
    try:
        return bool(os.lstat(path))
    except OSError as error:
        return not isinstance(error, FileNotFoundError)


def _reset(folder: str, stake: Stake) -> Lost:
    lost, repo = _edits(folder, stake), open_repo(folder)
    branch = repo.attempt("symbolic-ref", "--quiet", "--short", "HEAD").out.decode().strip()
    count_unpushed(repo, lost, ["HEAD"], f"{stake.words[0]}^{{commit}}", f"--exclude={branch}", "--branches", "--tags")
    return lost


def _branches(folder: str, stake: Stake) -> Lost:
    lost, tips = Lost(), [f"refs/heads/{name}" for name in stake.words]
    count_unpushed(
        open_repo(folder), lost, tips, *(f"--exclude={name}" for name in stake.words), "--branches", "--tags"
    )
    return lost


def _stashes(folder: str, stake: Stake) -> Lost:
    """The word is `drop` or `clear`."""
    return Lost.of("stash", stashes(open_repo(folder))[: 1 if stake.words == ["drop"] else None])


def _decisions(folder: str, stake: Stake) -> Lost:
    """An id is the start of the id of the decision's tree."""
    repo, lost = open_repo(folder), Lost()
    for name in (word.strip().lower().rpartition("/")[2] for word in stake.words):
        if not (name.isalnum() and repo.git("for-each-ref", f"refs/tags/*/{name}*")):
            raise CannotTell
        decision = json.loads(repo.git("cat-file", "blob", f"{name}^{{tree}}:decision.json"))
        bans = (decision.get("forbid"), decision.get("forbid_code"), decision.get("scope", {}).get("excluded"))
        if decision.get("decision") != "proceed" or any(bans):
            lost.add("binding decision", name)
    return lost


# For each kind of stake: who looks, and how far the line may have moved things for that look to hold.
_JUDGES: dict[str, tuple[Callable[[str, Stake], Lost], int]] = {
    "files": (lost_by_removing, WRITTEN),
    "untracked": (lost_by_cleaning, UNTOUCHED),
    "edits": (_edits, SWITCHED),
    "reset": (_reset, SWITCHED),
    "branches": (_branches, SWITCHED),
    "stashes": (_stashes, UNTOUCHED),
    "decisions": (_decisions, WRITTEN),
}
