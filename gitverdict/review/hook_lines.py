"""Gates declared as lines of the commit-msg hook, as git-agent-verdict 2 has them."""

from __future__ import annotations

import os

from gitverdict.errors import VerdictError
from gitverdict.git.index import Staged
from gitverdict.git.objects import GitObjects
from gitverdict.git.policy_file import POLICY_FILE, PolicyError
from gitverdict.git.repo import Repo
from gitverdict.review.gate import Gate, is_outside
from gitverdict.review.hook import check_message, head_policy
from gitverdict.review.policy import Policy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitverdict.git.policy_file import Entries

COMPATIBILITY_LEVEL = (2, 0, 5)
LIST_VARIABLE = "GIT_AGENT_VERDICT_LIST"
SHIM_MARK = b"# gitverdict hook"
KEPT_SUFFIX = ".before-gitverdict"

# In the order of a listing's fields.
_SWITCHES = {"--simple": "simple", "--read-only": "read-only"}
_VALUES = {
    "--model": "model",
    "--override-prompt": "prompt",
    "--standard": "standard",
    "--doc": "doc",
    "--rule": "rule",
    "--path": "path",
}
_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\r": "\\r", "\n": "\\n"}
_LIST_SECONDS = 120


class HookLineError(VerdictError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"commit-msg hook: {problem}", "git agent-verdict --repo-setup-guide")


def require_version(pin: str) -> tuple[bool, str]:
    """Whether a hook that pins this level of git-agent-verdict is served, and the level that is."""
    if not all(part.isascii() and part.isdigit() for part in pin.split(".")):
        raise HookLineError(f"--require-version takes whole numbers with dots between, not '{pin}'")
    wanted = [int(part) for part in pin.split(".")]
    width = max(len(wanted), len(COMPATIBILITY_LEVEL))
    ours, wanted = ([*fields, *[0] * (width - len(fields))] for fields in (COMPATIBILITY_LEVEL, wanted))
    line = next((place + 1 for place, field in enumerate(wanted) if field), width)
    return ours[:line] == wanted[:line] and ours >= wanted, ".".join(map(str, COMPATIBILITY_LEVEL))


def parse_flags(name: str, flags: list[str]) -> Entries:
    entries: Entries = []
    words = iter(flags)
    for flag in words:
        if flag in _SWITCHES:
            entries.append((_SWITCHES[flag], None))
            continue
        value = next(words, None) if flag in _VALUES else None
        if value is None:
            raise HookLineError(f'gate "{name}": {flag} {"needs a value" if flag in _VALUES else "is no gate flag"}')
        if (flag, value) == ("--rule", "-"):
            import sys

            value = os.fsdecode(sys.stdin.buffer.read()).strip()
        entries.append((_VALUES[flag], value))
    if "path" not in dict(entries):
        raise HookLineError(f'gate "{name}" has no --path')
    return entries


def listing_line(name: str, entries: Entries) -> str:
    order = [*_SWITCHES.values(), *_VALUES.values()]
    escapes = str.maketrans(_ESCAPES)
    in_order = sorted(entries, key=lambda entry: order.index(entry[0]))
    return "\t".join(
        [name, *(key if value is None else f"{key}={value.translate(escapes)}" for key, value in in_order)]
    )


def _parse_listing(listing: str) -> dict[str, Entries]:
    import re

    plain = {escaped: character for character, escaped in _ESCAPES.items()}
    declared: dict[str, Entries] = {}
    for name, *fields in (line.split("\t") for line in listing.split("\n") if "\tpath=" in line):
        if name in declared:
            raise HookLineError(f'gate "{name}" is declared twice')
        declared[name] = [
            (key, re.sub(r"\\[\\trn]", lambda match: plain[match[0]], value) if equals else None)
            for key, equals, value in (field.partition("=") for field in fields)
        ]
    return declared


