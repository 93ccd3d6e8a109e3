"""Gates declared as lines of the commit-msg hook, as git-agent-verdict 2 has them."""

import os
import sys

from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate, is_outside
from gitverdict.policy.policy import Policy
from gitverdict.policy.reading import as_committed, checked_gates
from gitverdict.settings.project import POLICY_FILE, Entries, PolicyError
from gitverdict.system.spawn import Done

COMPATIBILITY_LEVEL = (2, 0, 5)
LIST_VARIABLE = "GIT_AGENT_VERDICT_LIST"
LISTED_FAILURE = "gitverdict: a line failed: "
SHIM_MARK = b"# gitverdict hook"
KEPT_SUFFIX = ".before-gitverdict"
HUSKY_MARK = b'/h"'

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
_LISTING_REMEDY = (
    "edit the hook so that each gate line stands alone, under no condition and above the hook's other commands; "
    "commit it if it is tracked, then run this command again"
)


class HookLineError(VerdictError):
    def __init__(self, problem: str, next_step: str = "git agent-verdict --repo-setup-guide") -> None:
        super().__init__(f"commit-msg hook: {problem}", next_step)


def require_version(pin: str) -> tuple[bool, str]:
    """Whether a hook that pins this level of git-agent-verdict is served, and the level that is."""
    if not all(part.isascii() and part.isdigit() for part in pin.split(".")):
        raise HookLineError(f"--require-version takes whole numbers with dots between, not '{pin}'")
    wanted = [int(part) for part in pin.split(".")]
    width = max(len(wanted), len(COMPATIBILITY_LEVEL))
    ours, wanted = ([*fields, *[0] * (width - len(fields))] for fields in (COMPATIBILITY_LEVEL, wanted))
    line = next((place + 1 for place, field in enumerate(wanted) if field), width)
    return ours[:line] == wanted[:line] and ours >= wanted, ".".join(map(str, COMPATIBILITY_LEVEL))


def parse_line(args: list[str]) -> tuple[str, str, Entries]:
    """The message's file, the gate's name and its flags, which may stand before, between and after those two."""
    entries: Entries = []
    plain: list[str] = []
    problems: list[str] = []
    words = iter(args)
    for word in words:
        if word in _SWITCHES:
            entries.append((_SWITCHES[word], None))
        elif word in _VALUES and (value := next(words, None)) is not None:
            is_piped = (word, value) == ("--rule", "-")
            entries.append((_VALUES[word], os.fsdecode(sys.stdin.buffer.read()).strip() if is_piped else value))
        elif word.startswith("--") or plain[1:]:
            problems.append(f"{word} {'needs a value' if word in _VALUES else 'is no gate flag'}")
        else:
            plain.append(word)
    if len(plain) < 2:
        raise HookLineError("a gate line needs the message's file and the gate's name")
    message_file, name = plain
    if problems:
        raise HookLineError(f'gate "{name}": {problems[0]}')
    if "path" not in dict(entries):
        raise HookLineError(f'gate "{name}" has no --path')
    return message_file, name, entries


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
    """The commit-msg hook in force or, if that is ours, the one it keeps running; under husky, the user's script."""

    def __init__(self, repo: Repo) -> None:
        self.path = os.path.join(repo.git_path("hooks"), "commit-msg")
        self.content = read_hook(self.path)
        if SHIM_MARK in self.content:
            self.path += KEPT_SUFFIX
            self.content = read_hook(self.path)
        above, folder = os.path.split(os.path.dirname(self.path))
        self.is_huskys = folder == "_" and HUSKY_MARK in self.content
        if self.is_huskys:
            self.path = os.path.join(above, "commit-msg")
            self.content = read_hook(self.path)
        self.tracked_path = os.path.relpath(os.path.realpath(self.path), os.path.realpath(repo.root))
        found = None if is_outside(self.tracked_path) else repo.objects.find(f"HEAD:{self.tracked_path}")
        self.committed = found.content if found else self.content


