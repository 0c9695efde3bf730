"""Put the rows of a second table under those of a data set."""

import hashlib
from dataclasses import replace

import numpy as np
import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.dataset.dataset import Dataset, Role
from trainsize_engine.dataset.roles import arrange
from trainsize_engine.reading.kinds import as_text_cells, date_cells, read_column
from trainsize_engine.reading.table import Column, Kind, Note, Table


def with_rows_of(dataset: Dataset, more: Table) -> Dataset:
    """Columns are matched by name, and keep their kinds and roles. Ignored ones may be absent."""
    table = dataset.table
    theirs = {column.name.casefold(): column for column in more.columns}
    theirs |= {column.name: column for column in more.columns}
    if not (table.has_header and more.has_header) and len(more.columns) == len(table.columns):
        theirs = {a.name: b for a, b in zip(table.columns, more.columns, strict=True)}
    matched = {c.name: theirs.get(c.name) or theirs.get(c.name.casefold()) for c in table.columns}
    lacking = [n for n, c in matched.items() if c is None and dataset.roles[n] is not Role.IGNORED]
    require(
        not lacking,
        f"{words.quoted(more.name)} has no column {words.names(lacking)}. Use a file with the "
        f"same columns as {words.quoted(table.name)}.",
    )
    columns = tuple(_joined(column, matched[column.name], table, more) for column in table.columns)
    checksum = hashlib.sha256((table.checksum + more.checksum).encode()).hexdigest()
    classes = dataset.classes
    choices = replace(
        dataset.choices,
        roles=dataset.roles,
        no_target=dataset.target is None,
        positive=classes.names[classes.positive]
        if classes and not dataset.choices.cut_into
        else None,
    )
    batches = (*(table.batches or [table.checksum]), more.checksum)
    added = Note(f"Added {words.count(more.rows, 'row')} from {words.quoted(more.name)}.")
    joined = replace(
        table,
        columns=columns,
        notes=(*table.notes, added),
        path=None,
        pasted=None,
        checksum=checksum,
        batches=batches,
    )
    return replace(arrange(joined, choices), reasons=dataset.reasons)


def _joined(ours: Column, theirs: Column | None, table: Table, more: Table) -> Column:
    if theirs is None or not theirs.distinct:
        added = pa.array(np.full(more.rows, np.nan))
    elif ours.is_numeric:
        options = replace(more.options, separator=more.separator)
        try:
            read = read_column(theirs.name, theirs.cells, options, more.decimal, ours.kind)
        except InputError as error:
            raise InputError(f"In {words.quoted(more.name)}: {error}") from error
        added = pa.array(read.values)
    else:
        added = theirs.cells
    if ours.is_numeric:
        # Each file has its own spellings of numbers and dates, so their values are joined.
        values = pa.concat_arrays([pa.array(ours.values), added])
        cells = date_cells(values.to_numpy()) if ours.kind is Kind.DATE else values
        return read_column(ours.name, cells, table.options, None, ours.kind)
    cells = pa.chunked_array([as_text_cells(ours.cells), as_text_cells(added)]).combine_chunks()
    return read_column(ours.name, cells, table.options, None, ours.kind)
