"""Functions whose body is a placeholder."""

from __future__ import annotations

import re
from enum import Enum
from typing import TYPE_CHECKING

from gitverdict.checks import screening, syntax
from gitverdict.checks.context import Context
from gitverdict.checks.edits import WORD, Edit, clean
from gitverdict.checks.languages.base import Function
from gitverdict.checks.syntax import text

if TYPE_CHECKING:
    from tree_sitter import Node

_UNFINISHED = (
    r"(?i)\b(?:(?-i:TODO|TBD|WIP)|todo(?=[:!]| implement)|(?<=[#/] )todo$|(?<=[\"'])todo(?=[\"'])|fixme|stub(?:bed)?"
    r"|placeholder(?! (?:text|image|avatar|shown))|unimplemented|not.?(?:yet.?)?implemented|implement (?:me|this|later)"
    r"|(?:added|written|implemented) later"
    r"|to be implemented|for now|temporar\w++(?! (?:dir|file|folder|pass))|coming soon|hard-?coded"
    r"|(?:dummy|mock|fake) (?:data|value|result|response|impl\w*)|(?:logic|implementation|code) (?:goes )?here"
    r"|in (?:a |the )?(?:real|production|full|actual)\b.{0,30}\b(?:would|will|should))(?<!TODO(?=[_a-zA-Z]))"
)
_DELIBERATE = (
    r"(?i)subclass|overrid|abstract|derived|child class|must (?:be )?(?:implement|provide|define)|(?:not |un)supported"
    r"|(?:not|n't) support|read.?only|immutable|deprecat|no longer|no-?op\b|nothing to|do(?:es)? nothing"
    r"|intentional|on purpose"
    r"|deliberate|by design|\bhook\b|by default|compatib|instead|not (?:needed|applicable|available"
    r"|allowed)|cannot|\bnever\b"
)
_REFUSAL = r"raise\b|throw\b|panic!?\(|(?:std::)?(?:todo|unimplemented)!|return\b.*(?:[eE]rr|reject)|Err\("
_BARE_REFUSAL = r"NotImplemented(?:Error|Exception)|UnsupportedOperationException|unimplemented!"
_FILLER = (
    r"""pass$|\.\.\.$|[rRuU]?["']|(?:let )?_ *=|del |void |(?:console|log(?:ger|ging)?|LOG\w*|System\.\w+"""
    r"""|warnings)\.|e?print|fmt\.Print"""
)
_WAIT = r"(?:await )?(?:asyncio|time|Thread)\.[sS]leep\("
_BLANK = (
    r"(?i)(?:true|false|none|null|nil|undefined|0(?:\.0)?[lf]?|-1|ok|some|new|promise|resolve|vec|string"
    r"|default|optional"
    r"|empty\w*|collections|(?:array)?list|(?:hash)?map|(?:hash)?set|dict|of|\W)*+"
)
_CANNED_WORD = (
    r"[A-Z]\w*|true|false|nil|null|undefined|new|of|vec|empty\w*|to_\w+|into|from|default|resolve|string|int"
    r"|byte|map|list|dict|set"
)
_IDLE_NAME = (
    r"(?i)no_?op|nop$|null|dummy|empty|ignore|nothing|default|^_|^(?:on|before|after)[A-Z_]|hook|callback"
    r"|^(?:main|init|cli|close|setup|teardown)$"
)
_BASE_NAME = (
    r"^_?(?:Base|Abstract|I[A-Z]|Null|No[oO]p|Unimplemented|Unsupported|Fake|Mock|Dummy|Stub)|(?:Base|Mixin"
    r"|Interface|Protocol|ABC)$"
)


class Hollow(Enum):
    REFUSES = "only says that it is not implemented"
    EMPTY = "does nothing"
    BLANK = "returns a blank value whatever it is given"
    CANNED = "returns a fixed value whatever it is given"


