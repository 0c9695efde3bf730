"""The largest inputs that are accepted."""

from trainsize_engine.core.errors import require

MAX_ROWS = 50_000_000
MAX_COLUMNS = 50_000
MAX_CELLS = 1_000_000_000
MAX_BYTES = 8 * 10**9
MAX_CLASSES = 200
MAX_PICTURES = 100_000
MAX_PICTURE_BYTES = 500 * 10**6


def check_shape(rows: int, columns: int, cells: int | None = None) -> None:
    for found, limit, what in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (cells or rows * columns, MAX_CELLS, "cells"),
    ):
        require(
            found <= limit,
            f"The table has more than the limit of {limit:,} {what}. Export a part of it.",
        )


def check_bytes(size: int) -> None:
    require(
        size <= MAX_BYTES,
        f"The file holds more than the limit of {MAX_BYTES // 10**9} GB. Export a part of it.",
    )


def check_pictures(count: int) -> None:
    require(
        count <= MAX_PICTURES,
        f"There are more than the limit of {MAX_PICTURES:,} pictures. Open a part of them.",
    )
