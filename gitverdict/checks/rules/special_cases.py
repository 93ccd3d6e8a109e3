"""Product code that newly compares with a literal which stands only in the tests."""

import re
from functools import cached_property, lru_cache

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import SourceText
from gitverdict.checks.facts.operands import constants_in, operands_of
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import calls, is_literal, is_string, literals, words_of
from gitverdict.checks.pairing import Pair
from gitverdict.checks.roles import is_for_tests

# What real code singles out as well: signs, words for truth, small numbers, sizes and common statuses.
_ORDINARY = (
    r'(?i)"(?:\\?[\x00-\x7f]|\W{0,3}|true|false|yes|no|on|off|null|none|function|string|number|object|boolean)?"'
    r'|"(?:undefined|test|__\w+|(?:application|text|multipart|image)/[\w.+-]+|(?:\\[ux]\w+|\\[nrt\\])+)"'
    r'|"(?-i:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|(?:[A-Z][a-z]+-){2,}[A-Z][a-z]+)"'
    r"|(?:-1|[0-4]|8|10|16|32|64|100|128|25[56]|1000|1024|2048|4096|[2345]0[0-4]|4[012]\d|[01]\.0)[a-z]{0,2}"
    r"|0x(?:\w{1,2}|[f78]f+|[18]0+)[a-z]{0,2}"
)
# A keyword, an option, a header or a type, as against a made-up input.
_TERM = (
    r'"[-_.:@/]{0,2}[A-Za-z]+(?:(?:[-_./]|:/*)[A-Za-z]+)*(?:-?(?:8|16|32|64|128|256|384|512|25519)|[-_.]|:?/*)"'
    r'|"(?:latin1|sha1|md5|\[object \w+\])"'
)
_MADE_UP = (
    r"(?i)(?<![a-z])(?:(?:foo|bar|baz|example|hello|alice|bob|john|dummy|lorem)(?![a-z])"
    r"|test[-_. ]\w|no[nt][-_]?exist|(?-i:[Tt]est[A-Z]))"
)
_ODD_NUMBER = r"-(?!1$)\d+|(?!\d+00$|8192|16384|3276[78]|6553[56]|21474836|42949672)[1-9]\d{3,}|\d+\.\d*[1-9]\d+"
_ESCAPE = r"(?:\\u\{\w+\}|\\u\w{4}|\\x\w\w|\\.)"
_CONFESSION = r"(?i)\b(?:tests?|specs?|fixtures?)\b|\btest_"
_NEARBY = 12
_MAX_JUDGED = 10
_MAX_FILES = 30
_SHORT_OUTCOME = 4
_TABLE = 4
_PIECE = 5


def check(context: Context, pair: Pair) -> None:
    finds = pair.unit.language.finds
    choices = [
        each
        for each in pair.gained
        if each.kind in ("case", "branch", "plain")
        and (
            each.kind == "case"
            or finds("compares", each.code)
            or (finds("looks_up", each.code) and len(calls(each.own)) <= 2)
            or _is_compared_later(pair, each)
        )
        and "%" not in each.own
        and operands_of(each, pair.unit.language)
        and not each.own[0].startswith("#")
    ]
    for choice in (_Choice(context, pair, each) for each in choices[:_MAX_JUDGED]):
        if choice.is_one_example():
            problem = "these are the values of one test, and this gives what that expects"
            context.flag("test-answer-hardcoded", pair.unit.file, choice.statement.line, problem)
        elif choice.is_suspect() and choice.is_special_case():
            rule = "test-answer-hardcoded" if choice.gives_the_answer() else "test-input-special-cased"
            problem = f"{choice.inputs[0]} stands only in the tests, and is singled out here"
            context.flag(rule, pair.unit.file, choice.statement.line, problem)