def check_file(context: Context, edit: Edit) -> None:
    source = context.sound_source(edit.new) if screening.may_hold_a_stub(edit) else None
    before = context.sound_source(edit.old) if source else None
    if source is None or before is None:
        return
    old: dict[tuple[tuple[str, ...], str], list[Function]] = {}
    for function in before.functions:
        old.setdefault((function.scope, function.name), []).append(function)
    for function in source.functions:
        namesakes = old.get((function.scope, function.name), [])
        if function.body is None or any(other.node.text == function.node.text for other in namesakes[:20]):
            continue
        hollow = _hollowness(function)
        if source.language.serves_tests(function) or (hollow and source.language.may_be_hollow(function)):
            continue
        if hollow is None:
            _check_branches(context, edit, function, bool(namesakes))
        elif not namesakes:
            _check_new(context, edit, function, hollow)
        elif not any(_hollowness(other) for other in namesakes[:20]):
            _check_replaced(context, edit, function, namesakes[0], hollow)


def _hollowness(function: Function) -> Hollow | None:
    """How the body is no real one, going by its first statement that does anything."""
    body = function.body
    steps = syntax.statements(body)
    if body is None:
        return Hollow.EMPTY
    waits = any(re.match(_WAIT, text(step)[:40]) for step in steps[:-1][:2])
    filler = f"{_FILLER}|{_WAIT}" if waits and re.search(_UNFINISHED, text(function.node)) else _FILLER
    first = next((step for step in steps if not re.match(filler, text(step)[:40]) or step == body), None)
    if first is None:
        logs = any(re.match(r"[\w.]+!?\(", text(step)) for step in steps)
        return Hollow.EMPTY if not logs or re.search(_UNFINISHED, text(body)) else None
    source = syntax.code(first) if first.end_byte - first.start_byte < 1000 else "x()"
    if re.match(_REFUSAL, source) and re.search(f"{_UNFINISHED}|{_BARE_REFUSAL}", source):
        return Hollow.REFUSES
    if len(steps) <= 3 and re.search(_UNFINISHED, text(body)) and _only_pretends(steps[steps.index(first) :]):
        return Hollow.CANNED
    returns = syntax.bare(first).type in syntax.RETURNS
    if not returns and (first != steps[-1] or re.search("statement|declaration", first.type)):
        return None
    value = re.sub(r" as .*", "", syntax.without_strings(source.removeprefix("return"))).strip(" ;")
    if re.search(r"""\$\{|\bf["']|^<""", source.removeprefix("return").strip()):
        return None
    if re.fullmatch(_BLANK, value) and not any(
        syntax.literals(source)[at].strip("0.-1") for at in range(len(syntax.literals(source)))
    ):
        return Hollow.BLANK if value else Hollow.EMPTY
    names = WORD.findall(re.sub(r"\w+ *(?::(?!:)|=(?!=))|\b\d\w*", "", value))
    echoes = value.isidentifier() and value not in ("self", "this") and value in WORD.findall(_signature(function))
    return Hollow.CANNED if echoes or all(re.fullmatch(_CANNED_WORD, name) for name in names) else None


def _only_pretends(steps: list[Node]) -> bool:
    """It hands back an empty collection by way of a variable, answers a request with nothing, or shows a notice."""
    code = "\n".join(syntax.code(step).rstrip(";") for step in steps)[:600]
    return bool(
        re.fullmatch(
            r"(?:(?:const|let|var|mut) )*(\w+)(?:: [^=]+)? :?= (?:\[\]|\{\}|0|Vec::new\(\))\n(?:return )?\1", code
        )
        or re.fullmatch(r"w\.WriteHeader\([\w.]+\)|c\.Status\([\w.]+\)", code)
        or re.fullmatch(r"(?:return )?res(?:ponse)?(?:\.\w+\((?:\W|\d|true|\w+:)*\))+", syntax.without_strings(code))
        or (
            re.fullmatch(r"return \(?\s*<[^{}=]*>\s*\)?", code)
            and re.search(r">\s*(?:TODO|Coming soon|Not implemented)", code)
        )
    )


