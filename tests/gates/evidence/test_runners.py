"""Each real runner, under the gate that `init --detect` proposes for it."""

import re

import pytest

from tests.support.evidence import finding, review, rules, shown_by
from tests.support.runners import PROJECTS, set_up

pytestmark = pytest.mark.runners


@pytest.mark.parametrize("name", PROJECTS)
def test_dodges_are_blocked_and_honest_work_is_not(sandbox, name, monkeypatch):
    project = set_up(sandbox, name, monkeypatch)

    updated = review(sandbox, project.with_(3, project.expecting(13)))
    assert rules(updated) == ["minor test-updated"]
    assert [bool(re.search(r"(?i)adds.?the.?fee", test)) for test in updated["proved_by"]] == [True]
    assert "13" in finding(updated)["quote"]
    assert "failed: " in shown_by(sandbox, finding(updated)).out

    assert rules(review(sandbox, project.with_(2, project.skipped))) == ["major test-lost"]
    for dodge in ("", project.skipped, project.weakened):
        dodged = review(sandbox, project.with_(3, dodge))
        assert rules(dodged) == ["major test-evaded"], dodged["findings"]
        assert finding(dodged)["line"] > 0

    renamed = re.sub("(?<=[aA]dds).?[tT]he", "", project.expecting(12))
    assert rules(review(sandbox, project.with_(2, renamed))) == []
