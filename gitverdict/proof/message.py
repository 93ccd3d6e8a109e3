"""A commit message, apart from and together with what the gate adds to it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from gitverdict.change.trailers import holds_verdict, is_verdict, unfolded
from gitverdict.git.trailers import read_trailers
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


def compose(message: Message, resets: list[str], results: list[GateResult], width: int | None = None) -> str:
    """With `width`, the lines that we add are folded as git folds a trailer."""

    def folded(line: str) -> str:
        if not width:
            return line
        import textwrap

        return textwrap.fill(line, width, subsequent_indent=" ", break_long_words=False, break_on_hyphens=False)

    trailers = [*message.trailers, *(folded(str(result.verdict(len(resets)))) for result in results)]
    paragraphs = [
        message.subject,
        message.body,
        *(folded(_RESET + reason) for reason in resets),
        *(folded(f"{_WAIVER}{result.gate}: {result.waiver}") for result in results if result.waiver),
        "\n".join(trailers),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"
