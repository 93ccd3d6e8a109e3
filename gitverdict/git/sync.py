"""Exchanging decision tags and notes with a remote.

A remote's refs land under refs/verdict/, never on ours. So a fetch cannot fail over a tag that differs or notes that
diverged, and `--prune` cannot delete a decision that is not pushed yet. Git then follows the new tags by itself.
"""

import os
import re
import time
from collections.abc import Mapping
from typing import NamedTuple, TypedDict

from gitverdict.errors import VerdictError
from gitverdict.git.notes import DECISION_NOTES, REVIEW_NOTES, Notes
from gitverdict.git.refs import swap_ref
from gitverdict.git.repo import Repo
from gitverdict.posix.locks import locked

DECISION_TAGS = "refs/tags/verdict"
ID_LENGTH = 12
_FETCHED = "refs/verdict"
_NOTES = (DECISION_NOTES, REVIEW_NOTES)
_ATTEMPTS = 12
# Set for our own pushes, whose pre-push hook may run `sync` again.
_PUSHING = "GITVERDICT_SYNCING"


class Conflict(TypedDict):
    id: str
    cause: str
    next: str


class Synced(TypedDict):
    remote: str
    received: list[str]  # decision ids
    sent: list[str]
    notes_received: list[str]  # ref names
    notes_sent: list[str]
    conflicts: list[Conflict]


class _Tag(NamedTuple):
    id: str
    sound: bool


def proves_its_name(decision_id: str, target: str, target_kind: str, own_name: str) -> bool:
    """Whether an annotated tag is on the tree that the decision's id abbreviates."""
    return target_kind == "tree" and target[:ID_LENGTH] == decision_id and own_name == "verdict/" + decision_id


def fetched_notes(ref: str, remote: str = "*") -> str:
    """Where a remote's copy of a notes ref is kept; by default, the pattern for all remotes."""
    return f"{_FETCHED}/notes/{remote}/{os.path.basename(ref)}"


def _side_name(remote: str) -> str:
    """One part of a ref's name, for a remote that may be a URL."""
    if re.fullmatch(r"\w[\w-]*", remote):
        return remote
    import hashlib

    return hashlib.sha256(os.fsencode(remote)).hexdigest()[:16]


def _refspecs(remote: str) -> list[str]:
    # Patterns, because fetching a plain name fails when the remote lacks it. `*verdict` matches both notes refs.
    side = _side_name(remote)
    return [f"{DECISION_TAGS}/*:{_FETCHED}/tags/{side}/*", f"refs/notes/*verdict:{_FETCHED}/notes/{side}/*verdict"]


def default_remote(repo: Repo) -> str | None:
    """The current branch's remote, else origin, else the only one."""
    remotes = repo.text("remote").splitlines()
    branch = os.fsdecode(repo.attempt("symbolic-ref", "--quiet", "--short", "HEAD").out).strip()
    wanted = (repo.settings.get(f"branch.{branch}.remote"), "origin", remotes[0] if len(remotes) == 1 else None)
    return next((name for name in wanted if name in remotes), None)


def _configured(repo: Repo, remote: str) -> list[str]:
    return os.fsdecode(repo.attempt("config", "--get-all", f"remote.{remote}.fetch").out).splitlines()


def missing_fetch_refspecs(repo: Repo) -> list[str]:
    """What `add_fetch_refspecs` would add. A mirror has it all, and a remote with no refspec is left as it is."""
    remote = default_remote(repo)
    held = _configured(repo, remote) if remote else []
    if not remote or not held or "+refs/*:refs/*" in held:
        return []
    return [refspec for refspec in _refspecs(remote) if refspec not in held]


def add_fetch_refspecs(repo: Repo) -> list[str]:
    """Make `git fetch` and `git pull` bring decisions from the default remote alone: a stranger's fork must not bind.

    Returns the refspecs that were added.
    """
    missing = missing_fetch_refspecs(repo)
    for refspec in missing:
        repo.git("config", "--add", f"remote.{default_remote(repo)}.fetch", refspec)
    return missing


def remove_fetch_refspecs(repo: Repo) -> None:
    for remote in repo.text("remote").splitlines():
        repo.attempt("config", "--unset-all", f"remote.{remote}.fetch", f":{_FETCHED}/(tags|notes)/")


def retake_command(remote: str, decision_id: str) -> str:
    """The command that replaces our tag with the remote's."""
    import shlex

    ref = f"{DECISION_TAGS}/{decision_id}"
    return f"git fetch --force {shlex.quote(remote)} {ref}:{ref}"


def create_refs(repo: Repo, refs: Mapping[str, str]) -> None:
    """Make each ref that does not exist yet."""
    commands = "".join(f"create {ref} {object_id}\n" for ref, object_id in refs.items())
    # As a transaction, input that is cut short changes nothing.
    batch = f"start\n{commands}commit\n".encode()
    if refs and repo.attempt("update-ref", "--stdin", stdin=batch, own_session=True).code:
        for ref, object_id in refs.items():
            swap_ref(repo, ref, object_id, None, "gitverdict")


