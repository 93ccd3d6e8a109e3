from html.parser import HTMLParser

from tests.support.fake_model import FakeModel
from tests.support.gate import CONFLICTED, MODEL, OFFLINE, attest, edited, gate

HOSTILE = '<script>alert(1)</script><img src="http://127.0.0.1:9/x">'


class Page(HTMLParser):
    def __init__(self, sandbox, tmp_path):
        super().__init__()
        self.tags, self.text = [], ""
        sandbox.verdict("report", "-o", tmp_path / "report.html")
        self.feed((tmp_path / "report.html").read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data + "|"

    def attributes(self, name):
        return [attrs[name] for _, attrs in self.tags if name in attrs]


def test_the_page_tells_the_story_and_outside_text_stays_text(sandbox, tmp_path):
    model = FakeModel(tmp_path / "model").serve(gate(sandbox, OFFLINE + MODEL))
    old = sandbox.verdict("record", f"Old {HOSTILE}", "--json").json()["id"]
    new = sandbox.verdict("record", "New way", "--supersedes", old, "--task", "A", "--task", "B", "--json").json()["id"]
    model.object_to("value_5 = 'changed'", line=6, problem=f"Found {HOSTILE}")
    attest(sandbox, edited(5), code=1)
    attest(sandbox, edited(5, "mended"), "--decision", new, "--task", "1.1", "--commit", intent="Serve the decision")
    attest(sandbox, {"b.py": CONFLICTED}, code=1)
    sandbox.agent_verdict("reset", "second thoughts")
    sandbox.agent_verdict("waive", "integrity", "--reason", "a fixture")
    attest(sandbox)
    sandbox.commit(edited(6), "Skip the hook")

    page = Page(sandbox, tmp_path)
    assert [tag for tag, _ in page.tags if tag in ("script", "img", "link")] == ["script"]
    assert {link[1:] for link in page.attributes("href")} <= set(page.attributes("id"))
    assert page.attributes("data-status") == [
        "in_progress",
        "superseded",
        "missing",
        "waived",
        "verified",
        "exempt",
        "policy",
    ]
    for told in (f"Old {HOSTILE}", f"Found {HOSTILE}", "Superseded by |New way", "1 of 2 tasks", "style|(model)|1|0|0"):
        assert told in page.text
    for told in ("1|of 4 gated commits verified", "integrity: a fixture", "second thoughts", "style|command|3|"):
        assert told in page.text


def test_an_empty_repository_has_a_page(sandbox, tmp_path):
    assert "No decisions yet" in Page(sandbox, tmp_path).text
