"""Modes and owners."""

import posixpath
import re

from gitverdict.shield.calls import Call, Effects, Hit, Options, by_program
from gitverdict.shield.families import gate
from gitverdict.shield.families.files import WHOLE_SYSTEM

PATTERNS = {"permissions.world-writable": "icacls ... everyone:*f*|everyone:*m*|everyone:*w*"}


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
    wide = Options(call.args).has("-R --recursive") or any(name.startswith(("/etc", "/usr", "/bin")) for name in names)
    if wide and re.fullmatch("0+|a?-rwx|a=", mode):
        yield call.hit("permissions.lockout", names)
    if not re.fullmatch(r"[ugoa]*\+[rwxX]+|0?[57][0-7][0-7]", mode):
        yield from gate.edited(call, names)
    yield from _whole_system(call)


def _whole_system(call: Call) -> Effects:
    options = Options(call.args)
    paths = [posixpath.normpath(call.shell.path(name)) for name in options.operands[1:]]
    if options.has("-R --recursive") and any(re.fullmatch(WHOLE_SYSTEM, path) for path in paths):
        yield Hit("permissions.lockout")


def _setfacl(call: Call) -> Effects:
    if any(re.search(r"(?:^|[,:])o(?:ther)?::?r?w", arg) for arg in call.args):
        yield Hit("permissions.world-writable")


def _creates(call: Call) -> Effects:
    options = Options(call.args, "-m -o -g --mode")
    if any(map(_opens_to_all, options.values("-m --mode"))):
        yield call.hit("permissions.world-writable", options.operands[-1:])


JUDGES = by_program({"chmod": _chmod, "chown chgrp": _whole_system, "setfacl": _setfacl, "install mkdir": _creates})
