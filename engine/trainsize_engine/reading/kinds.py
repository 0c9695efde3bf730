"""Decide what kind of values a column holds, and read them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.core.errors import require
from trainsize_engine.reading import labels, spellings
from trainsize_engine.reading.table import (
    Cells,
    Column,
    Convention,
    Kind,
    Note,
    ReadOptions,
    coded_text,
    rows_named,
)

_PROBE = 200  # distinct texts looked at before a whole column is parsed


@dataclass
class _Reading:
    """A column's distinct texts, which of them each row holds, and what is learnt on the way."""

    name: str
    texts: pa.Array
    index: Ints
    counts: Ints
    options: ReadOptions
    convention: Convention
    notes: list[Note]


def file_decimal(columns: Sequence[Cells]) -> str | None:
    """The decimal mark that the file's columns prove, if they agree."""
    probes = [
        coded_text(cells if pa.types.is_dictionary(cells.type) else cells[:2000]).dictionary[:20]
        for cells in columns[:500]
    ]
    texts = spellings.tidy(pa.concat_arrays(probes))
    point, comma = (np.isnan(v) for v in spellings.read_numbers(texts).by_mark.values())
    marks = [mark for mark, sure in ((".", comma & ~point), (",", point & ~comma)) if sure.any()]
    return marks[0] if len(marks) == 1 else None


def read_column(
    name: str, cells: Cells, options: ReadOptions, usual: Convention, kind: Kind | None = None
) -> Column:
    """Read cells as `kind`, or as the kind that fits them.

    The user's `options` come first, then what the cells prove, and then what is `usual`.
    """
    if kind in (None, Kind.NUMBER) and (plain := _plain(cells, options, usual)) is not None:
        return _numeric(name, Kind.NUMBER, plain, cells, [], replace(usual, decimal="."))
    coded = coded_text(cells)
    index, texts = coded.indices.to_numpy(), spellings.tidy(coded.dictionary)
    counts = np.bincount(index, minlength=len(texts))
    if kind not in (Kind.CATEGORY, Kind.TEXT):
        present = ~spellings.among(texts, spellings.MISSING_NUMBERS) & (counts > 0)
        for candidate in (Kind.NUMBER, Kind.DATE) if kind is None else (kind,):
            column = _Reading(name, texts, index, counts, options, usual, [])
            read = _as_numbers if candidate is Kind.NUMBER else _as_dates
            values = read(column, present, kind is not None)
            if values is not None and _accept(column, present, values, candidate, kind):
                how, levels = column.convention, values[counts > 0]
                return _numeric(name, candidate, values[index], coded, column.notes, how, levels)
        require(kind is None, f"No value in {words.quoted(name)} can be read as a {kind}.")
    if not options.merge_case:
        usual = replace(usual, merge_case=False)
    return labels.read_labels(name, coded, texts, counts, usual, kind)


def _points_are_decimal(options: ReadOptions, usual: Convention) -> bool:
    """Whether 1.234 is plainly not 1234."""
    mark = options.decimal or usual.decimal
    return mark == "." or (mark is None and options.separator != ";")


def _plain(cells: Cells, options: ReadOptions, usual: Convention) -> Floats | None:
    """What `_as_numbers` gives, for the commonest columns, without finding the distinct texts."""
    if pa.types.is_floating(cells.type):
        floats: Floats = cells.to_numpy()
        return floats
    if pa.types.is_dictionary(cells.type) or not _points_are_decimal(options, usual):
        return None
    values, done = np.empty(len(cells)), 0
    for chunk in cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]:
        numbers = spellings.plain_numbers_or_gaps(chunk)
        if numbers is None or spellings.holds_codes(chunk, numbers):
            return None
        values[done : (done := done + len(chunk))] = numbers
    return values if np.isfinite(values).any() else None


