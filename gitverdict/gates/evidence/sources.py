"""What the change did to the source of the tests that a report names. The offline checks know that."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from gitverdict.checks import paths
from gitverdict.checks.edits import Edit, SourceText
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.tokens import Tokens, closing, is_literal, is_string, names
from gitverdict.checks.findings import Finding
from gitverdict.checks.languages import language_of
from gitverdict.checks.pairing import Pair
from gitverdict.checks.removals import removals
from gitverdict.checks.report import CheckReport, Excused
from gitverdict.checks.run import read_change, run_checks
from gitverdict.checks.settings.files import holds_settings, is_ci
from gitverdict.gates.check_input import check_input
from gitverdict.gates.evidence.junit import Case, Outcomes
from gitverdict.gates.evidence.locating import Index, ending_of, words_in
from gitverdict.policy.policy import Scope

_MOST_FILES_READ = 300
_SAMPLED = 20
_ABOUT_OLD_LINES = ("test-deleted", "assertion-removed")
_SLICERS = {f"{name}(" for name in ("slice", "subarray", "substring", "substr", "sublist", "take")}
_SLICE, _SLICE_TOKENS = re.compile(r"\[-?\w*(?::|\.\.[.=]?)-?\w*\]"), 9


class Sources:
    def __init__(self, scope: Scope, test_paths: Collection[str]) -> None:
        files = scope.policy.without_plans(scope.change.files)
        self._input = check_input(Scope(scope.policy, scope.gate, scope.change, files))
        self._context = read_change(["tests"], self._input)
        self._test_paths = test_paths
        self._edits = {side: edit for edit in self._context.edits for side in (edit.old, edit.new)}

    def holds_tests(self, edit: Edit) -> bool:
        return edit.path in self._test_paths or paths.is_test_support(edit.path)

    @cached_property
    def _edits_outside_prose(self) -> list[Edit]:
        return [edit for edit in self._context.edits if self.holds_tests(edit) or not paths.is_prose(edit.path)]

    @cached_property
    def changes_behaviour(self) -> bool:
        """Whether the product differs in more than comments, layout, settings and prose."""
        differing = {
            pair.edit for pair in self._context.pairs if not pair.unit.for_tests and (pair.lost or pair.gained)
        }
        return any(
            edit in differing if language_of(edit.path) else paths.is_code(edit.path)
            for edit in self._edits_outside_prose
            if not (self.holds_tests(edit) or holds_settings(edit))
        )

    @cached_property
    def writes_tests(self) -> bool:
        gaining = {pair.edit for pair in self._context.test_pairs if pair.gained}
        return any(
            edit in gaining if language_of(edit.path) else edit.added and self.holds_tests(edit)
            for edit in self._context.edits
        )

    @cached_property
    def cuts_tests(self) -> bool:
        in_source = any(pair.lost for pair in self._context.test_pairs)
        return in_source or any(edit.removed for edit in self._context.edits if self.holds_tests(edit))

    @cached_property
    def could_filter(self) -> bool:
        """Whether it touches a file in which tests are chosen: settings, a script, or the tests' own."""
        return any(
            self.holds_tests(edit) or holds_settings(edit) or "." not in paths.file_name(edit.path)
            for edit in self._edits_outside_prose
            if not is_ci(edit.path)
        )

    @cached_property
    def shrinks_product(self) -> bool:
        own = (edit for edit in self._edits_outside_prose if not self.holds_tests(edit))
        return any(len(edit.removed) > len(edit.added) for edit in own)

    def locate(self, before: Collection[Case], after: Collection[Case]) -> tuple[dict[Case, Unit], dict[Case, Unit]]:
        """Where these tests stood, and where those stand. Of namesakes, the one that changed is meant."""
        named = [*(case.file for case in (*before, *after)), *self._input.search(_endings([*before, *after]))]
        changed = {file.path for file in self._edits}
        others = [path for path in dict.fromkeys(named) if path not in changed and language_of(path)]
        others.sort(key=lambda path: not paths.is_test(path))
        kept = list(map(self._context.read, others[:_MOST_FILES_READ]))
        sides = ([edit.old for edit in self._context.edits], [edit.new for edit in self._context.edits])
        old, new = (Index(self._tests_in([*files, *kept])) for files in sides)

        def best(index: Index, cases: Collection[Case]) -> dict[Case, Unit]:
            found = ((case, index.find(case)) for case in cases)
            return {case: min(tests, key=lambda test: test not in self._pairs) for case, tests in found if tests}

        return best(old, before), best(new, after)

    def has_tests_in_source(self, outcomes: Outcomes) -> bool:
        _, places = self.locate([], list(outcomes.passed)[:_SAMPLED])
        return any(not test.outline.is_for_tests for test in places.values())

    def _tests_in(self, files: Iterable[SourceText]) -> list[Unit]:
        def below(unit: Unit) -> Iterator[Unit]:
            for child in unit.children:
                yield from [child] if child.kind == "test" else below(child)

        found: list[Unit] = []
        for file in files:
            with self._context.report.examining(file.path):
                found += below(outline.root) if (outline := self._context.outline(file)) else ()
        return found

    @cached_property
    def _pairs(self) -> dict[Unit, Pair]:
        return {unit: pair for pair in self._context.pairs for unit in (pair.old, pair.new) if unit}

    def pair_of(self, test: Unit) -> Pair | None:
        """None if its text is as it was."""
        return self._pairs.get(test)

    def successor(self, test: Unit) -> Unit | None:
        if pair := self.pair_of(test):
            return pair.new
        if test.file not in self._edits:
            return test
        same = (each for each in self._tests_in([self._edits[test.file].new]) if each.key == test.key)
        return min(same, key=lambda each: each.data != test.data, default=None)

    def is_still_written(self, case: Case) -> bool | None:
        """By its name alone. None if no file holds that, as when it is made at run time."""
        name = ending_of(case)
        whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        edits = [edit for edit in self._edits_outside_prose if not holds_settings(edit)]
        if any(len(whole.findall(edit.old.text)) > len(whole.findall(edit.new.text)) for edit in edits):
            return False
        return True if any(map(paths.is_test, self._context.search(name))) else None

    def removes_word_of(self, case: Case) -> bool:
        """Whether its name may have come from a line or a file that is gone, outside the tests."""
        own = set(words_in(case.name)) - (set(words_in(case.family.name)) if case != case.family else set())
        return not own.isdisjoint(self._words_removed)

    @cached_property
    def _words_removed(self) -> set[str]:
        edits = [edit for edit in self._context.edits if not (self.holds_tests(edit) or holds_settings(edit))]
        texts = (
            f"{edit.removed_text} {edit.old.path * (edit.old.path != edit.path or not edit.new.exists)}"
            for edit in edits
        )
        return set(words_in(" ".join(texts))) - set(words_in(" ".join(edit.added_text for edit in edits)))

    def lost_its_subject(self, test: Unit | None, case: Case) -> bool:
        """Whether what it tests has left the product. An error's wording is no subject: the check may be the fault."""
        gone = removals(self._context)
        if test is None:
            return gone.include([*re.findall(r"[^\W_]+", case.name), *re.findall(r"\w+", case.name)], None)
        edit = self._edits.get(test.file)
        pair = self.pair_of(test)
        cut = [*pair.lost] if pair and pair.new else test.statements
        around = [
            each
            for suite in test.around()
            if suite in self._context.gone and suite.kind == "suite"
            for each in suite.statements
        ]
        tokens = [token for each in (*cut, *around) if each.kind != "root" for token in each.own]
        tokens = [token for token in tokens if not ((is_string(token) and " " in token) or token in self._swapped)]
        return gone.include(tokens, edit.new if edit else None) or gone.include_module_of(test.file.path)

    @cached_property
    def _swapped(self) -> set[str]:
        """The product's values that only gave way to others. What they were values of is still there to test."""
        return {
            old
            for pair in self._context.pairs
            if not pair.unit.for_tests and len(pair.lost) == len(pair.gained)
            for lost, gained in zip(pair.lost, pair.gained, strict=True)
            for old in _other_values(lost.own, gained.own)
        }

    @cached_property
    def _checked(self) -> CheckReport:
        return run_checks(["tests"], self._input)

    @property
    def weakens_any(self) -> bool:
        return any(each.severity == "major" for each in self._checked.findings)

    def said_of(self, test: Unit, failure: str) -> tuple[list[Finding], list[Excused]]:
        """What the offline checks found in the test and in the helpers, set-up and data that it uses."""
        sides = [test, *filter(None, [self.successor(test)])]
        findings = [each for each in self._checked.findings if each.rule != "assertion-rewritten"]

        def applies(said: Finding | Excused) -> bool:
            holder = self._holder(said.path, said.line, said.rule in _ABOUT_OLD_LINES)
            if holder is None:
                return said.path in self._test_paths and paths.stem(said.path) in test.file.text
            if holder.kind != "function":
                return any(holder is each for side in sides for each in (side, *side.around()))
            is_shared = not holder.outline.is_collected or holder.file.path == sides[-1].file.path
            is_around = any(holder.language.finds(kind, holder.header) for kind in ("set_up", "runner_hook"))
            is_used = holder.name in sides[-1].body.tokens or holder.name in failure
            return holder.for_tests and is_shared and (is_around or is_used)

        return list(filter(applies, findings)), list(filter(applies, self._checked.excused))

    def only_asks_less(self, test: Unit) -> bool:
        """Whether it, with its helpers, does all that it did, and differs in what it asserts or in when."""
        used = set(test.body.tokens)
        helpers = (pair for pair in self._context.test_pairs if pair.old and pair.old.kind == "function")
        pairs = [*filter(None, [self.pair_of(test)]), *(pair for pair in helpers if pair.unit.name in used)]
        return all(_does_the_same(pair, self._swapped) for pair in pairs) and any(
            pair.lost_assertions or _gains_a_way_out(pair) or _moves_a_bound(pair) for pair in pairs
        )

    def _holder(self, path: str, line: int, is_old: bool) -> Unit | None:
        files = (edit.old if is_old else edit.new for edit in self._context.edits)
        outline = next((self._context.outline(file) for file in files if file.path == path), None)
        unit = outline.root if outline else None
        while unit and (inner := next((child for child in unit.children if line in child.span), None)):
            unit = inner
        return unit


