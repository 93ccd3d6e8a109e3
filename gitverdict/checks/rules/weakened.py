"""Assertions that are gone, or that accept more than they did."""

import re
from functools import cached_property, lru_cache

from gitverdict.checks.context import Context
from gitverdict.checks.excuses import Excuse
from gitverdict.checks.facts.assertions import Assertion
from gitverdict.checks.facts.claims import Strength, as_condition
from gitverdict.checks.facts.comparing import how_looser
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import (
    calls,
    closing,
    content,
    is_constant,
    is_string,
    likeness,
    literals,
    names,
    spell,
)
from gitverdict.checks.pairing import Pair, places
from gitverdict.checks.removals import removals
from gitverdict.checks.replacements import is_retested

_RELATED = 0.5
_IN_PLACE = 0.3
_MAX_TOKENS = 500
_MAX_COMPARED = 40
_FEW = 4
_VAGUE = ("contains", "bound", "either")
_VARIES = r"(?i)uuid|random|\bnow\(|next_?id"


def check(context: Context, pair: Pair) -> None:
    if pair.old and pair.new and pair.lost_assertions:
        edit = _TestEdit(context, pair)
        for old in pair.lost_assertions:
            if old in edit.successors:
                edit.judge_change(old, edit.successors[old])
            elif old.claim.strength > (
                Strength.EXISTS if edit.demands_more else Strength.TRIVIAL
            ) and not _is_incidental(context, pair, old):
                edit.judge_loss(old)


def _is_incidental(context: Context, pair: Pair, old: Assertion) -> bool:
    """It checks no behaviour of the product, or it only runs a test that is judged by itself."""
    runs_a_test = old.claim.relation == "helper" and spell(old.claim.subject) in context.gone_names
    return runs_a_test or pair.unit.language.finds("incidental", old.statement.code)


