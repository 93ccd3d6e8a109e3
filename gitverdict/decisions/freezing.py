"""Freezing decisions. The tag is the one step that makes a decision exist, so a crash leaves all of it or none."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitverdict.decisions.documents import encode, epoch_seconds
from gitverdict.decisions.events import Event, append_events, event_file, new_event
from gitverdict.decisions.fields import Decision, Plan, task_count
from gitverdict.decisions.ledger import Ledger
from gitverdict.decisions.refs import DECISION_NOTES, ID_LENGTH
from gitverdict.decisions.tags import headline_of, split_name, write_message
from gitverdict.decisions.todo import render_todo
from gitverdict.errors import VerdictError
from gitverdict.git.notes import Notes
from gitverdict.git.refs import create_refs
from gitverdict.git.repo import Repo
from gitverdict.git.trees import FOLDER, Entry, empty_tree, with_files, write_tree
from gitverdict.settings.project import DEFAULT_TAG_PREFIX, tag_prefix

# Enough for a decision to go on binding if its tag is deleted.
_LOGGED_FIELDS = ("decision", "verdict_summary", "forbid", "forbid_code", "supersedes", "timestamp")


class Frozen(NamedTuple):
    id: str
    tag: str  # the tag object
    decision: Decision
    plan: Plan | None
    prefix: str  # of the tag's name


class SigningError(VerdictError):
    def __init__(self, said: bytes) -> None:
        super().__init__(
            f"git could not sign: {os.fsdecode(said).strip()}",
            "set user.signingKey (and gpg.format for an SSH key) in git config, or pass --no-sign",
        )


def check_signing(repo: Repo) -> None:
    """Sign a throw-away object, to learn whether a tag could be signed."""
    import tempfile

    with tempfile.TemporaryDirectory() as objects:
        trial = ("commit-tree", "-S", "-m", "Try the signing key", empty_tree(repo))
        done = repo.attempt(*trial, env={"GIT_OBJECT_DIRECTORY": objects})
    if done.code:
        raise SigningError(done.err)


def freeze(repo: Repo, drafts: Sequence[tuple[Decision, Plan | None]], sign: bool = False) -> list[Frozen]:
    prefix = tag_prefix(repo)
    frozen = [_write(repo, decision, plan, prefix, sign) for decision, plan in drafts]
    if not sign:
        create_refs(repo, {f"refs/tags/{prefix}{each.id}": each.tag for each in frozen})
    return frozen


def _stored(decision: Decision) -> dict[str, object]:
    """A decision without the later fields keeps the bytes, and so the id, that earlier releases gave it."""
    return {name: value for name, value in decision.items() if value or name not in ("forbid_code", "cites")}


def _write(repo: Repo, decision: Decision, plan: Plan | None, prefix: str, sign: bool) -> Frozen:
    files = {"decision.json": encode(_stored(decision), indent=2) + b"\n"}
    if plan:
        files["plan.json"] = encode(plan, indent=2) + b"\n"
        files["todo.md"] = render_todo(decision["verdict_summary"], plan)
    tree = with_files(repo, None, files)
    name = prefix + tree[:ID_LENGTH]
    message = write_message(headline_of(decision, task_count(plan))).encode()
    if sign:
        done = repo.attempt("tag", "--sign", "--cleanup=verbatim", "--file=-", name, tree, stdin=message)
        if done.code:
            raise SigningError(done.err)
        tag = repo.text("rev-parse", f"refs/tags/{name}")
    else:
        tagger = f"{decision['author']} {max(epoch_seconds(decision['timestamp']), 0)} +0000"
        header = f"object {tree}\ntype tree\ntag {name}\ntagger {tagger}\n\n"
        tag = repo.objects.write("tag", os.fsencode(header) + message)
    return Frozen(tree[:ID_LENGTH], tag, decision, plan, prefix)


def _carry(repo: Repo, frozen: Sequence[Frozen]) -> None:
    """Put these trees in the notes' history. Git follows the tags of what it fetches, so they need no refspec."""
    if frozen:
        trees = {each.id: Entry(FOLDER, repo.objects.read(each.tag).split()[1].decode()) for each in frozen}
        holder = repo.text("commit-tree", "-m", "Carry the frozen trees", write_tree(repo, trees))
        emptied = repo.text("commit-tree", "-m", "Keep them in history only", "-p", holder, write_tree(repo, {}))
        Notes(repo, DECISION_NOTES).merge(emptied)


def unlogged(ledger: Ledger, ids: Iterable[str]) -> list[Frozen]:
    """Those of these decisions that were tagged, and then not logged."""
    logged = set(ledger.log.ids("frozen"))
    tags = {each: ledger.tags[each] for each in ids if each not in logged and ledger.tag_headline(each)}
    return [Frozen(each, tag.id, ledger.decision(each), None, split_name(tag.name)[0]) for each, tag in tags.items()]


def log_frozen(repo: Repo, frozen: Sequence[Frozen]) -> None:
    """Note that these decisions exist, so that a tag which is deleted or made again is noticed."""
    files: dict[str, list[Event]] = {}
    for each in frozen:
        author = each.decision["author"]
        essentials = {name: value for name, value in _stored(each.decision).items() if name in _LOGGED_FIELDS}
        event = new_event("frozen", author, tag=each.tag, prefix=each.prefix, decision=essentials)
        files[event_file("frozen", each.id)] = [event]
        for old in each.decision["supersedes"]:
            files.setdefault(event_file("superseded", old), []).append(new_event("superseded", author, by=each.id))
    _carry(repo, [each for each in frozen if each.prefix != DEFAULT_TAG_PREFIX])
    append_events(repo, files, f"Freeze decision {frozen[0].id}" if len(frozen) == 1 else "Freeze decisions")
