"""What happens to decisions and to the shared context: JSON lines under refs/notes/verdict.

Lines are a set. Their order comes from a logical clock, so clones that hold the same lines derive the same state.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from gitverdict.decisions.documents import ID, UnknownVersion, encode, now, parse_object
from gitverdict.decisions.refs import DECISION_NOTES, fetched_notes
from gitverdict.errors import VerdictError
from gitverdict.git.notes import Notes
from gitverdict.git.repo import Repo

Event = dict[str, Any]

CONTEXT_FILE = "context.jsonl"
# The fields that each kind of event must have, beside the clock and the time.
KINDS: dict[str, dict[str, type]] = {
    "frozen": {"tag": str, "decision": dict},
    "planned": {"plan": dict},
    "superseded": {"by": str},
    "closed": {"outcome": str, "learning": str},
    "context": {"section": str, "key": str, "value": str, "removed": bool},
}
_COMMON = {"clock": int, "at": str, "author": str}


def event_file(kind: str, decision_id: str) -> str:
    return f"{kind}/{decision_id[:2]}/{decision_id}.jsonl"


def identity(repo: Repo) -> str:
    """`Name <email>`, as git would put it on a commit."""
    return repo.text("var", "GIT_COMMITTER_IDENT").rsplit(" ", 2)[0]


def new_event(kind: str, author: str, after: Sequence[Event] = (), **fields: Any) -> Event:
    """An event that comes after all of `after`, whatever this machine takes the time to be."""
    clock = max((event["clock"] for event in after), default=0) + 1
    return {"event": kind, **fields, "clock": clock, "at": now(), "author": author}


def append_events(repo: Repo, files: Mapping[str, Sequence[Event]], subject: str) -> None:
    if files:
        Notes(repo, DECISION_NOTES).append({path: list(map(encode, events)) for path, events in files.items()}, subject)


class EventLog:
    """Our own events, and those that `git fetch` has brought and `sync` has not merged yet."""

    def __init__(self, repo: Repo) -> None:
        self._objects = repo.objects
        self.problems: dict[str, VerdictError] = {}  # by file, for the files read so far
        tips = repo.text("for-each-ref", "--format=%(tree)", DECISION_NOTES, fetched_notes(DECISION_NOTES))
        self._listings = [repo.text("ls-tree", "-r", "--full-tree", tree) for tree in set(tips.split())]

    @cached_property
    def _trees(self) -> list[dict[str, str]]:
        """The blob of each file, for each tip."""
        return [{path: blob for blob, path in re.findall(r" blob (\w+)\t(.*)", listing)} for listing in self._listings]

    def ids(self, kind: str) -> list[str]:
        """The decisions that have an event of this kind."""
        return list(dict.fromkeys(re.findall(rf"\t{kind}/../({ID.pattern})\.jsonl", "".join(self._listings))))

    def about(self, kind: str, ids: Iterable[str]) -> dict[str, list[Event]]:
        """These decisions' events of one kind, oldest first. One that has none is left out."""
        paths = {event_file(kind, decision_id): decision_id for decision_id in ids}
        return {paths[path]: events for path, events in self._read(kind, paths).items() if events}

    def of(self, kind: str, decision_id: str) -> list[Event]:
        return self.about(kind, [decision_id]).get(decision_id, [])

    def every(self, kind: str) -> dict[str, list[Event]]:
        return self.about(kind, self.ids(kind))

    def context(self) -> list[Event]:
        return self._read("context", [CONTEXT_FILE]).get(CONTEXT_FILE, [])

    def _read(self, kind: str, paths: Iterable[str]) -> dict[str, list[Event]]:
        blobs = {path: held for path in paths if (held := {tree[path] for tree in self._trees if path in tree})}
        contents = self._objects.read_many(blob for versions in blobs.values() for blob in versions)
        return {
            path: self._parse(kind, path, {line for blob in versions for line in contents[blob].split(b"\n") if line})
            for path, versions in blobs.items()
        }

    def _parse(self, kind: str, path: str, lines: set[bytes]) -> list[Event]:
        where = f"{DECISION_NOTES}:{path}"
        required = (KINDS[kind] | _COMMON).items()
        events = []
        for line in sorted(lines):
            try:
                event = parse_object(line, f"an event in {where}")
                if any(type(event.get(name)) is not wanted for name, wanted in required):
                    raise ValueError("a field is missing or has the wrong type")
                events.append(event)
            except UnknownVersion as error:
                self.problems[path] = error
            except ValueError as error:
                cause = f"a line of {where} is damaged and is ignored: {error}"
                step = f"see who wrote it: git log -p --all --full-history -- :/{path}"
                self.problems.setdefault(path, VerdictError(cause, step))  # damage must not hide a newer version
        return sorted(events, key=lambda event: (event["clock"], event["at"]))
