"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Any

import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.core.jobs import Job, part
from trainsize_engine.reading.grid import Batches, RawTable, gather
from trainsize_engine.reading.kinds import file_decimal
from trainsize_engine.reading.limits import check_shape
from trainsize_engine.reading.readers.isolation import isolated
from trainsize_engine.reading.readers.source import Source, named_part
from trainsize_engine.reading.table import Note, ReadOptions

_CELLS_PER_BATCH = 400_000


@dataclass(frozen=True)
class _Sheet:
    name: str
    all_names: list[str]
    cells: pa.Table
    has_merged_cells: bool
    decimal: str


def read_workbook(source: Source, options: ReadOptions) -> Job[RawTable]:
    reading = isolated("workbook", _load_sheet, source.read(), options)
    sheet = yield from part(reading, 0, 0.7)
    step = max(_CELLS_PER_BATCH // sheet.cells.num_columns, 400 + (options.skip_rows or 0))

    def batches() -> Batches:
        for start in range(0, len(sheet.cells), step):
            yield sheet.cells[start : start + step], min((start + step) / len(sheet.cells), 1)

    raw = yield from part(gather(batches(), options), 0.7, 1)
    notes = list(raw.notes)
    if others := [name for name in sheet.all_names if name != sheet.name]:
        notes.insert(
            0,
            Note(
                f"Read sheet {words.quoted(sheet.name)}. The workbook also has "
                f"{words.names(others)}."
            ),
        )
    if sheet.has_merged_cells:
        notes.append(Note("A cell that is merged over several rows counts for each of them."))
    return replace(
        raw, notes=notes, sheets=sheet.all_names, sheet=sheet.name, decimal=sheet.decimal
    )


def _load_sheet(data: bytes, options: ReadOptions) -> _Sheet:
    from python_calamine import (
        CalamineError,
        CalamineSheet,
        CalamineWorkbook,
        SheetTypeEnum,
        SheetVisibleEnum,
    )

    wanted, skip_rows = options.sheet, options.skip_rows
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    # The library knows no merged cells in ODS and xlsb.
    knows_merges = not (
        data.startswith(b"PK") and (b"META-INF/manifest" in data or b"workbook.bin" in data)
    )

    def load(name: str) -> CalamineSheet:
        try:
            return book.get_sheet_by_name(name, load_merged_cells=knows_merges)
        except CalamineError as error:
            require(
                "limit exceeded" not in str(error),
                f"Sheet {words.quoted(name)} spans more than the limit of 100 million cells. "
                "Delete stray cells far from the table.",
            )
            raise

    listed = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    names = [about.name for about in listed]
    if wanted is None:
        # The first visible sheet that looks like a table, and not like a cover page.
        listed.sort(key=lambda about: about.visible != SheetVisibleEnum.Visible)
        sheets = []
        for about in listed:
            sheets.append(load(about.name))
            if sheets[-1].height > 2 and sheets[-1].width > 1:
                del sheets[:-1]
                break
        sheet = max(sheets, key=lambda each: (each.height > 0) + (each.height > 1))
    else:
        sheet = load(named_part(wanted, names, "sheet"))
    check_shape(sheet.height, sheet.width)
    require(
        sheet.height and sheet.start,
        f"Sheet {words.quoted(sheet.name)} is empty. Choose another sheet or file.",
        "sheet",
    )
    # Rows to skip are counted from the top of the sheet, as the user sees it.
    rows = sheet.to_python(skip_empty_area=skip_rows is None)
    top, left = sheet.start if sheet.start and skip_rows is None else (0, 0)
    merged = [
        (first - top, last - top, column - left)
        for (first, column), (last, last_column) in (
            sheet.merged_cell_ranges or () if knows_merges else ()
        )
        # Merges in the first row belong to a header.
        if column == last_column and top < first < last and 0 <= column - left < len(rows[0])
    ]
    for first, last, column in merged:
        for row in rows[first + 1 : last + 1]:
            row[column] = rows[first][column]
    # Numbers that were stored as text show the decimal mark, and the others are spelled alike.
    typed = [
        pa.array([c for c in own if type(c) is str], pa.string())
        for own in zip(*rows[:500], strict=True)
    ]
    decimal = options.decimal or file_decimal(typed) or "."
    columns = [
        pa.array((_text(c, decimal) for c in _with_durations(column)), pa.string(), size=len(rows))
        for column in zip(*rows, strict=True)
    ]
    cells = pa.table(columns, [*map(str, range(len(columns)))])
    return _Sheet(sheet.name, names, cells, bool(merged), decimal)


def _with_durations(column: Sequence[Any]) -> Sequence[Any]:
    """Under a format such as mm:ss, a day or more arrives as a date in the calendar's first year.

    The calendar starts in 1900, or in 1904 in workbooks from old Macs.
    """
    kinds = set(map(type, column))
    dates = [cell for cell in column if isinstance(cell, date)] if kinds & {date, datetime} else []
    years = {cell.year for cell in dates}
    if years not in ({1900}, {1904}) or (time not in kinds and max(d.month for d in dates) > 2):
        return column

    def elapsed(cell: date | time) -> timedelta:
        if isinstance(cell, time):
            return datetime.combine(date.min, cell) - datetime.min
        moment = cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        # 1900 counts from day 1, and has a 29 February that never was.
        extra = 0 if moment.year == 1904 else 1 if moment.month < 3 else 2
        return moment - datetime(moment.year, 1, 1) + timedelta(extra)

    return [elapsed(cell) if isinstance(cell, date | time) else cell for cell in column]


def _text(cell: Any, decimal: str) -> str:
    kind = type(cell)
    if kind is str:
        return cell  # type: ignore[no-any-return]
    if kind is float:
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if kind is timedelta:
        return _text(cell / timedelta(days=1), decimal)
    return str(cell).upper() if kind is bool else str(cell)
