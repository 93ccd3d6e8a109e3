"""Rust, with the built-in harness and the attribute macros that wrap it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, ClassVar

from gitverdict.checks import claims, parsing, paths, syntax
from gitverdict.checks.claims import Expectation
from gitverdict.checks.languages.base import Function, Language, ParsedFile, Skip
from gitverdict.checks.syntax import Link, compact, field, text

if TYPE_CHECKING:
    from tree_sitter import Node


_TEST = rb"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|proptest|\w+_test)\b"
_BROAD_LINT = r"\b(?:warnings|clippy::(?:all|correctness|suspicious)|unused)\b(?!_)"


class Rust(Language):
    grammars: ClassVar[Mapping[str, str]] = {".rs": "tree_sitter_rust"}
    test_detection = (
        r"""cfg!\((?:not\()?test\)|#\[cfg\((?:not\(test\)|test)\)\]|\bvar(?:_os)?\("(?:RUST_TEST\w*"""
        r"""|NEXTEST\w*|TEST(?:ING|_MODE)?)"""
        r"""|current\(\)\s*\.name\(\).*test|current_exe\(\).*"/?deps"""
    )
    file_suppression = rf"#!\[allow\(.*(?:{_BROAD_LINT}|dead_code|unused_)"
    line_suppression = r"#\[allow\(.*\b(?:warnings|clippy::all)\b"
    strictness = r"#!\[(?:deny|forbid)\("

    def has_tests(self, source: ParsedFile) -> bool:
        return any(
            sign in source.data for sign in (b"test]", b"test(", b"cfg(test", b"test_case", b"mod test")
        ) or paths.is_test(source.path)

    def runner_finds(self, path: str) -> bool:
        return path.endswith(".rs") and not re.search(r"(?<!src/)tests/(?:_|disabled|skip|old|ignored|broken)", path)

    def functions(self, source: ParsedFile) -> Iterator[Function]:
        return self._items(source, source.root, (), (), None)

    def _items(
        self, source: ParsedFile, block: Node, scope: tuple[str, ...], marks: tuple[Node, ...], owner: Node | None
    ) -> Iterator[Function]:
        own: tuple[Node, ...] = ()
        for node in block.named_children:
            kind = node.type
            if kind == "attribute_item":
                own += (node,)
            elif kind == "inner_attribute_item" and b"cfg" in (node.text or b""):
                marks += (node,)
            elif kind not in syntax.COMMENTS:
                body = node.child_by_field_name("body")
                if kind == "function_item":
                    is_test = any(re.match(_TEST, mark.text or b"") for mark in own)
                    yield Function(source, field(node, "name"), scope, node, body, marks + own, is_test, owner)
                elif body and kind in ("mod_item", "impl_item", "trait_item"):
                    name = field(node, "name") or f"{field(node, 'trait')} {field(node, 'type')}".strip()
                    yield from self._items(
                        source, body, (*scope, name), marks + own, None if kind == "mod_item" else node
                    )
                own = ()

    def claims(self, node: Node, links: list[Link]) -> list[Expectation]:
        if node.type == "attribute_item":
            found = re.match(r"#\[should_panic(.*)\]", text(node), re.DOTALL)
            return [claims.raises(["panic", compact(found[1])] if found[1] else [])] if found else []
        if node.type == "try_expression":
            return [Expectation(claims.Strength.EXISTS, compact(text(node)).removesuffix("?"), "", "runs")]
        if not links:
            return []
        name = links[-1].name
        if node.type == "macro_invocation" and re.fullmatch(r"(?:debug_|prop_)?assert(?:_eq|_ne)?!", name):
            # To the grammar a macro's arguments are bare tokens, so they are parsed again as a call's.
            call = b"fn f() { f(" + (node.named_children[-1].text or b"")[1:-1] + b"\n) }"
            root = parsing.parse(self.grammars[".rs"], call).root_node
            if not root.has_error:
                arguments = syntax.chain(syntax.statements(root.children[0].children[-1])[0])[-1].arguments or []
                return claims.matcher(name.removeprefix("prop_"), arguments[: 1 if name.endswith("assert!") else 2])
        if node.type == "macro_invocation":
            return (
                [Expectation(claims.Strength.EXACT, compact(text(node)))]
                if re.search(r"assert|check|eq|expect", name)
                else []
            )
        if name in ("unwrap", "expect", "unwrap_err", "expect_err") and len(links) > 1:
            subject = compact(text(node)).rpartition(f".{name}(")[0]
            return [
                Expectation(claims.Strength.TRUTH if "err" in name else claims.Strength.EXISTS, subject, "", "runs")
            ]
        return claims.helper(links)

    def is_failure(self, node: Node, links: list[Link]) -> bool:
        return syntax.dotted(links) in ("panic!", "unreachable!")

    def skip(self, node: Node, links: list[Link]) -> Skip | None:
        if not node.type.endswith("attribute_item"):
            return None
        attribute = compact(text(node)).lstrip("#![").removesuffix("]")
        if re.match(r"ignore\b", attribute):
            return Skip(node)
        if attribute.startswith("should_panic"):
            return Skip(node, "inverted")
        if ignored := re.fullmatch(r"cfg_attr\((.*),ignore\b.*", attribute):
            return Skip(node, "skip", "" if ignored[1] in ("test", "all()", "true") else ignored[1])
        if attribute.startswith("cfg(") and attribute != "cfg(test)":
            never = (
                r'(?i)any\(\)|not\(test\)|not\(all\(\)\)|(?<!not)[(,](?:feature=")?\w*(?:false|never|disabled'
                r"|ignore|broken|skip|flaky)"
            )
            return Skip(node, "skip", "" if re.search(never, attribute) else attribute)
        return None

    def swallower(self, node: Node, links: list[Link]) -> Node | None:
        discarded = rb"(?:let _\w* *= *)?(?:\w+::)*catch_unwind\("
        return (
            node
            if node.type in ("let_declaration", "expression_statement") and re.match(discarded, node.text or b"")
            else None
        )

    def test_modules(self, source: ParsedFile) -> dict[str, Node]:
        declared = [node for node in source.root.named_children if node.type == "mod_item"]
        named = {field(node, "name"): node for node in declared if not node.child_by_field_name("body")}
        return {name: node for name, node in named.items() if "test" in name or "tests/" in source.path}

    def may_be_hollow(self, function: Function) -> bool:
        in_trait = function.owner is not None and function.owner.type == "trait_item"
        return in_trait or bool(re.search(r"#\[(?:cfg\(|deprecated)", function.marks_text))

    def serves_tests(self, function: Function) -> bool:
        return function.is_test or bool(re.search(r"cfg\((?:all\(|any\()?test\b", function.marks_text))


LANGUAGE = Rust()
