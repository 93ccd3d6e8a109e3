"""Later rounds see less, and must lose nothing by it."""

from dataclasses import replace

import pytest

from gitverdict.checks.findings import tally
from gitverdict.gates.model.shown_files import UNSHOWN
from tests.support.fake_model import finding
from tests.support.model_review import (
    CRITERIA,
    Scripted,
    finished_round,
    numbered,
    objecting_to,
    review,
    section,
    shown_prompt,
    verdict,
)

BUG = "share = total / 0"
BUGGY = numbered(250) + BUG + "\n" + numbered(249, "other")
FIXED = BUGGY.replace(BUG, "share = total / count")
EDITED_ELSEWHERE = "# a comment\n" + BUGGY


@pytest.fixture
def blocked(sandbox):
    sandbox.stage({"app.py": BUGGY})
    return finished_round(sandbox, Scripted(objecting_to(BUG)))


def places(result):
    return [(found.severity, found.path, found.line) for found in result.findings]


def test_a_one_line_fix_sends_a_small_share_under_the_same_instructions(sandbox):
    backend = Scripted(objecting_to(BUG))
    sandbox.stage({"app.py": BUGGY})
    earlier = finished_round(sandbox, backend)
    sandbox.stage({"app.py": FIXED})
    assert review(sandbox, backend, earlier=earlier).findings == ()
    first, second = backend.requests
    assert len(second.prompt) < len(first.prompt) / 4 and second.system == first.system
    assert f"-{BUG}\n+share = total / count\n" in section(second.prompt, "since-last-round")
    assert f"1. MAJOR app.py:251 `{BUG}`" in section(second.prompt, "earlier-findings")


@pytest.mark.parametrize(
    "answer", [objecting_to(BUG), verdict(fixed=[]), verdict(fixed=[7]), verdict(finding(BUG, "minor"), fixed=[])]
)
def test_a_major_on_an_untouched_line_stays_at_its_new_place(sandbox, blocked, answer):
    sandbox.stage({"app.py": EDITED_ELSEWHERE})
    backend = Scripted(answer)
    assert places(review(sandbox, backend, earlier=blocked)) == [("major", "app.py", 252)]
    assert f"+{BUG}\n" in section(backend.prompt, "seen-before")


def test_the_reviewer_may_call_it_fixed_by_an_edit_elsewhere(sandbox, blocked):
    sandbox.stage({"app.py": EDITED_ELSEWHERE})
    backend = Scripted(verdict(fixed=[1]))
    assert review(sandbox, backend, earlier=blocked).findings == ()
    assert len(backend.requests) == 1


@pytest.mark.parametrize(
    ("content", "silence"), [(EDITED_ELSEWHERE, verdict()), (BUGGY.replace(BUG, "part = total / 0"), verdict(fixed=[]))]
)
def test_silence_about_a_major_brings_a_look_at_the_whole_change(sandbox, blocked, content, silence):
    sandbox.stage({"app.py": content})
    backend = Scripted(silence, verdict(finding("total / 0")))
    assert tally(review(sandbox, backend, earlier=blocked).findings) == (1, 0, 0)
    assert "+other_249 = 249" in section(backend.requests[1].prompt, "change")
    assert review(sandbox, Scripted(silence), earlier=blocked).findings == ()


@pytest.mark.parametrize(
    "files",
    [
        {"app.py": None, "moved.py": BUGGY},
        {"app.py": BUGGY.replace(BUG, "import moved"), "moved.py": BUG + "\n"},
    ],
)
def test_moving_the_line_does_not_fix_it(sandbox, blocked, files):
    sandbox.stage(files)
    (found,) = review(sandbox, Scripted(verdict(fixed=[])), earlier=blocked).findings
    assert (found.severity, found.path) == ("major", "moved.py")


def test_a_fix_that_keeps_the_quoted_words_needs_no_second_look(sandbox, blocked):
    sandbox.stage({"app.py": BUGGY.replace(BUG, BUG + ".5")})
    backend = Scripted()
    assert review(sandbox, backend, earlier=blocked).findings == ()
    assert len(backend.requests) == 1


def test_repeating_one_of_two_alike_findings_keeps_both(sandbox):
    sandbox.stage({"app.py": f"{BUG}\nx\n{BUG}\n"})
    earlier = finished_round(sandbox, Scripted(verdict(finding(BUG, line=1), finding(BUG, line=3))))
    sandbox.stage({"more.py": "y\n"})
    result = review(sandbox, Scripted(verdict(finding(BUG, line=3), fixed=[])), earlier=earlier)
    assert sorted(places(result)) == [("major", "app.py", 1), ("major", "app.py", 3)]


@pytest.mark.parametrize(
    "first",
    [finding("", path="", line=0), finding("", line=0), finding("invented()"), finding("kept()", path="old.py")],
)
def test_a_major_with_no_line_in_the_change_stays_until_called_fixed(sandbox, first):
    sandbox.commit({"old.py": "kept()\n"})
    sandbox.stage({"app.py": BUGGY})
    earlier = finished_round(sandbox, Scripted(verdict(first)))
    sandbox.stage({"app.py": FIXED})
    assert tally(review(sandbox, Scripted(verdict(fixed=[])), earlier=earlier).findings) == (1, 0, 0)
    assert review(sandbox, Scripted(verdict(fixed=[1])), earlier=earlier).findings == ()


