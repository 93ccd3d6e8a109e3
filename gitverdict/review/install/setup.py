"""`git verdict init` in one repository: the hook, the policy file and the fetch refspecs."""

from dataclasses import dataclass
from pathlib import Path

from gitverdict.errors import VerdictError
from gitverdict.git.pathspecs import typed_paths
from gitverdict.git.policy_file import POLICY_FILE, has_policy
from gitverdict.git.repo import Repo
from gitverdict.git.sync import add_fetch_refspecs, remove_fetch_refspecs
from gitverdict.review.gate import Gate
from gitverdict.review.hook_lines import declares_gates, policy_from_hook
from gitverdict.review.install.folders import (
    hooks_folder,
    install_here,
    install_shared,
    is_in_work_tree,
    uninstall_here,
)
from gitverdict.review.policy import parse_policy

_HEADER = "# The review policy, read from HEAD. All the keys: git agent-verdict --repo-setup-guide\n"
DEFAULT_POLICY = _HEADER + '[gate "integrity"]\n    check = all\n'
_QUOTING = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"})


@dataclass(frozen=True)
class Installed:
    changes: list[str]
    next_step: str


def install(repo: Repo, *, shared: bool = False, from_hook: bool = False) -> Installed:
    if not repo.has_work_tree:
        raise VerdictError(
            "this repository has no work tree, so no commits are made in it", "git verdict init --server"
        )
    policy_file = Path(repo.root, POLICY_FILE)
    is_new = not policy_file.exists() and not has_policy(repo, "HEAD")
    # A default policy would take the place of gates that the hook declares.
    declared = policy_from_hook(repo) if from_hook or (is_new and declares_gates(repo)) else None
    if from_hook and not declared:
        raise VerdictError("the commit-msg hook declares no gates", "git verdict init")
    changes = install_shared(repo) if shared else install_here(repo)
    if declared:
        changes += _append_gates(repo, policy_file, declared.gates)
    elif is_new:
        policy_file.write_text(DEFAULT_POLICY)
        changes.append(f"wrote {POLICY_FILE}, with the offline checks as its one gate")
    add_fetch_refspecs(repo)
    return Installed(changes, _next_step(repo))


def uninstall(repo: Repo) -> Installed:
    changes = uninstall_here(repo)
    remove_fetch_refspecs(repo)
    return Installed(
        changes, f"{POLICY_FILE}, the trailers and the records stay; to gate commits again: git verdict init"
    )


def _append_gates(repo: Repo, policy_file: Path, gates: list[Gate]) -> list[str]:
    content, present = _HEADER.encode(), set()
    if policy_file.exists():
        content = policy_file.read_bytes()
        present = {gate.name.lower() for gate in parse_policy(repo, content).gates}
    added = [gate for gate in gates if gate.name.lower() not in present]
    if not added:
        return []
    lines = []
    for gate in added:
        lines.append(f'[gate "{gate.name}"]')
        lines += [f'    {key} = "{value.translate(_QUOTING)}"' for key in gate.definition for value in gate.values(key)]
    policy_file.write_bytes(content.rstrip() + "\n".join(["", *lines, ""]).encode(errors="surrogateescape"))
    names = ", ".join(gate.name for gate in added)
    return [f"wrote the hook's gates ({names}) to {POLICY_FILE}; once it is committed, their lines can be deleted"]


def _next_step(repo: Repo) -> str:
    folder = hooks_folder(repo)
    paths = [POLICY_FILE]
    if is_in_work_tree(repo, folder):
        paths.append(str(folder.relative_to(repo.root)))
    pending = [path for path in paths if repo.git("status", "--porcelain", "--untracked-files=normal", "--", path)]
    if not pending:
        return 'git add FILES && git agent-verdict attest --intent "what it does" --commit'
    named = typed_paths(repo, pending)
    skip_hook = " --no-verify" if has_policy(repo, "HEAD") or declares_gates(repo) else ""
    return f"git add {named} && git commit{skip_hook} -m 'Add the review policy' {named}  (the gate is on from then)"
