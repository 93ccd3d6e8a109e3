"""Lock files and generated files, line numbers, and what a dry run says of it all."""

import json

import pytest

from tests.support.answers import reviewed
from tests.support.branches import new_key, signed_policy, start, topic
from tests.support.fake_model import FakeModel
from tests.support.gate import MODEL, OFFLINE, edited, gate, hook
from tests.support.model_review import numbered, section, shown_prompt

MARKS = {".gitattributes": "* linguist-generated\napp.py -linguist-generated\n"}


@pytest.fixture
def model(sandbox, tmp_path):
    return FakeModel(tmp_path / "model").serve(sandbox)


def lock(version):
    entry = {"version": version, "integrity": "sha512-" + version * 30}
    return {"package-lock.json": json.dumps({"packages": {f"node_modules/p{n}": entry for n in range(900)}}, indent=1)}


def unshown(sandbox, *options):
    (planned,) = sandbox.agent_verdict("attest", "--dry-run", "--json", *options).json()["gates"]
    return [line.partition(":")[0] for line in planned["unshown"]]


def test_a_dry_run_foretells_the_calls_and_the_record_lists_what_was_not_shown(sandbox, model):
    gate(sandbox, OFFLINE + MODEL, MARKS | lock("1.0")).stage(edited(5) | lock("1.1") | {"api.py": "hidden = 1\n"})
    hook(sandbox, "pre-commit", "touch ran")
    refs = sandbox.git("for-each-ref")
    planned = sandbox.agent_verdict("attest", "--dry-run", "--intent", "Change the app", "--json").json()
    assert not (model.requests() or (sandbox.path / "ran").exists()) and sandbox.git("for-each-ref") == refs

    reviewed(sandbox, code=0)
    sent = [(each["purpose"], len(each["system"] + each["prompt"])) for each in model.requests()]
    assert [(each["purpose"], each["characters"]) for each in planned["calls"]] == sent
    prompt = model.requests("review")[0]["prompt"]
    assert "summary: Changed: p1 1.0 -> 1.1" in prompt and "b/api.py" in prompt
    assert "hidden" not in prompt and "sha512" not in prompt
    assert "style: no call: already reviewed" in sandbox.agent_verdict("attest", "--dry-run").out
    sandbox.agent_verdict("commit")
    shown = sandbox.agent_verdict("show").text
    assert "api.py: marked as generated" in shown and "package-lock.json: a lock file" in shown


def test_only_the_base_says_what_is_generated(sandbox, model):
    gate(sandbox, MODEL).write({".git/info/attributes": "* linguist-generated\n"})
    sandbox.stage(MARKS | {"api.py": "hidden = 1\n", "go.sum": "import os\n"})
    assert unshown(sandbox) == []
    sandbox.commit({})
    sandbox.stage({".gitattributes": "* linguist-generated\n", "api.py": "hidden = 2\n"})
    assert unshown(sandbox) == ["api.py"]

    sandbox.git("reset", "--hard")
    sandbox.stage({"new.py": "hidden = 3\n"})
    reviewed(sandbox, code=0)
    sandbox.git("reset", "--hard", "start")  # the same change, where nothing marks it
    sandbox.stage({"new.py": "hidden = 3\n"})
    reviewed(sandbox, code=0)
    assert ["+hidden = 3" in each["prompt"] for each in model.requests("review")] == [False, True]


def test_a_signer_takes_no_marks_from_a_branch_that_has_not_landed(sandbox, tmp_path):
    start(sandbox, signed_policy(new_key(tmp_path), gates=MODEL))
    topic(sandbox, name="lower")
    sandbox.commit(MARKS)
    topic(sandbox, on="lower")
    sandbox.commit({"api.py": "hidden = 1\n"})
    assert unshown(sandbox, "--branch") == unshown(sandbox, "--branch", "--onto", "lower") == []
    sandbox.git("branch", "-f", "main", "lower")
    assert unshown(sandbox, "--branch") == ["api.py"]


def test_a_file_that_leaves_a_generated_place_is_shown_whole(sandbox):
    sandbox.commit(MARKS | {"api.py": numbered(20)})
    sandbox.git("mv", "api.py", "app.py")
    assert "+value_20 = 20" in shown_prompt(sandbox, generated=frozenset(["api.py"]))


def test_line_numbers_stand_beside_a_diff_that_git_still_applies(sandbox):
    sandbox.commit({"app.py": numbered(200)})
    sandbox.stage({"app.py": numbered(200).replace("value_150 = 150\n", numbered(7, "new"))})
    prompt = shown_prompt(sandbox)
    assert section(prompt, "line-numbers") == "In app.py\nold 150: value_150 = 150\n150: new_1 = 1\n155: new_6 = 6\n"
    sandbox.git("apply", "--check", "--reverse", stdin=section(prompt, "change"))
