"""What a `run` gate reaches outside its snapshot. None of it may stand in for the code under review."""

import json
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from gitverdict.errors import Refusal, VerdictError
from gitverdict.git.calls import outside_environment
from gitverdict.git.diffs import SUBMODULE
from gitverdict.git.index import unstaged_paths
from gitverdict.git.pathspecs import typed_paths
from gitverdict.git.repo import Repo
from gitverdict.git.trees import list_files
from gitverdict.policy.policy import Scope
from gitverdict.settings.project import POLICY_FILE
from gitverdict.text import decode

_AGAIN = "git agent-verdict attest --commit"
_MODULES = ("*.py", "*.js", "*.mjs", "*.cjs", "*.jsx", "*.ts", "*.tsx")


class OtherCode(Refusal):
    """The work tree does not hold the change."""


def check_links(repo: Repo, scope: Scope) -> None:
    """Raise unless all that the gate's links lead to is what the change holds."""
    gate, change = scope.gate, scope.change
    links = gate.values("link")
    if not links:
        return
    is_staged = not change.commit.id
    submodules = {path: entry.id for path, entry in list_files(repo, change.tree).items() if entry.mode == SUBMODULE}
    reached = [Path(repo.root, link) for link in links]
    installs = [place for link in reached for place in _installed_in_place(link)]
    for path, commit in submodules.items():
        if any(place.is_relative_to(Path(repo.root, path)) for place in reached + installs):
            _check_submodule(repo, gate.name, path, commit)
    own = []
    for place in installs:
        top = _checkout_of_this_project(repo, place)
        if top == repo.root:
            own.append(os.path.relpath(place, top))
        elif top:
            raise VerdictError(
                f"gate '{gate.name}' borrows {', '.join(links)}, which loads this project from another checkout, "
                f"{top}, and would test that one's code",
                f"give {repo.root} an environment of its own and install the project there, then: {_AGAIN}",
            )
    # There are installs that we cannot see. For a past commit, to assume one would refuse every review.
    # Those that we see are pointed at the snapshot, which a gate with evidence relies on for its other runs anyway.
    if gate.evidence and not is_staged:
        return
    differing = unstaged_paths(repo, change.tree, "--", submodules="all") if is_staged or own else []
    if edited := [path for path in differing if not (scope.policy.is_plan_path(path) or path == POLICY_FILE)]:
        cause = (
            f"gate '{gate.name}' borrows {', '.join(links)}, which could load the work tree's {', '.join(edited[:20])}"
        )
        if not is_staged:
            raise VerdictError(f"{cause} in place of this commit's", f"check out {change.commit.id[:12]} and review it")
        raise OtherCode(
            f"{cause}, whose edits are not staged. To leave them out, set them aside with git stash --keep-index",
            f"if they belong to this change: git add -- {typed_paths(repo, edited[:20])} && {_AGAIN}",
        )
    if forgotten := _forgotten_modules(repo, change.tree, own, links):
        raise Refusal(
            f"gate '{gate.name}' borrows {', '.join(links)}, which would load "
            f"{', '.join(forgotten[:20])}, which is not in the change. To leave it out, move it away",
            f"if it belongs to this change: git add -- {typed_paths(repo, forgotten[:20])} && {_AGAIN}",
        )


def borrow(repo: Repo, link: str, tree: str, snapshot: str) -> None:
    """Lend the folder. Its links to a workspace's packages lead into the snapshot where that has other code."""
    source = Path(repo.root, link)
    inside = {each: os.path.relpath(each.resolve(), repo.root) for each in _package_links(source)}
    own = {each: path for each, path in inside.items() if _checkout_of_this_project(repo, each.resolve()) == repo.root}
    turned = {
        each: Path(snapshot, path)
        for each, path in own.items()
        if unstaged_paths(repo, tree, "--", f":(literal){path}")
    }

    def lend(place: Path, copy: Path) -> None:
        if any(place in each.parents for each in turned):
            copy.mkdir()
            for entry in place.iterdir():
                lend(entry, copy / entry.name)
        else:
            copy.symlink_to(turned.get(place, place))

    lend(source, Path(snapshot, link))


