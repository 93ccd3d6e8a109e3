"""What a model gate is asked to review, and what comes back."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gitverdict.checks.findings import Finding
from gitverdict.gates.model.criteria import Criteria
from gitverdict.policy.policy import Scope

if TYPE_CHECKING:
    from gitverdict.models.interface import Usage


@dataclass(frozen=True)
class Earlier:
    """The last round that this gate finished, under the same criteria, model and decisions."""

    base: str
    tree: str
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Assignment:
    criteria: Criteria
    scope: Scope
    intent: str = ""
    offline_findings: tuple[Finding, ...] = ()
    decisions: tuple[str, ...] = ()  # each a brief with its id
    earlier: Earlier | None = None
    generated: frozenset[str] = frozenset()  # the paths that are named, and not shown
    undoes: str = ""  # the verified commit that the change reverts
    seconds: float = 1800.0  # for each call


@dataclass(frozen=True)
class ModelReview:
    findings: tuple[Finding, ...]
    reviewer: str
    usage: "Usage"
    unshown: tuple[str, ...]  # a line for each file that is not text, is a lock file or is generated
    no_tools: str = ""  # why the reviewer could read nothing but the diff
