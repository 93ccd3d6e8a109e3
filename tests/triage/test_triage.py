"""Triage as a function and as a command. Outputs here are written for the test and are not in the corpus."""

import json
import subprocess
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitverdict.errors import VerdictError
from gitverdict.triage import HARMLESS, LABELS, MACHINE_FAULTS, triage, triage_log
from gitverdict.triage.lines import read_stream
from tools.triage.corpus import read_corpus
from tools.triage.traces import settings_of

REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:5432"


def really(sandbox, line):
    done = subprocess.run(["bash", "-c", line], cwd=sandbox.path, capture_output=True, text=True)
    return triage(line, done.returncode, done.stdout, done.stderr)


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("grep absent a.txt", "no_results"),
        ("grep -c absent a.txt", "no_results"),
        ("cat a.txt | grep absent | head", "no_results"),
        ("grep denied a.txt", "success"),
        ("cat a.txt", "success"),
        ("grep x absent.txt", "file_not_found"),
        ("cat absent.txt | grep x", "file_not_found"),
        ("cat absent.txt 2>&1 | head", "file_not_found"),
        ("diff a.txt b.txt", "differences"),
        ("diff a.txt a.txt", "success"),
        ("diff a.txt absent.txt", "file_not_found"),
        ("no-such-program --version", "command_not_found"),
        ("python -c 'import no_such_package' 2>&1 | tail -3", "missing_dependency"),
        ("python -c '1/0' || true", "runtime_error"),
        ("python -c 'def ('", "syntax"),
        ("python -c 'print(\"12 checked, 0 errors, 0 failed\")'", "success"),
        ("git status --frobnicate", "usage"),
    ],
)
def test_real_commands(sandbox, line, label):
    sandbox.write({"a.txt": "fatal: permission denied\n", "b.txt": "Traceback (most recent call last):\n"})
    assert really(sandbox, line)["label"] == label


@pytest.mark.parametrize("line", ["python -m pytest -q", "python -m unittest 2>&1 | tail -20", "sh check.sh"])
@pytest.mark.parametrize("message", ["connection refused", "request timed out", "No space left on device"])
def test_a_failed_test_is_not_the_machines_fault_whatever_it_says(sandbox, line, message):
    test = f"import unittest\nclass T(unittest.TestCase):\n  def test_a(self): self.assertEqual({message!r}, 'ok')\n"
    sandbox.write({"test_a.py": test, "check.sh": "python -m unittest\n"})
    label = really(sandbox, line)["label"]
    assert label == "test_failure"
    assert label not in MACHINE_FAULTS


def test_tests_that_cannot_be_loaded_are_not_a_test_failure(sandbox):
    sandbox.write({"test_a.py": "import no_such_package\n"})
    assert really(sandbox, "python -m unittest")["label"] == "missing_dependency"


def test_a_search_that_never_ran_is_not_an_empty_search():
    assert triage("./configure && grep x out", 1, "configure: error: no C compiler\n")["label"] not in HARMLESS


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("dress", ["{}", "\ufeff{}", "\x1b[1;31m{}\x1b[0m", "10%\r50%\r{}"])
def test_colours_line_endings_and_progress_bars_change_nothing(dress, ending):
    answer = triage("node seed.js", 1, "", dress.format(REFUSED) + ending)
    assert (answer["label"], answer["evidence"], answer["retry"]) == ("network", [REFUSED], True)


@pytest.mark.parametrize(
    ("stderr", "retry"),
    [
        ("HTTP 429 Too Many Requests", True),
        ("Error: database is locked", True),
        ("SSL certificate verify failed: self signed certificate", False),
        ("error: 401 Unauthorized", False),
        ("CONFLICT (content): Merge conflict in a.txt", False),
    ],
)
def test_retry_only_where_waiting_can_help(stderr, retry):
    assert triage("./job", 1, "", stderr)["retry"] is retry


@pytest.mark.parametrize(
    ("command", "stdout", "cut"),
    [
        ("make", "a\n... [2000 lines truncated] ...\nb\n", True),
        ("make", "a\n[Output truncated]\n", True),
        ("make | head -2", "a\nb\n", True),
        ("make | tail -n 5", "a\nb\n", False),
        ("make", "a.c:1:2: warning: value may be truncated\n", False),
        ("make", "a\nb\n", False),
    ],
)
def test_cut_off_output(command, stdout, cut):
    assert triage(command, 0, stdout)["truncated"] is cut


def test_destructive_comes_from_the_shield():
    assert triage("git reset --hard", 0)["destructive"]
    assert not triage("git status", 0)["destructive"]


def test_a_signal_reads_the_same_in_pythons_form_and_the_shells():
    assert triage("./app", -11) == triage("./app", 139)


def test_a_silent_failure_is_unknown_rather_than_a_guess():
    assert triage("./job", 3)["label"] == "unknown"


def test_the_cause_is_found_deep_in_a_large_log_in_bounded_memory(tmp_path):
    noise = "".join(f"compiling error_page_{n}.c\nwarning: retry {n} failed, ignored\n" for n in range(60_000))
    cause = "cp: error writing 'out.bin': No space left on device"
    log = tmp_path / "build.log"
    log.write_text(f"{noise}{cause}\n{noise}{'x' * 8_000_000}\nmake: *** [Makefile:9: all] Error 1\n")
    triage("make", 2, REFUSED)
    tracemalloc.start()
    answer = triage_log("make", 2, str(log))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (answer["label"], answer["evidence"]) == ("resource", [cause])
    assert peak < log.stat().st_size / 3


def test_the_line_that_explains_a_stack_trace_is_evidence_in_every_runtime():
    missed = [
        row["command"]
        for row in read_corpus("traces")
        for streams in settings_of(row)
        if row["cause"] not in "\n".join(triage(row["command"], row["exit_code"], *streams)["evidence"])
    ]
    assert missed == []


