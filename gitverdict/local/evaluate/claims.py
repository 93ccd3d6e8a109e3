"""Questions turned into the statements that an NLI model can judge."""

import re
from typing import NamedTuple

from gitverdict.local.words import COMMON_WORDS, words

_AUXILIARY = r"(?P<verb>is|are|was|were|does|do|did|has|have|had|can|could|will|would|should|must|may|might)"
_SPEAKERS = (
    "user|customer|client|caller|author|writer|speaker|sender|person|reviewer|intent|intention|message|text|"
    "utterance|request|question|query|ticket|e-?mail|comment|review|post|report|issue|input|state"
)
# A question about the text itself or its writer, as against one about the facts that the text gives.
_ABOUT_THE_TEXT = re.compile(
    rf"{_AUXILIARY}\s+(?P<subject>(?:the|this)\s+(?:(?:{_SPEAKERS})(?:'s)?\s+)+|`[^`]+`\s+|(?:this|it|they)\s+(?=about|an?\b|ask|mention|relat))"
    r"(?P<denied>(?:not|never)\s+)?(?P<rest>.+)",
    re.IGNORECASE | re.DOTALL,
)
_OPENING = re.compile(rf"{_AUXILIARY}\s+(?P<rest>.+)", re.IGNORECASE | re.DOTALL)
_SHORT_SUBJECT = re.compile(r"(?:(?:the|this|that)\s+\w+|there|it|this|that|he|she|they|we|you|i)\s+", re.IGNORECASE)
_FRAME = re.compile(
    r"^(?:(?:to|ask(?:s|ing)?|indicat\w+|mention\w*|express\w*|contain\w*|describ\w+|report(?:s|ing)?|want\w*|talk\w*|"
    r"about|for|related|regarding|concerning|something|some|sort|kind|of|the|an?|any)\s+)+",
    re.IGNORECASE,
)
_ASKED_QUALITY = re.compile(r"how\s+(?P<quality>\w+)\s+(?:is|are|was|were)\b", re.IGNORECASE)
_ASKED_MEASURE = re.compile(
    r"(?:what(?:'s|\s+is|\s+was)|rate|score|assess|judge|estimate)\s+the\s+(?:overall\s+|level\s+of\s+)?(?P<measure>\w+)",
    re.IGNORECASE,
)
_QUESTION_MARKS = re.compile(r"(?i)[¿?？؟]|[吗嗎か](?=\W*$)|^\s*(?:est-ce que|czy|apakah) ")


class Claim(NamedTuple):
    statement: str
    topic: str = ""  # set when the question asks what the text says or wants
    denied: bool = False  # the question asks for the opposite of `statement`

    @property
    def keywords(self) -> list[str]:
        return [word for word in words(self.topic) if word not in COMMON_WORDS and word != "something"][:12] or [
            self.topic
        ]


def _sentence(text: str) -> str:
    text = text.replace("`", "").strip().rstrip("?. ")
    return f"{text[:1].upper()}{text[1:]}."


def claim_of(question: str) -> Claim:
    question = question.strip()
    if asked := _ABOUT_THE_TEXT.fullmatch(question):
        subject = "the message " if asked["subject"].startswith("`") else asked["subject"]
        topic = _FRAME.sub("", asked["rest"].strip("?. ")) or asked["rest"]
        return Claim(_sentence(f"{subject}{asked['verb'].lower()} {asked['rest']}"), topic, bool(asked["denied"]))
    if not (opening := _OPENING.fullmatch(question)):
        return Claim(_sentence(question))
    verb, rest = opening["verb"].lower(), opening["rest"]
    # Without a parser the end of a longer subject is unknown, and a lost verb harms less than a misplaced one.
    if subject := _SHORT_SUBJECT.match(rest):
        return Claim(_sentence(f"{subject[0]}{verb} {rest[subject.end() :]}"))
    return Claim(_sentence(rest))


def statement_in_any_language(question: str) -> str:
    """In most languages a question without its marks reads as a statement. English and French also open it."""
    return claim_of(_QUESTION_MARKS.sub("", question)).statement


def is_described(level: str) -> bool:
    """Whether a level says what it means, as against naming a degree."""
    return len(level.split()) > 3


def level_statement(question: str, level: str) -> str:
    """`How urgent is it?` and `low` become `It is slightly urgent.`"""
    if is_described(level):
        return _sentence(level)
    if asked := _ASKED_QUALITY.search(question):
        degree = _DEGREES.get(level.lower())
        return _sentence(f"it is {degree} {asked['quality']}" if degree else f"it is {level}")
    if asked := _ASKED_MEASURE.search(question):
        return _sentence(f"the {asked['measure']} is {level}")
    return _sentence(f"it is {level}")


_DEGREES = {
    "none": "not at all",
    "not at all": "not at all",
    "very low": "not at all",
    "low": "not very",
    "slightly": "slightly",
    "somewhat": "somewhat",
    "medium": "somewhat",
    "moderate": "somewhat",
    "high": "very",
    "very": "very",
    "very high": "extremely",
    "extremely": "extremely",
}
