"""Put the rows of a second file under those of a data set."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.core import words
from trainsize_engine.core.jobs import Job
from trainsize_engine.dataset.dataset import Dataset, Role
from trainsize_engine.dataset.embedding import with_embeddings
from trainsize_engine.dataset.roles import arrange
from trainsize_engine.dataset.schema import Schema
from trainsize_engine.pretrained.catalogue import BY_NAME
from trainsize_engine.reading.readers.delimited import separator_note
from trainsize_engine.reading.table import Column, Kind, Note, coded_text, date_cells


def with_rows_of(dataset: Dataset, path: Path) -> Job[Dataset]:
    """The joined table's `batches` end with the file's checksum, and its notes with the file's."""
    table, schema = dataset.table, Schema.of(dataset)
    _, more = yield from schema.read(path)
    used = [column for column in more.columns if dataset.roles[column.name] is not Role.IGNORED]
    name = words.quoted(more.name)
    notes = [
        Note(f"{name}: {note.text}", example=note.example)
        for note in (*more.notes, *(note for column in used for note in column.notes))
        if note != separator_note(more.separator or ",")
    ]
    joined = replace(
        table,
        columns=tuple(map(_joined, table.columns, more.columns)),
        notes=(*table.notes, Note(f"Added {words.count(more.rows, 'row')} from {name}."), *notes),
        path=None,
        pasted=None,
        sources=tuple(filter(None, (*table.sources, table.path, more.path))),
        checksum=hashlib.sha256((table.checksum + more.checksum).encode()).hexdigest(),
        batches=(*(table.batches or [table.checksum]), more.checksum),
    )
    if more.pictures:
        joined = replace(joined, pictures=more.pictures.joined(table.pictures))
    embedded = {name: BY_NAME[model] for name, model in dataset.embedded_by.items()}
    joined = yield from with_embeddings(joined, embedded)
    kept = {"reasons": dataset.reasons, "doubts": dataset.doubts, "ordered_by": dataset.ordered_by}
    return replace(arrange(joined, schema.choices), **kept)  # type: ignore[arg-type]


def _joined(ours: Column, theirs: Column) -> Column:
    if not ours.distinct:
        gaps = np.full(len(ours.values), np.nan if theirs.is_numeric else -1, theirs.values.dtype)
        ours = replace(theirs, values=gaps, cells=ours.cells, missing=len(gaps))
    values, added = np.concatenate([ours.values, theirs.values]), theirs.cells
    ways = {(c.convention.decimal, c.convention.day_first) for c in (ours, theirs)}
    if ours.is_numeric and len(ways) > 1:
        # One column cannot hold two ways to write a number or a date.
        added = date_cells(theirs.values)
        if ours.kind is Kind.NUMBER:
            added = coded_text(pa.array(theirs.values)).dictionary_decode()
            added = pc.replace_substring(added, ".", ours.convention.decimal or ".")
    return replace(
        ours,
        values=values,
        labels=theirs.labels,
        cells=pa.chunked_array(map(coded_text, (ours.cells, added))).combine_chunks(),
        missing=ours.missing + theirs.missing,
        distinct=len(np.unique(values[~np.isnan(values)])) if ours.is_numeric else theirs.distinct,
    )
