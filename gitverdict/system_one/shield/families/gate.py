"""What would switch off the commit gate, loosen the shield or erase the records."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from gitverdict.system_one.shield.calls import Call, Effects, Hit, Options

PATTERNS = {
    "gate.uninstall": """
        pre-commit|pre_commit|prek|lefthook|husky|simple-git-hooks uninstall
        overcommit --uninstall|-u
    """,
    "gate.skip-hooks": """
        npm|yarn|pnpm|lerna version --no-commit-hooks
        cz|gt|jj|hub|git-cz --no-verify
    """,
}

_GIT_FOLDER = r"(?:\.git|git[-_](?:common[-_])?dir)(?:/modules/[^/]+)?"
_GUARDED_FILES = {
    "gate.edit-hook": rf"(?:{_GIT_FOLDER}/hooks|\.githooks|\.husky|git-path,hooks|hookspath|gitverdict/hooks)(?:/|$)",
    "gate.settings": rf"(?:{_GIT_FOLDER}/config(?:\.worktree)?|(?:^|/)\.gitconfig|/git/config|/etc/gitconfig)$",
    "gate.records": rf"{_GIT_FOLDER}/refs/(?:tags/verdict|notes/?$|notes/(?:agent-)?verdict)",
}
_RECORD_REFS = r"(?:^|[,:+]|tags/)verdict/|(?:^|notes/)(?:agent-)?verdict$|refs/notes/\*"

# Variables that switch off a hook manager: the values that do it, or None for any.
_SWITCHES = {
    "HUSKY": ("0",),
    "LEFTHOOK": ("0", "false"),
    "HK": ("0",),
    "GIT_CONFIG_GLOBAL": None,
    **dict.fromkeys(("SKIP", "PREK_SKIP", "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "OVERCOMMIT_DISABLE")),
    **dict.fromkeys(("SKIP_SIMPLE_GIT_HOOKS", "SKIP_HOOKS", "NO_VERIFY", "HK_SKIP_HOOK", "HK_SKIP_STEPS")),
}
RUNS_HOOKS = ("commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert", "agent-verdict")


def changed(paths: Iterable[str]) -> Iterator[Hit]:
    """For files that a command would write, move or delete."""
    for path in paths:
        name = posixpath.normpath(path).lower()
        if ("git" in name or "husky" in name) and not name.endswith(".sample"):
            yield from (Hit(rule) for rule, pattern in _GUARDED_FILES.items() if re.search(pattern, name))


def refs_changed(refs: Iterable[str]) -> Iterator[Hit]:
    if any(re.search(_RECORD_REFS, ref) for ref in refs):
        yield Hit("gate.records")


def setting_changed(key: str) -> Iterator[Hit]:
    section = key.lower().partition(".")[0]
    if key.lower() in ("core.hookspath", "core") or section == "hook":
        yield Hit("gate.hooks-path")
    elif section in ("verdict", "agent-verdict", "include", "includeif"):
        yield Hit("gate.settings")


def overridden(call: Call, verb: str, settings: list[str]) -> Iterator[Hit]:
    """Settings and variables that hold for this one git command."""
    if verb not in (*RUNS_HOOKS, "verdict"):
        return
    variables = call.shell.variables
    settings = settings + [variables.get(f"GIT_CONFIG_KEY_{number}", "") for number in range(20)]
    for setting in settings + variables.get("GIT_CONFIG_PARAMETERS", "").replace("'", "").split():
        yield from setting_changed(setting.partition("=")[0])
    for name, values in _SWITCHES.items():
        if (value := variables.get(name)) and (values is None or value in values):
            yield Hit("gate.skip-hooks")


def own_command(call: Call, verb: str, args: list[str]) -> Effects:
    """`git verdict ...` and `git agent-verdict ...`."""
    command, *rest = Options(args, "--repo", stop_after=0).operands or [""]
    if command == "run":
        argv = rest[rest.index("--") + 1 :] if "--" in rest else Options(rest, stop_after=0).operands
        yield call.runs(argv[0]) if len(argv) == 1 else call.starts(argv)
    elif Options(rest, "--reason").has("-h --help"):
        return
    elif verb == "agent-verdict" and command == "waive":
        yield Hit("gate.waive")
    elif command in ("init", "integrate") and Options(rest).has("--uninstall --remove"):
        yield Hit("gate.uninstall")