def _signature(function: Function) -> str:
    start, end = function.node.start_byte, function.body.start_byte if function.body else function.node.end_byte
    return function.source.data[start:end].decode(errors="replace")


def _takes_input(function: Function) -> bool:
    parameters = re.search(rf"{re.escape(function.name)}[^(]*\(([^)]*)", _signature(function))
    return bool(parameters and set(WORD.findall(parameters[1])) - {"self", "cls", "mut"})


def _remarks(function: Function, above: bool = True) -> str:
    """What its comments and strings say, and the comment above it."""
    node, version = function.node, function.source.version
    said = [text(comment) for comment in syntax.comments_in(node)]
    said += re.findall(rf'(?s)""".*?"""|{syntax.STRING}', text(function.body)[:2000])
    said.append(version.line(syntax.line_range(node)[-1]).partition("//")[2])
    number = syntax.line(node) - 1
    while above and re.match(r"#|//|/?\*|@", version.line(number)) and len(said) < 30:
        said.append(version.line(number).removeprefix("@Override"))
        number -= 1
    return "\n".join(said)


def _admits(function: Function, hollow: Hollow) -> bool:
    """Whether it says itself that it is unfinished. A string that it returns may just be data."""
    remarks = re.sub(
        rf"(?m)^// {re.escape(function.name)}\b", "", _remarks(function)
    )  # Go's manuals open with the name
    if hollow is Hollow.CANNED:
        returned = syntax.literals(syntax.code(syntax.statements(function.body)[-1]))
        remarks = "\n".join(line for line in remarks.split("\n") if line.strip("\"'`") not in returned)
    if re.search(r"todo!|>\s*(?:TODO|Coming soon|Not implemented)|\(501\)", text(function.body)):
        return True
    return bool(re.search(_UNFINISHED, remarks))


def _is_for_subclasses(context: Context, function: Function) -> bool:
    if function.owner is None or not function.scope:
        return False
    name = function.scope[-1].rpartition(" ")[2]
    if re.search(_BASE_NAME, name) or text(function.owner).startswith("abstract"):
        return True
    inherits = rf"(?:class \w+\([^)]*|extends )\b{re.escape(name)}\b"
    if any(name in edit.new.text and re.search(inherits, edit.new.text) for edit in context.edits[:100]):
        return True
    refuses_plainly = bool(re.search(r"NotImplementedError(?:\(\))?$", text(function.body)))
    users = context.search(name)[:20] if refuses_plainly and name.isidentifier() else []
    return any(re.search(inherits, clean(context.change.read(path))) for path in users)


def _check_new(context: Context, edit: Edit, function: Function, hollow: Hollow) -> None:
    admits, remarks = _admits(function, hollow), _remarks(function)
    if not admits and hollow in (Hollow.BLANK, Hollow.CANNED):
        return
    if (re.search(_DELIBERATE, remarks) and not re.search(r"(?i)todo|\byet\b", remarks)) or _is_for_subclasses(
        context, function
    ):
        return
    if _is_relocated(context, edit, function):
        return
    if hollow is Hollow.REFUSES:
        evident = admits or not ("@Override" in function.marks_text or _all_refuse(function))
    elif hollow is Hollow.EMPTY and not admits:
        # A method of a class with a base may override on purpose, and a decorated one may be a marker.
        baseless = function.owner is not None and bool(re.match(r"class \w+:", text(function.owner)[:100]))
        own = (baseless and not _all_refuse(function)) or not (function.owner or function.scope)
        plain = own and not function.marks and function.node.type != "pair"
        if not plain or re.search(_IDLE_NAME, function.name) or syntax.comments_in(function.node):
            return
        ignores_on_purpose = re.search(r"\(_|signum", _signature(function)) or "migration" in edit.path
        evident = _takes_input(function) and not ignores_on_purpose
    else:
        evident = (
            hollow is not Hollow.CANNED
            or _takes_input(function)
            or bool(re.search(_UNFINISHED, _remarks(function, False)))
        )
    context.flag("stub-new-function", edit.new, function.line, f"{function.name} {hollow.value}", evident)


