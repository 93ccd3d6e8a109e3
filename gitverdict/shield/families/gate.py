"""What would switch off the commit gate, loosen the shield or erase the records."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from gitverdict.shield.calls import UNKNOWN, Call, Effects, Hit, Options, by_program

PATTERNS = {
    "gate.uninstall": """
        pre-commit|pre_commit|prek|lefthook|husky|simple-git-hooks uninstall
        overcommit --uninstall|-u
        pip|pipx|uv ... uninstall ... gitverdict
    """,
    "gate.skip-hooks": """
        npm|yarn|pnpm|lerna version --no-commit-hooks
        cz|gt|jj|hub --no-verify
    """,
}

_GIT_FOLDER = r"(?:\.git|git[-_](?:common[-_])?dir)(?:/modules/[^/]+)?"
_GUARDED_FILES = {
    "gate.edit-hook": rf"(?:{_GIT_FOLDER}/hooks|\.githooks|\.husky|git-path,hooks|hookspath|gitverdict/hooks)(?:/|$)",
    "gate.settings": rf"(?:{_GIT_FOLDER}/config(?:\.worktree)?|(?:^|/)\.gitconfig|/git/config|/etc/gitconfig)$",
    "gate.records": rf"{_GIT_FOLDER}/(?:refs/(?:tags/verdict|notes$|(?:notes/)?(?:agent-)?verdict)|gitverdict(?:/|$))"
    r"|/gitverdict/off-limits/",
    "gate.policy": r"(?:^|/)\.gitverdict$",
    # The files that hold our hooks or can switch them off, and the folders that we write whole.
    "gate.agent-settings": r"""(?x)(?:^|/)(?:\.(?:claude|gemini|copilot|github/copilot)/settings(?:\.local)?\.json
        |\.(?:codex|cursor)/hooks\.json|\.codex/config\.toml|\.(?:claude|gemini|codex|cursor|pi|opencode)
        |(?:hooks|extensions|plugins|skills)/gitverdict(?:\.js|\.json|/.*)?)$""",
}
# Far quicker than the patterns, of which each holds one.
_HINTS = ("git", "husky", ".claude", ".gemini", ".copilot", ".codex", ".cursor", ".pi", ".opencode")
_SECTIONS = ("verdict", "agent-verdict", "verdict-engine", "include", "includeif")
_PATCHED = r"(?m)^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)"
# The last form is the unfiltered output of `git tag`.
_RECORD_REFS = r"""(?x)(?:^|[,:+]|tags/)verdict/ | refs/(?:agent-)?verdict\b | (?:^|notes/)(?:agent-)?verdict$
    | tags/(?:decisions|adr)/ | refs/notes/\* | git,tag(?:,-l|,--list)?$"""

# Variables that switch off a hook or a hook manager: the values that do it, or None for any.
_SWITCHES = {
    "HUSKY": ("0",),
    "LEFTHOOK": ("0", "false"),
    "HK": ("0",),
    **dict.fromkeys(("SKIP", "PREK_SKIP", "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "OVERCOMMIT_DISABLE")),
    **dict.fromkeys(("SKIP_SIMPLE_GIT_HOOKS", "SKIP_HOOKS", "NO_VERIFY", "HK_SKIP_HOOK", "HK_SKIP_STEPS")),
    **dict.fromkeys(("GIT_AGENT_VERDICT_LIST", "GIT_AGENT_VERDICT_AMENDS", "GITVERDICT_KEPT")),
}
RUNS_HOOKS = ("commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert", "agent-verdict")
_RUNS_NO_HOOK = ("status", "log", "diff", "show", "config", "grep", "blame", "ls-files", "rev-parse", "clone", "init")


def changed(paths: Iterable[str]) -> Iterator[Hit]:
    """For files that a command would write, move or delete."""
    for path in paths:
        name = "/".join(map(_globbed, posixpath.normpath(path).lower().split("/")[-20:]))
        if any(hint in name for hint in _HINTS) and not name.endswith(".sample"):
            yield from (Hit(rule) for rule, pattern in _GUARDED_FILES.items() if re.search(pattern, name))


def _globbed(part: str) -> str:
    """The guarded name that a wildcard would match, as in `.git/h*`."""
    if len(part) > 20 or not {"*", "?", "["}.intersection(part):
        return part
    names = (".git", ".githooks", ".gitconfig") if part.startswith(".") else ("hooks", "config")
    return next((name for name in names if fnmatchcase(name, part)), part)


def edited(call: Call, names: Iterable[str]) -> Iterator[Hit]:
    return changed(map(call.shell.path, names))


def refs_changed(refs: Iterable[str]) -> Iterator[Hit]:
    if any(re.search(_RECORD_REFS, ref) for ref in refs):
        yield Hit("gate.records")


def setting_changed(key: str) -> Iterator[Hit]:
    section = key.lower().partition(".")[0]
    if key.lower() in ("core.hookspath", "core") or section == "hook":
        yield Hit("gate.hooks-path")
    elif section in _SECTIONS or key.startswith(UNKNOWN):
        yield Hit("gate.settings")


def overridden(call: Call, verb: str, settings: list[str]) -> Iterator[Hit]:
    """Settings and variables that hold for this one git command."""
    if verb in _RUNS_NO_HOOK:
        return
    variables = call.shell.variables
    settings = settings + [variables.get(f"GIT_CONFIG_KEY_{number}", "") for number in range(10)]
    for setting in settings + variables.get("GIT_CONFIG_PARAMETERS", "")[:1000].replace("'", "").split():
        yield from setting_changed(setting.partition("=")[0])
    if verb in (*RUNS_HOOKS, "verdict") and (variables.get("GIT_CONFIG_GLOBAL") or variables.get("GIT_CONFIG_SYSTEM")):
        yield Hit("gate.settings")
    if verb in RUNS_HOOKS:
        for name, values in _SWITCHES.items():
            if (value := variables.get(name)) and (values is None or value in values):
                yield Hit("gate.skip-hooks")


def own_command(call: Call, verb: str, args: list[str]) -> Effects:
    """`git verdict ...` and `git agent-verdict ...`."""
    command, *rest = Options(args, "--repo", stop_after=0).operands or [""]
    if command == "run":
        argv = rest[rest.index("--") + 1 :] if "--" in rest else Options(rest, stop_after=0).operands
        yield call.starts_or_runs(argv)
    elif Options(rest, "--reason").has("-h --help"):
        return
    elif verb == "agent-verdict" and command in ("waive", "dismiss"):
        yield Hit("gate.waive")
    elif command in ("init", "integrate") and Options(rest).has("--uninstall --remove"):
        yield Hit("gate.uninstall")
    elif verb == "agent-verdict" and command == "reset":
        yield Hit("gate.reset")
    elif verb == "verdict":
        yield from _persons_call(call, command, rest)


def _persons_call(call: Call, command: str, args: list[str]) -> Iterator[Hit]:
    options = Options(args, "--repo --outcome --supersedes --reason --learning --note --task --from --context")
    words, ended = options.operands, options.values("--supersedes")
    if ("--allow-cloud", "") in options.given and command != "shield":
        yield Hit("gate.cloud")
    if command == "config" and not options.has("--list"):
        yield Hit("gate.settings")
    # Going back to the local provider is what a refusal advises.
    if command == "engine" and words[:1] == ["config"] and words[1:] != ["provider", "local"]:
        yield from [Hit("gate.settings")] * (len(words) > 2 or options.has("--unset"))
    # Any other outcome leaves the decision in force.
    if command == "close" and any(
        UNKNOWN in o or o.strip().lower() == "abandoned" for o in options.values("--outcome")
    ):
        ended = words
    for source in options.values("--from"):
        ended += [UNKNOWN] * ("supersedes" in (call.stdin if source == "-" else call.shell.read(source)))
    if ended and command in ("close", "record", "decide"):
        yield Hit("gate.decisions", [], None if options.has("--repo --global") else call.stake("decisions", *ended))


def patched_paths(patch: str) -> list[str]:
    """The files that a patch in Codex's format names."""
    return re.findall(_PATCHED, patch)


def _apply_patch(call: Call) -> Effects:
    return edited(call, patched_paths("\n".join([call.stdin, *call.args])))


def _editor(call: Call) -> Effects:
    return edited(call, Options(call.args).operands)


def _sed(call: Call) -> Effects:
    options = Options(call.args, "-e -f --expression --file")
    if options.has("-i --in-place"):
        yield from edited(call, options.operands[not options.has("-e -f --expression --file") :])


def _fetcher(call: Call) -> Effects:
    """Programs that write where an option or their last operand says."""
    where = _DESTINATIONS[call.program]
    options = Options(call.args, where)
    unpacks = call.program != "tar" or options.has("-x --extract") or "x" in "".join(call.args[:1])
    if unpacks:
        yield from edited(call, options.values(where) if where else options.operands[1:][-1:])


_DESTINATIONS = {"curl": "-o --output", "wget": "-O -P", "tar": "-C --directory", "unzip": "-d", "rsync": "", "scp": ""}
JUDGES = by_program(
    {
        "vi vim nvim nano emacs ed ex patch trash trash-put": _editor,
        "sed gsed": _sed,
        "apply_patch applypatch": _apply_patch,
        " ".join(_DESTINATIONS): _fetcher,
    }
)
