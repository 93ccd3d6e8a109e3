"""`git verdict agent-hook AGENT`, which runs through an agent's turn. A failed guard blocks; advice never does."""

import faulthandler
import sys

from gitverdict.cli.output import say_json, tell
from gitverdict.errors import VerdictError
from gitverdict.integrations.agents.events import BEFORE, SHELL_TOOLS, Event
from gitverdict.integrations.agents.hook import reply
from gitverdict.text import decode

# Codex and Gemini CLI run the command when a hook is late, so the hook fails first and its shell line blocks.
DEADLINE_SECONDS = 20


def quick(args: list[str]) -> int:
    if len(args) != 1 or args[0] not in SHELL_TOOLS or sys.stdin.isatty():
        raise VerdictError(
            f"agent-hook takes one of {', '.join(SHELL_TOOLS)}, and that agent's request on stdin",
            "to install it: git verdict integrate -h; to judge a command yourself: git verdict shield 'COMMAND'",
        )
    faulthandler.dump_traceback_later(DEADLINE_SECONDS, exit=True, file=2)
    try:
        answer = _answer(Event(args[0], decode(sys.stdin.buffer.read())))
    finally:
        faulthandler.cancel_dump_traceback_later()
    if answer is not None:
        say_json(answer)
    return 0


def _answer(event: Event) -> dict[str, object] | None:
    try:
        return reply(event)
    except Exception as error:
        if event.kind == BEFORE:
            raise
        tell(f"warning: gitverdict checked nothing at this point: {error}")
        return event.silence()