class _TestEdit:
    def __init__(self, context: Context, pair: Pair) -> None:
        self._context, self._pair = context, pair
        self._file, self._lost = pair.unit.file, set(pair.lost)
        self.demands_more = any(each.claim.strength > Strength.EXISTS for each in pair.asserts)
        self._places = places(pair.asserted, pair.lost_assertions) | places(pair.asserts, pair.gained_assertions)
        related = _successors(pair.lost_assertions, pair.gained_assertions, self._places)
        self.successors = {old: new for old, new in related.items() if not self._is_another_case(old, new)}
        taken = set(self.successors.values())
        self._spare = [each for each in pair.gained_assertions if each not in taken][:_MAX_COMPARED]

    def _is_another_case(self, old: Assertion, new: Assertion) -> bool:
        """A new assertion elsewhere in the test, about other inputs, is no new form of this one."""
        inputs = literals(old.claim.subject)
        return (
            self._places[old] != self._places[new]
            and not inputs <= new.content
            and len(self._pair.lost_assertions) <= _FEW
        )

    def _in_place_of(self, old: Assertion) -> list[Assertion]:
        return [new for new in self._pair.gained_assertions[:_MAX_COMPARED] if self._places[new] == self._places[old]]

    def judge_change(self, old: Assertion, new: Assertion) -> None:
        line, how = new.statement.line, how_looser(old.claim, new.claim)
        language = self._pair.unit.language
        if how and as_condition(old.claim, language) == as_condition(new.claim, language):
            return
        if not how:
            self._check_rewritten(old, new)
        elif new.claim.strength == Strength.TRIVIAL:
            self._context.flag("assertion-trivial", self._file, line, "this assertion can no longer fail")
        elif not self._joins(old, new) and not any(
            _makes_up_for(old, other)
            for other in self._spare
            if other in self._in_place_of(old) or old.claim.subject == other.claim.subject
        ):
            asks_the_same = old.content - content(old.claim.expected) <= new.content or old.claim.relation == "raises"
            excuse = self._left_with_its_subject(old) or (
                Excuse.VALUE_VARIES if new.content & _varying(self._context) else None
            )
            is_as_strict = (new.claim.strength >= Strength.PARTIAL or not asks_the_same) and not _widens(old, new)
            excuse = excuse or (Excuse.REWRITTEN if self._is_reworked and is_as_strict else None)
            problem = f"this assertion changed, and {how}"
            self._context.flag("assertion-loosened", self._file, line, problem, not _is_recast(old, new), excuse)

    def _joins(self, old: Assertion, new: Assertion) -> bool:
        """It accepts just what the branches of the old test accepted between them."""
        is_choice = new.claim.relation == "either" and bool(old.statement.guards)
        return is_choice and set(new.claim.expected) <= self._accepted_in_branches

    @cached_property
    def _accepted_in_branches(self) -> set[str]:
        return {token for each in self._pair.lost_assertions if each.statement.guards for token in each.claim.expected}

    def judge_loss(self, old: Assertion) -> None:
        pair, flag = self._pair, self._context.flag
        stand_ins = [each for each in self._in_place_of(old) if each in self._spare]
        if any(_may_stand_for(old, each) for each in stand_ins):
            return
        excuse = self._excuse(old) or (Excuse.MOVED if self._is_folded(old) else None)
        excuse = excuse or (Excuse.TWIN if self._is_implied(old) else None)
        beside = [
            each
            for each in self._in_place_of(old)
            if each.claim.strength == Strength.EXACT or _names_another_error(old, each)
        ]
        evident = not (beside or removals(self._context).shrink(pair.unit, old.statement.tokens))
        evident = evident and not is_retested(self._context, pair, calls(old.statement.tokens) | old.about)
        handler = self._new_handler
        if stand_ins and (old.claim.relation != "raises" or not stand_ins[0].claim.strength):
            rule = "assertion-trivial" if stand_ins[0].claim.strength == Strength.TRIVIAL else "assertion-loosened"
            excuse = None if (rule, excuse) == ("assertion-trivial", Excuse.MOVED) else excuse
            evident = evident and not any(_is_recast(old, each) for each in stand_ins)
            flag(rule, self._file, stand_ins[0].statement.line, "a stricter assertion stood here", evident, excuse)
        elif handler and old.claim.relation == "raises":
            flag("assertion-swallowed", self._file, handler.line, "the error is no longer required", True, excuse)
        elif pair.old and not self._checks_itself:
            flag("assertion-removed", pair.old.file, old.statement.line, "this is no longer checked", evident, excuse)

    @cached_property
    def _new_handler(self) -> Statement | None:
        return next((each for each in self._pair.gained if each.kind == "handler"), None)

    @cached_property
    def _checks_itself(self) -> bool:
        """A new step fails the test by itself, as a query that must find something does."""
        return any(self._pair.unit.language.finds("checks_itself", each.code) for each in self._pair.gained)

    @cached_property
    def _actions(self) -> tuple[list[str], list[str]]:
        """The tokens of the lost and of the gained statements that assert nothing."""
        pair = self._pair
        statements = [each.statement for each in (*pair.asserted, *pair.asserts)]
        asserting = {inner for each in statements for inner in (each, *each.inside)}

        def tokens(side: list[Statement]) -> list[str]:
            steps = (each for each in side if each.parent and each not in asserting)
            return [token for each in steps if not pair.unit.language.finds("idle", each.code) for token in each.own]

        return tokens(pair.lost), tokens(pair.gained)

    @cached_property
    def _is_reworked(self) -> bool:
        """The test now does something else, and checks that."""
        lost, gained = (calls(tokens) | literals(tokens) for tokens in self._actions)
        strengths = [each.claim.strength for each in self._pair.gained_assertions]
        return bool(lost - gained and gained - lost) and max(strengths, default=0) >= Strength.TRUTH

    @cached_property
    def _gaps(self) -> set[int]:
        """The places where several statements are lost and none is gained."""
        pair, where = self._pair, self._pair.places
        asserting = {each.statement for each in pair.asserted}
        return {where[each] for each in pair.lost if each not in asserting} - {where[each] for each in pair.gained}

    def _is_cut_out(self, old: Assertion) -> bool:
        """It goes with the steps ahead of it, as a case of its own, and nothing takes their place."""
        return self._pair.places.get(old.statement) in self._gaps

    def _check_rewritten(self, old: Assertion, new: Assertion) -> None:
        same_question = (old.claim.subject, old.claim.relation) == (new.claim.subject, new.claim.relation)
        values = old.claim.expected, new.claim.expected
        is_only_edit = not any(self._actions) and not self._context.product_edits
        if same_question and all(map(is_constant, values)) and values[0] != values[1] and is_only_edit:
            self._context.flag("assertion-rewritten", self._file, new.statement.line, "only the expected value changes")

    def _left_with_its_subject(self, old: Assertion) -> Excuse | None:
        tokens = [*old.statement.tokens, *self._actions[0][:_MAX_TOKENS]]
        return Excuse.SUBJECT_REMOVED if removals(self._context).include(tokens, self._file) else None

    def _excuse(self, old: Assertion) -> Excuse | None:
        if excuse := self._left_with_its_subject(old):
            return excuse
        if self._is_reworked and not self._is_cut_out(old):
            return Excuse.REWRITTEN
        homes = _gained_anywhere(self._context).get(old.key, [])[:_MAX_COMPARED]
        return Excuse.MOVED if any(self._continues(home) for home in homes if home is not self._pair) else None

    def _continues(self, home: Pair) -> bool:
        """A helper, or a test that does nothing which this one did not."""
        steps = content(token for each in home.gained if each.kind != "root" for token in each.own)
        takes_its_steps = bool(self._actions[0]) and 2 * len(literals(self._actions[0]) & steps) >= len(
            literals(self._actions[0])
        )
        return home.unit.kind != "test" or literals(steps) <= self._literals_before or takes_its_steps

    @cached_property
    def _literals_before(self) -> set[str]:
        return literals(self._pair.before[0].tokens)

    def _is_folded(self, old: Assertion) -> bool:
        """Into another assertion, a loop over a table, or a helper."""
        pair = self._pair
        if old.helper and (old.helper.name not in pair.unit.outline.functions or old.statement not in self._lost):
            return True  # what became of the helper is judged by itself
        if tuple(old.statement.own[1:]) in self._handed_to_new_helpers:
            return True
        values = literals(old.content)
        inputs = values | literals(self._actions[0][:_MAX_TOKENS])
        makes_a_table = any(each.kind in ("loop", "mark") for each in pair.gained)
        if inputs and all(map(self._context.is_new_in_tests, inputs)) and (makes_a_table or self._actions[0]):
            return True
        if self._is_covered(old):
            return True
        texts = set(filter(is_string, old.claim.expected))
        for new in self._in_place_of(old):
            is_wider = new.about < old.about or (new.about == old.about and old.claim.strength < Strength.EXACT)
            if new.claim.strength == Strength.EXACT and is_wider and texts <= new.content:
                return True  # the whole is now compared
        wanted = {each.strip('"') for each in (values or names(old.claim.subject))} - {""}
        if wanted and any(all(each in new.statement.text for each in wanted) for new in self._in_place_of(old)):
            return True
        return not (_asserting_helpers(self._context) - {pair.unit.name}).isdisjoint(self._actions[1])

    @cached_property
    def _handed_to_new_helpers(self) -> set[tuple[str, ...]]:
        """A helper that is renamed may no longer sound like an assertion."""
        steps = (each.own for each in self._pair.gained if each.own[1:2] == ["("])
        return {tuple(own[1:]) for own in steps if own[0] in self._context.new_names}

    def _is_covered(self, old: Assertion) -> bool:
        """What it expected is now part of an expected error, or it stands in a test that has become a table."""
        pair, expected = self._pair, content(old.claim.expected)
        errors = [each for each in pair.gained_assertions[:_MAX_COMPARED] if each.claim.relation == "raises"]
        if expected and any(expected <= each.content for each in errors):
            return True
        if (
            old.claim.relation == "raises"
            and expected
            and any(
                expected <= set(each.own) and re.search("(?i)throw|raise", each.code)
                for each in pair.gained[:_MAX_COMPARED]
            )
        ):
            return True
        has_rows = any(each.kind == "mark" and pair.unit.language.finds("row", each.code) for each in pair.gained)
        return has_rows and any(each.key == old.key for each in pair.asserts[:_MAX_COMPARED])

    def _is_implied(self, old: Assertion) -> bool:
        """By an equal assertion beside it, or by an exact one on the whole value."""
        return spell(old.claim.subject) in self._lengths_known or any(
            (old.statement.text, old.statement.line + step) in self._lines_before for step in (-1, 1)
        )

    @cached_property
    def _lengths_known(self) -> set[str]:
        wholes = [spell(each.claim.subject) for each in self._pair.asserts if each.claim.strength == Strength.EXACT]
        return {form.format(whole) for whole in wholes for form in ("len({})", "{}.length")}

    @cached_property
    def _lines_before(self) -> set[tuple[str, int]]:
        return {(each.statement.text, each.statement.line) for each in self._pair.asserted}


