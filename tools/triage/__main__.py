"""Rebuild the triage model and print how well it does: python -m tools.triage [--record]"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np

from gitverdict.triage.classifier import MODEL
from tools.bench.timing import TOOLS
from tools.triage.corpus import RECIPES, read_corpus, write_corpus
from tools.triage.measure import answers, best_temperature, logits_with_tool_left_out, summary
from tools.triage.train import example, fit, to_onnx

HERE = Path(__file__).parent
NAMESPACES = [
    "--map-root-user",
    "--net",
    "--mount",
    "--uts",
    "--ipc",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
]


def record(tools: Path) -> None:
    subprocess.run(["bash", HERE / "install.sh", tools], check=True)
    sealed = ["env", "-i", "PATH=/usr/bin:/usr/sbin", "unshare", *NAMESPACES, "bash", HERE / "seal.sh", tools]
    for name, recipes in RECIPES.items():
        generate = [*sealed, sys.executable, "-m", "tools.triage.generate", tools, *recipes]
        write_corpus(name, subprocess.run(generate, check=True, stdout=subprocess.PIPE).stdout)


def rebuild() -> None:
    training, reference, unseen = ([*map(example, read_corpus(name))] for name in ("training", "reference", "unseen"))
    known = training + reference
    logits = logits_with_tool_left_out(known)
    temperature = best_temperature(known, logits)
    model = fit(known)
    MODEL.write_bytes(to_onnx(model, temperature))
    print(f"{len(model.vocabulary):,} features, temperature {temperature:.2f}, {MODEL.stat().st_size:,} bytes")
    print("each tool left out in turn:", summary(known, answers(known, logits / temperature)))
    logits = np.array([model.logits(each) for each in unseen])
    print("tools never trained on:", summary(unseen, answers(unseen, logits / temperature)))


parser = argparse.ArgumentParser(prog="python -m tools.triage", description="Rebuild the triage model.")
parser.add_argument("--record", action="store_true", help="first install the tools and run the recipes again (Linux)")
parser.add_argument("--tools", type=Path, default=TOOLS / "triage", help="where the tools are installed")
arguments = parser.parse_args()
if arguments.record:
    record(arguments.tools.resolve())
rebuild()
