"""What a model gate asks, with its rubrics read."""

import os
from dataclasses import dataclass
from pathlib import Path

from gitverdict.git.repo import Repo
from gitverdict.policy.gate import Gate
from gitverdict.text import decode


@dataclass(frozen=True)
class Criteria:
    gate: str
    standards: tuple[str, ...] = ()
    docs: tuple[tuple[str, str], ...] = ()  # name and text
    rules: tuple[str, ...] = ()
    template: str | None = None  # replaces the standing instructions
    advisory: bool = False
    model: str | None = None
    pathspecs: tuple[str, ...] = ()


def gate_criteria(repo: Repo, gate: Gate) -> Criteria:
    committed = repo.objects.read_many(gate.blobs.values())

    def text(path: str) -> str:
        content = committed[gate.blobs[path]] if path in gate.blobs else _outside_file(repo, gate, path)
        return decode(content).replace("\r\n", "\n")

    prompt = gate.value("prompt")
    return Criteria(
        gate=gate.name,
        standards=gate.values("standard"),
        docs=tuple((path, text(path)) for path in gate.values("doc")),
        rules=gate.values("rule"),
        template=text(prompt) if prompt else None,
        advisory=gate.advisory,
        model=gate.value("model"),
        pathspecs=gate.paths,
    )


def _outside_file(repo: Repo, gate: Gate, path: str) -> bytes:
    place = Path(repo.root, os.path.expanduser(path)).resolve()
    if not place.is_file():
        raise gate.error(f"names {path}, which is not a file")
    if place.is_relative_to(repo.root) and repo.git("--literal-pathspecs", "ls-files", "--", str(place)):
        raise gate.error(f"names {path}, a tracked file; give its path from the top, so that it is read from HEAD")
    return place.read_bytes()
