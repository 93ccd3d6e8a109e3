"""Findings as a SARIF 2.1.0 log, which code-scanning services and editors read."""

import hashlib
import os
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from gitverdict import __version__
from gitverdict.checks.findings import Finding
from gitverdict.gates.catalog import ALL_RULES
from gitverdict.settings.project import POLICY_FILE

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"major": "error", "moderate": "warning", "minor": "note"}


def to_sarif(findings: Iterable[tuple[str | None, Finding]]) -> dict[str, Any]:
    """One run. Each finding comes with its commit's id, or None for the index."""
    indexes: dict[str, int] = {}
    results = []
    for commit, finding in findings:
        rule = finding.rule or f"gate/{finding.gate or 'review'}"
        results.append(_result(commit, finding, rule) | {"ruleIndex": indexes.setdefault(rule, len(indexes))})
    driver = {"name": "gitverdict", "version": __version__, "rules": [_descriptor(name) for name in indexes]}
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}


def _descriptor(name: str) -> dict[str, Any]:
    rule = ALL_RULES.get(name)
    if rule is None:
        return {"id": name, "shortDescription": {"text": f"A finding of {name.replace('/', ' ')}"}}
    return {
        "id": name,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.fix},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"tags": [rule.group]},
    }


def _result(commit: str | None, finding: Finding, rule: str) -> dict[str, Any]:
    message = f"{finding.problem}\nFix: {finding.fix}" if finding.fix else finding.problem
    identity = "\0".join((rule, finding.path, finding.quote or finding.problem)).encode(errors="backslashreplace")
    facts = {"severity": finding.severity, "gate": finding.gate, "commit": commit}
    result: dict[str, Any] = {
        "ruleId": rule,
        "level": _LEVELS[finding.severity],
        # Viewers read square brackets as a link.
        "message": {"text": message.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")},
        "partialFingerprints": {"gitverdict/v1": hashlib.sha256(identity).hexdigest()[:32]},
        "properties": {key: value for key, value in facts.items() if value},
    }
    # Code scanning refuses a result with no place, so one about the whole change is put at the top of the policy.
    file = {"uri": quote(os.fsencode(finding.path or POLICY_FILE)), "uriBaseId": "%SRCROOT%"}
    has_line = finding.path and finding.line > 0
    region = {"startLine": finding.line, "snippet": {"text": finding.quote}} if has_line else {"startLine": 1}
    return result | {"locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}]}