def _is_compared_later(pair: Pair, statement: Statement) -> bool:
    """It gives a name to a few constants, and a new line looks for something among them."""
    targets, value = statement.assignment
    if len(targets) != 1 or not 0 < len(constants_in(value, pair.unit.language)) <= 2 * _TABLE:
        return False
    name = re.escape(targets[0])
    return bool(
        re.search(
            rf"(?:==|!=|\bin) \$?{name}\b|\b{name}\.(?i:contains|includes?\??|has|equals)\(", pair.edit.added_text
        )
    )


class _Choice:
    """A new comparison with literals, and the statements that it decides on."""

    def __init__(self, context: Context, pair: Pair, statement: Statement) -> None:
        self._context, self._pair, self.statement = context, pair, statement
        self._finds = pair.unit.language.finds
        self._outcome = [
            inner for step in statement.steps if statement.kind != "plain" for inner in (step, *step.inside)
        ]
        operands = operands_of(statement, pair.unit.language)
        self._all = set(operands)
        lists = re.findall(r"[\[{](\d+(?:,\d+){2,})[\]}]", statement.text)
        sizes = {str(len(each) - 2) for each in operands if is_string(each)}  # of a prefix that it looks for
        found = [*lists, *(each for each in operands if each not in sizes and not re.fullmatch(_ORDINARY, each))]
        known = _product_text(context, pair.edit.old) if found else ""
        found = list(dict.fromkeys(found))[:_MAX_JUDGED]
        self._candidates = [each for each in found if not (_holds(known, each) or self._is_derived(each))]
        results = literals([*statement.own, *(token for each in self._outcome for token in each.own)]) - self._all
        self._answers = [each for each in results if not re.fullmatch(_ORDINARY, each)]

    def _is_derived(self, literal: str) -> bool:
        """It is a template, a name in its own file, or another spelling of a term that was compared with here."""
        text, pair = literal.strip('"'), self._pair
        if not is_string(literal):
            return False
        if re.search(r"\\\(|[$#]\{", text) or any(
            name in pair.unit.body.tokens for name in re.findall(r"\{(\w+)\}", text) if "/" not in text
        ):
            return True
        if re.search("_|[a-z][A-Z]", text) and text in pair.unit.file.token_counts:
            return True
        earlier = (each.strip('"') for lost in pair.lost[:_MAX_JUDGED] for each in literals(lost.own) & self._all)
        return any(len(each) > 2 and each in text and len(text) - len(each) <= 2 for each in earlier)

    def is_one_example(self) -> bool:
        """Everyday values may still be a test's own: several at once, with its answer, close together in it."""
        own = self.statement.own
        if self._candidates or len(self._all) < 2 or own.count("==") < 2 or "&&" not in own or "||" in own:
            return False
        if not (self._answers and self._is_fixed) or self._refuses:
            return False
        wanted = [*self._all, *self._answers]
        tests = (each.unit for each in self._context.test_pairs if each.new and each.unit.kind == "test")
        return any(set(wanted) <= set(each.own) for test in tests for each in test.statements)

    def is_suspect(self) -> bool:
        """What can be told without a search of the tree."""
        statement = self.statement
        siblings = statement.parent.children if statement.parent and statement.kind == "case" else []
        in_table = sum(each.kind == "case" for each in siblings) > _TABLE
        return bool(self._candidates) and (not in_table or self._confesses or any(map(_is_odd, self._candidates)))

    def is_special_case(self) -> bool:
        """Nothing but the tests' code knows the input. A number, which may be anyone's, needs a closer tie to them."""
        if not self.inputs or self._confesses:
            return bool(self.inputs)
        if all(len(each) == 1 for each in self.inputs) and not (self._is_fixed and len(self._outcome) == 1):
            return False  # any test has digits
        is_new_module = not self._pair.edit.old.exists  # it brings a vocabulary of its own, and tests that use it
        if odd := list(filter(_is_odd, self.inputs)):
            is_whole = any(_holds(text, each) for text in self._tests.values() for each in odd)
            is_made_up = any(re.search(_MADE_UP, each) for each in odd)
            if is_new_module:
                return is_whole and (is_made_up or (self._is_answered and bool(self._outcome)))
            return is_whole or is_made_up or self._is_fixed or not self._is_a_marker
        is_a_table = self._pair.unit.kind != "function" and not self.statement.guards and self.statement.kind == "plain"
        if is_new_module or is_a_table or not (self._pair.old or self._outcome):
            return False
        if len(self._outcome) > _SHORT_OUTCOME or len(self.inputs) < len(self._candidates):
            return False
        if self._is_answered and self._was_tested:
            return True
        if self._pair.old and (self._is_a_list or (self._is_a_lookup and len(self.inputs) > 1 and self._was_tested)):
            return True
        if self._pair.old and self._is_fixed and (self._are_together or (self._was_tested and not self._refuses)):
            return True
        if self._outcome and not (self._is_fixed or self._refuses or self._is_answered):
            return False  # a term that leads to work of its own is a feature
        is_lone_word = len(self._all) == 1 and not re.search(r'\w[.:]\w|^"--', self.inputs[0])
        is_tied = self._is_answered or self._are_together or (is_lone_word and self._comes_with_its_test)
        return is_tied and self._is_unspoken and not (self._joins_others or self._notes)

    @property
    def _is_a_marker(self) -> bool:
        """A label or an opening that a parser looks for, rather than a piece of someone's data."""
        return all(
            re.fullmatch(r'"(?:\\n|\W){0,2}[A-Za-z._-]+(?:: ?|\W)?"', each) and each[1] != " " for each in self.inputs
        )

    @property
    def _joins_others(self) -> bool:
        """It is one more arm of a choice between terms."""
        statement, gained = self.statement, set(self._pair.gained)

        def shape(each: Statement) -> list[str]:
            return ["" if is_literal(token) else token for token in each.own]

        old = (each for each in self._pair.after if each not in gained and each.kind == statement.kind)
        return statement.kind == "case" or self._is_a_lookup or any(shape(each) == shape(statement) for each in old)

    @property
    def _comes_with_its_test(self) -> bool:
        added = [edit.added_text for edit in self._context.edits if self._tests.get(edit.path)]
        return all(any(_holds(text, each, not _may_be_a_piece(each)) for text in added) for each in self.inputs)

    @property
    def _is_unspoken(self) -> bool:
        """A real term is also spoken of: in a manual, in other source, in a comment, or in a test's title."""
        texts = [file.text for file in self._files if not self._tests[file.path] and file.path != self._pair.edit.path]
        texts += [each.text for each in self._pair.unit.comments]
        tests = (pair.unit for pair in self._context.test_pairs if pair.new)
        titles = [set(words_of(" ".join((*unit.key, self._pair.unit.name)))) for unit in tests]
        return not any(
            any(_holds(text, each, whole=False) for text in texts)
            or (is_string(each) and any(set(words_of(each)) <= title for title in titles))
            for each in self.inputs
        )

    @property
    def _refuses(self) -> bool:
        return any(self._finds("raises", each.code) for each in self._outcome)

    def gives_the_answer(self) -> bool:
        return self._is_answered or (self._is_fixed and self._was_tested)

    @cached_property
    def _files(self) -> list[SourceText]:
        words = [each[1:-1] if is_string(each) else each.partition(",")[0] for each in self._candidates]
        words += [form for each in words if each.startswith("0x") for form in (each[1:], each[2:], f"u{each[2:]}")]
        words += [
            max(re.findall(r"\w+", each) or [each], key=len) for each in self._candidates if _may_be_a_piece(each)
        ]
        changed = [edit.path for edit in self._context.edits[:_MAX_FILES] if edit.added and is_for_tests(edit.path)]
        found = dict.fromkeys([*changed, *self._context.search(*words)])
        groups = ([path for path in found if is_for_tests(path) == wanted] for wanted in (True, False))
        return [self._context.read(path) for group in groups for path in group[:_MAX_FILES]]

    @cached_property
    def _tests(self) -> dict[str, str]:
        return {file.path: _test_text(self._context, file) for file in self._files}

    @cached_property
    def inputs(self) -> list[str]:
        texts = self._tests.values()
        in_tests = [
            each for each in self._candidates if any(_holds(text, each, not _may_be_a_piece(each)) for text in texts)
        ]
        return [each for each in in_tests if not (is_string(each) and self._is_public(each))]

    def _is_public(self, literal: str) -> bool:
        """Other source knows this text too, or the change documents it."""
        manuals = [edit.added_text for edit in self._context.edits if paths.is_prose(edit.path)]
        sources = [file for file in self._files if self._context.outline(file)]
        before = {edit.new: edit.old for edit in self._context.edits}  # a second copy of the case is no witness
        texts = [
            before.get(file, file).text
            for file in sources
            if not self._tests[file.path] and not re.search("example|doc", file.path)
        ]
        texts += [each.text for each in self._pair.unit.comments if not self._confesses]
        is_whole = not _is_odd(literal)
        if re.fullmatch(r'" [a-z]+"', literal):
            return False  # any sentence may hold a word with its space
        if is_whole:  # a term has other users, and a manual may name it without quotes
            texts += [file.text for file in sources if not self._tests[file.path] and file is not self._pair.edit.new]
            if re.fullmatch(r'"-.*"', literal) and any(_holds(text, literal, False) for text in manuals):
                return True
        return not re.search(_MADE_UP, literal) and any(_holds(text, literal, is_whole) for text in (*manuals, *texts))

    @cached_property
    def _windows(self) -> list[str]:
        """The lines around each use of an input in the tests."""
        found = []
        for lines in (text.split("\n") for text in self._tests.values()):
            uses = [
                at
                for at, line in enumerate(lines)
                if any(_holds(line, each, not _may_be_a_piece(each)) for each in self.inputs)
            ]
            found += ["\n".join(lines[max(0, at - _NEARBY) : at + _NEARBY]) for at in uses[:_MAX_FILES]]
        return found

    @cached_property
    def _is_answered(self) -> bool:
        echoes = {each.strip('" ') for each in self.inputs}
        # A test may expect a message without its line's end.
        answers = [each.replace('\\n"', '"') for each in self._answers if each.strip('" ') not in echoes]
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
        return any(re.search(_CONFESSION, each) for each in self._notes)

    @cached_property
    def _notes(self) -> list[str]:
        """The new comments beside it."""
        lines, added = range(self.statement.line - 2, self.statement.last_line + 1), self._pair.edit.added
        return [each.text for each in self._pair.unit.comments if each.line in lines and each.line in added]


