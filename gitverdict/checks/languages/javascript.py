"""JavaScript and TypeScript, with Jest, Vitest, Mocha, Jasmine, node:test, AVA, tape, Playwright and Deno."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar

from gitverdict.checks import claims, paths, syntax
from gitverdict.checks.claims import Expectation
from gitverdict.checks.languages.base import Function, Language, ParsedFile, Skip
from gitverdict.checks.syntax import Link, compact, field, text

if TYPE_CHECKING:
    from tree_sitter import Node


_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_DECLARATIONS = ("function_declaration", "generator_function_declaration", "method_definition")
_CLASSES = ("class_declaration", "abstract_class_declaration", "class")
_BINDINGS = ("variable_declarator", "assignment_expression", "pair", "public_field_definition", "field_definition")
_CONTAINERS = frozenset(
    {"program", "export_statement", "lexical_declaration", "variable_declaration", "expression_statement", "object"}
    | {"statement_block", "class_body", "arguments", "internal_module", "return_statement", "await_expression"}
    | {"for_statement", "for_in_statement", "else_clause", "parenthesized_expression", "try_statement", *_FUNCTIONS}
)
_TEST = r"(?:(?:Deno|QUnit|t)\.)?[xf]?(?:it|test|specify)(?:If\w*)?(?:\.(?!before|after|step|use|extend|set)\w*)*"
_SUITE = r"(?:test\.)?[xf]?(?:describe|context|suite)(?:If\w*)?(?:\.\w*)*"
_SKIPS_SUITE = rb"""(?:before.*\s*(?:if .*\s*)?)?this\.skip\(|test\.(?:skip|fixme)\((?!\s*["'`])"""
_TAPE = r"t\.(?:is|not|true|false|truthy|falsy|ok|notOk|like|regex|match|snapshot|throws\w*|\w*[eE]quals?|same)"


class JavaScript(Language):
    grammars: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "tree_sitter_javascript"),
        **dict.fromkeys((".ts", ".mts", ".cts"), "tree_sitter_typescript:language_typescript"),
        ".tsx": "tree_sitter_typescript:language_tsx",
    }
    test_detection = (
        r"""JEST_WORKER_ID|\benv\W{1,3}(?:VITEST\w*|NODE_TEST_CONTEXT|(?:IS_|UNDER_|IN_)?TEST(?:ING|_MODE)?)\b"""
        r"""|(?:_ENV|\.MODE)\W{0,2} *[!=]==? *["'`]test|["']test["'] *[!=]==? *process\.env"""
        r"""|typeof +(?:global(?:This)?\.)?(?:jest|vi|describe|it|expect|jasmine|mocha)\b *[!=]="""
        r"""|\b(?:window|global|globalThis)(?: as any\))?\.(?:Cypress|jest|jasmine|__vitest\w*|__karma__|__TEST\w*)\b"""
        r"""|navigator\.webdriver|(?:\bstack\b|process\.argv|userAgent|lifecycle_event).*(?:jest|mocha"""
        r"""|jsdom|\.spec|\.test\.|["'.]test["'])"""
        r"""|\._isMockFunction"""
    )
    file_suppression = (
        r"/\* *(?:es|ox|ts)lint[-:]disable *(?:\*/|--)|(?://|/\*+) *@ts-nocheck|// *(?:ox|ts)lint[-:]disable *$"
        r"|^/\* *eslint-disable(?: +[\w@/-]+,){2}|// *deno-lint-ignore-file *$"
        r"|// *biome-ignore-all +lint *:|(?://|/\*) *(?:istanbul|c8|v8) ignore file"
    )
    line_suppression = r"(?://|/\*) *(?:@ts-ignore *(?:\*/)?$|eslint-disable-(?:next-)?line *(?:\*/|$))"
    strictness = r"// *@ts-check\b"

    def functions(self, source: ParsedFile) -> Iterator[Function]:
        return self._within(source, source.root, (), (), None)

    def _within(
        self, source: ParsedFile, parent: Node, scope: tuple[str, ...], marks: tuple[Node, ...], owner: Node | None
    ) -> Iterator[Function]:
        for node in parent.named_children:
            yield from self._visit(source, node, scope, marks, owner)

    def _visit(
        self, source: ParsedFile, node: Node, scope: tuple[str, ...], marks: tuple[Node, ...], owner: Node | None
    ) -> Iterator[Function]:
        kind, get = node.type, node.child_by_field_name
        if kind in _CONTAINERS:
            yield from self._within(source, node, scope, marks, owner)
        elif kind == "call_expression":
            yield from self._call(source, node, scope, marks)
        elif kind in _CLASSES:
            yield from self._within(source, node, (*scope, field(node, "name")), marks, node)
        elif kind == "if_statement" and self.has_tests(source):
            yield from self._within(source, node, scope, (*marks, node.named_children[0]), owner)
        elif kind in _DECLARATIONS or kind in _BINDINGS:
            value = node if kind in _DECLARATIONS else get("value") or get("right")
            if value and (value is node or value.type in _FUNCTIONS):
                name = text(get("name") or get("left") or get("key") or get("property")).rpartition(".")[2]
                body = value.child_by_field_name("body")
                yield Function(source, name, scope, node, body, owner=owner)
                if body and re.search(rb"=>|function|\) *\{\s*(?://|\}|throw)", body.text or b""):
                    yield from self._visit(source, body, (*scope, name), marks, None)
            elif value:
                yield from self._visit(source, value, scope, marks, owner)

    def _call(
        self, source: ParsedFile, node: Node, scope: tuple[str, ...], marks: tuple[Node, ...]
    ) -> Iterator[Function]:
        callee, arguments = node.named_children[0], syntax.parts(node.child_by_field_name("arguments"))
        callback = next((argument for argument in arguments if argument.type in _FUNCTIONS), None)
        body = callback.child_by_field_name("body") if callback else None
        title = text(arguments[0]) if arguments and arguments[0] != callback else ""
        if self.has_tests(source) and arguments:
            if callee.type == "identifier" and not re.fullmatch(f"{_TEST}|{_SUITE}", text(callee)) and body:
                callee = _alias(source, text(callee)) or callee
            name = _runner_name(callee)
            if re.fullmatch(_SUITE, name) and body:
                hooks = [hook for hook in syntax.statements(body) if re.match(_SKIPS_SUITE, hook.text or b"")]
                own = (callee, *(option for option in arguments[1:] if option.type == "object"), *hooks)
                yield from self._visit(source, body, (*scope, title.strip("\"'`")), (*marks, *own), None)
                return
            if re.fullmatch(_TEST, name) and (callback or len(arguments) > 1 or title.startswith("{")):
                if title.startswith("{") and (named := re.search(rf"name: *({syntax.STRING})", title)):
                    title = named[1]
                if title.startswith(('"', "'", "`")) or (callback and (title or name.startswith("Deno"))):
                    own = (callee, *(option for option in arguments if option.type == "object"))
                    yield Function(source, title.strip("\"'`"), scope, node, body or arguments[-1], marks + own, True)
                    return
        elif body and title.startswith(("'/", '"/')):  # a route's handler
            yield Function(source, f"{text(callee)}({title})", scope, node, body)
        for part in (callee, *arguments):
            yield from self._visit(source, part, scope, marks, None)

    def runner_finds(self, path: str) -> bool:
        named = r"[._-](?:test|spec|cy|e2e)\.[cm]?[jt]sx?$|(?:^|/)(?:__tests__/.*|test/[^/_]+|test)\.[cm]?[jt]sx?$"
        return bool(re.search(named, path))

    def claims(self, node: Node, links: list[Link]) -> list[Expectation]:
        if not links:
            return []
        name, (last, arguments) = syntax.dotted(links), links[-1]
        for index, link in enumerate(links[:2]):
            if link.arguments and (link.name == "expect" or name.startswith("expect.soft")):
                return claims.fluent(link.arguments, links[index + 1 :]) if links[0].name in ("expect", "chai") else []
        if ".should." in name:
            return claims.fluent([node], links[name.split(".").index("should") + 1 :])
        if arguments is None:
            return []
        if name == "t.plan":  # with a count to meet, even `t.pass` can fail the test
            return [Expectation(claims.Strength.EXISTS, relation="runs")]
        if name == "t.pass":
            return [Expectation(claims.Strength.TRIVIAL, relation="constant")]
        if re.fullmatch(r"(?:t\.|chai\.)?assert(?:\.strict)?(?:\.\w+|[A-Z]\w*)?", name) or re.fullmatch(_TAPE, name):
            return claims.matcher({"is": "equal", "not": "notEqual"}.get(last, last), arguments)
        if (
            re.match(r"(?:get|find)(?:All)?By[A-Z]", last)
            and name.startswith(("screen.", last))
            and _is_statement(node)
        ):
            # Testing Library throws when it finds nothing. The query may stand for an assertion, or only wait.
            return [Expectation(claims.Strength.EXACT, compact(text(node)), relation="runs")]
        checks = [link for link in links if link.name in ("expect", "should") and link.arguments]  # supertest, Cypress
        if checks:
            return [claims.equality(link.name, compact(",".join(map(text, link.arguments or ())))) for link in checks]
        return claims.helper(links[:1]) or claims.helper(links)

    def is_failure(self, node: Node, links: list[Link]) -> bool:
        name = syntax.dotted(links)
        return bool(re.fullmatch(r"(?:(?:assert|expect|t|done)\.)?(?:fail|unreachable)", name))

    def skip(self, node: Node, links: list[Link]) -> Skip | None:
        if (choice := syntax.bare(node)).type == "ternary_expression":  # a mark: a choice of runner
            condition = field(choice, "condition")
            return Skip(node, "skip", condition if "skip" in field(choice, "consequence") else f"!({condition})")
        if node.type == "parenthesized_expression":  # a mark: an `if` around the test
            return Skip(node, "skip", f"!{text(node)}")
        if node.type == "object":  # a mark: the test's options
            for option in syntax.parts(node):
                key, value = field(option, "key"), field(option, "value")
                if key in ("skip", "todo", "ignore", "only", "fails") and value != "false":
                    return Skip(option, "focus" if key == "only" else "skip", value)
            return None
        name = syntax.dotted(links)
        given = next((link.arguments for link in links if link.arguments), [])
        first = text(given[0]) if given else ""
        if (
            re.fullmatch(r"(?:this|t|ctx|context|testInfo)\.(?:skip|todo)|pending|skip", name)
            and links[-1].arguments is not None
        ):
            return Skip(node, "skip", first)
        if not re.fullmatch(f"{_TEST}|{_SUITE}", name):
            return None
        if "." not in name and given and given[-1].type not in _FUNCTIONS:
            return None  # the product's own `fit`
        words = set(name.split("."))
        if "only" in words or name[0] == "f":
            return Skip(node, "focus")
        if words & {"skipIf", "runIf", "if", "todoIf"}:
            return Skip(node, "skip", first if words & {"skipIf", "todoIf"} else f"!({first})")
        if name[0] == "x" or words & {"skip", "todo", "fixme", "ignore", "failing", "fails", "fail"}:
            asks = name in ("test.skip", "test.fixme", "test.fail") and first[:1] not in "\"'`"
            return Skip(node, "xfail" if words & {"failing", "fails", "fail"} else "skip", first if asks else "")
        return None

    def swallower(self, node: Node, links: list[Link]) -> Node | None:
        if links and links[-1].name == "catch" and (handlers := links[-1].arguments):
            quiet = (
                r"(?:\(?\w*\)?=>|function\(\w*\))(?:\{\}|null|undefined|done\(\)|\{?console\.\w+\(.*)|console\.\w+|noop"
            )
            return handlers[0] if re.fullmatch(quiet, compact(syntax.code(handlers[0]))) else None
        return None

    def may_be_hollow(self, function: Function) -> bool:
        return function.name == "constructor" or ".d." in paths.file_name(function.source.path)


def _is_statement(node: Node) -> bool:
    parent = node.parent
    if parent and parent.type == "await_expression":
        parent = parent.parent
    return parent is not None and parent.type == "expression_statement"


def _alias(source: ParsedFile, name: str) -> Node | None:
    """The value of `const posixIt = windows ? it.skip : it`."""
    found = re.search(
        rb"const %b = (?=[^;]{0,200}\b(?:it|test|describe)\.skip)" % re.escape(name.encode()), source.data[:20_000]
    )
    start = source.root.named_descendant_for_byte_range(found.start(), found.end()) if found else None
    return start.named_children[0].child_by_field_name("value") if start and start.named_children else None


def _runner_name(callee: Node) -> str:
    """The dotted name of what is called. `(windows ? it.skip : it)(...)` calls `it`."""
    callee = syntax.bare(callee)
    if callee.type == "ternary_expression":
        return field(callee, "alternative")
    return syntax.dotted(syntax.chain(callee)) if callee.named_child_count else text(callee)


LANGUAGE = JavaScript()
