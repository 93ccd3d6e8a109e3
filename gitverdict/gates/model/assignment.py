"""What a model gate is asked to review, and what comes back."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gitverdict.checks.findings import Finding

if TYPE_CHECKING:
    from gitverdict.models.interface import Usage


@dataclass(frozen=True)
class Criteria:
    gate: str
    standards: tuple[str, ...] = ()
    docs: tuple[tuple[str, str], ...] = ()  # name and text
    rules: tuple[str, ...] = ()
    template: str | None = None  # replaces the standing instructions
    advisory: bool = False
    model: str | None = None
    pathspecs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Earlier:
    """The last round that this gate finished, under the same criteria, model and decisions."""

    base: str
    tree: str
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Assignment:
    criteria: Criteria
    base: str  # a tree; for a merge, git's automatic result with its conflict markers
    tree: str
    paths: tuple[str, ...]  # the changed paths that the gate covers; a rename gives both
    intent: str = ""
    offline_findings: tuple[Finding, ...] = ()
    decisions: tuple[str, ...] = ()  # each a brief with its id
    conflicted: tuple[str, ...] = ()  # shown even where base and tree agree
    earlier: Earlier | None = None
    seconds: float = 1800.0  # for each call


@dataclass(frozen=True)
class ModelReview:
    findings: tuple[Finding, ...]
    reviewer: str
    usage: "Usage"
    unshown: tuple[str, ...]  # paths whose content is not text
    no_tools: str = ""  # why the reviewer could read nothing but the diff
