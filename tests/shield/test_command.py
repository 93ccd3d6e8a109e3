"""`git verdict shield`."""

import json
import sys

import pytest

from gitverdict.shield import RULES


def test_the_three_answers(sandbox):
    assert sandbox.verdict("shield", "git status").out == "harmless: nothing destructive found\n"
    assert sandbox.verdict("shield", "git reset --hard", code=1).out == (
        "destructive (git.reset): discards uncommitted changes\nsafer: git stash, or git reset --keep\n"
    )
    unparsed = sandbox.verdict("shield", "echo 'a", code=2)
    assert unparsed.out == "unparsed: cannot tell what would run: a ' is not closed\n"
    assert unparsed.err.startswith("next: ")


@pytest.mark.parametrize(
    ("args", "stdin"),
    [
        (["git clean -f", "--json"], ""),
        (["--json", "git", "clean", "-f"], ""),
        (["--json", "--", "sh", "-c", "git clean -f"], ""),
        (["--repo", ".", "git clean -f", "--json"], ""),
        (["--json"], "\ufeffgit clean -f\r\n"),
        (["--json"], '{ "git" clean -f; }'),
        (["--json"], '{\n  "command": "git clean -f"\n}'),
    ],
)
def test_each_way_to_ask(sandbox, args, stdin):
    assert sandbox.verdict("shield", *args, stdin=stdin, code=1).json() == {
        "destructive": True,
        "authorized": False,
        "rule": "git.clean",
        "reason": "deletes untracked files",
        "safer": "git clean -n, or git stash --include-untracked",
        "parsed": True,
    }


@pytest.mark.parametrize(
    ("args", "stdin", "cause"),
    [
        ([], " \n", "no command"),
        ([], '{"cmd": "ls"}', "the key 'command'"),
        ([], '{"command": ["ls"]}', "not a string"),
        ([], '{"command": "ls"', "not JSON"),
        (["git clean", "src"], "", "one quoted argument"),
        (["--jsonl", "ls"], "", "from stdin"),
    ],
)
def test_bad_input_is_explained(sandbox, args, stdin, cause):
    error = sandbox.verdict("shield", *args, stdin=stdin, code=2).err
    assert cause in error
    assert "next: " in error


def test_json_lines_exit_0_when_all_are_answered(sandbox):
    requests = "".join(json.dumps({"command": command}) + "\n" for command in ("ls", "git push -f", "("))
    lines = sandbox.verdict("shield", "--jsonl", stdin=requests).out.splitlines()
    assert [json.loads(line)["rule"] for line in lines] == [None, "refs.force-push", "unparsed"]


def test_repo_names_whose_settings_count(sandbox, home):
    sandbox.git("config", "verdict.shieldAllow", "git.clean")
    sandbox.verdict("shield", "git clean -f")
    sandbox.verdict("shield", "--repo", home, "git clean -f", code=1)


def test_rules_are_listed(sandbox):
    assert [row["rule"] for row in sandbox.verdict("shield", "--rules", "--json").json()] == list(RULES)
    assert "gate.waive" in sandbox.verdict("shield", "--rules").out


def test_a_harmless_command_loads_no_git_and_nothing_slow(sandbox):
    program = "import sys; from gitverdict.cli.main import verdict; verdict(); print(*sys.modules)"
    loaded = sandbox.run(sys.executable, "-c", program, "shield", "git status | head").out.split()
    assert "gitverdict.shield" in loaded
    assert not {"click", "pygit2", "pydantic", "typing", "subprocess", "gitverdict.git.repo"}.intersection(loaded)