def test_a_removed_line_that_is_still_removed_is_shown_again(sandbox):
    sandbox.commit({"app.py": "check(user)\n" + numbered(99)})
    sandbox.stage({"app.py": numbered(99)})
    earlier = finished_round(sandbox, Scripted(verdict(finding("check(user)"))))
    sandbox.stage({"app.py": numbered(100)})
    backend = Scripted(verdict(fixed=[]))
    assert tally(review(sandbox, backend, earlier=earlier).findings) == (1, 0, 0)
    assert "-check(user)\n" in section(backend.prompt, "seen-before")
    sandbox.stage({"app.py": "check(user)\n" + numbered(100)})
    backend = Scripted()
    assert (review(sandbox, backend, earlier=earlier).findings, len(backend.requests)) == ((), 1)


def test_a_finding_on_a_files_mode_is_shown_again_after_an_edit_to_its_text(sandbox):
    sandbox.stage({"app.py": BUGGY})
    earlier = finished_round(sandbox, Scripted(verdict(finding("new file mode 100644"))))
    sandbox.stage({"app.py": FIXED})
    backend = Scripted(verdict(fixed=[]))
    assert tally(review(sandbox, backend, earlier=earlier).findings) == (1, 0, 0)
    assert "new file mode 100644" in section(backend.prompt, "seen-before")


def test_an_invented_quote_does_not_become_real_by_being_repeated(sandbox):
    sandbox.stage({"app.py": BUGGY})
    earlier = finished_round(sandbox, Scripted(verdict(finding("invented()"))))
    sandbox.stage({"app.py": FIXED})
    (found,) = review(sandbox, Scripted(verdict(finding("invented()"))), earlier=earlier).findings
    assert not found.quote_found


def test_dropping_most_of_a_large_change_shows_what_is_left(sandbox):
    sandbox.stage({"app.py": "x\n", "data.py": numbered(20_000)})
    earlier = finished_round(sandbox, Scripted())
    sandbox.stage({"data.py": None})
    assert section(shown_prompt(sandbox, earlier=earlier), "change").endswith("@@ -0,0 +1,1 @@\n+x\n")


def test_nothing_below_major_is_raised_on_lines_already_seen(sandbox, blocked):
    sandbox.stage({"app.py": FIXED})
    old_lines = [finding("value_9 = 9", "moderate"), finding("value_8 = 8", "minor"), finding("other_7 = 7")]
    backend = Scripted(verdict(*old_lines, finding("total / count", "minor"), fixed=[1]))
    assert places(review(sandbox, backend, earlier=blocked)) == [("major", "app.py", 258), ("minor", "app.py", 251)]


def test_lesser_findings_stay_across_rounds(sandbox):
    sandbox.stage({"app.py": BUGGY})
    lesser = [finding("value_9 = 9", "moderate"), finding("value_8 = 8", "minor")]
    earlier = finished_round(sandbox, Scripted(verdict(*lesser)))
    for answer in (verdict(fixed=[]), verdict(lesser[0])):
        sandbox.stage({"more.py": str(answer)})
        earlier = finished_round(sandbox, Scripted(answer), earlier=earlier)
        assert tally(earlier.findings) == (0, 1, 1)


def test_a_file_put_back_is_shown_and_one_outside_the_gate_is_not(sandbox):
    criteria = replace(CRITERIA, pathspecs=("*.py",))
    sandbox.commit({"guard.py": "pass\n", "notes.txt": "old\n"})
    sandbox.stage({"app.py": "run()\n", "guard.py": "check(user)\n", "notes.txt": "draft\n"})
    earlier = finished_round(sandbox, Scripted(), criteria)
    sandbox.stage({"guard.py": "pass\n", "notes.txt": "old\n"})
    prompt = shown_prompt(sandbox, criteria, earlier=earlier)
    assert "-check(user)\n+pass\n" in prompt and "draft" not in prompt


def test_a_binary_that_becomes_text_is_shown_whole_and_one_that_stays_is_still_named(sandbox):
    sandbox.stage({"app.py": BUGGY.encode() + b"\0" * 9_000, "logo.png": b"\0" * 50})
    earlier = finished_round(sandbox, Scripted())
    sandbox.stage({"app.py": BUGGY})
    result = review(sandbox, Scripted(objecting_to(BUG)), earlier=earlier)
    assert (tally(result.findings), result.unshown) == ((1, 0, 0), (f"logo.png: {UNSHOWN}",))


def test_another_base_means_a_full_review_that_keeps_what_still_applies(sandbox, blocked):
    sandbox.git("read-tree", "--empty")
    sandbox.commit({"unrelated.py": "x\n"})
    sandbox.stage({"app.py": BUGGY})
    backend = Scripted(verdict(finding("value_9 = 9", "minor"), fixed=[]))
    assert tally(review(sandbox, backend, earlier=blocked).findings) == (1, 0, 1)
    assert "+other_249 = 249" in section(backend.prompt, "change")
    sandbox.stage({"app.py": FIXED})
    assert "earlier-findings" not in shown_prompt(sandbox, earlier=blocked)


def test_a_pruned_earlier_tree_means_a_full_review(sandbox, blocked):
    sandbox.stage({"app.py": FIXED})
    sandbox.git("prune", "--expire=now")
    assert "+other_249 = 249" in section(shown_prompt(sandbox, earlier=blocked), "change")


def test_a_verdict_line_is_asked_about_the_whole_change_again(sandbox):
    criteria = replace(CRITERIA, template="{{marker}} {{shape}}")
    sandbox.stage({"app.py": BUGGY})
    earlier = finished_round(sandbox, Scripted("It divides by zero.\nVERDICT: major=1 moderate=0 minor=1"), criteria)
    sandbox.stage({"app.py": FIXED})
    backend = Scripted("Only a name is left.\nVERDICT: major=0 moderate=1 minor=0")
    assert tally(review(sandbox, backend, criteria, earlier=earlier).findings) == (0, 1, 0)
    assert "It divides by zero." in backend.prompt and "+other_249 = 249" in backend.prompt
