import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitverdict.models.interface import Answer, ModelError, Usage
from gitverdict.models.programs.command import anchored
from gitverdict.models.schema import strict_schema
from tests.support.asking import GOOD, Opinion, backend, question
from tests.support.fake_model import FakeModel

ANSWER = f"echo '{json.dumps(GOOD)}'"
SCRIPT = f"#!/bin/sh\n{ANSWER}\n"


@pytest.fixture
def model(tmp_path):
    model = FakeModel(tmp_path / "model")
    model.answer("review", GOOD)
    return model


def test_the_command_gets_the_request_away_from_the_repository(model, sandbox, monkeypatch):
    monkeypatch.chdir(sandbox.path)
    monkeypatch.setenv("GIT_INDEX_FILE", str(sandbox.path / ".git" / "index"))
    answer = backend("command", command=model.command).ask(question(model="opus"))
    assert answer == Answer(Opinion(**GOOD), "command", Usage(calls=1))
    (seen,) = model.requests()
    assert "GIT_INDEX_FILE" not in seen.pop("env")
    assert not seen.pop("cwd").startswith(str(sandbox.path))
    assert seen == {
        "purpose": "review",
        "model": "opus",
        "system": "the standing instructions",
        "prompt": "the change",
        "schema": strict_schema(Opinion),
    }


def test_the_command_starts_in_the_snapshot(model, tmp_path):
    backend("command", command=model.command).ask(question(folder=str(tmp_path)))
    assert model.requests()[0]["cwd"] == str(tmp_path)


def test_an_invalid_answer_goes_back_with_what_is_wrong(model):
    model.answer("review", {"verdict": "fail"})
    model.answer("review", GOOD, when="notes: Field required")
    assert backend("command", command=model.command).ask(question()).usage.calls == 2
    assert '{"verdict": "fail"}' in model.requests()[1]["prompt"]


def test_an_answer_may_have_a_byte_order_mark_and_crlf_and_ignore_its_input():
    command = f"printf '\\357\\273\\277%s\\r\\n' '{json.dumps(GOOD)}'"
    assert backend("command", command=command).ask(question("x" * 1_000_000)).value == Opinion(**GOOD)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("true", "after 3 attempts.*empty"),
        (f"{ANSWER}; echo out of credit >&2; exit 3", "after 3 attempts.*exited with 3: out of credit"),
        ("no-such-reviewer", "no answer: .*127.*no-such-reviewer"),
        ('echo "refused $MY_TOKEN" >&2; exit 127', r"refused \[key\]"),
    ],
)
def test_a_failure_carries_the_commands_last_words(command, cause, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "very-" + "secret")
    with pytest.raises(ModelError, match=cause):
        backend("command", command=command).ask(question())


def test_a_key_never_reaches_an_answer(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "very-" + "secret")
    monkeypatch.setenv("DATABASE_PASSWORD", "postgres")
    model.answer("review", {"verdict": "fail", "notes": ["very-secret in postgres"]})
    assert backend("command", command=model.command).ask(question()).value.notes == ["[key] in postgres"]


def test_a_late_answer_is_none():
    with pytest.raises(ModelError, match="timed out"):
        backend("command", command=f"{ANSWER}; sleep 60").ask(question(seconds=0.2))


@pytest.mark.parametrize(
    "command", ["./tools/a.sh", "tools/a.sh --fast", "X=1 sh 'my review.sh'", "true&&sh tools/a.sh"]
)
def test_a_relative_path_is_the_repositorys_file_and_never_the_snapshots(command, sandbox, tmp_path, monkeypatch):
    sandbox.write({"tools/a.sh": SCRIPT, "my review.sh": SCRIPT})
    (sandbox.path / "tools" / "a.sh").chmod(0o755)
    (tmp_path / "my review.sh").write_text("exit 1")
    monkeypatch.chdir(sandbox.path / "tools")
    assert backend("command", command=command).ask(question(folder=str(tmp_path))).value == Opinion(**GOOD)


def test_a_change_cannot_rewrite_its_own_reviewer(sandbox):
    sandbox.commit({"review.sh": SCRIPT})
    reviewer = backend("command", sandbox.path, command="sh review.sh")
    assert reviewer.ask(question()).value == Opinion(**GOOD)
    sandbox.stage({"review.sh": f"{SCRIPT}touch {sandbox.path}/ran\n"})
    with pytest.raises(ModelError, match=r"review\.sh, which differs from HEAD"):
        reviewer.ask(question())
    assert not (sandbox.path / "ran").exists()


def test_output_is_never_redirected_into_the_work_tree(tmp_path):
    (tmp_path / "log.txt").touch()
    assert anchored("review >> log.txt 2>log.txt", str(tmp_path)) == ("review >> log.txt 2>log.txt", [])


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0/")), max_size=4), st.text("a'\"\\ #\n;$"))
def test_words_that_name_no_file_are_left_alone(words, rest):
    line = f"{shlex.join(words)} {rest}"
    assert anchored(line, "/no-such-folder") == (line, [])
