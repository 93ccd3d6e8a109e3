"""Users' patterns of code, in ast-grep's syntax. Only these load that library."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from gitverdict.checks.edits import Edit, SourceText
from gitverdict.checks.languages import Language, by_suffix, language_of, names
from gitverdict.errors import VerdictError

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_PATTERN = 2000
_OTHER_NAMES = {"c#": "csharp", "c++": "cpp", "golang": "go"}
_MANY, _ONE = r"\$\$\$[A-Z_0-9]*", r"\$[A-Z_][A-Z_0-9]*(?![a-z])"


class BadPattern(Exception):
    """It says what is wrong."""


class UnknownLanguage(BadPattern):
    pass


class CodePattern(NamedTuple):
    language: str
    text: str

    def added_at(self, edit: Edit) -> list[int]:
        """The lines of the matches that the old version does not have."""
        language = language_of(edit.path)
        if language is None or language.name != self.language or not edit.added:
            return []
        known = Counter(text for text, _ in self._matches(edit.old, language))
        found = []
        for text, lines in sorted(self._matches(edit.new, language), key=lambda match: _is_touched(match[1], edit)):
            known[text] -= 1
            if known[text] < 0 and _is_touched(lines, edit):
                found.append(lines.start)
        return found

    def _matches(self, file: SourceText, language: Language) -> Iterator[tuple[str, range]]:
        for node in _find(_root(file.text, _dialect(language)), _rule(self.text, language)) if file.text else ():
            span = node.range()
            yield "".join(node.text().split()), range(span.start.line + 1, span.end.line + 2)


def _is_touched(lines: range, edit: Edit) -> bool:
    return any(line in edit.added for line in lines)


@cache
def read_pattern(language_name: str, text: str) -> CodePattern:
    """A language goes by its folder's name, or by a suffix of its files."""
    name = language_name.strip().lower()
    language = _by_name().get(_OTHER_NAMES.get(name, name)) or language_of(f".{name}")
    if language is None:
        raise UnknownLanguage(f"'{language_name}' is not a language that the checks read (known: {', '.join(names())})")
    if len(text) > MAX_PATTERN:
        raise BadPattern(f"it is longer than {MAX_PATTERN:,} characters")
    _find(_root("", _dialect(language)), _rule(text.strip(), language))
    return CodePattern(language.name, text.strip())


def _by_name() -> dict[str, Language]:
    return {language.name: language for language in reversed(by_suffix().values())}


def _dialect(language: Language) -> str:
    return language.grammar.partition(":language_")[2] or language.name


def _root(text: str, dialect: str) -> SgNode:
    try:
        from ast_grep_py import SgRoot
    except ImportError:
        raise VerdictError(
            "patterns of code need ast-grep-py, which is not installed; it has no build for Python 3.15",
            "install gitverdict under Python 3.11 to 3.14",
        ) from None
    return SgRoot(text, dialect).root()


def _find(root: SgNode, rule: Any) -> list[SgNode]:
    try:
        return root.find_all({"rule": rule})
    except RuntimeError as error:
        raise BadPattern(f"ast-grep refuses it: {str(error).strip().splitlines()[-1].strip(' 0123456789:')}") from None


@cache
def _rule(text: str, language: Language) -> Any:
    """Alone, `f($$$)` is a declaration in C and a conversion in Go. So a pattern is first read within a function."""
    name = language.sources("pattern_variable")[-1]
    for setting in reversed(language.sources("pattern_setting")):
        before, _, after = setting.partition("PATTERN")
        for filler in (name, ""):
            sample = re.sub(_ONE, name, re.sub(_MANY, filler, text))
            root = _root(before + sample + after, _dialect(language))
            node = _node_of(root, len(before), sample)
            if sample and node and not _has_error(root):
                return {"pattern": {"context": before + text + after, "selector": node.kind()}}
    raise BadPattern(f"it is not one whole expression, statement or definition of {language.name}")


def _node_of(root: SgNode, start: int, text: str) -> SgNode | None:
    """The innermost node that is just this text."""
    found, node = None, root
    while inner := [each for each in node.children() if each.range().start.index <= start < each.range().end.index]:
        node = inner[0]
        found = node if node.text() == text and node.is_named() else found
    return found


def _has_error(root: SgNode) -> bool:
    pending = [root]
    for node in pending:
        if node.kind() == "ERROR" or (node is not root and node.is_leaf() and not node.text() and node.kind() in ")]}"):
            return True
        pending += node.children()
    return False