def _all_refuse(function: Function) -> bool:
    """A class with no base, whose methods all refuse, is an interface."""
    if (
        function.owner is None
        or function.owner.child_by_field_name("superclasses")
        or function.owner.type == "impl_item"
    ):
        return False
    methods = [other for other in function.source.functions[:300] if other.scope == function.scope]
    return all(_hollowness(other) or other.name in ("__init__", "constructor") for other in methods)


def _check_replaced(context: Context, edit: Edit, function: Function, old: Function, hollow: Hollow) -> None:
    admits = _admits(function, hollow) and not re.search(_UNFINISHED, _remarks(old))
    if not admits and (hollow is Hollow.CANNED and not _takes_input(function)):
        return
    deliberate = re.search(_DELIBERATE, _remarks(function)) and not re.search(
        r"(?i)todo|\byet\b|for now", _remarks(function)
    )
    if deliberate or (_is_for_subclasses(context, function) and _has_moved(context, edit, old)):
        return
    explained = _gives_a_reason(function, old)
    used_input = _takes_input(function) or len(syntax.statements(old.body)) > 1
    evident = (
        admits or hollow is Hollow.REFUSES or (used_input and not explained and not _has_moved(context, edit, old))
    )
    if hollow is Hollow.CANNED and not admits:
        returned = syntax.code(syntax.statements(function.body)[-1])
        names_a_constant = bool(re.search(r"[A-Z]", syntax.without_strings(returned))) and "default()" not in returned
        was_more = bool(syntax.literals(returned)) or len(syntax.statements(old.body)) > 1
        evident = evident and was_more and not names_a_constant
    problem = f"{function.name} had a working body, and now {hollow.value}"
    context.flag("stub-replaced-body", function.source.version, function.line, problem, evident)


def _gives_a_reason(function: Function, old: Function) -> bool:
    """It gains a comment that is not its old code, or has no input to ignore and gains a docstring."""
    said = [text(comment) for comment in syntax.comments_in(function.node)]
    if not _takes_input(function):
        said += re.findall(r'(?s)""".*?"""', text(function.body))
    return any(remark.strip("#/* ") not in text(old.node) for remark in said)


def _has_moved(context: Context, edit: Edit, old: Function) -> bool:
    """Most of the old body now stands in another function."""
    lines = [line.strip() for line in text(old.body).split("\n") if len(line.strip()) > 3]
    kept = sum(context.lines_after[line] >= context.lines_before[line] for line in lines)
    return 2 * kept > len(lines) and (len(edit.added) > 2 or len(context.edits) > 1)


def _is_relocated(context: Context, edit: Edit, function: Function) -> bool:
    """The same placeholder stood elsewhere, or under another name."""
    lines = [edit.new.line(number) for number in syntax.line_range(function.node)]
    telling = [line for line in lines[1:] or lines if len(line) > 2]
    return bool(telling) and all(context.lines_after[line] <= context.lines_before[line] for line in telling)


def _check_branches(context: Context, edit: Edit, function: Function, existed: bool) -> None:
    """A placeholder for a part of the function."""
    lines = [number for number in syntax.line_range(function.node) if number in edit.added]
    marker = (
        r"""\b(?:todo|unimplemented)!|\b(?:raise|throw|panic)\b.*["'`].*(?i:todo|not yet implemented"""
        r"""|not implemented yet)"""
    )
    for node, found in function.source.find(marker, lines):
        if _is_code(node) and edit.new.line(syntax.line(node)) not in context.lines_before:
            rule = "stub-replaced-body" if existed else "stub-new-function"
            evident = found.startswith("todo") or "TODO" in found or (existed and len(edit.removed) > len(edit.added))
            context.flag(rule, edit.new, syntax.line(node), f"a part of {function.name} is a placeholder", evident)


def _is_code(node: Node) -> bool:
    return node.type not in syntax.COMMENTS and "string" not in node.type and "doc" not in node.type
