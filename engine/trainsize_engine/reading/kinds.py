"""Decide what kind of values a column holds, and read them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.core.errors import require
from trainsize_engine.reading import labels, missing_codes, quantities, spellings
from trainsize_engine.reading.multiple_choice import are_multiple_choices
from trainsize_engine.reading.table import (
    Cells,
    Column,
    Convention,
    Kind,
    Note,
    ReadOptions,
    Suspect,
    coded_text,
    rows_named,
)

_FEWEST_AMOUNTS = 5  # fewer numbers beside “>3” or “negative” are names of classes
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
    has_comma = spellings.matches(pa.concat_arrays(probes), ",").any()
    numeric = [own for own in probes if not (has_comma and are_multiple_choices(own))]
    texts = spellings.tidy(pa.concat_arrays(numeric or [probes[0][:0]]))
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
        return _numeric(name, kind, plain, cells, [], replace(usual, decimal="."))
    coded = coded_text(cells)
    index, texts = coded.indices.to_numpy(), spellings.tidy(coded.dictionary)
    counts = np.bincount(index, minlength=len(texts))
    present = ~spellings.among(texts, spellings.MISSING_NUMBERS) & (counts > 0)
    present &= ~missing_codes.declared_among(texts, usual) | spellings.matches(
        texts, r"^-?[\d.,]+$"
    )
    if kind is None and are_multiple_choices(texts.filter(present)):
        kind = Kind.CHOICES
    if kind in (None, Kind.NUMBER, Kind.DATE):
        for candidate in (Kind.NUMBER, Kind.DATE) if kind is None else (kind,):
            reading = _Reading(name, texts, index, counts, options, usual, [])
            if column := _read_numeric(reading, coded, present, candidate, kind):
                return column
        require(kind is None, f"No value in {words.quoted(name)} can be read as a {kind}.")
    if not options.merge_case:
        usual = replace(usual, merge_case=False)
    return labels.read_labels(name, coded, texts, counts, usual, kind)


def _read_numeric(
    column: _Reading, cells: Cells, present: Flags, candidate: Kind, chosen: Kind | None
) -> Column | None:
    texts, is_forced = column.texts, chosen is not None
    low = spellings.among(texts, missing_codes.UNDETECTED) & (column.counts > 0)
    if candidate is Kind.DATE or (present & ~low).sum() < _FEWEST_AMOUNTS:
        low[:] = False
    present = present & ~low
    values = (_as_numbers if candidate is Kind.NUMBER else _as_dates)(column, present, is_forced)
    if values is None or not _accept(column, present, values, candidate, chosen):
        return None
    suspects = []
    if low.any():
        known, how = values[np.isfinite(values)], column.convention
        suspects = missing_codes.undetected(texts.filter(low), column.counts[low], known, how)
        values[low] = [np.nan if each.is_missing else 0 for each in suspects]
        if zeros := [each.code for each in suspects if not each.is_missing]:
            text = f"{words.names(zeros)} counts as too little to detect, so as 0."
            column.notes.append(Note(f"In {words.quoted(column.name)}, {text}"))
        suspects = [each for each in suspects if each.code.lower() in missing_codes.AMBIGUOUS]
    kind = chosen or (None if candidate is Kind.NUMBER else candidate)
    read = _numeric(column.name, kind, values[column.index], cells, column.notes, column.convention)
    return replace(read, suspects=(*suspects, *read.suspects))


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
    values, name = np.full(len(present), np.nan), words.quoted(column.name)
    if quantities.are_titres(texts):
        values[present] = quantities.read_titres(texts)
        column.notes.append(Note(f"{name} was read as titres, with 1:40 as 40."))
        return values
    if quantities.look_like_durations(column.name, texts):
        values[present] = quantities.read_durations(texts)
        scale = "with 1:30 as 1.5" if spellings.matches(texts, r"^\d+:\d+$").any() else "in minutes"
        column.notes.append(Note(f"{name} was read as lengths of time, {scale}."))
        return values
    if not forced and not _look_like_numbers(texts[:_PROBE]):
        return None
    is_flagged = spellings.matches(texts, quantities.FLAG)
    if is_flagged.any() and (~is_flagged).sum() >= _FEWEST_AMOUNTS:
        texts = pc.replace_substring_regex(texts, quantities.FLAG, r"\1")
        column.notes.append(Note(f"In {name}, marks for low and high values were passed over."))
    written, is_limit = texts, spellings.matches(texts, quantities.LIMIT)
    if is_limit.any():
        if not forced and (~is_limit).sum() < _FEWEST_AMOUNTS:
            return None
        texts = pc.replace_substring_regex(texts, quantities.LIMIT, "")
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
                    f"Numbers in {name} can be read in two ways, and were "
                    f"read with a decimal {'point' if mark == '.' else 'comma'}."
                )
                shown = f"{words.quoted(example)} was read as {value}"
                column.notes.append(Note(doubt, asks="decimal", example=shown, assumed=mark))
        numbers = reading.by_mark[mark]
        if reading.unit:
            unit = words.quoted(reading.unit)
            column.notes.append(Note(f"{name} was read as numbers in {unit}."))
    if not forced and spellings.holds_codes(texts, numbers):
        return None
    column.convention = replace(column.convention, decimal=mark)
    if is_limit.any():
        numbers = quantities.beyond_limits(written, numbers)
        rows = words.count(int(column.counts[present][is_limit].sum()), "value")
        text = f"In {name}, “<” counts as half the limit and “>” as a tenth more: {rows}."
        column.notes.append(Note(text, example=words.quoted(written.filter(is_limit)[0].as_py())))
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
            "the day first."
        )
        column.notes.append(Note(doubt, asks="day_first", example=words.quoted(probe[0].as_py())))
    column.convention = replace(column.convention, day_first=day_first)
    days = spellings.read_dates(column.texts, day_first is not False)
    serials = spellings.read_numbers(column.texts).by_mark[column.convention.decimal or "."]
    return np.where(
        present, np.where(np.isnan(days), quantities.from_serials(serials), days), np.nan
    )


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
    name: str, kind: Kind | None, values: Floats, cells: Cells, notes: list[Note], how: Convention
) -> Column:
    """With no `kind` they are numbers, unless they prove to be dates."""
    ordered, suspects = _known_in_order(values), list[Suspect]()
    if np.isinf(ordered[:1]).any() or np.isinf(ordered[-1:]).any():
        where = rows_named(infinite := np.isinf(values))
        values, ordered = np.where(infinite, np.nan, values), ordered[np.isfinite(ordered)]
        notes.append(Note(f"In {words.quoted(name)}, infinity counts as missing: {where}."))
    if kind is not Kind.DATE:
        whole = values
        values, suspects = missing_codes.without_codes(values, ordered, how)
        ordered = ordered if values is whole else _known_in_order(values)
    if kind is None and quantities.are_serial_dates(name, ordered):
        kind, values = Kind.DATE, quantities.from_serials(values)
        notes.append(Note(f"{words.quoted(name)} was read as dates in a spreadsheet's numbers."))
    return Column(
        name,
        kind or Kind.NUMBER,
        values,
        labels=None,
        cells=cells,
        missing=len(values) - len(ordered),
        distinct=int(np.count_nonzero(ordered[1:] != ordered[:-1])) + (len(ordered) > 0),
        notes=tuple(notes),
        convention=how,
        suspects=tuple(suspects),
    )


def _known_in_order(values: Floats) -> Floats:
    # Arrow's memory is used again for the next column, where fresh pages cost more than the sort.
    ordered = np.frombuffer(pa.allocate_buffer(values.nbytes), values.dtype)
    ordered[:] = values
    ordered.sort()
    return ordered[: np.searchsorted(ordered, np.inf, "right")]