def snapshot_first(repo: Repo, links: tuple[str, ...], tree: str, snapshot: str) -> dict[str, str]:
    """Variables under which Python finds the snapshot before other code that is installed in place."""
    on_path = (Path(folder).parent for folder in os.get_exec_path() if os.path.isabs(folder))
    environments = [each for each in on_path if (each / "pyvenv.cfg").exists() or (each / "conda-meta").is_dir()]
    places = (
        place for each in (*environments, *(Path(repo.root, link) for link in links)) for place in _editable(each)
    )
    tops = {place: top for place in dict.fromkeys(places) if (top := _checkout_of_this_project(repo, place))}
    # Our own checkout serves better while it has the same code, since it also has what a build made.
    is_same = repo.root in tops.values() and not unstaged_paths(repo, tree, "--", "*.py")
    first = [
        os.path.normpath(os.path.join(snapshot, os.path.relpath(place, top)))
        for place, top in tops.items()
        if top != repo.root or not is_same
    ]
    return {"PYTHONPATH": os.pathsep.join(filter(None, [*first, os.environ.get("PYTHONPATH")]))} if first else {}


def _editable(environment: Path) -> Iterator[Path]:
    """The folders from which a Python environment imports in place: first those on its path, then whole projects."""
    for packages in environment.glob("lib/*/site-packages"):
        for file in packages.glob("*.pth"):
            lines = decode(file.read_bytes()).splitlines()
            yield from (Path(line).resolve() for line in lines if os.path.isabs(line) and os.path.isdir(line))
        for file in packages.glob("*.dist-info/direct_url.json"):
            origin = json.loads(file.read_bytes())
            if origin.get("dir_info", {}).get("editable"):
                yield Path(unquote(urlsplit(origin["url"]).path)).resolve()


def _installed_in_place(link: Path) -> list[Path]:
    places = dict.fromkeys([*_editable(link), *(each.resolve() for each in _package_links(link))])
    return [place for place in places if _is_folder_outside(place, link)]


def _package_links(link: Path) -> list[Path]:
    """The links that npm, pnpm and yarn make to a workspace's packages."""
    links = (each for pattern in ("*", "@*/*") for each in link.glob(pattern) if each.is_symlink())
    return [each for each in links if _is_folder_outside(each.resolve(), link)]


def _is_folder_outside(place: Path, link: Path) -> bool:
    return place.is_dir() and not place.is_relative_to(link.resolve())


def _checkout_of_this_project(repo: Repo, place: Path) -> str | None:
    """The top of the worktree or clone that tracks files in `place`. Another project is a dependency like any other."""
    top = next((str(folder) for folder in (place, *place.parents) if (folder / ".git").exists()), None)
    if top is None:
        return None
    there = Repo(top, outside_environment())
    if not there.attempt("--literal-pathspecs", "ls-files", "--", str(place)).out:
        return None
    if top == repo.root:
        return top
    # Either may be a shallow clone, which starts later than the other.
    starts = there.attempt("rev-list", "--max-parents=0", "HEAD").out.decode().split()
    ours = repo.attempt("rev-list", "--max-parents=0", "HEAD").out.decode().split()
    is_same = any(not repo.attempt("merge-base", "HEAD", each).code for each in starts) or any(
        not there.attempt("merge-base", "HEAD", each).code for each in ours
    )
    return top if is_same else None


def _check_submodule(repo: Repo, gate: str, path: str, commit: str) -> None:
    inside = Repo(os.path.join(repo.root, path), outside_environment())
    if not Path(inside.root, ".git").exists() or inside.resolve("HEAD") != commit:
        raise Refusal(
            f"gate '{gate}' borrows the submodule {path}, which is not at the commit that the change records, "
            f"{commit[:12]}. To record the one that it is at, git add it",
            f"git submodule update --init -- {typed_paths(repo, [path])} && {_AGAIN}",
        )
    state = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
    # Running the gate's own tests leaves these behind.
    if dirty := inside.fields("--no-optional-locks", "status", *state, "--", ":(exclude,glob)**/__pycache__/**"):
        raise Refusal(
            f"gate '{gate}' borrows the submodule {path}, which has edits that the change does not record: "
            + ", ".join(entry[3:] for entry in dirty[:20]),
            f"git -C {shlex.quote(inside.root)} stash --include-untracked && {_AGAIN}",
        )


def _forgotten_modules(repo: Repo, tree: str, folders: list[str], links: tuple[str, ...]) -> list[str]:
    """Untracked modules in the installed folders, if an import in the change names them."""
    if not folders:
        return []
    outside = (f":(exclude,literal){link}" for link in links)
    untracked = repo.fields("ls-files", "-z", "--others", "--exclude-standard", "--", *_MODULES, *outside)
    forgotten = []
    for path in map(Path, untracked):
        name = path.parent.name if path.stem in ("__init__", "index") else path.stem
        if name and any(path.is_relative_to(folder) for folder in folders):
            importing = ("-e", name, "--and", "(", "-e", "import", "--or", "-e", "require", "--or", "-e", "from", ")")
            if not repo.attempt("grep", "-q", "-w", "-F", *importing, tree, "--", *_MODULES).code:
                forgotten.append(str(path))
    return forgotten
