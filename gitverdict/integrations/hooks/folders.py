"""The three places for the hook: where git already looks, a tracked folder, or one for the whole machine."""

import os
from pathlib import Path

from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.scripts import (
    LOCATION,
    install_forwarder,
    install_hook,
    is_forwarder,
    is_shim,
    kept_path,
    remove_hook,
    restore_managers_hook,
)
from gitverdict.policy.policy import SHARED_HOOKS
from gitverdict.settings.table import EARLIER_HOOKS, REPLACED_HOOKS
from gitverdict.system.folders import config_folder

OUR_HOOKS = ("commit-msg", "pre-push", "pre-receive")
_LFS_HOOKS = ("pre-push", "post-checkout", "post-commit", "post-merge")
# All but push-to-checkout and proc-receive, whose mere presence changes what git does.
_FORWARDABLE = (
    *_LFS_HOOKS,
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg"),
    *("commit-msg", "pre-rebase", "post-rewrite", "pre-auto-gc", "reference-transaction", "post-index-change"),
    *("pre-receive", "update", "post-receive", "post-update", "sendemail-validate"),
    *("p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit"),
)
_HOOKS_PATH = "core.hooksPath"
_ATTRIBUTES = "# A carriage return would break a hook's first line.\n* text eol=lf\n"


def hooks_folder(repo: Repo) -> Path:
    return Path(repo.git_path("hooks"))


def is_in_work_tree(repo: Repo, folder: Path) -> bool:
    return repo.has_work_tree and folder.is_relative_to(repo.root) and not folder.is_relative_to(repo.common_dir)


def hooks_in(folder: Path) -> list[str]:
    return [name for name in _FORWARDABLE if os.access(folder / name, os.X_OK)]


def _setting(repo: Repo, scope: str, key: str) -> str | None:
    done = repo.attempt("config", scope, "--includes", "--get", key)
    return None if done.code else os.fsdecode(done.out).removesuffix("\n")


def _record_location(repo: Repo) -> None:
    for key, value in LOCATION.items():
        repo.git("config", "--local", key, value)


def install_here(repo: Repo, name: str = "commit-msg") -> list[str]:
    folder = hooks_folder(repo)
    if folder.exists() and not folder.is_dir():
        raise VerdictError(
            f"{_HOOKS_PATH} is {folder}, which switches all hooks off", f"git config --unset {_HOOKS_PATH}"
        )
    tracked = is_in_work_tree(repo, folder)
    if tracked:
        _record_location(repo)
    # A forwarder of ours is kept like any other hook.
    return restore_managers_hook(folder / name) + install_hook(folder, name, tracked=tracked)


def install_shared(repo: Repo) -> list[str]:
    folder, earlier = Path(repo.root, SHARED_HOOKS), hooks_folder(repo)
    done = []
    if earlier == folder:
        earlier = earlier_folder(repo)
    else:
        clashes = [name for name in hooks_in(earlier) if _is_foreign(folder / name) and not is_shim(earlier / name)]
        if clashes:
            raise VerdictError(
                f"{SHARED_HOOKS} and {earlier} both hold {', '.join(clashes)}, and only one could run",
                "merge those hooks by hand, or install without --shared: git verdict init",
            )
        if earlier.is_relative_to(repo.common_dir):
            done += remove_hook(earlier, "commit-msg")
        if configured := repo.settings.get(_HOOKS_PATH):
            repo.git("config", "--local", EARLIER_HOOKS.key, configured)
        repo.git("config", "--local", REPLACED_HOOKS.key, _setting(repo, "--local", _HOOKS_PATH) or "")
    names = [name for name in hooks_in(earlier) if not is_forwarder(earlier / name) or name in hooks_in(_own(repo))]
    names += _LFS_HOOKS if Path(repo.common_dir, "lfs").is_dir() else ()
    done += _forward(folder, names, to_earlier_folder=True) + install_hook(folder, "commit-msg", tracked=True)
    if not (folder / ".gitattributes").exists():
        (folder / ".gitattributes").write_text(_ATTRIBUTES)
    _record_location(repo)
    if hooks_folder(repo) != folder:
        repo.git("config", "--local", _HOOKS_PATH, SHARED_HOOKS)
        done.append(f"set {_HOOKS_PATH} to {SHARED_HOOKS}")
    return done


def _own(repo: Repo) -> Path:
    return Path(repo.common_dir, "hooks")


def earlier_folder(repo: Repo) -> Path:
    """Where git looked for hooks before `core.hooksPath` was set."""
    recorded = EARLIER_HOOKS.read(repo.settings)
    return Path(repo.root, os.path.expanduser(recorded)) if recorded else _own(repo)


