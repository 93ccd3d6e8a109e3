"""One gate's look at one change: the runs that it makes, and what it has found."""

import shlex
import time
from functools import cached_property

from gitverdict.checks.findings import Finding
from gitverdict.checks.report import Excused
from gitverdict.errors import VerdictError
from gitverdict.gates.evidence import known_runs
from gitverdict.gates.evidence.junit import Case, Outcomes
from gitverdict.gates.evidence.mixing import Sides
from gitverdict.gates.evidence.runs import Run, run_tests
from gitverdict.gates.evidence.sources import Sources
from gitverdict.gates.evidence.wording import shown
from gitverdict.gates.interface import Review
from gitverdict.gates.snapshot import Snapshot, TimedOut
from gitverdict.policy.policy import Scope

CHANGE, BASE, OLD_TESTS, NEW_TESTS = "the change", "the base", "new code, old tests", "old code, new tests"
MOST_STORED = 100
# A test that proves the fix of an endless loop never ends without it.
_PATIENCE, _LEAST_PATIENCE_SECONDS = 10, 60


class Inquiry:
    def __init__(self, review: Review, scope: Scope, snapshot: Snapshot) -> None:
        self.review, self._scope, self._snapshot = review, scope, snapshot
        self.gate, self.change = scope.gate, scope.change
        self._runs, self._patience = 0, 0.0
        self.findings: list[Finding] = []
        self.unchecked: list[str] = []
        self.excused: list[Excused] = []
        self.proved_by: list[str] = []

    @cached_property
    def sides(self) -> Sides:
        return Sides(self.change, self.gate.values("tests"))

    @cached_property
    def sources(self) -> Sources:
        return Sources(self._scope, self.sides.test_paths)

    def tree_of(self, what: str) -> str:
        if what in (CHANGE, BASE):
            return self.change.tree if what == CHANGE else self.change.base
        return self.sides.new_code_old_tests if what == OLD_TESTS else self.sides.old_code_new_tests

    def run(self, what: str, *, log: str | None = None, seconds: float | None = None, again: bool = False) -> Run:
        """Only the first run stops at a command that fails. In the others, a failure is an answer."""
        self._runs += 1
        self.review.progress(f"{self.gate.name}: run {self._runs}: {what}{', again' * again}")
        tree, is_first = self.tree_of(what), self._runs == 1
        terms = (self.change.commit.parents, seconds or self.review.seconds, log)
        started = time.monotonic()
        run = run_tests(self._snapshot, self.gate, tree, *terms, goes_on=not is_first)
        if is_first:
            patience = max(_PATIENCE * (time.monotonic() - started), _LEAST_PATIENCE_SECONDS)
            self._patience = min(self.review.seconds, patience)
        if run.flaw and run.failure and run.failure.label == "resource" and not is_first:
            cause = "\n".join([f"the run of {what} ran out of something on this machine", *run.failure.evidence])
            raise VerdictError(cause, "free some space or memory, then: git agent-verdict attest")
        if run.outcomes and (what == BASE or (is_first and not run.failure)):
            known_runs.keep(self.change.repo, self.gate, tree, run.outcomes)
        return run

    @cached_property
    def known_base(self) -> Outcomes | None:
        """Anyone could have written what is kept, so a signer does not use it."""
        is_signed = self.gate.name in self.review.signed
        return None if is_signed else known_runs.recall(self.change.repo, self.gate, self.change.base)

    @cached_property
    def base(self) -> Outcomes:
        """Empty if it does not run: that must not stop the change that mends it."""
        if not self.known_base:
            if (run := self.run(BASE)).flaw:
                self.unchecked.append(f"the tests that were there before: on the base, {run.flaw}")
            self.known_base = run.outcomes
        return self.known_base

    @cached_property
    def new_tests(self) -> Run | None:
        """Against the old code. None if that is not asked for, could show nothing, or does not end."""
        if "new-tests" not in self.gate.evidence or self.tree_of(NEW_TESTS) == self.change.base:
            return None
        if not (self.sources.writes_tests and self.sources.changes_behaviour):
            return None
        try:
            run = self.run(NEW_TESTS, seconds=self._patience)
        except TimedOut:
            self.unchecked.append(f"which tests prove the change: without it, they run past {self._patience:.0f} s")
            return None
        if not run.failure:
            run.require_report(self.gate)
        return run

    def command_for(self, what: str, case: Case | None = None) -> str:
        """Given no tree, it takes the index, and so also shows whether a fix has worked."""
        own = self.change.commit.id or (self.change.tree if self.review.commits else "")
        code, tests = (self.change.base if what == side else own for side in (NEW_TESTS, OLD_TESTS))
        words = ["git", "agent-verdict", "rerun", *self.review.policy_flags, "--gate", self.gate.name]
        words += [word for flag, tree in (("--code", code), ("--tests", tests)) if tree for word in (flag, tree[:12])]
        name = case.family.name if case else ""
        is_typable = name and name.isprintable() and name == " ".join(shown(name).split())
        return shlex.join([*words, *(["--test", name] if is_typable else [])])
