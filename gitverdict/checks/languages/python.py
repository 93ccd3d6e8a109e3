"""Python, with pytest, unittest and Django's runner."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar

from gitverdict.checks import claims, paths, syntax
from gitverdict.checks.claims import Expectation
from gitverdict.checks.languages.base import Function, Language, ParsedFile, Skip
from gitverdict.checks.syntax import Link, compact, field, text

if TYPE_CHECKING:
    from tree_sitter import Node


_MAY_SKIP = rb"[sS]kip|xfail|__test__|expectedFailure"
_SETUP = r"(?:async)?[sS]et[uU]p(?:Class|Module|_\w+)?"
_COMPOUND = ("if_statement", "else_clause", "elif_clause", "try_statement", "except_clause", "block")
_EXCLUSION = (
    r"\bcollect_ignore(?:_glob)?\b|\.add_marker\(|\bitems(?:\[:\] *=|\.(?:remove|clear|pop)\()"
    r"""|\.outcome *= *["'](?:passed|skipped)|\.exitstatus *= *(?:0|.*\.OK)|\bdef pytest_ignore_collect"""
    r"""|pytest\.skip\("""
)


class Python(Language):
    grammars: ClassVar[Mapping[str, str]] = {".py": "tree_sitter_python", ".pyi": "tree_sitter_python"}
    test_detection = (
        r"""PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)|_called_from_test"""
        r"""|["'](?:_?pytest|unittest|nose2?|tests?)["'] +(?:not +)?in +(?:\w*sys\.(?:modules|argv)"""
        r"""|.*\.f?(?:co_)?filename)"""
        r"""|sys\.modules(?:\.get\(|\[)["'](?:pytest|unittest)|sys\.argv.*["'](?:pytest|test)["']"""
        r"""|["'](?:pytest|test)["'].*\bin sys\.argv"""
        r"""|(?:environ|getenv).{0,6}["'](?:(?:IS_|UNIT_?|UNDER_|RUNNING_|IN_)?TEST(?:S|ING|_MODE)?["']"""
        r"""|\w*ENV\w*["'].*== *["']test)"""
        r"""|(?:\.function|co_name|co_filename|\.filename|stack\(\).*)\.startswith\(\(?["']test"""
        r"""|["']test_\w*["'] +in +.*(?:stack\(|\.function|co_name|filename)|(?:\.function|co_name) *== *["']test"""
        r"""|\b\w*(?:caller|frame|stack)\w*\b.*["']test_"""
        r"""|(?<=if )(?:settings\.(?:IS_)?TEST(?:ING|_MODE)|current_app\.(?:testing|config\S+TESTING))\b"""
        r"""|isinstance\(.*\b(?:Magic|NonCallable)?Mock\b"""
    )
    file_suppression = (
        r"# *(?:mypy: *ignore[-_]errors(?! *= *[fF])|(?:flake8|ruff)[:=] *(?i:noqa)(?! *:)|pylint: *skip-file"
        r"|pyre-ignore-all-errors|pyrefly: *ignore-errors|pragma: *exclude file|pytype: *skip-file)"
        r"|^# *(?:pylint: *disable *= *(?:all|[CRWEF](?:, *[CRWEF])+)\b|type: *ignore *(?:$|#))"
        r"|^# *(?:(?:ruff|flake8): *noqa:|pylint: *disable *=|mypy: *disable-error-code *=)(?:[^,]+,){3}"
    )
    line_suppression = (
        r"# *(?:(?:type|pyright|ty): *ignore(?! *\[)|(?i:noqa)(?! *:? *[A-Z]+\d)|nosec *$|pylint: *disable *= *all\b)"
    )
    strictness = r"# *(?:pyright: *strict|mypy: *disallow)"

    def functions(self, source: ParsedFile) -> Iterator[Function]:
        found = list(self._scope(source, source.root, (), (), None, self.has_tests(source), {}))
        last = {(function.scope, function.name, function.node.start_point[1]): function for function in found}
        for function in found:  # of two definitions with one name, the later wins
            function.is_test &= last[function.scope, function.name, function.node.start_point[1]] is function
        return iter(found)

    def _scope(
        self,
        source: ParsedFile,
        block: Node,
        scope: tuple[str, ...],
        marks: tuple[Node, ...],
        owner: Node | None,
        collected: bool,
        aliases: dict[str, Node],
    ) -> Iterator[Function]:
        members = block.named_children
        if collected:
            marks += tuple(self._shared_marks(members, aliases))
        for node in members:
            kind, definition, own = node.type, node, marks
            if kind == "decorated_definition":
                *decorators, definition = node.named_children
                own += tuple(
                    aliases.get(text(mark)[1:].partition("(")[0], mark)
                    for mark in decorators
                    if mark.type == "decorator"
                )
                kind = definition.type
            if kind == "function_definition":
                name = field(definition, "name")
                is_test = collected and name.startswith("test")
                is_test = is_test and not any(re.match(rb"@[\w.]*fixture\b", mark.text or b"") for mark in own)
                yield Function(source, name, scope, node, definition.child_by_field_name("body"), own, is_test, owner)
            elif kind == "class_definition" and (body := definition.child_by_field_name("body")):
                inside = collected and _is_collected(source, definition)
                yield from self._scope(
                    source, body, (*scope, field(definition, "name")), own, definition, inside, aliases
                )
            elif kind in _COMPOUND:
                never = kind == "if_statement" and field(node, "condition") in ("False", "0")
                yield from self._scope(source, node, scope, marks, owner, collected and not never, aliases)

    def _shared_marks(self, members: list[Node], aliases: dict[str, Node]) -> Iterator[Node]:
        """The statements of a module or class that may skip all its tests."""
        for node in members:
            if not re.match(rb"class |(?:async )?def test|@pytest.mark", node.text or b"") and re.search(
                _MAY_SKIP, node.text or b""
            ):
                source = text(node)
                if node.type.endswith("definition"):
                    if re.match(
                        rf"(?:@classmethod\s+)?(?:async )?def {_SETUP}\(|@[\w.]*fixture\(.*autouse=True", source
                    ):
                        yield node
                elif node.type == "import_from_statement":
                    renamed = [part for part in node.named_children if field(part, "name") == "skip"]
                    aliases.update((field(part, "alias"), part) for part in renamed)
                elif alias := re.match(r"(?!pytestmark|__test__)(\w+) *= *(?:pytest\.mark|unittest)\.", source):
                    aliases[alias[1]] = node
                elif re.match(r"pytest|__test__|raise |(?:if|try)\b", source) and "def " not in source:
                    yield node

    def runner_finds(self, path: str) -> bool:
        return bool(re.fullmatch(r"test.*\.py|.*_tests?\.py", paths.file_name(path)))

    def claims(self, node: Node, links: list[Link]) -> list[Expectation]:
        if node.type == "assert_statement":
            return claims.grade(syntax.parts(node)[0])
        if not links or (arguments := links[-1].arguments) is None:
            return []
        name = links[-1].name
        if re.fullmatch(r"raises|warns|assert_?(?:[rR]aises|Warns)\w*", name):
            wanted = arguments[: 1 if name == "assertRaises" else 2]
            return [claims.raises([compact(text(argument)) for argument in wanted])]
        if re.match(r"assert_(?:not_)?(?:called|awaited)", name):
            return claims.matcher(name, [node.named_children[0].named_children[0], *arguments]) if links[1:] else []
        if re.match(r"assert_?[A-Za-z]", name) and arguments:
            return claims.matcher(name, arguments)
        return claims.helper(links)

    def is_failure(self, node: Node, links: list[Link]) -> bool:
        return syntax.dotted(links) in ("pytest.fail", "self.fail", "fail")

    def skip(self, node: Node, links: list[Link]) -> Skip | None:
        if node.type == "raise_statement":
            return Skip(node) if re.match(r"raise [\w.]*(?:SkipTest|skip)\b", text(node)) else None
        if node.type == "aliased_import":
            return Skip(node)
        if node.type == "assignment":
            return Skip(node) if compact(text(node)) == "__test__=False" else None
        known = re.fullmatch(
            r"(?:(?:pytest\.)?mark\.|pytest\.|unittest\.|self\.|cls\.)?"
            r"(skip|skipTest|skip[iI]f|skipUnless|xfail|expectedFailure|importorskip)",
            syntax.dotted(links),
        )
        if not known:
            return None
        name, given = known[1], [text(argument) for argument in links[-1].arguments or ()]
        first = next((value for value in given if not re.match(r"(?:reason|strict|raises|run) *=", value)), "")
        condition = re.sub(r"^condition *= *", "", first)
        if name == "importorskip":
            return Skip(node, "skip", f"import {first}")
        if name in ("xfail", "expectedFailure"):
            return Skip(node, "xfail", condition if "mark" in syntax.dotted(links) else "")
        if name in ("skip", "skipTest"):
            return Skip(node)
        return Skip(node, "skip", f"not ({condition})" if name == "skipUnless" else condition.strip("\"'") or "False")

    def swallower(self, node: Node, links: list[Link]) -> Node | None:
        if node.type != "with_statement":
            return None
        clause = node.named_children[0]
        catches = r"suppress\(.*\b(?:AssertionError|(?:Base)?Exception)\b|[rR]aises\(AssertionError\)$"
        return clause if re.search(catches, text(clause)) else None

    def exclusions(self, source: ParsedFile, lines: Iterable[int]) -> Iterator[Skip]:
        if paths.file_name(source.path) != "conftest.py":
            return
        listed = [node for node in source.root.named_children if text(node).startswith("collect_ignore")]
        within = {number for node in listed for number in syntax.line_range(node)[1:]}
        numbers = list(lines)
        for node, _ in source.find(r"""["'][^"']*test""", [number for number in numbers if number in within]):
            if node.type not in syntax.COMMENTS:
                yield Skip(node)
        for node, found in source.find(_EXCLUSION, numbers):
            if node.type in syntax.COMMENTS or "string" in node.type:
                continue
            around = [node, *source.lineage(node)]
            statement = next((step for step in around if step.type.endswith(("statement", "definition"))), node)
            hook = next((step for step in around if step.type == "function_definition"), statement)
            if found.startswith("collect") and not re.search(r"""["'][^"']*(?:test|\*)""", text(statement)):
                continue
            if found == ".add_marker(" and not re.search(r"skip|xfail", text(hook)):
                continue
            for_all = "autouse=True" in source.version.line(syntax.line(hook) - 1) or "def pytest_" in text(hook)
            if found == "pytest.skip(" and hook != statement and not for_all:
                continue
            conditions = re.findall(r"(?m)\b(?:if|except) .*$", syntax.code(hook))
            conditions += [field(step, "condition") or "except import" for step in around if step.type in _COMPOUND[:5]]
            # A hook that picks tests by name, and asks nothing else, always leaves them out.
            asked = [
                c for c in conditions if not re.search(r"\.(?:nodeid|name|failed|outcome|when)\b|path|exitstatus", c)
            ]
            yield Skip(statement, "skip", " ".join(asked))

    def may_be_hollow(self, function: Function) -> bool:
        declares = r"abstract|overload|dispatch|hookspec|\.(?:group|callback)\b|deprecated|\.setter|\.deleter"
        bases = field(function.owner, "superclasses") if function.owner else ""
        return bool(
            function.source.path.endswith(".pyi")
            or re.search(declares, function.marks_text)
            or re.search(r"\b(?:Protocol|ABC|ABCMeta|Interface)\b", bases)
            or any("TYPE_CHECKING" in field(step, "condition") for step in function.source.lineage(function.node))
        )


def _is_collected(source: ParsedFile, definition: Node) -> bool:
    """A test class, or one that a test class may inherit from."""
    name = field(definition, "name")
    if re.search(r"Test|Case|Mixin|Base|Suite", field(definition, "superclasses")):
        return True
    if name.startswith("Test"):
        return not any(field(member, "name") == "__init__" for member in definition.named_children[-1].named_children)
    return bool(re.search(r"Mixin|Base|Contract", name)) or source.version.word_counts[name] > 1


LANGUAGE = Python()
