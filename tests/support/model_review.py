"""A model gate's review of the index, with a scripted backend in this process."""

import json
import re

from gitverdict.change import source
from gitverdict.change.change import read_change
from gitverdict.gates.model.assignment import Assignment, Earlier
from gitverdict.gates.model.change_review import review_change
from gitverdict.gates.model.criteria import Criteria
from gitverdict.git.diffs import ABSENT, PathDiff, entries_at
from gitverdict.models.answers import read_answer
from gitverdict.models.interface import Answer, Usage
from gitverdict.policy.gate import Gate
from gitverdict.policy.policy import Policy, Scope
from tests.support.fake_model import finding

CRITERIA = Criteria("standards", rules=("no bugs",))


def verdict(*findings, **more):
    return {"complete": True, "findings": list(findings), **more}


def objecting_to(quote, **details):
    """A reviewer with no memory, which reports `quote` whenever it sees it added."""
    return lambda request: verdict(*[finding(quote, **details)] * (f"+{quote}" in request.prompt))


def section(prompt, name):
    match = re.search(rf'^<{name} (mark="\w+")>\n(.*)^</{name} \1>$', prompt, re.DOTALL | re.MULTILINE)
    return match[2] if match else ""


class Scripted:
    """Gives its answers in turn, and the last from then on. Each is JSON, text, an error or a function."""

    def __init__(self, *answers, name="anthropic"):
        self.name = name
        self.answers = list(answers) or [verdict()]
        self.requests = []

    def ask(self, request):
        self.requests.append(request)
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        answer = answer(request) if callable(answer) else answer
        if isinstance(answer, Exception):
            raise answer
        text = answer if isinstance(answer, str) else json.dumps(answer)
        return Answer(read_answer(text, request), "model-1", Usage(10, 2, 0, 1))

    @property
    def prompt(self):
        (request,) = self.requests
        return request.prompt


def staged(sandbox, criteria=CRITERIA, conflicted=(), whole_tree=False, **details):
    repo = sandbox.repo
    pending = source.staged(repo)
    change = read_change(repo, (pending.whole_tree() if whole_tree else pending).commit)
    gate = Gate("standards", [("rule", "no bugs"), *(("path", path) for path in criteria.pathspecs)])
    policy = Policy([gate])
    files = {file.path: file for file in policy.covered(gate, change)}
    for path in conflicted:
        mode, blob = entries_at(repo, change.tree, [path]).get(path, (ABSENT, "0" * 40))
        files.setdefault(path, PathDiff(path, mode, mode, blob, blob)).stages = {"2": (mode, blob)}
    return Assignment(criteria, Scope(policy, gate, change, list(files.values())), **details)


def review(sandbox, backend, criteria=CRITERIA, **details):
    return review_change(backend, staged(sandbox, criteria, **details))


def shown_prompt(sandbox, criteria=CRITERIA, **details):
    backend = Scripted()
    review(sandbox, backend, criteria, **details)
    return backend.prompt


def finished_round(sandbox, backend, criteria=CRITERIA, earlier=None):
    assignment = staged(sandbox, criteria, earlier=earlier)
    return Earlier(
        assignment.scope.change.base, assignment.scope.change.tree, review_change(backend, assignment).findings
    )


def numbered(count, name="value"):
    return "".join(f"{name}_{number} = {number}\n" for number in range(1, count + 1))
