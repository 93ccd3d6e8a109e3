import json
import sys

import pytest

from gitverdict.decisions import binding, health
from gitverdict.decisions.refs import DECISION_NOTES
from gitverdict.errors import VerdictError
from gitverdict.git.notes import Notes
from gitverdict.git.trees import with_files
from tests.support.decisions import record, show, statuses


def forbidden(sandbox):
    return {each.id: each.forbid for each in binding.in_force(sandbox.repo)}


def test_with_no_decisions_a_review_pays_one_git_call_and_few_imports(sandbox, tmp_path):
    program = (
        "import sys; from gitverdict.decisions.binding import Repo, bearing_on;"
        "assert bearing_on(Repo(), 'anything') == []; print(*sys.modules)"
    )
    loaded = sandbox.run(sys.executable, "-c", program, env={"GIT_TRACE": str(tmp_path / "trace")}).out.split()
    ours = {name.removeprefix("gitverdict.decisions.") for name in loaded if name.startswith("gitverdict.decisions.")}
    assert ours == {"binding", "refs"} and "dataclasses" not in loaded
    assert (tmp_path / "trace").read_text().count("built-in: git") == 1


def test_a_decision_binds_until_it_is_superseded_or_abandoned(sandbox, tmp_path):
    sandbox.commit({"a": "1"})
    old = record(sandbox, "No vendoring", "--forbid", "vendor/", "--exclude", "Copied code")
    (held,) = binding.in_force(sandbox.repo)
    assert (held.id, held.summary, held.forbid) == (old, "No vendoring", ("vendor/",))
    assert "Excluded: Copied code" in held.brief

    new = record(sandbox, "Vendor only zlib", "--supersedes", old[:6])
    without_notes = sandbox.clone(tmp_path / "clone")
    assert list(forbidden(sandbox)) == list(forbidden(without_notes)) == [new]
    assert statuses(without_notes)[old] == "superseded" and show(sandbox, old)["superseded_by"] == [new]
    with pytest.raises(VerdictError, match=f"superseded by {new}"):
        binding.require_in_force(sandbox.repo, old)
    assert f"--supersedes {new}" in sandbox.verdict("record", "Third", "--supersedes", old, code=2).err

    steps = [("completed", "completed"), ("Abandoned", "abandoned"), ("open", "decided"), ("went badly", "closed")]
    for outcome, status in steps:
        sandbox.verdict("close", new, "--outcome", outcome)
        assert statuses(sandbox)[new] == status
        assert (new in forbidden(sandbox)) == (status != "abandoned")


def test_an_id_is_any_unique_prefix(sandbox):
    made = record(sandbox)
    for name in (made[:1], made.upper(), f"verdict/{made}"):
        assert binding.require_in_force(sandbox.repo, name).id == made
    sandbox.git("update-ref", f"refs/tags/verdict/{made[:11]}{'10'[made[11] == '1']}", f"verdict/{made}")
    for name, complaint in [(made[:4], "ambiguous"), ("", "no decision"), ("zz", "no decision")]:
        assert complaint in sandbox.verdict("show", name, code=2).err


def test_bearing_on_gives_all_that_fit_and_otherwise_the_related(sandbox):
    ids = [record(sandbox, summary) for summary in ("Reject Redis queues", "Indent with tabs", "Bill monthly")]
    found = [each.id for each in binding.bearing_on(sandbox.repo, "import redis")]
    assert found[0] == ids[0] and sorted(found) == sorted(ids)
    assert [each.id for each in binding.bearing_on(sandbox.repo, "monthly bills", limit=1)] == [ids[2]]


def test_stage_tick_ticks_the_work_tree_and_the_index(sandbox):
    made = record(sandbox, "Port", "--task", "Schema", "--task", "Queries")
    for name in ("1.2", "queries"):
        assert binding.stage_tick(sandbox.repo, made, name) == "1.2"
    assert "+- [x] 1.2 Queries" in sandbox.git("diff", "--cached") and sandbox.git("diff") == ""
    with pytest.raises(VerdictError, match="not in the plan"):
        binding.stage_tick(sandbox.repo, made, "7.7")


def damage(sandbox, made, how):
    tag, tree = f"verdict/{made}", sandbox.git("rev-parse", f"verdict/{made}^{{tree}}")
    message = sandbox.git("for-each-ref", "--format=%(contents)", f"refs/tags/{tag}")
    edited = sandbox.git("show", f"{tag}:decision.json").replace('"vendor/"', "").encode()
    commands = {
        "flattened": ["-f", tag, tree],
        "moved": ["-fam", message, tag, "HEAD"],
        "edited": ["-fam", message, tag, with_files(sandbox.repo, tree, {"decision.json": edited})],
        "reworded": ["-fam", message.replace("No vendoring", "Vendor freely"), tag, tree],
        "retagged": ["-fam", message, tag, tree],
        "deleted": ["-d", tag],
    }
    sandbox.git("tag", *commands[how], env={"GIT_COMMITTER_NAME": "Someone Else"})


