"""Gate paths that match no tracked file. Git takes such a pattern without a word, and the gate then covers less."""

from gitverdict.errors import VerdictError
from gitverdict.git.pathspecs import is_excluding, is_literal
from gitverdict.git.repo import Repo
from gitverdict.git.trees import empty_tree
from gitverdict.policy.policy import Policy
from gitverdict.settings.project import POLICY_FILE
from gitverdict.system.spawn import wait_for

_SIDE_BY_SIDE = 16


def idle_paths(repo: Repo, policy: Policy, tree: str) -> list[VerdictError]:
    """Each wildcard, and each path that the gate's own exclusions cancel. A literal one is the policy's own error."""
    asked = []
    for gate in policy.gates:
        excluded = tuple(filter(is_excluding, gate.paths))
        included = [path for path in gate.paths if path not in excluded and (excluded or not is_literal(path))]
        asked += [(gate, (path, *excluded)) for path in included] or [(gate, excluded)] * bool(excluded)
    questions = list(dict.fromkeys(pathspecs for _, pathspecs in asked))
    nothing = empty_tree(repo) if questions else ""
    idle = set()
    for start in range(0, len(questions), _SIDE_BY_SIDE):
        turn = questions[start : start + _SIDE_BY_SIDE]
        diff = ("diff-tree", "-r", "--quiet", "--ignore-submodules=none", nothing, tree, "--")
        answers = wait_for(*(repo.start(*diff, *pathspecs) for pathspecs in turn))
        idle |= {pathspecs for pathspecs, answer in zip(turn, answers, strict=True) if answer.code != 1}
    return [
        VerdictError(
            f"gate '{gate.name}' has path = {', path = '.join(pathspecs)}, which matches no tracked file"
            + "; git does not expand braces, so give each pattern a path line of its own" * ("{" in pathspecs[0]),
            f"a maintainer corrects or deletes that line, then: git commit --no-verify {POLICY_FILE}",
        )
        for gate, pathspecs in asked
        if pathspecs in idle
    ]
