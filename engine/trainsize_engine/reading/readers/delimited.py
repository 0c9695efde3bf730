"""CSV, TSV and other text with one row to a line."""

import re
from collections import Counter
from dataclasses import replace
from functools import partial

import pyarrow as pa
from pyarrow import csv as arrow_csv

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.jobs import Job
from trainsize_engine.core.threads import in_threads
from trainsize_engine.reading.grid import Batches, RawTable, gather
from trainsize_engine.reading.limits import check_shape
from trainsize_engine.reading.readers.blocks import Blocks, holds, quoted_value
from trainsize_engine.reading.readers.decoding import as_utf8
from trainsize_engine.reading.readers.source import Source
from trainsize_engine.reading.spellings import is_quantity
from trainsize_engine.reading.table import SEPARATORS, Note, ReadOptions

_BLOCK_BYTES = 4 << 20
_QUOTED = rb'("(?:[^"]|"")*")'


class _WiderRowError(Exception):
    def __init__(self, width: int) -> None:
        self.width = width


def read_delimited(source: Source, options: ReadOptions) -> Job[RawTable]:
    text, notes = as_utf8(source.read(), options.encoding)
    sample = text[: 1 << 20].decode(errors="ignore")  # the cut may split a character
    require(sample.strip(), "The file is empty. Choose a file that holds a table.")
    require(
        len(re.findall("[\0-\x08\x0e-\x1a]", sample[:4096])) <= max(1, len(sample[:4096]) / 50),
        "This is a binary file, not a table. Export the data as CSV and open that.",
    )
    separator = options.separator or _find_separator(sample)
    widths = Counter(map(len, _sample_rows(sample, separator)))
    text, width = _without_padding(text, separator), max(widths)
    while True:
        check_shape(0, width)
        size = min(max(_BLOCK_BYTES, width * 8192), 1 << 28)
        blocks = Blocks(text, size, separator, width=widths.most_common(1)[0][0])
        try:
            raw = yield from gather(_batches(blocks, width), options)
            break
        except _WiderRowError as wider:
            width = max(wider.width, width + width // 4)
    notes = [separator_note(separator), *notes, *raw.notes]
    for places, what in (
        (blocks.strays, "a quotation mark that closes nothing, which is kept as it stands"),
        (blocks.tall, "a quoted value that runs over several lines"),
    ):
        if places:
            cells = words.count(len(places), "cell has", "cells have")
            notes.append(Note(f"From line {blocks.line_of(places[0]):,} on, {cells} {what}."))
    return replace(raw, notes=notes, separator=separator)


def separator_note(separator: str) -> Note:
    how = SEPARATORS.get(separator, words.quoted(separator))
    return Note(f"Read as text with {how} between the columns.")


def _sample_rows(sample: str, separator: str) -> list[list[str]]:
    """The first rows, with a letter for each quoted value."""
    text = _without_padding(sample.encode(), separator).decode()
    lines = re.split(r"[\r\n]+", re.sub(quoted_value(separator), "x", text), maxsplit=400)[:400]
    rows = [line.split(separator) for line in lines if separator in line or line.strip("\0 \t")]
    return rows[:200] or [[""]]


def _find_separator(sample: str) -> str:
    """The separator that gives most lines the same number of cells."""
    if declared := re.match(r'"?sep=(.)', sample, re.IGNORECASE):
        return declared[1]

    def evenness(separator: str) -> tuple[float, bool]:
        rows = _sample_rows(sample, separator) if separator in sample else [[""]]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0, False
        # Ragged lines count for less than even ones, and for more than unsplit ones.
        share = (max(widths.values()) + widths.total()) / 2 / len(rows)
        return share, any(is_quantity(cell) for row in rows[-2:] for cell in row)

    shares = {separator: evenness(separator)[0] for separator in SEPARATORS if separator != " "}
    best = max(shares, key=lambda separator: shares[separator])
    if shares[best] >= 0.3:
        return best
    share, has_numbers = evenness(" ")
    return " " if share > 0.9 and has_numbers else ","


def _without_padding(text: bytes, separator: str) -> bytes:
    """Drop the spaces that align columns or hide an opening quotation mark."""
    mark = separator.encode()
    if separator == " ":
        return re.sub(rb"(?m)%b|^[ \t]+|[ \t]+(?=\r|$)|( )[ \t]+" % _QUOTED, rb"\1\2", text)
    if b'"' not in text or not holds(text, rf'\x{ord(separator):02x} "'):
        return text
    return re.sub(rb'%b|(?<=%b) +(?=")' % (_QUOTED, re.escape(mark)), rb"\1", text)


def _batches(blocks: Blocks, width: int) -> Batches:
    parse = partial(_parse, separator=blocks.separator, width=width)
    for done, rows in enumerate(in_threads(parse, blocks), 1):
        yield rows, min(done * blocks.size / len(blocks.text), 1)


def _parse(block: memoryview, separator: str, width: int) -> pa.Table:
    too_wide: list[int] = []

    def on_wide_row(row: arrow_csv.InvalidRow) -> str:
        too_wide.append(row.actual_columns)
        return "error"

    names = [str(at) for at in range(width)]
    try:
        return arrow_csv.read_csv(
            pa.BufferReader(block),
            arrow_csv.ReadOptions(column_names=names, block_size=len(block) + 1, use_threads=False),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                pad_short_rows=True,
                invalid_row_handler=on_wide_row,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )
    except pa.ArrowInvalid as error:
        if too_wide:
            raise _WiderRowError(too_wide[0]) from error
        raise InputError(
            "The rows of this file cannot be told apart. Check the separator and the quotation "
            "marks, or save the table again as CSV."
        ) from error
