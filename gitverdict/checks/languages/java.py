"""Java, with JUnit 3, 4 and 5, TestNG, AssertJ, Truth, Hamcrest and Mockito."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar

from gitverdict.checks import claims, paths, syntax
from gitverdict.checks.claims import Expectation, Strength
from gitverdict.checks.languages.base import Function, Language, ParsedFile, Skip
from gitverdict.checks.syntax import Link, compact, field, text

if TYPE_CHECKING:
    from tree_sitter import Node


_TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_TEST = rb"@(?:[\w.]+\.)?(?:\w*Test|TestFactory|TestTemplate|Property|Theory)\b"
_SETUP = rb"@Before\w*\s[^{]*\{[^}]*\b(?:assume|abort)"


class Java(Language):
    grammars: ClassVar[Mapping[str, str]] = {".java": "tree_sitter_java"}
    test_detection = (
        r"""(?:forName|startsWith|contains|equals)\("(?:org\.)?(?:junit|testng)|get(?:Property|Boolean"""
        r"""|env)\("(?:surefire"""
        r"""|org\.gradle\.test|(?i:(?:is|unit|under|running)[._]?)?(?i:test(?:s|ing|[._]?mode|[._]env)?)")"""
        r"""|get(?:Class|Method)Name\(\)(?:\.toLowerCase\(\))?\.(?:endsWith|contains|startsWith)\("(?i:test|junit)"""
    )
    file_suppression = r"""^@SuppressWarnings\(.*"(?:all|ALL|PMD|checkstyle(?::all)?)"|^// *CHECKSTYLE[:.] *OFF *$"""
    line_suppression = r"""@SuppressWarnings\(.*"(?:all|ALL)"|// *(?:NOSONAR|NOPMD) *$"""

    def runner_finds(self, path: str) -> bool:
        return bool(re.fullmatch(r"(?:Test\w*|\w*(?:Tests?|TestCase|IT)|Abstract\w+)\.java", paths.file_name(path)))

    def functions(self, source: ParsedFile) -> Iterator[Function]:
        return self._members(source, source.root, (), (), None, self.has_tests(source))

    def _members(
        self,
        source: ParsedFile,
        block: Node,
        scope: tuple[str, ...],
        marks: tuple[Node, ...],
        owner: Node | None,
        collected: bool,
    ) -> Iterator[Function]:
        members = block.named_children
        if collected and re.search(rb"assume|abort", block.text or b""):
            marks += tuple(node for node in members if re.match(_SETUP, node.text or b""))
        inherits_tests = collected and owner is not None and "TestCase" in field(owner, "superclass")
        for node in members:
            kind, body = node.type, node.child_by_field_name("body")
            if kind == "enum_body_declarations":
                yield from self._members(source, node, scope, marks, owner, collected)
            if not body or (kind != "method_declaration" and kind not in _TYPES):
                continue
            name, first = field(node, "name"), node.children[0]
            modifiers = first.children if first.type == "modifiers" else []
            own = tuple(modifier for modifier in modifiers if modifier.type.endswith("annotation"))
            keywords = {modifier.type for modifier in modifiers}
            if kind == "method_declaration":
                is_test = collected and not keywords & {"private", "static"}
                if is_test and not (inherits_tests and name.startswith("test")):
                    is_test = any(re.match(_TEST, mark.text or b"") for mark in (*own, *marks[-1:]))
                yield Function(source, name, scope, node, body, marks + own, is_test, owner)
            else:
                found = not owner or bool(own) or bool(keywords & {"static", "abstract"}) or kind != "class_declaration"
                yield from self._members(source, body, (*scope, name), marks + own, node, collected and found)

    def claims(self, node: Node, links: list[Link]) -> list[Expectation]:
        if node.type == "assert_statement":
            return claims.grade(syntax.parts(node)[0])
        if node.type == "annotation":
            expected = re.search(r"\bexpected(?:Exceptions)? *= *([\w.]+)", text(node))
            return [claims.raises([expected[1]])] if expected else []
        if expectations := [link.arguments or [] for link in links if link.name.startswith("andExpect")]:  # MockMvc
            return [Expectation(Strength.EXACT, compact(text(wanted))) for given in expectations for wanted in given]
        start = next((at for at, link in enumerate(links) if re.match(r"assert|verify|then$", link.name)), None)
        if start is None or (arguments := links[start].arguments) is None:
            return claims.helper(links) if links else []
        name, rest = links[start].name, links[start + 1 :]
        if name.startswith("assertThrows"):
            return [
                claims.raises([compact(text(argument)) for argument in arguments if argument.type == "class_literal"])
            ]
        if re.match(r"assertThat(?:ThrownBy|\w*Exception)", name):
            details = [compact(text(argument)) for link in rest for argument in link.arguments or ()]
            return [claims.raises([detail for detail in details if "->" not in detail])]
        if name == "verify":
            return [_verification(arguments, rest)]
        if name == "assertThat" and len(arguments) > 1:
            return _hamcrest(arguments[-2], arguments[-1])
        if name in ("assertThat", "then"):
            return claims.fluent(arguments, rest)
        if name == "assertAll":
            return []
        if re.fullmatch(r"assert\w*(?:Equals|Same)", name):
            has_message = len(arguments) > 2 and arguments[0].type == "string_literal"  # JUnit 4 puts it first
            values = arguments[has_message and arguments[-1].type not in ("string_literal", "lambda_expression") :]
            return claims.matcher(name, [*values[1::-1], *values[2:]])
        if re.fullmatch(r"assert(?:Not)?Null", name) and len(arguments) == 2 and arguments[0].type == "string_literal":
            return claims.matcher(name, arguments[1:])
        return (
            claims.matcher(name, arguments)
            if name.startswith("assert") and arguments
            else claims.helper(links[start:][:1])
        )

    def is_failure(self, node: Node, links: list[Link]) -> bool:
        return bool(re.fullmatch(r"(?:Assert\w*\.)?fail", syntax.dotted(links)))

    def skip(self, node: Node, links: list[Link]) -> Skip | None:
        if node.type.endswith("annotation"):
            name, source = field(node, "name").rpartition(".")[2], compact(text(node))
            if name in ("Disabled", "Ignore") or (name == "Test" and "enabled=false" in source):
                return Skip(node)
            if re.match(r"(?:Dis|En)abled", name):
                everywhere = name == "DisabledOnOs" and all(system in source for system in ("LINUX", "MAC", "WINDOWS"))
                return Skip(node, "skip", "" if everywhere else source)
            return Skip(node, "inverted") if name == "Test" and "expected" in source else None
        if node.type == "throw_statement":
            return Skip(node) if re.search(r"new \w*(?:Skip|Aborted|AssumptionViolated)Exception", text(node)) else None
        if not links or (arguments := links[-1].arguments) is None:
            return None
        if syntax.dotted(links) in ("abort", "Assumptions.abort"):
            return Skip(node)
        given = [text(argument) for argument in arguments if argument.type != "string_literal"]
        if links[-1].name in ("assumeTrue", "assumeFalse") and given:
            return Skip(node, "skip", f"!({given[0]})" if links[-1].name == "assumeTrue" else given[0])
        return None

    def may_be_hollow(self, function: Function) -> bool:
        in_interface = function.owner is not None and function.owner.type == "interface_declaration"
        return in_interface or bool(re.search(r"@(?:Deprecated|DoNotCall|Pointcut)", function.marks_text))


def _verification(arguments: list[Node], rest: list[Link]) -> Expectation:
    source = compact(",".join(map(text, arguments)))
    given = [compact(text(argument)) for link in rest for argument in link.arguments or ()]
    strength = Strength.TRIVIAL if "atLeast(0)" in source else Strength.EXACT
    return Expectation(strength, f"{source.partition(',')[0]}.{syntax.dotted(rest)}", ",".join(given), "called")


def _hamcrest(subject: Node, wanted: Node, negated: bool = False) -> list[Expectation]:
    if wanted.type != "method_invocation":
        return [claims.equality(compact(text(subject)), compact(text(wanted)), negated)]
    name, arguments = syntax.chain(wanted)[-1]
    if name in ("is", "not") and arguments:
        return _hamcrest(subject, arguments[0], negated != (name == "not"))
    if name == "anything":
        return [Expectation(Strength.TRIVIAL, compact(text(subject)), relation="type")]
    return claims.matcher(name.removesuffix("Value"), [subject, *(arguments or ())], negated)


LANGUAGE = Java()
