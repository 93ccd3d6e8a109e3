import hashlib
import json

import pytest

from gitverdict.decisions.events import CONTEXT_FILE, append_events, new_event
from gitverdict.decisions.validation import schema_faults
from gitverdict.errors import Refusal
from gitverdict.integrations.mcp_server.decision_tools import TOOLS
from gitverdict.integrations.mcp_server.tools import McpCall
from tests.support.decisions import PLAN, VERDICT, record, statuses, verdict_ai_folder

RANDOM = hashlib.sha256(b"made up").hexdigest()[:36]
TOKEN = "ghp_" + RANDOM
TELLING = RANDOM[:12]


def stored(sandbox):
    return sandbox.git("cat-file", "--batch-all-objects", "--batch")


def files(sandbox):
    return {path: path.read_bytes() for path in sandbox.path.rglob("*") if path.is_file()}


def test_a_typed_secret_is_refused_before_anything_is_written_or_sent(sandbox, model):
    made = record(sandbox)
    before = files(sandbox)
    commands = [
        ["record", f"Use {TOKEN}"],
        *(["record", "Deploy", option, TOKEN] for option in ("--reason", "--task", "--exclude", "--forbid")),
        ["record", "Deploy", "--forbid", f"../{TOKEN}"],
        ["decide", TOKEN],
        ["decide", TOKEN, "--dry-run"],
        *(["decide", "Deploy", option, TOKEN] for option in ("-c", "--forbid", "--forbid-code")),
        ["plan", made, "--task", TOKEN],
        ["close", made, "--outcome", TOKEN],
        ["close", made, "--outcome", "completed", "--learning", TOKEN],
        ["context", "add-goal", TOKEN],
        ["context", "set-preference", TOKEN, "yes"],
        ["context", "set-constraint", "db_password", RANDOM],
    ]
    results = [sandbox.verdict(*command, code=1) for command in commands]
    for fields in ({"plan": {"phases": [{"tasks": [TOKEN]}]}}, {"confidence": TOKEN}, {TOKEN: 1}):
        results.append(sandbox.verdict("record", "--from", "-", stdin=json.dumps(VERDICT | fields), code=1))
    for tool in TOOLS[:2]:
        with pytest.raises(Refusal, match="a GitHub token"):
            tool.run(McpCall(str(sandbox.path), ""), TOKEN)
    assert all("[redacted]" in result.err and TELLING not in result.text for result in results)
    assert files(sandbox) == before and model.requests() == []


def test_words_about_secrets_are_no_secret(sandbox):
    made = record(sandbox, "Keep the token in the vault", "--reason", "password: $DB_PASSWORD", "--forbid", "secrets/")
    sandbox.verdict("context", "set-constraint", "token", "rotated every 30 days")
    assert statuses(sandbox) == {made: "decided"}


def test_no_other_error_repeats_a_secret(sandbox):
    made = record(sandbox, "Port", "--task", "Schema")
    for command in (["show", TOKEN], ["done", made, TOKEN], ["record", "New", "--supersedes", TOKEN]):
        assert TELLING not in sandbox.verdict(*command, code=2).text


def test_a_secret_that_a_model_gives_or_would_be_shown_is_masked(sandbox, model):
    sandbox.commit({"README.md": "Log in with ghp_" + RANDOM[::-1]})
    model.answer("verdict", {**VERDICT, "scope": {"included": [f"Use {TOKEN}"]}})
    model.answer("plan", {**PLAN, "mvp_boundary": f"Use {TOKEN}"})
    state = sandbox.verdict("decide", "Cache prices", "--json").json()
    assert state["scope"]["included"] == [state["plan"]["mvp_boundary"]] == ["Use ghp_[redacted]"]
    assert TELLING not in stored(sandbox)
    assert all("Log in with ghp_[redacted]" in request["prompt"] for request in model.requests())


@pytest.mark.parametrize(
    ("pattern", "old", "new", "decisions"),
    [
        ("decisions/*1-decision.json", "slow", f'token = \\"{RANDOM}\\"', 2),
        ("state/*1-state.json", "abelhas", TOKEN, 3),
        ("plans/*1-plan.md", "columns", TOKEN, 3),
        ("context.yaml", "stings: no", f"api_key: {RANDOM}", 3),
        ("context.yaml", "stings: no", f"stings: {TOKEN}: [", 3),
    ],
)
def test_import_names_a_file_with_a_secret_and_takes_the_rest(sandbox, tmp_path, pattern, old, new, decisions):
    (path,) = verdict_ai_folder(tmp_path / "old").glob(pattern)
    path.write_text(path.read_text().replace(old, new))
    result = sandbox.verdict("import", tmp_path / "old", "--json", code=2)
    assert [each["path"] for each in result.json()["damaged"]] == [str(path)] and len(statuses(sandbox)) == decisions
    assert not any(part in result.text + stored(sandbox) for part in (TELLING, RANDOM[-12:]))


@pytest.mark.parametrize("removal", [["remove-goal", f"Use {TOKEN}"], ["clear", "--yes"]])
def test_a_stored_secret_opens_and_is_removed_without_being_repeated(sandbox, removal):
    event = new_event("context", "Ada", section="goals", key=f"Use {TOKEN}", value="", removed=False)
    append_events(sandbox.repo, {CONTEXT_FILE: [event]}, "Change the context")
    assert sandbox.verdict("context", "show", "--json").json()["goals"] == [f"Use {TOKEN}"]
    assert TELLING not in sandbox.verdict("context", *removal).text
    assert sandbox.verdict("context", "show", "--json").json()["goals"] == []
    last = sandbox.git("show", f"refs/notes/verdict:{CONTEXT_FILE}").splitlines()[-1]
    assert TELLING not in last and schema_faults(json.loads(last), "event") == []
