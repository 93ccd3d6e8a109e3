"""What a change takes out of the product. A test may leave with the thing that it names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice

from gitverdict.checks import paths
from gitverdict.checks.context import Context, quoted_in
from gitverdict.checks.edits import Edit, SourceText
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.tokens import Tokens, calls, is_string, words_of
from gitverdict.checks.languages import language_of

_COMMENT = ("#  ", "# ", "//", "/*", "* ")
_MAX_TEXTS = 200
_TELLING_LENGTH = 8
_STEM = 7
_NOTE = 10
_DECLARED = r"^(?:[a-z][\w<>\[\],.?]* +)+(?:[\w<>\[\],.?]+ +|\(.*?\) +)?(?:\w+\.)?(\w+) *[(:<{]"


def _plain(word: str) -> str:
    """`--dry-run`, `dry_run` and `dryRun` are one name."""
    return word.lower().replace("_", "").replace("-", "")


def _words(text: str) -> set[str]:
    found = set(re.findall(r"[^\W\d]\w*", text)) | set(re.findall(r"\b[a-z]+(?:-[a-z]+)+", text))
    return set(map(_plain, found))


def _code(lines: Iterable[str]) -> str:
    return "\n".join(line for line in lines if not line.startswith(_COMMENT))


@lru_cache(maxsize=8)
def _words_of(file: SourceText) -> set[str]:
    return _words(_code(file.lines))


class Removals:
    def __init__(self, context: Context) -> None:
        self._context = context
        # A test within a source file is not the product.
        self._tests: dict[SourceText, set[int]] = {}
        for pair in context.test_pairs:
            if pair.old and not pair.old.outline.is_for_tests:
                self._tests.setdefault(pair.old.file, set()).update(pair.old.span)

    @cached_property
    def _removed(self) -> list[tuple[SourceText, str]]:
        return [(edit.new, _code(self._lost_lines(edit))) for edit in self._context.product_edits if edit.removed]

    def _lost_lines(self, edit: Edit) -> list[str]:
        """Without those of tests, and those where a build file only lists a file of tests."""
        lines = [line for at, line in edit.removed.items() if at not in self._tests.get(edit.old, ())]
        if language_of(edit.path):
            return lines
        return [line for line in lines if self._test_files.isdisjoint(re.findall(r"[\w.+-]+", line))]

    @cached_property
    def _test_files(self) -> set[str]:
        gone = {paths.file_name(edit.path) for edit in self._context.edits if not edit.new.exists}
        return gone - {paths.file_name(edit.path) for edit in self._context.product_edits}

    @cached_property
    def _added(self) -> str:
        return _code(line for edit in self._context.product_edits for line in edit.added.values())

    @cached_property
    def _names(self) -> set[str]:
        gone = {word for after, text in self._removed for word in _words(text) - _words_of(after)}
        # An error that is no longer raised is no feature that left: dropping the check may be the fault.
        return {word for word in gone - _words(self._added) if not word.endswith(("error", "exception"))}

    @cached_property
    def _definitions(self) -> set[str]:
        """Functions, classes and modules that are gone or newly deprecated, though their names may remain as words."""
        units = [pair for pair in self._context.pairs if not pair.unit.for_tests]
        gone = {pair.unit.name for pair in units if not pair.new}
        gone |= {paths.stem(edit.path) for edit in self._context.product_edits if not edit.new.exists}
        gone -= {pair.unit.name for pair in units if not pair.old}
        gone |= {name for edit in self._context.product_edits for name in _newly_retired(edit)}
        return set(map(_plain, gone)) - {""}

    @cached_property
    def _texts(self) -> list[str]:
        """Strings that are gone, in the pieces between their placeholders."""
        whole = {text for after, code in self._removed for text in quoted_in([code]) if text not in after.text}
        pieces = {piece.strip() for text in whole for piece in re.split(r"[$#]?\{[^}]*\}|%\w|\\\(.*?\)", text)}
        return [piece for piece in sorted(pieces)[:_MAX_TEXTS] if len(piece) > 1 and piece not in self._added]

    def include(self, tokens: Tokens, remaining: SourceText | None) -> bool:
        """Whether these tokens of a test name something that is gone, and that the rest of its file has no use for."""
        strings = [token[1:-1] for token in tokens if is_string(token)]
        if (_words(" ".join(tokens)) & self._names) - (_words_of(remaining) if remaining else set()):
            return True
        named = calls(tokens) | {token for token in tokens if token[0].isupper()}
        if not self._definitions.isdisjoint(map(_plain, named)):
            return True
        return any(
            text == string or (min(len(text), len(string)) >= _TELLING_LENGTH and (text in string or string in text))
            for string in strings[:_MAX_TEXTS]
            for text in self._texts
        )

    def include_module_of(self, test_path: str) -> bool:
        return paths.module_of(test_path) in self._definitions

    def shrink(self, test: Unit, tokens: Tokens) -> bool:
        """Whether a function that these tokens call, or the module that the test's file is named after, is cut down.

        So is code that the test's title speaks of.
        """
        called = {*map(_plain, calls(tokens)), f"module {paths.module_of(test.file.path)}"}
        title = set(_stems(test.name)) - {"test", "should", "when", "then", "with"}
        return not (self._shrunk.isdisjoint(called) and self._fading.isdisjoint(title))

    @cached_property
    def _fading(self) -> set[str]:
        """The words that a product file has fewer of, where it gets shorter."""
        added = Counter(_stems(self._added))
        return {
            word
            for after, text in self._removed
            if text.count("\n") >= self._lines_added[after]
            for word, times in Counter(_stems(text)).items()
            if times > 2 * added[word]
        }

    @cached_property
    def _lines_added(self) -> dict[SourceText, int]:
        return {edit.new: len(_code(edit.added.values()).splitlines()) for edit in self._context.product_edits}

    @cached_property
    def _shrunk(self) -> set[str]:
        edited = [pair for pair in self._context.pairs if pair.old and not pair.old.for_tests]
        moved = {each.text for pair in self._context.pairs if not pair.unit.for_tests for each in pair.gained}
        lost = {pair: [each for each in pair.lost if each.text not in moved] for pair in edited}
        found = {_plain(pair.unit.name) for pair in edited if _is_cut(len(lost[pair]), len(pair.gained))}
        for edit in self._context.product_edits:
            removed = self._lost_lines(edit)
            if _is_cut(*(len(_code(lines).splitlines()) for lines in (removed, edit.added.values()))):
                found.add(f"module {_plain(paths.stem(edit.path))}")
        return found


def _newly_retired(edit: Edit) -> Iterator[str]:
    """The names that are declared below a new note of deprecation."""
    language = language_of(edit.path)
    if language and language.finds("retired", edit.added_text) and not language.finds("retired", edit.removed_text):
        for number in [at for at, line in edit.added.items() if language.finds("retires", line)][:_MAX_TEXTS]:
            below = (re.search(_DECLARED, line) for line in edit.new.lines[number : number + _NOTE])
            yield from islice((found[1] for found in below if found), 1)


def _stems(text: str) -> list[str]:
    return [word[:_STEM] for word in words_of(text) if len(word) > 3]


def _is_cut(lost: int, gained: int) -> bool:
    return lost >= 2 * gained + 2


@lru_cache(maxsize=1)
def removals(context: Context) -> Removals:
    return Removals(context)
