"""From the name that a report gives a test to the place where it is written."""

import re
from collections.abc import Iterable, Iterator

from gitverdict.checks.facts.outline import Unit
from gitverdict.gates.evidence.junit import Case

Words = tuple[str, ...]

# In a title that a loop or a table fills in.
_PLACEHOLDER = r"[$#]\{.*?\}|%[a-zA-Z#]|\$[a-zA-Z][\w.]*"
_LONGEST_TITLE = 60  # words


def words_in(text: str) -> Words:
    return tuple(re.findall(r"\w+", text.lower()))


def ending_of(case: Case) -> str:
    """A piece of its name that its source most likely holds as it is."""
    name = case.family.name.rpartition("::")[2].rpartition(" > ")[2]
    plain = re.findall(r"\w+(?: \w+)*", name)
    return " ".join(plain[-1].split()[-3:]) if plain else name


def _pieces(unit: Unit) -> list[str]:
    """The fixed parts of its title, each between spaces. There are several if something is filled in."""
    is_joined = bool(re.search(r"[\"'] *\+|\+ *[\"']", unit.file.line(unit.line)))
    parts = re.split(_PLACEHOLDER, unit.name) + [""] * is_joined
    return [f" {' '.join(words)} " if (words := words_in(part)) else "" for part in parts]


def _stands_in(unit: Unit, text: str) -> bool:
    return all(piece in text for piece in _pieces(unit))


class Index:
    """Some files' tests, by title."""

    def __init__(self, tests: Iterable[Unit]) -> None:
        self._titled: dict[Words, list[Unit]] = {}
        self._filled_in: list[tuple[Unit, list[str]]] = []
        for test in tests:
            self._titled.setdefault(words_in(test.name), []).append(test)
            if len(pieces := _pieces(test)) > 1 and any(pieces):
                self._filled_in.append((test, pieces))

    def find(self, case: Case) -> list[Unit]:
        """Those that fit best. There are several only if nothing in the report tells them apart."""
        text = f" {' '.join(words_in(f'{case.file} {case.suite} {case.name}'))} "
        ranked: dict[tuple[int, ...], list[Unit]] = {}
        for test, is_whole, is_fixed in self._candidates(case):
            suites = [each for each in test.around() if each.kind == "suite"]
            in_its_suites = all(_stands_in(suite, text) for suite in suites)
            in_its_file = f"/{test.file.path}".endswith(f"/{case.file}")
            # A class may inherit a test, but a title's last words fit by chance.
            if (in_its_file or not case.file) and (is_whole or in_its_suites):
                place = words_in(test.file.path.rpartition(".")[0])
                named = [f" {word} " in text for word in place]
                title = test.name.replace("\\", "")
                fit = (
                    in_its_suites,
                    is_fixed,
                    any(named[-1:]),
                    len(suites),
                    len(title),
                    title in case.name,
                    sum(named),
                )
                ranked.setdefault(fit, []).append(test)
        return list(dict.fromkeys(ranked[max(ranked)])) if ranked else []

    def _candidates(self, case: Case) -> Iterator[tuple[Unit, bool, bool]]:
        for name in dict.fromkeys([case.name, case.family.name]):
            words = words_in(name)
            for start in range(max(0, len(words) - _LONGEST_TITLE), len(words)):
                yield from ((test, start == 0, True) for test in self._titled.get(words[start:], ()))
        text = f" {' '.join(words_in(case.name))} "
        yield from ((test, False, False) for test, pieces in self._filled_in if all(each in text for each in pieces))
