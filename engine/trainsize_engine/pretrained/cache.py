"""Embeddings on disk, by a hash of their content. Losing them costs only time."""

import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.core.files import cache_folder

MOST_ROWS = 600_000  # about 1 GB
_BUSY = 1.0  # seconds to wait for another program
_SETUP = """
    PRAGMA page_size = 16384;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS embeddings (key BLOB UNIQUE, vector BLOB, checksum INTEGER);
"""


def look_up(keys: Sequence[bytes]) -> dict[bytes, Floats]:
    found: dict[bytes, Floats] = {}
    with _forgiving(), _opened() as database:
        marks = ",".join("?" * len(keys))
        query = f"SELECT key, vector, checksum FROM embeddings WHERE key IN ({marks})"
        for key, vector, checksum in database.execute(query, keys):
            if zlib.crc32(key + vector) == checksum:
                found[key] = np.frombuffer(vector, np.float32)
    return found


def keep(embeddings: Mapping[bytes, Floats]) -> None:
    """Add these, and drop the oldest beyond the limit."""
    vectors = ((key, row.tobytes()) for key, row in embeddings.items())
    rows = [(key, vector, zlib.crc32(key + vector)) for key, vector in vectors]
    with _forgiving(), _opened() as database:
        database.executemany("REPLACE INTO embeddings VALUES (?, ?, ?)", rows)
        database.execute(
            "DELETE FROM embeddings WHERE rowid <= (SELECT max(rowid) FROM embeddings) - ?",
            [MOST_ROWS],
        )


def clear_cache() -> None:
    """Forget all embeddings. The models stay."""
    for suffix in "", "-journal":
        with suppress(OSError):
            Path(f"{_path()}{suffix}").unlink()


def _path() -> Path:
    return cache_folder() / "embeddings" / "embeddings.sqlite"


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    _path().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with closing(sqlite3.connect(_path(), timeout=_BUSY)) as database, database:
        database.executescript(_SETUP)
        yield database


@contextmanager
def _forgiving() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError):  # busy, full or read-only
        pass
    except (sqlite3.DatabaseError, TypeError):  # damaged
        clear_cache()
