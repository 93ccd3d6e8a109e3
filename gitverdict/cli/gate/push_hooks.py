"""The pre-receive and pre-push hooks."""

import os
import sys

from gitverdict.cli.gate.verify import show_judged
from gitverdict.cli.output import tell
from gitverdict.git.repo import Repo
from gitverdict.integrations.hooks.pre_push import rule_before_push
from gitverdict.integrations.hooks.pushes import rule_on_receive


def run_push_hook(name: str, args: list[str]) -> int:
    repo = Repo.open()
    lines = [line for line in os.fsdecode(sys.stdin.buffer.read()).split("\n") if line]
    if name == "pre-receive":
        rulings = rule_on_receive(repo, lines)
    else:
        rulings = rule_before_push(repo, args[0] if args else "origin", lines)
    for ruling in rulings:
        if ruling.notice:
            tell(f"gitverdict: {ruling.ref} {ruling.notice}", "warn")
        if ruling.refusal:
            if ruling.judged:
                show_judged(ruling.judged)
            tell(f"refused: {ruling.refusal.cause}", "bad")
            tell(f"next: {ruling.refusal.next_step}")
    return 1 if any(ruling.refusal for ruling in rulings) else 0
