"""`rerun`: one run of a gate's tests, with the code of one tree and the tests of another."""

from typing import Any, NamedTuple

from gitverdict.change.change import change_between
from gitverdict.change.source import staged
from gitverdict.errors import VerdictError
from gitverdict.gates.evidence.junit import Case
from gitverdict.gates.evidence.mixing import Sides
from gitverdict.gates.evidence.runs import run_tests
from gitverdict.gates.evidence.wording import shown
from gitverdict.gates.snapshot import Failure, Snapshot
from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Policy
from gitverdict.system.watcher import scratch_folder


class Shown(NamedTuple):
    test: str
    outcome: str  # passed, failed or skipped
    message: str


class Rerun(NamedTuple):
    tests: list[Shown]
    failure: Failure | None

    def to_json(self) -> dict[str, Any]:
        failure = self.failure and {"command": self.failure.command, "evidence": self.failure.evidence}
        return {"tests": [each._asdict() for each in self.tests], "failure": failure}


def rerun(
    repo: Repo, policy: Policy, gate_name: str | None, trees: tuple[str | None, str | None], name: str, seconds: float
) -> Rerun:
    """`trees` name the code and the tests; None is the index. Only tests with `name` in theirs are listed."""
    gate, head = _gate(policy, gate_name), repo.resolve("HEAD")
    code, tests = (_tree(repo, revision) for revision in trees)
    tree = Sides(change_between(repo, tests, code), gate.values("tests")).new_code_old_tests
    with scratch_folder("gitverdict-run-") as scratch:
        run = run_tests(Snapshot(repo, scratch), gate, tree, [head] if head else [], seconds, None, goes_on=True)
    found = run.outcomes if run.failure else run.require_report(gate)

    def described(case: Case, outcome: str) -> Shown:
        return Shown(shown(str(case)), outcome, shown(found.messages.get(case, "")) if outcome != "passed" else "")

    kinds = {"failed": found.failed, "skipped": found.skipped, "passed": found.passed}
    cases = ((case, outcome) for outcome, each in kinds.items() for case in each.elements() if name in str(case))
    return Rerun([described(*each) for each in cases], run.failure)


def _gate(policy: Policy, name: str | None) -> Gate:
    gates = [gate for gate in policy.gates if gate.evidence]
    if not gates:
        raise VerdictError("the policy has no gate with `evidence`", "git verdict init --detect")
    named = [gate for gate in gates if name is None or gate.name.lower() == name.lower()]
    if len(named) != 1:
        cause = f"the gates with evidence are: {', '.join(gate.name for gate in gates)}"
        raise VerdictError(cause, f"git agent-verdict rerun --gate {gates[0].name}")
    return named[0]


def _tree(repo: Repo, revision: str | None) -> str:
    if revision is None:
        return staged(repo).tree
    if not (tree := repo.resolve(f"{revision}^{{tree}}")):
        raise VerdictError(f"'{revision}' names no commit or tree here", "git log --oneline")
    return tree
