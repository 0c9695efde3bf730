"""A table's column of file names, as the pictures that it names."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import Job
from trainsize_engine.reading.picture_files import Place, files_in, is_picture_name, picture_column
from trainsize_engine.reading.table import Column, Note, Table, coded_text

_PROBE = 20


def naming_columns(table: Table) -> list[Column]:
    return [
        column
        for column in table.columns
        if column.labels is not None
        and 2 * sum(map(is_picture_name, probe := column.labels[:_PROBE].to_pylist())) > len(probe)
    ]


def with_pictures(table: Table, folder: Path, files: dict[str, Place] | None = None) -> Job[Table]:
    """Names are looked up from `folder`, and then by their endings among the `files` below it."""
    for column in naming_columns(table):
        cells = [cell.strip() for cell in coded_text(column.cells).to_pylist()]
        places = {name: None if files else _as_named(name, folder) for name in dict.fromkeys(cells)}
        if files is None and not all(place for name, place in places.items() if name):
            with suppress(InputError):  # a folder with too many files to search
                files = yield from files_in(folder)
        find = _finder(files or {})
        places = {name: place or find(name) for name, place in places.items()}
        if not any(places.values()):
            text = (
                f"{words.quoted(column.name)} names pictures, but none was found. Put the table "
                "in the folder that holds them."
            )
            table = replace(table, notes=(*table.notes, Note(text)))
            continue
        read, store = yield from picture_column(column.name, cells, [places[n] for n in cells])
        contents = table.checksum + "".join(store.checksums.to_pylist()) + str(read.values.tolist())
        table = replace(
            table.with_columns([read]),
            pictures=store.joined(table.pictures),
            checksum=hashlib.sha256(contents.encode()).hexdigest(),
        )
    return table


def _as_named(name: str, folder: Path) -> Place | None:
    # A table from elsewhere may name any server, and Windows would sign in there.
    if not is_picture_name(name) or name.replace("\\", "/").startswith(("//", "/?")):
        return None
    path = folder / name.replace("\\", "/")
    return Place(str(path)) if os.path.isfile(path) else None  # noqa: PTH113


def _finder(files: dict[str, Place]) -> Callable[[str], Place | None]:
    """The one file whose path ends most like a name, in any letter case."""
    by_ending = defaultdict(list)
    for path, place in files.items():
        parts = tuple(path.casefold().split("/"))
        for start in range(len(parts)):
            by_ending[parts[start:]].append(place)

    def find(name: str) -> Place | None:
        parts = PureWindowsPath(name.casefold()).parts
        alike = (by_ending.get(parts[start:]) for start in range(len(parts)))
        found = next(filter(None, alike), [])
        return found[0] if len(found) == 1 else None

    return find
