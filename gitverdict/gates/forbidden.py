"""Where a change touches the paths that decisions forbid."""

from collections.abc import Iterator

from gitverdict.decisions.binding import Binding
from gitverdict.git.diffs import SUBMODULE, SYMLINK
from gitverdict.git.pathspecs import is_excluding, reaches_below
from gitverdict.policy.policy import Scope


def forbidden_changes(decisions: list[Binding], scope: Scope) -> Iterator[tuple[Binding, str]]:
    change = scope.change
    included = {
        decision: [spec for spec in decision.forbid if not is_excluding(spec)] or ["."]
        for decision in decisions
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
