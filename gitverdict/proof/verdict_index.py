"""Where detached verdicts are filed: in the notes, under the sums of their change's lines.

A look-up opens two folders, however many verdicts there are.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from gitverdict.errors import VerdictError
from gitverdict.git.diffs import ABSENT, SUBMODULE, is_regular
from gitverdict.git.notes import Notes
from gitverdict.git.repo import Repo
from gitverdict.git.trees import FOLDER, list_files, raw_entries
from gitverdict.proof.detached import MAX_BYTES, Detached, NewerFormat, decode
from gitverdict.proof.records import REVIEW_NOTES, review_trees

_FOLDER = "verdicts"
_MOST_LINES = 100  # we write one


def _key(line_sum: int) -> str:
    return f"{line_sum & 0xFFFFFFFF:08x}"


def file_verdicts(repo: Repo, verdicts: Sequence[tuple[Detached, Iterable[int]]]) -> None:
    """Each under its sums. Both sides of its files stay reachable, since the branch will be deleted."""
    lines: dict[str, list[bytes]] = {}
    blobs: set[str] = set()
    for verdict, sums in verdicts:
        line, name = verdict.encode(), f"{verdict.token}.json"
        if len(line) >= MAX_BYTES:
            raise VerdictError(
                f"the verdict on {len(verdict.files):,} files would be over {MAX_BYTES >> 20} MiB",
                "split the branch into several",
            )
        lines |= {f"{_FOLDER}/{key[:2]}/{key[2:4]}/{key[4:]}-{name}": [line] for key in map(_key, sums)}
        for file in verdict.diffs:
            sides = ((file.old_mode, file.old_id), (file.new_mode, file.new_id))
            blobs |= {blob for mode, blob in sides if mode not in (ABSENT, SUBMODULE)}
    if lines:
        Notes(repo, REVIEW_NOTES).append(lines, "File a verdict", keep=blobs)


class VerdictIndex:
    """Our notes and the fetched ones, as they stood on first use. `arriving` are notes commits with no ref yet."""

    def __init__(self, repo: Repo, arriving: Sequence[str] = ()) -> None:
        self._repo = repo
        self._trees: dict[str, dict[bytes, bytes]] = {}
        self._folders: dict[str, list[str]] = {}  # by the start of a key
        self._blobs: dict[str, dict[str, list[str]]] = {}  # by the first half of a key, then by the second
        self._verdicts: dict[str, list[Detached]] = {}  # by blob
        self._problems: dict[str, str] = {}
        arrived = repo.objects.look_up(f"{commit}^{{tree}}" for commit in arriving)
        self._folders[""] = self._open([*review_trees(repo), *(each.id for each in arrived.values())], _FOLDER)

    @property
    def is_empty(self) -> bool:
        return not self._folders[""]

    def holds(self, line_sum: int) -> bool:
        key = _key(line_sum)
        if key[:4] not in self._blobs:
            self._list([key])
        return key[4:] in self._blobs[key[:4]]

    def read(self, sums: Iterable[int]) -> None:
        """Many at once, before `under` is asked for each."""
        keys = set(map(_key, sums))
        self._list(keys)
        self._decode({blob for key in keys for blob in self._blobs[key[:4]].get(key[4:], ())})

    def under(self, sums: Iterable[int]) -> tuple[list[Detached], list[str]]:
        """The verdicts, and what is wrong with each file that holds none."""
        blobs = dict.fromkeys(blob for key in map(_key, sums) for blob in self._blobs[key[:4]].get(key[4:], ()))
        verdicts = [verdict for blob in blobs for verdict in self._verdicts[blob]]
        return verdicts, [self._problems[blob] for blob in blobs if blob in self._problems]

    def problems(self) -> Iterator[tuple[str, str]]:
        """Path and fault of each of all the files that cannot be read."""
        paths = {
            entry.id: f"{_FOLDER}/{path}"
            for folder in self._folders[""]
            for path, entry in list_files(self._repo, folder).items()
        }
        self._decode(paths)
        return ((path, self._problems[blob]) for blob, path in paths.items() if blob in self._problems)

    def _open(self, trees: list[str], name: str) -> list[str]:
        self._load(trees)
        found = (self._trees[tree].get(f"{FOLDER} {name}".encode()) for tree in trees)
        return list(dict.fromkeys(each.hex() for each in found if each))

    def _load(self, trees: Iterable[str]) -> None:
        if unread := [tree for tree in trees if tree not in self._trees]:
            contents = self._repo.objects.read_many(unread)
            self._trees |= {tree: raw_entries(content, len(tree) // 2) for tree, content in contents.items()}

    def _list(self, keys: Collection[str]) -> None:
        if not (unlisted := {key[:4] for key in keys if key[:4] not in self._blobs}):
            return
        for length in (2, 4):
            starts = {start[:length] for start in unlisted if start[:length] not in self._folders}
            self._load(tree for start in starts for tree in self._folders[start[:-2]])
            self._folders |= {start: self._open(self._folders[start[:-2]], start[-2:]) for start in starts}
        self._load(tree for start in unlisted for tree in self._folders[start])
        for start in unlisted:
            listed = self._blobs[start] = {}
            for tree in self._folders[start]:
                for label, blob in self._trees[tree].items():
                    mode, _, name = label.decode(errors="replace").partition(" ")
                    if is_regular(mode):
                        listed.setdefault(name[:4], []).append(blob.hex())

    def _decode(self, blobs: Iterable[str]) -> None:
        unread = [blob for blob in blobs if blob not in self._verdicts]
        sizes = self._repo.objects.look_up(unread, contents=False)
        found = self._repo.objects.look_up(blob for blob, each in sizes.items() if each.size <= MAX_BYTES)
        for blob in unread:
            self._verdicts[blob], problem = [], f"is over {MAX_BYTES >> 20} MiB" if blob in sizes else "is missing"
            for line in found[blob].content.split(b"\n", _MOST_LINES)[:_MOST_LINES] if blob in found else ():
                try:
                    self._verdicts[blob].append(decode(line))
                except NewerFormat as error:
                    problem = f"has format version {error}, which needs a newer gitverdict"
                    break
                except ValueError:
                    problem = "is damaged"
            if not self._verdicts[blob]:
                self._problems[blob] = problem
