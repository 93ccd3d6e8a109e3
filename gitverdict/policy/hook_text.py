"""Reading a hook's text: where it calls us, and how to run it without its checks on the message."""

import re
from collections.abc import Iterator

from gitverdict.git.repo import Repo
from gitverdict.system.spawn import Child, wait_for

REACHED = "gitverdict: at the last gate line"

_QUOTED = r""""(?:\\.|[^"\\\n])*"|'[^'\n]*'"""
_COMMENT = re.compile(rf"({_QUOTED})|(?<!\S)#.*")
_PRINTING = re.compile(rf"\b(?:echo|printf)\b(?:{_QUOTED}|[^;&|)\n])*")
_NOT_OUR_HOOK = r"agent-verdict(?![\w.-]|\W+hook\b)"
_GATE_LINE = re.compile(r"""agent-verdict["']?[ \t]+"?\$(?:\([^)]*\)|\S)+[ \t]*(\S*)""")
_MESSAGE = r"\$\{?[1@*]|COMMIT_EDITMSG|commitlint"
_FUNCTION = re.compile(r"(?m)^\s*(?:function\s+([\w-]+)|([\w-]+)\s*\(\s*\))")
_ASSIGNMENT = re.compile(rf"\s*(?:(?:export|readonly)\s+)?(?:\w+=(?:\$\((?s:.*)\)|`.*`|{_QUOTED}|\S)*+\s*)+")
_SET_NAME = re.compile(r"(?<![\w-])(\w+)=|\bread\s+(?:-\w+\s+)*(\w+)")
_STOPS_ON_ERROR = re.compile(r"(?m)\A#!.*\s-[a-z]*e|^\s*set\s+-(?:[a-z]*e|o errexit)")


def code_of(script: str) -> str:
    """Without comments and printed text, where our name would be a mere mention."""
    return _PRINTING.sub(":", _COMMENT.sub(r"\1", script.replace("\\\n", " ")))


def may_declare_gates(script: str) -> bool:
    """Looser than `has_gate_lines`: the command may be in a variable, or in another language's list."""
    return "agent-verdict" in script and bool(re.search(_NOT_OUR_HOOK, code_of(script)))


def has_gate_lines(script: str) -> bool:
    return bool(_GATE_LINE.search(code_of(script)))


def reads_message(script: str) -> bool:
    """Anywhere but in its gate lines."""
    return bool(re.search(_MESSAGE, _GATE_LINE.sub("", _COMMENT.sub(r"\1", script))))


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


def for_listing(repo: Repo, shell: list[str], script: str, gate_scripts: list[str]) -> str:
    """The script as it would run if its checks accepted the message. It prints REACHED if nothing stopped it early."""
    statements = list(_statements(repo, shell, re.sub(r"\$\{BASH_SOURCE(\[0\])?\}|\$BASH_SOURCE", "${0}", script)))
    borrowed = ("".join(pair) for text in gate_scripts for pair in _FUNCTION.findall(text))
    gating, reading = [_NOT_OUR_HOOK, *(rf"\b{name}\b" for name in borrowed)], [_MESSAGE]
    last = 0
    for number, statement in enumerate(statements):
        code = code_of(statement)
        function, is_assignment = _FUNCTION.match(code), _ASSIGNMENT.fullmatch(code)
        named = [function.groups()] if function else _SET_NAME.findall(code)
        names = [rf"\b{name}\b" if function else rf"\$\{{?{name}\b" for pair in named for name in pair if name]
        # Printing the message into a pipe reads it too.
        reads = re.search("|".join(reading), _COMMENT.sub(r"\1", statement))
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


def _statements(repo: Repo, shell: list[str], script: str) -> Iterator[str]:
    """The top-level ones. The shell itself says where each ends."""
    pending = ""
    for line in script.split("\n"):
        pending += line + "\n"
        if not code_of(pending).strip():
            continue
        if not wait_for(Child([*shell, "-n", "-c", f"{{ :\n{pending}}}"], repo.env, b""))[0].code:
            yield pending
            pending = ""
    yield pending
