"""Signatures, and notes that are damaged, huge or forged."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitverdict.git.notes import Notes
from gitverdict.git.trees import list_files, with_files
from gitverdict.proof.detached import MAX_BYTES, Detached, decode
from gitverdict.proof.records import REVIEW_NOTES
from gitverdict.proof.signatures import SigningKey, is_signed_by
from tests.support.branches import (
    BY_BRANCH,
    advance,
    new_key,
    public_key,
    rebase,
    reviewed_topic,
    signed_policy,
    squash,
    start,
    topic,
    vouch,
)
from tests.support.gate import MODEL, edited, land, statuses


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    return [new_key(folder, name) for name in ("ours", "other")]


def rewrite(sandbox, alter, holding):
    """Replace each verdict that holds this text, as anyone who can push could."""
    repo = sandbox.repo
    files = {path: repo.objects.read(entry.id) for path, entry in list_files(repo, REVIEW_NOTES, "verdicts").items()}
    altered = {path: alter(content) for path, content in files.items() if holding.encode() in content}
    assert altered
    tree = with_files(repo, sandbox.git("rev-parse", f"{REVIEW_NOTES}^{{tree}}"), altered)
    sandbox.git("update-ref", REVIEW_NOTES, sandbox.git("commit-tree", "-p", REVIEW_NOTES, "-m", "Forge", tree))


def with_fields(**fields):
    return lambda content: json.dumps(json.loads(content) | fields).encode()


def detail(sandbox):
    return sandbox.agent_verdict("verify", "start..HEAD", "--json", code=1).json()["commits"][-1]["detail"]


@pytest.mark.parametrize("landing", [squash, rebase])
def test_only_the_signers_verdict_counts(sandbox, keys, landing):
    start(sandbox, signed_policy(keys[0]))
    reviewed_topic(sandbox, 5, 20)
    landing(sandbox)
    assert detail(sandbox) == "gate 'style' has a verdict that 'ci' has not signed"
    vouch(sandbox, "start", key=keys[1])
    assert "whoever holds that key" in sandbox.agent_verdict("verify", "start..HEAD", code=1).err
    vouch(sandbox, "start", key=keys[0])
    sandbox.agent_verdict("verify", "start..HEAD")
    fingerprint = sandbox.run("ssh-keygen", "-l", "-f", keys[0]).out.split()[1]
    assert f"signed with {fingerprint}" in sandbox.agent_verdict("show").out


def test_a_trailer_does_not_count_for_a_gate_with_a_signer(sandbox, keys):
    start(sandbox, signed_policy(keys[0]))
    land(sandbox, edited(5))
    assert detail(sandbox) == "gate 'style' needs a verdict signed by 'ci'"


def test_a_branch_cannot_name_its_own_signer(sandbox, keys):
    start(sandbox, signed_policy(keys[0]))
    topic(sandbox)
    own = sandbox.commit({".gitverdict": signed_policy(*keys)})
    sandbox.commit(edited(5))
    vouch(sandbox, own, key=keys[1])
    assert statuses(sandbox) == ["policy", "missing"]
    squash(sandbox)
    assert statuses(sandbox, "start..HEAD", "--allow-policy-changes") == ["missing"]


def test_a_rotated_key_counts_for_what_landed_while_it_was_listed(sandbox, keys):
    start(sandbox, signed_policy(keys[0]))
    reviewed_topic(sandbox, 5, key=keys[0])
    reviewed_topic(sandbox, 20, name="late", key=keys[0])
    squash(sandbox)
    sandbox.commit({".gitverdict": signed_policy(keys[1])})
    reviewed_topic(sandbox, 30, key=keys[1])
    squash(sandbox)
    squash(sandbox, "late")
    assert statuses(sandbox, "start..HEAD", "--allow-policy-changes") == ["verified", "policy", "verified", "missing"]


def test_an_old_branch_that_edits_the_policy_does_not_bring_back_a_withdrawn_key(sandbox, keys):
    start(sandbox, signed_policy(*keys))
    topic(sandbox)
    own = sandbox.commit({".gitverdict": signed_policy(*keys) + "[plans]\n    dir = notes\n"})
    sandbox.commit(edited(5))
    vouch(sandbox, own, key=keys[1])
    assert statuses(sandbox, "main..topic", "--allow-policy-changes") == ["policy", "verified"]
    sandbox.git("switch", "-q", "main")
    sandbox.commit({".gitverdict": signed_policy(keys[0])})
    assert statuses(sandbox, "main..topic", "--allow-policy-changes") == ["policy", "missing"]


def test_a_signature_does_not_carry_over_to_other_files(sandbox, keys):
    start(sandbox, signed_policy(keys[0], gates=MODEL))
    reviewed_topic(sandbox, 5, name="honest", key=keys[0])
    signed = next(iter(Notes(sandbox.repo, REVIEW_NOTES).read_folder("verdicts").values()))[0]
    (commit,) = reviewed_topic(sandbox, 20)
    rewrite(
        sandbox, with_fields(signature=json.loads(signed)["signature"]), sandbox.git("rev-parse", f"{commit}:app.py")
    )
    assert statuses(sandbox) == ["missing"]


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa"])
def test_signatures_hold_for_their_content_and_namespace_alone(sandbox, tmp_path, kind):
    key = new_key(tmp_path, kind=kind)
    known, signature = {public_key(key)}, SigningKey(str(key)).sign(b"content")
    as_git = sandbox.run("ssh-keygen", "-Y", "sign", "-n", "git", "-f", key, stdin="content").out
    assert is_signed_by(known, signature, b"content")
    assert not is_signed_by(known, signature, b"content.")
    assert not is_signed_by(known, "".join(as_git.splitlines()[1:-1]), b"content")
    assert not any(is_signed_by(known, signature[:length], b"content") for length in range(0, len(signature) - 4, 40))


@pytest.mark.parametrize(
    ("alter", "says"),
    [
        (lambda content: content[:60], "is damaged"),
        (lambda content: b"[" * 100_000, "is damaged"),
        (lambda content: content + b" " * MAX_BYTES, "is over 8 MiB"),
        (with_fields(version=3), "needs a newer gitverdict"),
        (with_fields(files={"../x": f"100644 100644 {'1' * 40} {'2' * 40}"}), "is damaged"),
        (with_fields(files={"app.py": f"100644 100644 {'1' * 40} {'2' * 40}"}), "not quite this one"),
        (with_fields(counts=[1, 0, 0]), "has no verdict"),
    ],
    ids=["cut", "nested", "huge", "newer", "path", "absent blobs", "a major"],
)
def test_a_bad_note_fails_its_own_commit_and_no_other(sandbox, alter, says):
    start(sandbox, BY_BRANCH + MODEL)
    reviewed_topic(sandbox, 5, name="sound")
    (commit,) = reviewed_topic(sandbox, 20)
    advance(sandbox, 30)
    squash(sandbox, "sound")
    squash(sandbox)
    rewrite(sandbox, alter, sandbox.git("rev-parse", f"{commit}:app.py"))
    assert statuses(sandbox)[:2] == ["verified"] * 2
    assert says in detail(sandbox)
    if says.startswith(("is ", "needs")):
        assert says in sandbox.verdict("doctor", code=1).out
    vouch(sandbox, "HEAD~1")
    assert statuses(sandbox) == ["verified"] * 3


SOUND = Detached(
    "gate", "c", "model", (0, 1, 2), 0, "", "d", "", "t", "now", "r", {"a": f"000000 100644 {'0' * 40} {'1' * 40}"}
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(st.characters()), inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from(["version", "other", *Detached._fields]), JSON)
def test_any_field_is_read_as_written_or_refused(name, value):
    line = json.dumps(json.loads(SOUND.encode()) | {name: value}).encode()
    try:
        verdict = decode(line)
    except ValueError:
        return
    assert decode(verdict.encode()) == verdict and len(verdict.token) == 32
    assert type(value) is type(json.loads(SOUND.encode())[name]) or value == 1


def test_files_that_pose_as_the_indexs_folders_spoil_nothing(sandbox):
    start(sandbox, BY_BRANCH + MODEL)
    reviewed_topic(sandbox, 5)
    posing = {f"verdicts/{start}{number:02x}": [b"junk"] for number in range(256) for start in ("", "!40000 ")}
    Notes(sandbox.repo, REVIEW_NOTES).append(posing, "Forge")
    assert statuses(sandbox) == ["verified"]


def test_a_policy_as_windows_saves_it_and_in_other_letter_case_means_the_same(sandbox, keys):
    plain = signed_policy(keys[0])
    start(sandbox, plain)
    reviewed_topic(sandbox, 5, key=keys[0])
    sandbox.git("switch", "-q", "main")
    saved = plain.replace("branch", "Branch").replace('[signer "ci"]', '[Signer "CI"]').replace("= ci", "= Ci")
    sandbox.commit({".gitverdict": "\ufeff" + saved.replace("\n", "\r\n")})
    assert statuses(sandbox, "main..topic") == ["verified"]
