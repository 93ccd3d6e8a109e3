"""A commit message, apart from and together with what the gate adds to it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gitverdict.change.trailers import holds_verdict, is_verdict, unfolded, without_verdicts
from gitverdict.git.trailers import SCISSORS, read_trailers
from gitverdict.proof.results import GateResult
from gitverdict.proof.verdicts import Verdict, read_verdicts

_RESET, _WAIVER = "Reset: ", "Waiver: "


@dataclass(frozen=True)
class Message:
    subject: str = ""
    body: str = ""
    trailers: list[str] = field(default_factory=list)  # other people's, such as Co-authored-by


class GateLines(NamedTuple):
    """What the gate added to a message before."""

    verdicts: list[Verdict]
    resets: list[str]
    waivers: dict[str, str]


def split_message(text: str) -> tuple[Message, GateLines]:
    subject, _, rest = text.replace("\r\n", "\n").strip("\n").partition("\n")
    paragraphs = [paragraph.strip("\n") for paragraph in rest.split("\n\n") if paragraph.strip()]
    added = GateLines(read_verdicts(text), [], {})
    last = [paragraphs.pop()] if paragraphs and _is_trailer_block(paragraphs[-1]) else []
    below: list[str] = []  # what was added under our trailers
    while not any(map(holds_verdict, last)) and any(map(holds_verdict, paragraphs)):
        paragraph = paragraphs.pop()
        (last if holds_verdict(paragraph) else below).insert(0, paragraph)
    lines = (line for paragraph in last for line in unfolded(paragraph))
    trailers = [line for line in lines if not is_verdict(*line.partition(":")[::2])]
    while added.verdicts and paragraphs and paragraphs[-1].startswith((_RESET, _WAIVER)):
        if "\n" in (paragraph := paragraphs[-1].replace("\n ", " ")):
            break
        paragraphs.pop()
        if paragraph.startswith(_RESET):
            added.resets.insert(0, paragraph.removeprefix(_RESET))
        else:
            gate, _, reason = paragraph.removeprefix(_WAIVER).partition(": ")
            added.waivers[gate] = reason
    return Message(subject.strip(), "\n\n".join(paragraphs + below), trailers), added


def _is_trailer_block(paragraph: str) -> bool:
    trailers = read_trailers(f"subject\n\n{paragraph}")
    others = [line for line in paragraph.split("\n") if not line.startswith((" ", "\t", "(cherry picked from"))]
    return holds_verdict(paragraph) or 0 < len(trailers) == len(others)


def _folded(line: str, width: int | None) -> str:
    """As git folds a trailer."""
    if not width:
        return line
    import textwrap

    return textwrap.fill(line, width, subsequent_indent=" ", break_long_words=False, break_on_hyphens=False)


def _waivers(results: list[GateResult], width: int | None) -> list[str]:
    stated = (result.as_stated() for result in results)
    return [_folded(f"{_WAIVER}{result.gate}: {result.waiver}", width) for result in stated if result.waiver]


def split_editor_text(text: str, comment: str, *, is_edited: bool) -> tuple[str, str]:
    """What was written, and the comments and the diff that git put below it."""
    lines = text.split("\n")
    end = next((number for number, line in enumerate(lines) if line.rstrip() == comment + SCISSORS), len(lines))
    while end and (not lines[end - 1].strip() or (is_edited and lines[end - 1].startswith(comment))):
        end -= 1
    return "\n".join(lines[:end]), "\n".join(lines[end:])


def with_verdicts(text: str, kept: list[Verdict], results: list[GateResult], width: int | None) -> str:
    """A person's own message, with these verdicts in place of any that it holds. Nothing else in it moves."""
    first, *rest = without_verdicts(text.replace("\r\n", "\n")).strip("\n").split("\n\n")
    others = [rest.pop()] if rest and _is_trailer_block(rest[-1]) else []
    verdicts = [_folded(str(verdict), width) for verdict in (*kept, *(result.verdict(0) for result in results))]
    return "\n\n".join(filter(None, [first, *rest, *_waivers(results, width), "\n".join(others + verdicts)])) + "\n"


def compose(message: Message, resets: list[str], results: list[GateResult], width: int | None = None) -> str:
    trailers = [*message.trailers, *(_folded(str(result.verdict(len(resets))), width) for result in results)]
    paragraphs = [
        message.subject,
        message.body,
        *(_folded(_RESET + reason, width) for reason in resets),
        *_waivers(results, width),
        "\n".join(trailers),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
