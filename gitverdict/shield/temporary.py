"""Temporary folders that a command line makes for itself, and may therefore remove."""

import posixpath

from gitverdict.shield.calls import UNKNOWN, Call, Hit, Options

FOLDERS = ("/tmp/", "/var/tmp/", "/private/tmp/", f"{UNKNOWN}TMPDIR/", "/dev/shm/")
FROM_MKTEMP = f"/tmp/{UNKNOWN}mktemp"


class OwnFolders:
    """With `can_look`, a folder whose name is known is left to that look: `mkdir -p` may have found it there."""

    def __init__(self, can_look: bool) -> None:
        self._can_look = can_look
        self._made = [FROM_MKTEMP]
        self.may_hold_work = False

    def _holds(self, path: str) -> bool:
        rests = (path.removeprefix(folder) for folder in self._made if f"{path}/".startswith(f"{folder}/"))
        return any(UNKNOWN not in rest and ".." not in rest for rest in rests)

    def are_all_of(self, hit: Hit) -> bool:
        names = hit.stake.words if hit.stake and hit.stake.kind == "files" else []
        return bool(names) and all(map(self._holds, names))

    def note_call(self, call: Call) -> None:
        if call.program == "mkdir" and len(self._made) < 20:
            for path in map(posixpath.normpath, Options(call.args, "-m --mode").operands[:20]):
                name = next((path.removeprefix(folder) for folder in FOLDERS if path.startswith(folder)), "")
                if name[:1].isalnum() and "*" not in name and (UNKNOWN in path or not self._can_look):
                    self._made.append(path)
        elif call.program in ("mv", "ln", "mount") or "--remove-source-files" in call.args or call.args[:1] == ["mv"]:
            options = Options(call.args, "-t --target-directory")
            paths = [*map(call.shell.path, options.operands + options.values("-t --target-directory"))]
            is_inward = any(folder in path for folder in self._made for path in paths[-1:])
            self.may_hold_work |= is_inward and not all(map(self._holds, paths))

    def note_assignment(self, old: str, new: str) -> None:
        """Which of its values a variable has by the time of a `trap` or after a branch is a guess."""
        self.may_hold_work |= bool(old and new) and self._holds(old) != self._holds(new)
