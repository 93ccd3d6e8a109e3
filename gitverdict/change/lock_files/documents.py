"""Lock files in JSON and TOML. A reader fails in any way at all on a file that is not of its format."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from gitverdict.change.lock_files.packages import Lock, Package, checksums_in, flattened

_SOURCES = ("resolved", "source", "dist", "index", "git", "ref", "path", "file", "url", "location", "vcs", "directory")
_CHECKSUMS = re.compile(r"(?:integrity|checksum|hash|hashes|shasum|sha256|revision)\"?: \"?([^\n\"]+)", re.IGNORECASE)
_FILES = ("sdist", "wheels", "files", "archive")
# No installer reads these, and they are full of addresses.
_FOR_PEOPLE = ("funding", "homepage", "support", "authors", "description", "deprecated", "license")


def _package(name: str, entry: dict[str, Any], script: str = "", version_key: str = "version") -> Package:
    facts = {key: value for key, value in entry.items() if key not in _FOR_PEOPLE and key != version_key}
    sources = [line.partition(": ")[2] for key in _SOURCES if key in facts for line in flattened(facts[key], key)]
    files = (each for key in _FILES if key in facts for each in (facts[key] if key.endswith("s") else [facts[key]]))
    # Up to the first slash, however an installer may read that.
    sources += sorted({re.sub(r"(?s)^([^/]*/+[^/]*).*", r"\1", each.get("url", "")) for each in files})
    details = "\n".join(flattened(facts))
    checksums = checksums_in(_CHECKSUMS.findall(details))
    return Package(name, str(entry.get(version_key, "")), " ".join(filter(None, sources)), checksums, script, details)


def _json(text: str) -> Any:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            raise ValueError("a key stands twice, and tools differ on which counts")
        return fields

    return json.loads(text, object_pairs_hook=once_each)


def npm(text: str) -> Lock:
    def nested(entries: dict[str, Any]) -> Iterator[Package]:
        for name, entry in entries.items():
            yield from nested(entry.pop("dependencies", {}))
            yield _package(name, entry)

    document = _json(text)
    entries = document.pop("packages", {})
    packages = list(nested(document.pop("dependencies", {})))  # versions 1 and 2
    own = {place or "project": entry for place, entry in entries.items() if "node_modules/" not in place}
    for place, entry in entries.items():
        if "node_modules/" in place:
            name = place.rpartition("node_modules/")[2]
            name += f" (in fact {entry['name']})" if entry.get("name", name) != name else ""
            packages.append(_package(name, entry, "an install script" if entry.get("hasInstallScript") else ""))
    return Lock(packages, [*flattened(document), *flattened(own)])


def bun(text: str) -> Lock:
    document = _json(re.sub(r",(?=\n *[\]}])", "", text))  # it ends lists with a comma
    packages = []
    for resolution, *more in document.pop("packages").values():
        name, _, version = resolution[1:].partition("@")
        source, *checksums = [each for each in more if isinstance(each, str)] or [""]
        details = "\n".join(flattened([resolution, *more]))
        packages.append(Package(resolution[0] + name, version, source, frozenset(checksums), "", details))
    return Lock(packages, list(flattened(document)))


def composer(text: str) -> Lock:
    def script(entry: dict[str, Any]) -> str:
        return "a Composer plug-in" if entry.get("type") in ("composer-plugin", "composer-installer") else ""

    document = _json(text)
    entries = [*document.pop("packages"), *document.pop("packages-dev", [])]
    return Lock([_package(each["name"], each, script(each)) for each in entries], list(flattened(document)))


def pipenv(text: str) -> Lock:
    document = _json(text)
    rest = list(flattened(document.pop("_meta")))
    return Lock([_package(name, entry) for group in document.values() for name, entry in group.items()], rest)


def nuget(text: str) -> Lock:
    document = _json(text)
    entries = [each for target in document.pop("dependencies").values() for each in target.items()]
    return Lock([_package(name, entry, version_key="resolved") for name, entry in entries], list(flattened(document)))


def swift(text: str) -> Lock:
    document = _json(text)
    oldest = document.get("object", {}).pop("pins", [])
    pins = [pin | {"identity": pin["package"], "location": pin["repositoryURL"]} for pin in oldest]
    pins += document.pop("pins", [])
    pins = [pin | {"version": pin["state"].get("version") or pin["state"]["revision"]} for pin in pins]
    return Lock([_package(pin["identity"], pin) for pin in pins], list(flattened(document)))


def toml_packages(text: str) -> Lock:
    """Cargo's, uv's, Poetry's, PDM's and pylock.toml."""

    def script(entry: dict[str, Any]) -> str:
        files = [str(each.get("file") or each.get("url")) for each in entry.get("files", [])]
        has_wheel = entry.get("wheels") or any(file.endswith(".whl") for file in files)
        return "no wheel, so its build script runs" if (files or "sdist" in entry) and not has_wheel else ""

    document = tomllib.loads(text)
    entries = document.pop("package" if "package" in document else "packages")
    return Lock([_package(each["name"], each, script(each)) for each in entries], list(flattened(document)))
