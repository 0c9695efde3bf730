"""Find picture files in a folder or a zip, and read them into a column."""

import hashlib
import os
import zipfile
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import numpy as np
import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.core.threads import in_threads
from trainsize_engine.reading import pictures
from trainsize_engine.reading.limits import MAX_PICTURE_BYTES, MAX_PICTURES, check_pictures
from trainsize_engine.reading.table import Column, Kind, Note, Pictures

_MOST_FILES = 5 * MAX_PICTURES


@dataclass(frozen=True)
class Place:
    """A file, or a `member` of that zip file."""

    file: str
    member: str = ""


class Reader(ExitStack):
    """Gives the bytes at a place, to any thread. Zip files stay open until it is closed."""

    def __init__(self) -> None:
        super().__init__()
        self._archives: dict[str, zipfile.ZipFile] = {}
        self._lock = Lock()

    def read(self, place: Place) -> bytes:
        try:
            if place.member:
                with self._lock:
                    if place.file not in self._archives:
                        self._archives[place.file] = self.enter_context(zipfile.ZipFile(place.file))
                archive = self._archives[place.file]
                _check_size(archive.getinfo(place.member).file_size)
                return archive.read(place.member)
            require((path := Path(place.file)).is_file(), "The file is not there.")
            _check_size(path.stat().st_size)
            return path.read_bytes()
        except (InputError, MemoryError):
            raise
        except Exception as error:  # each kind of compression has its own
            raise InputError("The file cannot be read.") from error


def is_picture_name(name: str) -> bool:
    return name.lower().endswith(pictures.SUFFIXES)


def files_in(path: Path) -> Job[dict[str, Place]]:
    """Those of a folder or a zip, by their paths within it, in order. Hidden ones are left out."""
    found: dict[str, Place] = {}
    if not path.is_dir():
        with zipfile.ZipFile(path) as archive:
            members = (each.filename for each in archive.infolist() if not each.is_dir())
            found = {name.replace("\\", "/"): Place(str(path), name) for name in members}
    seen = set()
    for folder, inner, names in os.walk(path, followlinks=True):
        yield Update(0, f"Looking for pictures: {len(found):,} files")
        is_new = (real := os.path.realpath(folder)) not in seen
        seen.add(real)
        inner[:] = [name for name in inner if is_new and not _is_hidden(name)]
        start = Path(folder).relative_to(path)
        found |= {(start / n).as_posix(): Place(str(Path(folder, n))) for n in names if is_new}
        require(
            len(found) + len(seen) <= _MOST_FILES,
            f"The folder holds over {_MOST_FILES:,} files. Choose the one with the pictures.",
        )
    return {n: found[n] for n in sorted(found) if not any(map(_is_hidden, n.split("/")))}


def picture_column(
    name: str, cells: Sequence[str], places: Sequence[Place | None]
) -> Job[tuple[Column, Pictures]]:
    """A picture that cannot be read is missing, and named in a note."""
    wanted = [*dict.fromkeys(filter(None, places))]
    check_pictures(len(wanted))
    rows: dict[str, tuple[str, ...]] = {}
    outcomes: dict[Place, str | InputError] = {}
    with Reader() as reader:

        def look(place: Place) -> tuple[str, ...] | InputError:
            try:
                image = pictures.decode(data := reader.read(place), pictures.THUMBNAIL_SIDE)
            except InputError as fault:
                return fault
            made = (
                b64encode(make(image)).decode()
                for make in (pictures.thumbnail, pictures.fingerprint)
            )
            return hashlib.sha256(data).hexdigest()[:32], place.file, place.member, *made

        with closing(in_threads(look, wanted)) as arrivals:
            for place, found in zip(wanted, arrivals, strict=True):
                yield Update(
                    len(outcomes) / len(wanted),
                    f"Reading pictures: {len(outcomes):,} of {len(wanted):,}",
                )
                outcomes[place] = found if isinstance(found, InputError) else found[0]
                if not isinstance(found, InputError):
                    rows.setdefault(found[0], found)
    codes = {checksum: code for code, checksum in enumerate(rows)}
    values, faults = np.full(len(cells), -1, np.int32), defaultdict(list)
    for row, (cell, own) in enumerate(zip(cells, places, strict=True)):
        outcome = outcomes[own] if own else InputError("The file is not there.")
        if isinstance(outcome, str):
            values[row] = codes[outcome]
        elif cell:
            faults[str(outcome)].append(cell)
    notes = tuple(
        Note(
            f"{words.count(len(own), 'picture')} could not be read. {why}",
            example=words.names(own, 20),
        )
        for why, own in faults.items()
    )
    store = Pictures(
        *(pa.array([own[at] for own in rows.values()], pa.string()) for at in range(5))
    )
    spelt = pa.array([cell.encode(errors="replace").decode() for cell in cells], pa.string())
    missing = int((values < 0).sum())
    return Column(
        name, Kind.PICTURE, values, store.checksums, spelt, missing, len(rows), notes
    ), store


def _check_size(size: int) -> None:
    require(
        size <= MAX_PICTURE_BYTES,
        f"The file is larger than the limit of {MAX_PICTURE_BYTES // 10**6} MB.",
    )


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX")) or name.lower() in ("thumbs.db", "desktop.ini")