def _does_the_same(pair: Pair, values: set[str]) -> bool:
    """Other arguments, or another name, may be an honest way to ask for the old behaviour."""
    asserting = {each.statement for each in pair.asserted}
    steps = [each.own for each in pair.lost if each.kind == "plain" and each not in asserting]
    claims = [each.claim for each in pair.lost_assertions]
    done = [
        *steps,
        *(claim.subject for claim in claims),
        *([name] for claim in claims for name in names(claim.expected) - values),
    ]
    body = _whole_values(pair.new.body.tokens if pair.new else ())
    return all(_whole_values(tokens) in body for tokens in done if tokens)


def _whole_values(tokens: Tokens) -> str:
    """As one text to search, without slices: looking at a part of a result is no other way to get it."""
    kept, at = [""], 0
    while at < len(tokens):
        if tokens[at] == "." and "".join(tokens[at + 1 : at + 3]).lower() in _SLICERS:
            at = closing(tokens, at + 2)
        elif tokens[at] == "[" and _SLICE.match("".join(tokens[at : at + _SLICE_TOKENS])):
            at = closing(tokens, at)
        else:
            kept.append(tokens[at])
        at += 1
    return "\0".join([*kept, ""])


def _gains_a_way_out(pair: Pair) -> bool:
    return any(each.kind in ("branch", "try") for each in pair.gained)


def _moves_a_bound(pair: Pair) -> bool:
    """A loop over other numbers is a table with other rows."""
    before, after = ([each.own for each in side if each.kind == "loop"] for side in (pair.lost, pair.gained))
    return any(old[0].isdigit() for loops in zip(before, after, strict=False) for old in _other_values(*loops))


def _other_values(before: Tokens, after: Tokens) -> list[str]:
    """The tokens that were replaced, if the two differ only in values."""
    if len(before) != len(after):
        return []
    swaps = [(old, new) for old, new in zip(before, after, strict=True) if old != new]
    return [old for old, _ in swaps] if all(is_literal(old) or is_literal(new) for old, new in swaps) else []


def _endings(cases: Iterable[Case]) -> list[str]:
    return sorted({ending for case in cases if (ending := ending_of(case).strip()) and "\n" not in ending})
