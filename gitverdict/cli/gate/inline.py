"""What the commit-msg hook prints when it runs the checks itself."""

import os

from gitverdict.attest.inline import Blocked, check_inline
from gitverdict.change.source import Source
from gitverdict.cli.gate.findings import show_details
from gitverdict.git.repo import Repo
from gitverdict.policy.policy import Policy
from gitverdict.system.files import rewrite_file


def run_inline(repo: Repo, source: Source, policy: Policy, message_file: str, text: str) -> None:
    try:
        message, results = check_inline(repo, source, policy, text)
    except Blocked as blocked:
        for result in blocked.results:
            show_details(result, "")
        raise
    for result in results:
        if result.findings or result.answers:
            show_details(result, "")
    if message != text:
        rewrite_file(message_file, os.fsencode(message))