def _is_foreign(path: Path) -> bool:
    return os.path.lexists(path) and not is_shim(path) and not is_forwarder(path)


def _forward(folder: Path, names: list[str], *, to_earlier_folder: bool) -> list[str]:
    done = []
    for name in dict.fromkeys(names):
        place = kept_path(folder / name) if name == "commit-msg" or is_shim(folder / name) else folder / name
        if not _is_foreign(place) and not _is_foreign(folder / name):
            done += install_forwarder(place, to_earlier_folder=to_earlier_folder)
    return [f"the hooks that were in force still run, through forwarders in {folder}"] if done else []


def _machine_folder(user: Repo) -> tuple[Path, bool]:
    """The machine's hooks folder, and whether it is our own."""
    ours = Path(config_folder(), "hooks")
    configured = _setting(user, "--global", _HOOKS_PATH) or _setting(user, "--system", _HOOKS_PATH)
    folder = Path(os.path.expanduser(configured)) if configured else ours
    if not folder.is_absolute():
        raise VerdictError(
            f"the machine's {_HOOKS_PATH} is {folder}, a different folder in each repository",
            "install in each repository instead: git verdict init",
        )
    return folder, folder == ours


def install_global() -> list[str]:
    user = Repo()
    folder, is_ours = _machine_folder(user)
    done = _forward(folder, list(_FORWARDABLE), to_earlier_folder=False) if is_ours else []
    done += install_hook(folder, "commit-msg")
    if is_ours and not _setting(user, "--global", _HOOKS_PATH):
        user.git("config", "--global", _HOOKS_PATH, str(folder))
        done.append(f"set the global {_HOOKS_PATH} to {folder}")
    return done


def hides_global_hook(repo: Repo) -> bool:
    """Whether the machine has our hook, and this repository's own core.hooksPath leads git past it."""
    hidden = [Path(repo.root, os.path.expanduser(value)) for value in repo.settings.get_all(_HOOKS_PATH)[:-1]]
    return any(is_shim(folder / "commit-msg") and folder != hooks_folder(repo) for folder in hidden)


def uninstall_global() -> list[str]:
    user = Repo()
    folder, is_ours = _machine_folder(user)
    done = _clear(folder)
    if is_ours and not folder.exists() and _setting(user, "--global", _HOOKS_PATH):
        user.git("config", "--global", "--unset", _HOOKS_PATH)
        done.append(f"unset the global {_HOOKS_PATH}")
    return done


def uninstall_here(repo: Repo) -> list[str]:
    folder = hooks_folder(repo)
    # Empty where the repository had no value of its own, and None where we changed nothing.
    replaced = _setting(repo, "--local", REPLACED_HOOKS.key)
    done = []
    if replaced is not None and folder == Path(repo.root, SHARED_HOOKS):
        repo.git("config", "--local", *([_HOOKS_PATH, replaced] if replaced else ["--unset", _HOOKS_PATH]))
        done.append(f"put {_HOOKS_PATH} back as it was")
        if repo.git("ls-files", "--", f"{SHARED_HOOKS}/commit-msg"):
            done.append(f"left {SHARED_HOOKS}, which is committed")
        else:
            done += _clear(folder)
    elif _is_machine_wide(repo, folder):
        done.append(
            "left the machine's hook, which still applies here; to remove it: git verdict init --global --uninstall"
        )
    else:
        done += _clear(folder)
    for key in (REPLACED_HOOKS.key, EARLIER_HOOKS.key, *LOCATION):
        repo.attempt("config", "--local", "--unset", key)
    return done + remove_hook(_own(repo), *OUR_HOOKS)


def _is_machine_wide(repo: Repo, folder: Path) -> bool:
    is_inherited = repo.settings.get(_HOOKS_PATH) and _setting(repo, "--local", _HOOKS_PATH) is None
    return bool(is_inherited) and not folder.is_relative_to(repo.root) and is_shim(folder / "commit-msg")


def _clear(folder: Path) -> list[str]:
    done = remove_hook(folder, *OUR_HOOKS)
    forwarders = [folder / name for name in _FORWARDABLE if is_forwarder(folder / name)]
    for forwarder in forwarders:
        forwarder.unlink()
    attributes = folder / ".gitattributes"
    if attributes.is_file() and attributes.read_text() == _ATTRIBUTES:
        attributes.unlink()
    may_be_ours = folder.name in (SHARED_HOOKS, "hooks") and not (folder.parent / "HEAD").exists()
    if done and may_be_ours and not os.listdir(folder):
        folder.rmdir()
        return [f"removed {folder}"]
    return done
