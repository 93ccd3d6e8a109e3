"""Backslash escapes as `$'...'`, printf and most languages read them."""

import re


def unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) > 1 or code in "01234567":
            return chr(int(code[1:], 16) if code[0] in "xu" else int(code, 8))
        return {"n": "\n", "t": "\t", "r": "\r"}.get(code, code if code in "\\'\"" else match[0])

    return re.sub(r"\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|[0-7]{1,3}|.)", character, text) if "\\" in text else text
