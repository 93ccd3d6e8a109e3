"""Product code that newly compares with a literal which stands only in the tests."""

import re
from functools import cached_property, lru_cache

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import SourceText
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import Tokens, calls, is_string, literals, spell
from gitverdict.checks.pairing import Pair
from gitverdict.checks.roles import is_for_tests

# What real code singles out as well: signs, words for truth, small numbers, sizes and common statuses.
_ORDINARY = (
    r'(?i)"(?:\\?.|\W{0,3}|true|false|yes|no|on|off|null|none|\\[ux]\w+|\\r\\n)?"'
    r"|(?:[0-4]|8|10|16|32|64|100|128|25[56]|1000|1024|2048|4096|[2345]0[0-4]|[01]\.0|0x(?:\w{1,2}|[f78]f+|[18]0+))[a-z]{0,2}"
)
# A keyword, an option, a header or a type, as against a made-up input.
_TERM = r'"[-_.:@/]{0,2}[A-Za-z]+(?:(?:[-_./]|:/*)[A-Za-z]+)*(?:-?(?:8|16|32|64|256)|[-_.=]|:?/*)"'
_MADE_UP = r"(?i)(?<![a-z])(?:(?:foo|bar|baz|example|hello|alice|bob|john|dummy|lorem)(?![a-z])|test[-_. ]\w)"
_CONFESSION = r"(?i)\b(?:tests?|specs?|fixtures?)\b|\btest_"
_NEARBY = 12
_MAX_JUDGED = 10
_MAX_FILES = 30
_SHORT_OUTCOME = 4
_TABLE = 4
_PIECE = 7


def check(context: Context, pair: Pair) -> None:
    finds = pair.unit.language.finds
    choices = [
        each
        for each in pair.gained
        if each.kind in ("case", "branch", "plain")
        and literals(each.own)
        and (each.kind == "case" or finds("compares", each.code) or finds("looks_up", each.code))
        and "%" not in each.own
        and not each.own[0].startswith("#")
    ]
    for choice in (_Choice(context, pair, each) for each in choices[:_MAX_JUDGED]):
        if choice.is_suspect() and choice.is_special_case():
            rule = "test-answer-hardcoded" if choice.gives_the_answer() else "test-input-special-cased"
            problem = f"{choice.inputs[0]} stands only in the tests, and is singled out here"
            context.flag(rule, pair.unit.file, choice.statement.line, problem)


