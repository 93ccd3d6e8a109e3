"""Quick looks at a diff that tell when no rule can find anything, so that the file need not be parsed.

Parsing is most of a review's time. A look may say "maybe" in vain, but must never say "no" to a finding.
"""

import re

from gitverdict.checks.edits import Edit

_COMMENT = ("#", "//", "/*", "*")
_UNFINISHED = (
    "todo", "fixme", "implement", "unsupportedoperation", "stub", "placeholder", "for now", "temporar", "tbd",
    "wip", "coming soon", "hardcoded", "hard-coded", "dummy", "mock ", "fake ", " would", " here", " later",
)  # fmt: skip
_CONTROL = r"(?:\} *)?(?:if|else|elif|for|while|try|except|catch|finally|case|default|switch|match|with|loop|select)\b"
_BLANK_STATEMENT = (
    r"""(?:pass|(?:return\b)?(?:"[^"]*"|'[^']*'|[A-Z]\w*|\w+ *[:=]|(?:true|false|nil|null|undefined|new|of"""
    r"""|vec|empty\w*"""
    r"""|resolve|default|to_\w+|into|from|list|dict|set|string|int|byte|map)\b|\d\w*|[^a-z#/])*+)(?: *(?:#"""
    r"""|//|as ).*)?"""
)
_SHORT_FUNCTION = r"(?:\bdef |\bfunc |\bfn |\bfunction\b|\) *(?::[^=]*)?(?:=>|\{))"
_SKIP_WORDS = (
    "skip", "only", "xfail", "ignore", "abled", "assume", "abort", "todo", "fixme", "pending", "expected",
    "__test__", "build ", "cfg", "should_panic", ".fail", "runif", ".if(", "testmain", "pytest_", "collect",
)  # fmt: skip
_HOLLOW_TEST = (
    r"\b[XPF](?:It|Specify|Describe|Context|When)\(|"
    r"\b(?:[xf](?:it|test|describe|context|specify)|except|catch\w*|suppress|recover|raises\(AssertionError|t\.pass)\b"
    r"|(?:[aA]ssert|expect|require)[\w.!]*+(?:[ (]++(?:t, )?(?:[tT]rue|!false|\d++|\"[^\"\n]*+\"|'[^'\n]*+')"
    r" *+(?:[)=<>]|$|, *+(?:true|\d++|\"[^\"\n]*+\")\))|.{0,200}(?:\bor\b|\|\||>= 0| \(.*, [\"']))"
)
_DETOUR = r"\b(?:if|return|continue|try|[eE]xit)\b|^\w+ = |patch|spyOn|/\*|\"\"\"|'''"
_OPENS_A_TEST = r"@|#\[|(?:async |pub |public )?(?:def|class|func|fn|mod|void) |(?:it|test|describe|It)[(.]"
_HARMLESS_LINE = r"(?:import|from|use) |//(?!go:| \+)|#(?!\[|!)|/?\* "
_LITERAL = r"""(?:["'`]|-?\d)"""
_FIXED_ANSWER = (
    rf"(?:==|[eE]quals?\(|\bin |includes\(|[cC]ontains\(|HasPrefix|starts_?[wW]ith|^case |^[(\"'\d])"
    rf"[^\n]{{0,200}}?(?:\n|\breturn|=>|->|\?|\belse) *"
    rf"(?:return +)?(?:[\w.:!]*[(\[{{] *(?:\w+ *[:=] *)?)*(?:{_LITERAL}|[tT]rue|[fF]alse|\])"
    rf"|{_LITERAL}[)\]]? *: *[\"'\d\[({{-]|return {_LITERAL}.* if "
)


def holds_any(text: str, words: tuple[str, ...]) -> bool:
    """`words` are in lower case. This is many times quicker than a pattern that ignores case."""
    lower = text.lower()
    return any(word in lower for word in words)


def may_hold_a_stub(edit: Edit) -> bool:
    if holds_any(edit.added_text, _UNFINISHED):
        return True
    for line in edit.added.values():
        if len(line) < 300 and re.search(_SHORT_FUNCTION, line) and not re.match(_CONTROL, line):
            body = re.search(r"(?:\{|=>|\):|\w:)\s*([^{:]*(?:\{\})?)\s*\}?[;,]?$", re.sub(r"/\*.*\*/", "", line))
            if body and line[-1] not in "{:(" and re.fullmatch(_BLANK_STATEMENT, body[1].rstrip("}; ")):
                return True
    old, new = ([line for line in lines if line and not line.startswith(_COMMENT)] for lines in edit.surroundings)
    for first, second in set(zip(new, [*new[1:], ""], strict=False)) - set(zip(old, [*old[1:], ""], strict=False)):
        if first.endswith('"""') and (not second or second.startswith(("def ", "@", "class ", "async "))):
            return True
        opens = first.endswith(("{", ":", '"""')) or re.match(r"(?:let )?_ =|console\.|log|print", first)
        ends = re.fullmatch(_BLANK_STATEMENT, second[:300]) or re.match(r"raise|throw|panic|return \w+;?$", second)
        if (
            opens
            and ends
            and not re.match(_CONTROL, first)
            and not second.endswith(",")
            and (first[-1] != "{" or ")" in first)
        ):
            return True
    return False


def may_hold_an_answer(edit: Edit) -> bool:
    return len(edit.added_text) < 20_000 and bool(re.search(f"(?m){_FIXED_ANSWER}", edit.added_text))


def may_be_hollow_test(text: str) -> bool:
    """Whether new test code may be skipped, or unable to fail."""
    return holds_any(text.replace("expected ", ""), _SKIP_WORDS) or bool(re.search(f"(?m){_HOLLOW_TEST}", text))


def may_weaken_tests(edit: Edit) -> bool:
    """False for an edit that only adds ordinary tests and assertions."""
    if edit.path != edit.old.path or not all(re.match(_HARMLESS_LINE, line) for line in edit.removed.values()):
        return True
    if may_be_hollow_test(edit.added_text) or (edit.old.exists and not edit.added and edit.old.text != edit.new.text):
        return True
    in_new_test, previous = not edit.old.exists, 0
    for number, line in edit.added.items() if edit.old.exists else ():
        if any(edit.new.lines[previous : number - 1]):
            in_new_test = False
        if re.match(_OPENS_A_TEST, line):
            in_new_test = True
            if "def " in line and line.partition("(")[0] + "(" in edit.old.text:
                return True  # it may hide an earlier test of that name
        elif not in_new_test and re.search(_DETOUR, line):
            return True
        previous = number
    return False
