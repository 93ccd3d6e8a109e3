"""Where onnxruntime has no build, only the local models are missing."""

import json
import sys

import pytest

from gitverdict.local.ranking import rank
from gitverdict.triage import triage
from tests.support.engine import CHARGED, base_files, choice
from tests.support.gate import gate

FAILURES = ["error: could not resolve host: example.com", "app.c:3:1: error: expected ';'", "naïve words, never seen"]


@pytest.fixture
def absent(monkeypatch):
    base_files()  # on disk, as another Python may have left it
    monkeypatch.setitem(sys.modules, "onnxruntime", None)


def test_triage_is_the_same(monkeypatch):
    usual = [triage("make", 2, "", text) for text in FAILURES]
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert [triage("make", 2, "", text) for text in FAILURES] == usual
    assert all(each["confidence"] < 1 for each in usual[1:])  # the classifier's, and no exact rule's


def test_words_rank_and_doctor_is_content(absent, sandbox):
    assert [index for index, _ in rank("cache prices", ["send mail", "cache the prices"], 5)] == [1]
    gate(sandbox).verdict("doctor")
    sandbox.write({"skills.json": json.dumps([{"name": "pdf", "description": "merge documents"}])})
    listed = sandbox.verdict("skills", "merge documents", "--catalog", "skills.json", "--json").json()
    assert listed["model"] == "bm25" and "onnxruntime" in listed["notes"][0]
    assert "onnxruntime" in sandbox.verdict("engine", "status").err


@pytest.mark.parametrize("command", ["evaluate", "engine init", "engine test", "engine start"])
def test_the_local_models_say_what_is_missing(absent, sandbox, command):
    said = sandbox.verdict(*command.split(), stdin=json.dumps({"state": CHARGED, "questions": choice()}), code=2).err
    assert "need onnxruntime" in said and "install" in said.partition("next:")[2]
