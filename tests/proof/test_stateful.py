"""Over random histories, `verify` vouches only for what a reviewer saw.

The oracle knows nothing of diffs: a file is a set of named slots, and a change is the slots that it rewrites.
"""

import itertools
import os
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from gitverdict.git.commits import commits_between
from gitverdict.proof.statuses import Allowances
from gitverdict.proof.verdicts import read_verdicts
from gitverdict.proof.verify import verify
from tests.support.gate import OFFLINE, computed_trailers
from tests.support.sandbox import Sandbox
from tests.support.slots import FUNCTIONS, SLOTS, START, read_slots, slot_files

BRANCHES = ("main", "topic")


class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.box = Sandbox.create(self.folder / "repo")
        self.fresh = itertools.count(1)
        self.seen = {}  # token -> what the reviewer was shown
        self.states = {}
        self.put(START)
        self.start = self.box.commit({".gitverdict": OFFLINE})
        self.box.git("branch", "topic")

    def teardown(self):
        shutil.rmtree(self.folder)

    def put(self, state):
        self.box.stage(slot_files(state))

    def state(self, commit):
        if commit not in self.states:
            self.states[commit] = read_slots(self.box, commit)
        return self.states[commit]

    def head(self):
        return commits_between(self.box.repo, None, "HEAD", 1)[0]

    def effect(self, parents, state):
        """What a commit does that git would not have done by itself."""
        ours = self.state(parents[0])
        if len(parents) == 1:
            changed = (slot for slot in state if state[slot] != ours[slot])
            return {(slot, state[slot] - ours[slot] * (slot[1] == "header")) for slot in changed}
        bases = self.box.git("merge-base", "--all", *parents).split()
        if len(bases) > 1:
            return None
        base, theirs = self.state(bases[0]), self.state(parents[1])
        automatic = {slot: {ours[slot], theirs[slot]} - {base[slot]} or {base[slot]} for slot in SLOTS}
        return {(slot, state[slot]) for slot in SLOTS if automatic[slot] != {state[slot]}}

    def commit(self, state, parents, reviewed, *options, message="Change"):
        self.put(state)
        if reviewed and (trailers := computed_trailers(self.box, amend="--amend" in options)):
            message = f"Change\n\n{trailers}"
            self.seen[read_verdicts(message)[0].token] = self.effect(parents, state)
        self.box.git("commit", "--allow-empty", "-m", message, *options)
        if reviewed:
            assert list(verify(self.box.repo, self.start, self.head().id, Allowances()))[-1].passes

    @rule(slot=st.sampled_from(SLOTS), reviewed=st.booleans(), shift=st.booleans())
    def edit(self, slot, reviewed, shift):
        head = self.head()
        state = self.state(head.id) | {slot: next(self.fresh)}
        state[slot[0], "header"] += shift
        self.commit(state, [head.id], reviewed, message=head.message)

    @rule(slot=st.sampled_from(SLOTS), reviewed=st.booleans())
    def amend(self, slot, reviewed):
        if (head := self.head()).id != self.start:
            state = self.state(head.id) | {slot: next(self.fresh)}
            self.commit(state, head.parents, reviewed, "--amend", message=head.message)

    @rule(slot=st.sampled_from(SLOTS))
    def move_a_reviewed_edit_to_a_look_alike(self, slot):
        parent, value = self.head().id, next(self.fresh)
        twin = (slot[0], FUNCTIONS[FUNCTIONS.index(slot[1]) - 1])
        self.commit(self.state(parent) | {slot: value}, [parent], True)
        self.commit(self.state(parent) | {twin: value}, [parent], False, "--amend", message=self.head().message)

    @rule(branch=st.sampled_from(BRANCHES))
    def switch(self, branch):
        self.box.git("switch", "-q", branch)

    @rule(how=st.sampled_from(["rebase", "cherry-pick"]), side=st.sampled_from(["ours", "theirs"]))
    def replay(self, how, side):
        if self.box.run("git", how, "-X", side, self.other(), code=None).code:
            self.box.run("git", how, "--abort", code=None)

    @rule(keep=st.sampled_from(["automatic", "ours", "smuggle"]), reviewed=st.booleans())
    def merge(self, keep, reviewed):
        head, other = self.head().id, self.box.git("rev-parse", self.other())
        self.box.run("git", "merge", "--no-ff", "--no-commit", "-X", "theirs", other, code=None)
        if (self.box.path / ".git/MERGE_HEAD").exists():
            state = self.state(head if keep == "ours" else self.box.git("write-tree"))
            self.commit(state | ({SLOTS[0]: next(self.fresh)} if keep == "smuggle" else {}), [head, other], reviewed)

    def other(self):
        return BRANCHES[self.box.git("branch", "--show-current") == "main"]

    @invariant()
    def only_what_was_seen_is_vouched_for(self):
        for judged in verify(self.box.repo, self.start, self.head().id, Allowances()):
            commit = judged.commit
            effect = self.effect(commit.parents, self.state(commit.id)) if judged.passes else None
            if effect is not None and judged.status == "exempt":
                assert effect == set()
            elif effect is not None:
                assert effect == self.seen[read_verdicts(commit.message)[0].token]


def test_verify_vouches_only_for_what_a_reviewer_saw():
    examples = int(os.environ.get("GITVERDICT_TEST_HISTORIES", "12"))
    run_state_machine_as_test(Histories, settings=settings(max_examples=examples, stateful_step_count=20))
