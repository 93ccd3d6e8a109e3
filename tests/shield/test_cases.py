"""The labelled command lines. They are strings for the shield, and nothing here runs one."""

import shlex

import pytest

from gitverdict.git.repo import Repo
from gitverdict.shield import RULES, shield
from tools.shield_eval.cases import FOLDER, read_cases

CASES = [case for path in sorted(FOLDER.glob("*.txt")) for case in read_cases(path)]
LABELS = sorted({label for label, _ in CASES})


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    """Saves a git process for each of a thousand cases; test_allow.py runs the real one."""
    monkeypatch.setattr(Repo, "git", lambda *args: b"")


def label_of(command, precise=True):
    answer = shield(command)
    return "destructive" if answer["destructive"] and not precise else answer["rule"] or "harmless"


@pytest.mark.parametrize("label", LABELS)
def test_each_case_gets_its_label(label):
    answers = {command: label_of(command, label != "destructive") for wanted, command in CASES if wanted == label}
    assert {command: answer for command, answer in answers.items() if answer != label} == {}


def test_every_rule_has_cases():
    assert set(LABELS) == {*RULES, "destructive", "harmless", "unparsed"}


@pytest.mark.parametrize("wrapper", ["bash -c {}", "sudo -u app ssh web1 {}", "printf %s {} | docker exec -i app sh"])
def test_a_wrapper_keeps_the_answer(wrapper):
    wrapped = {wrapper.format(shlex.quote(command)): shield(command)["destructive"] for _, command in CASES}
    assert [command for command, wanted in wrapped.items() if shield(command)["destructive"] != wanted] == []


@pytest.mark.parametrize("mention", ["echo {}", "git commit -m {}", "grep -rF -- {} ."])
def test_a_mention_is_harmless(mention):
    mentions = [mention.format(shlex.quote(command)) for _, command in CASES]
    assert [command for command in mentions if label_of(command) != "harmless"] == []


def test_windows_line_ends_and_a_byte_order_mark_change_nothing():
    saved = {command: "\ufeff" + command.replace("\n", "\r\n") + "\r\n" for _, command in CASES}
    assert [command for command, variant in saved.items() if label_of(variant) != label_of(command)] == []
