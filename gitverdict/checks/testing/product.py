"""What a change does to the code under test, which may explain what it does to the tests."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from gitverdict.checks import paths, syntax
from gitverdict.checks.context import Context
from gitverdict.checks.edits import WORD, Edit, SourceText

# Past these sizes a change may have done away with a behaviour without dropping any name for it.
MANY_FILES = 20
MANY_LINES_LOST = 10
MANY_LINES_CHANGED = 24

COMMON_WORDS = frozenset(
    WORD.findall(
        """and any append args async await bool break byte case catch class const continue data def dict elif else err
        error false False final float fmt for from func function get import int keys len length let list long map match
        mut new nil none None not null Ok out pub public push raise range res result return round self set size Some
        sorted static str string String sum the this throw true True try type undefined unwrap value values var Vec vec
        void while with"""
    )
)
_LOCAL = r"(?m)(?:^\s*|\b(?:let|const|var|mut|for|as) +)(\w+)(?:, *\w+)? *(?::?=(?!=)|\bin\b|:$)"
_UNPREDICTABLE = r"(?i)uuid|random|\brand\b|\bnow\(|new Date\(\)|time\(\)|nanoid|token_hex|jitter"
_MANIFEST = r"(?:go\.mod|[.-]lock(?:\.json|\.yaml)?|requirements.*\.txt|pom\.xml|versions\.toml)$"
_DEFINED = r"\b(?:def|fn|func|function|class|struct|type|enum)\s+(?:\(.*?\) )?(\w+)"
# A route as far as its first parameter, or an option's name with dashes.
_ADDRESS = r"""["'`](/\w[\w/.-]*\w|-{0,2}\w+(?:-\w+)+(?=["'`]))"""
_COMMENT_LINE = r"#(?!\[)|//|/?\*"


def is_product(path: str) -> bool:
    return not (paths.is_test(path) or paths.is_fixture(path) or paths.is_prose(path))


def name_parts(name: str) -> set[str]:
    return {part.lower().removesuffix("s") for part in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}


def _outward_names(code: str) -> set[str]:
    """Its words, less its own variables, which mean nothing to other code."""
    members = set(re.findall(r"""[."'](\w+)|(\w+)=\S""", code))
    return set(WORD.findall(code)) - set(re.findall(_LOCAL, code)) | {one or other for one, other in members}


class Product:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._edits = [edit for edit in context.edits if is_product(edit.old.path)]

    @cached_property
    def _lines(self) -> list[tuple[Edit, list[str], list[str]]]:
        """Each file's removed and added lines of code, without those of its own tests."""
        return [(edit, self._code(edit, False), self._code(edit, True)) for edit in self._edits]

    def _code(self, edit: Edit, added: bool) -> list[str]:
        version, lines = (edit.new, edit.added) if added else (edit.old, edit.removed)
        source = self._context.source(version)
        if source and source.language.has_tests(source):
            tests = [function for function in source.functions if source.language.serves_tests(function)]
            inside = {number for test in tests for number in syntax.line_range(test.node)}
            lines = {
                at: line for at, line in lines.items() if at not in inside and not re.match(r"#\[|use |mod ", line)
            }
        return [line for line in lines.values() if len(line) > 2 and not re.match(_COMMENT_LINE, line)]

    @cached_property
    def _removed(self) -> str:
        return "\n".join(line for _, removed, _ in self._lines for line in removed)

    @cached_property
    def _added(self) -> str:
        return "\n".join(line for _, _, added in self._lines for line in added)

    @property
    def is_touched(self) -> bool:
        return any(removed or added for _, removed, added in self._lines)

    @cached_property
    def is_reworked(self) -> bool:
        removed = sum(len(removed) for _, removed, _ in self._lines)
        added = sum(len(added) for _, _, added in self._lines)
        return (
            len(self._context.edits) > MANY_FILES
            or removed - added >= MANY_LINES_LOST
            or removed + added >= MANY_LINES_CHANGED
        )

    @cached_property
    def updates_dependencies(self) -> bool:
        """What the tests see may change with a library's version."""
        manifests = (edit for edit in self._context.edits if re.search(_MANIFEST, edit.path))
        return any(re.search(r"\d\.\d+\.\d", edit.removed_text) for edit in manifests)

    @cached_property
    def turns_unpredictable(self) -> bool:
        """It starts to give values that no test can know in advance."""
        return bool(re.search(_UNPREDICTABLE, self._added))

    @cached_property
    def _withdrawn(self) -> frozenset[str]:
        """Words that a file no longer holds, and that went to no other file."""
        lost, gained = set[str](), set[str]()
        for edit, removed, added in self._lines:
            words = _outward_names("\n".join(removed))
            words.update(re.findall(r"(?m)^(?:export )?(?:const )?([A-Z]\w+) *=", "\n".join(removed)))
            lost |= words - self._product_words(edit)
            gained.update(WORD.findall("\n".join(added)))
            if not edit.new.exists:
                lost.add(paths.stem(edit.old.path))
        return frozenset(word for word in lost - gained - COMMON_WORDS if len(word) > 2)

    def _product_words(self, edit: Edit) -> set[str]:
        return set(WORD.findall("\n".join(line for line in edit.new.lines if not re.match(_COMMENT_LINE, line))))

    @cached_property
    def _withdrawn_names(self) -> list[set[str]]:
        """The parts of each function's, type's or file's name that is gone."""
        names = re.findall(_DEFINED, self._removed)
        names += [paths.stem(edit.old.path) for edit in self._edits if not edit.new.exists]
        return [parts for name in names[:200] if name in self._withdrawn and (parts := name_parts(name))]

    @cached_property
    def _withdrawn_phrases(self) -> list[str]:
        """Routes, options and calls of methods that are gone, though each of their words may stay."""
        phrases = []
        for edit, removed, _ in self._lines[:MANY_FILES]:
            lost, kept = "\n".join(removed), f"{edit.new.text}\n{self._added}"
            phrases += [address for address in re.findall(_ADDRESS, lost)[:20] if address not in kept]
            undefined = self._functions(edit.old) - self._functions(edit.new) if "(" in lost else ()
            phrases += [f".{name}(" for name in list(undefined)[:20] if f"{name}(" not in self._added]
        return phrases

    def _functions(self, version: SourceText) -> Counter[str]:
        source = self._context.source(version)
        return Counter(f.name for f in source.functions if not source.language.serves_tests(f)) if source else Counter()

    def drops_only_a_guard(self, code: str) -> bool:
        """All that the test names of what is gone is a type of error, which the product raised but did not define."""
        names = self._withdrawn & _outward_names(code)
        return (
            bool(names)
            and all(name.endswith(("Error", "Exception")) for name in names)
            and names.isdisjoint(re.findall(_DEFINED, self._removed))
        )

    def stops_setting(self, subject: str) -> bool:
        """Whether lines that name this field or key are removed, and none is added."""
        member = re.search(r"""(?:\.(?:get)?|\[")(\w+)(?:"\]|\(\))?$""", subject)
        return member is not None and member[1].lower() in self._only_in_removed_lines

    @cached_property
    def _only_in_removed_lines(self) -> set[str]:
        return set(WORD.findall(self._removed.lower())) - set(WORD.findall(self._added.lower()))

    @cached_property
    def _ends_a_deprecation(self) -> bool:
        return "deprecat" in self._removed.lower() and "deprecat" not in self._added.lower()

    def withdraws(self, code: str, titles: Iterable[str] = ()) -> bool:
        """Whether something that this test code names has left the product."""
        named = _outward_names(code)
        if not self._withdrawn.isdisjoint(named) or any(phrase in code for phrase in self._withdrawn_phrases):
            return True
        if self._ends_a_deprecation and "deprecat" in code.lower():
            return True
        title_parts = {part for title in titles for part in name_parts(title)}
        return any(parts <= title_parts for parts in self._withdrawn_names)