def sync(repo: Repo, remote: str | None = None) -> Synced:
    """Fetch, merge and push until both sides hold everything. A tag that differs is reported and left on both."""
    remote = remote or default_remote(repo)
    if not remote:
        raise VerdictError(
            f"{repo.root} has no remote to sync with", "git verdict sync REMOTE, or git remote add origin URL"
        )
    result = Synced(remote=remote, received=[], sent=[], notes_received=[], notes_sent=[], conflicts=[])
    if repo.env.get(_PUSHING) == repo.common_dir:
        return result
    with locked(os.path.join(repo.common_dir, "gitverdict", "sync.lock")):
        refusal, seen, unchanged = "", None, 0
        for attempt in range(_ATTEMPTS):
            theirs, their_notes = _fetch(repo, remote)
            # Servers word a lost race in many ways. A remote that has not changed since means its refusal.
            unchanged = unchanged + 1 if seen == (theirs, their_notes) else 0
            if unchanged == 2:
                break
            seen = (theirs, their_notes)
            # Notes are read before tags and pushed after them, so they never name a decision that the remote lacks.
            notes = _merge_notes(repo, their_notes, result)
            refusal = _exchange_tags(repo, theirs, result) or _push_notes(repo, notes, result)
            if not refusal:
                return result
            time.sleep(os.urandom(1)[0] / 256 * 0.1 * (attempt + 1))
    raise VerdictError(
        f"{remote} did not take the push; what it holds was merged, and nothing is lost:\n{refusal}",
        "fix what the remote reports, then run git verdict sync again",
    )


def _read_tags(repo: Repo, folder: str) -> dict[str, _Tag]:
    listing = repo.text("for-each-ref", "--format=%(refname) %(objectname) %(object) %(type) %(tag)", folder)
    tags = {}
    for line in filter(None, listing.split("\n")):
        ref, object_id, target, target_kind, own_name = line.split(" ", 4)
        name = ref[len(folder) + 1 :]
        tags[name] = _Tag(object_id, proves_its_name(name, target, target_kind, own_name))
    return tags


def _fetch(repo: Repo, remote: str) -> tuple[dict[str, _Tag], dict[str, str | None]]:
    """The remote's tags and notes as they are now."""
    quietly = ("--quiet", "--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules")
    # Our copy of the remote's refs follows it even backwards; none of our own refs is touched.
    copy = ("--prune", "--no-prune-tags", "--no-tags", "--refmap=", "--force")
    for attempt in range(3):
        done = repo.attempt("fetch", *quietly, *copy, "--", remote, *_refspecs(remote), own_session=not os.isatty(2))
        # Exit 1 is a ref that another fetch holds; 128 is a remote that cannot be reached.
        if done.code != 1:
            break
        time.sleep(0.2 * (attempt + 1))
    if done.code:
        raise VerdictError(
            f"cannot fetch from {remote}: {os.fsdecode(done.err).strip()}",
            "check the remote with git remote -v, then run git verdict sync again",
        )
    side = _side_name(remote)
    return _read_tags(repo, f"{_FETCHED}/tags/{side}"), {ref: repo.resolve(fetched_notes(ref, side)) for ref in _NOTES}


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


def _exchange_tags(repo: Repo, theirs: Mapping[str, _Tag], result: Synced) -> str:
    """Returns the remote's refusal, if any."""
    ours = _read_tags(repo, DECISION_TAGS)
    new = {name: tag.id for name, tag in theirs.items() if name not in ours and tag.sound}
    create_refs(repo, {f"{DECISION_TAGS}/{name}": object_id for name, object_id in new.items()})
    result["received"] += new
    sending = {name for name, tag in ours.items() if name not in theirs and tag.sound}
    differing = {name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name)} - {*new, *sending}
    result["conflicts"] = [
        _conflict(result["remote"], name, ours.get(name), theirs.get(name))
        for name in sorted(differing)
        if re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", name)
    ]
    if not sending:
        return ""
    # A pattern, as git matches thousands of plain names slowly and a command line would not hold them.
    withheld = [f"^{DECISION_TAGS}/{name}" for name in differing if name in ours]
    refusal = _push(repo, result["remote"], f"{DECISION_TAGS}/*:{DECISION_TAGS}/*", *withheld)
    if not refusal:
        result["sent"] += sorted(sending)
    return refusal


def _conflict(remote: str, name: str, ours: _Tag | None, theirs: _Tag | None) -> Conflict:
    import shlex

    tag = f"verdict/{name}"
    if not theirs:
        return Conflict(id=name, cause=f"our {tag} is damaged, so it was not sent", next=f"git verdict show {name}")
    if theirs.sound:
        cause = f"{tag} on {remote} differs from ours; both stay as they are"
        return Conflict(
            id=name, cause=cause, next=f"git verdict show {name}; to take theirs: {retake_command(remote, name)}"
        )
    remove = f"git push {shlex.quote(remote)} :{DECISION_TAGS}/{name}"
    return Conflict(
        id=name,
        cause=f"{tag} on {remote} was moved or rewritten, so it differs from the decision and was not taken",
        next=f"a maintainer removes it with {remove}, then a clone that has the original runs git verdict sync",
    )


def _push_notes(repo: Repo, tips: Mapping[str, str], result: Synced) -> str:
    refusal = _push(repo, result["remote"], *(f"{tip}:{ref}" for ref, tip in tips.items())) if tips else ""
    if not refusal:
        result["notes_sent"] += tips
    return refusal


def _push(repo: Repo, remote: str, *refspecs: str) -> str:
    options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
    env = {_PUSHING: repo.common_dir}
    done = repo.attempt("push", *options, "--", remote, *refspecs, env=env, own_session=not os.isatty(2))
    said = [line.rstrip() for line in os.fsdecode(done.out + done.err).splitlines() if not line.startswith("hint:")]
    return ("\n".join(said[:20]) or f"git push exited {done.code}") if done.code else ""
