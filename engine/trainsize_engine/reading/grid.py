"""Gather a sheet's rows of text into named columns, a batch at a time."""

from collections import Counter
from collections.abc import Collection, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.core.threads import in_threads
from trainsize_engine.reading import sideways, spellings
from trainsize_engine.reading.layout import Layout, find_layout
from trainsize_engine.reading.limits import check_shape
from trainsize_engine.reading.table import Cells, Note, ReadOptions, coded_text

# Rows of strings, null where a line ended early, and the share of the file read so far.
Batches = Generator[tuple[pa.Table, float], None, None]

_LONGEST_FOOTER = 40
_PROBED_CELLS = 50


@dataclass(frozen=True)
class RawTable:
    """What every reader returns. The file lists the categories of the `declared` columns."""

    names: Sequence[str]
    cells: Sequence[Cells]
    notes: Sequence[Note] = ()
    has_header: bool = True
    sheets: Sequence[str] = ()
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    declared: Collection[int] = ()
    marks: Sequence[str] = ()


def gather(batches: Batches, options: ReadOptions) -> Job[RawTable]:
    """Find the table in a sheet and collect its columns.

    Words are dictionary-coded as they arrive. Numbers seldom repeat, and stay plain strings.
    That is only a choice of storage: a column is read alike from either.
    """
    with closing(batches):
        sheet = _Sheet(batches, options)
        if options.turned or (options.turned is None and sheet.is_sideways()):
            return (yield from _gather_turned(sheet, options))
        chunks: list[list[pa.Array]] = [[] for _ in range(sheet.width)]
        for rows, fraction in sheet.data():
            pairs = zip(chunks, rows.columns, strict=True)
            for _ in in_threads(lambda pair: _store(*pair), pairs, len(rows)):
                yield Update(fraction, f"Reading: {sheet.rows:,} rows")
    cells = []
    for column in in_threads(_joined, chunks, sheet.rows):
        cells.append(column)
        yield Update(1, f"Reading: {sheet.rows:,} rows")
    return _named(sheet, cells)


def _gather_turned(sheet: "_Sheet", options: ReadOptions) -> Job[RawTable]:
    parts = []
    for rows, fraction in sheet.with_header():
        parts.append(rows)
        check_shape(sheet.width, sum(map(len, parts)))
        yield Update(fraction, "Reading")
    whole = (each for each in [(sideways.turn(pa.concat_tables(parts)), 1.0)])
    raw = yield from gather(whole, replace(options, turned=False, skip_rows=0, header=True))
    asked = [] if options.turned else [sideways.TURNED]
    return replace(raw, notes=[*sheet.layout.notes[: bool(sheet.layout.top)], *asked, *raw.notes])


def _store(chunks: list[pa.Array], cells: pa.ChunkedArray) -> None:
    texts = cells.combine_chunks() if cells.num_chunks != 1 else cells.chunk(0)
    texts = pc.fill_null(texts, "") if texts.null_count else texts
    if chunks:
        is_plain = not pa.types.is_dictionary(chunks[0].type)
    else:
        is_plain = spellings.plain_numbers_or_gaps(texts[:_PROBED_CELLS]) is not None
    chunks.append(texts if is_plain else pc.dictionary_encode(texts))


def _joined(chunks: list[pa.Array]) -> Cells:
    cells = chunks[0] if len(chunks) == 1 else pa.chunked_array(chunks)
    is_coded = len(chunks) > 1 and pa.types.is_dictionary(cells.type)
    chunks.clear()
    return cells.combine_chunks() if is_coded else cells


class _Sheet:
    """A sheet's data rows, without titles, empty rows, repeated headers and footers."""

    def __init__(self, batches: Batches, options: ReadOptions) -> None:
        self._batches = batches
        self._first, self._fraction = next(batches)
        self.width = self._first.num_columns
        check_shape(0, self.width)
        self._sampled = (options.skip_rows or 0) + int(np.clip(20_000 // self.width, 12, 300))
        self.layout: Layout = find_layout(_as_rows(self._first[: self._sampled]), options)
        self.rows = 0
        self.footer: list[str] = []
        self.dropped: Counter[str] = Counter()
        # How many rows reach each column, for telling short lines from empty cells.
        self.reach = np.zeros(self.width, np.int64)
        header = self._first[max(self.layout.start - 1, 0) : self.layout.start]
        self.header_reach = sum(column.null_count == 0 for column in header.columns)

    def is_sideways(self) -> bool:
        rows = _as_rows(self._first[self.layout.top + 1 : self._sampled])
        return bool(rows) and sideways.is_sideways(rows, _as_rows(self._first[-1:])[0])

    def with_header(self) -> Batches:
        yield self._first[self.layout.top :], self._fraction
        yield from self._batches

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


def _named(sheet: _Sheet, cells: list[Cells]) -> RawTable:
    layout, notes = sheet.layout, list(sheet.layout.notes)
    names = list(layout.names or [""] * sheet.width)
    filled = [at for at in range(sheet.width) if names[at] or _first_filled(cells[at]) is not None]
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
        row = (_first_filled(cells[last]) or 0) + 1
        raise InputError(
            f"Data row {row:,} has more cells than the others. Put "
            "quotation marks around any value that contains the separator."
        )
    if short := sheet.rows - int(sheet.reach[last]):
        notes.append(Note(f"The last cells of {words.count(short, 'short row')} count as missing."))
    if sheet.footer:
        rows, example = words.count(len(sheet.footer), "row"), words.quoted(sheet.footer[0])
        notes.append(Note(f"Skipped {rows} of notes or totals below the table.", example=example))
    if repeats := sheet.dropped["header"]:
        notes.append(Note(f"Skipped {words.count(repeats, 'repeat')} of the header row."))
    return RawTable(
        [names[at] for at in filled],
        [cells[at] for at in filled],
        notes,
        has_header=layout.names is not None,
        marks=[layout.marks[at] for at in filled] if layout.marks else (),
    )


def _as_rows(rows: pa.Table) -> list[tuple[str, ...]]:
    texts = pa.chunked_array([c for column in rows.columns for c in column.chunks], pa.string())
    flat = spellings.tidy(pc.fill_null(texts, "")).to_pylist()
    return [tuple(flat[at :: len(rows)]) for at in range(len(rows))]


def _first_filled(cells: Cells) -> int | None:
    if not len(cells) or cells[0].as_py().strip():
        return 0 if len(cells) else None
    coded = coded_text(cells)
    filled = spellings.matches(coded.dictionary, r"\S")[coded.indices.to_numpy()]
    return int(filled.argmax()) if filled.any() else None
