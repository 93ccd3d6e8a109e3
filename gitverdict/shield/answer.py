"""The type of the shield's answer. It stands apart because importing `typing` would slow every start."""

from typing import NotRequired, TypedDict


class ShieldAnswer(TypedDict):
    destructive: bool
    authorized: bool  # always False: no answer is a permission
    rule: str | None
    reason: str
    safer: str | None
    parsed: bool
    lost: NotRequired[str | None]  # only with `here`: what is known to be lost, in words
