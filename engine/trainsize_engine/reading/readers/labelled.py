"""SPSS and Stata files, with their value labels and missing codes."""

import io
import re
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.jobs import Job
from trainsize_engine.reading.grid import RawTable
from trainsize_engine.reading.limits import check_shape
from trainsize_engine.reading.readers.arrow_columns import as_cells
from trainsize_engine.reading.readers.decoding import find_encoding
from trainsize_engine.reading.readers.isolation import isolated
from trainsize_engine.reading.readers.source import Source
from trainsize_engine.reading.table import (
    SECONDS_PER_DAY,
    Cells,
    Note,
    ReadOptions,
    coded_text,
    date_cells,
    rows_named,
)

# Display formats, with the units in a day and the first day. Without one it is a length of time.
_TIME_FORMATS = (
    (r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*", SECONDS_PER_DAY, "1582-10-14"),
    (r"[DM]?TIME[\d.]*", SECONDS_PER_DAY, None),
    (r"%-?t[cC][HhMSsam:._]+", 1000 * SECONDS_PER_DAY, None),
    (r"%-?t[cC].*", 1000 * SECONDS_PER_DAY, "1960-01-01"),
    (r"%-?t?d.*", 1, "1960-01-01"),
)
_STATA_14 = rb"<stata_dta><header><release>1(1[89]|[2-9])"


def read_spss(source: Source, options: ReadOptions) -> Job[RawTable]:
    return isolated("SPSS file", _load, "read_sav", source.read(), options.encoding)


def read_stata(source: Source, options: ReadOptions) -> Job[RawTable]:
    return isolated("Stata file", _load, "read_dta", source.read(), options.encoding)


def _load(reader: str, data: bytes, encoding: str | None) -> RawTable:
    import pyreadstat

    def read(encoding: str | None, **options: bool) -> Any:
        function = getattr(pyreadstat, reader)
        return function(io.BytesIO(data), encoding=encoding, output_format="dict", **options)

    # Before Stata 14 a file named no encoding. Latin-1 gives its texts' bytes as they are.
    is_unnamed = reader == "read_dta" and not encoding and not re.match(_STATA_14, data)
    encoding = "latin1" if is_unnamed else encoding
    _, about = read(encoding, metadataonly=True)
    check_shape(about.number_rows or 0, about.number_columns)
    # Codes that the file declares as missing arrive as gaps.
    columns, about = read(encoding, disable_datetime_conversion=True)
    notes = [Note("Values that the file declares as missing count as missing.")]
    if is_unnamed and not (texts := _texts(columns, about)).isascii():
        encoding, question = find_encoding(texts.encode("latin1"))
        columns, about = read(encoding, disable_datetime_conversion=True)
        notes += question
    cells, declared, labelled, partly = [], set(), [], []
    for at, (name, values) in enumerate(columns.items()):
        column = pa.array(values, from_pandas=True)
        if timed := _time_cells(name, column, about.original_variable_types[name] or ""):
            cells.append(timed[0])
            notes += timed[1]
            continue
        labels = about.variable_value_labels.get(name, {})
        present = (
            [value for value in column.unique().to_pylist() if value not in (None, "")]
            if labels
            else []
        )
        known = [value for value in present if value in labels]
        # Labels on the ends of a scale, or on a few values of a measurement, leave it numbers.
        if known and 2 * len(known) > len(present):
            spelled = _distinct_labels({value: labels.get(value) for value in present})
            cells.append(
                coded_text(
                    pa.array([spelled.get(value) for value in column.to_pylist()], pa.string())
                )
            )
            declared.add(at)
            labelled.append(name)
        else:
            cells.append(as_cells(pa.chunked_array([column])))
            partly += (
                [f"{words.quoted(name)} ({_code(known[0])} is {words.quoted(labels[known[0]])})"]
                if known
                else []
            )
    if labelled:
        notes.append(Note(f"Value labels stand for the codes in {words.names(labelled)}."))
    if partly:
        notes.append(
            Note(f"Only some values have labels, so the numbers stay, in {words.listed(partly)}.")
        )
    return RawTable(list(columns), cells, notes, declared=declared, decimal=".")


def _texts(columns: dict[str, Any], about: Any) -> str:
    worded = (columns[n] for n, kind in about.readstat_variable_types.items() if kind == "string")
    groups = [columns, *worded, *(labels.values() for labels in about.value_labels.values())]
    return "\n".join(dict.fromkeys(text for group in groups for text in group if text))


def _time_cells(name: str, column: pa.Array, shown_as: str) -> tuple[Cells, list[Note]] | None:
    """Dates as text and lengths of time as hours, or None for any other column."""
    known = [rest for pattern, *rest in _TIME_FORMATS if re.fullmatch(pattern, shown_as)]
    if not known or pa.types.is_string(column.type):
        return None
    per_day, first_day = known[0]
    units = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    if first_day is None:
        return pa.array(24 * units / per_day), [Note(f"{words.quoted(name)} is in hours.")]
    start, earliest, latest = np.array([first_day, "0001-01-01", "9999-12-31"], "M8[D]").astype(int)
    days = start + units / per_day
    impossible, notes = (days < earliest) | (days > latest), []
    if impossible.any():
        where = rows_named(impossible)
        notes.append(Note(f"In {words.quoted(name)}, an impossible date is missing: {where}."))
    return date_cells(np.where(impossible, np.nan, days)), notes


def _distinct_labels(labels: dict[Any, str | None]) -> dict[Any, str]:
    """Codes that share a label stay apart."""
    uses = Counter(labels.values())
    return {
        value: label
        if label and uses[label] == 1
        else f"{label} ({_code(value)})"
        if label
        else _code(value)
        for value, label in labels.items()
    }


def _code(value: Any) -> str:
    return words.number_text(value) if isinstance(value, float) else str(value)
