"""The quality figures in the docs, from the installed engine.

    python tools/engine/measure.py questions ROWS.jsonl           rows as for `git verdict engine calibrate`
    python tools/engine/measure.py skills TASKS.jsonl CATALOG     rows of {"task", "relevant": [names]}

With --held-out, only every second row is used, from the second on: those on which nothing was tuned.
"""

import argparse
import json
import math
from pathlib import Path
from statistics import fmean

from gitverdict import DecisionEngine
from gitverdict.local.evaluate.calibration import quality
from gitverdict.local.evaluate.labelled import labelled_row

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("verb", choices=["questions", "skills"])
parser.add_argument("rows", type=Path)
parser.add_argument("catalog", nargs="?")
parser.add_argument("--model")
parser.add_argument("--held-out", action="store_true")
args = parser.parse_args()
engine = DecisionEngine(model=args.model)
rows = [json.loads(line) for line in args.rows.read_bytes().splitlines()][args.held_out :: 1 + args.held_out]

if args.verb == "skills":
    lists = [[skill["name"] for skill in engine.skills(row["task"], args.catalog)["shortlist"]] for row in rows]
    for depth in (1, 5, 19):
        found = (
            fmean(name in names[:depth] for name in row["relevant"]) for row, names in zip(rows, lists, strict=True)
        )
        print(f"{len(rows)} tasks, recall at {depth}: {fmean(found):.3f}")
else:
    examples, answered = [], []
    for row in rows:
        decisions = engine.evaluate(row["state"], row["questions"])["decisions"]
        for name, right in labelled_row(row)[2].items():
            examples.append(([math.log(share + 1e-12) for share in decisions[name]["distribution"].values()], right))
            answered.append(decisions[name]["choice"] is not None)
    accuracy, error = quality(examples)
    print(f"{len(examples)} questions, accuracy {accuracy}, calibration error {error}, answered {fmean(answered):.3f}")
