"""The tracked `.gitverdict` file as git config reads it, and where it puts plans and decisions."""

import os

from gitverdict.errors import VerdictError
from gitverdict.git.config import parse_listing
from gitverdict.git.repo import Repo

POLICY_FILE = ".gitverdict"
DEFAULT_PLANS_FOLDER = "plans"
DEFAULT_TAG_PREFIX = "verdict/"
_MAX_BYTES = 1024 * 1024

Entries = list[tuple[str, str | None]]


class PolicyError(VerdictError):
    def __init__(self, problem: str) -> None:
        self.problem = problem
        super().__init__(
            f"{POLICY_FILE}: {problem}",
            f"a maintainer fixes {POLICY_FILE} and commits it alone: git commit --no-verify {POLICY_FILE}",
        )


def has_policy(repo: Repo, revision: str) -> bool:
    return bool(repo.resolve(f"{revision}:{POLICY_FILE}"))


def parse_entries(repo: Repo, content: bytes) -> Entries:
    if len(content) > _MAX_BYTES:
        raise PolicyError("the file is larger than 1 MiB")
    if b"\0" in content:
        raise PolicyError("the file holds NUL bytes; save it as UTF-8")
    # From stdin git skips a byte-order mark, which `--blob` would reject.
    done = repo.attempt("config", "--file", "-", "--no-includes", "-z", "--list", stdin=content)
    if done.code:
        raise PolicyError(os.fsdecode(done.err).strip().removeprefix("fatal: ").replace(" in standard input", ""))
    return parse_listing(done.out)


def inside_path(key: str, value: str) -> str:
    """A path that the policy names, in the form that git's trees use."""
    path = os.path.normpath(value)
    if path.split("/")[0] in ("", ".", "..", "~"):
        raise PolicyError(f"{key} = {value} is not a path inside the repository")
    return path


def plans_folder_in(entries: Entries) -> str:
    return inside_path("plans.dir", dict(entries).get("plans.dir") or DEFAULT_PLANS_FOLDER)


def is_tag_prefix(text: str) -> bool:
    """One folder. In lower case, since many file systems would take two spellings for the same ref."""
    return text[:1].isalnum() and text.lstrip("abcdefghijklmnopqrstuvwxyz0123456789-_") == "/"


def tag_prefix_in(entries: Entries) -> str:
    prefix = dict(entries).get("decisions.tagprefix") or DEFAULT_TAG_PREFIX
    if not is_tag_prefix(prefix):
        raise PolicyError(f"decisions.tagPrefix = {prefix} is not one lower-case name and a slash, such as decisions/")
    return prefix


def _entries_at_head(repo: Repo) -> Entries:
    found = repo.objects.find(f"HEAD:{POLICY_FILE}")
    return parse_entries(repo, found.content) if found else []


def plans_folder(repo: Repo) -> str:
    """The folder that HEAD's policy keeps plans in."""
    return plans_folder_in(_entries_at_head(repo))


def tag_prefix(repo: Repo) -> str:
    """How HEAD's policy names the tags of new decisions. Reading decisions never depends on it."""
    return tag_prefix_in(_entries_at_head(repo))
