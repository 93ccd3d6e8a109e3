"""Hooks written for git-agent-verdict 2."""

import pytest

from gitverdict.policy.hook_lines import policy_from_hook
from gitverdict.policy.hook_text import gate_names
from tests.support.fake_model import FakeModel
from tests.support.gate import APP, attest, edited, message, statuses

HOOK = """\
#!/bin/sh
set -e
git agent-verdict --require-version 2.0
git agent-verdict "$1" code --standard programming --doc "$PWD/style.md" --path '*.py' --read-only --model opus
git agent-verdict "$1" prose --simple --path . --rule - <<'RULE'
Write "plainly";\ta tab and a \\ stay.
Second line.
RULE
"""


@pytest.fixture
def model(sandbox, tmp_path):
    sandbox.write({".githooks/commit-msg": HOOK})
    (sandbox.path / ".githooks/commit-msg").chmod(0o755)
    sandbox.git("add", ".githooks")
    sandbox.commit({"app.py": APP, "style.md": "HOUSE STYLE\n"})
    sandbox.git("config", "core.hooksPath", ".githooks")
    return FakeModel(tmp_path / "model").serve(sandbox)


def told(model):
    return "".join(request["system"] for request in model.requests("review"))


def test_hook_lines_are_gates(sandbox, model):
    sandbox.stage(edited(5))
    sandbox.run("git", "commit", "-m", "fixup! Change", code=1)
    root = ("--repo", sandbox.path)
    sandbox.agent_verdict("attest", *root, "--intent", "Change the app", "--timeout", "5")
    sandbox.agent_verdict("await", *root)
    sandbox.agent_verdict("attest", *root, "--intent", "Another intent", code=2)
    sandbox.agent_verdict("attest", *root, "--intent", "Change the app", "--wait")
    sandbox.agent_verdict("commit", *root)
    assert [line.split(":")[0] for line in message(sandbox).split("\n")[2:]] == ["Reviewed-code", "Reviewed-prose"]
    assert "HOUSE STYLE" in told(model)
    assert 'Write "plainly";\ta tab and a \\ stay.\nSecond line.' in told(model)
    assert "HOUSE STYLE" in sandbox.agent_verdict("--reviewer-prompt", "code").out
    sandbox.verdict("doctor")


def test_the_listing_is_as_it_was(sandbox, model):
    listing = sandbox.run(".githooks/commit-msg", "/dev/null", env={"GIT_AGENT_VERDICT_LIST": "1"}).out
    assert listing.split("\n")[:2] == [
        f"code\tread-only\tmodel=opus\tstandard=programming\tdoc={sandbox.path}/style.md\tpath=*.py",
        'prose\tsimple\trule=Write "plainly";\\ta tab and a \\\\ stay.\\nSecond line.\tpath=.',
    ]


def test_a_tracked_hook_and_its_rubrics_are_read_from_head(sandbox, model):
    sandbox.write({".githooks/commit-msg": HOOK.replace("plainly", "anyhow"), "style.md": "LAX\n"})
    attest(sandbox, edited(5))
    assert "anyhow" not in told(model) and "LAX" not in told(model)
    for path in (".githooks/commit-msg", "style.md"):
        sandbox.git("add", path)
        assert path in attest(sandbox, code=1).err
        assert path in sandbox.run("git", "commit", "-m", "Relax", code=1).err
        sandbox.git("restore", "--staged", path)


@pytest.mark.parametrize("options", [["--from-hook"], []])
def test_moving_the_gates_into_the_policy_keeps_open_branches_valid(sandbox, model, options):
    sandbox.git("switch", "-qc", "topic")
    attest(sandbox, edited(5))
    assert "--from-hook" in sandbox.agent_verdict("verify", "main..topic", code=2).err
    sandbox.git("switch", "-q", "main")
    sandbox.run("sh", "-c", sandbox.verdict("init", *options).err.removeprefix("next: "))
    assert statuses(sandbox, "main..topic") == ["verified"]
    attest(sandbox, edited(20))
    assert statuses(sandbox, "HEAD") == ["verified"]


