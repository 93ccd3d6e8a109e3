"""Exchanging decision tags and notes with a remote."""

import os
import re
import shlex
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple, TypedDict

from gitverdict.decisions.documents import ID
from gitverdict.decisions.fields import VERDICTS
from gitverdict.decisions.ledger import Ledger
from gitverdict.decisions.refs import (
    DECISION_NOTES,
    fetch_refspecs,
    fetched_notes,
    fetched_tags,
    proves_its_name,
    side_name,
)
from gitverdict.decisions.state import Problem
from gitverdict.decisions.tags import retake_command, split_name
from gitverdict.errors import VerdictError
from gitverdict.git.notes import Notes
from gitverdict.git.refs import create_refs
from gitverdict.git.remotes import default_remote
from gitverdict.git.repo import Repo
from gitverdict.proof.records import REVIEW_NOTES
from gitverdict.secrets import redact
from gitverdict.settings.project import DEFAULT_TAG_PREFIX, PolicyError, tag_prefix
from gitverdict.system.folders import own_file
from gitverdict.system.locks import locked

_NOTES = (DECISION_NOTES, REVIEW_NOTES)
_ATTEMPTS = 12
_FIELDS = "%(refname) %(objectname) %(object) %(type) %(tag) %(subject)"
# Set for our own pushes, whose pre-push hook may run `sync` again.
_PUSHING = "GITVERDICT_SYNCING"
# A password may hold an @ or a slash that was not escaped; digits before a slash are a port.
_LOGIN = re.compile(r"://([^\s/:\[]*)(?::[^\s/]*|:(?!\d*/)[^\s@]*)?@")


class Conflict(Problem):
    id: str


class Synced(TypedDict):
    remote: str  # without its password
    received: list[str]  # decision ids
    sent: list[str]
    notes_received: list[str]  # ref names
    notes_sent: list[str]
    conflicts: list[Conflict]


class _Tag(NamedTuple):
    id: str
    sound: bool


def _without_passwords(text: str) -> str:
    """Each address still works: git asks for what is left out. A token often stands in the user's place."""
    return _LOGIN.sub(lambda login: f"://{login[1]}@" if login[1] and redact(login[1]) == login[1] else "://", text)


def _said(output: bytes, remote: str) -> str:
    """Git hides a password up to its first @, and prints the rest."""
    rest = login[0].partition("@")[2] if (login := _LOGIN.search(remote)) else ""
    return _without_passwords(os.fsdecode(output).replace(rest, "")).strip()


def _default_remote(repo: Repo) -> str:
    if remote := default_remote(repo):
        return remote
    raise VerdictError(
        f"{repo.root} has no remote to sync with", "git verdict sync REMOTE, or git remote add origin URL"
    )


def _own_prefixes(repo: Repo) -> set[str]:
    with suppress(PolicyError):
        return {DEFAULT_TAG_PREFIX, tag_prefix(repo)}
    return {DEFAULT_TAG_PREFIX}


def fetch(repo: Repo, *, merging: bool = False) -> None:
    """Only read from the default remote. `merging` also takes its paid reviews into ours."""
    remote = _default_remote(repo)
    with locked(own_file(repo.common_dir, "sync.lock")):
        _fetch_all(repo, remote, _own_prefixes(repo))
        if merging and (theirs := repo.resolve(fetched_notes(REVIEW_NOTES, side_name(remote)))):
            Notes(repo, REVIEW_NOTES).merge(theirs)


def sync(repo: Repo, remote: str | None = None) -> Synced:
    """Fetch, merge and push until both sides hold everything. A tag that differs is reported and left on both."""
    remote = remote or _default_remote(repo)
    shown = _without_passwords(remote)
    result = Synced(remote=shown, received=[], sent=[], notes_received=[], notes_sent=[], conflicts=[])
    if repo.env.get(_PUSHING) == repo.common_dir:
        return result
    with locked(own_file(repo.common_dir, "sync.lock")):
        refusal, seen, unchanged = "", None, 0
        prefixes = _own_prefixes(repo)
        for attempt in range(_ATTEMPTS):
            ledger = _fetch_all(repo, remote, prefixes)
            theirs = _read_tags(repo, {prefix: fetched_tags(remote, prefix) for prefix in prefixes})
            their_notes = {ref: repo.resolve(fetched_notes(ref, side_name(remote))) for ref in _NOTES}
            # Servers word a lost race in many ways. A remote that has not changed since means its refusal.
            unchanged = unchanged + 1 if seen == (theirs, their_notes) else 0
            if unchanged == 2:
                break
            seen = (theirs, their_notes)
            # Notes are read before tags and pushed after them, so they never name a decision that the remote lacks.
            notes = _merge_notes(repo, their_notes, result)
            refusal = _exchange_tags(ledger, remote, prefixes, theirs, result)
            if notes and not refusal:
                refusal = _push(repo, remote, *(f"{tip}:{ref}" for ref, tip in notes.items()))
            if not refusal:
                result["notes_sent"] += notes
                return result
            time.sleep(os.urandom(1)[0] / 256 * 0.1 * (attempt + 1))
    raise VerdictError(
        f"{shown} did not take the push; what it holds was merged, and nothing is lost:\n{refusal}",
        f"fix what the remote reports, then: git verdict sync {shlex.quote(shown)}",
    )