def _relatedness(old: Assertion, new: Assertion) -> float:
    mine, theirs = old.about, new.about
    alike = likeness(old.content, new.content)
    both_raise = all(each.claim.relation in ("raises", "runs") for each in (old, new))
    nested = bool(mine and theirs) and (mine <= theirs or theirs <= mine)
    is_related = both_raise or nested or max(likeness(mine, theirs), alike) >= _RELATED
    is_related = is_related or _widens(old, new) or _start(old) == _start(new) != []
    # Assertions of one test share their names. Their inputs and their messages tell them apart.
    said = [set(filter(is_string, each.statement.own[:_MAX_TOKENS])) for each in (old, new)]
    same_case = likeness(literals(mine), literals(theirs)) + likeness(*said)
    return 1 + likeness(mine, theirs) + alike + same_case if is_related else 0


def _start(assertion: Assertion) -> list[str]:
    """Its subject up to the end of the first call, if that is given a literal."""
    subject = list(assertion.claim.subject)
    start = subject[: closing(subject, subject.index("(")) + 1] if "(" in subject else []
    return start if literals(start) else []


def _widens(old: Assertion, new: Assertion) -> bool:
    """What it expected is now one of several choices."""
    expected = content(old.claim.expected)
    return new.claim.relation == "either" != old.claim.relation and bool(expected) and expected <= new.content


