"""A decision's tag. Its message repeats what `list` shows, so that listing opens no tree.

A tag is known by what it is and never by the policy's prefix, which differs between branches and over time.
"""

import json
import re
import shlex
from collections.abc import Collection
from typing import NamedTuple

from gitverdict.decisions.documents import ID, TIMESTAMP
from gitverdict.decisions.fields import VERDICTS, Decision
from gitverdict.decisions.refs import TAG_PATTERN, proves_its_name
from gitverdict.git.repo import Repo
from gitverdict.settings.project import DEFAULT_TAG_PREFIX, is_tag_prefix
from gitverdict.text import one_line

_FIELDS = ("refname:strip=2", "objectname", "objecttype", "object", "type", "tag", "contents")
_MESSAGE = re.compile(
    rf"({'|'.join(VERDICTS)}): (.*)\n\nFrozen: ({TIMESTAMP.pattern})\nTasks: (\d{{1,9}})\n"
    r'(?:Supersedes: (.*)\n)?(?:Summary: (".*")\n)?',
    re.ASCII,
)


class Headline(NamedTuple):
    decision: str
    summary: str
    timestamp: str
    tasks: int
    supersedes: str = ""  # ids, parted by spaces


class Tag(NamedTuple):
    name: str
    id: str  # of the object that the ref names
    kind: str
    tree: str | None  # None unless this is an annotated tag on the tree that its name proves
    message: str

    @property
    def signed(self) -> bool:
        return "\n-----BEGIN " in self.message

    @property
    def may_supersede(self) -> bool:
        """False only where a tag that is in place and looks whole says that it supersedes nothing."""
        return not self.tree or "\nSupersedes: " in self.message or "\nTasks: " not in self.message


def split_name(name: str) -> tuple[str, str]:
    """The prefix, and the rest."""
    folder, slash, rest = name.partition("/")
    return folder + slash, rest


def decision_of_ref(repo: Repo, ref: str, *objects: str | None) -> str | None:
    """The id of the decision whose tag this is or was, given what the ref names before and after an update.

    All of the default prefix is ours, so there the answer may be no valid id.
    """
    if not ref.startswith("refs/tags/"):
        return None
    prefix, rest = split_name(ref.removeprefix("refs/tags/"))
    if prefix == DEFAULT_TAG_PREFIX:
        return rest
    named = is_tag_prefix(prefix) and ID.fullmatch(rest)
    return rest if named and any(each and _holds_decision(repo, each, rest) for each in objects) else None


def _holds_decision(repo: Repo, object_id: str, decision_id: str) -> bool:
    tree = repo.resolve(f"{object_id}^{{tree}}") or ""
    return tree.startswith(decision_id) and bool(repo.resolve(f"{tree}:decision.json"))


def retake_command(remote: str, name: str) -> str:
    """The command that replaces our tag with the remote's."""
    return f"git fetch --force {shlex.quote(remote)} refs/tags/{name}:refs/tags/{name}"


def headline_of(decision: Decision, tasks: int) -> Headline:
    supersedes = " ".join(filter(ID.fullmatch, decision["supersedes"]))
    return Headline(decision["decision"], decision["verdict_summary"], decision["timestamp"], tasks, supersedes)


def write_message(headline: Headline) -> str:
    subject = one_line(headline.summary)
    lines = [f"{headline.decision}: {subject}", "", f"Frozen: {headline.timestamp}", f"Tasks: {headline.tasks}"]
    if headline.supersedes:
        lines.append(f"Supersedes: {headline.supersedes}")
    if subject != headline.summary:
        lines.append(f"Summary: {json.dumps(headline.summary)}")
    return "\n".join(lines) + "\n"


def read_message(message: str) -> Headline | None:
    if not (match := _MESSAGE.match(message)):
        return None
    decision, subject, timestamp, tasks, supersedes, exact = match.groups("")
    try:
        return Headline(decision, json.loads(exact) if exact else subject, timestamp, int(tasks), supersedes)
    except ValueError:
        return None


def read_tags(repo: Repo, logged: Collection[str]) -> list[tuple[str, Tag]]:
    """Each decision's id and tag. Outside the default prefix, a name alone does not make a tag ours."""
    wanted = "--format=" + "".join(f"%00%({field})" for field in _FIELDS)
    listing = repo.git("for-each-ref", wanted, TAG_PATTERN)
    fields = iter(listing.decode(errors="replace").split("\0")[1:])
    tags = []
    for name, object_id, kind, target, target_kind, own_name, message in zip(*[fields] * len(_FIELDS), strict=True):
        prefix, each = split_name(name)
        if prefix == DEFAULT_TAG_PREFIX or (
            is_tag_prefix(prefix)
            and (
                each in logged
                or _MESSAGE.match(message)
                or ("tree" in (kind, target_kind) and _holds_decision(repo, object_id, each))
            )
        ):
            sound = proves_its_name(each, target, target_kind, own_name)
            tags.append((each, Tag(name, object_id, kind, target if sound else None, message)))
    return tags
