"""Decide what kind of values a column holds, and read them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.core.errors import require
from trainsize_engine.reading import spellings
from trainsize_engine.reading.table import Column, Kind, Note, ReadOptions, date_texts

_MOST_TYPED_LABELS = 10_000
_PROBE = 200  # distinct texts looked at before a whole column is parsed


@dataclass(frozen=True)
class _Texts:
    """A column's distinct texts, and which of them each row holds."""

    name: str
    texts: pa.Array
    index: Ints
    counts: Ints

    def rows_named(self, chosen: Flags) -> str:
        return _rows_named(chosen[self.index])


def file_decimal(columns: Sequence[pa.Array]) -> str | None:
    """The decimal mark that the file's columns prove, if they agree."""
    marks: set[str | None] = set()
    probes = []
    for cells in columns[:500]:
        if pa.types.is_dictionary(cells.type):
            probes.append(cells.dictionary[:20])
        elif (np.modf(cells[:_PROBE].to_numpy())[0] > 0).any():
            marks.add(".")
    if probes:
        texts = spellings.tidy(pa.concat_arrays(probes))
        point, comma = (np.isnan(v) for v in spellings.read_numbers(texts).by_mark.values())
        marks |= {
            mark for mark, sure in ((".", comma & ~point), (",", point & ~comma)) if sure.any()
        }
    return marks.pop() if len(marks) == 1 else None


def read_column(
    name: str, cells: pa.Array, options: ReadOptions, decimal: str | None, kind: Kind | None = None
) -> Column:
    """Read cells as `kind`, or as the kind that fits them."""
    if not pa.types.is_dictionary(cells.type):
        if kind in (None, Kind.NUMBER):
            return _numeric(name, Kind.NUMBER, cells.to_numpy(), cells, [])
        cells = as_text_cells(cells)
    index = cells.indices.to_numpy()
    counts = np.bincount(index, minlength=len(cells.dictionary))
    column = _Texts(name, spellings.tidy(cells.dictionary), index, counts)
    if kind not in (Kind.CATEGORY, Kind.TEXT):
        present = ~spellings.among(column.texts, spellings.MISSING_NUMBERS) & (counts > 0)
        for candidate in (Kind.NUMBER, Kind.DATE) if kind is None else (kind,):
            notes: list[Note] = []
            if candidate is Kind.NUMBER:
                values = _as_numbers(column, present, options, decimal, kind is not None, notes)
            else:
                values = _as_dates(column, present, options, kind is not None, notes)
            if values is not None and _accept(column, present, values, candidate, kind, notes):
                return _numeric(name, candidate, values[index], cells, notes, values[counts > 0])
        require(kind is None, f"No value in {words.quoted(name)} can be read as a {kind}.")
    return _labelled(column, cells, options, kind)


