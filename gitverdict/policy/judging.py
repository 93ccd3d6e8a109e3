"""The policies of past commits, each read once."""

from gitverdict.git.commits import merge_base
from gitverdict.git.repo import Repo
from gitverdict.policy.edits import apply_edit
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Policy, policy_at
from gitverdict.settings.project import POLICY_FILE, PolicyError


class PolicyHistory:
    """With `base`, no commit's policy can take the place of what the base has gained since that commit's fork."""

    def __init__(self, repo: Repo, base: str | None = None) -> None:
        self._repo = repo
        self._base = base
        self._policies: dict[str | None, Policy] = {None: Policy([])}
        self._judging: dict[str, Policy] = {}
        self._earlier: dict[str, list[Policy]] = {}

    def at(self, commit: str | None) -> Policy:
        """With no policy there, one that has no gates."""
        if commit is not None and commit not in self._policies:
            self._policies[commit] = policy_at(self._repo, commit) or Policy([])
        return self._policies[commit]

    def after(self, commit: str | None) -> Policy:
        """The policy that judges what follows `commit`, whose own policy was accepted."""
        if commit is None or self._base is None or commit == self._base:
            return self.at(commit)
        if commit not in self._judging:
            fork = merge_base(self._repo, self._base, commit)
            own = self.at(commit)
            self._judging[commit] = (
                own if fork == self._base else apply_edit(self.sound(fork), own, self.at(self._base))
            )
        return self._judging[commit]

    def sound(self, commit: str | None) -> Policy:
        """A broken policy counts as none."""
        try:
            return self.at(commit)
        except PolicyError:
            return Policy([])

    def earlier_gates(self, commit: str, name: str) -> list[tuple[Policy, Gate]]:
        """Each distinct form that the gate has had up to `commit` or the base, newest first."""
        if commit not in self._earlier:
            named = {path for policy in self._versions(commit, {POLICY_FILE}) for path in policy.files}
            self._earlier[commit] = self._versions(commit, named | {POLICY_FILE})
        gates = ((policy, gate) for policy in self._earlier[commit] for gate in policy.gates if gate.name == name)
        return list({(gate.criteria, policy.plans_folder): (policy, gate) for policy, gate in gates}.values())

    def _versions(self, commit: str, paths: set[str]) -> list[Policy]:
        listing = self._repo.text("--literal-pathspecs", "rev-list", commit, self._base or commit, "--", *paths)
        # No token was ever made under a broken policy.
        return [self.sound(version) for version in listing.split()]
