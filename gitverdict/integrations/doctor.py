"""`git verdict doctor`: each way in which the gate can be off, or the records unsound."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from gitverdict.attest.proposal import require_policy
from gitverdict.change.source import staged
from gitverdict.decisions.health import problems as decision_problems
from gitverdict.decisions.ledger import Ledger
from gitverdict.decisions.refs import missing_fetch_refspecs
from gitverdict.errors import VerdictError
from gitverdict.gates.sequence import kind_of
from gitverdict.git.remotes import default_remote
from gitverdict.git.repo import Repo
from gitverdict.git.trees import REGULAR, list_files
from gitverdict.integrations.forges.triggers import triggered_workflows
from gitverdict.integrations.hooks.folders import earlier_folder, hooks_folder, hooks_in
from gitverdict.integrations.hooks.health import hook_problem
from gitverdict.integrations.hooks.managed import find_manager
from gitverdict.integrations.hooks.scripts import author_of, finds_an_installation, is_forwarder, is_shim, kept_path
from gitverdict.local.engine.health import problems as engine_problems
from gitverdict.policy.idle_paths import idle_paths
from gitverdict.policy.judging import sound_policy
from gitverdict.policy.policy import SHARED_HOOKS
from gitverdict.proof.records import REVIEW_NOTES, read_records
from gitverdict.proof.signatures import signing_key
from gitverdict.proof.verdict_index import VerdictIndex
from gitverdict.settings.project import POLICY_FILE, has_policy
from gitverdict.system.processes import run_with_deadline

_OLDEST_GIT = (2, 39)

Problems = Iterable[VerdictError]


@dataclass(frozen=True)
class Checked:
    name: str
    problems: list[VerdictError]
    warnings: list[VerdictError]  # they leave the gate and the records sound


def examine(repo: Repo) -> list[Checked]:
    checks: dict[str, Callable[[Repo], Problems]] = {"git": _git, "command": _command}
    if repo.has_work_tree:
        checks |= {"policy": _policy, "hook": _hook, "other worktrees": _worktrees, "other hooks": _silenced_hooks}
    else:
        checks |= {"server hook": _server_hook}
    checks["review records"] = lambda repo: read_records(repo).unreadable.values()
    checks["branch verdicts"] = _verdicts
    checks |= {"decisions": _decisions, "local models": lambda _: engine_problems()}
    report = []
    for name, check in checks.items():
        problems: list[VerdictError] = []
        warnings = []
        try:
            problems.extend(check(repo))
            warnings = [*triggered_workflows(repo), *_unsent_verdicts(repo)] if name == "policy" else []
        except VerdictError as error:
            problems.append(error)
        report.append(Checked(name, list({str(each): each for each in problems}.values()), warnings))
    return report


def _git(repo: Repo) -> Problems:
    version = repo.text("version").split()[2]
    if tuple(int(part) for part in version.split(".")[:2]) < _OLDEST_GIT:
        yield VerdictError(f"git is {version}", "install git 2.39 or later")


def _command(repo: Repo) -> Problems:
    """The Rust program of the same name prints the same kind of version, but its guide knows no policy file."""
    found = shutil.which("git-agent-verdict")
    if not found:
        return
    try:
        guide = run_with_deadline([found, "--repo-setup-guide"], seconds=60, cwd=repo.root, env=repo.env).out
    except OSError:
        guide = b""
    if POLICY_FILE.encode() not in guide:
        yield VerdictError(
            f"git agent-verdict runs {found}, which is not a working gitverdict",
            f"mv {shlex.join([found, found + '.old'])}",
        )


def _policy(repo: Repo) -> Problems:
    source = staged(repo)
    if not has_policy(repo, "HEAD") and Path(repo.root, POLICY_FILE).exists():
        yield VerdictError(
            f"the gates are off until {POLICY_FILE} is committed",
            f"git add {POLICY_FILE} && git commit -m 'Add the review policy' {POLICY_FILE}",
        )
        return
    policy = require_policy(repo, source)
    if not policy.gates:
        yield VerdictError(f"nothing is reviewed: {POLICY_FILE} has no gates", "git agent-verdict --repo-setup-guide")
    policy.check_paths([])
    yield from idle_paths(repo, policy, source.tree)
    for gate in policy.gates:
        try:
            kind_of(gate.kind).check_definition(repo, gate)
        except VerdictError as error:
            yield error


def _hook(repo: Repo) -> Problems:
    if problem := hook_problem(repo):
        yield problem
    hook = hooks_folder(repo) / "commit-msg"
    if is_shim(hook) and (manager := author_of(kept_path(hook))):
        yield VerdictError(f"{hook} stands in {manager}'s place, which its next install takes back", "git verdict init")
    elif is_shim(hook) and not finds_an_installation(repo, hook):
        yield VerdictError(f"{hook} finds gitverdict only through PATH, which a GUI client lacks", "git verdict init")
    path = os.path.relpath(hook, repo.root)
    entry = list_files(repo, "HEAD", path).get(path) if not path.startswith("..") and repo.resolve("HEAD") else None
    if entry and entry.mode == REGULAR:
        yield VerdictError(
            f"{path} is committed without its executable bit, so the gates are off in every new clone",
            f"git add --chmod=+x {shlex.quote(path)} && git commit --no-verify -m 'Make the hook executable'",
        )


def _worktrees(repo: Repo) -> Problems:
    listed = (field for field in repo.fields("worktree", "list", "--porcelain", "-z") if field.startswith("worktree "))
    for folder in (field.removeprefix("worktree ") for field in listed):
        is_other = Path(folder, ".git").exists() and not os.path.samefile(folder, repo.root)
        if is_other and (problem := hook_problem(Repo.open(folder))):
            yield VerdictError(f"in {folder}, {problem.cause}", f"git verdict init --repo {shlex.quote(folder)}")


def _silenced_hooks(repo: Repo) -> Problems:
    folder, earlier = hooks_folder(repo), earlier_folder(repo)
    if folder != Path(repo.root, SHARED_HOOKS) or not is_shim(folder / "commit-msg"):
        return
    for name in hooks_in(earlier):
        running = kept_path(folder / name) if is_shim(folder / name) else folder / name
        if not running.exists() and not is_forwarder(earlier / name):
            yield VerdictError(
                f"{earlier / name} does not run, as git looks in {SHARED_HOOKS}", "git verdict init --shared"
            )


def _server_hook(repo: Repo) -> Problems:
    hook = hooks_folder(repo) / "pre-receive"
    if not is_shim(hook) or not os.access(hook, os.X_OK):
        yield VerdictError(f"pushes are not verified: {hook} is not in force", "git verdict init --server")
    default = repo.text("symbolic-ref", "HEAD")
    if not has_policy(repo, "HEAD"):
        yield VerdictError(
            f"pushes are not verified: the default branch, {default}, has no {POLICY_FILE}",
            "push the policy to it, or name the right branch: git symbolic-ref HEAD refs/heads/BRANCH",
        )


def _verdicts(repo: Repo) -> Problems:
    signing_key(repo)
    for path, problem in VerdictIndex(repo).problems():
        yield VerdictError(f"the verdict {path} {problem}", f"git log {REVIEW_NOTES} -- {shlex.quote(path)}")


def _unsent_verdicts(repo: Repo) -> Problems:
    if not (sound_policy(repo, repo.resolve("HEAD")).by_branch and default_remote(repo)):
        return
    manager = find_manager(repo)
    if not (is_shim(hooks_folder(repo) / "pre-push") or (manager and manager.runs_gate("pre-push"))):
        yield VerdictError("git push does not send this clone's verdicts", "git verdict init --branches")


def _decisions(repo: Repo) -> Problems:
    yield from decision_problems(repo)
    if repo.has_work_tree and missing_fetch_refspecs(repo) and Ledger(repo).ids:
        yield VerdictError("git pull does not bring new decisions into this clone", "git verdict init")
