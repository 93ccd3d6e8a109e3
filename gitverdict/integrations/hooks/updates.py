"""The refs that a push moves, and which of them are guarded."""

from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from gitverdict.errors import Refusal
from gitverdict.git.repo import Repo
from gitverdict.proof.repair import is_landed_on
from gitverdict.proof.statuses import Judged
from gitverdict.settings.table import GUARDED, UNGUARDED

BRANCHES, TAGS = "refs/heads/", "refs/tags/"


@dataclass(frozen=True)
class Update:
    ref: str
    old: str | None
    new: str | None

    @classmethod
    def of(cls, ref: str, old: str, new: str) -> "Update":
        return cls(ref, old if old.strip("0") else None, new if new.strip("0") else None)


@dataclass
class Ruling:
    ref: str
    notice: str = ""
    judged: list[Judged] = field(default_factory=list)
    refusal: Refusal | None = None


@dataclass(frozen=True)
class Remote:
    """The repository that is pushed to."""

    default_ref: str
    default: str | None  # its tip
    branches: str  # the folder of refs in which this repository keeps that one's branches


def _is_named(ref: str, names: list[str]) -> bool:
    """A pattern is a whole ref, a folder of refs or a glob; without `refs/`, it names branches."""
    patterns = (each if each.startswith("refs/") else BRANCHES + each for each in names)
    return any(fnmatchcase(ref, each) or ref.startswith(each.rstrip("/") + "/") for each in patterns)


def is_guarded(repo: Repo, remote: Remote, ref: str) -> bool:
    is_exempt = _is_named(ref, UNGUARDED.read(repo.settings))
    return ref == remote.default_ref or (ref.startswith((BRANCHES, TAGS)) and not is_exempt)


def is_topic(repo: Repo, remote: Remote, ref: str) -> bool:
    """A branch that is proposed, and not one that others are proposed for."""
    is_lasting = ref == remote.default_ref or is_landed_on(ref.removeprefix(BRANCHES))
    return ref.startswith(BRANCHES) and not is_lasting and not _is_named(ref, GUARDED.read(repo.settings))


def branch_tips(repo: Repo, remote: Remote, updates: list[Update]) -> list[tuple[str, str]]:
    """Of the remote's guarded branches, as this push would leave them."""
    listing = repo.text("for-each-ref", "--format=%(refname) %(objectname)", remote.branches).splitlines()
    tips = {BRANCHES + ref.removeprefix(remote.branches): tip for ref, tip in map(str.split, listing)}
    tips |= {update.ref: update.new for update in updates if update.new and update.ref.startswith(BRANCHES)}
    return [(ref, tip) for ref, tip in tips.items() if is_guarded(repo, remote, ref)]
