"""HTML in which every plain string is text."""

from collections.abc import Iterable
from html import escape

from gitverdict.text import printable


class Html(str):
    """Markup that is already safe."""


Child = str | Iterable["Child"] | None


def joined(child: Child) -> Html:
    if isinstance(child, Html):
        return child
    if isinstance(child, str):
        return Html(escape(printable(child)))
    return Html("".join(map(joined, child or ())))


def tag(name: str, /, *children: Child, **attributes: str) -> Html:
    """`name` may carry classes, as in `span.badge.good`. An underscore in an attribute's name is a hyphen."""
    name, *classes = name.split(".")
    attributes = ({"class": " ".join(classes)} if classes else {}) | attributes
    written = "".join(f' {key.replace("_", "-")}="{escape(printable(value))}"' for key, value in attributes.items())
    closing = "" if name in ("input", "meta") else f"{joined(children)}</{name}>"
    return Html(f"<{name}{written}>{closing}")


_TONES = {
    "good": ("proceed", "completed", "verified", "covered", "maintainer"),
    "bad": ("reject", "missing", "stale", "blocked", "major", "damaged"),
    "warn": ("alternative", "waived", "policy", "moderate", "reset", "unknown", "dismissed", "withdrawn"),
    "active": ("in_progress", "planned"),
}


def badge(word: str) -> Html:
    tone = next((tone for tone, words in _TONES.items() if word in words), "quiet")
    return tag(f"span.badge.{tone}", word.replace("_", " "))


def table(headings: list[str], rows: Iterable[Iterable[Child]], kind: str = "") -> Html:
    body = [tag("tr", (tag("td", cell) for cell in row)) for row in rows]
    if not body:
        return tag("p.empty", "None.")
    head = tag("thead", tag("tr", (tag("th", heading) for heading in headings)))
    return tag("div.scroll", tag(f"table.{kind}" if kind else "table", head, tag("tbody", body)))
