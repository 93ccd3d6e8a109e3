"""Reading a hook's text: where it calls us, and how to run it without its checks on the message.

The shell parser is imported where it is used: with our own hook in force, nothing needs it.
"""

import re

REACHED = "gitverdict: at the last gate line"

_NOT_OUR_HOOK = r"agent-verdict(?![\w.-]|\W+hook\b)"
_FLAGS = r"""(?:--(?:simple|read-only|[a-z-]+[ \t]+(?:"[^"]*"|'[^']*'|\S)++)[ \t]+)*+"""
_GATE_LINE = re.compile(
    rf"""agent-verdict["']?[ \t]+(?!--re(?:po|quire)){_FLAGS}"?\$(?:\([^)]*\)|\S)+[ \t]*{_FLAGS}(\S*)"""
)
_MESSAGE = r"\$\{?[1@*]|COMMIT_EDITMSG|commitlint"
_FUNCTION = re.compile(r"(?m)^\s*(?:function\s+([\w-]+)|([\w-]+)\s*\(\s*\))")
_SET_NAME = re.compile(r"(?<![\w-])(\w+)=|\bread\s+(?:-\w+\s+)*(\w+)")
_STOPS_ON_ERROR = re.compile(r"(?m)\A#!.*\s-[a-z]*e|^\s*set\s+-(?:[a-z]*e|o errexit)")


def code_of(script: str) -> str:
    """Without comments and printed text, where our name would be a mere mention."""
    return "\n".join(map(_without_printing, _uncommented(script.replace("\\\n", " ")).split("\n")))


def _uncommented(script: str) -> str:
    """Line by line, since the hook may be in another language."""
    from gitverdict.shell.flat import without_comment

    return "\n".join(map(without_comment, script.split("\n")))


def _without_printing(line: str) -> str:
    from gitverdict.shell.flat import simple_commands

    for command in simple_commands(line, enter="('\"`"):
        for word in command.words:
            if re.fullmatch(r"(?:.*\W)?(?:echo|printf)", word.text):
                end = command.words[-1].end
                line = line[: word.start] + ":".ljust(end - word.start) + line[end:]
                break
    return line


def may_declare_gates(script: str) -> bool:
    """Looser than `has_gate_lines`: the command may be in a variable, or in another language's list."""
    return "agent-verdict" in script and bool(re.search(_NOT_OUR_HOOK, code_of(script)))


def has_gate_lines(script: str) -> bool:
    return bool(_GATE_LINE.search(code_of(script)))


def reads_message(script: str) -> bool:
    """Anywhere but in its gate lines."""
    return bool(re.search(_MESSAGE, _GATE_LINE.sub("", _uncommented(script))))


def gate_names(script: str) -> list[str]:
    """Those that are spelled out. A variable's value is known only by running the script."""
    names = (name.rstrip(";").strip("\"'") for name in _GATE_LINE.findall(code_of(script)))
    return [name for name in names if re.fullmatch(r"\w[\w.-]*", name)]


def runs_our_hook(script: str, name: str, *, stops_on_error: bool = False) -> bool:
    """Whether the script calls `git agent-verdict hook NAME`, and fails when that does."""
    code = code_of(script).rstrip()
    stops_on_error = stops_on_error or bool(_STOPS_ON_ERROR.search(script)) or not is_shell(script)
    for call in re.finditer(rf"(?m)^(.*)agent-verdict\W+hook\W+{name}\b(.*)", code):
        before, after = call.groups()
        is_ignored = re.search(r"\|\|\s*(?:true|:|exit 0)\s*$", after) or re.search(
            r"(?m)^exit\b", code[: call.start()]
        )
        is_heeded = "||" in after or re.search(r"\b(?:exec|if)\b", before) or "$?" in code[call.end() :]
        is_last = re.fullmatch(r"(?:\s|fi|esac|;)*", code[call.end() :])
        if not is_ignored and (stops_on_error or is_heeded or is_last):
            return True
    return False


def is_shell(script: str) -> bool:
    return not script.startswith("#!") or bool(re.match(r"#!.*\b(?:ba|da|k|z|a)?sh\b", script))


def for_listing(script: str, gate_scripts: list[str]) -> str:
    """The script as it would run if its checks accepted the message. It prints REACHED if nothing stopped it early."""
    from gitverdict.shell import syntax

    script = re.sub(r"\$\{BASH_SOURCE(\[0\])?\}|\$BASH_SOURCE", "${0}", script) + "\n"
    statements = syntax.statements(script)
    if not statements:
        return f"{script}echo '{REACHED}'\n"
    borrowed = ("".join(pair) for text in gate_scripts for pair in _FUNCTION.findall(text))
    gating, reading = [_NOT_OUR_HOOK, *(rf"\b{name}\b" for name in borrowed)], [_MESSAGE]
    last = 0
    for number, statement in enumerate(statements):
        code = code_of(statement)
        function, is_assignment = _FUNCTION.match(code), _only_assigns(code)
        named = [function.groups()] if function else _SET_NAME.findall(code)
        names = [rf"\b{name}\b" if function else rf"\$\{{?{name}\b" for pair in named for name in pair if name]
        # Printing the message into a pipe reads it too.
        reads = re.search("|".join(reading), _uncommented(statement))
        reading += names if reads else []
        if re.search("|".join(gating), code):
            gating += names if function or is_assignment else []
            last = number
        elif reads and not function:
            statements[number] = f"{{ {statement}}} 2>/dev/null || :\n" if is_assignment else _harmless(statement)
    head, tail = "".join(statements[:last]), _harmless("".join(statements[last + 1 :]))
    return f"{head}echo '{REACHED}'\n{statements[last]}{tail}"


def _harmless(statements: str) -> str:
    """They still run, as they may call a script that holds more gate lines."""
    return f"( :\n{statements}) 2>/dev/null || :\necho\n"


def _only_assigns(code: str) -> bool:
    from gitverdict.shell.flat import simple_commands

    words = [word.text for command in simple_commands(code) for word in command.words]
    return bool(words) and all(re.match(r"\w+=|(?:export|readonly)$", word) for word in words)
