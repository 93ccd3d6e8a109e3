"""The quality figures in the docs, from the installed engine.

    python -m tools.engine.measure questions ROWS...          rows as for `git verdict engine calibrate`, or our sets
    python -m tools.engine.measure skills TASKS CATALOG       rows of {"task", "relevant": [names]}

With --held-out, only every second row is used, from the second on: those on which nothing was tuned.
"""

import argparse
import json
import math
import resource
import time
from pathlib import Path
from statistics import fmean, median

from gitverdict import DecisionEngine
from gitverdict.local.evaluate.calibration import quality
from gitverdict.local.evaluate.labelled import labelled_row


def read_rows(file: Path) -> list[dict]:
    """In a `.txt` set, a question as JSON is followed by lines of `answer | state`."""
    lines = file.read_text("utf-8").splitlines()
    if file.suffix != ".txt":
        return list(map(json.loads, lines))
    rows = []
    for line in lines:
        if line.startswith("{"):
            question = json.loads(line)
        elif line and not line.startswith("#"):
            answer, _, state = line.partition(" | ")
            expected = answer if question["type"] == "choice" else json.loads(answer)
            rows.append({"state": state, "questions": {"q": question}, "expected": {"q": expected}})
    return rows


def measure_skills(engine: DecisionEngine, rows: list[dict], catalog: Path) -> None:
    lists = [[skill["name"] for skill in engine.skills(row["task"], catalog)["shortlist"]] for row in rows]
    for depth in (1, 5, 19):
        found = (
            fmean(name in names[:depth] for name in row["relevant"]) for row, names in zip(rows, lists, strict=True)
        )
        print(f"{len(rows)} tasks, recall at {depth}: {fmean(found):.3f}")


def measure_questions(engine: DecisionEngine, rows: list[dict]) -> str:
    examples, answered, seconds = [], [], []
    for row in rows:
        started = time.perf_counter()
        decisions = engine.evaluate(row["state"], row["questions"])["decisions"]
        seconds.append(time.perf_counter() - started)
        for name, right in labelled_row(row)[2].items():
            examples.append(([math.log(share + 1e-12) for share in decisions[name]["distribution"].values()], right))
            answered.append(decisions[name]["choice"] is not None)
    accuracy, error = quality(examples)
    return (
        f"{len(examples)} questions, accuracy {accuracy}, calibration error {error}, answered {fmean(answered):.3f},"
        f" median {median(seconds) * 1000:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("verb", choices=["questions", "skills"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model")
    parser.add_argument("--held-out", action="store_true")
    args = parser.parse_args()
    engine, wanted = DecisionEngine(model=args.model), slice(args.held_out, None, 1 + args.held_out)
    if args.verb == "skills":
        return measure_skills(engine, read_rows(args.files[0])[wanted], args.files[1])
    for file in args.files:
        print(f"{file.stem}: {measure_questions(engine, read_rows(file)[wanted])}", flush=True)
    return print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MiB")


if __name__ == "__main__":
    main()
