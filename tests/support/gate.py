"""Repositories with the gate on, and shortcuts through it."""

import json
import os
import re
import shutil
import subprocess
import time

import pytest

from gitverdict.attest.proposal import propose
from gitverdict.change.source import staged
from gitverdict.proof.results import GateResult

OFFLINE = '[gate "integrity"]\n    check = all\n'
MODEL = '[gate "style"]\n    rule = names explain themselves\n'
APP = "".join(f"value_{number} = {number}\n" for number in range(40))
CONFLICTED = "<" * 7 + " HEAD\na = 1\n" + "=" * 7 + "\na = 2\n" + ">" * 7 + " topic\n"
SECRET = "ghp_" + "x7Kq2mVd9RbT4nLw8YcZ" + "3fHs6JpA1eUo5GiN"


def gate(sandbox, policy=OFFLINE, files=None):
    """Commit the policy, tagged `start`, and install the hook."""
    sandbox.commit({".gitverdict": policy, "app.py": APP, **(files or {})}, "Start")
    sandbox.git("tag", "start")
    sandbox.verdict("init")
    return sandbox


def edited(number, text="changed", source=APP):
    return {"app.py": source.replace(f"value_{number} = {number}\n", f"value_{number} = '{text}'\n")}


def attest(sandbox, files=None, *options, code=0, intent="Change the app"):
    if files:
        sandbox.stage(files)
    return sandbox.agent_verdict("attest", "--intent", intent, *(options or ["--commit"]), code=code)


def computed_trailers(sandbox, amend=False):
    """Passing trailers for the staged change, computed with no review, as someone who sets out to could."""
    repo = sandbox.repo
    proposal = propose(repo, staged(repo).amending(amend))
    results = (GateResult.of(scope, "local", []) for scope in proposal.policy.scopes(proposal.change))
    return "\n".join(str(result.verdict(0)) for result in results)


def land(sandbox, files=None, subject="Change the app"):
    """A commit with valid trailers, through the hook but without the wait for a review."""
    if files:
        sandbox.stage(files)
    sandbox.git("commit", "-q", "-m", subject, "-m", computed_trailers(sandbox))
    return sandbox.git("rev-parse", "HEAD")


def message(sandbox, revision="HEAD"):
    return sandbox.git("log", "-1", "--format=%B", revision)


def statuses(sandbox, revisions="start..HEAD", *options):
    result = sandbox.agent_verdict("verify", revisions, "--json", *options, code=None)
    assert result.code == (0 if result.json()["ok"] else 1), result.text
    return [commit["status"] for commit in result.json()["commits"]]


def wait_until(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.02)


def signing_key(folder, name):
    """Options that make git sign with a new SSH key, and the allowed-signers file that holds it."""
    if not shutil.which("ssh-keygen"):
        pytest.skip("needs ssh-keygen")
    key = folder / name
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    signers = folder / f"{name}.signers"
    signers.write_text(f"{name}@example.com {key.with_suffix('.pub').read_text()}")
    return ["-c", "gpg.format=ssh", "-c", f"user.signingKey={key}", "-c", "commit.gpgSign=true"], signers


def use_newer_tools(monkeypatch):
    """Put the folder that GITVERDICT_TEST_TOOLS names, with a newer git and git-lfs, first on PATH."""
    if folder := os.environ.get("GITVERDICT_TEST_TOOLS"):
        monkeypatch.setenv("PATH", folder + os.pathsep + os.environ["PATH"], prepend=None)


def follow(sandbox, result, code=0):
    """Run the last `next:` that a command printed, exactly as printed."""
    assert "next: " in result.text, result.text
    step = re.split(r"\n(?:To /|error: failed to push|Not committing merge)", result.text.rpartition("next: ")[2])[0]
    return sandbox.run("sh", "-c", step.strip(), code=code)


def hook(sandbox, name, script):
    sandbox.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (sandbox.path / ".git/hooks" / name).chmod(0o755)


def run_gate(command, extra=""):
    return f'[gate "tests"]\n    run = {json.dumps(command)}\n{extra}'


def all_objects(sandbox):
    return sandbox.run("git", "cat-file", "--batch-all-objects", "--batch").out
