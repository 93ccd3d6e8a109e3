"""Git attributes as a tree declares them, whatever this clone or its user has set."""

import os
from collections.abc import Collection

from gitverdict.git.calls import Git, outside_environment
from gitverdict.git.repo import Repo

_FILE = ".gitattributes"


def set_in_tree(repo: Repo, tree: str, paths: Collection[str], attributes: Collection[str]) -> dict[str, str]:
    """For each path that has one of the attributes set, that attribute."""
    folders = {path[:at] for path in paths for at in range(len(path)) if at == 0 or path[at - 1] == "/"}
    found = repo.objects.look_up(f"{tree}:{folder}{_FILE}" for folder in folders if ".." not in folder.split("/"))
    if not any(name.encode() in file.content for file in found.values() for name in attributes):
        return {}
    import tempfile

    # Before 2.40, git reads attributes only from a work tree or an index.
    with tempfile.TemporaryDirectory() as scratch:
        git = Git(scratch, outside_environment() | {"GIT_ATTR_NOSYSTEM": "1"})
        git.git("init", "--quiet", "--template=")
        for name, file in found.items():
            place = os.path.join(scratch, name.partition(":")[2])
            os.makedirs(os.path.dirname(place), exist_ok=True)
            with open(place, "wb") as copy:
                copy.write(file.content)
        asked = ("-c", f"core.attributesFile={os.devnull}", "check-attr", "--stdin", "-z", *attributes)
        fields = git.fields(*asked, stdin=os.fsencode("\0".join(paths)))
    rows = zip(fields[::3], fields[1::3], fields[2::3], strict=False)
    return {path: name for path, name, value in rows if value in ("set", "true")}