class _Hook:
    """The commit-msg hook in force or, if that is ours, the one it keeps running."""

    def __init__(self, repo: Repo) -> None:
        self.path = os.path.join(repo.git_path("hooks"), "commit-msg")
        self.content = read_hook(self.path)
        if SHIM_MARK in self.content:
            self.path += KEPT_SUFFIX
            self.content = read_hook(self.path)
        self.tracked_path = os.path.relpath(os.path.realpath(self.path), os.path.realpath(repo.root))
        name = f"HEAD:{self.tracked_path}"
        found = {} if is_outside(self.tracked_path) else GitObjects(repo).look_up([name])
        self.committed = found[name][2] if found else self.content


def read_hook(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()


def _declared_gates(repo: Repo, hook: _Hook) -> dict[str, Entries]:
    """Run the hook as HEAD has it, with each gate line printing itself."""
    from gitverdict.posix.processes import run_with_deadline

    if not hook.committed or (hook.committed == hook.content and not os.access(hook.path, os.X_OK)):
        return {}
    argv = [hook.path, os.devnull]
    if hook.committed != hook.content or not hook.content.startswith(b"#!"):
        script = os.fsdecode(hook.committed)
        shell = script[2:].partition("\n")[0].split() if script.startswith("#!") else ["sh"]
        argv = [*shell, "-c", script, *argv]
    try:
        done = run_with_deadline(argv, seconds=_LIST_SECONDS, cwd=repo.root, env=repo.env | {LIST_VARIABLE: "1"})
    except OSError as error:
        raise HookLineError(f"cannot run {hook.path}: {error}") from None
    declared = _parse_listing(os.fsdecode(done.out))
    if (done.code or done.err.strip()) and (declared or b"agent-verdict" in hook.committed + done.err):
        said = os.fsdecode(done.err).strip() or f"exit {done.code}"
        raise HookLineError(f"listing the gates of {hook.path} failed: {said}")
    return declared


def _policy_of(repo: Repo, declared: dict[str, Entries], hook: _Hook) -> Policy:
    head = repo.resolve("HEAD")
    guarded = {hook.tracked_path}

    def rubric(name: str, path: str) -> str:
        """A committed rubric by its path from the top, so that HEAD's copy is read; any other by its place on disk."""
        place = os.path.realpath(os.path.join(repo.root, path))
        inside = os.path.relpath(place, os.path.realpath(repo.root))
        guarded.add(inside)
        if head and not is_outside(inside) and repo.resolve(f"{head}:{inside}"):
            return inside
        if not os.path.isfile(place):
            raise HookLineError(f'gate "{name}" names {path}, which does not exist')
        return place

    def policy_entries(name: str, entries: Entries) -> Entries:
        renamed = [("advisory" if key == "simple" else key, value) for key, value in entries if key != "read-only"]
        return [(key, rubric(name, value) if value and key in ("doc", "prompt") else value) for key, value in renamed]

    try:
        policy = Policy([Gate(name, policy_entries(name, entries)) for name, entries in declared.items()])
        policy.read_named_files(repo, head)
    except PolicyError as error:
        raise HookLineError(error.cause.removeprefix(f"{POLICY_FILE}: ")) from None
    policy.files |= guarded
    policy.from_hook_lines = True
    return policy


def declares_gates(repo: Repo) -> bool:
    """Whether the hook looks as if it does, without running it."""
    return b"agent-verdict" in _Hook(repo).committed


def policy_from_hook(repo: Repo) -> Policy | None:
    hook = _Hook(repo)
    declared = _declared_gates(repo, hook)
    return _policy_of(repo, declared, hook) if declared else None


def check_gate_line(repo: Repo, message: str, name: str, entries: Entries) -> str | None:
    """One line checks its own gate alone, so the hook's cost grows only with the number of lines."""
    staged = Staged(repo)
    if policy := head_policy(repo, staged):
        policy.gates = [gate for gate in policy.gates if gate.name == name]
        if not policy.gates:
            raise VerdictError(
                f"the commit-msg hook declares the gate '{name}', which {POLICY_FILE} lacks",
                "delete that line of the hook, or move it into the policy: git verdict init --from-hook",
            )
    else:
        hook = _Hook(repo)
        # An edit to a tracked hook takes no effect until it is committed.
        committed = hook.committed != hook.content and _declared_gates(repo, hook)
        policy = _policy_of(repo, committed or {name: entries}, hook)
    return check_message(repo, staged, policy, message)
