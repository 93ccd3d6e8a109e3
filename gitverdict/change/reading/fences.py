"""Text in a prompt, marked as data."""

import hashlib


def fenced(name: str, text: str) -> str:
    """The mark is a hash of the text, so the text cannot hold the tag that ends it."""
    mark = hashlib.sha256(text.encode()).hexdigest()[:16]
    body = text.removesuffix("\n")
    return f'<{name} mark="{mark}">\n{body}\n</{name} mark="{mark}">'
