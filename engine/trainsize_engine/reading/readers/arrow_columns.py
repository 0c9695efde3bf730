"""Cells from columns that already have a type."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.reading.table import Cells, coded_text


def as_cells(column: pa.ChunkedArray) -> Cells | None:
    """None for lists, blobs and other things that a table's cell cannot hold."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return as_cells(pc.cast(column, kind.value_type))
    if types.is_timestamp(kind):
        coded = pc.dictionary_encode(column.combine_chunks(), null_encoding="encode")
        # Arrow may lack the table of time zones on Windows, and pandas brings its own.
        spelled = coded.dictionary.to_pandas().astype("string") if kind.tz else coded.dictionary
        short = pc.replace_substring_regex(
            pa.array(spelled).cast(pa.string()).fill_null(""), r"(\.\d*[1-9])0*|\.0+", r"\1"
        )
        short = pc.replace_substring_regex(short, " 00:00:00$", "")
        return pa.DictionaryArray.from_arrays(coded.indices, short)
    if types.is_duration(kind):
        column, kind = pc.cast(column, pa.int64()), pa.int64()
    if types.is_decimal(kind):
        return pc.fill_null(pc.cast(column, pa.string()), "")
    if types.is_float32(kind):
        column = pc.cast(column, pa.string())  # so that 0.1 stays 0.1
    if types.is_integer(kind) or types.is_floating(kind):
        try:
            return pa.array(np.asarray(pc.cast(column, pa.float64()).to_numpy(), float))
        except pa.ArrowInvalid:
            pass  # whole numbers too long for a float are codes
    try:
        return coded_text(column)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
