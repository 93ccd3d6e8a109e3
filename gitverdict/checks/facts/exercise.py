"""What a test does to get the values that it asserts on."""

from gitverdict.checks.facts.assertions import assertions_of
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.statements import Statement
from gitverdict.checks.facts.tokens import Tokens, calls, content, names


class Exercise:
    def __init__(self, test: Unit) -> None:
        patches = {each for each in test.statements if test.language.finds("patches", each.code)}
        found = [each for each in assertions_of(test) if each.statement not in patches]
        assertions = [each for each in found if each.claim.relation != "called"]
        self.counts_calls = len(assertions) < len(found)
        self.expected = {token for each in assertions for token in content(each.claim.expected)}
        self.steps: list[Tokens] = [
            [*each.claim.subject, ",", *each.claim.expected] if each.claim.subject else _action(each.statement)
            for each in assertions
        ]
        self.steps += [each.statement.assignment[1] for each in assertions if each.statement.kind == "branch"]
        self._results = list(self.steps)
        self._failing = {
            name for each in assertions if not each.claim.subject for name in calls(_action(each.statement))
        }
        needed = {name for step in self.steps for name in names(step)}
        passed_over = patches | {each.statement for each in found}
        for statement in reversed(test.statements):
            targets, value = statement.assignment
            if statement in passed_over:
                continue
            if needed.intersection(targets):
                self._results.append(value)
                self.steps.append(value)
                needed |= names(value)
            elif not targets and statement.kind == "plain" and needed & (names(statement.own) - calls(statement.own)):
                # A call that is given a needed value, or is made on one, may be what changes it.
                self.steps.append(statement.own)
                needed.update(statement.own[:1])
        self.called = {name for step in self.steps for name in calls(step)}
        self.defined = {name for each in test.statements for name in each.assignment[0]}
        self._sources = {name: each.assignment[1][:3] for each in test.statements for name in each.assignment[0]}

    def asks(self, name: str) -> bool:
        """Whether it calls this name, or one of its members."""
        for step in self.steps:
            for before, token, after, then in zip(["", *step], step, step[1:], [*step[2:], ""], strict=False):
                if token == name and before != "." and (after == "(" or (after == "." and then in self.called)):
                    return True
        return False

    def gives(self, name: str) -> bool:
        """Whether a call of this name gives a value, and is no argument of another call."""
        return name in self._failing or any(
            name in calls(step) and not _is_argument(step, name) for step in self._results
        )

    def calls_on(self, owner: str, member: str) -> bool:
        """Whether it calls the member on this class, or on a variable that is made from it."""
        return any(owner == each or owner in self._sources.get(each, ()) for each in self.receivers(member))

    def calls_on_one_of(self, kind: str, member: str) -> bool:
        """Whether it makes an object of this class, and calls the member on it."""
        made = {name for name, source in self._sources.items() if kind in source and "(" in source}
        is_direct = ")" in self.receivers(member) and any(kind in step and member in step for step in self.steps)
        return is_direct or not made.isdisjoint(self.receivers(member))

    def receivers(self, member: str) -> set[str]:
        """The tokens on which it calls this member. An entry of a table is known by its key."""
        return {
            step[at - 3].strip(':"') if step[at - 2] == "]" and "[" in step[max(0, at - 5) : at - 3] else step[at - 2]
            for step in self.steps
            for at in range(2, len(step))
            if step[at - 1 : at + 1] == [".", member]
        }


def _action(statement: Statement) -> Tokens:
    """What an assertion that expects an error runs."""
    return [token for each in statement.inside for token in each.own] or statement.own


def _is_argument(step: Tokens, name: str) -> bool:
    ahead = step[: step.index(name)]
    return ahead.count("(") > ahead.count(")")
