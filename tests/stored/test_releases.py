"""Each release's repository still opens whole and verifies. Add a bundle for a new format; never change an old one."""

import json
from pathlib import Path

import pytest

from tests.stored.comparing import cut_to

BUNDLES = sorted(Path(__file__).parent.glob("*.bundle"))


@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda bundle: bundle.stem)
def test_what_a_release_stored_reads_as_it_did(sandbox, bundle):
    then = json.loads(bundle.with_suffix(".json").read_text())
    sandbox.git("fetch", "--update-head-ok", bundle, "refs/*:refs/*")
    sandbox.git("reset", "--hard")
    verified = sandbox.agent_verdict("verify", "start..main", "--json", "--allow-policy-changes", "--allow-waivers")
    now = {
        "verify": verified.json()["commits"],
        "log": sandbox.agent_verdict("log", "start..main", "--json").json(),
        "decisions": {each: sandbox.verdict("show", each, "--json").json() for each in then["decisions"]},
        "context": sandbox.verdict("context", "show", "--json").json(),
    }
    assert cut_to(then, now) == then
