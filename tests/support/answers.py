"""A reviewer that objects, and ways to answer it."""

from tests.support.fake_model import finding
from tests.support.gate import MODEL

DISPUTABLE = MODEL + "    disputes = true\n"
WRONG, REAL = "value_5 = 'changed'", "value_30 = 'changed'"


def reports(model, *findings, **more):
    """From now on, whatever it is shown."""
    model.answer("review", {"complete": True, "findings": list(findings), **more})


def on(quote, problem="This is wrong.", **details):
    return finding(quote, problem=problem, **details)


def rules(model, upheld):
    model.answer("dispute", {"upheld": upheld, "reason": "It stands." if upheld else "It cannot happen."})


def ids(result):
    return [each["id"] for each in result.json()["findings"]]


def reviewed(sandbox, *options, code=1):
    """The ids of the open findings."""
    return ids(sandbox.agent_verdict("attest", "--intent", "Change the app", "--wait", "--json", *options, code=code))


def dispute(sandbox, finding_id, *options, code=0):
    return sandbox.agent_verdict("dispute", finding_id, "--reason", "The caller checks it", *options, code=code)


def dismiss(sandbox, finding_id, *options, code=0):
    return sandbox.agent_verdict("dismiss", finding_id, "--reason", "It is meant", *options, code=code)
