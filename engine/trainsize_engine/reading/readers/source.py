"""The bytes that a reader reads: a file, or text held in memory."""

import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.reading.limits import check_bytes


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    open: Callable[[], pa.NativeFile]

    @classmethod
    def of_file(cls, path: Path) -> "Source":
        size = path.stat().st_size
        check_bytes(size)
        return cls(path.name, size, lambda: pa.OSFile(str(path)))

    @classmethod
    def of_text(cls, name: str, text: str) -> "Source":
        data = text.encode()
        return cls(name, len(data), lambda: pa.BufferReader(data))

    def read(self, most: int | None = None) -> bytes:
        with self.open() as stream:
            data: bytes = stream.read(self.size if most is None else min(most, self.size))
        return data

    def whole_lines(self) -> "Source":
        """The finished lines as they are now, whatever is appended meanwhile."""
        data = self.read()
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        end += data[end:].startswith(b"\0") and end % 2  # the other half, in UTF-16
        return Source(self.name, end, partial(pa.BufferReader, data[:end]))

    def checksum(self) -> "Checksum":
        return Checksum(self)


class Checksum:
    """A source's SHA-256, computed in a thread beside the reading."""

    def __init__(self, source: Source) -> None:
        self._closed = False
        self._thread = ThreadPoolExecutor(1)
        self._digest = self._thread.submit(self._compute, source)

    def result(self) -> str:
        return self._digest.result()

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown()

    def _compute(self, source: Source) -> str:
        digest = hashlib.sha256()
        with source.open() as stream:
            while not self._closed and len(block := stream.read_buffer(1 << 20)):
                digest.update(block)
        return digest.hexdigest()


def named_part(wanted: str, names: Sequence[str], kind: str) -> str:
    """A sheet or an archive's member, by its name in any letter case, or by its number from 1."""
    known = {str(at): name for at, name in enumerate(names, 1)}
    known |= {name.rpartition("/")[2].casefold(): name for name in names}
    known |= {name.casefold(): name for name in names}
    require(
        wanted.casefold() in known,
        f"There is no {kind} {words.quoted(wanted)}; choose among {words.names(names, 12)}.",
        "sheet",
    )
    return known[wanted.casefold()]
