"""What a call would print, so that text can be followed through a pipe or a substitution."""

import re

from gitverdict.shell.escapes import unescape
from gitverdict.shield.calls import UNKNOWN, Call, Options
from gitverdict.shield.temporary import FROM_MKTEMP

_SILENT = ("", ":", "true", "false")
# The fixed text that these put on each line, as in `ls | sed 's/^/rm /' | sh`.
_TEMPLATES = {"sed": r"\bs([/|#]).*?\1(?P<text>\w[\w -]* )", "awk": r'\bprintf? *\(?"(?P<text>\w[\w -]* )'}


def printed_by(call: Call) -> str:
    program, args = call.program, call.args
    if program in _SILENT or (program == "cat" and args == ["/dev/null"]):
        return ""
    if program == "echo":
        flags = args[0] if args and re.fullmatch("-[neE]+", args[0]) else ""
        text = " ".join(args[bool(flags) :])
        return (unescape(text) if "e" in flags else text) + "\n" * ("n" not in flags)
    if program == "printf" and args:
        return _formatted(unescape(args[0]), args[1:])
    if call.stdin and (program == "tee" or (program == "cat" and args in ([], ["-"]))):
        return call.stdin
    if program == "cat" and len(args) == 1 and (text := call.shell.read(args[0])):
        return text
    if program in _TEMPLATES and (template := re.search(_TEMPLATES[program], " ".join(args)[:500])):
        return f"{template['text']} {UNKNOWN}\n{UNKNOWN}"
    if args and (program == "which" or (program == "command" and args[0] == "-v")):
        return f"{UNKNOWN}/{args[-1]}"
    if program == "mktemp":
        return FROM_MKTEMP
    if program == "base64" and Options(args).has("-d -D --decode"):
        import binascii

        try:
            return binascii.a2b_base64(call.stdin.encode("ascii")).decode()
        except ValueError:
            pass
    # The hint keeps names such as `verdict/` and `--git-dir` in sight, and nothing that a shell would act on.
    source = call.stdin[:200] if call.stdin.startswith(UNKNOWN) else ""
    return UNKNOWN + re.sub(r"[^\w./-]+", ",", " ".join([source, *call.argv[:12]]).strip()[:400])


def _formatted(template: str, values: list[str]) -> str:
    """printf uses its template again until the values run out."""
    pieces = re.split("%[sbq]", template)
    slots = len(pieces) - 1
    if not slots or len(template) > 1000:
        return template
    values = values + [""] * (-len(values) % slots)
    rows = (values[start : start + slots] for start in range(0, len(values), slots))
    return "".join(piece + value for row in rows for piece, value in zip(pieces, [*row, ""], strict=True))
