"""What a job's `attest --branch --json` came to, in words for the pull request."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gitverdict.checks.findings import SEVERITIES, Finding
from gitverdict.proof.results import known_fields
from gitverdict.secrets import redact
from gitverdict.text import decode, one_line, printable, without_passwords

_STATES = {0: "passed", 1: "blocked"}
_QUOTE_LINES, _QUOTE_WIDTH = 5, 200
_LAST_MESSAGES = 10


@dataclass(frozen=True)
class Review:
    exit_code: int
    result: dict[str, Any]  # empty when attest stopped before it had one
    messages: str

    @property
    def findings(self) -> list[Finding]:
        findings = (Finding(**known_fields(Finding, finding)) for finding in self.result.get("findings", []))
        return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))

    def headline(self, tip: str) -> str:
        state = _STATES.get(self.exit_code, "not reviewed")
        if self.exit_code == 0 and self.result.get("unsigned"):
            state = "passed, but not signed"
        return f"**gitverdict: {state}** at {tip[:12]}"

    def lines(self) -> list[str]:
        return [printable(line) for line in without_passwords(redact("\n".join(self._lines()))).split("\n") if line]

    def _lines(self) -> Iterator[str]:
        findings = self.findings
        for gate in self.result.get("gates", []):
            yield one_line(f"{gate['gate']}: {gate['state']}")
        for each in self.result.get("unsigned", []):
            yield one_line(f"{each['gate']} needs the signature of {each['signer']}, whose key this job does not have")
        for error in self.result.get("errors", []):
            yield one_line(f"not reviewed: {error['message']}")
            yield "  " + one_line(f"next: {error['next']}")
        # The result does not explain a refusal, or a push that failed after a pass.
        if not self.result or (self.exit_code and not findings and not self.result.get("errors")):
            yield from self.messages.splitlines()[-_LAST_MESSAGES:]
        for finding in findings:
            named = f"{finding.problem} (id {finding.id})" if finding.id else finding.problem
            yield one_line(f"{finding.severity.upper()} {finding.place} [{finding.rule or finding.gate}] {named}")
            yield from (f"  | {line[:_QUOTE_WIDTH]}" for line in finding.quote.splitlines()[:_QUOTE_LINES])
            if finding.fix:
                yield f"  fix: {one_line(finding.fix)}"
        for answer in self.result.get("answers", []):
            yield one_line(f"{answer['outcome']} {answer['finding']['id']}: {answer['ruling'] or answer['reason']}")


def run_review(command: Sequence[str]) -> Review:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    try:
        result = json.loads(done.stdout)
    except ValueError:
        result = None
    messages = decode(done.stderr)
    if isinstance(result, dict) and "state" in result:
        return Review(done.returncode if done.returncode in _STATES else 2, result, messages)
    # With no result there is no pass.
    return Review(1 if done.returncode == 1 else 2, {}, messages or "the review printed no result; give it --json")