def as_text_cells(cells: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        return cells
    coded = pc.dictionary_encode(cells)
    spelled = [words.number_text(value) for value in coded.dictionary.to_pylist()]
    return pa.DictionaryArray.from_arrays(coded.indices, pa.array(spelled, pa.string()))


def date_cells(days: Floats) -> pa.Array:
    coded = pc.dictionary_encode(pa.array(days))
    spelled = pa.array(date_texts(coded.dictionary.to_numpy()), pa.string())
    return pa.DictionaryArray.from_arrays(coded.indices, spelled)


def _as_numbers(
    column: _Texts,
    present: Flags,
    options: ReadOptions,
    decimal: str | None,
    forced: bool,
    notes: list[Note],
) -> Floats | None:
    texts = column.texts.filter(present)
    if not forced and not _look_like_numbers(texts[:_PROBE]):
        return None
    numbers = spellings.plain_numbers(texts) if decimal == "." else None
    if numbers is None:
        reading = spellings.read_numbers(texts)
        mark = options.decimal or reading.mark or decimal
        if mark is None and reading.doubtful().any():
            example = texts.filter(reading.doubtful())[0].as_py()
            mark = "," if "," in example and options.separator == ";" else "."
            if "," in example or options.separator == ";":
                value = reading.by_mark[mark][reading.doubtful()][0]
                doubt = (
                    f"In {words.quoted(column.name)}, {words.quoted(example)} can be read in two "
                    f"ways, and was read as {words.number_text(value)}. Which is the decimal mark?"
                )
                notes.append(Note(doubt, asks="decimal"))
        numbers = reading.by_mark[mark or "."]
        if reading.unit:
            unit = words.quoted(reading.unit)
            notes.append(Note(f"{words.quoted(column.name)} was read as numbers in {unit}."))
    if not forced and spellings.holds_codes(texts, numbers):
        return None
    values = np.full(len(present), np.nan)
    values[present] = numbers
    return values


def _look_like_numbers(probe: pa.Array) -> bool:
    begin_so = spellings.matches(probe, r"^\PL{0,4}\p{Nd}").sum()
    # The digits of dates and serial numbers are parted in ways that a number's are not.
    return bool(2 * (begin_so - spellings.matches(probe, r"\d[-/:]\d").sum()) >= len(probe))


def _as_dates(
    column: _Texts, present: Flags, options: ReadOptions, forced: bool, notes: list[Note]
) -> Floats | None:
    probe = column.texts.filter(present)[:_PROBE]
    if not forced and 2 * spellings.matches(probe, spellings.DATE_PATTERN).sum() <= len(probe):
        return None
    proven, matters = spellings.proven_day_first(column.texts)
    day_first = options.day_first if proven is None else proven
    if day_first is None and matters:
        doubt = (
            f"Dates in {words.quoted(column.name)}, such as {words.quoted(probe[0].as_py())}, can "
            "be read in two ways, and were read with the day first. Which comes first?"
        )
        notes.append(Note(doubt, asks="day_first"))
    return spellings.read_dates(column.texts, day_first is not False)


def _accept(
    column: _Texts,
    present: Flags,
    values: Floats,
    candidate: Kind,
    chosen: Kind | None,
    notes: list[Note],
) -> bool:
    """Whether the values stand. A few stray words among many measurements count as missing."""
    read = present & ~np.isnan(values)
    strays = present & ~read
    if not read.any():
        return False
    if not strays.any():
        return True
    stray_rows, rows = column.counts[strays].sum(), column.counts[present].sum()
    few = stray_rows <= max(1, 0.002 * rows) or (strays.sum() <= 5 and stray_rows <= 0.2 * rows)
    if chosen is None and not (few and read.sum() >= max(8, 4 * strays.sum())):
        return False
    examples = words.names(column.texts.filter(strays)[:3].to_pylist())
    notes.append(
        Note(
            f"In {words.quoted(column.name)}, what is not a {candidate} ({examples}) counts as "
            f"missing: {column.rows_named(strays)}."
        )
    )
    return True


def _numeric(
    name: str,
    kind: Kind,
    values: Floats,
    cells: pa.Array,
    notes: list[Note],
    levels: Floats | None = None,
) -> Column:
    infinite = np.isinf(values)
    if infinite.any():
        values = np.where(infinite, np.nan, values)
        where = _rows_named(infinite)
        notes.append(Note(f"In {words.quoted(name)}, infinity counts as missing: {where}."))
    ordered = np.sort(values if levels is None else levels)
    ordered = ordered[np.searchsorted(ordered, -np.inf, "right") : np.searchsorted(ordered, np.inf)]
    distinct = int(np.count_nonzero(ordered[1:] != ordered[:-1])) + (len(ordered) > 0)
    missing = int(np.count_nonzero(np.isnan(values)))
    return Column(name, kind, values, None, cells, missing, distinct, tuple(notes))


def _labelled(column: _Texts, cells: pa.Array, options: ReadOptions, kind: Kind | None) -> Column:
    """Categories under their most frequent spellings, in alphabetical order unless very many."""
    used = np.flatnonzero(
        ~spellings.among(column.texts, spellings.MISSING_WORDS) & (column.counts > 0)
    )
    used = used[np.argsort(-column.counts[used], kind="stable")]
    texts = column.texts.take(used)
    keys = _folded(texts) if options.merge_case and not _case_matters(texts) else texts
    if len(keys) <= _MOST_TYPED_LABELS:
        rank = pc.rank(keys, tiebreaker="dense").to_numpy().astype(np.int64) - 1
    else:
        rank = pc.dictionary_encode(keys).indices.to_numpy()
    labels = texts.take(np.unique(rank, return_index=True)[1])
    code = np.full(len(column.texts), -1, np.min_scalar_type(-len(labels) - 1))
    code[used] = rank
    notes = []
    respelled = np.flatnonzero(spellings.flags(pc.not_equal(texts, labels.take(rank))))
    if len(respelled):
        first = int(respelled[0])
        pair = words.names([texts[first].as_py(), labels[int(rank[first])].as_py()])
        notes.append(
            Note(
                f"In {words.quoted(column.name)}, labels that differ only in letter case or the "
                "like were "
                f"merged, such as {pair}."
            )
        )
    filled = int(column.counts[used].sum())
    if kind is None:
        mostly_distinct = len(labels) > 0.5 * filled and len(labels) > 20
        all_distinct = len(labels) == filled and filled >= 10
        kind = Kind.TEXT if mostly_distinct or all_distinct else Kind.CATEGORY
    missing = len(column.index) - filled
    return Column(
        column.name, kind, code[column.index], labels, cells, missing, len(labels), tuple(notes)
    )


def _folded(labels: pa.Array) -> pa.Array:
    """Without the differences that typing makes: letter case and width, and a final full stop."""
    if len(labels) <= _MOST_TYPED_LABELS:
        labels = pc.replace_substring_regex(pc.utf8_normalize(labels, "NFKC"), r"(\pL)\.$", r"\1")
    return pc.utf8_lower(labels)


def _case_matters(labels: pa.Array) -> bool:
    """Whether these are codes such as AA, Aa and aa, or the letters of an alphabet."""
    if not 3 <= len(labels) <= 200 or pc.max(pc.utf8_length(labels)).as_py() > 2:
        return False
    spelled, folded = len(pc.unique(labels)), len(pc.unique(pc.utf8_lower(labels)))
    return spelled - folded >= 5 or (folded == 1 and spelled >= 3)


def _rows_named(chosen: Flags) -> str:
    rows = np.flatnonzero(chosen) + 1
    if len(rows) > 5:
        return f"{len(rows):,} rows, from row {rows[0]:,} on"
    return f"{'row' if len(rows) == 1 else 'rows'} {words.listed(rows)}"
