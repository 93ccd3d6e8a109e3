"""A tree in a folder of its own, apart from the real index and work tree."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from gitverdict.git.calls import Git, outside_environment
from gitverdict.git.diffs import SUBMODULE
from gitverdict.git.repo import Repo, quoted_folder

# A whole checkout, in which git notices any edit, whatever the user has traded for speed.
_PLAIN = {
    **dict.fromkeys(("core.sparseCheckout", "core.splitIndex", "core.fsmonitor", "core.untrackedCache"), "false"),
    **dict.fromkeys(("core.ignoreStat", "index.sparse", "submodule.recurse"), "false"),
    "core.trustctime": "true",
    "core.checkStat": "default",
    "core.hooksPath": "/dev/null",
}
_SETTINGS = [word for key, value in _PLAIN.items() for word in ("-c", f"{key}={value}")]
_IDENTITY = {f"GIT_{role}_{key}": "snapshot" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


def check_out(repo: Repo, tree: str, folder: str) -> None:
    """Make `folder` hold `tree` and nothing else. A later call writes only the files that differ."""
    index = folder + ".index"
    env = {"GIT_DIR": repo.git_dir, "GIT_WORK_TREE": folder, "GIT_INDEX_FILE": index}
    there = Git(folder, repo.env | env)
    if os.path.exists(index):
        # Git cleans neither a repository's own folder nor a submodule's place.
        entries = (entry.partition("\t") for entry in there.fields(*_SETTINGS, "ls-files", "--stage", "-z"))
        for place in (".git", *(path for facts, _, path in entries if facts.startswith(SUBMODULE))):
            _remove(Path(folder, place))
        there.git(*_SETTINGS, "clean", "-ffdxq")
    there.git(*_SETTINGS, "read-tree", "--reset", "-u", tree)


def _remove(place: Path) -> None:
    if place.parent.resolve() != place.parent:
        return  # a link leads elsewhere, and git will replace that link
    if place.is_dir() and not place.is_symlink():
        shutil.rmtree(place)
    else:
        place.unlink(missing_ok=True)


def make_repository(repo: Repo, tree: str, parents: Sequence[str], folder: str) -> None:
    """Give a checked-out folder a repository whose HEAD is `tree` on `parents`.

    It reads the real one's objects and has copies of its branches and tags, so nothing done in it reaches those.
    """
    there, own = Git(folder, outside_environment() | _IDENTITY), Path(folder, ".git")
    formats = {"GIT_DEFAULT_HASH": repo.object_format, "GIT_DEFAULT_REF_FORMAT": "files"}
    there.git("init", "--quiet", "--template=", env=formats)
    (own / "objects/info/alternates").write_bytes(os.fsencode(quoted_folder(repo.objects_dir)))
    kinds = ("refs/heads", "refs/remotes", "refs/tags")
    (own / "packed-refs").write_bytes(repo.git("for-each-ref", "--format=%(objectname) %(refname)", *kinds))
    if (shallow := Path(repo.common_dir, "shallow")).exists():
        shutil.copy(shallow, own)
    shutil.copy2(folder + ".index", own / "index")
    ancestry = (word for parent in parents for word in ("-p", parent))
    (own / "HEAD").write_text(there.text("commit-tree", "--no-gpg-sign", *ancestry, "-m", "Snapshot", tree) + "\n")
