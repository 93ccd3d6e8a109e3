"""Whether git would really run our check on a commit."""

import os
import shlex
from pathlib import Path

from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.review.hook_lines import SHIM_MARK, read_hook

# For each hook manager, a word in the hook that it writes, and the files in which it would name us.
_MANAGERS = {
    b"pre-commit": (".pre-commit-config.yaml",),
    b"lefthook": ("lefthook.yml", "lefthook.yaml", ".lefthook.yml", "lefthook-local.yml", "lefthook.toml"),
    b'/h"': (".husky/commit-msg",),
}


def _calls_us(script: bytes) -> bool:
    lines = (line.strip() for line in script.split(b"\n"))
    return any(b"agent-verdict" in line or b"gitverdict" in line for line in lines if not line.startswith(b"#"))


def hook_problem(repo: Repo) -> VerdictError | None:
    hook = Path(repo.git_path("hooks"), "commit-msg")
    content = read_hook(str(hook))
    if not content:
        setting = repo.settings.get("core.hooksPath")
        cause = f"there is no hook at {hook}" + (f" (core.hooksPath is {setting})" if setting else "")
        return VerdictError(f"the gate is off: {cause}", "git verdict init")
    if not os.access(hook, os.X_OK):
        return VerdictError(f"the gate is off: {hook} is not executable", f"chmod +x {shlex.quote(str(hook))}")
    if content.partition(b"\n")[0].endswith(b"\r"):
        return VerdictError(f"the gate is broken: {hook} has CRLF line ends, so it cannot start", "git verdict init")
    if SHIM_MARK in content or _calls_us(content):
        return None
    configs = [Path(repo.root, name) for word, names in _MANAGERS.items() if word in content for name in names]
    # pre-commit moves the hook that it finds aside, and keeps running it.
    configs += [hook.with_suffix(".legacy")] if b"pre-commit" in content else []
    if any(_calls_us(read_hook(str(config))) for config in configs):
        return None
    return VerdictError(
        f"the gate is off: {hook} is another program's, and does not call gitverdict", "git verdict init"
    )
