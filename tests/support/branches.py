"""Repositories under `unit = branch`, and the ways in which a forge lands a branch."""

import subprocess
from pathlib import Path

from gitverdict.attest.attempt import Attempt
from gitverdict.attest.branch_source import BranchRequest, propose_branch, read_branch
from gitverdict.attest.filed import Filed
from gitverdict.proof.results import GateResult
from gitverdict.proof.signatures import SigningKey
from tests.support.gate import APP, MODEL, OFFLINE

BY_BRANCH = "[policy]\n    version = 2\n    unit = branch\n"
POLICY = BY_BRANCH + OFFLINE + MODEL


def start(sandbox, policy=POLICY, files=None):
    """Commit the policy, tagged `start`, with no hook: most authors of a pull request have none."""
    sandbox.commit({".gitverdict": policy, "app.py": APP, **(files or {})}, "Start")
    sandbox.git("tag", "start")
    return sandbox


def edit(sandbox, number, text="changed", path="app.py"):
    """Commit a new value for one line of the file as it is now."""
    lines = (sandbox.path / path).read_text().splitlines(keepends=True)
    place = next(place for place, line in enumerate(lines) if line.startswith(f"value_{number} ="))
    lines[place] = f"value_{number} = '{text}'\n"
    return sandbox.commit({path: "".join(lines)}, f"Change value {number}")


def topic(sandbox, *numbers, name="topic", on="main"):
    sandbox.git("switch", "-q", "-C", name, on)
    return [edit(sandbox, number) for number in numbers]


def vouch(sandbox, onto="main", tip="HEAD", key=None, gates=None):
    """File passing verdicts with no review, as `attest --branch` does after one."""
    repo = sandbox.repo
    branch = read_branch(repo, BranchRequest(onto, tip))
    _, policy, change = propose_branch(repo, branch)
    scopes = [scope for scope in policy.scopes(change) if gates is None or scope.gate.name in gates]
    signing = key and SigningKey(str(key), public=public_key(key))
    Filed(scopes, branch.fork, signing, 0).file(Attempt(""), [GateResult.of(scope, "model", []) for scope in scopes])


def reviewed_topic(sandbox, *numbers, name="topic", on="main", key=None):
    commits = topic(sandbox, *numbers, name=name, on=on)
    vouch(sandbox, on, key=key)
    return commits


def merge(sandbox, name="topic", into="main"):
    sandbox.git("switch", "-q", into)
    sandbox.git("merge", "-q", "--no-ff", "--no-verify", "--no-edit", name)


def squash(sandbox, name="topic", into="main", also=None):
    sandbox.git("switch", "-q", into)
    sandbox.git("merge", "-q", "--squash", name)
    if also:
        sandbox.stage(also)
    sandbox.git("-c", "user.name=Forge", "commit", "-q", "--no-verify", "-m", "A pull request (#1)")


def rebase(sandbox, name="topic", into="main"):
    sandbox.git("rebase", "-q", into, name)
    sandbox.git("switch", "-q", into)
    sandbox.git("merge", "-q", "--ff-only", name)


def advance(sandbox, number):
    """Main moves on, by a reviewed branch of its own."""
    reviewed_topic(sandbox, number, name="other")
    squash(sandbox, "other")


def new_key(folder, name="key", kind="ed25519", passphrase=""):
    key = Path(folder, name)
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", key], check=True)
    return key


def public_key(key):
    return " ".join(key.with_suffix(".pub").read_text().split()[:2])


def signed_policy(*keys, gates=OFFLINE + MODEL):
    """Its last gate needs the signature."""
    lines = "".join(f"    key = {key.with_suffix('.pub').read_text()}" for key in keys)
    return f'{BY_BRANCH}[signer "ci"]\n{lines}{gates}    signer = ci\n'


def attest_branch(sandbox, *options, code=0):
    return sandbox.agent_verdict("attest", "--branch", "--wait", *options, code=code)
