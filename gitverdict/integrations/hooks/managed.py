"""Installing through a hook manager, whose own next install would displace a hook of ours."""

import os
import shlex
import sys
from pathlib import Path

from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.folders import hooks_folder, install_here
from gitverdict.integrations.hooks.managers import SHEBANG, Manager, managers
from gitverdict.integrations.hooks.marked_lines import Lines
from gitverdict.integrations.hooks.scripts import (
    HUSKY,
    author_of,
    is_shim,
    kept_path,
    remove_hook,
    restore_managers_hook,
)

# Git tries an alias only when PATH lacks the command, as a GUI client's does.
_ALIAS = "alias.agent-verdict"
_START = "from gitverdict.cli.main import agent_verdict; raise SystemExit(agent_verdict())"


def find_manager(repo: Repo) -> Manager | None:
    folder = hooks_folder(repo)
    installed = {author_of(path) for path in folder.glob("*-*")}
    # lefthook and pre-commit refuse to install while core.hooksPath is set; husky overwrites it.
    possible = [
        manager
        for name, manager in managers(repo, folder).items()
        if (name in installed or name == HUSKY or not repo.settings.get("core.hooksPath")) and manager.is_configured()
    ]
    in_charge = author_of(folder / "commit-msg") or author_of(kept_path(folder / "commit-msg"))
    return min(possible, key=lambda manager: (manager.name != in_charge, manager.name not in installed), default=None)


def install_managed(repo: Repo, manager: Manager, *, pre_push: bool) -> list[str]:
    folder = manager.folder
    # A pre-push hook of ours that took the manager's place needs mending too.
    hooks = ["commit-msg", "pre-push"] if pre_push or author_of(kept_path(folder / "pre-push")) else ["commit-msg"]
    taken = list(filter(manager.takes, hooks))
    done = _add_entries(manager, taken)
    if folder.name == "_" and not folder.exists():
        # A new worktree lacks husky's folder, which must stay out of commits as husky's own does.
        folder.mkdir()
        (folder / ".gitignore").write_text("*")
    for name in hooks:
        hook = folder / name
        done += restore_managers_hook(hook)
        if name in taken and author_of(hook) == manager.name:
            done += remove_hook(folder, name) + _make_executable(hook)
        elif hook == manager.file(name) and not is_shim(hook):
            done += _make_executable(hook)
        else:
            # Until the manager installs this hook, ours stands in.
            done += install_here(repo, name)
    if _START in (repo.settings.get(_ALIAS) or _START):
        repo.git("config", "--local", _ALIAS, "!" + shlex.join([sys.executable, "-P", "-c", _START]))
    return done


def _add_entries(manager: Manager, hooks: list[str]) -> list[str]:
    """All of them or none."""
    drafts: dict[Path, Lines] = {}
    for hook in (hook for hook in hooks if not manager.runs_gate(hook)):
        path = manager.file(hook)
        try:
            if path.exists() and not os.access(path, os.W_OK):
                raise ValueError("it is read-only")
            draft = drafts.setdefault(path, Lines(path))
            manager.add(hook, draft)
            if not manager.runs_gate(hook, draft):
                raise ValueError(f"it is broken, or its other settings would keep {manager.name} from running our hook")
        except ValueError as error:
            entry = "\n".join(manager.entry(hook))
            raise VerdictError(
                f"cannot edit {path}, so nothing was changed: {error}. It needs this, in its own syntax:\n{entry}",
                f"correct {path} or add that by hand, then run this command again",
            ) from None
    for path, draft in drafts.items():
        is_new = not path.exists()
        draft.save()
        if is_new:
            path.chmod(0o755)
    return [f"added our hook to {path}, which {manager.name} runs" for path in drafts]


def _make_executable(hook: Path) -> list[str]:
    if os.access(hook, os.X_OK):
        return []
    hook.chmod(hook.stat().st_mode | 0o111)
    return [f"made {hook} executable"]


def uninstall_managed(repo: Repo) -> list[str]:
    done = []
    folder = hooks_folder(repo)
    for manager in managers(repo, folder).values():
        for path in filter(Path.exists, manager.files()):
            done += _remove_entries(path)
        if manager.is_configured() and manager.runs_gate("commit-msg") and not is_shim(manager.file("commit-msg")):
            done.append(f"left our hook's line in {manager.file('commit-msg')}, which init did not write")
    if _START in (repo.settings.get(_ALIAS) or ""):
        repo.attempt("config", "--local", "--unset", _ALIAS)
    return done + restore_managers_hook(folder / "commit-msg") + restore_managers_hook(folder / "pre-push")


def _remove_entries(path: Path) -> list[str]:
    if b"for gitverdict" not in path.read_bytes():
        return []
    is_yaml = path.suffix in (".yml", ".yaml")
    try:
        draft = Lines(path)
        draft.remove_ours(is_yaml=is_yaml)
        if is_yaml:
            draft.node()
    except ValueError:
        raise VerdictError(
            f"cannot take our hook out of {path} without breaking it",
            "delete what is marked 'for gitverdict' there, then run this command again",
        ) from None
    if not draft.save():
        return []
    if draft.text == SHEBANG + "\n":
        path.unlink()
    return [f"took our hook out of {path}"]