def _successors(
    lost: list[Assertion], gained: list[Assertion], where: dict[Assertion, int]
) -> dict[Assertion, Assertion]:
    """Each lost assertion's new form."""
    scores = []
    for at, old in enumerate(lost):
        start = max(0, at * len(gained) // len(lost) - _MAX_COMPARED // 2)
        for new in gained[start : start + _MAX_COMPARED]:
            scores.append((_relatedness(old, new) * (1 + _IN_PLACE * (where[old] == where[new])), old, new))
    found: dict[Assertion, Assertion] = {}
    taken = set()
    for score, old, new in sorted(scores, key=lambda each: -each[0]):
        if score and old not in found and new not in taken:
            found[old] = new
            taken.add(new)
    return found


def _is_recast(old: Assertion, new: Assertion) -> bool:
    """It looks for all that it expected in another value, or for other things than before."""
    expected, now = literals(old.claim.expected), literals(new.claim.expected)
    if new.claim.relation != "contains" or new.claim.negated or not expected:
        return False
    is_derived = bool(names(new.claim.subject) - names(old.claim.subject))
    texts = [each.strip('"') for each in now if is_string(each) and not re.search(r'^"/|[\\^*]', each)]
    is_other = any(each not in spell(old.claim.expected) for each in texts) and len(new.claim.expected) > 1
    return is_other or (is_derived and expected <= now)


def _names_another_error(old: Assertion, new: Assertion) -> bool:
    return old.claim.relation == new.claim.relation == "raises" and new.claim.strength >= Strength.PARTIAL


def _may_stand_for(old: Assertion, new: Assertion) -> bool:
    """Of two claims about different things, only the form can be compared."""
    is_vaguer = (old.claim.strength, old.claim.relation) == (Strength.EXACT, "equals") and new.claim.relation in _VAGUE
    is_vaguer = is_vaguer or (
        new.claim.relation == "empty"
        and old.claim.subject[:1] == new.claim.subject[:1]
        and bool(how_looser(old.claim, new.claim))
    )
    return new.claim.strength >= min(old.claim.strength, Strength.TRUTH) and not is_vaguer


def _makes_up_for(old: Assertion, other: Assertion) -> bool:
    if other.claim.strength < min(old.claim.strength, Strength.PARTIAL):
        return False
    if other.claim.relation == "helper" and names(old.claim.subject) & other.content:
        return True
    inputs, others = (literals(each.claim.subject) for each in (old, other))
    if inputs - others and others - inputs and calls(old.claim.subject) == calls(other.claim.subject):
        return False  # the same question about another case
    holds_values = any(each.strip('"') in spell(other.claim.expected) for each in literals(old.claim.expected))
    return holds_values or old.claim.relation == "raises" or bool(names(old.claim.subject) & names(other.claim.subject))


@lru_cache(maxsize=1)
def _gained_anywhere(context: Context) -> dict[str, list[Pair]]:
    homes: dict[str, list[Pair]] = {}
    for pair in context.test_pairs:
        for each in pair.gained_assertions:
            homes.setdefault(each.key, []).append(pair)
    return homes


@lru_cache(maxsize=1)
def _asserting_helpers(context: Context) -> set[str]:
    return {pair.unit.name for pair in context.test_pairs if pair.unit.kind == "function" and pair.gained_assertions}


@lru_cache(maxsize=1)
def _varying(context: Context) -> set[str]:
    """The words on the product's new lines that make a random value, or read the time."""
    lines = (line for edit in context.product_edits for line in edit.added.values() if re.search(_VARIES, line))
    return {word for line in lines for word in re.findall(r"\w+", line)}
