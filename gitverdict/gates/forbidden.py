"""What decisions forbid, and where a change touches those paths."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from gitverdict.decisions.binding import Binding, in_force
from gitverdict.decisions.secrets import refuse_secrets_in
from gitverdict.errors import VerdictError
from gitverdict.git.diffs import SUBMODULE, SYMLINK
from gitverdict.git.pathspecs import is_excluding, reaches_below
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Scope


@lru_cache(maxsize=1)  # a history is reviewed under the same decisions throughout
def decisions_in_force(repo: Repo) -> list[Binding]:
    return in_force(repo)


def forbidden_changes(scope: Scope) -> Iterator[tuple[Binding, str]]:
    change = scope.change
    included = {
        decision: [spec for spec in decision.forbid if not is_excluding(spec)] or ["."]
        for decision in decisions_in_force(change.repo)
        if decision.forbid
    }
    if not included:
        return
    # All at once first: most changes touch none, and then git is asked once and not for each decision.
    touched = change.matching(tuple({spec: 0 for specs in included.values() for spec in specs}), scope.files)
    change.match_ahead(decision.forbid for decision in included if touched)
    # Git sees no path below a link or a submodule, but everything that reads the checkout does.
    stand_ins = [file.path for file in scope.files if file.new_mode in (SYMLINK, SUBMODULE)]
    for decision, specs in included.items():
        paths = [file.path for file in change.matching(decision.forbid, touched)]
        paths += [path for path in stand_ins if any(reaches_below(spec, path) for spec in specs)]
        yield from ((decision, path) for path in dict.fromkeys(paths))


def checked_patterns(specs: Sequence[str]) -> Sequence[str]:
    """A frozen pattern that cannot be read would stop every later review."""
    refuse_secrets_in("the pattern", list(specs))
    for spec in specs:
        from gitverdict.checks.patterns import BadPattern, read_pattern

        try:
            read_pattern(*spec.partition(":")[::2])
        except BadPattern as error:
            raise VerdictError(
                f"cannot forbid '{spec[:80]}': {error}",
                "give LANGUAGE:PATTERN, as in: --forbid-code 'python:print($$$)'",
            ) from None
    return specs
