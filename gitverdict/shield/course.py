"""How far a line has moved things by the time it reaches a command, and so what a look at the folder is worth."""

import re

from gitverdict.shield.calls import Call, Options

UNTOUCHED = 0
SWITCHED = 1  # files may be gone, or be another commit's; no work was made or moved
WRITTEN = 2  # any file or ref may have changed
ADRIFT = 3  # work may have moved to another path, or the path itself is a guess

_READERS = """: [ [[ for case test true false echo printf export local set unset exit cd pwd ls cat head tail wc grep rg
    du df stat file tree which type date sleep diff cmp realpath basename dirname mkdir mktemp trap find"""
_GIT_READERS = "status log diff show grep blame rev-parse rev-list ls-files describe merge-base clean restore"
_REMOVERS = ("rm", "grm", "unlink", "rmdir", "rimraf")
_MOVERS = ("mv", "ln", "mount", "bindfs", "shopt", "setopt", "alias")
# These run the rest of their line here and now. Any other wrapper may change the folder, the user or the machine.
_STAYERS = ("sh", "bash", "zsh", "dash", "nice", "timeout", "trap", "git-verdict", "truncate")
# An array, an extended glob, or a variable that changes what a path or git means.
_BEYOND_US = r"[=@!?*+]\(|\+=|\b(?:GIT_\w+|HOME|CDPATH|GLOBIGNORE|IFS)="


def is_beyond_us(text: str) -> bool:
    return bool(re.search(_BEYOND_US, text))


def stays_here(call: Call) -> bool:
    """Whether the call's paths, and those of what it starts, mean what they would to the shell."""
    if call.program == "git":
        outer = Options(call.args, "-C", stop_after=0)
        is_plain = all(name in ("-C", "--no-pager") for name, _ in outer.given)
        verb, option, *_ = [*outer.operands, "", ""]
        return is_plain and verb not in ("submodule", "bisect", "rebase") and not option.startswith("--repo")
    if call.program == "find":
        is_read_whole = len(call.args) < 20 and sum(map(len, call.args)) < 190
        return is_read_whole and {"-execdir", "-okdir", "-L", "-H", "-follow"}.isdisjoint(call.args)
    if call.program == "npx":
        return call.args[:1] == ["rimraf"]
    return call.program in _REMOVERS or call.program in _STAYERS


def after(call: Call) -> int:
    """How far this call may move things."""
    if call.program == "git":
        return _after_git(*Options(call.args, "-C -c", stop_after=0).operands or ["status"])
    if call.program in _REMOVERS or "-delete" in call.args:
        return SWITCHED
    if not call.argv or call.program in _READERS.split():
        return UNTOUCHED
    words = " ".join([*call.args, call.stdin])
    return ADRIFT if call.program in _MOVERS or any(verb in words for verb in ("move", "rename", "link")) else WRITTEN


def _after_git(verb: str, *args: str) -> int:
    if verb in ("fetch", "pull"):
        prunes = any(arg in ("-p", "--prune") or ":" in arg for arg in args)
        return WRITTEN if prunes else SWITCHED if verb == "pull" else UNTOUCHED
    listing = (verb, *args) in (("stash", "list"), ("branch",), ("branch", "-a"), ("remote", "-v"))
    undoing = (verb, *args) in (("reset", "--hard"), ("reset", "--hard", "HEAD"), ("checkout", "."))
    if listing or undoing or verb in _GIT_READERS.split() or (verb, *args[:1]) == ("checkout", "--"):
        return UNTOUCHED
    if verb in ("checkout", "switch") and not Options(list(args)).has("-B -C --force-create"):
        return SWITCHED
    return ADRIFT if verb in ("mv", "clone", "init", "worktree", "submodule") else WRITTEN