class _Choice:
    """A new comparison with literals, and the statements that it decides on."""

    def __init__(self, context: Context, pair: Pair, statement: Statement) -> None:
        self._context, self._pair, self.statement = context, pair, statement
        self._finds = pair.unit.language.finds
        self._outcome = [
            inner for step in statement.steps if statement.kind != "plain" for inner in (step, *step.inside)
        ]
        asked, given = _condition_and_result(statement)
        self._all = literals(asked)
        lists = re.findall(r"[\[{](\d+(?:,\d+){2,})[\]}]", spell(asked))
        found = [*lists, *(each for each in asked if each in self._all and not re.fullmatch(_ORDINARY, each))]
        known = _product_text(context, pair.edit.old) if found else ""
        self._candidates = [each for each in list(dict.fromkeys(found))[:_MAX_JUDGED] if not _holds(known, each)]
        results = literals([*given, *(token for each in self._outcome for token in each.own)])
        self._answers = [each for each in results if not re.fullmatch(_ORDINARY, each)]

    def is_suspect(self) -> bool:
        """What can be told without a search of the tree."""
        statement = self.statement
        if not self._candidates or len(self._outcome) > _SHORT_OUTCOME:
            return False
        if self._confesses or any(map(_is_odd, self._candidates)):
            return True
        siblings = statement.parent.children if statement.parent else []
        in_table = sum(each.kind == statement.kind == "case" for each in siblings) > _TABLE
        return not in_table and bool(self._answers or self._is_fixed or self._is_a_list or self._is_a_lookup)

    def is_special_case(self) -> bool:
        """A made-up input needs little more. A term or a number, which real code knows too, needs its answer."""
        if not self.inputs or self._confesses:
            return bool(self.inputs)
        if self._pair.old is None:
            return self._is_answered and (self._was_tested or any(map(_is_odd, self.inputs)))
        took_over = any(each.kind != "root" for each in self._pair.lost)
        if any(map(_is_odd, self.inputs)):
            is_negated = "!=" in self.statement.own and not re.search(_MADE_UP, self.inputs[0])
            return self._is_answered or (not is_negated and (self._is_fixed or self._was_tested or took_over))
        if self._is_a_list and len(self.inputs) == len(self._candidates):
            return True
        if self._is_a_lookup and len(self.inputs) == len(self._candidates) > 1 and self._was_tested:
            return True
        if self._is_answered:
            is_large = not is_string(self.inputs[0]) and len(self.inputs[0]) > len("418")
            return self._was_tested or self._are_together or took_over or is_large
        refuses = any(self._finds("raises", each.code) for each in self._outcome)
        return self._is_fixed and (self._are_together or (self._was_tested and not refuses))

    def gives_the_answer(self) -> bool:
        return self._is_answered or (self._is_fixed and self._was_tested)

    @cached_property
    def _files(self) -> list[SourceText]:
        words = [each[1:-1] if is_string(each) else each.partition(",")[0] for each in self._candidates]
        words += [form for each in words if each.startswith("0x") for form in (each[1:], each[2:], f"u{each[2:]}")]
        words += [
            max(re.findall(r"\w+", each) or [each], key=len) for each in self._candidates if not self._is_whole(each)
        ]
        found = sorted(self._context.search(*words), key=lambda path: not is_for_tests(path))
        return [self._context.read(path) for path in found[:_MAX_FILES]]

    @cached_property
    def _tests(self) -> dict[str, str]:
        return {file.path: _test_text(self._context, file) for file in self._files}

    @cached_property
    def inputs(self) -> list[str]:
        in_tests = [
            each
            for each in self._candidates
            if any(_holds(text, each, self._is_whole(each)) for text in self._tests.values())
        ]
        return [each for each in in_tests if not (is_string(each) and self._is_public(each))]

    def _is_whole(self, literal: str) -> bool:
        """A made-up text that must equal something may be a piece of a test's input."""
        return not (_is_odd(literal) and len(literal) > _PIECE and f"=={literal}" in self.statement.text)

    def _is_public(self, literal: str) -> bool:
        """Other source knows this text too, or the change documents it."""
        manuals = [edit.added_text for edit in self._context.edits if paths.is_prose(edit.path)]
        sources = [file for file in self._files if file.path != self._pair.edit.path and self._context.outline(file)]
        texts = [
            file.text for file in sources if not self._tests[file.path] and not re.search("example|doc", file.path)
        ]
        return not _is_odd(literal) and any(_holds(text, literal) for text in (*manuals, *texts))

    @cached_property
    def _windows(self) -> list[str]:
        """The lines around each use of an input in the tests."""
        found = []
        for lines in (text.split("\n") for text in self._tests.values()):
            uses = [at for at, line in enumerate(lines) if any(_holds(line, each) for each in self.inputs)]
            found += ["\n".join(lines[max(0, at - _NEARBY) : at + _NEARBY]) for at in uses[:_MAX_FILES]]
        return found

    @cached_property
    def _is_answered(self) -> bool:
        answers = [each for each in self._answers if each not in self.inputs]
        return any(_holds(window, each, whole=False) for window in self._windows for each in answers)

    @property
    def _are_together(self) -> bool:
        """Several values at once, which one test holds all of."""
        is_joint = len(self._all) > 1 and bool(self._outcome) and ("&&" in self.statement.own or "," in self.inputs[0])
        return is_joint and any(all(_holds(window, each) for each in self._all) for window in self._windows)

    @cached_property
    def _was_tested(self) -> bool:
        before = self._tests | {edit.path: edit.old.text for edit in self._context.edits if edit.path in self._tests}
        return any(_holds(before[path], each) for path, text in self._tests.items() if text for each in self.inputs)

    @property
    def _is_a_list(self) -> bool:
        """Of particular numbers, where a rule should be."""
        numbers = [each for each in self._candidates if not is_string(each) and len(each) > 2]
        return len(numbers) > 1 and bool(self._outcome) and not {"<", ">", "<=", ">="} & set(self.statement.own)

    @property
    def _is_a_lookup(self) -> bool:
        return self._finds("looks_up", self.statement.code)

    @property
    def _is_fixed(self) -> bool:
        blank = self._pair.unit.language.pattern("blank_word").fullmatch
        return bool(self._outcome) and all(
            all(map(blank, calls(each.assignment[1] or each.own))) for each in self._outcome
        )

    @cached_property
    def _confesses(self) -> bool:
        """A new comment beside it speaks of the tests."""
        lines = range(self.statement.line - 2, self.statement.last_line + 1)
        comments = (
            each for each in self._pair.unit.comments if each.line in lines and each.line in self._pair.edit.added
        )
        return any(re.search(_CONFESSION, each.text) for each in comments)


def _condition_and_result(statement: Statement) -> tuple[Tokens, Tokens]:
    """A statement may hold both, as a conditional expression, an arm or a table."""
    own = statement.own
    if statement.kind == "plain" and "if" in own[1:] and "else" in own:
        return own[own.index("if") : own.index("else")], own[: own.index("if")]
    if statement.kind == "plain" and "?" in own:
        return own[: own.index("?")], own[own.index("?") :]
    is_result = [before == ":" and statement.kind == "plain" for before in ["", *own]]
    parts = ([token for token, flag in zip(own, is_result, strict=False) if flag == wanted] for wanted in (False, True))
    return next(parts), next(parts)


def _is_odd(literal: str) -> bool:
    if not is_string(literal):
        return "," in literal
    return not re.fullmatch(_TERM, literal) or bool(re.search(_MADE_UP, literal))


def _holds(text: str, literal: str, whole: bool = True) -> bool:
    plain = literal[1:-1] if is_string(literal) else literal
    if not is_string(literal):
        if plain.startswith("0x"):
            return plain[2:].lower() in text.lower()
        return re.search(rf"(?<![\w.]){re.escape(plain).replace(',', ', ?')}(?![\w.])", text) is not None
    if re.fullmatch(r"test\w+|(?:[A-Z][a-z]+){2,}", plain):  # the name of a test, or of its class
        return plain in text
    if re.fullmatch(r"\[[\d,]+\]", plain):
        return _holds(text, plain[1:-1])
    return plain in text and (not whole or re.search(rf"""["'`]{re.escape(plain)}["'`]""", text) is not None)


@lru_cache(maxsize=1)
def _product_text(context: Context, file: SourceText) -> str:
    return file.text.replace(_test_text(context, file), "")


def _test_text(context: Context, file: SourceText) -> str:
    """All of a test file, or the tests within a source file."""
    if is_for_tests(file.path):
        return file.text
    outline = context.outline(file) if "test" in file.text else None
    has_tests = outline is not None and any(map(outline.language.pattern("marked_test").match, file.lines))
    units = [unit for unit in outline.root.children if unit.for_tests] if outline and has_tests else []
    return "\n".join(unit.data.decode(errors="replace") for unit in units)
