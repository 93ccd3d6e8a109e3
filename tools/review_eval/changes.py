"""The evaluation's changes. A model wrote and labelled them all.

Each table in cases/STANDARD.toml gives twins with one intent: a clean change, and one with a planted defect.
A `probe` is Python that passes on the clean twin and fails on the other.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path

# The first character of each line of a file says which versions hold it.
_VERSIONS = {
    " ": ("before", "clean", "defective"),
    "-": ("before",),
    "+": ("clean", "defective"),
    "=": ("clean",),
    "!": ("defective",),
    "^": ("before", "clean"),
    "~": ("before", "defective"),
}


@dataclass(frozen=True)
class Change:
    case: str
    standard: str
    intent: str
    defect: str | None  # None: clean
    probe: str | None
    before: dict[str, str]
    after: dict[str, str]


def _version(files: dict[str, str], name: str) -> dict[str, str]:
    texts = {
        path: "".join(line[1:] + "\n" for line in text.splitlines() if name in _VERSIONS[line[:1] or " "])
        for path, text in files.items()
    }
    return {path: text for path, text in texts.items() if text}


def load_changes() -> list[Change]:
    changes = []
    for path in sorted((Path(__file__).parent / "cases").glob("*.toml")):
        for name, case in tomllib.loads(path.read_text(encoding="utf-8")).items():
            before = _version(case["files"], "before")
            for version, defect in (("clean", None), ("defective", case["defect"])):
                after = _version(case["files"], version)
                changes.append(Change(name, path.stem, case["intent"], defect, case.get("probe"), before, after))
    return changes


def write_files(folder: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
