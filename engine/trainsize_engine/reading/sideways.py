"""Tables with a column for each case, as gene expression and some instruments are exported."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from trainsize_engine.reading.headers import Row
from trainsize_engine.reading.limits import check_shape
from trainsize_engine.reading.spellings import MISSING_NUMBERS, is_quantity
from trainsize_engine.reading.table import Note

TURNED = Note(
    "Each case seems to be a column, with the classes in a row, so the table was turned on its "
    "side.",
    asks="turned",
    assumed="True",
)
_FEWEST_CASES = 8
_CLASS_ROWS = {"class", "label", "target", "outcome", "group", "condition", "status", "diagnosis"}


def is_sideways(rows: Sequence[Row], last_row: Row) -> bool:
    """From the rows below the header: one of them holds classes, and no column does."""
    rows = [row for row in rows if any(row)]
    if len(rows) < 3 or len(rows[0]) <= _FEWEST_CASES or is_quantity(rows[-1][0]):
        return False
    if len({row[0] for row in rows}) < 0.9 * len(rows):
        return False
    classes = [row for row in (*rows[:30], last_row) if _holds_classes(row)]
    if not classes:
        return False
    others = [row[1:] for row in rows if row not in classes and _is_numeric(row[1:])]
    if len(others) < max(2, len(rows) / 2):
        return False
    return all(len(set(column)) > min(len(others) / 2, 10) for column in zip(*others, strict=True))


def turn(sheet: pa.Table) -> pa.Table:
    rows, columns = sheet.shape
    check_shape(columns, rows)
    cells = pa.chunked_array([c for own in sheet.columns for c in own.chunks]).combine_chunks()
    flat = cells.take(np.arange(rows * columns).reshape(columns, rows).T.ravel())
    return pa.table({str(at): flat.slice(at * columns, columns) for at in range(rows)})


def _holds_classes(row: Row) -> bool:
    cells = [cell for cell in row[1:] if cell]
    if len(cells) < 0.8 * (len(row) - 1) or not 2 <= len(set(cells)) <= len(cells) / 3:
        return False
    return row[0].casefold() in _CLASS_ROWS or bool(row[0] and not any(map(is_quantity, cells)))


def _is_numeric(cells: Row) -> bool:
    return all(is_quantity(cell) or cell.casefold() in MISSING_NUMBERS for cell in cells)
