"""Code that a policy's own rules, or a decision, forbid a change to add."""

from collections.abc import Iterator
from typing import NamedTuple

from gitverdict.checks.findings import Finding
from gitverdict.checks.inputs import CheckInput
from gitverdict.checks.patterns import BadPattern, CodePattern, UnknownLanguage, read_pattern
from gitverdict.checks.report import CheckReport
from gitverdict.checks.run import read_change
from gitverdict.decisions.binding import Binding
from gitverdict.errors import VerdictError
from gitverdict.gates.catalog import ALL_RULES
from gitverdict.policy.gate import is_plain_name
from gitverdict.policy.own_rules import OwnRule
from gitverdict.policy.policy import Scope

_FORBIDDEN_CODE = "decision-forbidden-code"


class Ban(NamedTuple):
    pattern: CodePattern
    paths: tuple[str, ...]
    finding: Finding  # without its place


def bans_of_rule(rule: OwnRule) -> Iterator[Ban]:
    if rule.name in ALL_RULES or not is_plain_name(rule.name) or rule.name != rule.name.lower():
        raise rule.error("needs a name of its own, in lower-case letters, digits, '.', '_' and '-'")
    for at, text in enumerate(rule.patterns):
        try:
            pattern = read_pattern(rule.language, text)
        except UnknownLanguage as error:
            raise rule.error(f"cannot run: {error}", "language") from None
        except BadPattern as error:
            raise rule.error(f"has the bad pattern {text[:80]}: {error}", "pattern", at) from None
        problem = rule.message or f"this matches {text}"
        fix = f"write it another way; to read the rule: git agent-verdict rules {rule.name}"
        yield Ban(pattern, rule.paths, Finding(rule.severity, "", 0, "", problem, rule.name, fix))


def bans_of_decision(decision: Binding) -> Iterator[Ban]:
    for spec in decision.forbid_code:
        language, _, text = spec.partition(":")
        try:
            pattern = read_pattern(language, text)
        except BadPattern as error:
            raise VerdictError(
                f"decision {decision.id} forbids code by the bad pattern {spec[:80]}: {error}",
                f'git verdict record "what is decided" --supersedes {decision.id} --forbid-code LANGUAGE:PATTERN',
            ) from None
        problem = f"decision {decision.id} forbids this code: {decision.summary}"
        fix = f"write it another way; to read why: git verdict show {decision.id}"
        yield Ban(pattern, (), Finding("major", "", 0, "", problem, _FORBIDDEN_CODE, fix))


def check_bans(scope: Scope, change: CheckInput, bans: list[Ban]) -> CheckReport:
    context = read_change((), change)
    for ban in bans:
        covered = {file.path for file in scope.change.matching(ban.paths, scope.files)}
        for edit in (edit for edit in context.edits if edit.path in covered and edit.new.exists):
            for line in ban.pattern.added_at(edit):
                found = ban.finding
                context.report.add(
                    Finding(found.severity, edit.path, line, edit.new.line(line), found.problem, found.rule, found.fix)
                )
    return context.report.finish()
