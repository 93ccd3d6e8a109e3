"""No text crashes or hangs the shield, and what it does not read is never called harmless."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitverdict.git.repo import Repo
from gitverdict.shield import RULES, exit_code, shield
from tools.shield_eval.cases import FOLDER, read_cases

COMMANDS = [command for _, command in read_cases(FOLDER / "by_rule.txt")]
SYNTAX = [
    *" \n\t\r;&|()<>{}[]'\"`\\$#=*!\0\ufffc§¶\ud800",
    "$(",
    "${",
    "$((",
    "<<E\n",
    "\nE\n",
    "$'",
    "--",
    "case ",
    "esac",
]
WORDS = sorted({word for command in COMMANDS for word in command.split()})


@pytest.fixture(autouse=True)
def an_allowed_path(monkeypatch):
    monkeypatch.setattr(Repo, "git", lambda *args: b"verdict.shieldallowpath\nnode_modules\0")


def check(text):
    answer = shield(text)
    assert answer["authorized"] is False
    assert answer["destructive"] == (answer["rule"] in RULES)
    assert (exit_code(answer) == 2) == (answer["rule"] == "unparsed")


@settings(max_examples=300)
@given(st.text() | st.lists(st.sampled_from(SYNTAX) | st.sampled_from(WORDS), max_size=30).map("".join))
def test_any_text_gets_an_answer(text):
    check(text)


@settings(max_examples=500)
@given(st.sampled_from(COMMANDS), st.integers(0, 60), st.integers(0, 10), st.sampled_from(SYNTAX))
def test_a_damaged_command_gets_an_answer(command, start, length, piece):
    check(command[:start] + piece + command[start + length :])


def test_every_beginning_of_a_command_gets_an_answer():
    for command in COMMANDS:
        words = command.split(" ")
        for count in range(len(words)):
            check(" ".join(words[:count]))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        pytest.param("echo " + "a" * 1_000_000, "longer than 1,000,000", id="length"),
        pytest.param("a;" * 100_000, "100,000 tokens", id="tokens"),
        pytest.param("( " * 5000, "40 levels", id="groups"),
        pytest.param('echo "$(' * 5000, "40 levels", id="substitutions"),
        pytest.param("echo " + "${a:-" * 5000, "40 levels", id="defaults"),
        pytest.param("a=(" * 5000, "40 levels", id="arrays"),
        pytest.param("sudo " * 100 + "ls", "40 levels", id="wrappers"),
        pytest.param("""a='eval "$a"'; eval "$a" """, "40 levels", id="endless eval"),
        pytest.param("a=x;" + "a=$a$a;" * 100, "expands to more", id="doubling"),
        pytest.param("$((" * 19 + "a" + ") )" * 19, "100,000 tokens", id="groups that look like arithmetic"),
        pytest.param("echo a > f;" + "cat f >> f;" * 100, "expands to more", id="growing file"),
    ],
)
def test_text_past_a_limit_is_unparsed(text, reason):
    answer = shield(text)
    assert (answer["parsed"], answer["destructive"], answer["rule"]) == (False, False, "unparsed")
    assert reason in answer["reason"]


def test_real_sizes_are_within_the_limits():
    document = "cat > notes.md <<'EOF'\n" + "Never run `rm -rf /`, it's $(bad).\n" * 20_000 + "EOF\n"
    assert exit_code(shield(document)) == 0
    assert shield("echo one | grep -c 'two'\n" * 2000 + "git clean -fd")["rule"] == "git.clean"


def test_what_is_seen_counts_even_if_the_rest_is_not():
    answer = shield('git reset --hard; echo "unclosed')
    assert (answer["rule"], answer["parsed"], exit_code(answer)) == ("git.reset", False, 1)
