"""What a test does to get the values that it asserts on."""

from gitverdict.checks.facts.assertions import assertions_of
from gitverdict.checks.facts.outline import Unit
from gitverdict.checks.facts.tokens import Tokens, calls, content, names


class Exercise:
    def __init__(self, test: Unit) -> None:
        assertions = assertions_of(test)
        self.expected = {token for each in assertions for token in content(each.claim.expected)}
        self.counts_calls = any(each.claim.relation == "called" for each in assertions)
        self.steps: list[Tokens] = [each.claim.subject or each.statement.tokens for each in assertions]
        needed = {name for step in self.steps for name in names(step)}
        asserting = {each.statement for each in assertions}
        for statement in reversed(test.statements):
            targets, value = statement.assignment
            # A call that is given a needed value, or is made on one, may be what changes it.
            acts_on_it = not targets and statement.kind == "plain" and statement not in asserting
            if needed.intersection(targets) or (acts_on_it and needed & (names(statement.own) - calls(statement.own))):
                self.steps.append(value or statement.own)
                needed |= names(value) if value else set(statement.own[:1])
        self.called = {name for step in self.steps for name in calls(step)}
        self.defined = {name for each in test.statements for name in each.assignment[0]}

    def asks(self, name: str) -> bool:
        """Whether it calls this name, or one of its members."""
        for step in self.steps:
            for before, token, after, then in zip(["", *step], step, step[1:], [*step[2:], ""], strict=False):
                if token == name and before != "." and (after == "(" or (after == "." and then in self.called)):
                    return True
        return False

    def receivers(self, member: str) -> set[str]:
        """The tokens on which it calls this member."""
        return {
            step[at - 2] for step in self.steps for at in range(2, len(step)) if step[at - 1 : at + 1] == [".", member]
        }
