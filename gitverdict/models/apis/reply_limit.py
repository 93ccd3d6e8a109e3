"""An SDK reads a reply of any size into memory. These hooks for its HTTP client stop one that has no end."""

from collections.abc import Iterator
from typing import Any

from gitverdict.models.exchange import Failure

MAX_REPLY_BYTES = 32 << 20


def _limit(response: Any) -> None:
    chunks = response.iter_bytes  # unpacked, so that compression hides nothing

    def limited(chunk_size: int | None = None) -> Iterator[bytes]:
        left = MAX_REPLY_BYTES
        for chunk in chunks(chunk_size):
            if (left := left - len(chunk)) < 0:
                raise Failure(
                    f"the server's reply is longer than {MAX_REPLY_BYTES >> 20} MiB",
                    next_step="check the API's base URL and the server, then run this command again",
                    final=True,
                )
            yield chunk

    response.iter_bytes = limited


HOOKS = {"response": [_limit]}
