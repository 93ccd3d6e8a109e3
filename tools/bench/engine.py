"""Typed questions and skills, against a bare encoder pass, Python's start, and Decisors."""

import itertools
import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import gitverdict
from gitverdict.local.encoders.encoder import Encoder
from gitverdict.local.encoders.store import BASE
from tools.bench.timing import TOOLS, Row, command, medians, python_start

VERBS = ["cancel", "renew", "export", "share", "find", "repair", "translate", "archive", "compare", "schedule"]
THINGS = ["card", "invoice", "order", "flight", "report", "photo", "contract", "backup", "meeting", "parcel"]
STATE = "I was charged twice for the same thing last week, so please cancel my order"
TASK = "Can you go through last year's invoices from our suppliers and export them for the accountant, with totals?"
CRITERIA = {f"{verb}_{thing}": f"{verb} {thing}" for verb, thing in itertools.product(VERBS[:4], THINGS[:5])}
QUESTIONS = {"q": {"type": "choice", "instructions": "What is wanted?", "criteria": CRITERIA}}
SKILLS = [
    {"name": f"{verb}-{thing}-{where}", "description": f"Use this to {verb} any {thing} that is kept {where}."}
    for verb, thing, where in itertools.product(VERBS, THINGS, ("online", "locally"))
]
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == 'darwin' else 2**10))"
)
PEER_SHORTLIST = (
    "import json; from decisors.referee import skill_shortlist; "
    "print(skill_shortlist(sys.argv[1], json.load(open(sys.argv[2]))))"
)


def rows(scratch: Path) -> Iterator[Row]:
    catalog = scratch / "skills.json"
    catalog.write_text(json.dumps(SKILLS))
    request = json.dumps({"state": STATE, "questions": QUESTIONS}).encode()
    encoder = gitverdict.DecisionEngine().models.get(BASE, Encoder)
    for what, text, job in (
        ("A warm choice among 20 options", STATE, lambda: gitverdict.evaluate(STATE, QUESTIONS)),
        ("A warm query over 200 skills", TASK, lambda: gitverdict.skills(TASK, catalog)),
    ):
        ours, bare = medians(job, lambda text=text: encoder.run(encoder.tokenizer.encode(text).ids), rounds=201)
        yield Row(what, "one bare encoder pass", ours / bare, 2)

    evaluate = command("git", "verdict", "evaluate", "--json", cwd=scratch, stdin=request)
    skills = command("git", "verdict", "skills", TASK, "--catalog", catalog, "--json", cwd=scratch)
    *cold, python = medians(evaluate, skills, python_start, rounds=9)
    peak = subprocess.run(
        [sys.executable, "-c", PEAK, "git", "verdict", "evaluate"], input=request, capture_output=True, check=True
    )
    for verb, taken in zip(("evaluate", "skills"), cold, strict=True):
        yield Row(f"`{verb}`, start to first answer", "`python -c pass`", taken / python, 25)
    yield Row("`evaluate`, peak memory in MiB", "1 MiB", float(peak.stdout), 150)

    peer = command(
        sys.executable, "-c", f"import sys; sys.path.append({str(_decisors())!r}); {PEER_SHORTLIST}", TASK, catalog
    )
    command("git", "verdict", "engine", "start", cwd=scratch)()
    try:
        *served, theirs, python = medians(evaluate, skills, peer, python_start, rounds=15)
    finally:
        command("git", "verdict", "engine", "stop", cwd=scratch)()
    for verb, taken in zip(("evaluate", "skills"), served, strict=True):
        yield Row(f"`{verb}`, with the daemon up", "`python -c pass`", taken / python, 6)
    yield Row("Decisors 0.1.0, a shortlist by word overlap", "`python -c pass`", theirs / python)


def _decisors() -> Path:
    """Without its dependencies: the shortlist needs neither torch nor Laya's weights."""
    folder = TOOLS / "decision-maker-0.1.0"
    if not (folder / "decisors").exists():
        command(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, "decision-maker==0.1.0")()
    return folder
