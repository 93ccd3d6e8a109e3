"""The offline checks' MAJORs, told to an agent straight after an edit and once more as it stops."""

import os
from collections.abc import Collection, Iterable

from gitverdict.change.change import read_change, read_changes
from gitverdict.change.source import Source
from gitverdict.checks.findings import Finding
from gitverdict.gates.check import run_check_gate
from gitverdict.git.commits import Commit, parents_first
from gitverdict.git.repo import Repo
from gitverdict.integrations.agents.events import Event
from gitverdict.integrations.agents.project import Project
from gitverdict.integrations.agents.told import Told, mark
from gitverdict.integrations.agents.work_tree import as_commit
from gitverdict.policy.gate import Gate
from gitverdict.policy.judging import judging_policy, sound_policy
from gitverdict.policy.policy import Policy, Scope, offline_checks
from gitverdict.proof.verdicts import FAILURES, gate_status, read_verdicts
from gitverdict.text import one_line

_SHOWN = 10
_MAX_COMMITS = 20
_NEXT = "next: fix the cause. If a finding is wrong, or the change is not yours, leave it and tell the person."

Marked = dict[str, Finding]


def after_edit(event: Event) -> str:
    real = [*map(os.path.realpath, event.paths)]
    if not (real and (project := Project.around(real[0])) and project.has_gate):
        return ""
    paths = [os.path.relpath(path, project.repo.root) for path in real]
    # The rest of the work tree can excuse a finding, as when a test's subject was deleted first.
    with as_commit(project, paths) as (apart, source):
        policy = _policy(apart, source)
        if not (project.bans_code or any(map(project.bans_near, paths))):  # reading the decisions would be for nothing
            policy = policy.changed([*filter(None, map(_without_decisions, policy.gates))], policy.unmatched)
        found = _majors(policy.scopes(read_change(apart, source.commit)), paths)
    told = Told(project.git_dir, event.session)
    known = {key for path in paths for key in told.swap(path, [key for key in found if found[key].path == path])}
    lines = [_described(finding) for key, finding in found.items() if key not in known]
    return _message("gitverdict: as it is now, this edit would block the commit.", lines)


def at_stop(event: Event) -> str:
    if not (event.may_hold and (project := Project.around(os.getcwd())) and project.has_gate):
        return ""
    with as_commit(project) as (apart, source):
        policy = _policy(apart, source)
        found = _majors(policy.scopes(read_change(apart, source.commit)))
        lines = _in_unpushed(apart, policy, source.tree) | {key: _described(found[key]) for key in found}
    known = Told(project.git_dir, event.session).swap("", sorted(lines))
    news = [line for key, line in lines.items() if key not in known]
    return _message("gitverdict: before you stop, these would block this work. You are told only once.", news)


def _policy(repo: Repo, source: Source) -> Policy:
    """HEAD's. Between `init` and its commit, the offline checks stand in."""
    policy = judging_policy(repo, source.head.id if source.head else None, hook_lines=True)
    return policy or offline_checks()


def _without_decisions(gate: Gate) -> Gate | None:
    checks = [("check", name) for name in gate.checks if name != "decisions"]
    others = [(key, value) for key in gate.definition if key != "check" for value in gate.values(key)]
    return Gate(gate.name, [*checks, *others], rules=gate.rules) if checks else None


def _in_unpushed(repo: Repo, policy: Policy, tree: str) -> dict[str, str]:
    """In commits that have no verdict, and not put right since."""
    ids = repo.text("rev-list", f"-{_MAX_COMMITS}", "--min-parents=1", "--ignore-missing", "HEAD", "--not", "--remotes")
    lines: dict[str, str] = {}
    for change in read_changes(repo, parents_first(repo, set(ids.split()))):
        commit, verdicts = change.commit, read_verdicts(change.commit.message)
        scopes = sound_policy(repo, commit.parents[0]).scopes(change)
        if found := _majors(scope for scope in scopes if gate_status(scope, verdicts) in FAILURES):
            since = read_change(repo, Commit("", tree, commit.parents[:1]))
            left = _majors(policy.scopes(since), [finding.path for finding in found.values()])
            # History keeps a secret, whatever follows.
            kept = (key for key in found if key in left or found[key].rule.startswith("secret"))
            lines |= {key: _described(found[key], f" in commit {commit.id[:12]}") for key in kept}
    return lines


def _majors(scopes: Iterable[Scope], paths: Collection[str] | None = None) -> Marked:
    """By a mark that stays the same while lines move."""
    found: Marked = {}
    for scope in scopes:
        files = [file for file in scope.files if paths is None or file.path in paths]
        if scope.gate.kind != "check" or not files:
            continue
        result = run_check_gate(Scope(scope.policy, scope.gate, scope.change, files))
        seen: list[str] = []
        for finding in result.findings if result.blocks else ():
            if finding.severity == "major":
                seen.append(key := mark(finding.rule, finding.path, finding.quote, finding.problem))
                found[f"{key}-{seen.count(key)}"] = finding
    return found


def _described(finding: Finding, where: str = "") -> str:
    lines = [f"MAJOR {finding.place}{where} [{finding.rule}] {finding.problem}"]
    lines += [f"| {line[:200]}" for line in finding.quote.splitlines()[:2]]
    if finding.fix:
        lines.append(f"fix: {finding.fix}")
    return "\n  ".join(map(one_line, lines))


def _message(opening: str, findings: list[str]) -> str:
    more = [f"and {len(findings) - _SHOWN:,} more: git add -A && git agent-verdict review"] * (len(findings) > _SHOWN)
    return "\n".join([opening, *findings[:_SHOWN], *more, _NEXT]) if findings else ""
