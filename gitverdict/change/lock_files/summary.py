"""What a change does to a lock file."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from gitverdict.change.lock_files import documents, lines
from gitverdict.change.lock_files.packages import Lock, Package
from gitverdict.text import one_line

MAX_BYTES = 30_000_000
MOST_LISTED = 300  # of the ordinary kinds of entry. What could be an attack is always listed whole
_MOST_NAMED = 5
_LONGEST_LINE = 500
_TELLING = {"bin", "hasBin", "link", "autoload", "extra", "scripts", "type", "resolved", "resolution", "wheels"}

READERS: dict[str, Callable[[str], Lock]] = {
    "package-lock.json": documents.npm,
    "npm-shrinkwrap.json": documents.npm,
    "yarn.lock": lines.yarn,
    "pnpm-lock.yaml": lines.pnpm,
    "bun.lock": documents.bun,
    **dict.fromkeys(("Cargo.lock", "uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"), documents.toml_packages),
    "Pipfile.lock": documents.pipenv,
    "go.sum": lines.go,
    "go.work.sum": lines.go,
    "Gemfile.lock": lines.bundler,
    "composer.lock": documents.composer,
    "packages.lock.json": documents.nuget,
    "gradle.lockfile": lines.gradle,
    "Package.resolved": documents.swift,
    "pubspec.lock": lines.pub,
    "mix.lock": lines.mix,
}

# With its scheme, so that a step down to http is new too; or as scp writes it.
_HOST = re.compile(
    r"""(?<![\w+.-])([a-z][\w+.-]{0,30}://)(?:[^\s/"'\\?#]*@)?([^\s/"'\\,?#}]+)|\b(git@)([\w.-]+):""", re.I
)


def is_lock_file(path: str) -> bool:
    return posixpath.basename(path) in READERS


def summarise(path: str, old: bytes, new: bytes) -> list[str] | None:
    """None unless both sides are absent or read as the lock file that the name promises: then it is a diff."""
    reader = READERS[posixpath.basename(path)]
    if max(len(old), len(new)) > MAX_BYTES:
        return None
    try:
        before, after = (
            reader(side.decode("utf-8-sig").replace("\r\n", "\n")) if side else Lock([], []) for side in (old, new)
        )
        return list(map(one_line, _differences(before, after))) if before.packages or after.packages else None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _differences(before: Lock, after: Lock) -> Iterator[str]:
    old, new = _versions(before), _versions(after)
    known = set(before.packages)
    arrived = [package for package in dict.fromkeys(after.packages) if package not in known]
    added, removed = sorted(new.keys() - old.keys()), sorted(old.keys() - new.keys())
    changed = sorted(name for name in new.keys() & old.keys() if old[name] != new[name])
    yield f"Packages: {len(added):,} added, {len(removed):,} removed, {len(changed):,} changed, of {len(new):,}"
    if not before.packages:
        yield "There were none before, so the usual registry and every install script count as new"
    yield from _new_hosts(before, after, arrived)
    scripted = {(package.name, package.version) for package in before.packages if package.script}
    had_one = {name for name, _ in scripted}
    yield from dict.fromkeys(
        f"{'New version with' if each.name in had_one else 'New'} install script: {_label(each)} has {each.script}"
        for each in arrived
        if each.script and (each.name, each.version) not in scripted
    )
    yield from _grouped(_against_earlier(before, arrived))
    forms = set(map(_form, before.packages)) | {""}
    yield from _grouped((f"New form of source: {form}", each) for each in arrived if (form := _form(each)) not in forms)
    yield from (f"Added: {name} {new[name]}" for name in added)
    yield from _some([f"Removed: {name} {old[name]}" for name in removed], "removed")
    moves = {name: f"Changed: {name} {old[name]} -> {new[name]}" for name in changed}
    # Such a version names another package, or a place.
    yield from (moves.pop(name) for name in changed if re.search("[:/@]", new[name]))
    yield from _some(list(moves.values()), "changed")
    for label, lock, other in (("Other line added", after, before), ("Other line removed", before, after)):
        common = set(other.rest)
        own = [f"{label}: {line.strip()}" for line in dict.fromkeys(lock.rest) if line not in common]
        yield from own if lock is after else _some(own, "removed")