def read_hook(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()


def _declared_gates(repo: Repo, hook: _Hook, *, every_line: bool = False) -> dict[str, Entries]:
    """Run the hook as HEAD has it, with each gate line printing itself."""
    from gitverdict.policy import hook_text

    can_run = hook.is_huskys or hook.committed != hook.content or os.access(hook.path, os.X_OK)
    if not hook.committed or not can_run:
        return {}
    script = os.fsdecode(hook.committed)
    written = _gate_scripts(repo, hook)
    shell = script[2:].partition("\n")[0].split() if script.startswith("#!") else ["sh"]
    shell = ["sh", "-e"] if hook.is_huskys else shell
    is_rewritten = bool(written) and hook_text.is_shell(script)
    try:
        if is_rewritten:
            script = hook_text.for_listing(script, written[1:])
        is_on_disk = os.fsencode(script) == hook.content and script.startswith("#!") and not hook.is_huskys
        done = _run_listing(repo, [hook.path] if is_on_disk else [*shell, "-c", script, hook.path])
    except OSError as error:
        raise HookLineError(f"cannot run {hook.path}: {error}") from None
    listing, said = os.fsdecode(done.out), os.fsdecode(done.err).strip()
    declared = _parse_listing(listing)
    said = said or listing.partition(LISTED_FAILURE)[2].partition("\n")[0]
    if (done.code or said) and (declared or written or "agent-verdict" in said):
        raise HookLineError(f"listing the gates of {hook.path} failed: {said or f'exit {done.code}'}", _LISTING_REMEDY)
    missed = [f'gate "{name}"' for text in written for name in hook_text.gate_names(text) if name not in declared]
    # A condition that does not read the message falls the same way at the commit.
    must_reach_all = every_line or any(map(hook_text.reads_message, written))
    if must_reach_all and (missed or (is_rewritten and hook_text.REACHED not in listing)):
        what = ", ".join(missed) or "its last gate line"
        raise HookLineError(f"listing the gates of {hook.path} did not reach {what}", _LISTING_REMEDY)
    return declared


def _gate_scripts(repo: Repo, hook: _Hook) -> list[str]:
    """The hook, then the scripts that it names and that may declare gates. Empty if no text looks as if it does."""
    import re

    from gitverdict.policy.hook_text import code_of, may_declare_gates

    script = os.fsdecode(hook.committed)
    words = {word.lstrip("/") for word in re.findall(r"[\w./-]+", code_of(script))}
    paths = (os.path.join(folder, word) for word in sorted(words) for folder in (repo.root, os.path.dirname(hook.path)))
    scripts = (path for path in paths if path.endswith(".sh") or os.access(path, os.X_OK))
    texts = (os.fsdecode(read_hook(path)) for path in scripts if os.path.normpath(path) != hook.path)
    called = [text for text in texts if may_declare_gates(text)]
    return [script, *called] if called or may_declare_gates(script) else []


def _run_listing(repo: Repo, argv: list[str]) -> Done:
    import tempfile

    from gitverdict.system.processes import run_with_deadline

    # Without the second variable, husky 8 would start the hook again from disk.
    env = repo.env | {LIST_VARIABLE: "1", "husky_skip_init": "1"}
    # Not /dev/null, which a hook that rewrites the message would replace.
    with tempfile.TemporaryDirectory() as scratch:
        message = os.path.join(scratch, "message")
        open(message, "x").close()
        return run_with_deadline([*argv, message], seconds=_LIST_SECONDS, cwd=repo.root, env=env)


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
        gates = checked_gates([Gate(name, policy_entries(name, entries)) for name, entries in declared.items()])
        return as_committed(repo, Policy(gates, hook_files=guarded), head)
    except PolicyError as error:
        raise HookLineError(error.cause.removeprefix(f"{POLICY_FILE}: ")) from None


def declares_gates(repo: Repo) -> bool:
    """Whether the hook looks as if it does, without running it."""
    return bool(_gate_scripts(repo, _Hook(repo)))


def policy_from_hook(repo: Repo, *, every_line: bool = False) -> Policy | None:
    """With `every_line`, a gate line that the hook passes over today is an error."""
    hook = _Hook(repo)
    declared = _declared_gates(repo, hook, every_line=every_line)
    return _policy_of(repo, declared, hook) if declared else None


def policy_of_line(repo: Repo, committed: Policy | None, name: str, entries: Entries) -> Policy:
    """One line checks its own gate alone, so the hook's cost grows only with the number of lines."""
    if committed is None:
        hook = _Hook(repo)
        # An edit to a tracked hook takes no effect until it is committed.
        declared = hook.committed != hook.content and _declared_gates(repo, hook)
        return _policy_of(repo, declared or {name: entries}, hook)
    if not (gates := [gate for gate in committed.gates if gate.name == name]):
        raise VerdictError(
            f"the commit-msg hook declares the gate '{name}', which {POLICY_FILE} lacks",
            "delete that line of the hook, or move it into the policy: git verdict init --from-hook",
        )
    return committed.changed(gates, committed.unmatched, hook_files=committed.files)
