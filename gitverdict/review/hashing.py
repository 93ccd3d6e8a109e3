"""The one hash behind digests, criteria and tokens."""

import os
from _blake2 import blake2b  # what hashlib exports, without its load of OpenSSL: a quarter of a Python start


def hash_fields(*fields: str | bytes) -> str:
    """BLAKE2b-256 over each field's length and bytes, so that no two lists of fields look alike."""
    state = blake2b(digest_size=32)
    for field in fields:
        data = os.fsencode(field)
        state.update(b"%d:" % len(data))
        state.update(data)
    return state.hexdigest()
