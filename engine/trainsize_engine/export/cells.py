"""Write columns of cells as delimited text or as an Excel workbook."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.errors import require
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.core.scratch import scratch_folder
from trainsize_engine.reading.spellings import inert, matches

TABLE_KINDS = {".csv": "Table, as CSV", ".xlsx": "Excel workbook", ".tsv": "Table, with tabs"}

_CELLS_PER_WRITE = 500_000
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767


@dataclass(frozen=True)
class Cells:
    """A workbook takes a column's `numbers`, where they are finite, in place of its texts."""

    names: Sequence[str] | None
    columns: Sequence[pa.Array]
    separator: str = ","
    decimal: str = "."
    numbers: Mapping[int, Floats] = field(default_factory=dict)


def check_table_name(path: Path) -> None:
    known = words.listed(TABLE_KINDS, joint="or")
    require(path.suffix.lower() in TABLE_KINDS, f"A table's name must end in {known}.")


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def write_cells(file: BinaryIO, path: Path, cells: Cells, rows: Ints) -> Job[None]:
    """Write these rows in the format that `path` names."""
    check_table_name(path)
    if is_workbook(path):
        return _write_workbook(file, cells, rows)
    return _write_text(
        file, cells, rows, "\t" if path.suffix.lower() == ".tsv" else cells.separator
    )


def _write_text(file: BinaryIO, cells: Cells, rows: Ints, separator: str) -> Job[None]:
    file.write(b"\xef\xbb\xbf")  # without the mark, Excel garbles accents
    header = [inert(name) for name in cells.names or map(str, range(len(cells.columns)))]
    step = max(_CELLS_PER_WRITE // len(header), 100)
    for start in range(0, max(len(rows), 1), step):
        yield Update(start / max(len(rows), 1), "Writing rows")
        block = [
            _inert(column.take(rows[start : start + step]), cells.decimal)
            for column in cells.columns
        ]
        has_header = bool(cells.names) and not start
        out = pa.BufferOutputStream()
        options = csv.WriteOptions(include_header=has_header, delimiter=separator)
        csv.write_csv(pa.table(block, header), out, options)
        file.write(out.getvalue())


def _inert(column: pa.Array, decimal: str) -> pa.Array:
    if pa.types.is_floating(column.type) and decimal != ".":
        return pc.replace_substring(column.cast(pa.string()), ".", decimal)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return column
    texts = column.cast(pa.string())
    risky = matches(texts, r"^[\s\pZ]*[=+\-@]")
    if not risky.any():
        return texts
    risky &= ~matches(texts, r"^-\d+([.,]\d+)?$")  # spares a call for each negative number
    safe = pa.array([inert(text) for text in texts.filter(risky).to_pylist()], pa.string())
    return pc.replace_with_mask(texts, pa.array(risky), safe)


def _write_workbook(file: BinaryIO, cells: Cells, rows: Ints) -> Job[None]:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    first = 1 if cells.names else 0
    require(
        first + len(rows) <= _EXCEL_ROWS and len(cells.columns) <= _EXCEL_COLUMNS,
        f"Excel holds at most {_EXCEL_ROWS:,} rows and {_EXCEL_COLUMNS:,} columns. Save as CSV.",
    )

    def write_line(line: int, values: Sequence[str | float]) -> None:
        for at, value in enumerate(values):
            if isinstance(value, str) and value:
                require(
                    len(value) <= _EXCEL_CHARACTERS,
                    f"Excel holds at most {_EXCEL_CHARACTERS:,} characters in a cell. Save as CSV.",
                )
                if value.startswith("<r>"):  # XlsxWriter would take it for its own markup
                    sheet.write_rich_string(line, at, value[0], value[1], value[2:])
                else:
                    sheet.write_string(line, at, value)
            elif not isinstance(value, str) and math.isfinite(value):
                sheet.write_number(line, at, value)

    with scratch_folder() as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        book = xlsxwriter.Workbook(file, options)
        sheet = book.add_worksheet()
        write_line(0, cells.names or ())
        step = max(_CELLS_PER_WRITE // 25 // len(cells.columns), 1)
        try:
            for start in range(0, len(rows), step):
                yield Update(start / len(rows), "Writing rows")
                chosen = rows[start : start + step]
                block = [column.take(chosen).to_pylist() for column in cells.columns]
                for at, numbers in cells.numbers.items():
                    pairs = zip(numbers[chosen].tolist(), block[at], strict=True)
                    block[at] = [
                        number if math.isfinite(number) else text for number, text in pairs
                    ]
                for line, values in enumerate(zip(*block, strict=True), first + start):
                    write_line(line, values)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error
        finally:
            sheet.row_data_fh.close()  # Windows cannot delete an open file
