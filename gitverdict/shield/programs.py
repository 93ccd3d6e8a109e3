"""Hand each call to the rules that know its program."""

from gitverdict.shield import interpreters, launchers, wrappers
from gitverdict.shield.calls import UNKNOWN, Call, Effects, Hit
from gitverdict.shield.families import (
    cloud,
    containers,
    databases,
    disks,
    files,
    forges,
    gate,
    git,
    permissions,
    registries,
)
from gitverdict.shield.patterns import Table, is_rehearsal

_TABLE = Table(
    *(family.PATTERNS for family in (gate, files, permissions, disks, databases, containers, registries, forges, cloud))
)
_JUDGES = [
    module.JUDGES for module in (gate, files, permissions, git, databases, forges, cloud, launchers, interpreters)
]

# Their arguments are text, patterns or names of things, whatever they say.
_INERT = frozenset(
    """
    : [ [[ for select case test true false echo printf print read export declare local readonly typeset set unset
    alias unalias cd pushd popd type which whereis whatis apropos man info tldr help hash history compgen complete
    cat tac bat less more head tail nl wc sort uniq cut tr paste join comm diff cmp column fold fmt rev strings
    grep egrep fgrep zgrep zegrep bzgrep xzgrep pcregrep rg ag ack ugrep sift ast-grep sg semgrep pgrep pkill killall
    locate mlocate plocate mdfind fzf look ls ll la dir eza exa tree stat file du df basename dirname realpath readlink
    touch zip gzip gunzip zcat jq yq xmllint logger say notify-send wall figlet cowsay banner
    mail sendmail code open xdg-open ps pidof pstree lsof id groups getent date cal seq yes
    dig host nslookup ping whois md5sum sha1sum sha256sum shasum ldd nm objdump gcc cc clang g++ go rustc javac tsc
    pytest py.test jest vitest mocha rspec phpunit tox nox ctest unittest playwright cypress behave bats
    ruff mypy eslint prettier black shellcheck shfmt hadolint systemctl service
    apt apt-get apt-cache dpkg dpkg-query dnf yum apk pacman rpm brew gitk tig
    claude codex gemini aider llm sgpt cheat explainshell pygmentize sqlfluff sqlformat
    """.split()  # noqa: SIM905
)


def _is_known(program: str) -> bool:
    listed = any(program in names for names in (_INERT, wrappers.BY_PROGRAM, databases.SQL_CLIENTS, *_JUDGES))
    return listed or bool(_TABLE.lines_for(program))


def effects_of(call: Call) -> Effects:
    """The rules that a call trips, and the calls and scripts that it starts."""
    if not call.argv or call.program in _INERT:
        return
    if call.program.startswith("git-"):
        yield call.starts(["git", call.program[4:], *call.args])
    elif "/" in call.argv[0] and (script := call.shell.read(call.argv[0])):
        shebang = script.partition("\n")[0][2:].split() if script.startswith("#!") else ["sh"]
        yield call.starts([*shebang, *call.argv])
    elif call.argv[0].startswith(UNKNOWN) and "/" not in call.argv[0] and not call.args:
        yield call.runs(call.argv[0])
    else:
        yield from _by_name(call)


def _by_name(call: Call) -> Effects:
    started = wrappers.unwrap(call)
    yield from started
    for judges in _JUDGES:
        if call.program in judges:
            yield from judges[call.program](call)
    if is_rehearsal(call.args):
        return
    if rule := _TABLE.rule_for(call.program, call.args):
        yield Hit(rule)
    if not started and call.program != "git":
        yield from databases.queries(call)
    if not _is_known(call.program):
        yield from _unknown_program(call)


def _unknown_program(call: Call) -> Effects:
    """It may be a wrapper that names a program we know, or a tool with the usual verbs for deleting."""
    args = call.args
    for place, arg in enumerate(args[:-1][:12]):
        following = args[place + 1]
        if arg in ("help", "explain", "search"):
            break
        if arg in ("-c", "--command", "--cmd", "--exec", "--run") and " " in following:
            if _is_known(following.partition(" ")[0]):
                yield call.runs(following)
        # `rm` with no option is more likely the tool's own verb, and a word with a dot one of its files.
        elif arg == "--" or (_is_known(arg) and "." not in arg and following.startswith("-" if arg == "rm" else "")):
            yield call.starts(args[place + (arg == "--") :])
            break
    if cloud.names_deletion(args, is_service=call.program.endswith(("ctl", "cli", "admin"))):
        yield Hit("cloud.delete")
