"""Read a file again after rows were appended to it."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.core.jobs import Job
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.dataset.roles import arrange
from trainsize_engine.dataset.schema import Schema
from trainsize_engine.reading.loading import UNFINISHED, read_file
from trainsize_engine.reading.table import Column

_KEPT = "The rows that were read earlier are kept."


def with_appended_rows(dataset: Dataset) -> Job[Dataset]:
    """The data set with its file's new rows. It raises if anything else about the file changed."""
    old = dataset.table
    name = words.quoted(old.name)
    require(old.path, "This table is not one file as it stands, so there is no file to watch.")
    new = yield from read_file(
        Path(str(old.path)), old.options, whole_lines=old.separator is not None
    )
    require(
        [c.name for c in new.columns] == [c.name for c in old.columns],
        f"The columns of {name} have changed. {_KEPT} Open the file again to start afresh.",
    )
    # The last row may have been read while it was half written.
    shared = old.rows - 1
    require(
        new.rows >= shared
        and all(_same(a, b, shared) for a, b in zip(old.columns, new.columns, strict=True)),
        f"{name} was replaced or edited, not added to. {_KEPT} Open it again to start afresh.",
    )
    if new.rows < old.rows:
        require(UNFINISHED in new.notes, f"{name} has lost its last row. {_KEPT}")
        return dataset
    return replace(arrange(new, Schema.of(dataset).choices), reasons=dataset.reasons)


def _same(old: Column, new: Column, rows: int) -> bool:
    first, second = (column.texts()[:rows].cast(pa.string()) for column in (old, new))
    return bool(pc.all(pc.equal(first, second), min_count=0).as_py())
