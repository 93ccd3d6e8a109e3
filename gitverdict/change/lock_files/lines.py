"""Lock files that their tools write line by line. A line that a reader does not know is kept, and so is shown."""

import re
from collections.abc import Callable, Iterator

from gitverdict.change.lock_files.packages import Lock, Package, checksums_in

_FIELD = re.compile(r"""(?m)(?:^ *|[{,] ?)(\w+):? +["']?([^\s"'{},]+)""")
_DEPENDENCIES = re.compile(r"(?m)^( *)\w*[dD]ependencies\w*:$(?:\n\1 .*)*")
_SOURCES = ("resolved", "tarball", "repo", "commit", "directory", "url", "path", "resolution")
_CHECKSUMS = re.compile(r"""(?m)(?:^ *|[{,] ?)["']?(?:integrity|checksum|sha256)["']?:? +([^{},\n]+)""")


def _blocks(lines: list[str], indent: int) -> Iterator[tuple[str, list[str]]]:
    """Each line that is indented no further, with the lines below it that are."""
    starts = [number for number, line in enumerate(lines) if line[: indent + 1].strip() or not number]
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        yield lines[start].strip(), lines[start + 1 : stop]


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip() and not line.startswith("#")]


def _package(name: str, version: str, body: list[str]) -> Package:
    details = "\n".join(line for line in body if not line.lstrip().startswith("deprecated: "))
    if "\\" in re.sub(r'\\"', "", name + details):
        raise ValueError("an escape could spell an address that is not seen")
    fields = _FIELD.findall(_DEPENDENCIES.sub("", details))  # one may be called `path` or `url`
    source = " ".join(value for key, value in fields if key in _SOURCES)
    checksums = checksums_in(_CHECKSUMS.findall(_DEPENDENCIES.sub("", details)))
    script = "an install script" if ("requiresBuild", "true") in fields else ""
    version = version or next((value for key, value in fields if key == "version"), "")
    return Package(name, version, source, checksums, script, f"{version}\n{details}")


def _named(descriptor: str) -> tuple[str, str]:
    """`@scope/name@1.0` as its two halves."""
    descriptor = descriptor.strip("\"':/")
    name, _, rest = descriptor[1:].partition("@")
    return descriptor[:1] + name, rest


def yarn(text: str) -> Lock:
    lock = Lock([], [])
    for head, body in _blocks(_lines(text), 0):
        if "@" in head and head.endswith(":"):
            # An entry can answer for several names.
            names = dict.fromkeys(_named(each)[0] for each in head.split(", "))
            lock.packages.extend(_package(name, "", body) for name in names)
        else:
            lock.rest.extend([head, *body])
    return lock


def _pnpm_name(key: str) -> tuple[str, str]:
    key = key.partition("(")[0].strip("\"':/")
    oldest = re.fullmatch(r"((?:@[^/]+/)?[^/@]+)/(\d[^/_]*)(?:_.*)?", key)  # /name/1.0_peers
    return (oldest[1], oldest[2]) if oldest else _named(key)


def _yaml(text: str, named: Callable[[str], tuple[str, str]]) -> Lock:
    lock = Lock([], [])
    for head, body in _blocks(_lines(text), 0):
        if head == "packages:":
            for key, lines in _blocks(body, 2):
                if not key.endswith(":"):
                    raise ValueError("this is not how the tool writes a package")
                lock.packages.append(_package(*named(key), lines))
        elif head == "snapshots:":  # which of the packages needs which
            lock.rest.extend(line for line in body if "://" in line or "\\" in line)
        else:
            lock.rest.extend(_with_parents(head, body))
    return lock


def _with_parents(head: str, body: list[str]) -> Iterator[str]:
    """`version: 2` says nothing without the keys above it."""
    above = [(-1, head)]
    yield head
    for line in body:
        indent = len(line) - len(line.lstrip())
        above = [*(each for each in above if each[0] < indent), (indent, line.strip())]
        if not line.endswith(":"):
            yield " ".join(text for _, text in above)


def pnpm(text: str) -> Lock:
    return _yaml(text, _pnpm_name)


def pub(text: str) -> Lock:
    return _yaml(text, lambda key: (key.removesuffix(":"), ""))


def bundler(text: str) -> Lock:
    lock = Lock([], [])
    for head, body in _blocks(_lines(text), 0):
        if head not in ("GEM", "GIT", "PATH"):
            lock.rest.extend(_with_parents(head, body))
            continue
        source = " ".join(line.strip() for line in body if not line.startswith("    ") and line != "  specs:")
        for name, version in re.findall(r"(?m)^    (\S+) ?\(?([^)\n]*)", "\n".join(body)):
            lock.packages.append(Package(name, version, source, frozenset(), "", source))
    return lock


def _by_line(pattern: str) -> Callable[[str], Lock]:
    def read(text: str) -> Lock:
        lock = Lock([], [])
        for line in _lines(text):
            if found := re.fullmatch(pattern, line):
                parts = found.groupdict()
                checksums, host = checksums_in([parts.get("checksum", "")]), parts.get("host")
                details = f"https://{host}/" if host else line
                lock.packages.append(
                    Package(parts["name"], parts["version"], parts.get("source", ""), checksums, "", details)
                )
            else:
                lock.rest.append(line)
        return lock

    return read


go = _by_line(r"(?P<name>(?P<host>[^/\s]+)\S*) (?P<version>[^/\s]+(?:/go\.mod)?) (?P<checksum>\S+)")
gradle = _by_line(r"(?P<name>[^:=\s]+:[^:=\s]+):(?P<version>[^=\s]+)=[\w,.-]*")
mix = _by_line(
    r' *"(?P<name>\w+)": \{:hex, :(?P=name), "(?P<version>[^"]+)", "\w+", \[[\w:, ]*\], \[[^#\\]*\], '
    r'"(?P<source>[\w:]+)", "(?P<checksum>\w+)"\},?'
)
