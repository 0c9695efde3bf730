"""Gather a sheet's rows of text into named columns, a batch at a time."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.core.threads import in_threads
from trainsize_engine.reading import spellings
from trainsize_engine.reading.layout import Layout, find_layout
from trainsize_engine.reading.limits import check_shape
from trainsize_engine.reading.table import Kind, Note, ReadOptions

# Rows of strings, null where a line ended early, and the share of the file read so far.
Batches = Generator[tuple[pa.Table, float], None, None]

_LONGEST_FOOTER = 40
# In larger tables, plain numbers are kept as floats instead of as they were spelled.
_CELLS_KEPT_AS_TEXT = 200_000
_MISSING = sorted({s for m in spellings.MISSING_NUMBERS for s in (m, m.upper(), m.title())})
_PROBED_CELLS = 200
_PLAIN_NUMBER = re.compile(r"\s*-?[\d.]+([eE][+-]?\d+)?\s*")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


@dataclass(frozen=True)
class RawTable:
    """What every reader returns: named columns of cells, and their kinds where the file says."""

    names: Sequence[str]
    cells: Sequence[pa.Array]
    notes: Sequence[Note] = ()
    has_header: bool = True
    sheets: Sequence[str] = ()
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    kinds: dict[int, Kind] = field(default_factory=dict)


class _Gatherer:
    """One column's batches: floats while they are plain numbers, or else coded text."""

    def __init__(self, as_numbers: bool) -> None:
        self.as_numbers = as_numbers
        self.spoiled = False
        self.chunks: list[pa.Array] = []
        # It grows in place, where joining batches at the end would take twice the memory.
        self.floats = bytearray()

    def add(self, cells: pa.ChunkedArray) -> None:
        if self.spoiled:
            return
        texts = cells.combine_chunks() if cells.num_chunks != 1 else cells.chunk(0)
        if self.as_numbers:
            numbers = _plain_numbers(texts, is_first=not self.floats)
            if numbers is not None:
                self.floats += numbers.data
                return
            self.as_numbers, self.spoiled, self.floats = False, bool(self.floats), bytearray()
        if not self.spoiled:
            self.chunks.append(pc.dictionary_encode(pc.fill_null(texts, "")))

    def result(self) -> pa.Array:
        if self.as_numbers:
            return pa.array(np.frombuffer(self.floats))
        chunks, self.chunks = self.chunks, []
        return chunks[0] if len(chunks) == 1 else pa.chunked_array(chunks).combine_chunks()


def gather(batches: Callable[[], Batches], options: ReadOptions) -> Job[RawTable]:
    """Find the table in a sheet and collect its columns."""
    as_text: set[int] = set()
    while True:
        with closing(batches()) as reading:
            sheet = _Sheet(reading, options)
            pack = sheet.is_large and options.decimal != ","
            gatherers = [_Gatherer(pack and at not in as_text) for at in range(sheet.width)]
            for rows, fraction in sheet.data():
                pairs = zip(gatherers, rows.columns, strict=True)
                for _ in in_threads(lambda pair: pair[0].add(pair[1]), pairs, len(rows)):
                    yield Update(fraction, f"Reading: {sheet.rows:,} rows")
        spoiled = {at for at, gatherer in enumerate(gatherers) if gatherer.spoiled}
        if not spoiled:
            break
        # Words turned up late in these columns, and the earlier spellings matter after all.
        as_text |= spoiled
    cells = []
    for column in in_threads(_Gatherer.result, gatherers, sheet.rows):
        cells.append(column)
        yield Update(1, f"Reading: {sheet.rows:,} rows")
    return _named(sheet, cells)


