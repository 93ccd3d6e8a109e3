"""Hand each call to the rules that know its program."""

from gitverdict.system_one.shield import interpreters, launchers, wrappers
from gitverdict.system_one.shield.calls import Call, Effects, Hit
from gitverdict.system_one.shield.families import cloud, containers, databases, disks, files, gate, git, registries
from gitverdict.system_one.shield.patterns import Table, is_rehearsal

_TABLE = Table(*(family.PATTERNS for family in (gate, files, disks, databases, containers, registries, cloud)))
_JUDGES = files.JUDGES | git.JUDGES | databases.JUDGES | cloud.JUDGES | launchers.JUDGES | interpreters.JUDGES

# Their arguments are text, patterns or names of things, whatever they say.
_INERT = frozenset(
    """
    : [ [[ for select case test true false echo printf print read export declare local readonly typeset set unset
    alias unalias cd pushd popd type which whereis whatis apropos man info tldr help hash history compgen complete
    cat tac bat less more head tail nl wc sort uniq cut tr paste join comm diff cmp column fold fmt rev strings
    grep egrep fgrep zgrep zegrep bzgrep xzgrep pcregrep rg ag ack ugrep sift ast-grep sg semgrep pgrep pkill killall
    locate mlocate plocate mdfind fzf look ls ll la dir eza exa tree stat file du df basename dirname realpath readlink
    touch mkdir rmdir tar zip unzip gzip gunzip zcat jq yq xmllint logger say notify-send wall figlet cowsay banner
    mail sendmail code open xdg-open ps pidof pstree lsof id groups getent date cal seq yes
    dig host nslookup ping whois md5sum sha1sum sha256sum shasum ldd nm objdump gcc cc clang g++ go rustc javac tsc
    pytest py.test jest vitest mocha rspec phpunit tox nox ctest unittest playwright cypress behave bats
    ruff mypy eslint prettier black shellcheck shfmt hadolint systemctl service
    apt apt-get apt-cache dpkg dpkg-query dnf yum apk pacman rpm brew pip pip3 gitk tig claude codex gemini aider
    """.split()  # noqa: SIM905
)


def _is_known(program: str) -> bool:
    return any(program in known for known in (_INERT, _JUDGES, _TABLE.lines, wrappers.PROGRAMS))


def effects_of(call: Call) -> Effects:
    """The rules that a call trips, and the calls and scripts that it starts."""
    if not call.argv or call.program in _INERT:
        return
    if call.program.startswith("git-") and call.program not in _JUDGES:
        yield call.starts(["git", call.program[4:], *call.args])
        return
    if call.program.startswith("mkfs."):
        call = call.starts(["mkfs", *call.args])
    if (started := wrappers.unwrap(call)) is not None:
        yield from started
        return
    if call.program in _JUDGES:
        yield from _JUDGES[call.program](call)
    if is_rehearsal(call.args):
        return
    if rule := _TABLE.rule_for(call):
        yield Hit(rule)
    elif not _is_known(call.program):
        yield from _unknown_program(call)


def _unknown_program(call: Call) -> Effects:
    """It may be a wrapper that names a program we know, or a tool with the usual verbs for deleting."""
    for place, arg in enumerate(call.args[:12]):
        if arg == "--" or (_is_known(arg) and (arg != "rm" or call.args[place + 1 :][:1] < ["."])):
            yield call.starts(call.args[place + (arg == "--") :])
            break
    if cloud.names_deletion(call.args, known_tool=call.program.endswith(("ctl", "cli", "admin"))):
        yield Hit("cloud.delete")
