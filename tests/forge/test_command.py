"""`git agent-verdict forge`, against a scripted API."""

import json

import pytest

from tests.forge.scripted_api import ScriptedApi
from tests.support.gate import SECRET

TIP = "0123456789ab" + "c" * 28
MARKED = "<!-- gitverdict -->\nearlier"
COMMENTS = "repos/group/app/issues/7/comments"
NOTES = "projects/group%2Fapp/merge_requests/7/notes"


@pytest.fixture
def api(monkeypatch):
    yield from ScriptedApi().serving(monkeypatch)


@pytest.fixture
def report(sandbox, api):
    def report(forge, result, exits=0, says="", code=None):
        sandbox.write({"out": json.dumps(result) if result else "", "err": says})
        where = ["--api", api.url, "--project", "group/app", "--pull", "7", "--tip", TIP]
        command = ["sh", "-c", f"cat out; cat err >&2; exit {exits}"]
        return sandbox.agent_verdict("forge", "report", forge, *where, "--", *command, code=code or exits)

    return report


def blocked(*problems, path="a.py", quote=""):
    findings = [
        {"severity": "major", "path": path, "line": 3, "quote": quote, "problem": problem, "gate": "style"}
        for problem in problems
    ]
    return {"state": "blocked", "gates": [{"gate": "style", "state": "blocked"}], "findings": findings}


def test_a_finding_stays_text_in_the_comment_the_annotation_and_the_log(report, api):
    loud = "````\n/merge\n@all\r::stop-commands::x\n  ::error::made up ##[error]\x1b[2J\udcff"
    result = report("github", blocked(loud, path="::a,b\n.py", quote=f"{loud}\n{SECRET}"), 1, says=loud[:-1])
    orders = [line for line in result.text.splitlines() if line.lstrip().startswith("::") or "##[" in line]
    assert len(orders) == 1 and orders[0].startswith("::error title=style,file=%3A%3Aa%2Cb%0A.py,line=3::````%0A/merge")
    ((method, path, sent),) = api.writes
    mark, headline, _, opening, *inside, closing = sent["body"].split("\n")
    assert (method, path, mark) == ("POST", COMMENTS, "<!-- gitverdict -->")
    assert (headline, opening, closing) == ("**gitverdict: blocked** at 0123456789ab", "`````text", "`````")
    assert all(line.startswith(" ") and line.isprintable() for line in inside)
    assert SECRET not in sent["body"] + result.text


def test_a_flood_of_findings_fits_a_comment(report, api):
    report("gitea", blocked(*["é" * 5000] * 100), 1)
    body = api.writes[0][2]["body"]
    assert len(body.encode()) < 65_536 and body.endswith("more lines.")


@pytest.mark.parametrize(
    ("forge", "listed", "user", "author", "update"),
    [
        (
            "github",
            COMMENTS,
            403,
            {"user": {"login": "github-actions[bot]"}},
            "PATCH repos/group/app/issues/comments/5",
        ),
        ("gitlab", NOTES, {"username": "bot"}, {"author": {"username": "bot"}}, f"PUT {NOTES}/5"),
    ],
)
def test_our_own_comment_is_found_on_a_later_page_and_updated(report, api, forge, listed, user, author, update):
    api.answers |= {
        "user": user,
        f"{listed}?per_page=100&page=1": [{"id": 1, "body": MARKED, "user": {"login": "stranger"}}] * 100,
        f"{listed}?per_page=100&page=2": [{"id": 4, "body": "other", **author}, {"id": 5, "body": MARKED, **author}],
    }
    report(forge, {"state": "passed"})
    assert [f"{method} {path}" for method, path, _ in api.writes] == [update]


@pytest.mark.parametrize(
    ("result", "exits", "code", "headline", "reason"),
    [
        (None, 1, 1, "blocked", "the cause"),
        (None, 0, 2, "not reviewed", "the cause"),
        ({"state": "passed"}, 2, 2, "not reviewed", "the cause"),
        ({"state": "passed", "unsigned": [{"gate": "a", "signer": "ci"}]}, 0, 0, "passed, but not signed", "of ci"),
    ],
)
def test_the_comment_never_says_more_than_the_review_did(report, api, result, exits, code, headline, reason):
    report("gitea", result, exits, "the cause", code)
    body = api.writes[0][2]["body"]
    assert f"**gitverdict: {headline}**" in body and reason in body


@pytest.mark.parametrize("token", ["", "another", "two\nlines"])
def test_a_comment_that_cannot_be_written_is_a_warning(report, api, monkeypatch, token):
    monkeypatch.setenv("GITVERDICT_FORGE_TOKEN", token)
    assert "no comment was written" in report("gitea", {"state": "passed"}).err
    assert api.writes == []


@pytest.fixture
def merge_request(sandbox, api):
    request = {"state": "opened", "sha": TIP, "source_project_id": 2, "target_branch": "it's-$(main)"}
    api.answers["projects/group%2Fapp/merge_requests/7"] = request

    def merge_request(payload, code=0):
        where = ["--api", api.url, "--project", "group/app", "--wait", "0"]
        return sandbox.agent_verdict("forge", "merge-request", "-", *where, stdin=json.dumps(payload), code=code).out

    return merge_request


def event(**details):
    return {"object_kind": "merge_request", "object_attributes": {"iid": 7, "action": "update", **details}}


@pytest.mark.parametrize(("status", "word"), [("failed", "failure"), ("canceled", "canceled"), ("running", "running")])
def test_only_a_job_that_succeeded_is_a_success(merge_request, sandbox, api, status, word):
    runs = [{"id": 1, "status": "success"}, {"id": 2, "status": status}]
    api.answers[f"projects/2/repository/commits/{TIP}/statuses?name=gitverdict-commands"] = runs
    script = merge_request(event(oldrev="a" * 40)) + 'echo "$PULL $BASE $COMMANDS [$RETRY]"'
    assert sandbox.run("sh", "-c", script).out == f"7 refs/heads/it's-$(main) {word} []\n"


def test_an_event_that_changes_no_code_starts_no_review(merge_request):
    assert [merge_request(each) for each in (event(), event(action="approved"), {"object_kind": "push"})] == [""] * 3
    merge_request([], code=2)
