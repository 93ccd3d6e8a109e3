"""The id by which a finding is answered. It lasts while the line that it is about does, wherever that line moves."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count

from gitverdict.change.hashing import hash_fields
from gitverdict.change.line_search import holds, squeezed
from gitverdict.change.shown_text import shown
from gitverdict.change.texts import Version, read_files
from gitverdict.checks.findings import Finding
from gitverdict.policy.policy import Scope
from gitverdict.text import decode

_LENGTH = 8
_LARGEST_READ = 4_000_000
_MOST_KEY_LINES = 200
# What differs between two runs of the same failure: folders, addresses, durations, line numbers.
_PASSING = re.compile(r"(?<![\w.])/\S*/|0x\w+|\b\d+(?:\.\d+)+\w*|\b\d+ ?m?s\b|(?::|\bline )\d+")
_ALARM = re.compile(r"fail|error|panic|not ok|assert|exception|[✗✕✖×]", re.IGNORECASE)


def is_id(text: str) -> bool:
    """An id is printed inside commands, and one from the notes may be anything."""
    return bool(re.fullmatch(f"[0-9a-f]{{{_LENGTH}}}", text))


def failure_id(scope: Scope, finding: Finding, output: str) -> str:
    """By all that the command complains of. Its quote is a few lines, which a second failure may leave as they are."""
    lines = output.splitlines()
    complaints = [line for line in lines if _ALARM.search(line)] or lines
    lasting = sorted(re.sub(r"\b\d+\b|\W", "", _PASSING.sub("", line)) for line in complaints)
    return hash_fields("gitverdict failure 1", scope.gate.name.lower(), finding.problem, *lasting)[:_LENGTH]


def with_ids(scope: Scope, findings: Sequence[Finding], taken: Collection[str] = ()) -> list[Finding]:
    """One that has an id keeps it. No other gets the same, or one of `taken`."""
    paths = {finding.path for finding in findings if finding.line and not is_id(finding.id)}
    on_line = Counter((finding.path, finding.line) for finding in findings)
    changed = [file for file in scope.change.files if file.path in paths]
    files = {each.path: each for each in read_files(scope.change.repo, changed, largest=_LARGEST_READ)}
    used, numbers = {*taken, *(finding.id for finding in findings)}, dict[str, Iterator[int]]()

    @cache
    def lines_of(version: Version) -> list[str]:
        return decode(version.content).split("\n")

    def line_of(finding: Finding) -> str:
        """As the file has it: a quote may be a part of it, and hides a secret."""
        file, quote = files.get(finding.path), finding.quote.strip().partition("\n")[0]
        for version in (file.new, file.old) if file else ():
            if not version.is_read:
                return version.id
            lines, at = lines_of(version), finding.line - 1
            if not 0 <= at < len(lines):
                continue
            if not quote or "[redacted]" in quote or holds(shown(lines[at]), quote):
                # A rule's words tell two such lines apart. A model's are never the same twice, so there we count.
                twins = "" if finding.rule else f" {lines[:at].count(lines[at])} of {lines.count(lines[at])}"
                return squeezed(lines[at]) + twins
            if finding.rule == "secret":  # every private key starts with the same line, and none is quoted
                return squeezed("".join(lines[at : at + _MOST_KEY_LINES]).partition("-----END")[0])
        return ""

    def new_id(finding: Finding) -> str:
        about = line_of(finding) or squeezed(_PASSING.sub("", finding.quote))
        is_told_by_line = not finding.rule and finding.quote.strip() and on_line[finding.path, finding.line] == 1
        words = "" if is_told_by_line else _PASSING.sub("", finding.problem)
        key = hash_fields("gitverdict finding 1", scope.gate.name.lower(), finding.path, finding.rule, about, words)
        ids = (hash_fields(key, str(number))[:_LENGTH] for number in numbers.setdefault(key, count()))
        used.add(found := next(each for each in ids if each not in used))
        return found

    return [finding if is_id(finding.id) else replace(finding, id=new_id(finding)) for finding in findings]
