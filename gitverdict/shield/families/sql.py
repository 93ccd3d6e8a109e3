"""SQL and its relatives, judged by the start of each statement."""

import re
from collections.abc import Iterator

from gitverdict.shield.calls import Hit

# A dollar-quoted block is text unless DO runs it.
_TEXT_OR_COMMENT = (
    r"""(?si)'(?:\\'(?=[^']{0,200}')|[^'])*+'?|(?<!do )\$\$[^$]*+\$\$|"[^"]*+"?|--[^\n]*|/\*.*?(?:\*/|\Z)"""
)
# What may stand before a statement that does run.
_LEAD = r"(?:explain \(?analy[sz]e\b[^a-z]*(?:verbose )?|do \$\w*\$ ?begin |begin |with .{0,2000}?[()] ?)?"
_STATEMENTS = {
    "databases.drop": r"""(?:drop|truncate)\ (?!temp)\S|\.drop
        |alter\ table\ .{0,500}?\b(?:drop|truncate)\ (?!constraint|default|not\ null|index|key|foreign|primary|check)
        |create\ or\ replace\ (?:table|database|schema)\b""",
    "databases.delete-rows": r"""delete\ (?:\w+\ )?from\b|delete\ \S+(?:\ where\b|$)|alter\ table\ \S+\ delete\b
        |match\b.{0,500}?\bdelete\b|insert\ overwrite\b""",
    "databases.update-all": r"update\ .{1,200}?\bset\b(?!.*\bwhere\b(?!\ (?:1\ ?=\ ?1|true|1)$))",
    "databases.reset": r"\.restore\b|reset\ master\b|purge\ binary\b|flushall$|flushdb$",
}


def judge(text: str) -> Iterator[Hit]:
    code = re.sub(_TEXT_OR_COMMENT, lambda match: "x" if match[0][0] in "'\"$" else " ", text).lower()
    # A client's own commands, such as \c or GO, end with their line.
    parts = re.split(r"(?m);|^[ \t]*+(?:\\.*|go$|\.(?!restore).*)", code)
    statements = [" ".join(part.split()) for part in parts if part.strip()]
    rolled_back = statements[-1:] == ["rollback"] and "commit" not in statements
    if rolled_back and statements[0].startswith(("begin", "start transaction")):
        return
    for rule, pattern in _STATEMENTS.items():
        starts = re.compile(f"{_LEAD}(?x:{pattern})").match
        if any(map(starts, statements)):
            yield Hit(rule)
