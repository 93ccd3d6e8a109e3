"""The shell lines that an agent's settings hold. They must do right when gitverdict is broken or absent."""

import json
import shlex

PROGRAM = "git-verdict"
WARNED = "gitverdict-absent"  # a folder in the git directory, made when the warning is given
_ABSENT = "gitverdict is not installed, so its checks of this agent are off. Install it to turn them on."
# The key that shows a warning to the person; Cursor has none, so there the model is told.
_WARNINGS = {"copilot": {"type": "progress", "message": _ABSENT}, "cursor": {"additional_context": _ABSENT}}


def hook_line(agent: str, program: str, *, guards: bool, required: bool) -> str:
    """In the syntax that fish shares with sh, since some agents use the person's own shell."""
    call = f"{shlex.quote(program)} agent-hook {agent}"
    # Only exit 2 with words on stderr blocks in every agent, and a killed program does not give that.
    failed = f"gitverdict could not check this command. If that lasts, a person must install it or run: {PROGRAM}"
    failed += f" integrate {agent}{' --user' * (program != PROGRAM)}"
    block = f'echo "{failed}" >&2; exit 2'
    if agent == "copilot":  # it tells the model nothing of stderr
        block = f"{_printing({'permissionDecision': 'deny', 'permissionDecisionReason': failed})}; {block}"
    line = f"{call} || sh -c {shlex.quote(block)}" if guards else f"{call} || true"
    if required:
        return line
    warn = _printing(_WARNINGS.get(agent, {"systemMessage": _ABSENT}))
    first_time = f'cd "$(git rev-parse --git-dir || echo /tmp)" && mkdir {WARNED}'
    absent = f'cat >/dev/null; ({first_time}) 2>/dev/null && {warn} || echo "{{}}"'
    return f"command -v {shlex.quote(program)} >/dev/null || exec sh -c {shlex.quote(absent)}; {line}"


def _printing(answer: dict[str, str]) -> str:
    return f"echo {json.dumps(json.dumps(answer))}"
