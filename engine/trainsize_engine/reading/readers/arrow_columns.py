"""Cells from columns that already have a type."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.reading.kinds import date_cells
from trainsize_engine.reading.table import SECONDS_PER_DAY


def coded_text(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    coded = pc.dictionary_encode(pc.fill_null(pc.cast(texts, pa.string()), ""))
    return coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded


def as_cells(column: pa.ChunkedArray) -> pa.Array | None:
    """None for lists, blobs and other things that a table's cell cannot hold."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return as_cells(pc.cast(column, kind.value_type))
    if types.is_timestamp(kind) or types.is_date(kind):
        seconds = pc.cast(pc.cast(column, pa.timestamp("s"), safe=False), pa.int64())
        return date_cells(np.asarray(seconds.to_numpy(), float) / SECONDS_PER_DAY)
    if types.is_duration(kind):
        column, kind = pc.cast(column, pa.int64()), pa.int64()
    if types.is_float32(kind) or types.is_decimal(kind):
        column = pc.cast(column, pa.string())  # so that 0.1 stays 0.1
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        try:
            return pa.array(np.asarray(pc.cast(column, pa.float64()).to_numpy(), float))
        except pa.ArrowInvalid:
            pass  # whole numbers too long for a float are codes
    try:
        return coded_text(column)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
