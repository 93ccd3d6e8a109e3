"""The recorded outputs, one compressed JSON Lines file per set."""

import json
import lzma
from pathlib import Path

FOLDER = Path(__file__).with_name("corpus")
REQUEST = ("command", "exit_code", "stdout", "stderr")
# The recipe files behind each generated set. `reference` was recorded apart from them and has none.
RECIPES = {"training": ["files", "services", "programs", "checks"], "unseen": ["unseen"]}


def read_corpus(name: str) -> list[dict]:
    with lzma.open(FOLDER / f"{name}.jsonl.xz") as lines:
        return [json.loads(line) for line in lines]


def write_corpus(name: str, json_lines: bytes) -> None:
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{name}.jsonl.xz").write_bytes(lzma.compress(json_lines, preset=9))
