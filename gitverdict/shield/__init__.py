"""Say whether a command line would destroy something. Nothing here runs it."""

from __future__ import annotations

from gitverdict.errors import VerdictError
from gitverdict.shield.rules import RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitverdict.shield.answer import ShieldAnswer

__all__ = ["RULES", "exit_code", "shield"]


def shield(command: str, *, here: bool = False) -> ShieldAnswer:
    """Judge one shell command line. A `gate.*` rule is named before any other that the line trips.

    With `here`, git is asked what the line would lose in the current folder, and one that loses nothing is harmless.
    """
    if not isinstance(command, str):
        raise VerdictError("the command is not a string", 'send the whole command line as text: {"command": "ls -l"}')
    from gitverdict.shield.scan import scan  # the guard of file edits needs only the rules

    hits, problem = scan(command, can_look=here)
    answer: ShieldAnswer = {
        "destructive": False,
        "authorized": False,
        "rule": None,
        "reason": "nothing destructive found",
        "safer": None,
        "parsed": not problem,
    }
    if hits:
        from gitverdict.shield.allow import not_allowed

        answer["reason"] = f"{hits[0].rule} is allowed here by your git config"
        hits = not_allowed(hits)
    lost = ""
    if here and any(hit.stake for hit in hits):
        from gitverdict.shield.losses import look

        hits, lost = look(hits)
        answer["reason"] = "it would lose nothing here"
    if here:
        answer["lost"] = lost or None
    if hits:
        rule = next((hit.rule for hit in hits if hit.rule.startswith("gate.")), hits[0].rule)
        answer["destructive"], answer["rule"] = True, rule
        answer["reason"], answer["safer"] = RULES[rule]
        answer["reason"] += f"; here that loses {lost}" * bool(lost)
    elif problem:
        answer["rule"], answer["reason"] = "unparsed", f"cannot tell what would run: {problem}"
    return answer


def exit_code(answer: ShieldAnswer) -> int:
    """0 harmless, 1 destructive, 2 could not tell."""
    return 1 if answer["destructive"] else 0 if answer["parsed"] else 2