def test_a_rubric_outside_the_repository_is_read_from_disk(sandbox, model, tmp_path):
    (tmp_path / "mine.md").write_text("PERSONAL RUBRIC\n")
    sandbox.commit(
        {".githooks/commit-msg": f'#!/bin/sh\ngit agent-verdict "$1" mine --doc {tmp_path}/mine.md --path .\n'}
    )
    attest(sandbox, edited(5))
    assert "PERSONAL RUBRIC" in told(model)


def test_gates_in_the_hook_of_an_unborn_branch_review_the_first_commit(sandbox, tmp_path):
    FakeModel(tmp_path / "model").serve(sandbox)
    sandbox.write({".git/hooks/commit-msg": '#!/bin/sh\ngit agent-verdict "$1" a --rule x --path app.py\n'})
    (sandbox.path / ".git/hooks/commit-msg").chmod(0o755)
    attest(sandbox, {"app.py": APP})
    assert "Reviewed-a:" in message(sandbox)


@pytest.mark.parametrize(
    "flags",
    [
        "--rule x",
        "--path .",
        "--path . --standard poetry",
        "--path . --doc missing.md",
        "--path scr --rule x",
        "--path style.md --doc style.md",
        "--path . --rule x --frobnicate",
        "--path . --rule",
    ],
)
def test_a_bad_declaration_exits_2(sandbox, model, flags):
    sandbox.stage(edited(5))
    sandbox.agent_verdict("/dev/null", "gate", *flags.split(), code=2)


def test_a_hook_that_fails_while_listing_stops_attest(sandbox, model):
    sandbox.commit({".githooks/commit-msg": HOOK.replace("2.0", "3")})
    assert "stands in for 2.0.5" in attest(sandbox, edited(5), code=2).err


A, B = (f'git agent-verdict "$1" {name} --rule x --path .' for name in "ab")
PREFIX = """grep -q '^feat: ' "$1" || { echo 'start with feat:' >&2; exit 1; }"""


def commit_hook(sandbox, *lines, first="#!/bin/sh\nset -eu"):
    sandbox.commit({".githooks/commit-msg": "\n".join([first, *lines, ""])})


def listed(sandbox):
    return [gate.name for gate in policy_from_hook(sandbox.repo).gates]


@pytest.mark.parametrize("lines", [(A, B, PREFIX), (PREFIX, A, B)], ids=["after", "before"])
def test_a_check_on_the_message_still_runs_and_hides_no_gate(sandbox, model, lines):
    commit_hook(sandbox, *lines)
    assert "start with feat:" in attest(sandbox, edited(5), code=2).err
    sandbox.agent_verdict("reset", "The subject needs its prefix")
    attest(sandbox, intent="feat: change the app")
    assert "Reviewed-a:" in message(sandbox) and "Reviewed-b:" in message(sandbox)
    assert "(a, b)" in sandbox.verdict("init", "--from-hook").out


@pytest.mark.parametrize(
    "lines",
    [
        (A, 'grep -q . "$1" || exit 0', B),
        (A, 'if ! grep -q feat "$1"', "then", "    echo bad >&2; exit 1", "fi", B),
        ("file=$1", 'subject=$(grep . "$file")', 'case "$subject" in feat*) ;; *) exit 1 ;; esac', A, B),
        ('read -r subject <"$1"', 'echo "$subject" | grep -q feat', A, B),
        ("check() {", '    grep -q feat "$1" || exit 1', "}", 'check "$1"', A, B),
        ("gate() {", '    git agent-verdict "$1" "$2" --rule x --path .', "}", 'gate "$1" a', PREFIX, 'gate "$1" b'),
        ("for name in a b; do", '    git agent-verdict "$1" $name --rule x --path .', "done", PREFIX),
        ("missing-commitlint --edit", A, B, "false"),
        ('printf checking; grep -q x "$1"', A, "exec " + B),
        (A, PREFIX, 'git agent-verdict "$1" b --path . --rule - <<E', "Don't (", "E", PREFIX),
        ('verdict="git agent-verdict"', PREFIX, A, B.replace("git agent-verdict", "$verdict"), PREFIX),
        (A, B, '# git agent-verdict "$1" c --rule x --path .', """echo 'git agent-verdict "$1" d'"""),
    ],
)
def test_every_gate_is_listed_whatever_shape_the_check_has(sandbox, model, lines):
    commit_hook(sandbox, *lines)
    assert listed(sandbox) == ["a", "b"]