def _read_tags(repo: Repo, folders: Mapping[str, str]) -> dict[str, _Tag]:
    """By name, from the folder that holds each prefix."""
    tags = {}
    for prefix, folder in folders.items():
        listing = repo.text("for-each-ref", f"--format={_FIELDS}", folder)
        for line in filter(None, listing.split("\n")):
            ref, object_id, target, target_kind, own_name, subject = line.split(" ", 5)
            rest = ref.removeprefix(folder)
            is_ours = prefix == DEFAULT_TAG_PREFIX or subject.partition(":")[0] in VERDICTS
            tags[prefix + rest] = _Tag(object_id, is_ours and proves_its_name(rest, target, target_kind, own_name))
    return tags


def _fetch_all(repo: Repo, remote: str, prefixes: set[str]) -> Ledger:
    """Adds to `prefixes` every one in use: the remote's notes may name some that no policy here does."""
    while True:
        _fetch(repo, remote, prefixes)
        ledger = Ledger(repo)
        used = {split_name(ledger.tag_name(each))[0] for each in ledger.ids}
        if used <= prefixes:
            return ledger
        prefixes |= used


def _fetch(repo: Repo, remote: str, prefixes: Collection[str]) -> None:
    quietly = ("--quiet", "--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules")
    # Our copy of the remote's refs follows it even backwards; none of our own refs is touched.
    copy = ("--prune", "--no-prune-tags", "--no-tags", "--refmap=", "--force")
    refspecs = fetch_refspecs(remote, prefixes)
    for attempt in range(3):
        done = repo.attempt("fetch", *quietly, *copy, "--", remote, *refspecs, own_session=not os.isatty(2))
        # Exit 1 is a ref that another fetch holds; 128 is a remote that cannot be reached.
        if done.code != 1:
            break
        time.sleep(0.2 * (attempt + 1))
    if done.code:
        shown = _without_passwords(remote)
        raise VerdictError(
            f"cannot fetch from {shown}: {_said(done.err, remote)}",
            f"check the address and your access, then: git verdict sync {shlex.quote(shown)}",
        )


def _merge_notes(repo: Repo, theirs: Mapping[str, str | None], result: Synced) -> dict[str, str]:
    """Returns the tips that the remote lacks."""
    ahead = {}
    for ref, their_tip in theirs.items():
        before = repo.resolve(ref)
        if their_tip and their_tip != before:
            Notes(repo, ref).merge(their_tip)
        tip = repo.resolve(ref)
        if tip != before and ref not in result["notes_received"]:
            result["notes_received"].append(ref)
        if tip and tip != their_tip:
            ahead[ref] = tip
    return ahead


def _exchange_tags(
    ledger: Ledger, remote: str, prefixes: Collection[str], theirs: Mapping[str, _Tag], result: Synced
) -> str:
    """Returns the remote's refusal, if any."""
    repo, known = ledger.repo, set(ledger.ids)
    ours = _read_tags(repo, {prefix: f"refs/tags/{prefix}" for prefix in prefixes})
    new = {name: tag.id for name, tag in theirs.items() if name not in ours and tag.sound}
    create_refs(repo, {f"refs/tags/{name}": object_id for name, object_id in new.items()})
    result["received"] += _ids(new)
    sending = {name for name, tag in ours.items() if name not in theirs and tag.sound}
    differing = {name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name)} - {*new, *sending}
    result["conflicts"] = []
    for name in sorted(differing):
        prefix, each = split_name(name)
        # Other people's tags may share any prefix but the default.
        if each in known or (prefix == DEFAULT_TAG_PREFIX and ID.fullmatch(each)):
            result["conflicts"].append(_conflict(ledger, result["remote"], name, ours.get(name), theirs.get(name)))
    if not sending:
        return ""
    # Patterns, as git matches thousands of plain names slowly and a command line would not hold them.
    patterns = {f"refs/tags/{prefix}*:refs/tags/{prefix}*" for prefix, _ in map(split_name, sending)}
    refusal = _push(repo, remote, *patterns, *(f"^refs/tags/{name}" for name in differing if name in ours))
    if not refusal:
        result["sent"] += _ids(sending)
    return refusal


def _ids(names: Collection[str]) -> list[str]:
    return sorted({split_name(name)[1] for name in names})


def _conflict(ledger: Ledger, remote: str, name: str, ours: _Tag | None, theirs: _Tag | None) -> Conflict:
    each = split_name(name)[1]
    if not theirs:
        step = f"git verdict show {each}"
        if ledger.tag_headline(each):  # it is whole under another prefix
            step = f"git tag -d {name}"
        return Conflict(id=each, cause=f"our {name} is damaged, so it was not sent", next=step)
    originals = ledger.originals(each)
    if theirs.sound and (theirs.id in originals or not ours or ours.id not in originals):
        cause = f"{name} on {remote} differs from ours; both stay as they are"
        return Conflict(id=each, cause=cause, next=f"to take theirs: {retake_command(remote, name)}")
    remove = f"git push {shlex.quote(remote)} :refs/tags/{name}"
    return Conflict(
        id=each,
        cause=f"{name} on {remote} was moved or rewritten, so it differs from the decision and was not taken",
        next=f"a maintainer removes it with {remove}, then a clone that has the original runs "
        f"git verdict sync {shlex.quote(remote)}",
    )


def _push(repo: Repo, remote: str, *refspecs: str) -> str:
    options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
    env = {_PUSHING: repo.common_dir}
    done = repo.attempt("push", *options, "--", remote, *refspecs, env=env, own_session=not os.isatty(2))
    said = [line.rstrip() for line in _said(done.out + done.err, remote).splitlines() if not line.startswith("hint:")]
    return ("\n".join(said[:20]) or f"git push exited {done.code}") if done.code else ""
