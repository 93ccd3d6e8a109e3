"""Compare our conversions and Laya inputs with their makers' own code. Needs torch, so it has its own environment:

python -m venv .tools/makers && .tools/makers/bin/pip install -e . torch transformers laya
git verdict engine init all && .tools/makers/bin/python tools/engine/check_against_makers.py
"""

import json
import random
import tempfile
from pathlib import Path

import torch
import transformers
from laya.common import build_sequence

from gitverdict import DecisionEngine
from gitverdict.system_one.encoders.runtime import Model
from gitverdict.system_one.encoders.store import BASE, MULTILINGUAL, NLI, locate
from gitverdict.system_one.evaluate.laya import Laya, option_lines
from gitverdict.system_one.evaluate.questions import parse_questions

TEXTS = ["A man is eating a pizza in Köln.", "The long story goes on and on, with 12 twists. " * 30]
WORDS = ["card", "was", "charged", "twice", "[MASK]", "naïve", "refund?", "x_1", "明天", '"quoted"']


def check_conversions():
    for spec, kind in ((MULTILINGUAL, transformers.AutoModel), (NLI, transformers.AutoModelForSequenceClassification)):
        ours, theirs = DecisionEngine().shelf.get(spec, Model), kind.from_pretrained(spec.repository).eval()
        for text in TEXTS:
            ids = ours.tokenizer.encode(text).ids
            gap = (theirs(torch.tensor([ids]))[0][0] - torch.tensor(ours.run(ids))).abs().mean().item()
            print(f"{spec.name}, {len(ids)} tokens: outputs differ by {gap:.4f} on average")
            assert gap < 0.02


def check_laya_inputs(cases=300):
    """Building a row does not depend on the vocabulary or the weights, so the base model's stand in for Laya's."""
    files, dice = locate(BASE), random.Random(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(BASE.repository)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "laya_config.json").write_text(json.dumps({"max_len": 512, "head_max_len": 192}))
        laya = Laya(BASE, files._replace(folder=Path(folder)), "cpu")

    def text(most):
        return " ".join(dice.choices(WORDS, k=dice.randint(1, most)))

    for _ in range(cases):
        kind = dice.choice(["choice", "score", "noul"])
        criteria = {
            "choice": {f"label_{n}": dice.choice([None, text(4), text(60)]) for n in range(dice.randint(2, 20))},
            "score": [f"{n} {text(8)}" for n in range(dice.randint(2, 10))],
            "noul": dice.choice([None, {"true": text(9), "false": text(9)}]),
        }[kind]
        state, asked = dice.choice([text(600), {"a": text(600)}, [text(300), text(300)]]), text(120)
        question = parse_questions({"q": {"type": kind, "instructions": asked, "criteria": criteria}})["q"]
        theirs = build_sequence(
            tokenizer, state, {"t": kind, "ins": asked, "crit": criteria}, truncate_left=isinstance(state, list)
        )
        assert laya.row(state, question, option_lines(question))[:2] == theirs, question
    print(f"Laya: {cases} random requests give the same ids and markers")


check_laya_inputs()
check_conversions()
