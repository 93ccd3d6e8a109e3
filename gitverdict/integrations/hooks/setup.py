"""`git verdict init` in one repository: the hook, the policy file and the fetch refspecs."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from gitverdict.decisions.refs import add_fetch_refspecs, remove_fetch_refspecs
from gitverdict.errors import VerdictError
from gitverdict.git.pathspecs import typed_paths
from gitverdict.git.repo import Repo
from gitverdict.integrations.forges.triggers import triggered_workflows
from gitverdict.integrations.hooks import folders
from gitverdict.integrations.hooks.health import hook_problem
from gitverdict.integrations.hooks.managed import find_manager, install_managed, uninstall_managed
from gitverdict.integrations.hooks.managers import Manager
from gitverdict.integrations.hooks.scripts import is_shim
from gitverdict.policy.gate import Gate
from gitverdict.policy.hook_lines import declares_gates, policy_from_hook
from gitverdict.policy.judging import sound_policy
from gitverdict.policy.policy import SHARED_HOOKS
from gitverdict.policy.reading import parse_policy
from gitverdict.settings.project import POLICY_FILE, has_policy

_HEADER = "# The review policy, read from HEAD. All the keys: git agent-verdict --repo-setup-guide\n"
DEFAULT_POLICY = _HEADER + '[gate "integrity"]\n    check = all\n'
_QUOTING = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"})


@dataclass(frozen=True)
class Installed:
    changes: list[str]
    next_step: str
    warnings: list[VerdictError] = field(default_factory=list)


def install(
    repo: Repo, *, shared: bool = False, from_hook: bool = False, pre_push: bool = False, branches: bool = False
) -> Installed:
    if not repo.has_work_tree:
        raise VerdictError(
            "this repository has no work tree, so no commits are made in it", "git verdict init --server"
        )
    policy_file = Path(repo.root, POLICY_FILE)
    is_new = not policy_file.exists() and not has_policy(repo, "HEAD")
    # A default policy would take the place of gates that the hook declares.
    declared = policy_from_hook(repo, every_line=True) if from_hook or (is_new and declares_gates(repo)) else None
    if from_hook and not declared:
        raise VerdictError("the commit-msg hook declares no gates", "git verdict init")
    if branches and not (is_new or policy_file.exists()):
        raise VerdictError(f"{POLICY_FILE} is not in the work tree", f"git restore {typed_paths(repo, [POLICY_FILE])}")
    is_upgrade = branches and (is_new or not parse_policy(repo, policy_file.read_bytes()).by_branch)
    pre_push = pre_push or branches
    # A manager's file is already what a team shares, and the manager would undo or refuse our core.hooksPath.
    manager = None if shared and is_shim(Path(repo.root, SHARED_HOOKS, "commit-msg")) else find_manager(repo)
    if manager:
        changes = install_managed(repo, manager, pre_push=pre_push)
    else:
        changes = folders.install_shared(repo) if shared else folders.install_here(repo)
        changes += folders.install_here(repo, "pre-push") if pre_push else []
    if declared:
        if names := ", ".join(gate.name for gate in append_gates(repo, declared.gates)):
            changes.append(
                f"wrote the hook's gates ({names}) to {POLICY_FILE}; once it is committed, their lines can be deleted"
            )
    elif is_new:
        policy_file.write_text(DEFAULT_POLICY)
        changes.append(f"wrote {POLICY_FILE}, with the offline checks as its one gate; it is in force once committed")
    if is_upgrade:
        for key, value in (("policy.version", "2"), ("policy.unit", "branch")):
            repo.git("config", "--file", str(policy_file), "--replace-all", key, value)
        changes.append(
            f"set unit = branch in {POLICY_FILE}: once it is committed, git commit runs the checks by itself"
        )
    add_fetch_refspecs(repo)
    return Installed(changes, commit_step(repo, manager), triggered_workflows(repo))


def install_global(folder: str | None) -> Installed:
    changes = folders.install_global()
    repo = None if Repo(folder or ".").attempt("rev-parse", "--git-dir").code else Repo.open(folder)
    if repo and repo.has_work_tree and folders.hides_global_hook(repo) and hook_problem(repo):
        changes.append(f"the gates are still off in {repo.root}, whose own core.hooksPath hides the machine's hook")
        return Installed(changes, f"git verdict init --repo {shlex.quote(repo.root)}")
    return Installed(changes, "give a repository its policy: git verdict init")


def uninstall(repo: Repo) -> Installed:
    changes = uninstall_managed(repo) + folders.uninstall_here(repo)
    remove_fetch_refspecs(repo)
    return Installed(
        changes, f"{POLICY_FILE}, the trailers and the records stay; to gate commits again: git verdict init"
    )


def gate_lines(gate: Gate) -> list[str]:
    def written(value: str) -> str:
        escaped = value.translate(_QUOTING)
        return f'"{escaped}"' if escaped != value.strip() or {"#", ";"}.intersection(value) else value

    keys = (f"    {key} = {written(value)}" for key in gate.definition for value in gate.values(key))
    return [f'[gate "{gate.name}"]', *keys]


def append_gates(repo: Repo, gates: list[Gate]) -> list[Gate]:
    """Add to the work tree's policy those whose names it lacks, and return them."""
    policy_file, content, present = Path(repo.root, POLICY_FILE), _HEADER.encode(), set()
    if policy_file.exists():
        content = policy_file.read_bytes()
        present = {gate.name.lower() for gate in parse_policy(repo, content).gates}
    added = [gate for gate in gates if gate.name.lower() not in present]
    if lines := [line for gate in added for line in gate_lines(gate)]:
        policy_file.write_bytes(content.rstrip() + "\n".join(["", *lines, ""]).encode(errors="surrogateescape"))
    return added


def commit_step(repo: Repo, manager: Manager | None) -> str:
    def uncommitted(*paths: Path) -> list[str]:
        inside = [str(path.relative_to(repo.root)) for path in paths if folders.is_in_work_tree(repo, path)]
        status = ("--literal-pathspecs", "status", "--porcelain", "--untracked-files=normal", "--")
        return [path for path in inside if repo.git(*status, path)]

    policy_file = Path(repo.root, POLICY_FILE)
    own = uncommitted(policy_file) if manager else uncommitted(policy_file, folders.hooks_folder(repo))
    managers = uncommitted(*manager.files()) if manager else []
    is_gated = has_policy(repo, "HEAD")
    if not is_gated:
        own, managers = own + managers, []
    steps = []
    if own:
        named = typed_paths(repo, own)
        skip_hook = " --no-verify" if is_gated or declares_gates(repo) else ""
        # Where there is a manager there is often commitlint, which wants a type.
        subject = f"{'Change' if is_gated else 'Add'} the review policy"
        subject = f"chore: {subject.lower()}" if manager else subject
        steps.append(f"git add {named} && git commit{skip_hook} -m '{subject}' {named}")
    if not managers:
        if not steps and sound_policy(repo, repo.resolve("HEAD")).by_branch:
            return "commit your work on a branch, then: git agent-verdict attest --branch --wait"
        return steps[0] if steps else 'git add FILES && git agent-verdict attest --intent "what it does" --commit'
    # A manager's file is not policy, so a commit of it without review would fail verify.
    steps.append(f"git add {typed_paths(repo, managers)}")
    if set(repo.fields("diff", "--cached", "--name-only", "-z")) - {*own, *managers}:
        return " && ".join(steps)  # it is then reviewed with the rest of what is staged
    return " && ".join([*steps, "git agent-verdict attest --intent 'chore: run the review gate in the hooks' --commit"])
