"""Compare our conversions and our Laya inputs with their makers' own code.

That code needs torch and an older tokenizers, so it runs in an environment of its own:

    python -m venv .tools/makers && .tools/makers/bin/pip install torch transformers laya
    python tools/engine/check_against_makers.py ours | .tools/makers/bin/python tools/engine/check_against_makers.py
"""

import json
import random
import sys
import tempfile
from pathlib import Path

TEXTS = ["A man is eating a pizza in Köln.", "The long story goes on and on, with 12 twists. " * 30]
WORDS = ["card", "was", "charged", "twice", "[MASK]", "naïve", "refund?", "x_1", "明天", '"quoted"']


def random_request(dice):
    def text(most):
        return " ".join(dice.choices(WORDS, k=dice.randint(1, most)))

    kind = dice.choice(["choice", "score", "noul"])
    criteria = {
        "choice": {f"label_{n}": dice.choice([None, text(4), text(60)]) for n in range(dice.randint(2, 20))},
        "score": [f"{n} {text(8)}" for n in range(dice.randint(2, 10))],
        "noul": dice.choice([None, {"true": text(9), "false": text(9)}]),
    }[kind]
    state = dice.choice([text(600), {"a": text(600)}, [text(300), text(300)]])
    return state, {"type": kind, "instructions": text(120), "criteria": criteria}


def ours():
    from gitverdict import DecisionEngine
    from gitverdict.local.encoders.runtime import Model
    from gitverdict.local.encoders.store import BASE, MULTILINGUAL, NLI
    from gitverdict.local.evaluate.laya import Laya, option_lines
    from gitverdict.local.evaluate.questions import parse_questions

    models, outputs, rows, dice = DecisionEngine().models, [], [], random.Random(0)
    for model in (models.get(MULTILINGUAL, Model), models.get(NLI, Model)):
        for ids in (model.tokenizer.encode(text).ids for text in TEXTS):
            outputs.append((model.spec.repository, model.spec is NLI, ids, model.run(ids).tolist()))
    # Building a row does not depend on the vocabulary or the weights, so the base model's stand in for Laya's.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "laya_config.json").write_text(json.dumps({"max_len": 512, "head_max_len": 192}))
        laya = Laya(BASE, models.get(BASE, Model).files._replace(folder=Path(folder)), "cpu")
    for state, asked in (random_request(dice) for _ in range(300)):
        question = parse_questions({"q": asked})["q"]
        rows.append((state, asked, laya.row(state, question, option_lines(question))[:2]))
    json.dump([BASE.repository, rows, outputs], sys.stdout)


def theirs():
    import torch
    from laya.common import build_sequence
    from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

    vocabulary, rows, outputs = json.load(sys.stdin)
    tokenizer = AutoTokenizer.from_pretrained(vocabulary)
    for state, asked, row in rows:
        question = {"t": asked["type"], "ins": asked["instructions"], "crit": asked["criteria"]}
        assert list(build_sequence(tokenizer, state, question, truncate_left=isinstance(state, list))) == row, asked
    print(f"Laya: {len(rows)} random requests give the same ids and markers")
    for repository, classifies, ids, output in outputs:
        model = (AutoModelForSequenceClassification if classifies else AutoModel).from_pretrained(repository).eval()
        gap = (model(torch.tensor([ids]))[0][0] - torch.tensor(output)).abs().mean().item()
        print(f"{repository}, {len(ids)} tokens: outputs differ by {gap:.4f} on average")
        assert gap < 0.02


ours() if sys.argv[1:] == ["ours"] else theirs()
