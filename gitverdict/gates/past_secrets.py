"""Secrets in the commits of a branch. History keeps one that a later commit takes out."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from gitverdict.change.change import Change
from gitverdict.checks.findings import tally
from gitverdict.policy.policy import Scope
from gitverdict.proof.results import GateResult


def with_past_secrets(scope: Scope, commits: Sequence[Change], check: Callable[[Scope], GateResult]) -> GateResult:
    """The gate's result for the whole change, and for secrets in each of its commits."""
    result = check(scope)
    findings = {each.id: each for each in result.findings}
    own = len(findings)
    for commit in commits:
        for part in scope.policy.secrets_scopes(commit):
            for found in check(part).findings if part.gate.name == scope.gate.name else ():
                short = commit.commit.id[:12]
                fix = f"take it out of that commit, and revoke it if it was pushed: git rebase -i {short}^"
                past = replace(found, problem=f"{found.problem} (in commit {short}, which history keeps)", fix=fix)
                findings.setdefault(found.id, past)
    every = [*result.findings, *list(findings.values())[own:]]
    return replace(result, findings=every, counts=tally(every))
