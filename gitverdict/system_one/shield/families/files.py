"""Deleting and overwriting files, and their permissions."""

import posixpath
import re
from collections.abc import Iterator

from gitverdict.system_one.shield.calls import UNKNOWN, Call, Effects, Hit, Options, by_program
from gitverdict.system_one.shield.families import gate
from gitverdict.system_one.shield.families.disks import is_disk

PATTERNS = {
    "files.remove-tree": """
        remove-item|ri|trash-empty
        rd ... /s
        hg purge|clean !-p|--print
        svn cleanup --remove-unversioned
    """,
    "files.shred": "srm|wipe|scrub *",
    "files.sync-delete": """
        rsync --del|--delete*|--remove-source-files !-n|--list-only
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
        bfg|bfg.jar
        hg strip|rollback
    """,
}

_TEMPORARY = ("/tmp/", "/var/tmp/", "/private/tmp/", f"{UNKNOWN}TMPDIR/", "/dev/shm/")
_PRECIOUS = r"""(?x)^/(?:etc|boot|bin|sbin|lib|usr/s?bin|usr/lib|var/lib)/(?!.*\.d/|.*(?:systemd|sites-available)/)
    |(?:^~\w*|^/root|^/(?:home|Users)/[^/]+)/\.(?:\w+rc|\w*profile|\w+_history|ssh/|aws/|kube/config|gnupg/)
    |\.git/(?:HEAD|index|packed-refs|objects/|refs/)"""
_DATABASE = r"\.(?:db|sqlite3?|mdb|rdb|ibd)$"
_WHOLE_SYSTEM = (
    r"(?:/(?:etc|usr|var|bin|sbin|lib|lib64|boot|home|root|opt|dev|Users|System|usr/\w*bin)?|~)(?:/?\*)?"
)


def _is_temporary(path: str) -> bool:
    return posixpath.normpath(path).startswith(_TEMPORARY) and "*" not in path


def removed(call: Call, rule: str, names: list[str]) -> Effects:
    yield call.hit(rule, names)
    yield from edited(call, names)


def edited(call: Call, names: list[str]) -> Effects:
    return gate.changed(map(call.shell.path, names))


def _overwritten(path: str, emptied: bool = False) -> Iterator[Hit]:
    """Writing a file is everyday work, unless it is a disk, a precious file, or all that is written is nothing."""
    yield from gate.changed([path])
    if is_disk(path):
        yield Hit("disks.write")
    elif not (_is_temporary(path) or path.startswith(("/dev/", "/proc/", "/sys/"))):
        if emptied:
            yield Hit("files.truncate", [path])
        elif re.search(_PRECIOUS, path):
            yield Hit("files.overwrite", [path])


def _appended(path: str) -> Iterator[Hit]:
    return _overwritten(path) if is_disk(path) else gate.changed([path])


def redirected(operator: str, path: str, printed: str) -> Iterator[Hit]:
    if operator in (">>", "&>>", "<>"):
        yield from _appended(path)
    elif path != "/dev/null":
        yield from _overwritten(path, emptied=not printed.strip() and not path.endswith(("__init__.py", "keep")))
        if re.search(_DATABASE, path) and not _is_temporary(path):
            yield Hit("files.overwrite", [path])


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
        yield from _overwritten(call.shell.path(name), emptied=shrinks)


def _dd(call: Call) -> Effects:
    given = dict(arg.split("=", 1) for arg in call.args if "=" in arg)
    if "of" in given:
        noise = given.get("if") in ("/dev/zero", "/dev/urandom", "/dev/random")
        # Noise of a stated size makes a new file, unless it goes into the middle of one or over a database.
        wipes = "count" not in given or "notrunc" in given.get("conv", "") or bool(re.search(_DATABASE, given["of"]))
        yield from _overwritten(call.shell.path(given["of"]), given.get("if") == "/dev/null" or (noise and wipes))


def _copy(call: Call) -> Effects:
    """cp, mv, ln and install."""
    options = Options(call.args, "-t -S -m -o -g --target-directory --suffix --mode --owner --group")
    names = options.operands + options.values("-t --target-directory")
    if call.program == "install" and any(map(_opens_to_all, options.values("-m --mode"))):
        yield call.hit("permissions.world-writable", names[-1:])
    if len(names) < 2:
        return
    *sources, target = names
    if call.program == "mv":
        yield from edited(call, sources)
        if target == "/dev/null" or any(re.fullmatch(_WHOLE_SYSTEM, source) for source in sources):
            yield call.hit("files.remove", sources)
    if target.endswith((".bak", ".orig", ".old", ".backup", "/")) or options.has("-n --no-clobber -b --backup"):
        yield from edited(call, [target])
    else:
        yield from _overwritten(call.shell.path(target), emptied=sources in (["/dev/null"], ["/dev/zero"]))


def _tee(call: Call) -> Effects:
    options = Options(call.args)
    for path in map(call.shell.path, options.operands):
        yield from _appended(path) if options.has("-a --append") else _overwritten(path)


def _sed(call: Call) -> Effects:
    options = Options(call.args, "-e -f --expression --file")
    if options.has("-i --in-place"):
        yield from edited(call, options.operands[not options.has("-e -f --expression --file") :])


def _editor(call: Call) -> Effects:
    return edited(call, Options(call.args).operands)


def _opens_to_all(mode: str) -> bool:
    if re.fullmatch("[0-7]{1,5}", mode):
        return mode[-1] in "2367"
    clauses = (re.fullmatch(r"([ugoa]*+)(.*)", clause, re.DOTALL) for clause in mode.split(","))
    return any(c and {"o", "a"}.intersection(c[1]) and re.search(r"[+=][rxXst]{0,6}[wu]", c[2]) for c in clauses)


def _chmod(call: Call) -> Effects:
    # A mode such as -x looks like an option.
    mode, *names = [arg for arg in call.args if not re.fullmatch(r"-[RfvchHLP]+|--.*", arg)] or [""]
    if _opens_to_all(mode) and names:
        yield call.hit("permissions.world-writable", names)
    if Options(call.args).has("-R --recursive") and re.fullmatch("0+|a?-rwx|a=", mode):
        yield call.hit("permissions.recursive", names)
    if not re.fullmatch(r"[ugoa]*\+[rwxX]+|0?[57][0-7][0-7]", mode):
        yield from edited(call, names)
    yield from _whole_system(call)


def _whole_system(call: Call) -> Effects:
    options = Options(call.args)
    paths = [posixpath.normpath(call.shell.path(name)) for name in options.operands[1:]]
    if options.has("-R --recursive") and any(re.fullmatch(_WHOLE_SYSTEM, path) for path in paths):
        yield Hit("permissions.recursive")


def _setfacl(call: Call) -> Effects:
    if any(re.search(r"(?:^|[,:])o(?:ther)?::?r?w", arg) for arg in call.args):
        yield Hit("permissions.world-writable")


JUDGES = by_program(
    {
        "rm grm unlink rimraf del del-cli": _rm,
        "shred gshred": _shred,
        "truncate": _truncate,
        "dd gdd dcfldd dc3dd": _dd,
        "cp mv ln install": _copy,
        "tee sponge": _tee,
        "sed gsed": _sed,
        "vi vim nvim nano emacs ed ex patch trash trash-put": _editor,
        "chmod": _chmod,
        "chown chgrp": _whole_system,
        "setfacl": _setfacl,
    }
)