def _versions(lock: Lock) -> dict[str, str]:
    versions: dict[str, set[str]] = {}
    for package in lock.packages:
        versions.setdefault(package.name, set()).add(package.version.removesuffix("/go.mod"))
    return {name: ", ".join(sorted(each)) for name, each in versions.items()}


def _label(package: Package) -> str:
    return f"{package.name} {package.version}".strip()


def _hosts(text: str) -> set[str]:
    return {"".join(parts).lower() for parts in _HOST.findall(text)}


def _new_hosts(before: Lock, after: Lock, arrived: list[Package]) -> Iterator[str]:
    known = _hosts("\n".join([*before.rest, *(f"{each.version} {each.details}" for each in before.packages)]))
    users = [(host, each) for each in arrived for host in _hosts(f"{each.version} {each.details}") - known]
    yield from _grouped((f"New host: {host}", each) for host, each in users)
    yield from (f"New host: {host}" for host in sorted(_hosts("\n".join(after.rest)) - known - dict(users).keys()))


def _against_earlier(before: Lock, arrived: list[Package]) -> Iterator[tuple[str, Package]]:
    """A package keeps its source, and a version keeps its content. Whatever says otherwise needs a reason."""
    by_name: dict[str, list[Package]] = {}
    for package in before.packages:
        by_name.setdefault(package.name, []).append(package)
    for package in (each for each in arrived if each.name in by_name):
        earlier, source = by_name[package.name], _form(package) or "the default"
        if not package.checksums and all(each.checksums for each in earlier):
            yield "No checksum any more", package
        if not (twins := [each for each in earlier if each.version == package.version]):
            if _form(package) not in map(_form, earlier):
                yield f"New version, now from: {source}", package
            continue
        checksums = frozenset().union(*(twin.checksums for twin in twins))
        if package.source not in {twin.source for twin in twins}:
            yield f"Same version, now from: {source}", package
        if fresh := package.checksums - checksums:
            what = "more" if package.checksums > checksums else "others"
            if kinds := _algorithms(checksums) and _algorithms(fresh) - _algorithms(checksums):
                what += f" (now by {', '.join(sorted(kinds))})"
            yield f"Same version, with checksums: {what}", package
        known = {line for twin in twins for line in twin.details.split("\n")}
        unknown = (line for line in package.details.split("\n") if line not in known)
        fields = {re.split(r"[.: ]", line.strip())[0] for line in unknown}
        if fields and not fresh:
            yield f"Same version, with other {', '.join(sorted(fields & _TELLING)) or 'dependencies or flags'}", package


def _algorithms(checksums: frozenset[str]) -> set[str]:
    return {found[0] for each in checksums if (found := re.match(r"sha\d+|md5", each))}


def _form(package: Package) -> str:
    """The source without what differs from package to package. One that fetches another package has a new form."""
    start, path = (
        re.split(r"(?<![:/])(?=/)|$", package.source, maxsplit=1) if "://" in package.source else ("", package.source)
    )
    for part, word in ((package.name, "NAME"), (package.name.rpartition("/")[2], "NAME"), (package.version, "VERSION")):
        path = re.sub(rf"(?<![^\W_]){re.escape(part)}(?![^\W_])", word, path) if part and part in path else path
    return start + re.sub(r"\b[0-9a-f]{32,}\b", "HASH", path)


def _grouped(pairs: Iterable[tuple[str, Package]]) -> Iterator[str]:
    groups: dict[str, dict[str, None]] = {}
    for key, package in pairs:
        groups.setdefault(key, {})[_label(package)] = None
    for key, names in sorted(groups.items()):
        more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
        yield f"{key}, for {', '.join(list(names)[:_MOST_NAMED])}{more}"


def _some(entries: Sequence[str], what: str) -> Iterator[str]:
    yield from (entry[:_LONGEST_LINE] for entry in entries[:MOST_LISTED])
    if len(entries) > MOST_LISTED:
        yield f"And {len(entries) - MOST_LISTED:,} more {what}"
