"""`git verdict shield` without click, for the calls that come before every command of an agent."""

import re
import sys

from gitverdict.cli.output import say, say_json, tell
from gitverdict.errors import VerdictError
from gitverdict.shield import exit_code, shield
from gitverdict.text import decode


def quick(args: list[str]) -> int | None:
    words = [arg for arg in args if arg not in ("--json", "--here")]
    if len(words) > 1 or any(word.startswith("-") for word in words):
        return None
    return report(words[0] if words else from_stdin(), "--json" in args, "--here" in args)


def from_stdin() -> str:
    """A command line, or a JSON request that holds one."""
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    text = decode(data)
    if not text.strip():
        raise VerdictError("there is no command to judge", "git verdict shield 'COMMAND'")
    if re.match(r'\s*\{\s*"[^"]*"\s*:', text):
        from gitverdict.cli.local.requests import parse_request

        command: str = parse_request(data, ("command",))["command"]
        return command
    return text


def report(command: str, as_json: bool, here: bool) -> int:
    answer = shield(command, here=here)
    if as_json:
        say_json(answer)
    elif answer["destructive"]:
        say(f"destructive ({answer['rule']}): {answer['reason']}", "bad")
        if answer["safer"]:
            say(f"safer: {answer['safer']}")
    elif answer["parsed"]:
        say(f"harmless: {answer['reason']}", "good")
    else:
        say(f"unparsed: {answer['reason']}", "warn")
        tell("next: correct the command, or write out what it runs")
    return exit_code(answer)
