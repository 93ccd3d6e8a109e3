"""Over random policy edits, moves across the gates' edges and merges, no line that a gate never saw verifies.

Every line is a made-up token of its own. So the real secrets check names each line that it is shown, and so does the
real prompt for a model. The oracle knows only which lines those were, and which lines a tree holds within a gate.
"""

import itertools
import os
import random
from hashlib import sha256

import pytest

from gitverdict.attest.proposal import propose
from gitverdict.change.source import staged
from gitverdict.gates.check import run_check_gate
from gitverdict.gates.model.patches import whole_change
from gitverdict.gates.model.shown_files import shown_files
from gitverdict.proof.statuses import Allowances
from gitverdict.proof.verify import verify
from tests.support.gate import computed_trailers

# Each gate's keys, and which paths it covers.
GATES = {
    "source": ("check = secrets\npath = src/*", lambda path: path.startswith("src/")),
    "python": ("rule = plain\npath = *.py", lambda path: path.endswith(".py")),
    "all": ("check = secrets", lambda path: not path.startswith("plans/")),
}
PATHS = ["src/a.py", "src/b.txt", "lib/c.py", "draft.txt", "plans/a/todo.md", "src/d.py", "notes.txt"]
BRANCHES = ["main", "one", "two"]
HISTORIES = int(os.environ.get("GITVERDICT_TEST_HISTORIES", "8"))


class History:
    def __init__(self, sandbox, seed):
        self.box, self.random = sandbox, random.Random(seed)
        self.lines = (f"ghp_{sha256(str(number).encode()).hexdigest()[:36]}\n" for number in itertools.count())
        self.seen = {name: set() for name in GATES}
        self.accepted = 0
        self.set_policy({self.random.choice(["source", "python"])}, {path: self.text(8) for path in PATHS[:5]})
        for name in BRANCHES[1:]:
            sandbox.git("branch", name)
        self.set_policy(self.gates("HEAD") | {self.random.choice(list(GATES))})
        sandbox.git("switch", "-q", "one")

    def text(self, count):
        return "".join(itertools.islice(self.lines, count))

    def files(self, tree):
        found = {}
        for line in self.box.git("grep", "ghp_", tree, code=None).splitlines():
            _, path, text = line.split(":", 2)
            found.setdefault(path, []).append(text)
        return found

    def gates(self, commit):
        return {name for name in GATES if f'"{name}"' in self.box.git("show", f"{commit}:.gitverdict")}

    def set_policy(self, names, files=None):
        sections = (
            f'[gate "{name}"]\n{GATES[name][0]}\n\n\n' if name in names else f"# {name}\n\n\n" for name in GATES
        )
        remark = f"# {self.random.random()}\n"
        self.box.commit({".gitverdict": "[policy]\nversion = 1\n" + "#\n".join(sections) + remark, **(files or {})})

    def commit(self):
        """Usually after a review, which passes whatever it is shown."""
        repo = self.box.repo
        proposal = propose(repo, staged(repo))
        change, trailers = proposal.change, ""
        if self.random.random() < 0.95:
            files, trailers = self.files(change.tree), computed_trailers(self.box)
            for scope in proposal.policy.scopes(change):
                self.seen[scope.gate.name] |= self.shown(scope, files)
        self.box.git("commit", "-qn", "--allow-empty", "-m", "Change", "-m", trailers)

    def shown(self, scope, files):
        if scope.gate.kind == "check":
            return {files[each.path][each.line - 1] for each in run_check_gate(scope).findings}
        parts = whole_change(shown_files(scope.change, scope.files, frozenset()), 10**6)
        # The prompt masks each token, so a line is known by its place.
        lines = set()
        for piece in (piece for part in parts for piece in part.pieces):
            for hunk in piece.text.split("\n@@ ")[1:]:
                start, count = map(int, hunk.split()[1][1:].split(","))
                lines.update(files.get(piece.path, [])[start - 1 : start - 1 + count])
        return lines

    def read(self, path):
        return (self.box.path / path).read_text() if (self.box.path / path).exists() else ""

    def write(self):
        path = self.random.choice(PATHS)
        self.box.stage({path: self.read(path) + self.text(2)})
        self.commit()

    def move(self):
        source, target = self.random.sample(PATHS, 2)
        if text := self.read(source):
            self.box.stage({source: None, target: self.read(target) + text})
            self.commit()

    def edit_policy(self):
        names = self.gates("HEAD")
        self.set_policy(self.random.choice([names, names, names ^ {self.random.choice(list(GATES))}]))

    def switch(self):
        self.box.git("switch", "-q", self.random.choice(BRANCHES))

    def merge(self):
        self.box.run("git", "merge", "--no-ff", "--no-commit", "-X", "theirs", self.random.choice(BRANCHES), code=None)
        if self.box.git("ls-files", "--unmerged"):
            self.box.git("merge", "--abort")
        elif (self.box.path / ".git/MERGE_HEAD").exists():
            self.commit()

    def check(self, base, tip):
        """Whatever the range adds within a gate that the base has, and the range did not give up, that gate saw."""
        repo = self.box.repo
        judged = list(verify(repo, repo.resolve(base), repo.resolve(tip), Allowances(policy_changes=True)))
        if not judged or not all(each.passes for each in judged):
            return
        self.accepted += 1
        edits = [each.commit for each in judged if each.status == "policy"]
        dropped = {
            name for edit in edits for parent in edit.parents for name in self.gates(parent) - self.gates(edit.id)
        }
        own = {each.commit.id for each in judged}
        forks = [self.files(parent) for parent in {parent for each in judged for parent in each.commit.parents} - own]
        for name in self.gates(base) - dropped:

            def within(files, name=name):
                return {line for path, lines in files.items() if GATES[name][1](path) for line in lines}

            assert within(self.files(tip)).difference(*map(within, forks)) <= self.seen[name], (name, base, tip)


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_no_line_that_a_gate_never_saw_verifies(sandbox, seed):
    history = History(sandbox, seed)
    steps = [history.write, history.move, history.edit_policy, history.switch, history.merge]
    for step in [history.edit_policy] * (seed % 2) + history.random.choices(steps, [3, 4, 2, 3, 3], k=24):
        step()
        if step not in (history.switch, history.edit_policy):
            for base in ("HEAD^" if sandbox.repo.resolve("HEAD^") else "HEAD", *BRANCHES):
                history.check(base, "HEAD")
    assert history.accepted
