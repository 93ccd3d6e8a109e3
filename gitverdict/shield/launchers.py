"""Shells, and programs that build commands from what they find or read."""

import re

from gitverdict.shield.calls import ANY_DEPTH, ELSEWHERE, UNKNOWN, Call, Effects, Hit, Options, Script, by_program
from gitverdict.shield.families.files import removed

_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_FIND_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename", "-regex", "-iregex", "-lname", "-printf", "-newer")
_HOOKS = ("commit-msg", "pre-commit", "pre-push", "pre-receive")
_XARGS = "-a -d -E -I -J -L -n -P -R -s -S --arg-file --delimiter --max-args --max-procs --max-chars"
_PARALLEL = "-a -d -I -j -L -n -N -P -S --jobs --colsep --sshlogin --joblog --results --timeout --delay --halt"


def _shell(call: Call) -> Effects:
    args = ["-o" if arg == "+o" else arg for arg in call.args]
    options = Options(args, "-o -O --rcfile --init-file --command", stop_after=0)
    if options.has("-n --version --help"):
        return
    if options.has("--command"):
        yield from map(call.runs, options.values("--command"))
    elif options.has("-c") and options.operands:
        text, *rest = options.operands
        positions = {str(place): value for place, value in enumerate(rest[:10]) if place}
        yield Script(text, call.stdin, call.shell.child(positions | {"@": " ".join(rest[1:])}))
    elif options.has("-s") or options.operands[:1] in ([], ["-"], ["/dev/stdin"]):
        yield Script(call.stdin, "", call.shell.child())
    else:
        yield call.runs(call.shell.read(options.operands[0]))


def _trap(call: Call) -> Effects:
    yield from map(call.runs, Options(call.args).operands[:1])


def _later(call: Call) -> Effects:
    yield Script(call.stdin, "", call.shell.child())


def _each_argument(call: Call) -> Effects:
    """Every operand is a command line of its own."""
    yield from map(call.runs, Options(call.args).operands)
    yield from map(call.runs, Options(call.args, "--prepare --setup --cleanup").values("--prepare --setup --cleanup"))


def _find(call: Call) -> Effects:
    args = call.args[call.args[:1] in (["-L"], ["-H"], ["-P"], ["-E"]) :]
    first_test = next((place for place, arg in enumerate(args) if arg[:1] in ("-", "(", "!")), len(args))
    # One plain -name says what is found, which lets an allowed path such as __pycache__ count.
    plain = args.count("-name") == 1 and not {"-o", "-or", "!", "-not", ","}.intersection(args)
    name = "".join(args[args.index("-name") + 1 :][:1]) if plain else UNKNOWN
    roots = args[:first_test][:20] or ["."]
    found = [f"{root}/{UNKNOWN}" for root in roots]
    rest = iter(args[first_test:])
    for arg in rest:
        if arg in _FIND_TESTS:
            if next(rest, "") == name and arg == "-name":
                found = [root + ANY_DEPTH + (".git/hooks" if name in _HOOKS else name) for root in roots]
        elif arg == "-delete":
            yield from removed(call, "files.find-delete", found)
        elif arg in _FIND_RUNS:
            argv = list(iter(lambda: next(rest, ";"), ";"))
            end = argv.index("+") if "+" in argv and "{}" in argv[: argv.index("+")] else len(argv)
            for path in found:
                yield call.starts([word.replace("{}", path[:200]) for word in argv[:end]])
            if end < len(argv):
                yield call.starts(["find", *roots, "-true", *argv[end + 1 :]])


def _fd(call: Call) -> Effects:
    for place, arg in enumerate(call.args):
        if arg in ("-x", "-X", "--exec", "--exec-batch"):
            yield call.starts([*call.args[place + 1 :], UNKNOWN])
            return


def _xargs(call: Call) -> Effects:
    options = Options(call.args, _XARGS, stop_after=0)
    items = call.stdin.split() or [UNKNOWN]
    if not options.operands:
        return
    if marks := options.values("-I -J -i --replace"):
        line = " ".join(items)[:500]
        yield Call([word.replace(marks[0] or "{}", line) for word in options.operands], "", call.shell)
    else:
        yield Call(options.operands + items, "", call.shell)


def _parallel(call: Call) -> Effects:
    options = Options(call.args, _PARALLEL, stop_after=0)
    words = options.operands
    end = next((place for place, word in enumerate(words) if word.startswith(":::")), len(words))
    if options.has("--dry-run --dryrun"):
        return
    if end:
        yield Script(f"{' '.join(words[:end])} {UNKNOWN}", "", call.shell.child())
    else:
        yield from map(call.runs, words[1:] or [call.stdin])


def _ansible(call: Call) -> Effects:
    options = Options(call.args, "-m -a -i -u -e -l --module-name --args")
    if options.has("-C --check"):
        return
    module = (options.values("-m --module-name") or ["command"])[-1].rpartition(".")[2]
    for text in options.values("-a --args"):
        if module in ("command", "shell", "raw"):
            yield Script(text, "", call.shell.child(folder=ELSEWHERE))
        elif "state=absent" in text:
            yield Hit("cloud.delete")


def _package_script(call: Call) -> Effects:
    """`pnpm prisma ...` and `yarn rimraf ...` run a package's program."""
    words = Options(call.args, "-C -F --cwd --dir --filter", stop_after=0).operands
    words = words[2:] if words[:1] == ["workspace"] else words[1:] if words[:1] == ["run"] else words
    if words and words[0] not in ("rm", "remove", "unlink", "add", "install", "why", "info", "view", "search", "list"):
        yield call.starts(words)


def _powershell(call: Call) -> Effects:
    """PowerShell and cmd are read as if they were sh, which is right for a plain command."""
    for place, arg in enumerate(call.args):
        if re.fullmatch(r"(?i)-c(ommand)?|/[ck]", arg):
            yield call.runs(" ".join(call.args[place + 1 :]).replace("\\", "/"))
            return


JUDGES = by_program(
    {
        "sh bash zsh dash ash ksh mksh fish csh tcsh nu source .": _shell,
        "trap": _trap,
        "at batch sftp": _later,
        "hyperfine concurrently": _each_argument,
        "find gfind bfs": _find,
        "fd fdfind": _fd,
        "xargs gxargs": _xargs,
        "parallel": _parallel,
        "ansible": _ansible,
        "pnpm yarn": _package_script,
        "pwsh powershell cmd": _powershell,
    }
)
