"""A decision's tag. Its message repeats what `list` shows, so that listing opens no tree."""

import json
import re
from typing import NamedTuple

from gitverdict.decisions.documents import ID, TIMESTAMP, VERDICTS, Decision
from gitverdict.git.repo import Repo
from gitverdict.git.sync import DECISION_TAGS, proves_its_name
from gitverdict.text import one_line

_FIELDS = ("refname:strip=3", "objectname", "objecttype", "object", "type", "tag", "contents")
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


def tag_name(decision_id: str) -> str:
    return f"verdict/{decision_id}"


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


def read_tags(repo: Repo) -> dict[str, Tag]:
    """By decision id. A tag under verdict/ with any other kind of name is not ours."""
    listing = repo.git("for-each-ref", "--format=" + "".join(f"%00%({field})" for field in _FIELDS), DECISION_TAGS)
    fields = iter(listing.decode(errors="replace").split("\0")[1:])
    tags = {}
    for name, object_id, kind, target, target_kind, own_name, message in zip(*[fields] * len(_FIELDS), strict=True):
        if ID.fullmatch(name):
            sound = proves_its_name(name, target, target_kind, own_name)
            tags[name] = Tag(object_id, kind, target if sound else None, message)
    return tags
