"""Questions about syntax nodes that have the same answer in every grammar."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

COMMENTS = frozenset({"comment", "line_comment", "block_comment"})
BLOCKS = frozenset({"block", "statement_block", "statement_list", "constructor_body"})
CALLS = frozenset({"call", "call_expression", "method_invocation", "macro_invocation"})
MEMBERS = frozenset({"attribute", "member_expression", "selector_expression", "field_expression", "field_access"})
BRANCHES = frozenset({"if_statement", "if_expression", "elif_clause"})
RETURNS = frozenset({"return_statement", "return_expression"})
THROWS = frozenset({"raise_statement", "throw_statement"})
BINARY = frozenset({"binary_expression", "comparison_operator", "boolean_operator", "instanceof_expression"})
_WRAPPERS = frozenset(
    {"parenthesized_expression", "expression_statement", "await", "await_expression", "non_null_expression"}
    | {"expression_list", "literal_element", "reference_expression"}
)
STRING = r"""(?<!\\)"(?:[^"\\\n]|\\.)*+"|(?<![\w&<\\])[bfru]?'(?:[^'\\\n]|\\.)*+'|`[^`]*+`"""
_LITERAL = re.compile(rf"{STRING}|(?<![\w.])-?\d[\w.]*+")
_CONSTANT_WORD = r"(?i)\b(?:true|false|none|null|nil|undefined|not)\b"


class Link(NamedTuple):
    """One step of `expect(a).not.toBe(1)`."""

    name: str
    arguments: list[Node] | None  # None: not called


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def line(node: Node) -> int:
    return node.start_point[0] + 1


def line_range(node: Node) -> range:
    return range(line(node), node.end_point[0] + 2)


def compact(source: str) -> str:
    """Code without what a formatter would change."""
    packed = "".join(source.split()).replace("'", '"')
    return packed.replace(",)", ")").replace(",]", "]").replace(",}", "}").rstrip(";,")


def literals(source: str) -> list[str]:
    """The strings, without their quotes, and the numbers in a piece of code."""
    found = _LITERAL.findall(source)
    return [_plain_number(value) if value[0] in "-0123456789" else value.lstrip("bfru")[1:-1] for value in found]


def _plain_number(number: str) -> str:
    return re.sub(r"(?:\.0*)?(?:[LlFfDd]|[iuf]\d\d?|usize)?$", "", number.replace("_", ""), count=1)


def without_strings(source: str) -> str:
    return re.sub(STRING, '""', source)


def is_constant(source: str) -> bool:
    """Made of literals and operators alone."""
    if re.search(r"""\$\{|\bf["']""", source):
        return False
    return bool(source) and not re.search(r"[^\W\d]|\$", re.sub(_CONSTANT_WORD, "", _LITERAL.sub("", source)))


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type not in COMMENTS] if node else []


def statements(block: Node | None) -> list[Node]:
    """The statements of a block. A lone statement or expression is its own block."""
    if block is None or block.type not in BLOCKS:
        return [block] if block else []
    inner = [part for part in parts(block) if part.type != "empty_statement"]
    return parts(inner[0]) if len(inner) == 1 and inner[0].type == "statement_list" else inner


def bare(node: Node) -> Node:
    """The expression inside parentheses, `await` and the like."""
    while node.type in _WRAPPERS and len(inner := parts(node)) == 1:
        node = inner[0]
    return node


def operator(node: Node) -> str:
    return " ".join(child.type for child in node.children if not child.is_named)


def walk(node: Node) -> Iterator[Node]:
    """The node and every named node below it, in the order of the text."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending += reversed(current.named_children)


def lineage(root: Node, node: Node) -> list[Node]:
    """The node's ancestors, nearest first. Asking each for its parent would start at the root every time."""
    ancestors = []
    step: Node | None = root
    while step is not None and step != node:
        ancestors.append(step)
        step = step.child_with_descendant(node)
    return ancestors[::-1]


def comments_in(node: Node) -> list[Node]:
    found: list[Node] = []
    for match in re.finditer(rb"#|//|/\*", node.text or b""):
        start = node.start_byte + match.start()
        if not found or start >= found[-1].end_byte:
            token = node.named_descendant_for_byte_range(start, start + 1)
            if token and token.type in COMMENTS:
                found.append(token)
    return found


def code(node: Node) -> str:
    """The node's text without its comments."""
    source, pieces, position = node.text or b"", [], 0
    for comment in comments_in(node):
        pieces.append(source[position : comment.start_byte - node.start_byte])
        position = comment.end_byte - node.start_byte
    return b"".join([*pieces, source[position:]]).decode(errors="replace")


def chain(node: Node) -> list[Link]:
    """A run of calls and member accesses, from its first name on. What is not a name has the name ""."""
    links: list[Link] = []
    arguments: list[Node] | None = None
    step: Node | None = node
    while step is not None:
        step = bare(step)
        get, kind = step.child_by_field_name, step.type
        if kind == "method_invocation":
            links.append(Link(text(get("name")), parts(get("arguments"))))
            step = get("object")
        elif kind == "macro_invocation":
            links.append(Link(text(get("macro")).rpartition("::")[2] + "!", []))
            break
        elif kind in CALLS:
            if arguments is not None:
                links.append(Link("", arguments))
            given = get("arguments")
            arguments = parts(given) if given and "argument" in given.type else [given] if given else []
            step = get("function")
        elif kind == "generic_function":
            step = get("function")
        elif kind in MEMBERS or kind == "scoped_identifier":
            links.append(Link(text(get("attribute") or get("property") or get("field") or get("name")), arguments))
            arguments = None
            step = get("object") or get("operand") or get("value") or get("path")
        else:
            links.append(Link("" if step.named_child_count else text(step), arguments))
            break
    return links[::-1]


def dotted(links: list[Link]) -> str:
    return ".".join(link.name for link in links)
