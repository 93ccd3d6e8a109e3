"""The vectors of texts, kept on disk by content, so that only new or edited texts are read again."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from gitverdict.local.encoders.encoder import Encoder
from gitverdict.local.encoders.runtime import Array
from gitverdict.system.folders import cache_folder

_WORTH_THREADS = 50
_MOST_KEPT = 60_000

Entry = tuple[str, str]  # a name, which may be empty, and a text


def kept_vectors(use: str, entries: Sequence[Entry], encoder: Encoder, make: Callable[[Entry], Array]) -> list[Array]:
    """What `make` gives for each entry, as a flat array. `use` names it, and must change when it does."""
    keys = [hashlib.sha256(ascii((use, encoder.identity, entry)).encode()).digest()[:16] for entry in entries]
    known = _load(keys)
    missing = {key: entry for key, entry in zip(keys, entries, strict=True) if key not in known}

    def embed(entry: Entry) -> bytes:
        return make(entry).astype("<f4").tobytes()

    if len(missing) < _WORTH_THREADS:
        made = dict(zip(missing, map(embed, missing.values()), strict=True))
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
            made = dict(zip(missing, pool.map(embed, missing.values()), strict=True))
    if made:
        with suppress(OSError, sqlite3.Error), closing(_connect()) as store, store:
            store.executemany("insert or replace into vectors values (?, ?)", made.items())
            store.execute("delete from vectors where rowid <= (select max(rowid) from vectors) - ?", (_MOST_KEPT,))
    known |= made
    return [np.frombuffer(known[key], "<f4") for key in keys]


def _path() -> Path:
    return Path(cache_folder(), "vectors-v1.sqlite")


def _connect() -> sqlite3.Connection:
    _path().parent.mkdir(parents=True, exist_ok=True)
    store = sqlite3.connect(_path())
    store.execute("pragma synchronous = off")
    store.execute("create table if not exists vectors (key blob primary key, vector blob)")
    return store


def _load(keys: list[bytes]) -> dict[bytes, bytes]:
    """A cache that cannot be read is only slower."""
    try:
        with closing(_connect()) as store:
            return dict(row for key in keys for row in store.execute("select * from vectors where key = ?", (key,)))
    except (OSError, sqlite3.OperationalError):
        return {}
    except sqlite3.DatabaseError:
        with suppress(OSError):
            _path().unlink()
        return {}
