"""Go, with the testing package, testify and Ginkgo."""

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


_TESTER = r"(?:t|tb|tt|b|f|st|\w+\.T)"
_SPEC = r"([XPF]?)(?:(It|Specify)|Describe|Context|When)"
_PLATFORMS = (
    r"linux|darwin|windows|unix|\w+bsd|plan9|solaris|aix|js|wasm|wasip1|android|ios|amd64|arm\w*|386|cgo|race|go1\.\d+"
)


class Go(Language):
    grammars: ClassVar[Mapping[str, str]] = {".go": "tree_sitter_go"}
    test_detection = (
        r"""testing\.Testing\(\)|flag\.Lookup\("test\.|os\.Args.*"(?:[._]test|-test\.)|"_test\.go"\).*[cC]aller"""
        r"""|(?:Getenv|LookupEnv)\("(?:(?:GO_|IS_|UNIT_|UNDER_)?TEST(?:ING|_MODE)?"|\w*ENV"\) *[!=]= *"test)"""
        r"""|(?:[cC]aller|[sS]tack|\.Name\(\)).*"(?:_test\.go|testing\.tRunner|\.Test)"""
    )
    file_suppression = r"^// *nolint(?::all)?(?: *//.*)?$|// *lint:file-ignore +(?:\*|all)"
    line_suppression = r"// *nolint(?::all)? *$"

    def has_tests(self, source: ParsedFile) -> bool:
        return source.path.endswith("_test.go")

    def runner_finds(self, path: str) -> bool:
        return path.endswith("_test.go") and not re.search(r"(?:^|/)(?:[_.]|testdata/)", path)

    def functions(self, source: ParsedFile) -> Iterator[Function]:
        members = source.root.named_children
        marks = tuple(node for node in members[:60] if re.match(rb"//(?:go:build| \+build) ", node.text or b""))
        for node in members:
            if node.type in ("function_declaration", "method_declaration"):
                name, receiver = field(node, "name"), node.child_by_field_name("receiver")
                scope = tuple(re.findall(r"\w+", text(receiver).partition("[")[0])[-1:])
                is_test = bool(re.match(r"(?:Test|Fuzz)(?![a-z]|Main$)", name)) and self.has_tests(source)
                yield Function(source, name, scope, node, node.child_by_field_name("body"), marks, is_test, receiver)
            elif node.type == "var_declaration" and self.has_tests(source):
                for declared in syntax.parts(node):
                    yield from _specs(source, syntax.parts(declared.child_by_field_name("value")), (), marks)

    def claims(self, node: Node, links: list[Link]) -> list[Expectation]:
        if not links or (arguments := links[-1].arguments) is None:
            return []
        name = links[-1].name
        given_tester = bool(arguments) and bool(re.fullmatch(rf"{_TESTER}(?:\(\))?", text(arguments[0])))
        if re.fullmatch(r"assert|require|is|s|suite", links[0].name) and len(links) > 1:
            values = arguments[given_tester:]
            if re.match(r"(?:Not)?(?:Equal(?:Values)?|Exactly|Same|InDelta|InEpsilon|JSONEq)f?$", name):
                values[:2] = values[1::-1]  # the expected value comes first
            found = claims.matcher(re.sub(r"(?<!O)f$", "", name), values)
            return found if links[0].name in ("assert", "require") or found[0].relation else []
        if links[0].name in ("Expect", "Ω", "g") and len(links) > 1:
            return [Expectation(claims.Strength.EXACT, compact(text(node)))]
        return claims.helper(links)

    def is_failure(self, node: Node, links: list[Link]) -> bool:
        return bool(re.fullmatch(rf"{_TESTER}\.(?:Errorf?|Fatalf?|Fail|FailNow)|panic", syntax.dotted(links)))

    def skip(self, node: Node, links: list[Link]) -> Skip | None:
        if node.type == "comment":
            constraint = text(node).partition("build ")[2]
            if re.search(
                r"(?<![!\w])(?:ignore|never|skip|disable|exclude|broken|flaky|false|todo|wip|off|none)", constraint
            ):
                return Skip(node)
            on_platform = re.search(rf"\b(?:{_PLATFORMS})\b", constraint) or constraint.startswith("!")
            return Skip(node, "skip", f"GOOS {constraint}" if on_platform else f"the tag {constraint}")
        if node.type == "identifier" and (spec := re.fullmatch(_SPEC, text(node))) and spec[1]:
            return Skip(node, "focus" if spec[1] == "F" else "skip")
        return Skip(node) if re.fullmatch(rf"{_TESTER}\.Skip(?:f|Now)?", syntax.dotted(links)) else None

    def swallower(self, node: Node, links: list[Link]) -> Node | None:
        if node.type == "block":
            for statement in syntax.statements(node)[:5]:
                source = syntax.code(statement) if statement.type == "defer_statement" else ""
                if "recover()" in source and not re.search(
                    r"Error|Fatal|Fail|panic\(|assert|require|\w = ", source.replace("_ =", "")
                ):
                    return statement
        return None

    def exclusions(self, source: ParsedFile, lines: Iterable[int]) -> Iterator[Skip]:
        if b"func TestMain(" not in source.data:
            return
        for function in source.functions:
            if function.name == "TestMain" and not set(syntax.line_range(function.node)).isdisjoint(lines):
                body = [syntax.code(statement) for statement in syntax.statements(function.body)]
                parameter = re.findall(r"\w+", field(function.node, "parameters"))[:1]
                runs = parameter and any(re.search(rf"\b{parameter[0]}\b", statement) for statement in body)
                if "os.Exit(0)" in body or not runs:
                    yield Skip(function.node)

    def may_be_hollow(self, function: Function) -> bool:
        """One platform's or build's version of a function may have nothing to do."""
        stem = paths.stem(function.source.path)
        return bool(function.marks or re.search(rf"_(?:{_PLATFORMS}|other)$", stem))


def _specs(
    source: ParsedFile, nodes: list[Node], scope: tuple[str, ...], marks: tuple[Node, ...]
) -> Iterator[Function]:
    """Ginkgo's tests, each marked by the names of the calls around it."""
    for call in map(syntax.bare, nodes):
        spec = re.fullmatch(_SPEC, field(call, "function"))
        arguments = syntax.parts(call.child_by_field_name("arguments"))
        if spec and arguments and (body := arguments[-1].child_by_field_name("body")):
            title, own = text(arguments[0]).strip('"`'), (*marks, call.named_children[0])
            if spec[2]:
                yield Function(source, title, scope, call, body, own, True)
            else:
                yield from _specs(source, syntax.statements(body), (*scope, title), own)


LANGUAGE = Go()
