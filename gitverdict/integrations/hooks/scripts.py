"""Writing our hook scripts into a folder, around whatever is there."""

import itertools
import os
import re
import shlex
import sys
from pathlib import Path

import gitverdict
from gitverdict.errors import VerdictError
from gitverdict.integrations.hooks.stubs import PRE_COMMIT, author_of
from gitverdict.policy.hook_lines import KEPT_SUFFIX, SHIM_MARK, read_hook
from gitverdict.policy.hook_text import runs_our_hook
from gitverdict.settings.table import EARLIER_HOOKS, PACKAGE, PYTHON
from gitverdict.system.files import replace_file
from gitverdict.system.folders import shipped_folder

FORWARDER_MARK = b"# gitverdict forwarder"
# Settings through which a tracked hook, which cannot name one machine's paths, finds this installation.
LOCATION = {PYTHON.key: sys.executable, PACKAGE.key: str(Path(gitverdict.__file__).parent.parent)}

_SHELL = re.compile(rb"#! *((?:/usr/bin/env +|\S*/)(?:ba|da|k)?sh(?: +-[a-z]+)?) *\n")
_FINDS_ITS_FILE = re.compile(rb"BASH_SOURCE|readlink|realpath|\$0\"? +\"?\$@")
_USES_ITS_NAME = re.compile(rb"(?i)basename\W+(?:\$\{?0|\$PROGRAM_NAME|sys\.argv|__file__|BASH_SOURCE)|\$\{0##")


def is_shim(path: Path) -> bool:
    return SHIM_MARK in read_hook(str(path))


def recorded_location(shim: Path) -> list[str]:
    """The Python and the package folder that are written into an untracked hook of ours."""
    words = shlex.shlex("python=" + os.fsdecode(read_hook(str(shim))).partition("\npython=")[2], posix=True)
    words.whitespace_split = True
    return [word.partition("=")[2] for word in itertools.islice(words, 2)]


def is_forwarder(path: Path) -> bool:
    return FORWARDER_MARK in read_hook(str(path))


def kept_path(hook: Path) -> Path:
    return hook.with_suffix(KEPT_SUFFIX)


def install_hook(folder: Path, name: str, *, tracked: bool = False) -> list[str]:
    """Put the shipped hook `name` in `folder`, keeping a hook that is there. Returns what changed."""
    hook = folder / name
    if author_of(hook) == PRE_COMMIT:
        # pre-commit runs this file, and would move ours there anyway.
        hook = hook.with_suffix(".legacy")
    kept = kept_path(hook)
    is_foreign = os.path.lexists(hook) and not is_shim(hook)
    try:
        shell = _shell_that_keeps_its_name(hook if is_foreign else kept, name)
    except VerdictError:
        if is_foreign and runs_our_hook(os.fsdecode(read_hook(str(hook))), name):
            return []
        raise
    done = []
    if is_foreign:
        if os.path.lexists(kept):
            spares = (kept.with_name(f"{kept.name}.{number}") for number in itertools.count(1))
            kept.rename(next(spare for spare in spares if not os.path.lexists(spare)))
        hook.rename(kept)
        done.append(f"kept the earlier {name} hook, which still runs first, as {kept}")
    python, package = (f"$(git config {key})" if tracked else shlex.quote(value) for key, value in LOCATION.items())
    values = {"python= package=": f"python={python} package={package}", "kept_shell=": f"kept_shell='{shell}'"}
    return done + _write_script(hook, name, values | {"name=pre-receive": f"name={name}"})


def install_forwarder(path: Path, *, to_earlier_folder: bool) -> list[str]:
    values = {"earlier=": f"earlier=$(git config --type=path {EARLIER_HOOKS.key})"} if to_earlier_folder else {}
    return _write_script(path, "forward", values)


def remove_hook(folder: Path, name: str) -> list[str]:
    """Take ours out and put back the one it kept. Another program's hook stays."""
    # pre-commit and lefthook move the hook that they find aside, under these endings.
    return [line for ending in ("", ".legacy", ".old") for line in _remove_shim(folder / (name + ending))]


def restore_managers_hook(hook: Path) -> list[str]:
    """A manager's hook must not stay behind ours: its next install erases ours, or makes the two call each other."""
    kept = kept_path(hook)
    if author_of(kept) and is_shim(hook):
        return _remove_shim(hook)
    if author_of(kept) and author_of(hook):
        kept.unlink()
        return [f"removed the spare {kept}"]
    return []


def _remove_shim(hook: Path) -> list[str]:
    kept = kept_path(hook)
    if not is_shim(hook):
        return []
    hook.unlink()
    if not os.path.lexists(kept):
        return [f"removed {hook}"]
    kept.rename(hook)
    return [f"put the earlier hook back at {hook}"]


def _shell_that_keeps_its_name(kept: Path, name: str) -> str:
    """Many hooks, husky's among them, act on their own file name. A shell can run one under its old name."""
    content = read_hook(str(kept))
    shell = _SHELL.match(content if content.startswith(b"#!") else b"#!/bin/sh\n")
    if content and shell and b"\0" not in content and not _FINDS_ITS_FILE.search(content):
        return shell[1].decode()
    if _USES_ITS_NAME.search(content):
        raise VerdictError(
            f"{kept} acts on its own file name, so it cannot be kept under another; nothing was installed",
            f'have it run this line: git agent-verdict hook {name} "$@" || exit',
        )
    return ""


def _write_script(path: Path, shipped: str, values: dict[str, str]) -> list[str]:
    """`values` replaces whole lines of the shipped script."""
    lines = Path(shipped_folder("hooks"), shipped).read_text().split("\n")
    content = os.fsencode("\n".join(values.get(line, line) for line in lines))
    if read_hook(str(path)) == content and os.access(path, os.X_OK):
        return []
    replace_file(path, content, 0o755)
    return [f"wrote {path}"]
