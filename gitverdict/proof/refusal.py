"""What the hook says to a commit that it refuses: the one command that makes the same commit, reviewed."""

import os
import shlex

from gitverdict.change.source import Source
from gitverdict.change.trailers import without_verdicts
from gitverdict.errors import Refusal
from gitverdict.git.diffs import changed_files
from gitverdict.git.index import staged_paths, unstaged_paths
from gitverdict.git.pathspecs import typed_paths
from gitverdict.git.repo import Repo
from gitverdict.git.trailers import comment_string, kept_lines
from gitverdict.proof.verdicts import read_verdicts
from gitverdict.secrets import find_secrets, redact
from gitverdict.text import printable

CONFIRM_STAGED = "--confirm-attesting-the-staged-version-not-the-working-tree"


def attest_command(repo: Repo, amend: bool, only: list[str] | None) -> str:
    limit = "" if only is None else " " + (typed_paths(repo, only, "--only=") or "--only=':(top,exclude)*'")
    return f"git agent-verdict attest{' --amend' * amend}{limit}"


def keep_message(repo: Repo, message: str) -> tuple[str, str, list[str]]:
    """Where it is kept, as what, and the lines that say so."""
    typed = "\n".join(kept_lines(message, comment_string(repo.settings))).strip() or message.strip()
    notes = []
    if any(find_secrets(said := without_verdicts(typed))):
        typed = redact(said)
        notes.append("Your message held a secret, which is masked here.")
    saved = os.path.join(repo.git_dir, "gitverdict", "refused-message")
    os.makedirs(os.path.dirname(saved), exist_ok=True)
    with open(saved, "wb") as file:
        file.write(os.fsencode(typed + "\n"))
    return saved, typed, [*notes, f"Your message is kept in {saved}."]


def unreviewed_commit(repo: Repo, pending: Source, message: str, failed: list[str]) -> Refusal:
    lines = ["this commit has not passed review:", *(f"  {line}" for line in failed)]
    saved, typed, notes = keep_message(repo, message)
    lines += notes
    is_plain = "\n" not in typed and printable(typed) == typed
    source = f"--intent {shlex.quote(typed or 'what it does')}" if is_plain else f"--file {shlex.quote(saved)}"
    amend = _looks_like_amend(pending, message)
    if pending.head and not pending.is_merging and not amend:
        lines.append("To amend HEAD instead of adding a commit, also pass --amend.")
    staging, only, flags = staging_again(repo, pending)
    attest = f"{attest_command(repo, amend, only)} {source}{flags} --commit"
    return Refusal("\n".join(lines), staging + ("" if amend else _author(repo)) + attest)


def _looks_like_amend(pending: Source, message: str) -> bool:
    if pending.head is None or pending.is_merging:
        return False
    own, heads = ({verdict.token for verdict in read_verdicts(text)} for text in (message, pending.head.message))
    return pending.has_heads_tree or not own.isdisjoint(heads)


def staging_again(repo: Repo, pending: Source) -> tuple[str, list[str] | None, str]:
    """What stages the same again, the paths that the commit was limited to, and a flag that `attest` then needs.

    `commit -a`, `-i`, `-p` and `commit PATH` stage into a temporary index, which is gone when git gives up.
    """
    index = os.environ.get("GIT_INDEX_FILE", "")
    if not (index.endswith(".lock") and pending.head):
        return "", None, ""
    is_partial = os.path.basename(index) != "index.lock"
    real = Repo(repo.root, {name: value for name, value in repo.env.items() if name != "GIT_INDEX_FILE"})
    paths = staged_paths(real, pending.tree)
    only = [file.path for file in changed_files(repo, pending.head.tree, pending.tree)] if is_partial else None
    if only is not None:
        paths = sorted(set(paths).intersection(only))
    if not paths:
        return "", only, ""
    unstaged = unstaged_paths(repo)
    if not set(unstaged).isdisjoint(paths):
        return (
            f"git restore --staged --source={pending.tree} -- {typed_paths(repo, paths)} && ",
            only,
            f" {CONFIRM_STAGED}",
        )
    return f"git add {f'-- {typed_paths(repo, paths)}' if unstaged or is_partial else '-u'} && ", only, ""


def _author(repo: Repo) -> str:
    """Git tells the hook whom `--author` named."""
    name, email = os.environ.get("GIT_AUTHOR_NAME"), os.environ.get("GIT_AUTHOR_EMAIL")
    if not (name and email) or repo.text("var", "GIT_COMMITTER_IDENT").startswith(f"{name} <{email}>"):
        return ""
    return f"GIT_AUTHOR_NAME={shlex.quote(name)} GIT_AUTHOR_EMAIL={shlex.quote(email)} "
