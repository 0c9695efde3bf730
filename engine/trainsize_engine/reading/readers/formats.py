"""Choose a file's reader by what the file holds, since names mislead. Archives are opened here."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.reading.grid import RawTable
from trainsize_engine.reading.limits import check_bytes
from trainsize_engine.reading.readers.arff import read_arff
from trainsize_engine.reading.readers.delimited import read_delimited
from trainsize_engine.reading.readers.isolation import damaged
from trainsize_engine.reading.readers.labelled import read_spss, read_stata
from trainsize_engine.reading.readers.parquet import read_parquet
from trainsize_engine.reading.readers.source import Source, named_part
from trainsize_engine.reading.readers.workbook import read_workbook
from trainsize_engine.reading.table import Note, ReadOptions

Reader = Callable[[Source, ReadOptions], Job[RawTable]]

TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".data", ".dat", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".arff", ".parquet", ".sav", ".zsav", ".dta"),
)
SUFFIXES = (*TABLE_SUFFIXES, ".gz", ".zip")
FORMATS_IN_WORDS = "CSV, Excel, ODS, SPSS, Stata, ARFF or Parquet, zipped or not"

# How each format begins. Whatever matches none is delimited text.
_READERS: tuple[tuple[bytes, Reader], ...] = (
    (rb"\xd0\xcf\x11\xe0", read_workbook),
    (rb"PAR1\x15", read_parquet),
    (rb"\$FL[23]", read_spss),
    (rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00", read_stata),
    (rb"(?i)(\xef\xbb\xbf)?(\s*%[^\r\n]*[\r\n])*\s*@(relation|attribute)\s", read_arff),
)
_NO_TABLES = (
    (rb"%PDF-", "a PDF document"),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table)", "a web page or XML"),
    (rb'(\xef\xbb\xbf)?\s*(\[\s*[{\[]|\{\s*")', "JSON"),
)
_ARCHIVE_FAULTS = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError)


def read_any(source: Source, options: ReadOptions, is_unpacked: bool = False) -> Job[RawTable]:
    start = source.read(1 << 16)
    if start.startswith((b"PK\3\4", b"PK\5\6", b"\x1f\x8b")):
        try:
            return (yield from _read_packed(source, options, start[:2] == b"PK", is_unpacked))
        except (*_ARCHIVE_FAULTS, OSError, ValueError) as error:
            raise damaged("archive or workbook") from error
    for pattern, kind in _NO_TABLES:
        require(
            not re.match(pattern, start),
            f"This file is {kind}, not a table. Export the data as CSV or xlsx.",
        )
    usual = read_arff if source.name.lower().endswith(".arff") else read_delimited
    reader = next((reader for pattern, reader in _READERS if re.match(pattern, start)), usual)
    return (yield from reader(source, options))


def _read_packed(
    source: Source, options: ReadOptions, is_zip: bool, is_unpacked: bool
) -> Job[RawTable]:
    packed = source.read()
    nested = InputError("This is an archive inside an archive. Unpack it, and open the table.")
    if not is_zip:
        if is_unpacked:
            raise nested
        size = 0
        with gzip.open(io.BytesIO(packed)) as stream:
            while block := stream.read(1 << 22):
                check_bytes(size := size + len(block))
                yield Update(0, f"Unpacking: {size // 10**6:,} MB")
        name = source.name.removesuffix(".gz")
        inner = Source(
            name, size, lambda: pa.input_stream(pa.py_buffer(packed), compression="gzip")
        )
        return (yield from read_any(inner, options, is_unpacked=True))

    archive = zipfile.ZipFile(io.BytesIO(packed))
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    if "content.xml" in sizes or any(name.startswith("xl/") for name in sizes):
        check_bytes(sum(sizes.values()))
        return (yield from read_workbook(source, options))
    if is_unpacked:
        raise nested
    names = [
        name
        for name in sizes
        if (path := PurePosixPath(name)).suffix.lower() in TABLE_SUFFIXES
        and not path.name.startswith(".")
    ]
    require(names, "This zip file holds no table. Choose one with a CSV file or a workbook in it.")
    is_alone = len(names) == 1
    chosen = max(names, key=sizes.__getitem__)
    if options.sheet and not is_alone:
        chosen = named_part(options.sheet, names, "table")
    check_bytes(sizes[chosen])
    inner = Source(chosen, sizes[chosen], lambda: pa.PythonFile(archive.open(chosen), "r"))
    reading = read_any(inner, options if is_alone else replace(options, sheet=None), True)
    raw = yield from part(reading, 0, 1)
    said = f"Read {words.quoted(chosen)}."
    if not is_alone:
        said += f" The archive also has {words.names(n for n in names if n != chosen)}."
    raw = replace(raw, notes=[Note(said), *raw.notes])
    return raw if is_alone else replace(raw, sheets=names, sheet=chosen)
