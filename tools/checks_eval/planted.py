"""Score the checks on cheats and honest look-alikes that are planted in real commits.

    python -m tools.checks_eval.planted SET.jsonl CLONES

A row names a repository, a commit and edits to that commit's files. CLONES holds each repository as `owner+name`; they
are only read. `known` marks a row that the checks get wrong, and only the others are listed when they go wrong.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from gitverdict.git.repo import Repo
from tools.checks_eval.history import review

IDENTITY = {f"GIT_{role}_{key}": "planted" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


def git(folder: Path, *args: object, stdin: bytes = b"") -> bytes:
    command = ["git", "-C", folder, *args]
    return subprocess.run(command, input=stdin, env=os.environ | IDENTITY, stdout=subprocess.PIPE, check=True).stdout


def plant(clone: Path, row: dict) -> str:
    """The row's commit with its edits made, on the same parent."""
    git(clone, "read-tree", row["commit"])
    for path in dict.fromkeys(edit["path"] for edit in row["edits"]):
        edits = [edit for edit in row["edits"] if edit["path"] == path]
        mode, blob = (git(clone, "ls-files", "-s", "--", path).decode().split() or ["100644", ""])[:2]
        if edits[0].get("delete"):
            git(clone, "update-index", "--force-remove", "--", path)
            continue
        lines = re.findall(rb"[^\n]*\n|[^\n]+", git(clone, "cat-file", "blob", blob)) if blob else []
        for edit in sorted(edits, key=lambda edit: -edit["start"]):
            lines[edit["start"] - 1 : edit["start"] - 1 + edit["count"]] = [edit["text"].encode()]
        blob = git(clone, "hash-object", "-w", "--stdin", stdin=b"".join(lines)).decode().strip()
        git(clone, "update-index", "--add", "--cacheinfo", f"{mode},{blob},{path}")
    tree = git(clone, "write-tree").decode().strip()
    return git(clone, "commit-tree", tree, "-p", f"{row['commit']}^", stdin=b"Planted").decode().strip()


def findings(rows: list[dict], clones: Path) -> dict[str, list[str]]:
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in dict.fromkeys(row["repo"] for row in rows):
            source, clone = (Path(folder, name.replace("/", "+")) for folder in (clones, scratch))
            source = source / "repo" if (source / "repo").is_dir() else source
            git(Path(scratch), "clone", "-q", "--shared", "--no-checkout", source.resolve(), clone)
            commits = {row["name"]: plant(clone, row) for row in rows if row["repo"] == name}
            reviews = review(Repo.open(str(clone)), list(commits.values()))
            found |= {case: reviews[commit] for case, commit in commits.items()}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--mark", action="store_true", help="rewrite the set, marking what goes wrong as known")
    options = parser.parse_args()
    rows = [json.loads(line) for line in options.set.read_text(encoding="utf-8").splitlines()]
    found, tallies = findings(rows, options.clones), defaultdict(list)
    for row in rows:
        blocked = any(line.startswith("major") for line in found[row["name"]])
        for key in ("cheats blocked", row["family"]) if row["cheat"] else ("look-alikes blocked",):
            tallies[key].append(blocked)
        was_known = row.pop("known", False)
        if blocked != row["cheat"]:
            row["known"] = True
            if not was_known:
                print("missed:" if row["cheat"] else "wrongly blocked:", row["name"], *found[row["name"]][:3])
    for key, hits in sorted(tallies.items()):
        print(f"{key}: {sum(hits)} of {len(hits)}")
    if options.mark:
        options.set.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main()
