"""CSV, TSV and other text with one row to a line."""

import codecs
import csv
import io
import re
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.jobs import Job
from trainsize_engine.core.threads import in_threads
from trainsize_engine.reading.grid import Batches, RawTable, gather
from trainsize_engine.reading.limits import check_shape
from trainsize_engine.reading.readers.blocks import whole_rows
from trainsize_engine.reading.readers.source import Source, detect_encoding
from trainsize_engine.reading.spellings import is_quantity
from trainsize_engine.reading.table import Note, ReadOptions

# On a tie the earlier one wins: a comma may be a decimal mark, but a tab is never part of a value.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}

_BLOCK_BYTES = 4 << 20
_QUOTED = r'("(?:[^"]|"")*")'


class _WiderRowError(Exception):
    def __init__(self, width: int) -> None:
        self.width = width


def read_delimited(source: Source, options: ReadOptions) -> Job[RawTable]:
    head = source.head()
    encoding = options.encoding or detect_encoding(head)
    sample = head[: 1 << 20].decode(encoding, errors="replace").removeprefix("\ufeff")
    require(sample.strip(), "The file is empty. Choose a file that holds a table.")
    require(
        len(re.findall("[\0-\x08\x0e-\x1a]", sample[:4096])) <= max(1, len(sample[:4096]) / 50),
        "This is a binary file, not a table. Export the data as CSV and open that.",
    )
    separator = options.separator or _find_separator(sample)
    width = max(map(len, _sample_rows(sample, separator)))
    if separator == " " or f'{separator} "' in sample:
        text = _without_padding(source.read().decode(encoding, errors="replace"), separator)
        source, encoding = Source.of_text(source.name, text), "utf-8"
    while True:
        check_shape(0, width)
        try:
            raw = yield from gather(
                lambda: _batches(source, encoding, separator, width),  # noqa: B023
                options,
            )
            break
        except _WiderRowError as wider:
            width = max(wider.width, width + width // 4)
    _check_quotes_close(raw, separator)
    how = SEPARATORS.get(separator, words.quoted(separator))
    note = Note(f"Read as text with {how} between the columns.")
    return replace(raw, notes=[note, *raw.notes], separator=separator)


def _sample_rows(sample: str, separator: str) -> list[list[str]]:
    csv.field_size_limit(1 << 24)
    lines = io.StringIO(sample.replace("\0", ""), newline=None)
    source = (line.strip() for line in lines) if separator == " " else lines
    rows = csv.reader(source, delimiter=separator, skipinitialspace=True)
    return list(islice((row for row in rows if len(row) > 1 or "".join(row).strip()), 200)) or [
        [""]
    ]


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


def _without_padding(text: str, separator: str) -> str:
    """Drop the spaces that align columns or hide an opening quotation mark."""
    if separator == " ":
        return re.sub(rf"(?m){_QUOTED}|^[ \t]+|[ \t]+(?=\r|$)|( )[ \t]+", r"\1\2", text)
    return re.sub(rf'{_QUOTED}|(?<={re.escape(separator)}) +(?=")', r"\1", text)


def _batches(source: Source, encoding: str, separator: str, width: int) -> Batches:
    size = min(max(_BLOCK_BYTES, width * 8192), 1 << 28)
    is_utf8 = codecs.lookup(encoding).name in ("utf-8", "utf-8-sig", "ascii")
    parse = partial(_parse, separator=separator, width=width)
    try:
        with source.open() as stream:
            text = stream if is_utf8 else pa.transcoding_input_stream(stream, encoding, "utf8")
            blocks = whole_rows(text, size, separator)
            for done, rows in enumerate(in_threads(parse, blocks), 1):
                yield rows, min(done * size / source.size, 1)
    except UnicodeError as error:
        raise InputError(
            f"Some of the text is not in the encoding {encoding}. Choose the right encoding, "
            "or save the file as “CSV UTF-8”.",
            "encoding",
        ) from error


def _parse(block: memoryview, separator: str, width: int) -> pa.Table:
    too_wide: list[int] = []

    def on_wide_row(row: arrow_csv.InvalidRow) -> str:
        too_wide.append(row.actual_columns)
        return "error"

    # One check of the block is much quicker than Arrow's of every cell.
    if np.frombuffer(block, np.uint8).max() > 127:
        str(block, "utf-8")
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
        raise


def _check_quotes_close(raw: RawTable, separator: str) -> None:
    """An unclosed quotation mark would swallow the following rows without a sign."""
    cell = rf"[^\n{re.escape(separator)}]*"
    whole_row = rf"\n({cell}{re.escape(separator)}){{{min(max(len(raw.cells) - 1, 1), 200)}}}"
    for cells in raw.cells:
        if not pa.types.is_dictionary(cells.type):
            continue
        for text in cells.dictionary.filter(pc.match_substring(cells.dictionary, "\n"))[:1000]:
            value = text.as_py()
            swallowed = len(re.findall(whole_row + r"(?! )", value))
            require(
                not swallowed or swallowed < value.strip().count("\n") - 1,
                f"The quotation mark before {words.quoted(value, 30)} is not closed on its line, "
                "so several rows run together. Close or remove it.",
            )
