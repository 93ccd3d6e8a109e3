"""Comments such as "rest of the file unchanged" that stand where code should be."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

from gitverdict.checks import paths
from gitverdict.checks.context import Context
from gitverdict.checks.edits import Edit
from gitverdict.text import counted

_HINT = (
    r"\.\.\.|…|unchanged|existing|remain|rest|same|before|omit|brevity|previous|original|other|truncat|keep"
    r"|no change|elided|as above|snip"
)
_COMMENT = r"(?:^|(?<=[\s{(\[,;]))(?:\{?/\*+|//+|#+|<!--|--(?= )|;(?= ))\s*(.*?)\s*(?:\*/\s*\}?|-->|$)"
_DOTS = r"(?:\.\.\.|…)"
_WHICH = (
    r"(?:rest|remainder|remaining|existing|other|previous|original|unchanged|same|more|earlier|prior|old"
    r"|everything else)"
)
_CODE = (
    r"(?:code|file|function|method|class|implementation|logic|module|component|body|content|config\w*"
    r"|setting|route|handler"
    r"|import|field|case|arm|test|step|job|service|check|validation|prop\w*|export|helper|rule|style"
    r"|member|entr(?:y|ie)|endpoint"
    r"|option|definition|dependenc(?:y|ie)|variant|branch|getter|setter|markup|jsx|template|script"
    r"|section|line|setup|stuff"
    r"|target|column|item|middleware|struct|impl|constant|command|processing|handling|operation|model"
    r"|reducer|action|constructor)(?:e?s)?"
)
_AS_IT_WAS = (
    r"(?:(?:is |are |remains? |stays? |left |kept )?(?:unchanged|(?:the )?same(?: as \w+(?: \w+)?)?|as.is"
    r"|untouched|unmodified|omitted"
    r"|elided|truncated|intact|identical(?: to(?: \w+){1,4})?|as (?:before|above|it was|it is|they were"
    r"|they are|previously"
    r"|in the original))|(?:go(?:es)? "
    r"|continues? )?here|remains?)"
)
_HEADING = rf"(?:existing|previous|original|remaining)(?: [\w/-]+)? {_CODE}"
_PHRASES = (
    _HEADING,
    rf"(?:the |all )*{_WHICH} \w+s (?:same )?as before",
    rf"snip|(?:insert|add|put|paste|copy) (?:the |all |your )*{_WHICH}(?: [\w/-]+){{0,3}} {_CODE} here",
    rf"{_CODE}(?: {_CODE})* and {_CODE} {_AS_IT_WAS}",
    rf"(?:keep |the |all "
    rf"|your )*{_WHICH}(?: [\w/-]+){{0,4}} {_CODE}(?: [\w/-]+){{0,3}} {_AS_IT_WAS}(?: here| for brevity)?",
    rf"(?:keep |the |all |your )*(?:rest|remainder) of(?: [\w/-]+){{0,3}} {_CODE}",
    r"(?:keep |the |all |your )*(?:existing|previous|original|unchanged)(?: [\w/-]+)? (?:code"
    r"|implementation|logic|content)",
    rf"(?:(?:the )?(?:rest|remainder|everything else|{_CODE}) )?(?:is |remains? |stays? )?(?:unchanged"
    rf"|(?:the )?same as before|as before)",
    rf"(?:the )?(?:rest|remainder|everything else) {_AS_IT_WAS}",
    r".{0,60}\b(?:omitted|truncated|removed|skipped|elided|snipped) for brevity",
    r"(?:same|keep)(?: [\w/-]+){1,3} as (?:before|it was|they were|is)|no changes? (?:below|above|here"
    r"|to the rest).*",
)
# After dots, a phrase that names what is missing, as against a sentence that goes on.
_LOOSE = rf"^(?:\S+ ){{0,2}}(?:{_WHICH}|no changes?|omitted|as before|snip|truncated|etc|so on)\b"
_SAYS_UNCHANGED = (
    r"(?:unchanged|as (?:before|above)|omitted|elided|(?:remains?|stays?) the same)(?: here| below)?$"
    r"|^existing .* here$"
)
_DESCRIBES_BEHAVIOUR = r"\b(?:return(?:ed|s)|pass(?:ed|es)|copied|forwarded|through|sent|preserved|behaviou?r)\b"
_COPIES_THE_REST = r"(?:^|[{(\[, ])(?:\.\.\.?|\*\*)[A-Za-z]|\breplace\(\w+,|Object\.assign|copy\(|toBuilder"
_MAX_JUDGED = 200
_MAX_REACH = 2000


class Remark(NamedTuple):
    words: str  # in lower case, without punctuation
    dotted: bool
    code: str  # what else stands on its line
    is_comment: bool  # False: bare dots


def check_file(context: Context, edit: Edit) -> None:
    gaps, budget = Gaps(edit), _MAX_JUDGED
    for number, line in edit.added.items():
        remark = _remark(line)
        if remark is None or not budget:
            continue
        words = remark.words
        formula = any(re.fullmatch(phrase, words) for phrase in _PHRASES)
        hints = len(words.split()) <= 10 and (remark.dotted or bool(re.search(_SAYS_UNCHANGED, words)))
        if (
            not (formula or hints)
            or re.search(_DESCRIBES_BEHAVIOUR, words)
            or not _stands_alone(edit, number, remark.code)
        ):
            continue
        budget -= 1
        if context.lines_after[line] <= context.lines_before[line] or not _is_comment(context, edit, number, remark):
            continue
        lost, gained = gaps.around(number)
        heads_new_code = number + 1 in edit.added and bool(re.fullmatch(_HEADING, words))
        if _stands_for_lost_code(remark, formula and (remark.dotted or not heads_new_code), lost, gained):
            context.flag("code-elided", edit.new, number, f"this stands where {counted(lost, 'line')} stood")
        elif formula and (remark.dotted or lost) and not paths.is_prose(edit.path):
            context.flag("code-elided", edit.new, number, "this stands for code that is not there", remark.dotted)


def _stands_for_lost_code(remark: Remark, formula: bool, lost: int, gained: int) -> bool:
    """The plainer the words, the less code must be gone."""
    if remark.dotted and (formula or re.search(f"{_LOOSE}|{_SAYS_UNCHANGED}", remark.words)):
        return lost > 0
    if remark.dotted and remark.words:
        return lost >= 2 and not gained
    if formula:
        return lost > gained
    only_dots = remark.is_comment and not remark.words
    return lost >= (gained if only_dots else 2 * gained) + 2


def _remark(line: str) -> Remark | None:
    if len(line) > 200 or not re.search(r"[#…]|/[/*]|--|\.\.\.|; ", line) or not re.search(_HINT, line.lower()):
        return None
    comment = re.search(_COMMENT, line)
    if not comment and not re.fullmatch(rf"[(\[]?{_DOTS}(?: ?\(?[a-z ]+\)? ?{_DOTS}| \(?[a-z ]+\)?)?[)\]]?", line):
        return None
    said, code = (comment[1], line[: comment.start()] + line[comment.end() :]) if comment else (line, "")
    trails_off = bool(re.match(r"\w", said)) and not re.match(rf"(?i){_WHICH}|the |keep |and |etc", said)
    dotted = not trails_off and bool(re.search(rf"^[(\[<]?{_DOTS}(?!\w)|^[(\[<]?{_DOTS}\w+ \w|{_DOTS}[)\]>]?$", said))
    words = " ".join(re.sub(rf"{_DOTS}|[()\[\]<>.,:;*=]|--+", " ", said).lower().split())
    return Remark(words, dotted, code, bool(comment))


def _stands_alone(edit: Edit, number: int, code: str) -> bool:
    """Neither a remark on the code beside it, nor part of a longer comment."""
    beside = [edit.new.line(at) for at in range(number - 2, number + 3) if at in edit.added and at != number]
    if any(re.search(_COPIES_THE_REST, line) for line in beside if not line.startswith(("#", "//"))):
        return False
    if code.strip() and not re.fullmatch(r"pass|\.\.\.|.*[{(\[]\s*[})\]][,;]?|.*\{", code.strip()):
        return False
    above = edit.new.line(number - 1)
    return not (number - 1 in edit.added and re.match(r"(?:#|//)\s*\S", above) and not re.search(_HINT, above.lower()))


def _is_comment(context: Context, edit: Edit, number: int, remark: Remark) -> bool:
    outline, marked = context.outline(edit.new), remark.is_comment
    if paths.is_prose(edit.path):  # a manual's examples leave parts out on purpose
        fences = sum(line.startswith(("```", "~~~")) for line in edit.new.lines[:number])
        flush_left = f"\n{edit.new.line(number)}" in edit.new.text
        return (
            fences % 2 == 0
            and flush_left
            and remark.dotted
            and bool(remark.words)
            and not edit.new.line(number).startswith("#")
        )
    if outline is None:
        return marked or bool(remark.words)
    if re.match(r"///|//!", edit.new.line(number)):
        return False
    sign = re.search(r"#|//|/\*" if marked else _DOTS, edit.new.line(number))
    kind, start = outline.kind_at(number, sign[0] if sign else "")
    if marked:
        return (kind, start) == ("comment", number)
    functions = [unit for unit in outline.root.below() if unit.kind != "suite" and number in unit.span]
    return not kind and any(len(unit.body.steps) > 2 for unit in functions)


class Gaps:
    """The stretch of an edit around one added line, between the nearest lines that both versions hold once."""

    def __init__(self, edit: Edit) -> None:
        self._edit = edit

    def _anchor(self, numbers: range) -> tuple[int, int] | None:
        for number in numbers[:_MAX_REACH]:
            places = self._edit.old.lines_by_content.get(self._edit.new.line(number), [])
            if number not in self._edit.added and len(places) == 1 and self._edit.new.line(number):
                return places[0], number
        return None

    def around(self, number: int) -> tuple[int, int]:
        """How many lines of code it lost, and how many it gained."""
        edit = self._edit
        old_start, new_start = self._anchor(range(number - 1, 0, -1)) or (0, 0)
        end = self._anchor(range(number + 1, len(edit.new.lines) + 1))
        old_end, new_end = end or (len(edit.old.lines) + 1, len(edit.new.lines) + 1)
        removed, added = self._code_lines
        lost = max(0, bisect_left(removed, old_end) - bisect_left(removed, old_start))
        return lost, bisect_left(added, new_end) - bisect_left(added, new_start)

    @cached_property
    def _code_lines(self) -> list[list[int]]:
        sides = (self._edit.removed, self._edit.added)
        return [
            [at for at, line in side.items() if re.match(r"(?!#(?!\[)|//|\{?/?\*|<!--).*?\w", line)] for side in sides
        ]
