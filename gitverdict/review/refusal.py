"""What the hook says to a commit that it refuses: the one command that makes the same commit, reviewed."""

import os
import shlex

from gitverdict.errors import Refusal
from gitverdict.git.index import Staged
from gitverdict.git.pathspecs import typed_paths
from gitverdict.git.repo import Repo
from gitverdict.git.trailers import comment_string, kept_lines
from gitverdict.review.change import Change
from gitverdict.review.verdicts import read_verdicts


def unreviewed_commit(repo: Repo, staged: Staged, change: Change, message: str, failed: list[str]) -> Refusal:
    typed = "\n".join(kept_lines(message, comment_string(repo.settings))).strip() or message.strip()
    saved = os.path.join(repo.git_dir, "gitverdict", "refused-message")
    os.makedirs(os.path.dirname(saved), exist_ok=True)
    with open(saved, "wb") as file:
        file.write(os.fsencode(typed + "\n"))
    source = f"--file {shlex.quote(saved)}" if "\n" in typed else f"--intent {shlex.quote(typed or 'what it does')}"
    lines = [
        "this commit has not passed review:",
        *(f"  {line}" for line in failed),
        f"Your message is kept in {saved}.",
    ]
    amend = _looks_like_amend(staged, typed)
    if staged.head and not staged.merging and not amend:
        lines.append("To amend HEAD instead of adding a commit, also pass --amend.")
    attest = f"git agent-verdict attest {'--amend ' * amend}{source} --commit"
    return Refusal("\n".join(lines), _staging(repo, change) + ("" if amend else _author(repo)) + attest)


def _looks_like_amend(staged: Staged, message: str) -> bool:
    if staged.head is None or staged.merging:
        return False
    own, heads = ({verdict.token for verdict in read_verdicts(text)} for text in (message, staged.head.message))
    return staged.head.tree == staged.tree or not own.isdisjoint(heads)


def _staging(repo: Repo, change: Change) -> str:
    """`commit -a` and `commit PATH` stage into a temporary index, which is gone when git gives up."""
    index = os.path.basename(os.environ.get("GIT_INDEX_FILE", ""))
    if index == "index.lock":
        return "git add -u && "
    paths = [file.path for file in change.files]
    return f"git add -- {typed_paths(repo, paths)} && " if paths and index.endswith(".lock") else ""


def _author(repo: Repo) -> str:
    """Git tells the hook whom `--author` named."""
    name, email = os.environ.get("GIT_AUTHOR_NAME"), os.environ.get("GIT_AUTHOR_EMAIL")
    if not (name and email) or repo.text("var", "GIT_COMMITTER_IDENT").startswith(f"{name} <{email}>"):
        return ""
    return f"GIT_AUTHOR_NAME={shlex.quote(name)} GIT_AUTHOR_EMAIL={shlex.quote(email)} "
