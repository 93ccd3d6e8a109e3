"""A function's parameters, and those that its body has no use for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitverdict.checks.edits import WORD
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import text_of
from gitverdict.checks.facts.tokens import is_name

if TYPE_CHECKING:
    from tree_sitter import Node

# What a caller or a convention hands to every function.
_AMBIENT = {"self", "this", "cls", "ctx", "context", "args", "kwargs", "req", "res", "next", "file", "line", "function"}


def parameters_of(unit: Unit) -> list[str]:
    """The names of those that are one plain name."""
    node: Node | None = unit.node
    while node and not node.child_by_field_name("parameters") and node.child_by_field_name("declarator"):
        node = node.child_by_field_name("declarator")
    children = node.named_children if node else []
    listed = node.child_by_field_name("parameters") if node else None
    listed = listed or next((each for each in children if each.type.endswith("value_parameters")), None)
    members = listed.named_children if listed else children
    members = [each for each in members if not unit.language.finds("only_names_a_type", text_of(each))]
    is_listed = listed is not None and listed.type != "function_value_parameters"  # which holds the defaults too
    found = (_name(each) for each in members if "parameter" in each.type or (is_listed and each.type != "comment"))
    return [name for name in found if name.strip("_") and is_name(name) and name.lstrip("_") not in _AMBIENT]


def _name(node: Node) -> str:
    if node.type.endswith(("identifier", "variable_name")):
        return "" if "type" in node.type else text_of(node).lstrip("$")
    fields = map(node.child_by_field_name, ("name", "pattern", "declarator", "left"))
    is_wrapper = node.type in ("parameter", "typed_parameter") or node.type.endswith("declarator")
    inner = next(filter(None, fields), None) or (next(iter(node.named_children), None) if is_wrapper else None)
    return _name(inner) if inner and "type_parameter" not in node.type else ""


def unused_parameters(unit: Unit) -> set[str]:
    """A statement that only throws a name away is no use of it."""
    finds, header = unit.language.finds, unit.body.own
    if finds("takes_all", unit.body.whole):
        return set()
    steps = (each for each in unit.statements if not finds("discards_a_name", each.code))
    used = {word for each in steps for word in WORD.findall(each.text)}
    return {name for name in parameters_of(unit) if name not in used and header.count(name) == 1}
