"""Goals, constraints and preferences: what every verdict in a repository takes into account."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypedDict

from gitverdict.decisions.documents import UnknownVersion
from gitverdict.decisions.events import CONTEXT_FILE, Event, EventLog, append_events, identity, new_event
from gitverdict.decisions.personal import existing_personal_repo, is_personal
from gitverdict.decisions.secrets import refuse_secrets_in
from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.secrets import redact

Section = Literal["goals", "constraints", "preferences"]
ContextEntry = tuple[str, str, str]  # section, key, value; a goal is a key alone

MAX_ENTRY = 4000


class ProjectContext(TypedDict):
    goals: list[str]
    constraints: dict[str, str]
    preferences: dict[str, str]


def _events(repo: Repo) -> list[Event]:
    log = EventLog(repo)
    events = log.context()
    if isinstance(problem := log.problems.get(CONTEXT_FILE), UnknownVersion):
        raise problem
    return events


def _digest(key: str) -> str:
    import hashlib

    return hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()


def _held(events: Sequence[Event]) -> dict[tuple[str, str], str]:
    held: dict[tuple[str, str], str] = {}
    for event in events:
        if event["removed"] and "key_sha256" in event:
            gone = (event["section"], event["key_sha256"])
            held = {(section, key): value for (section, key), value in held.items() if (section, _digest(key)) != gone}
        elif event["removed"]:
            held.pop((event["section"], event["key"]), None)
        else:
            held[event["section"], event["key"]] = event["value"]
    return held


def read_context(repo: Repo) -> ProjectContext:
    held = _held(_events(repo))

    def section(name: Section) -> dict[str, str]:
        return {key: value for (each, key), value in held.items() if each == name}

    return {
        "goals": list(section("goals")),
        "constraints": section("constraints"),
        "preferences": section("preferences"),
    }


def personal_context(repo: Repo) -> ProjectContext:
    """What informs a verdict in `repo` without being stored there."""
    personal = None if is_personal(repo) else existing_personal_repo()
    return read_context(personal) if personal else {"goals": [], "constraints": {}, "preferences": {}}


def _log(repo: Repo, earlier: Sequence[Event], entries: Iterable[ContextEntry], removed: bool) -> int:
    author = identity(repo)
    events: list[Event] = []
    for section, key, value in entries:
        after = events[-1:] or earlier
        # Removing an entry must not repeat a secret in its key.
        masked = redact(key)
        named = {"key": masked} | ({"key_sha256": _digest(key)} if masked != key else {})
        events.append(new_event("context", author, after, section=section, **named, value=value, removed=removed))
    append_events(repo, {CONTEXT_FILE: events} if events else {}, "Change the context")
    return len(events)


def set_entry(repo: Repo, section: Section, key: str, value: str = "") -> bool:
    """False if it was so already."""
    key, value = key.strip(), value.strip()
    refuse_secrets_in("the entry", {key: value})
    if not key or len(key) + len(value) > MAX_ENTRY:
        raise VerdictError(f"an entry has 1 to {MAX_ENTRY:,} characters", "git verdict context -h")
    events = _events(repo)
    return _held(events).get((section, key)) != value and bool(_log(repo, events, [(section, key, value)], False))


def remove_entry(repo: Repo, section: Section, key: str) -> bool:
    """False if there was none."""
    events = _events(repo)
    return (section, key.strip()) in _held(events) and bool(_log(repo, events, [(section, key.strip(), "")], True))


def clear_context(repo: Repo) -> int:
    """Remove the entries that this clone knows, so that one added elsewhere meanwhile survives. Returns how many."""
    events = _events(repo)
    return _log(repo, events, [(section, key, "") for section, key in _held(events)], True)


def adopt_entries(repo: Repo, entries: Iterable[ContextEntry]) -> int:
    """Add the entries whose keys were never used here: what was changed or removed since stays so."""
    events = _events(repo)
    used = {(event["section"], event["key"]) for event in events}
    return _log(repo, events, [entry for entry in dict.fromkeys(entries) if entry[:2] not in used], False)
