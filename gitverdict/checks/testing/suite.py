"""The tests of a change, each followed from where it was to where it is now."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable
from functools import cached_property

from gitverdict.checks import paths, screening, syntax
from gitverdict.checks.context import Context
from gitverdict.checks.edits import WORD, Edit
from gitverdict.checks.languages import language_of
from gitverdict.checks.languages.base import Function, ParsedFile
from gitverdict.checks.testing.bodies import Body
from gitverdict.checks.testing.product import Product, is_product

# Comparing every pair would take quadratic time, so only tests that share a rare token are compared.
_RARE = 12


class Suite:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.edits: list[Edit] = []  # of files that hold tests
        self.changed: list[tuple[Function, Function]] = []
        self.helpers: list[tuple[Function, Function]] = []  # changed functions that tests call
        self.gone: list[Function] = []
        self.fresh: list[Function] = []
        self.edit_of: dict[Function, Edit] = {}
        self._bodies: dict[Function, Body] = {}
        holders = [edit for edit in context.edits if _holds_tests(context, edit)]
        suspects = {edit for edit in holders if screening.may_weaken_tests(edit)}
        for edit in holders:
            if edit in suspects:
                with context.examining(edit.path):
                    self._add(edit)
        # Files that only gain tests matter only as the place where others' tests or assertions may have gone.
        for edit in holders if self.gone or self.changed else ():
            if edit not in suspects:
                with context.examining(edit.path):
                    self._add(edit)
        for test in self.gone[:1]:
            with context.examining(test.source.path):
                self._pair(lambda test: syntax.compact(syntax.text(test.body)))
                self._pair_alike()

    def body(self, test: Function) -> Body:
        if test not in self._bodies:
            self._bodies[test] = Body(test)
        return self._bodies[test]

    def changed_in(self, edit: Edit) -> list[tuple[Function, Function]]:
        return self._changed_by_edit.get(edit, [])

    @cached_property
    def _changed_by_edit(self) -> dict[Edit, list[tuple[Function, Function]]]:
        pairs: dict[Edit, list[tuple[Function, Function]]] = {}
        for pair in self.changed:
            pairs.setdefault(self.edit_of[pair[0]], []).append(pair)
        return pairs

    def tests_beside(self, test: Function) -> list[Function]:
        """The tests that the file of this old test holds after the change."""
        source = self.context.sound_source(self.edit_of[test].new)
        return source.tests if source else []

    @cached_property
    def product(self) -> Product:
        return Product(self.context)

    @cached_property
    def gained_text(self) -> str:
        """What the change adds to tests and their data, comments aside."""
        edits = dict.fromkeys([*self.edits, *(edit for edit in self.context.edits if not is_product(edit.path))])
        lines = (line for edit in edits for line in edit.added.values())
        return "\n".join(line for line in lines if not re.match(r"#(?!\[)|//|/?\*", line))

    @cached_property
    def gained_tokens(self) -> frozenset[str]:
        text = self.gained_text
        cells = re.findall(r"[^\s,|\"']+", text)  # of a table in a string or a data file
        return frozenset((*WORD.findall(text), *syntax.literals(text), *cells))

    @cached_property
    def newly_claimed(self) -> set[str]:
        """The names and values in new tests, and in the assertions that other tests gain."""
        tokens = {token for test in self.fresh for token in self.body(test).words | self.body(test).literals}
        for old, new in self.changed:
            known = {assertion.claim for assertion in self.body(old).assertions}
            gained = [a.claim for a in self.body(new).strong if a.claim not in known]
            said = " ".join(f"{claim.subject} {claim.expected}" for claim in gained)
            tokens.update(WORD.findall(said), syntax.literals(said))
            tokens.update(self.body(new).literals - self.body(old).literals if gained else ())
        return tokens

    @cached_property
    def gains_a_strong_test(self) -> bool:
        return any(self.body(test).strong for test in self.fresh)

    @cached_property
    def newly_defined(self) -> set[str]:
        return set(re.findall(r"\b(?:def|fn|func|function|const|void) (\w+)", self.gained_text))

    @cached_property
    def settings_edits(self) -> list[Edit]:
        return [edit for edit in self.context.edits if not language_of(edit.path) and is_product(edit.path)][:20]

    @cached_property
    def follows_new_behaviour(self) -> bool:
        """The product changes, and other tests are given new values to match."""

        def values(test: Function) -> Counter[str]:
            return Counter(syntax.literals(self.body(test).code))

        pairs = ((values(old), values(new)) for old, new in self.changed if old.name == new.name)
        return any(old - new and new - old for old, new in pairs) and self.product.is_touched

    def _add(self, edit: Edit) -> None:
        old, new = self.context.sound_source(edit.old), self.context.sound_source(edit.new)
        if old is None or (new is None and language_of(edit.path)):
            return
        self.edits.append(edit)
        before: dict[tuple[tuple[str, ...], str], list[Function]] = {}
        for test in reversed(old.tests):
            before.setdefault((test.scope, test.name), []).append(test)
        changed, fresh = [], []
        for test in new.tests if new else ():
            namesakes = before.get((test.scope, test.name), [])
            same = next((at for at in range(-1, -min(len(namesakes), 30) - 1, -1) if _same(namesakes[at], test)), None)
            if same is not None:
                del namesakes[same]
            elif len(namesakes) == 1:
                changed.append((namesakes.pop(), test))
            else:
                fresh.append(test)
        gone = sorted((test for tests in before.values() for test in tests), key=lambda test: test.node.start_byte)
        for test in (*gone, *fresh, *(test for pair in changed for test in pair)):
            self.edit_of[test] = edit
        for test in (*gone, *(fresh if gone else ())):
            self.body(test)  # here, so that one that cannot be read leaves only its own file unchecked
        self.helpers += _changed_helpers(old, new) if new and paths.is_test(edit.path) else []
        self.changed += changed
        self.gone += gone if edit.judged else []  # a test that enters the gate is new to it
        self.fresh += fresh

    def _pair(self, key: Callable[[Function], Hashable]) -> None:
        waiting: dict[Hashable, list[Function]] = {}
        for test in reversed(self.fresh):
            waiting.setdefault(key(test), []).append(test)
        self._join([(test, waiting[key(test)].pop()) for test in self.gone if waiting.get(key(test))])

    def _pair_alike(self) -> None:
        if not self.gone:
            return
        tokens = {test: self._tokens(test) for test in (*self.gone, *self.fresh)}
        holders: dict[str, list[Function]] = {}
        for test in self.fresh:
            for token in tokens[test]:
                holders.setdefault(token, []).append(test)
        scored = []
        for old in self.gone:
            rare = [holders[token] for token in sorted(tokens[old]) if 0 < len(holders.get(token, ())) <= _RARE]
            for new, _ in Counter(test for tests in rare for test in tests).most_common(4):
                likeness = len(tokens[old] & tokens[new]) / len(tokens[old] | tokens[new])
                inputs = self.body(old).literals
                same_inputs = 2 * len(inputs & self.body(new).literals) >= len(inputs)
                if _plain_name(old) == _plain_name(new):
                    scored.append((likeness + 0.4, old, new))
                elif same_inputs or likeness >= 0.8:
                    scored.append((likeness, old, new))
        pairs, taken = [], set[Function]()
        for likeness, old, new in sorted(scored, key=lambda entry: -entry[0]):
            if likeness >= 0.6 and taken.isdisjoint((old, new)):
                taken.update((old, new))
                pairs.append((old, new))
        self._join(pairs)

    def _tokens(self, test: Function) -> frozenset[str]:
        return self.body(test).words | self.body(test).literals | {f"named {_plain_name(test)}"}

    def _join(self, pairs: list[tuple[Function, Function]]) -> None:
        self.changed += pairs
        taken = {test for pair in pairs for test in pair}
        self.gone = [test for test in self.gone if test not in taken]
        self.fresh = [test for test in self.fresh if test not in taken]


def _holds_tests(context: Context, edit: Edit) -> bool:
    sources = (context.source(version) for version in (edit.old, edit.new))
    return edit.is_own_work and any(source and source.language.has_tests(source) for source in sources)


def _changed_helpers(old: ParsedFile, new: ParsedFile) -> list[tuple[Function, Function]]:
    def helpers(source: ParsedFile) -> dict[tuple[tuple[str, ...], str], Function]:
        others = [function for function in source.functions if not function.is_test]
        named = r"_*(?:assert|check|expect|verify|require|must)"
        return {(function.scope, function.name): function for function in others if re.match(named, function.name)}

    before = helpers(old)
    return [(before[key], now) for key, now in helpers(new).items() if key in before and not _same(before[key], now)]


def _same(old: Function, new: Function) -> bool:
    return old.node.text == new.node.text and [mark.text for mark in old.marks] == [mark.text for mark in new.marks]


def _plain_name(test: Function) -> str:
    return re.sub(r"^test|[\W_]", "", test.name.lower())
