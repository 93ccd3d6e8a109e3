"""Findings in the form that a forge shows beside the code, and text that a runner's log cannot take for an order."""

import json
import re
from collections.abc import Iterable

from gitverdict.change.hashing import hash_fields
from gitverdict.checks.findings import Finding
from gitverdict.settings.project import POLICY_FILE
from gitverdict.text import printable

_LEVELS = {"major": "error", "moderate": "warning", "minor": "notice"}


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(character):02X}" if character in special else character for character in text)


def github_annotation(finding: Finding) -> str:
    properties = {"title": finding.rule or finding.gate, "file": finding.path, "line": str(finding.line or "")}
    place = ",".join(key + "=" + _escaped(value, "%\r\n:,") for key, value in properties.items() if value)
    text = f"{finding.problem}\nFix: {finding.fix}" if finding.fix else finding.problem
    return f"::{_LEVELS[finding.severity]} {place}::" + _escaped(text, "%\r\n")


def log_text(text: str) -> str:
    """Runners obey a line that starts with two colons, and `##[` anywhere."""
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", printable(text)).replace("##[", "## [")


def gitlab_report(findings: Iterable[Finding]) -> bytes:
    issues = [
        {
            "description": finding.problem,
            "check_name": finding.rule,
            "fingerprint": hash_fields(finding.path, finding.problem, str(finding.line)),
            "severity": "blocker",
            "location": {"path": finding.path or POLICY_FILE, "lines": {"begin": finding.line or 1}},
        }
        for finding in findings
    ]
    return json.dumps(issues).encode()
