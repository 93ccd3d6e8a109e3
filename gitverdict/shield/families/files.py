"""Deleting and overwriting files, and their permissions."""

import posixpath
import re
from collections.abc import Iterator

from gitverdict.shield.calls import Call, Effects, Hit, Options, by_program
from gitverdict.shield.families import gate
from gitverdict.shield.families.disks import is_disk
from gitverdict.shield.temporary import FOLDERS

PATTERNS = {
    "files.remove-tree": """
        remove-item|ri|trash-empty
        rd|rmdir ... /s
        cmake -E rm|remove_directory
        hg purge|clean !-p|--print
        svn cleanup --remove-unversioned
        conda|mamba|micromamba env remove
        conda|mamba|micromamba remove --all
    """,
    "files.truncate": "clear-content *",
    "files.shred": "srm|wipe|scrub *",
    "files.sync-delete": """
        rsync --del|--delete*|--remove-source-files !-n|--list-only
        mirror --delete|-e !--dry-run
        rclone sync|bisync !-n
        robocopy ... /mir|/purge
    """,
    "files.backups": """
        restic|rustic forget|prune !-n
        borg|borgmatic delete|prune|rdelete|repo-delete !-n
        duplicity remove-*|cleanup --force
        tmutil delete*|thinlocalsnapshots
        timeshift --delete*
        tarsnap -d|--nuke
        pgbackrest expire|stanza-delete
        vssadmin delete
    """,
    "files.system": """
        crontab -r
        userdel|deluser|groupdel *
        gpg|gpg2 --delete-secret*
        journalctl --vacuum-*
    """,
    "git.discard": """
        hg revert !-n
        hg update|up|checkout -C|--clean
        svn revert
        jj restore|abandon
    """,
    "git.rewrite-history": """
        bfg
        hg strip|rollback
    """,
}

_PRECIOUS = r"""(?x)^/(?:etc|boot|bin|sbin|lib|usr/s?bin|usr/lib|var/lib)/(?!.*\.d/|.*(?:systemd|sites-available)/)
    |(?:^~\w*|^/root|^/(?:home|Users)/[^/]+)/\.(?:\w+rc|\w*profile|\w+_history|ssh/|aws/|kube/config|gnupg/)
    |\.git/(?:HEAD|index|packed-refs|objects/|refs/)"""
_FILTERS = ("cat", "sort", "uniq", "sed", "awk", "grep", "jq", "yq", "head", "tail", "cut", "git")
_DATABASE = r"\.(?:db|sqlite3?|mdb|rdb|ibd)$"
WHOLE_SYSTEM = r"(?:/(?:etc|(?:usr/)?s?bin|(?:usr/|var/)?lib|usr|var|boot|home|root|opt|dev|Users|System)?|~)(?:/?\*)?"


def _is_temporary(path: str) -> bool:
    return posixpath.normpath(path).startswith(FOLDERS) and "*" not in path


def removed(call: Call, rule: str, names: list[str]) -> Effects:
    yield call.hit(rule, names, call.stake("files", *names) if names else None)
    yield from gate.edited(call, names)


def _overwritten(call: Call, name: str, emptied: bool = False) -> Iterator[Hit]:
    """Writing a file is everyday work, unless it is a disk, a precious file, or all that is written is nothing."""
    yield from _appended(call, name)
    path = call.shell.path(name)
    if not (_is_temporary(path) or is_disk(path) or path.startswith(("/dev/", "/proc/", "/sys/"))):
        if emptied:
            yield call.hit("files.truncate", [name], call.stake("files", f"{name}/"))  # the slash follows a link
        elif re.search(_PRECIOUS, path[:1000]):
            yield call.hit("files.overwrite", [name])


def _appended(call: Call, name: str) -> Iterator[Hit]:
    yield from gate.edited(call, [name])
    if is_disk(call.shell.path(name)):
        yield Hit("disks.write")


def redirected(call: Call, operator: str, name: str, printed: str) -> Iterator[Hit]:
    if operator in (">>", "&>>", "<>"):
        yield from _appended(call, name)
        return
    blank = not printed.strip() and not name.endswith(("__init__.py", "keep"))
    # The shell empties the file before `sort a > a` reads it. `git show REV:a > a` throws its edits away.
    own_input = call.program in _FILTERS and any(arg == name or arg.endswith(f":{name}") for arg in call.args)
    yield from _overwritten(call, name, emptied=blank or own_input or bool(re.search(_DATABASE, name)))


def _rm(call: Call) -> Effects:
    options = Options(call.args)
    names = options.operands
    if options.has("--help --version --dry-run"):
        return
    if options.has("-r -R --recursive") or call.program in ("rimraf", "del-cli"):
        yield from removed(call, "files.remove-tree", names)
    elif not all(_is_temporary(call.shell.path(name)) for name in names):
        yield from removed(call, "files.remove", names)


def _shred(call: Call) -> Effects:
    if names := Options(call.args, "-n -s --iterations --size").operands:
        yield from removed(call, "files.shred", names)


def _truncate(call: Call) -> Effects:
    options = Options(call.args, "-s -r --size --reference")
    shrinks = any(re.fullmatch(r"0+[A-Za-z]*|[-<].*|\d{1,3}", size) for size in options.values("-s --size"))
    for name in options.operands:
        yield from _overwritten(call, name, emptied=shrinks)


def _dd(call: Call) -> Effects:
    given = dict(arg.split("=", 1) for arg in call.args if "=" in arg)
    if "of" in given:
        noise = given.get("if") in ("/dev/zero", "/dev/urandom", "/dev/random")
        # Noise of a stated size makes a new image or test file, unless it goes into the middle of one.
        makes_file = "count" in given and re.search(r"(?:^|/)[^./]*+$|\.(?:img|bin|dat|raw|iso|tmp)$", given["of"])
        wipes = not makes_file or "notrunc" in given.get("conv", "")
        yield from _overwritten(call, given["of"], given.get("if") == "/dev/null" or (noise and wipes))


def _copy(call: Call) -> Effects:
    """cp, mv, ln and install."""
    options = Options(call.args, "-t -S -m -o -g --target-directory --suffix --mode --owner --group")
    names = options.operands + options.values("-t --target-directory")
    if len(names) < 2:
        return
    *sources, target = names
    if call.program == "mv":
        yield from gate.edited(call, sources)
        if target == "/dev/null" or any(re.fullmatch(WHOLE_SYSTEM, source) for source in sources):
            yield call.hit("files.remove", sources)
    if posixpath.normpath(call.shell.path(target)).endswith(("git", "~")):  # folders that hold the gate's files
        yield from gate.edited(call, [f"{target}/{posixpath.basename(source)}" for source in sources[:20]])
    if target.endswith((".bak", ".orig", ".old", ".backup", "/")) or options.has("-n --no-clobber -b --backup"):
        yield from gate.edited(call, [target])
    else:
        yield from _overwritten(call, target, emptied=sources in (["/dev/null"], ["/dev/zero"]))


def _tee(call: Call) -> Effects:
    options = Options(call.args)
    written = _appended if options.has("-a --append") else _overwritten
    for name in options.operands:
        yield from written(call, name)


JUDGES = by_program(
    {
        "rm grm unlink rimraf del del-cli": _rm,
        "shred gshred": _shred,
        "truncate": _truncate,
        "dd gdd dcfldd dc3dd": _dd,
        "cp mv ln install": _copy,
        "tee sponge": _tee,
    }
)
