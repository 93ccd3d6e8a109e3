"""The code of one side of a change with the tests of the other."""

from functools import cached_property

from gitverdict.change.change import Change
from gitverdict.change.texts import FileChange, read_files
from gitverdict.checks.edits import SourceText, text_of
from gitverdict.checks.facts.outline import Outline
from gitverdict.checks.facts.parsing import MAX_PARSED_CHARACTERS
from gitverdict.checks.facts.statements import TooDeep
from gitverdict.checks.languages import language_of
from gitverdict.git.diffs import ABSENT, changed_files
from gitverdict.git.trees import Entry, with_entries


class Sides:
    """A change, split by a gate's `tests` pathspecs."""

    def __init__(self, change: Change, pathspecs: tuple[str, ...]) -> None:
        self._change, self._repo = change, change.repo
        self._all = changed_files(change.repo, change.base, change.tree)
        self._tests = changed_files(change.repo, change.base, change.tree, pathspecs) if pathspecs else []
        self.test_paths = {file.path for file in self._tests}

    @cached_property
    def new_code_old_tests(self) -> str:
        old = {
            each.path: None if each.old_mode == ABSENT else Entry(each.old_mode, each.old_id) for each in self._tests
        }
        old |= {file.path: self._joined(file, new[0], old_parts[1]) for file, old_parts, new in self._with_own_tests}
        return with_entries(self._repo, self._change.tree, old) if old else self._change.tree

    @cached_property
    def old_code_new_tests(self) -> str:
        new = {
            each.path: None if each.new_mode == ABSENT else Entry(each.new_mode, each.new_id) for each in self._tests
        }
        new |= {file.path: self._joined(file, old[0], new_parts[1]) for file, old, new_parts in self._with_own_tests}
        return with_entries(self._repo, self._change.base, new) if new else self._change.base

    @cached_property
    def _with_own_tests(self) -> list[tuple[FileChange, tuple[str, str], tuple[str, str]]]:
        """The source files whose tests, written in the file itself, differ: each side's code and tests."""
        edited = [
            file
            for file in self._all
            if file.path not in self.test_paths
            and ABSENT not in (file.old_mode, file.new_mode)
            and language_of(file.path)
        ]
        split = (
            (file, _code_and_tests(file.path, text_of(file.old)), _code_and_tests(file.path, text_of(file.new)))
            for file in read_files(self._repo, edited, largest=MAX_PARSED_CHARACTERS)
        )
        return [(file, old, new) for file, old, new in split if old[0] and new[0] and old[1] != new[1]]

    def _joined(self, file: FileChange, code: str, tests: str) -> Entry:
        return Entry(file.new.mode, self._repo.objects.write("blob", f"{code}\n{tests}\n".encode()))


def _code_and_tests(path: str, content: bytes | None) -> tuple[str, str]:
    file, language = SourceText(path, content), language_of(path)
    if not (language and any(map(language.pattern("test_code").search, file.lines))):
        return file.text, ""
    outline = Outline(file, language)
    try:
        tests = [] if outline.is_for_tests else [unit for unit in outline.root.children if unit.for_tests]
    except TooDeep:
        return "", ""
    code = outline.data
    for unit in reversed(tests):
        code = code[: unit.nodes[0].start_byte] + code[unit.nodes[-1].end_byte :]
    return code.decode(), "\n".join(unit.data.decode() for unit in tests)