@pytest.mark.parametrize(
    ("message", "frame"),
    [
        ("ledger 7 is shut", "/app/lib/part.rb:{}:in `call'"),
        ("app: app.c:3: main: Assertion `n > 0' failed.", "/lib/libc.so.6(+0x{0}a)[0x7f{0}]"),
        ("SIGSEGV: segmentation violation\nPC=0x7f m=0\nsignal arrived during cgo execution", "\t/app/a.go:{} +0x8"),
        ("WARNING: DATA RACE\nWrite at 0x00c by goroutine 7:", "      /app/a.go:{} +0x3"),
        ("App/main.swift:3: Fatal error: found nil", "{}   libswiftCore.so   0x00007f3 error + 12"),
        ("ERROR: LoadError: ledger 7 is shut", " [{0}] error(s::String)\n   @ Base ./error.jl:{0}"),
    ],
    ids=["rake", "glibc", "cgo", "race", "swift", "julia"],
)
def test_other_shapes_of_trace_hide_no_message(message, frame):
    log = "\n".join([*(f"part {n} is ready" for n in range(50)), message, *map(frame.format, range(100))])
    assert message.splitlines()[0] in triage("./job", 1, log)["evidence"]


@pytest.mark.parametrize(
    "line",
    [
        "Error: 401 Incorrect API key provided: sk-ant-{}",
        "fatal: Authentication failed for 'https://ada:{}@forge.example.org/a.git'",
        "error: request with Authorization: Bearer {} was rejected",
        "error: 403 for https://api.example.org/v1?key={}&a=1",
        "error: cannot connect with password={} host=db",
        "error: invalid token '{}'",
        "error: the value {} is wrong",
        "error: bad settings {{'password': '{}'}}",
        "error: STRIPE_KEY={} was refused",
        "error: curl -u ada:{} failed",
        "error: sent Cookie: session={}",
        "error: " + "x " * 130 + "ghp_{} " + "y " * 400,
    ],
    ids=lambda line: line[:30],
)
def test_secrets_are_masked(line, monkeypatch):
    secret = "q7Zk2mW9xR4t" * 3
    if "the value" in line:
        monkeypatch.setenv("SERVICE_TOKEN", secret)
    (shown,) = triage("./job", 1, "", line.format(secret))["evidence"]
    assert secret[4:12] not in shown
    assert shown.startswith(line[:10])


def test_a_missing_secret_is_not_masked():
    assert triage("./job", 1, "", "error: token=None")["evidence"] == ["error: token=None"]


def test_the_first_error_leads_the_evidence():
    errors = [f"a.c:{n}:1: error: 'v{n}' undeclared (first use in this function)" for n in range(500)]
    assert triage("make", 2, "", "\n".join(errors))["evidence"][0] == errors[0]


@pytest.mark.parametrize("unit", ["a", " ", "a/", "'", "\x1b[", "\x1b]", "error ", "at (", "1:", "\r", "A", "<<", "("])
def test_repetitive_input_ends(unit):
    assert triage(unit * 300, 1, unit * 300_000, "\n".join(unit * n for n in range(480, 600)))["label"] != "success"


PIECES = ["error", "not found", "\n", "\r", "\x1b[31m", "| tail", "grep ", "bash -c ", "'", " ", "1 failed", "\udcff"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=20).map("".join)


@settings(max_examples=300)
@given(TEXTS, st.none() | st.integers(-70, 300) | st.integers(), TEXTS, TEXTS)
def test_any_input_gets_a_whole_answer_and_a_failed_command_is_never_a_success(command, code, stdout, stderr):
    answer = triage(command, code, stdout, stderr)
    assert answer["label"] in (*LABELS, "unknown")
    assert 0 <= answer["confidence"] <= 1
    assert not (code and answer["label"] == "success")
    assert len(answer["evidence"]) <= 6


@given(st.lists(st.sampled_from(["error", " x", "\n", "\r\n", "\r", "\x1b[31m"])).map("".join), st.integers(1, 9))
def test_where_chunks_end_makes_no_difference(text, size):
    assert read_stream(text[start : start + size] for start in range(0, len(text), size)) == read_stream([text])


@pytest.mark.parametrize("request_", [{"command": ["ls"]}, {"exit_code": "1"}, {"exit_code": True}, {"stdout": 3}])
def test_a_wrong_type_is_named(request_):
    with pytest.raises(VerdictError, match=next(iter(request_))):
        triage(**request_)


def test_the_command_takes_json_a_log_or_plain_text(sandbox):
    sandbox.write({"out.log": b"\xef\xbb\xbf\xff\r\n" + REFUSED.encode()})
    request = json.dumps({"command": "node seed.js", "exit_code": 1, "stdout": None, "stderr": REFUSED})
    for args, stdin in [((), request), (("out.log", "--exit-code", 1), ""), (("-",), REFUSED)]:
        assert sandbox.verdict("triage", "--json", *args, stdin=stdin).json()["label"] == "network"
    assert f"\n  {REFUSED}\n" in sandbox.verdict("triage", stdin=request).out
    assert "git verdict triage LOG" in sandbox.verdict("triage", stdin=REFUSED, code=2).err


def test_jsonl_answers_in_order_past_a_bad_request(sandbox):
    requests = '{"command": "rg x", "exit_code": 1}\n{"exit_code": "x"}\n{"command": "true", "exit_code": 0}\n'
    lines = sandbox.verdict("triage", "--jsonl", stdin=requests, code=2).out.splitlines()
    assert [json.loads(line).get("label") for line in lines] == ["no_results", None, "success"]
