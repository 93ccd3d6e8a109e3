"""The secrets group: credentials that the change adds."""

from bisect import bisect_right
from itertools import accumulate

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit
from gitverdict.secrets import Secret, find_secrets


def check_file(context: Context, edit: Edit) -> None:
    text = edit.added_text
    if "PRIVATE KEY" in edit.new.text:  # a replaced key keeps its header line
        numbers, text = list(range(1, len(edit.new.lines) + 1)), "\n".join(edit.new.lines)
    else:
        numbers = list(edit.added)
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
        if value in known or line in reported:
            continue
        reported.add(line)
        for_show = _is_for_show(edit.path, secret, value)
        if secret.evident:
            # A key that is cut into short pieces would slip past `redact`.
            quote = "[a private key]" if secret.kind == "a private key" else ""
            context.flag("secret", edit.new, line, f"this line holds {secret.kind}", not for_show, quote)
        elif not for_show:
            context.flag("secret-assignment", edit.new, line, f"this line seems to hold {secret.kind}")


def _is_for_show(path: str, secret: Secret, value: str) -> bool:
    """Tests and manuals hold throw-away keys and passwords. A provider's token is real wherever it stands."""
    staged = paths.is_test_support(path) or paths.is_fixture(path) or paths.is_sample(path) or paths.is_prose(path)
    counted_out = any(run in value.lower() for run in ("1234567", "abcdefg"))
    return staged and (counted_out or not secret.evident or secret.kind in ("a private key", "a password in a URL"))
