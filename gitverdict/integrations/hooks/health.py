"""Whether git would really run our check on a commit."""

import os
import re
import shlex
from pathlib import Path

from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.folders import hides_global_hook, hooks_folder
from gitverdict.integrations.hooks.scripts import HUSKY, LEFTHOOK, PRE_COMMIT, author_of
from gitverdict.policy.hook_lines import SHIM_MARK, read_hook
from gitverdict.policy.hook_text import code_of, has_gate_lines, runs_our_hook

# How a script or a setting of the user's own would start each manager.
_STARTS = {LEFTHOOK: r"lefthook\W+run\W+commit-msg", PRE_COMMIT: r"hook-impl.*--hook-type\W+commit-msg"}


def hook_problem(repo: Repo) -> VerdictError | None:
    problem = _file_problem(repo, Path(repo.hooks_dir, "commit-msg"))
    if not problem or any(_runs_gate(repo, command) for command in _configured_hooks(repo)):
        return None
    if hides_global_hook(repo):
        hidden = "; this repository's own core.hooksPath hides the machine's hook (init --global)"
        return VerdictError(problem.cause + hidden, problem.next_step)
    return problem


def _file_problem(repo: Repo, hook: Path) -> VerdictError | None:
    content = read_hook(str(hook))
    if not content:
        setting = repo.settings.get("core.hooksPath")
        cause = f"there is no hook at {hook}" + (f" (core.hooksPath is {setting})" if setting else "")
        return VerdictError(f"the gates are off: {cause}", "git verdict init")
    if not os.access(hook, os.X_OK):
        return VerdictError(f"the gates are off: {hook} is not executable", f"chmod +x {shlex.quote(str(hook))}")
    if content.partition(b"\n")[0].endswith(b"\r"):
        mend = "git verdict init" if SHIM_MARK in content else rf"perl -pi -e 's/\r$//' {shlex.quote(str(hook))}"
        return VerdictError(f"the gates are off: {hook} has CRLF line ends, so it cannot start", mend)
    author = author_of(hook)
    script = hook.parent.parent / hook.name if author == HUSKY else hook
    if _runs_gate(repo, os.fsdecode(read_hook(str(script))), stops_on_error=author == HUSKY):
        return None
    # pre-commit moves the hook that it finds aside, and keeps running it.
    if author == PRE_COMMIT and not hook.suffix and not _file_problem(repo, hook.with_suffix(".legacy")):
        return None
    whose = f"{author}'s, which is not set to run" if author else "another program's, and does not call"
    return VerdictError(f"the gates are off: {hook} is {whose} gitverdict", "git verdict init")


def _runs_gate(repo: Repo, script: str, *, stops_on_error: bool = False) -> bool:
    # husky 8's first line starts the script again under `sh -e`.
    stops_on_error = stops_on_error or "/husky.sh" in script
    if SHIM_MARK.decode() in script or has_gate_lines(script):
        return True
    if runs_our_hook(script, "commit-msg", stops_on_error=stops_on_error):
        return True
    started = [name for name, pattern in _STARTS.items() if re.search(pattern, code_of(script))]
    if not started:
        return False
    # Reading YAML is slow to start, and most repositories never need it.
    from gitverdict.integrations.hooks.managers import managers

    return any(managers(repo, hooks_folder(repo))[name].runs_gate("commit-msg") for name in started)


def _configured_hooks(repo: Repo) -> list[str]:
    """The text of each enabled `hook.NAME.command`. A git too old to run them cannot list them either."""
    names = os.fsdecode(repo.attempt("hook", "list", "-z", "commit-msg").out).split("\0")
    # Git puts a word before a disabled hook's name, so that it matches no setting.
    commands = filter(None, (repo.settings.get(f"hook.{name}.command") for name in names))
    scripts = ((command, os.path.join(repo.root, os.path.expanduser(command.strip("'\"")))) for command in commands)
    return [os.fsdecode(read_hook(path)) if os.access(path, os.X_OK) else command for command, path in scripts]
