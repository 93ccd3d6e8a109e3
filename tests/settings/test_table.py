"""The table of settings is complete, and gives the defaults and the checks."""

import ast
import re

import pytest

from gitverdict.errors import VerdictError
from gitverdict.git.config import GitConfig
from gitverdict.local.settings import SECTION, EngineSettings
from gitverdict.settings.kinds import as_text
from gitverdict.settings.table import JOBS, OPENAI_API, RECHECK, SETTINGS, UNGUARDED, section
from tools.reference import ROOT, SECTIONS

KEY = re.compile(rf"(?<![\w./-])(?:{'|'.join(SECTIONS)})\.(?!NAME\b)[a-zA-Z]+")


def written_texts():
    for path in (ROOT / "gitverdict").rglob("*.py"):
        constants = (node.value for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Constant))
        yield path, "\n".join(value for value in constants if isinstance(value, str))
    pages = [*ROOT.glob("docs/**/*.md"), *ROOT.glob("gitverdict/**/*.md")]
    for path in [ROOT / "README.md", *pages, *ROOT.glob("hooks/*")]:
        yield path, path.read_text()


def config(setting, *values):
    return GitConfig("".join(f"{setting.key}\n{value}\0" for value in values).encode())


def test_every_key_that_is_read_or_documented_is_declared():
    named = {key: path.name for path, text in written_texts() for key in KEY.findall(text)}
    declared = {setting.key for setting in SETTINGS}
    assert {key: name for key, name in named.items() if key not in declared} == {}
    assert declared == {setting.key for name in SECTIONS for setting in section(name).values()}
    assert tuple(section(SECTION)) == EngineSettings._fields


@pytest.mark.parametrize("setting", [each for each in SETTINGS if each.default is not None], ids=lambda each: each.key)
def test_a_default_passes_its_own_check(setting):
    assert setting.parse(as_text(setting.default)) == setting.default


def test_the_last_value_wins_and_an_empty_one_is_unset():
    assert JOBS.read(config(JOBS, "2", "7")) == 7
    assert JOBS.read(config(JOBS, "2", "")) == 4
    assert RECHECK.read(config(RECHECK, "Yes")) and not RECHECK.read(config(RECHECK))
    assert UNGUARDED.read(config(UNGUARDED, "a", "", "b")) == ["a", "b"]
    assert OPENAI_API.read(config(OPENAI_API, "Chat"), "responses") == "chat"


@pytest.mark.parametrize(
    ("setting", "value", "allowed", "example"),
    [
        (JOBS, "0", "a whole number above 0", 4),
        (JOBS, "-1", "a whole number above 0", 4),
        (RECHECK, "x", "true or false", "true"),
    ],
)
def test_a_bad_value_is_named_with_a_command_that_mends_it(setting, value, allowed, example):
    with pytest.raises(VerdictError) as raised:
        setting.read(config(setting, value))
    assert str(raised.value) == f"{setting.key} is '{value}', not {allowed}\nnext: git config {setting.key} {example}"
