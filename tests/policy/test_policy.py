import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitverdict.errors import VerdictError
from gitverdict.git.repo import Repo
from gitverdict.policy.reading import parse_policy, policy_at
from tests.support.gate import APP, OFFLINE, attest, edited, gate, land, statuses

FULL = """\
[gate "integrity"]          # offline
    check = tests stubs
    check = secrets
[gate "tests"]
    run = "make; make test"
    link = .venv
    path = *.py
[gate "standards"]
    standard = programming
    doc = docs/style.md
    rule = every public function has a docstring ; a comment
    model = opus
    advisory = false
"""


def described(sandbox, text):
    sandbox.commit({".gitverdict": text, "docs/style.md": "Be plain.\n"})
    return [(each.name, each.kind, each.definition, each.criteria) for each in policy_at(sandbox.repo, "HEAD").gates]


def test_the_three_kinds_are_read(sandbox):
    integrity, tests, standards = described(sandbox, FULL)
    assert integrity[:3] == ("integrity", "check", {"check": ["tests", "stubs", "secrets"]})
    assert tests[:3] == ("tests", "run", {"run": ["make; make test"], "link": [".venv"], "path": ["*.py"]})
    assert standards[2]["rule"] == ["every public function has a docstring"]


@pytest.mark.parametrize(
    "saved",
    [
        FULL.replace("\n", "\r\n"),
        "\ufeff" + FULL,
        "\ufeff" + FULL.replace("\n", "\r\n").rstrip(),
        FULL.replace("[gate", "[Gate").replace("check = tests stubs", "CHECK=Tests, Stubs").replace("false", "No"),
        FULL.replace("programming", "Programming")
        .replace("docs/style.md", "./docs/style.md")
        .replace(".venv", ".venv/"),
        "[policy]\nversion = 1\n" + FULL,
    ],
    ids=["crlf", "bom", "bom-crlf", "case", "spelling", "version"],
)
def test_a_file_as_people_save_it_gives_the_same_criteria(sandbox, saved):
    assert described(sandbox, saved) == described(sandbox, FULL)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[gate "a"]\nchecks = all\n', "checks"),
        ('[gates "a"]\ncheck = all\n', "gates.a.check"),
        ("[gate]\ncheck = all\n", "gate.check"),
        ("[include]\npath = other\n", "include.path"),
        ('[gate "lonely"]\n', "lonely"),
        (OFFLINE + '[gate "lonely"]\n# run = make\n', "lonely"),
        ('[gate "lonely"]\npath = app.py\n', "no criteria"),
        ('[gate "a"]\ncheck = everything\n', "everything"),
        ('[gate "a"]\nstandard = poetry\n', "poetry"),
        ('[gate "a"]\nrun =\n', "no value"),
        ('[gate "a"]\nrun = cd lib; make test\n', "double quotes"),
        ('[gate "a"]\nrule = be kind; be brief\n', "double quotes"),
        ('[gate "a"]\nrun = make\nrule = be kind\n', "of its own"),
        ('[gate "a"]\ncheck = all\nadvisory = maybe\n', "maybe"),
        ('[gate "a"]\ndoc = missing.md\n', "missing.md"),
        ('[gate "a"]\ndoc = app.py\npath = app.py\n', "own rubric"),
        ('[gate "a"]\nrun = make\nlink = ../up\n', "../up"),
        ('[gate "a"]\ncheck = all\npath = :(attr:text)\n', "attributes"),
        ('[gate "a b"]\ncheck = all\n', "letters"),
        ('[gate "a"]\ncheck = all\n[gate "A"]\ncheck = all\n', "shares its name"),
        ('[gate "a"\n', "bad config line"),
        ("", "declares nothing"),
        ("# saved with bare carriage returns\r" + OFFLINE.replace("\n", "\r"), "declares nothing"),
        ("[policy]\nversion = 3\n", "upgrade"),
        ("[policy]\nunit = branch\n", "needs version = 2"),
        (OFFLINE + "signer = ci\n", "needs version = 2"),
        ("[policy]\nversion = 2\nunit = pull\n", "neither commit nor branch"),
        (f'[policy]\nversion = 2\n[signer "ci"]\n{OFFLINE}signer = ci\n', "has no key"),
        (f"[policy]\nversion = 2\n{OFFLINE}signer = ci\nsigner = other\n", "more than one signer"),
        ('[policy]\nversion = 2\n[signer "ci"]\nkey = ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAA\n', ".pub file"),
        ('[policy]\nversion = 2\n[signer "ci"]\nkey = ~/.ssh/id.pub\n', ".pub file"),
        ('[policy]\nversion = 2\n[signer "ci"]\nkeys = x\n', "unknown key"),
        (OFFLINE.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_is_an_error_that_names_it(sandbox, text, named):
    sandbox.commit({".gitverdict": text, "app.py": APP})
    with pytest.raises(VerdictError) as error:
        policy_at(sandbox.repo, "HEAD")
    assert named in error.value.cause


def test_a_literal_path_that_matches_nothing_is_never_a_silent_pass(sandbox):
    gate(sandbox, OFFLINE + "    path = scr\n")
    sandbox.stage({"src/new.py": "a = 1\n"})
    assert "scr" in sandbox.run("git", "commit", "-m", "Add", code=1).err
    assert "scr" in attest(sandbox, code=2).err
    assert "scr" in sandbox.verdict("doctor", code=1).out
    sandbox.git("commit", "-n", "-m", "Add")
    assert "scr" in sandbox.agent_verdict("verify", "start..HEAD", code=2).err


def test_a_literal_path_may_arrive_with_the_change(sandbox):
    gate(sandbox, OFFLINE + "    path = src/\n")
    land(sandbox, {"src/new.py": "a = 1\n"})
    land(sandbox, edited(1))
    assert statuses(sandbox) == ["verified", "exempt"]


def test_a_rubric_that_is_a_link_is_refused(sandbox):
    (sandbox.path / "style.md").symlink_to("app.py")
    sandbox.git("add", "style.md")
    sandbox.commit({".gitverdict": '[gate "a"]\ndoc = style.md\n', "app.py": APP})
    with pytest.raises(VerdictError, match="link"):
        policy_at(sandbox.repo, "HEAD")


PIECES = ['[gate "a"]', '[gate "b"]', "[gate", "[plans]", "check", "run", "rule", "path", "dir", "all", "advisory"]
PIECES += [" = ", "\n", "\r\n", '"', "\\", ";", "#", "]", "..", "é", "\ufeff", " "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_a_policy_whose_gates_have_criteria_or_a_clear_error(text):
    try:
        policy = parse_policy(Repo(), text.encode())
    except VerdictError as error:
        assert error.cause.startswith(".gitverdict: ")
    else:
        assert all(each.definition.keys() & {"check", "run", "rule"} for each in policy.gates)
