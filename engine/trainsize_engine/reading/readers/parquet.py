"""Parquet files."""

import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.reading.grid import RawTable
from trainsize_engine.reading.limits import check_shape
from trainsize_engine.reading.readers.arrow_columns import as_cells
from trainsize_engine.reading.readers.isolation import damaged
from trainsize_engine.reading.readers.source import Source
from trainsize_engine.reading.table import Cells, Note, ReadOptions

_CELLS_PER_READ = 2_000_000


def read_parquet(source: Source, options: ReadOptions) -> Job[RawTable]:
    from pyarrow import parquet

    names, unread = [], []
    cells: list[Cells] = []
    declared: set[int] = set()
    try:
        with source.open() as stream:
            file = parquet.ParquetFile(
                stream if stream.seekable() else pa.BufferReader(stream.read())
            )
            # pandas stores its row labels under this name.
            wanted = [
                n
                for n in dict.fromkeys(file.schema_arrow.names)
                if not n.startswith("__index_level_")
            ]
            check_shape(file.metadata.num_rows, len(wanted))
            step = max(1, _CELLS_PER_READ // max(file.metadata.num_rows, 1))
            for start in range(0, len(wanted), step):
                yield Update(start / len(wanted), "Reading the columns")
                table = file.read(wanted[start : start + step])
                table.validate(full=True)
                for name, column in zip(table.column_names, table.columns, strict=True):
                    if (own := as_cells(column)) is None:
                        unread.append(name)
                    else:
                        if _is_categories(column.type):
                            declared.add(len(cells))
                        names.append(name)
                        cells.append(own)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged("Parquet file") from error
    require(names, "This Parquet file has no column of numbers, dates or text. Choose another.")
    notes = (
        [Note(f"Skipped {words.names(unread)}: lists and the like cannot be read.")]
        if unread
        else []
    )
    return RawTable(names, cells, notes, declared=declared, decimal=".")


def _is_categories(kind: pa.DataType) -> bool:
    """As pandas stores a categorical column of words, and R a factor."""
    return bool(pa.types.is_dictionary(kind) and "string" in str(kind.value_type))
