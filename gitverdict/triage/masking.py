"""Output without its secrets. Unlike a finding in code, a wrong mask here costs little, so more is hidden."""

import os
import re

from gitverdict.secrets import redact
from gitverdict.text import without_passwords

_HIDDEN = "[redacted]"
_NAME = r"(?:password|passwd|secret|token|(?:api|access|private|secret)[ _-]?key)"
_VALUE = r"""(?![^\s"']{0,4}\[redacted\])[^\s"'&,;]"""
_IS_SET = r"(?!(?:none|null|undefined|true|false)\b)"  # that a value is missing often explains the failure
# The group is what stays.
_PATTERNS = (
    rf"(?i)(\b(?:bearer|authorization\W{{1,4}}(?:basic|token))\s+)(?=\S*[\d=]|\S{{20}}){_VALUE}{{8,}}",
    rf"""(?i)({_NAME}=["']?|--(?:[a-z]+-)?{_NAME}\ +(?=\S*\d)|[?&](?:key|sig|signature)=){_IS_SET}{_VALUE}{{4,}}""",
    rf"""(?i)({_NAME}["'] ?(?::|=>) ?["']){_VALUE}{{4,}}""",
    rf"""(\b[A-Z0-9]+_(?:KEY|PASS|PWD)=["']?|(?:-u|--user) [\w.@-]+:(?=\S*\d)(?=\S*[A-Za-z]))(?![/~]){_VALUE}{{8,}}""",
    r"(?i)(\bcookie: )\S+=.*",
    rf"""(?i)({_NAME}(?: provided| is)?["']?:? +["']?)(?=[\w+/.-]*\d[\w+/.-]*[a-z])(?=[\w+/=-]{{16}}){_VALUE}+""",
    r"(?m)(^)(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[A-Za-z0-9+/]{64,76}={0,2}$",  # a line of a key whose header is out of sight
    r"()[\w+/=.-]{1,200}(?= … )|(?<= … )[\w+/=.-]{1,200}",  # half a word, where a long line was cut
)


def masked(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    for name, value in os.environ.items():
        if len(value) >= 8 and "\n" not in value and name.endswith(("KEY", "TOKEN", "SECRET", "PASSWORD")):
            text = text if value.startswith(("/", "~")) else text.replace(value, _HIDDEN)
    text = without_passwords(redact(text))
    for pattern in _PATTERNS:
        text = re.sub(pattern, rf"\1{_HIDDEN}", text)
    return text.split("\n") if lines else []