def _as_numbers(column: _Reading, present: Flags, forced: bool) -> Floats | None:
    texts, options = column.texts.filter(present), column.options
    if not forced and not _look_like_numbers(texts[:_PROBE]):
        return None
    is_plain = _points_are_decimal(options, column.convention)
    numbers, mark = spellings.plain_numbers(texts) if is_plain else None, "."
    if numbers is None:
        reading = spellings.read_numbers(texts)
        known = options.decimal or reading.mark or column.convention.decimal
        mark = known or "."
        if known is None and reading.doubtful().any():
            example = texts.filter(reading.doubtful())[0].as_py()
            mark = "," if "," in example and options.separator == ";" else "."
            if "," in example or options.separator == ";":
                value = words.number_text(reading.by_mark[mark][reading.doubtful()][0])
                doubt = (
                    f"Numbers in {words.quoted(column.name)} can be read in two ways, and were "
                    f"read with a decimal {'point' if mark == '.' else 'comma'}. Which is right?"
                )
                shown = f"{words.quoted(example)} was read as {value}"
                column.notes.append(Note(doubt, asks="decimal", example=shown))
        numbers = reading.by_mark[mark]
        if reading.unit:
            name, unit = words.quoted(column.name), words.quoted(reading.unit)
            column.notes.append(Note(f"{name} was read as numbers in {unit}."))
    if not forced and spellings.holds_codes(texts, numbers):
        return None
    column.convention = replace(column.convention, decimal=mark)
    values = np.full(len(present), np.nan)
    values[present] = numbers
    return values


def _look_like_numbers(probe: pa.Array) -> bool:
    begin_so = spellings.matches(probe, r"(?i)^(\PL{0,4}\p{Nd}|[+-]?inf(inity)?$)").sum()
    # The digits of dates and serial numbers are parted in ways that a number's are not.
    return bool(2 * (begin_so - spellings.matches(probe, r"\d[-/:]\d").sum()) >= len(probe))


def _as_dates(column: _Reading, present: Flags, forced: bool) -> Floats | None:
    probe = column.texts.filter(present)[:_PROBE]
    if not forced and 2 * spellings.matches(probe, spellings.DATE_PATTERN).sum() <= len(probe):
        return None
    proven, matters = spellings.proven_day_first(column.texts)
    orders = proven, column.options.day_first, column.convention.day_first
    day_first = next((order for order in orders if order is not None), None)
    if day_first is None and matters:
        doubt = (
            f"Dates in {words.quoted(column.name)} can be read in two ways, and were read with "
            "the day first. Which comes first?"
        )
        column.notes.append(Note(doubt, asks="day_first", example=words.quoted(probe[0].as_py())))
    column.convention = replace(column.convention, day_first=day_first)
    return spellings.read_dates(column.texts, day_first is not False)


def _accept(
    column: _Reading, present: Flags, values: Floats, candidate: Kind, chosen: Kind | None
) -> bool:
    """Whether the values stand. A few stray words among many measurements count as missing."""
    read = present & ~np.isnan(values)
    strays = present & ~read
    if not np.isfinite(values[present]).any():
        return chosen is not None and not strays.any()
    if not strays.any():
        return True
    stray_rows, rows = column.counts[strays].sum(), column.counts[present].sum()
    few = stray_rows <= max(1, 0.002 * rows) or (strays.sum() <= 5 and stray_rows <= 0.2 * rows)
    if chosen is None and not (few and read.sum() >= max(8, 4 * strays.sum())):
        return False
    text = (
        f"In {words.quoted(column.name)}, what is not a {candidate} counts as missing: "
        f"{rows_named(strays[column.index])}."
    )
    column.notes.append(Note(text, example=words.names(column.texts.filter(strays)[:3].tolist())))
    return True


def _numeric(
    name: str,
    kind: Kind,
    values: Floats,
    cells: Cells,
    notes: list[Note],
    convention: Convention,
    levels: Floats | None = None,
) -> Column:
    infinite = np.isinf(values)
    if infinite.any():
        values = np.where(infinite, np.nan, values)
        where = rows_named(infinite)
        notes.append(Note(f"In {words.quoted(name)}, infinity counts as missing: {where}."))
    ordered = np.sort(values if levels is None else levels)
    ordered = ordered[np.searchsorted(ordered, -np.inf, "right") : np.searchsorted(ordered, np.inf)]
    return Column(
        name,
        kind,
        values,
        labels=None,
        cells=cells,
        missing=int(np.count_nonzero(np.isnan(values))),
        distinct=int(np.count_nonzero(ordered[1:] != ordered[:-1])) + (len(ordered) > 0),
        notes=tuple(notes),
        convention=convention,
    )