@pytest.mark.parametrize(
    "lines",
    [
        (A, "test -e nothing || exit 0", B),
        (A, "test -e nothing || exit 0", "name=b", B.replace(" b ", " $name ")),
        (A, f'if grep -q feat "$1"; then {B}; fi'),
        (A, './more.sh "$1"'),
    ],
)
def test_a_listing_that_misses_a_gate_gives_no_policy(sandbox, model, lines):
    sandbox.write({"more.sh": f"#!/bin/sh\n{PREFIX}\n{B}\n"})
    (sandbox.path / "more.sh").chmod(0o755)
    commit_hook(sandbox, *lines)
    if "test -e" in lines[1]:  # the commit does not reach that line either
        attest(sandbox, edited(5))
    else:
        assert "did not reach" in attest(sandbox, edited(5), code=2).err
    assert "did not reach" in sandbox.verdict("init", "--from-hook", code=2).err
    assert not (sandbox.path / ".gitverdict").exists()


def test_a_hook_too_deep_to_parse_is_listed_only_if_it_runs_to_its_end(sandbox, model):
    deep, unnamed = "{ " * 50 + ":" + "; }" * 50, "name=b; " + B.replace(" b ", " $name ")
    commit_hook(sandbox, deep, A, 'test -e "$1"', unnamed)
    assert listed(sandbox) == ["a", "b"]
    commit_hook(sandbox, deep, A, 'grep -q . "$1" || exit 0', unnamed)
    assert "did not reach" in attest(sandbox, edited(5), code=2).err


def test_a_bad_gate_line_stops_the_listing_even_if_the_hook_swallows_its_failure(sandbox, model):
    commit_hook(sandbox, A, "name=b", B.replace(" b ", " $name ") + " --frobnicate 2>/dev/null || :")
    assert "--frobnicate is no gate flag" in attest(sandbox, edited(5), code=2).err


def test_gate_lines_in_a_script_that_the_hook_calls_are_listed(sandbox, model):
    sandbox.write({".githooks/more.sh": f"{B}\n{PREFIX}\n"})
    commit_hook(sandbox, PREFIX, A, 'sh "$(dirname "${BASH_SOURCE[0]}")/more.sh" "$1"', first="#!/usr/bin/env bash")
    assert listed(sandbox) == ["a", "b"]


@pytest.mark.parametrize(
    ("pins", "code"), [("2 2.0 2.0.5 2.0.0.0", 0), ("2.0.6 2.1 1.9 3 0.1 2.0.5.1", 1), ("two 2. v2 2.x -1", 2)]
)
def test_the_version_pin(sandbox, pins, code):
    for pin in pins.split():
        sandbox.agent_verdict("--require-version", pin, code=code)


def test_the_information_flags(sandbox):
    assert "terse-log" in sandbox.agent_verdict("--standards").out
    assert "MAJOR" in sandbox.agent_verdict("--standards", "security").out
    sandbox.agent_verdict("--standards", "../README", code=2)
    assert "git verdict init" in sandbox.agent_verdict("--repo-setup-guide").out
    assert sandbox.agent_verdict("-V").out.startswith("git-agent-verdict ")


@pytest.mark.parametrize(
    "args", [["await", "--intent", "x"], ["attest", "--timeout", "0"], ["attest", "--timeout", "1d"]]
)
def test_a_foreign_flag_or_bad_value_exits_2(sandbox, args):
    assert "next: git agent-verdict" in sandbox.agent_verdict(*args, code=2).err


def test_flags_may_stand_before_the_gates_name_and_the_file(sandbox, model):
    lines = (
        """git agent-verdict "$1" --rule 'be brief' --path . code\n"""
        'git agent-verdict --simple --standard cli "$1" --path . prose\n'
    )
    sandbox.commit({".githooks/commit-msg": f"#!/bin/sh\nset -e\n{lines}"})
    assert gate_names(lines) == ["code", "prose"]
    gates = policy_from_hook(sandbox.repo, every_line=True).gates
    assert [(gate.name, gate.advisory) for gate in gates] == [("code", False), ("prose", True)]
    sandbox.stage(edited(5))
    assert "gate 'code' has no trailer" in sandbox.run("git", "commit", "-m", "Change", code=1).text