class _Sheet:
    """A sheet's data rows, without titles, empty rows, repeated headers and footers."""

    def __init__(self, batches: Batches, options: ReadOptions) -> None:
        self._batches = batches
        self._first, self._fraction = next(batches)
        self.width = self._first.num_columns
        check_shape(0, self.width)
        self.is_large = self._fraction < 1 or len(self._first) * self.width > _CELLS_KEPT_AS_TEXT
        self._sampled = (options.skip_rows or 0) + int(np.clip(20_000 // self.width, 12, 300))
        self.layout: Layout = find_layout(_as_rows(self._first[: self._sampled]), options)
        self.rows = 0
        self.footer: list[str] = []
        self.dropped: Counter[str] = Counter()
        # How many rows reach each column, for telling short lines from empty cells.
        self.reach = np.zeros(self.width, np.int64)
        header = self._first[max(self.layout.start - 1, 0) : self.layout.start]
        self.header_reach = sum(column.null_count == 0 for column in header.columns)

    def data(self) -> Batches:
        held, fraction = self._clean(self._first[self.layout.start :]), self._fraction
        whole_sheet_sampled = len(self._first) <= self._sampled
        lines = 0
        for batch, next_fraction in self._batches:
            check_shape(lines := lines + len(batch), self.width)
            rows = self._clean(batch)
            if len(rows) < _LONGEST_FOOTER:
                rows = pa.concat_tables([held, rows])
            else:
                yield self._counted(held), fraction
            held, fraction, whole_sheet_sampled = rows, next_fraction, False
        tail = _as_rows(held[-min(_LONGEST_FOOTER, self._sampled) :])
        while len(tail) > 1 and self.layout.body.is_footer(tail[-1], int(whole_sheet_sampled)):
            self.footer.insert(0, " ".join(tail.pop()))
        yield self._counted(held[: len(held) - len(self.footer)]), 1.0

    def _counted(self, rows: pa.Table) -> pa.Table:
        self.rows += len(rows)
        self.reach += [len(rows) - column.null_count for column in rows.columns]
        check_shape(self.rows, self.width)
        return rows

    def _clean(self, rows: pa.Table) -> pa.Table:
        rows = _without(rows, [""] * self.width)
        if self.layout.names is not None and sum(map(bool, self.layout.names)) > 1:
            kept = _without(rows, self.layout.names)
            if not all(map(spellings.is_quantity, filter(None, self.layout.names))):
                self.dropped["header"] += len(rows) - len(kept)
                return kept
        return rows


def _without(rows: pa.Table, unwanted: Sequence[str]) -> pa.Table:
    """Drop the rows that equal `unwanted`. Usually the first column shows that there are none."""
    suspects = np.arange(len(rows))
    for at, text in enumerate(unwanted):
        cells = rows.column(at) if at == 0 else rows.column(at).take(suspects)
        same = pc.equal(pc.utf8_trim_whitespace(pc.fill_null(cells, "")), text)
        suspects = suspects[same.to_numpy()]
        if not len(suspects):
            return rows
    keep = np.ones(len(rows), bool)
    keep[suspects] = False
    return rows.filter(keep)


def _named(sheet: _Sheet, cells: list[pa.Array]) -> RawTable:
    layout, notes = sheet.layout, list(sheet.layout.notes)
    names = list(layout.names or [""] * sheet.width)
    filled = [at for at in range(sheet.width) if names[at] or not _is_blank(cells[at])]
    last = filled[-1]
    if layout.names is not None and sheet.header_reach == last and sheet.reach[last] == sheet.rows:
        if len(pc.unique(cells[0])) == sheet.rows > 2:
            # As R writes tables: the header has no cell above the row names.
            names = ["", *names[:-1]]
        else:
            raise InputError(
                "The rows have more cells than the header has names. Check the separator and "
                "decimal mark, or name every column."
            )
    if not names[last] and sheet.reach[last] < sheet.rows / 2:
        raise InputError(
            f"Data row {_first_filled(cells[last]) + 1:,} has more cells than the others. Put "
            "quotation marks around any value that contains the separator."
        )
    if short := sheet.rows - int(sheet.reach[last]):
        notes.append(Note(f"The last cells of {words.count(short, 'short row')} count as missing."))
    if sheet.footer:
        rows, example = words.count(len(sheet.footer), "row"), words.quoted(sheet.footer[0])
        notes.append(Note(f"Skipped {rows} of notes or totals below the table: {example}."))
    if repeats := sheet.dropped["header"]:
        notes.append(Note(f"Skipped {words.count(repeats, 'repeat')} of the header row."))
    return RawTable(
        [names[at] for at in filled],
        [cells[at] for at in filled],
        notes,
        has_header=layout.names is not None,
    )


def _plain_numbers(texts: pa.Array, is_first: bool) -> Floats | None:
    head = [text or "" for text in texts[:_PROBED_CELLS].to_pylist()]
    if is_first and not any(map(_PLAIN_NUMBER.fullmatch, head)):
        return None
    # A cast that fails is slow, so the first cells are tried alone.
    numbers = spellings.plain_numbers(texts[:_PROBED_CELLS])
    if numbers is not None and len(texts) > _PROBED_CELLS:
        numbers = spellings.plain_numbers(texts)
    if numbers is None:
        texts = pc.ascii_trim_whitespace(texts)
        texts = pc.if_else(pc.is_in(texts, pa.array(_MISSING)), None, texts)
        numbers = spellings.plain_numbers(texts)
    if numbers is None or spellings.holds_codes(texts, numbers):
        return None
    # 1.234 may mean 1234; only the whole file can tell.
    dotted = [text for text in head if "." in text]
    return None if dotted and all(map(_MAYBE_THOUSANDS.fullmatch, dotted)) else numbers


def _as_rows(rows: pa.Table) -> list[tuple[str, ...]]:
    texts = pa.chunked_array([c for column in rows.columns for c in column.chunks], pa.string())
    flat = spellings.tidy(pc.fill_null(texts, "")).to_pylist()
    return [tuple(flat[at :: len(rows)]) for at in range(len(rows))]


def _is_blank(cells: pa.Array) -> bool:
    if not pa.types.is_dictionary(cells.type):
        return bool(np.isnan(cells.to_numpy()).all())
    return not any(text.strip() for text in cells.dictionary[:20].to_pylist())


def _first_filled(cells: pa.Array) -> int:
    if not pa.types.is_dictionary(cells.type):
        return int(np.argmin(np.isnan(cells.to_numpy())))
    return int(np.argmax(spellings.matches(cells.dictionary, r"\S")[cells.indices.to_numpy()]))
