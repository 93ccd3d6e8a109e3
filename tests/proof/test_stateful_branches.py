"""Over random pull requests, `verify` accepts what lands exactly if a reviewer saw it.

The oracle knows nothing of diffs: a file is a set of named slots, and a change is the slots that it rewrites.
"""

import itertools
import os
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from gitverdict.proof.statuses import Allowances
from gitverdict.proof.verify import verify
from tests.support.branches import BY_BRANCH, vouch
from tests.support.gate import OFFLINE
from tests.support.sandbox import Sandbox
from tests.support.slots import FUNCTIONS, SLOTS, START, read_slots, slot_files

topics = st.sampled_from(["one", "two"])
slots = st.sampled_from(SLOTS)
landings = st.sampled_from(["--squash", "--no-ff", "--ff", "rebase"])


class PullRequests(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.box = Sandbox.create(self.folder / "repo")
        self.fresh = itertools.count(1)
        self.start = self.box.commit({".gitverdict": BY_BRANCH + OFFLINE, **slot_files(START)})
        self.seen = []  # each reviewed change: the old and the new value of its slots
        self.vouched = {}  # by topic: the change that is still what was reviewed
        for name in ("one", "two"):
            self.box.git("branch", name)

    def teardown(self):
        shutil.rmtree(self.folder)

    def state(self, revision):
        return read_slots(self.box, revision)

    def change(self, old, new):
        before, after = self.state(old), self.state(new)
        return {slot: (before[slot], after[slot]) for slot in SLOTS if before[slot] != after[slot]}

    def fork(self, topic):
        return self.box.git("merge-base", "main", topic)

    def set(self, topic, values):
        self.box.git("switch", "-q", topic)
        self.box.commit(slot_files(self.state(topic) | values))

    def accepts(self, base, tip="main"):
        base, tip = self.box.git("rev-parse", base, tip).split()
        return all(each.passes for each in verify(self.box.repo, base, tip, Allowances()))

    def was_seen(self, old, new):
        """Whether reviewed changes lead from one state to the other. Each may find a part of itself made already."""
        goal, states = self.state(new), [self.state(old)]
        for state in states:
            for change in self.seen:
                if all(state[slot] in values for slot, values in change.items()):
                    after = state | {slot: values[1] for slot, values in change.items()}
                    states += [after] if after not in states else []
        return goal in states

    @rule(topic=topics, edited=st.lists(slots, min_size=1, max_size=3), reviewed=st.booleans())
    def work(self, topic, edited, reviewed):
        for slot in edited:
            self.set(topic, {slot: next(self.fresh)})
        if reviewed:
            self.review(topic)

    def review(self, topic):
        if change := self.change(self.fork(topic), topic):
            vouch(self.box, tip=topic)
            self.seen.append(change)
            self.vouched[topic] = change
            assert self.accepts("main", topic)

    @rule(topic=topics, own=slots, others=slots, how=landings, smuggled=st.none() | slots)
    def land_after_another(self, topic, own, others, how, smuggled):
        self.work(topic, [own], reviewed=True)
        self.box.git("branch", "-f", "another", "main")
        self.work("another", [others], reviewed=True)
        self.land("another", "--squash", None)
        self.land(topic, "--squash" if smuggled else how, smuggled)

    @rule(topic=topics, slot=slots)
    def move_an_edit_to_a_look_alike(self, topic, slot):
        twin = (slot[0], FUNCTIONS[FUNCTIONS.index(slot[1]) - 1])
        self.set(topic, {twin: self.state(topic)[slot], slot: self.state(self.fork(topic))[slot]})

    @rule(topic=topics)
    def drop_the_last_commit(self, topic):
        if self.box.git("rev-list", "-1", f"main..{topic}"):
            self.box.git("switch", "-q", "-C", topic, f"{topic}^")

    @rule(topic=topics, how=st.sampled_from(["merge", "rebase"]), reviewed=st.booleans())
    def update(self, topic, how, reviewed):
        self.box.git("switch", "-q", topic)
        if self.box.run("git", how, "-X", "theirs", "main", env={"GIT_EDITOR": "true"}, code=None).code:
            self.box.git(how, "--abort")
        if reviewed:
            self.review(topic)

    @rule(topic=topics, how=landings, smuggled=st.none() | slots)
    def land(self, topic, how, smuggled):
        """As a guarded main does: what is refused is taken back."""
        before, change = self.box.git("rev-parse", "main"), self.change(self.fork(topic), topic)
        is_reviewed = bool(change) and self.vouched.get(topic) == change
        self.box.git("switch", "-q", "--detach", topic if how == "rebase" else "main")
        words = ["rebase", "main"] if how == "rebase" else ["merge", "--no-edit", how, topic]
        if self.box.run("git", *words, code=None).code:
            self.box.git(*(["rebase", "--abort"] if how == "rebase" else ["reset", "--hard"]))
            return
        if how == "--squash":
            self.box.commit(slot_files(self.state(self.box.git("write-tree")) | ({smuggled: -1} if smuggled else {})))
        if self.accepts(before, "HEAD"):
            assert self.was_seen(before, "HEAD")
            self.box.git("switch", "-q", "-C", "main")
            self.box.git("branch", "-f", topic)
        else:
            assert not is_reviewed or (how == "--squash" and smuggled) or not self.change(before, "HEAD")

    @precondition(lambda self: self.seen)
    @invariant()
    def main_stays_accepted(self):
        assert self.accepts(self.start)


def test_a_pull_request_is_accepted_exactly_if_it_was_reviewed():
    examples = int(os.environ.get("GITVERDICT_TEST_HISTORIES", "6"))
    run_state_machine_as_test(PullRequests, settings=settings(max_examples=examples, stateful_step_count=10))