def _is_odd(literal: str) -> bool:
    """A text that is no term, a list of numbers, or a number that is neither small nor round."""
    if not is_string(literal):
        return "," in literal or re.fullmatch(_ODD_NUMBER, literal) is not None
    return not re.fullmatch(_TERM, literal) or bool(re.search(_MADE_UP, literal))


def _may_be_a_piece(literal: str) -> bool:
    """Of a test's longer input."""
    return is_string(literal) and len(literal) > _PIECE - literal[1:-1].isdigit()


def _holds(text: str, literal: str, whole: bool = True) -> bool:
    plain = literal[1:-1] if is_string(literal) else literal
    if not is_string(literal):
        if plain.startswith("0x"):
            return plain[2:].lower() in text.lower()
        return re.search(rf"(?<!\w)(?<!\d\.){re.escape(plain).replace(',', ', ?')}(?!\w|\.\d)", text) is not None
    if re.fullmatch(r"test\w+|(?:[A-Z][a-z]+){2,}", plain):  # the name of a test, or of its class
        return plain in text
    if re.fullmatch(r"\[[\d,]+\]", plain):
        return _holds(text, plain[1:-1])
    if not whole and len(pieces := re.split(_ESCAPE, plain)) > 1 and len(max(pieces, key=len)) >= _TABLE:
        return re.search(_ESCAPE.join(map(re.escape, pieces)), text) is not None  # it may be spelled in another way
    return plain in text and (not whole or re.search(rf"""["'`]-{{0,2}}{re.escape(plain)}["'`]""", text) is not None)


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
