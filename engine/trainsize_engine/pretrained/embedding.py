"""Embed each distinct text or picture once. Nothing is downloaded here."""

import hashlib
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.pretrained import cache, running
from trainsize_engine.pretrained.background import polled
from trainsize_engine.pretrained.cache import clear_cache
from trainsize_engine.pretrained.catalogue import Pretrained

__all__ = ["clear_cache", "embed_pictures", "embed_texts"]

_LOOK_UP_ROWS = 900
_KEEP_EVERY = 1.0  # seconds


def embed_texts(texts: Sequence[str], model: Pretrained) -> Job[Floats]:
    """A float32 row for each text, of which the first `model.longest` tokens are read."""
    assert model.takes == "texts"
    batches = partial(running.text_batches, texts, model=model)
    return _embed(map(running.utf8, texts), len(texts), model, batches)


def embed_pictures(
    checksums: Sequence[str],
    read: Callable[[int], bytes],
    model: Pretrained,
) -> Job[Floats]:
    """A float32 row for each picture, known by a checksum of its content.

    `read` gives a row's file. It is called from one other thread, and only for new pictures.
    """
    assert model.takes == "pictures"
    batches = partial(running.picture_batches, read, model=model)
    return _embed(map(str.encode, checksums), len(checksums), model, batches)


def _embed(
    contents: Iterable[bytes],
    count: int,
    model: Pretrained,
    batches: Callable[[list[int]], running.Batches],
) -> Job[Floats]:
    result = np.empty((count, model.width), np.float32)
    done = 0
    with closing(polled(_fill(result, contents, model, batches))) as steps:
        for rows in steps:
            done += rows or 0
            yield Update(done / max(count, 1), f"Embedding {model.takes}: {done:,} of {count:,}")
    return result


def _fill(
    result: Floats,
    contents: Iterable[bytes],
    model: Pretrained,
    batches: Callable[[list[int]], running.Batches],
) -> Generator[int, None, None]:
    """Fill `result` from the cache and then from the model, yielding counts of rows done."""
    identity = running.identity(model)
    keys: list[bytes] = []
    rows_of: dict[bytes, list[int]] = {}
    for row, content in enumerate(contents):
        keys.append(hashlib.sha256(identity + content).digest())
        rows_of.setdefault(keys[row], []).append(row)
        if row % _LOOK_UP_ROWS == 0:
            yield 0

    def place(embeddings: dict[bytes, Floats]) -> int:
        for key, embedding in embeddings.items():
            result[rows_of[key]] = embedding
        return sum(len(rows_of.pop(key)) for key in embeddings)

    distinct = list(rows_of)
    for start in range(0, len(distinct), _LOOK_UP_ROWS):
        yield place(cache.look_up(distinct[start : start + _LOOK_UP_ROWS]))
    if not rows_of:
        return
    unsaved: dict[bytes, Floats] = {}
    saved_at = time.monotonic()
    with closing(batches([rows[0] for rows in rows_of.values()])) as made:
        try:
            for rows, embeddings in made:
                new = {
                    keys[row]: embedding for row, embedding in zip(rows, embeddings, strict=True)
                }
                unsaved |= new
                if time.monotonic() > saved_at + _KEEP_EVERY:
                    cache.keep(unsaved)
                    unsaved, saved_at = {}, time.monotonic()
                yield place(new)
        finally:
            cache.keep(unsaved)
