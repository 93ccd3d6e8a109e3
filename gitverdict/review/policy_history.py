"""The policies of past commits, each read once."""

from gitverdict.git.policy_file import POLICY_FILE, PolicyError
from gitverdict.git.repo import Repo
from gitverdict.review.gate import Gate
from gitverdict.review.policy import Policy, policy_at


class PolicyHistory:
    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._policies: dict[str | None, Policy] = {None: Policy([])}
        self._earlier: dict[str, list[Policy]] = {}

    def at(self, commit: str | None) -> Policy:
        """With no policy there, one that has no gates."""
        if commit is not None and commit not in self._policies:
            self._policies[commit] = policy_at(self._repo, commit) or Policy([])
        return self._policies[commit]

    def earlier_gates(self, commit: str, name: str) -> list[tuple[Policy, Gate]]:
        """Each distinct form that the gate has had up to `commit`, newest first."""
        if commit not in self._earlier:
            named = {path for policy in self._versions(commit, {POLICY_FILE}) for path in policy.files}
            self._earlier[commit] = self._versions(commit, named | {POLICY_FILE})
        gates = ((policy, gate) for policy in self._earlier[commit] for gate in policy.gates if gate.name == name)
        return list({(gate.criteria, policy.plans_folder): (policy, gate) for policy, gate in gates}.values())

    def _versions(self, commit: str, paths: set[str]) -> list[Policy]:
        versions = []
        for version in self._repo.text("--literal-pathspecs", "rev-list", commit, "--", *paths).split():
            try:
                versions.append(self.at(version))
            except PolicyError:
                continue  # no token was ever made under a broken policy
        return versions
