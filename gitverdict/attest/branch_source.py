"""A branch as one change: from where it left the branch that it is for, to its tip."""

import shlex
from dataclasses import dataclass

from gitverdict.attest.proposal import NoPolicy, Proposal
from gitverdict.change.change import Change, read_change, read_changes
from gitverdict.change.source import Source
from gitverdict.errors import VerdictError
from gitverdict.git.commits import Commit, IncompleteHistory, commits_between, is_shallow, read_commits, resolve_commit
from gitverdict.git.refs import head_name
from gitverdict.git.remotes import default_branch
from gitverdict.git.repo import Repo
from gitverdict.policy.judging import judging_policy
from gitverdict.policy.policy import Scope
from gitverdict.settings.project import POLICY_FILE


@dataclass(frozen=True)
class BranchRequest:
    """As it was typed."""

    onto: str | None = None
    tip: str | None = None
    commands_only: bool = False
    commands_result: str | None = None  # another job's word on the command gates, which then never run here

    def flags(self) -> str:
        """Those that name the branch."""
        onto, tip = ([flag, value] if value else [] for flag, value in (("--onto", self.onto), ("--tip", self.tip)))
        return shlex.join(["--branch", *onto, *tip])

    def reword(self, next_step: str) -> str:
        """A gate's advice, which names the commands for a commit."""
        step = next_step.replace(" --reason ", f" {self.flags()} --reason ").replace(" --commit", " --wait")
        attest = "git agent-verdict attest"
        return step.replace(attest, f"{'git commit && ' * ('git add' in step)}{attest} {self.flags()}")


@dataclass(frozen=True)
class Branch:
    name: str
    onto_name: str
    onto: str
    fork: str
    tip: str
    request: BranchRequest

    @property
    def revisions(self) -> str:
        return shlex.quote(f"{self.onto_name}..{self.name}")

    def to_json(self) -> dict[str, str]:
        return {"name": self.name, "onto": self.onto, "fork": self.fork, "tip": self.tip}


def read_branch(repo: Repo, request: BranchRequest) -> Branch:
    if not (onto_name := request.onto or default_branch(repo)):
        raise VerdictError("cannot tell which branch this one will be merged into", "name it with --onto REF")
    onto, tip = resolve_commit(repo, onto_name), resolve_commit(repo, request.tip or "HEAD")
    name = head_name(repo) or "HEAD" if request.tip in (None, "HEAD") else str(request.tip)
    forks = repo.attempt("merge-base", "--all", onto, tip).out.decode().split()
    if not forks and is_shallow(repo):
        raise IncompleteHistory(f"this clone does not reach the place where {name} left {onto_name}")
    if not forks:
        raise VerdictError(f"{name} and {onto_name} share no history", "name the branch that it is for: --onto REF")
    if forks[1:]:
        raise VerdictError(
            f"{name} and {onto_name} have merged each other, so there is no one place where the branch starts",
            f"git merge {shlex.quote(onto_name)} && git agent-verdict attest {request.flags()} --wait",
        )
    return Branch(name, onto_name, onto, forks[0], tip, request)


def propose_branch(repo: Repo, branch: Branch) -> Proposal:
    policy = judging_policy(repo, branch.onto)
    if policy is None or not policy.by_branch:
        raise NoPolicy(
            f"{branch.onto_name} has no {POLICY_FILE}"
            if policy is None
            else f"the policy of {branch.onto_name} reviews each commit, not a branch: it lacks `unit = branch`",
            "a maintainer runs git verdict init --branches and commits that there"
            + ("; until then: git agent-verdict attest --commit" if policy else ""),
        )
    onto, tip = read_commits(repo, [branch.onto, branch.tip])
    source = Source(Commit("", tip.tree, [branch.fork]), onto)
    return Proposal(source, policy, read_change(repo, source.commit))


def commits_of(repo: Repo, branch: Branch) -> list[Change]:
    return list(read_changes(repo, commits_between(repo, branch.fork, branch.tip)))


def branch_scopes(proposal: Proposal, branch: Branch, commits: list[Change]) -> list[Scope]:
    """With an empty one for a gate that looks for secrets in files which the branch changed and then put back."""
    _, policy, change = proposal
    scopes = {scope.gate.name: scope for scope in policy.scopes(change)}
    if branch.request.commands_only:
        return [scope for scope in scopes.values() if scope.gate.kind == "run"]
    guarding = {scope.gate.name for commit in commits for scope in policy.secrets_scopes(commit)}
    applying = (gate for gate in policy.gates if gate.name in scopes or gate.name in guarding)
    return [scopes.get(gate.name) or Scope(policy, gate, change, []) for gate in applying]
