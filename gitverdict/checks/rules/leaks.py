"""The secrets group: credentials that the change adds."""

import codecs
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from gitverdict.checks import paths
from gitverdict.checks.catalog import RULES
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit, is_binary, wide_encoding
from gitverdict.checks.findings import Finding
from gitverdict.checks.inputs import MAX_FILE_BYTES
from gitverdict.secrets import Secret, find_secrets

# Pieces of a large file overlap by more than the longest private key.
_OVERLAP = 16 * 1024


def check_file(context: Context, edit: Edit) -> None:
    text = edit.added_text
    if "PRIVATE KEY" in edit.new.text:  # a replaced key keeps its header line
        numbers, text = list(range(1, len(edit.new.lines) + 1)), "\n".join(edit.new.lines)
    else:
        numbers = edit.added_numbers
    found = sorted(find_secrets(text), key=lambda secret: not secret.evident)
    if not found:
        return
    old_text = "\n".join(edit.old.lines)
    known = {old_text[secret.start : secret.end] for secret in find_secrets(old_text)}
    line_ends = list(accumulate(len(line) + 1 for line in text.split("\n")))
    reported = set()
    for secret in found:
        value = text[secret.start : secret.end]
        line = numbers[bisect_right(line_ends, secret.start)]
        if value not in known and line not in reported:
            reported.add(line)
            _report(context, edit.path, line, edit.new.line(line), secret, value)


def check_unread(context: Context) -> None:
    """Files that are too large to hold, and those whose content is in Git LFS."""
    for file in context.change.files:
        if file.new.size <= MAX_FILE_BYTES and not file.new.in_lfs:
            continue
        pieces = context.change.stream(file.new)
        if pieces is None:
            context.report.leave_unchecked(file.path, "in Git LFS, and its content is not at hand")
            continue
        found = {value: (line, secret) for line, secret, value in _secrets_in(pieces)}
        earlier = context.change.stream(file.old) if found and file.old.mode else None
        known = {value for _, _, value in _secrets_in(earlier or ())}
        for value, (line, secret) in found.items():
            if value not in known:
                _report(context, file.path, line, "", secret, value)


def _secrets_in(pieces: Iterable[bytes]) -> Iterator[tuple[int, Secret, str]]:
    decoder, text, line = None, "", 1
    for piece in pieces:
        if decoder is None:
            if is_binary(piece):
                return
            decoder = codecs.getincrementaldecoder(wide_encoding(piece) or "utf-8")("replace")
        line += text.count("\n", 0, max(0, len(text) - _OVERLAP))
        text = text[-_OVERLAP:] + decoder.decode(piece)
        at, counted = 0, line
        for secret in sorted(find_secrets(text)):
            at, counted = secret.start, counted + text.count("\n", at, secret.start)
            yield counted, secret, text[secret.start : secret.end]


def _report(context: Context, path: str, line: int, quote: str, secret: Secret, value: str) -> None:
    for_show = _is_for_show(path, secret, value)
    if secret.evident or not for_show:
        rule = "secret" if secret.evident else "secret-assignment"
        # A key that is cut into short pieces would slip past `redact`.
        quote = "[a private key]" if secret.kind == "a private key" else quote
        problem = f"this line {'holds' if secret.evident else 'seems to hold'} {secret.kind}"
        severity = "moderate" if for_show else RULES[rule].severity
        context.report.add(Finding(severity, path, line, quote, problem, rule, RULES[rule].fix))


def _is_for_show(path: str, secret: Secret, value: str) -> bool:
    """Tests and manuals hold throw-away keys and passwords. A provider's token is real wherever it stands."""
    staged = paths.is_test_support(path) or paths.is_prose(path)
    counted_out = any(run in value.lower() for run in ("1234567", "abcdefg"))
    return staged and (counted_out or not secret.evident or secret.kind in ("a private key", "a password in a URL"))
