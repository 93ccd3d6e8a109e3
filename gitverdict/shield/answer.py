"""The type of the shield's answer. It stands apart because importing `typing` would slow every start."""

from typing import TypedDict


class ShieldAnswer(TypedDict):
    destructive: bool
    authorized: bool  # always False: no answer is a permission
    rule: str | None
    reason: str
    safer: str | None
    parsed: bool
