"""SPSS and Stata files, with their value labels and missing codes."""

import io
from collections import Counter
from typing import Any

import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.jobs import Job
from trainsize_engine.reading.grid import RawTable
from trainsize_engine.reading.limits import check_shape
from trainsize_engine.reading.readers.arrow_columns import as_cells, coded_text
from trainsize_engine.reading.readers.isolation import isolated
from trainsize_engine.reading.readers.source import Source
from trainsize_engine.reading.table import Kind, Note, ReadOptions


def read_spss(source: Source, options: ReadOptions) -> Job[RawTable]:
    return isolated("SPSS file", _load, "read_sav", source.read(), options.encoding)


def read_stata(source: Source, options: ReadOptions) -> Job[RawTable]:
    return isolated("Stata file", _load, "read_dta", source.read(), options.encoding)


def _load(reader: str, data: bytes, encoding: str | None) -> RawTable:
    import pyreadstat

    read = getattr(pyreadstat, reader)
    _, about = read(io.BytesIO(data), metadataonly=True, encoding=encoding, output_format="dict")
    check_shape(about.number_rows or 0, about.number_columns)
    # Codes that the file declares as missing arrive as gaps.
    columns, about = read(io.BytesIO(data), encoding=encoding, output_format="dict")
    cells, kinds, labelled, partly = [], {}, [], []
    for at, (name, values) in enumerate(columns.items()):
        column = pa.array(values, from_pandas=True)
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
            kinds[at] = Kind.CATEGORY
            labelled.append(name)
        else:
            cells.append(as_cells(pa.chunked_array([column])))
            partly += (
                [f"{words.quoted(name)} ({_code(known[0])} is {words.quoted(labels[known[0]])})"]
                if known
                else []
            )
    notes = [Note("Values that the file declares as missing count as missing.")]
    if labelled:
        notes.append(Note(f"Value labels stand for the codes in {words.names(labelled)}."))
    if partly:
        notes.append(
            Note(f"Only some values have labels, so the numbers stay, in {words.listed(partly)}.")
        )
    return RawTable(list(columns), cells, notes, kinds=kinds, decimal=".")


def _distinct_labels(labels: dict[Any, str | None]) -> dict[Any, str]:
    """Codes that share a label stay apart."""
    uses = Counter((label or "").casefold() for label in labels.values())
    return {
        value: label
        if label and uses[label.casefold()] == 1
        else f"{label} ({_code(value)})"
        if label
        else _code(value)
        for value, label in labels.items()
    }


def _code(value: Any) -> str:
    return words.number_text(value) if isinstance(value, float) else str(value)
