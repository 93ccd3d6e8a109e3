"""The one hash behind digests, criteria and tokens."""

import os
from _blake2 import blake2b  # what hashlib exports, without its load of OpenSSL: a quarter of a Python start


def hash_fields(*fields: str | bytes) -> str:
    """BLAKE2b-256 over each field's length and bytes, so that no two lists of fields look alike."""
    framed = [b"%d:%b" % (len(data), data) for data in map(os.fsencode, fields)]
    return blake2b(b"".join(framed), digest_size=32).hexdigest()
