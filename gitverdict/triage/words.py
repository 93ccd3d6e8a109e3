"""A line of output as plain words, so that `FileNotFoundError` and "file not found" read alike.

What varies from run to run becomes a capital placeholder: PATH, HEADER, LIBRARY, URL, NAME, OPTION and N.
"""

import re
from functools import lru_cache

WIDTH = 600
_QUOTED_NAME = re.compile(r"""(?<=\w )['"`‘“][a-z_@][\w@-]*['"`’”]""")
_PIECE = re.compile(r"https?://[^\s'\"]+|[\w./@~+-]+(?:['’]t\b)?")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_CODE = re.compile(r"([A-Z]{1,4})([0-9])[0-9]{2,4}")
_FILE = re.compile(r"[\w-]\.(?:[a-z]{1,4}[0-9]?|proto|swift|scala|cmake|jsonl)$")
_FAILED_TO = re.compile(r" (?:could not|can not|unable to|failed to|not able to) ")
_TELLING_NUMBERS = {"0", "401", "403", "404", "407", "408", "409", "429", "500", "502", "503", "504"}
_TELLING_NUMBERS |= {"124", "126", "127", "137"}
_SPELLINGS = {
    "can't": "cannot",
    "couldn't": "cannot",
    "won't": "will not",
    "i/o": "io",
    "unrecognised": "unrecognized",
    "unauthorised": "unauthorized",
    "timedout": "timed out",
    "err": "error",
}


def clip(line: str) -> str:
    return line if len(line) <= WIDTH else f"{line[: WIDTH // 2]} … {line[3 - WIDTH // 2 :]}"


@lru_cache(maxsize=1 << 13)
def _spell(piece: str) -> str:
    piece = re.sub(r"^(?:/usr)?/bin/", "", piece.rstrip(".").replace("’", "'"))
    lower = piece.lower()
    if lower in _SPELLINGS:
        return _SPELLINGS[lower]
    if lower.endswith("n't"):
        return f"{lower[:-3]} not"
    if "://" in piece:
        return "URL"
    if lower.startswith("http/"):
        return "http"
    if re.match(r"--?[A-Za-z]", piece) and not piece.startswith("-W"):
        return "LIBRARY" if re.match(r"-l\w\w", piece) else "OPTION"
    if lower.endswith((".h", ".hpp", ".hh")):
        return "HEADER"
    if re.search(r"\.(?:so|dylib)\b", lower):
        return "LIBRARY"
    if re.fullmatch(r"[0-9]+/[0-9/]+", piece):
        return "N"
    if "/" in piece or _FILE.search(piece):
        return "NAME" if piece.startswith("@") else "PATH"
    if code := _CODE.fullmatch(piece):
        # TypeScript and C# number their syntax errors from 1000.
        return code[1].lower() + (code[2] if code[1] in ("TS", "CS") else "") + "#"
    if piece[:1].isdigit() and "." in piece:
        return "N"
    parts = _PART.findall(piece)
    return " ".join("N" if part.isdigit() and part not in _TELLING_NUMBERS else part.lower() for part in parts)


def to_words(line: str) -> str:
    """The words with one space around each, between `^` and `$`."""
    pieces = _PIECE.findall(_QUOTED_NAME.sub("@/", line.replace("(s)", "").replace("file://", "")))
    words = _FAILED_TO.sub(" cannot ", f" ^ {' '.join(filter(None, map(_spell, pieces)))} $ ")
    return words.replace(" cannot be found ", " not found ")
