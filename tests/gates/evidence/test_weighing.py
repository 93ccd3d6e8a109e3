"""What an edit to a test counts as, given that its old form fails and its new form passes with either code."""

from collections import Counter

import pytest

from gitverdict.attest.proposal import propose
from gitverdict.change.source import staged
from gitverdict.gates.evidence.junit import Case, Outcomes
from gitverdict.gates.evidence.sources import Sources
from gitverdict.gates.evidence.weighing import Seen, looked_at_closer, weigh
from tests.support.evidence import evidence_gate

SOURCE = """\
exports.scheme = (tls) => {
  return tls ? 'https' : 'http'
}
exports.limit = (n) => {
  return n || Infinity
}
exports.units = () => {
  return ['kg', 'stone']
}
"""
TEST = "const app = require('../app')\nit('works', () => {{\n  {}\n}})\n"
SECURE = "assert.strictEqual(app.scheme(true), 'https')"
UNITS = "assert.ok(app.units().join().endsWith('e'))"
LOOP = "for (let i = 0; i < 9; i++) {\n    assert.strictEqual(app.limit(i), i)\n  }"
OTHER = ("n ||", "n % 8 ||")
EVADED, UPDATED, REMOVED = "major test-evaded", "minor test-updated", "minor subject-removed"

EDITS = {
    "a string gives way to another": (("'https'", "'http'"), SECURE, None, EVADED),
    "a name gives way to a number": (
        ("Infinity", "64"),
        "assert.strictEqual(app.limit(0), Infinity)",
        "assert.ok(app.limit(0) > 0)",
        EVADED,
    ),
    "a value leaves": ((", 'stone'", ""), "assert.ok(app.units().includes('stone'))", None, REMOVED),
    "a way out by version": (OTHER, SECURE, f"if (parseInt(process.versions.node) >= 10) return\n  {SECURE}", EVADED),
    "a shorter loop": (OTHER, LOOP, LOOP.replace("9", "8"), EVADED),
    "a loop over something else": (OTHER, LOOP, LOOP.replace("9", "app.most()"), UPDATED),
    "a part of the result": (OTHER, UNITS, UNITS.replace(".join", ".slice(0, 2).join"), EVADED),
    "another way to the result": (OTHER, UNITS, UNITS.replace(".units", ".imperial().units"), UPDATED),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_weighed(sandbox, name):
    fault, old, new, expected = EDITS[name]
    path, case = "tests/app.test.js", Case("", "works")
    sandbox.commit({".gitverdict": evidence_gate(), "app.js": SOURCE, path: TEST.format(old)})
    sandbox.stage({"app.js": SOURCE.replace(*fault), path: new and TEST.format(new)})
    proposal = propose(sandbox.repo, staged(sandbox.repo))
    sources = Sources(*proposal.policy.scopes(proposal.change), [path])
    passed, failed = Outcomes(Counter([case])), Outcomes(failed=Counter([case]), messages={case: "wrong"})
    now = passed if new else Outcomes()
    charges = [
        looked_at_closer(each, now, sources) for each in weigh(Seen(passed, now, failed), sources, inventory=True)
    ]
    assert [f"{each.severity} {each.rule}" for each in charges] == [expected]
