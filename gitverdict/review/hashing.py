"""The one hash behind digests, criteria and tokens."""

import os
from hashlib import sha256


def hash_fields(*fields: str | bytes) -> str:
    """SHA-256 over each field's length and bytes, so that no two lists of fields look alike."""
    state = sha256()
    for field in fields:
        data = os.fsencode(field)
        state.update(b"%d:" % len(data))
        state.update(data)
    return state.hexdigest()