@pytest.mark.parametrize(
    ("how", "word"),
    [
        ("flattened", "flattened"),
        ("moved", "moved"),
        ("edited", "rewritten"),
        ("reworded", "rewritten"),
        ("retagged", "rewritten"),
        ("deleted", "missing"),
    ],
)
def test_a_damaged_tag_is_reported_still_binds_and_is_repaired_as_told(sandbox, how, word):
    made = record(sandbox, "No vendoring", "--forbid", "vendor/", "--task", "Remove it")
    assert health.problems(sandbox.repo) == []
    damage(sandbox, made, how)
    state = show(sandbox, made, code=1)
    (problem,) = health.problems(sandbox.repo)
    assert word in problem.cause and state["problems"] == [{"cause": problem.cause, "next": problem.next_step}]
    assert state["summary"] == "No vendoring" and forbidden(sandbox) == {made: ("vendor/",)}
    sandbox.run(*problem.next_step.removeprefix("restore it with ").partition(";")[0].split())
    assert health.problems(sandbox.repo) == []


def test_a_tag_flattened_by_a_checkout_names_the_fetch_that_repairs_it(sandbox, tmp_path):
    made = record(sandbox, "No vendoring", "--task", "Remove it")
    clone = sandbox.clone(tmp_path / "clone")
    damage(clone, made, "flattened")
    assert "damaged" in clone.verdict("list").err
    advice = clone.verdict("show", made, code=1).err
    clone.run(*advice[advice.index("git fetch") :].partition(";")[0].split())
    assert not show(clone, made)["damaged"]


def test_with_its_content_collected_a_decision_binds_from_the_log_or_stops_the_gate(sandbox, tmp_path):
    sandbox.commit({"a": "1"})
    made = record(sandbox, "No vendoring", "--forbid", "vendor/")
    damage(sandbox, made, "edited")
    sandbox.git("gc", "-q", "--prune=now")
    assert forbidden(sandbox) == {made: ("vendor/",)}

    clone = sandbox.clone(tmp_path / "clone")
    with pytest.raises(VerdictError, match="moved or rewritten"):
        binding.in_force(clone.repo)
    assert clone.verdict("list", "--json").json()[0]["damaged"]
    clone.verdict("close", made, "--outcome", "abandoned")
    assert (forbidden(clone), health.problems(clone.repo)) == ({}, [])


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"version": 2}, "upgrade gitverdict"),
        ({"scope": []}, "wrong type"),
        ({"forbid": [7]}, "wrong type"),
        ({"timestamp": "2026-13-45T00:00:00.000000Z"}, "cannot be read"),
    ],
)
def test_a_document_that_someone_else_made_up_is_a_clear_error(sandbox, change, complaint):
    fields = json.loads(sandbox.git("show", f"verdict/{record(sandbox)}:decision.json"))
    tree = with_files(sandbox.repo, None, {"decision.json": json.dumps(fields | change).encode()})
    sandbox.git("tag", "-am", "\x1b[2J", f"verdict/{tree[:12]}", tree)
    sandbox.git("tag", "verdict/v1", tree)
    assert complaint in sandbox.verdict("show", tree[:12], code=2).err
    assert len(sandbox.verdict("list").out.splitlines()) == 2
    assert [complaint in str(problem) for problem in health.problems(sandbox.repo)] == [True]
    assert len(sandbox.verdict("export", "--json", code=1).json()["files"]) == 1


def test_a_tag_message_cannot_supersede_a_decision(sandbox):
    kept, other = record(sandbox, "Kept"), record(sandbox, "Other")
    message = sandbox.git("for-each-ref", "--format=%(contents)", f"refs/tags/verdict/{other}")
    sandbox.git("tag", "-fam", f"{message}\nSupersedes: {kept}", f"verdict/{other}", f"verdict/{other}^{{tree}}")
    assert kept in forbidden(sandbox) and statuses(sandbox)[kept] == "decided"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [(b"{oops", "damaged"), (b'{"outcome": "abandoned"}', "damaged"), (b'{"version": 9}', "upgrade gitverdict")],
)
def test_an_unreadable_event_is_reported_and_ends_nothing(sandbox, line, complaint):
    made = record(sandbox)
    Notes(sandbox.repo, DECISION_NOTES).append({f"closed/{made[:2]}/{made}.jsonl": [line]}, "Damage")
    assert made in forbidden(sandbox)
    assert complaint in sandbox.verdict("show", made, code=1).err
    assert [complaint in str(problem) for problem in health.problems(sandbox.repo)] == [True]


def test_a_damaged_line_does_not_hide_a_newer_version(sandbox):
    Notes(sandbox.repo, DECISION_NOTES).append({"context.jsonl": [b'{"version": 9}', b"{oops", b"[]"]}, "Damage")
    assert "upgrade gitverdict" in sandbox.verdict("context", "show", code=2).err
