"""Open a file as a Table."""

import codecs
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.files import reading
from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.core.threads import in_threads
from trainsize_engine.reading.kinds import file_decimal, read_column
from trainsize_engine.reading.layout import unique_names
from trainsize_engine.reading.readers.formats import read_any
from trainsize_engine.reading.readers.isolation import damaged
from trainsize_engine.reading.readers.source import Source
from trainsize_engine.reading.table import Column, Convention, Kind, Note, ReadOptions, Table

UNFINISHED = Note("The last line is not finished yet, and will be read once it is.")


def read_file(
    path: Path, options: ReadOptions | None = None, whole_lines: bool = False
) -> Job[Table]:
    """With `whole_lines`, a last line that is still being written is left for later."""
    with reading(path):
        source = Source.of_file(path)
        finished = source.whole_lines() if whole_lines else source
        table = yield from read_source(finished, options, str(path.resolve()))
    return (
        table if finished.size == source.size else replace(table, notes=(*table.notes, UNFINISHED))
    )


def read_pasted(text: str, options: ReadOptions | None = None) -> Job[Table]:
    require(text.strip(), "The clipboard holds no cells. Copy a table in your spreadsheet first.")
    options = options or ReadOptions(separator="\t" if "\t" in text else None)
    table = yield from read_source(Source.of_text("Pasted cells", text), options)
    return replace(table, pasted=text)


def read_again(table: Table, options: ReadOptions) -> Job[Table]:
    if table.pasted is not None:
        return read_pasted(table.pasted, options)
    require(table.path, "This table is not one file as it stands, so it cannot be read again.")
    return read_file(Path(str(table.path)), options)


def read_as(table: Table, column: Column, kind: Kind | None, **changes: Any) -> Column:
    """One of a table's columns as another kind, or with `changes` to its convention."""
    options = replace(table.options, separator=table.separator)
    usual = replace(replace(column.convention, decimal=table.decimal), **changes)
    return read_column(column.name, column.cells, options, usual, kind)


def read_source(
    source: Source, options: ReadOptions | None = None, path: str | None = None
) -> Job[Table]:
    options = options or ReadOptions()
    _check(options)
    with closing(source.checksum()) as checksum:
        try:
            raw = yield from part(read_any(source, options), 0, 0.8)
        except pa.ArrowMemoryError:
            raise
        except pa.ArrowException as error:
            raise damaged("file") from error
        digest = checksum.result()
    require(
        len(raw.cells[0]),
        "The file has column names but no rows of data. Choose a file with rows below the header.",
    )
    names, renamed = unique_names(raw.names)
    decimal = options.decimal or raw.decimal or file_decimal(raw.cells)
    found = replace(options, separator=raw.separator)

    def read(at: int) -> Column:
        usual = Convention(decimal, is_exact=at in raw.declared)
        kind = Kind.CATEGORY if usual.is_exact else None
        return read_column(names[at], raw.cells[at], found, usual, kind)

    columns: list[Column] = []
    for column in in_threads(read, range(len(names)), len(raw.cells[0])):
        columns.append(column)
        yield Update(0.8 + 0.2 * len(columns) / len(names), "Looking at the columns")
    notes = [*raw.notes, *renamed]
    if decimal == ",":
        notes.append(Note("The comma was read as the decimal mark."))
    return Table(
        source.name,
        tuple(columns),
        notes=tuple(notes),
        has_header=raw.has_header,
        path=path,
        sheets=tuple(raw.sheets),
        options=replace(options, sheet=raw.sheet),
        separator=raw.separator,
        decimal=decimal,
        checksum=digest,
        marks={name: mark for name, mark in zip(names, raw.marks, strict=False) if mark},
    )


def _check(options: ReadOptions) -> None:
    separator = options.separator or ","
    require(
        len(separator) == 1 and separator.isascii() and separator not in '"\r\n',
        "The separator must be one character, such as a comma.",
        "separator",
    )
    require(options.decimal in (None, ".", ","), "The decimal mark is . or ,", "decimal")
    require((options.skip_rows or 0) >= 0, "Rows to skip cannot be negative.", "skip_rows")
    try:
        "".encode(codecs.lookup(options.encoding or "utf-8").name)
    except LookupError as error:
        raise InputError(
            f"{words.quoted(options.encoding)} is not an encoding. Try utf-8 or cp1252.", "encoding"
        ) from error
