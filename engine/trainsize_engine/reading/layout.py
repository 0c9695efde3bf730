"""Find the table among the rows of a sheet: below any title, with or without a header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.reading import headers
from trainsize_engine.reading.headers import Row
from trainsize_engine.reading.spellings import MISSING_NUMBERS, is_quantity
from trainsize_engine.reading.table import Note, ReadOptions

_LONGEST_TITLE = 40
_LONGEST_CAPTION = 8
_SUMMARY = re.compile(
    r"(grand |sub)?totals?|sum|summe|gesamt|mean|average|median|std\.?( dev\.?)?|sd|count", re.I
)


@dataclass(frozen=True)
class Layout:
    """The header is at `top`, and data from `start`. `names` is None where there is no header."""

    top: int
    start: int
    names: Row | None
    body: "Body"
    notes: tuple[Note, ...]
    marks: Row = ()


class Body:
    """What a sample of data rows says about each column."""

    def __init__(self, rows: Sequence[Row]) -> None:
        rows = [row for row in rows if any(row)]
        self.width = _typical_width(rows)
        self.values = [
            Counter(cell.casefold() for cell in column if not _is_missing(cell))
            for column in zip(*rows, strict=True)
        ]
        self.numeric = [
            sum(n for cell, n in seen.items() if is_quantity(cell)) > 0.7 * seen.total()
            for seen in self.values
        ]

    def votes(self, row: Row, own: int = 0) -> Counter[str]:
        """How each cell sits with its column. `own` is 1 for a row that is in the sample."""
        votes: Counter[str] = Counter()
        for cell, seen, numeric in zip(row, self.values, self.numeric, strict=False):
            if _is_missing(cell) or not seen:
                continue
            if is_quantity(cell):
                votes["number"] += 1
            elif seen[cell.casefold()] > own:
                votes["known word"] += 1
            elif numeric:
                votes["word above numbers"] += 1
            elif len(seen) <= 0.5 * seen.total():
                votes["new word"] += 1
        return votes

    def is_footer(self, row: Row, own: int) -> bool:
        """Whether a last row is a note or a total instead of data."""
        at, first = next((at, cell) for at, cell in enumerate(row) if cell)
        if _SUMMARY.fullmatch(first.rstrip(":")) and self.values[at][first.casefold()] <= own:
            return True
        votes = self.votes(row, own)
        narrow = _filled(row) < self.width and _filled(row) <= max(1, self.width / 2)
        return narrow and not votes["number"] and not votes["known word"]


def find_layout(rows: Sequence[Row], options: ReadOptions) -> Layout:
    """The layout of a sheet, from its first rows."""
    require(any(map(any, rows)), "The file is empty. Choose a file that holds a table.")
    top = _first_table_row(rows) if options.skip_rows is None else options.skip_rows
    filled = [at for at in range(top, len(rows)) if any(rows[at])]
    require(filled, "No rows are left below the skipped ones. Skip fewer rows.", "skip_rows")
    if options.skip_rows is None:
        filled = filled[_captions(rows, filled) :]
        filled = [*range(filled[0] - _group_rows_above(rows, filled[0]), filled[0]), *filled]
    top = filled[0]
    notes = []
    if title := [row for row in rows[:top] if any(row)]:
        example = words.quoted(" ".join(title[0]))
        notes.append(
            Note(f"Skipped {words.count(len(title), 'row')} above the table.", example=example)
        )
    # Where files were joined, the header stands among the data too.
    below = [row for row in rows[top + 1 :] if row != rows[top]]
    body = Body(below)
    is_mixed = any(body.numeric) or 10 * len(below) >= 9 * len(rows[top + 1 :]) > 300
    body = body if is_mixed else Body(rows[top + 1 :])
    has_header = options.header
    if has_header is None:
        has_header = _is_header(rows[top], rows[filled[1]] if filled[1:] else (), body)
    if not has_header:
        notes.append(Note("The first row holds data, not names, so the columns are numbered."))
        return Layout(top, top, None, Body(rows[top:]), tuple(notes))
    return _with_header(rows, filled, body, notes)


def _with_header(rows: Sequence[Row], filled: list[int], body: Body, notes: list[Note]) -> Layout:
    """The header starts at the first of the `filled` rows, and may go on for two more."""
    top = filled[0]
    names, marks = headers.without_prefixes(rows[top])
    if len(rows) > top + 3 and (flags := headers.orange_marks(rows[top + 1], rows[top + 2])):
        notes.append(Note("The header has three rows, as Orange writes it."))
        return Layout(top, top + 3, names, Body(rows[top + 3 :]), tuple(notes), flags)
    if len(rows) > top + 3 and (joined := headers.survey_monkey_names(names, rows[top + 1])):
        rest = Body(rows[top + 2 :])
        if not any(seen["response"] for seen in rest.values):
            notes.append(Note("The header has two rows, as SurveyMonkey writes it."))
            return Layout(top, top + 2, joined, rest, tuple(notes))
    start, following = top + 1, filled[1:-2][:2]
    while following and _is_mostly_numbers(rows[following[-1]]):
        following.pop()
    ids = [at for at in following if headers.is_qualtrics_ids(rows[at])]
    for count in range(0 if ids else len(following), 0, -1):
        *middle, lowest = (rows[at] for at in following[:count])
        rest = Body(rows[following[count - 1] + 1 :])
        lower = headers.combined(middle[0], lowest) if middle else lowest
        is_wordy = all(_continues_names(above, lowest, rest) for above in middle)
        if is_wordy and _continues_names(names, lower, rest):
            names, start, body = headers.combined(names, lower), following[count - 1] + 1, rest
            notes.append(Note("Names in several rows of the header were joined."))
            break
    for at in [at for at in following if at >= start]:
        if not ((ids and at <= ids[0]) or _is_units(rows[at], Body(rows[at:]))):
            break
        example = words.quoted(" ".join(rows[at]))
        notes.append(Note("Skipped a row of units or labels below the header.", example=example))
        start, body = at + 1, Body(rows[at + 1 :])
    return Layout(top, start, names, body, tuple(notes), marks)


def _continues_names(upper: Row, lower: Row, body: Body) -> bool:
    votes = body.votes(lower)
    is_wordy = votes["word above numbers"] + votes["new word"] > 1 and not votes["known word"]
    is_data = votes["number"] >= votes["word above numbers"] + votes["new word"]
    return is_wordy and not is_data and headers.spans_columns(upper, lower)


def _group_rows_above(rows: Sequence[Row], top: int) -> int:
    """How many rows just above a header have names that its repeats or gaps need."""
    names, body, taken = rows[top], Body(rows[top + 1 :] if top else []), 0
    while taken < min(top, 2):
        upper = rows[top - taken - 1]
        if not any(upper[1:]) or not _continues_names(upper, names, body):  # a title
            break
        joined = headers.combined(upper, names)
        if len(set(joined) - {""}) <= len(set(names) - {""}):
            break
        names, taken = joined, taken + 1
    return taken


def unique_names(names: Sequence[str]) -> tuple[list[str], list[Note]]:
    """Name the unnamed columns and tell repeated names apart. Other names stay as they are."""
    taken, seen = set(names), Counter[str]()
    result, renamed = [], []
    for at, name in enumerate(names):
        fresh = base = name or f"Column {at + 1}"
        seen[base] += 1
        if seen[base] > 1 or (not name and base in taken):
            while (fresh := f"{base} ({max(seen[base], 2)})") in taken:
                seen[base] += 1
            renamed.append(fresh)
        taken.add(fresh)
        result.append(fresh)
    note = Note(f"Repeated column names were renamed to {words.names(renamed)}.")
    return result, [note] if renamed else []


def _first_table_row(rows: Sequence[Row]) -> int:
    """Titles and export details are narrower than the table, or end at an empty row."""
    width = _typical_width(rows)
    top = 0
    for at, row in enumerate(rows[:_LONGEST_TITLE]):
        if _filled(row) >= width:
            break
        is_remark = _filled(row) <= max(1, width / 2) or row[0].startswith("#")
        if not any(row) or (at == top and is_remark and not _is_sparse_start(rows, at)):
            top = at + 1
    return top if any(map(any, rows[top:])) else 0


def _is_sparse_start(rows: Sequence[Row], at: int) -> bool:
    """A thin row still starts the table when it is data, or names some columns of the data."""
    below = [row for row in rows[at + 1 :] if any(row)]
    if len(below) < 2 or _filled(rows[at]) < 2:
        return False
    return not any(
        _is_header(below[next_at], below[next_at + 1], Body(below[next_at + 1 :]))
        for next_at in range(min(len(below) - 1, 3))
    )


def _captions(rows: Sequence[Row], filled: list[int]) -> int:
    """How many rows of remarks or group names stand above a fuller header."""
    most = len(set(rows[filled[0]]) - {""})
    for skipped, at in enumerate(filled[1:-2][:_LONGEST_CAPTION], 1):
        if (names := len(set(rows[at]) - {""})) > most:
            body = Body(rows[at + 1 :])
            votes = body.votes(rows[at])
            is_wordy = votes["word above numbers"] and not votes["number"] + votes["known word"]
            if names >= body.width and is_wordy and not _is_units(rows[at], body, True):
                return skipped
        most = max(most, names)
    return 0


def _is_header(row: Row, below: Row, body: Body) -> bool:
    votes = body.votes(row)
    if votes["word above numbers"] > votes["known word"]:
        return True
    if not votes["known word"] and _counts_up(row) and not _counts_up(below):
        return True
    against = votes["number"] + votes["known word"]
    if not any(body.values):
        return not any(map(is_quantity, row))
    return not against or votes["new word"] + votes["word above numbers"] > against


def _counts_up(row: Row) -> bool:
    """Whether the row's numbers are names such as 0, 1, 2 or 2019, 2020."""
    numbers = [float(cell) for cell in row if re.fullmatch(r"[0-9]+(\.[0-9]+)?", cell)]
    steps = {round(after - before, 6) for before, after in pairwise(numbers)}
    if len(steps) != 1 or min(steps) <= 0:
        return False
    return len(numbers) >= 5 or (steps == {1} and (numbers[0] > 1900 or numbers[:3] == [0, 1, 2]))


def _is_units(row: Row, body: Body, only_bracketed: bool = False) -> bool:
    votes = body.votes(row, own=1)
    if all(cell == "-" or (cell[0] in "([" and cell[-1] in ")]") for cell in row if cell):
        return not votes["number"] and not votes["known word"]
    above = votes["word above numbers"]
    stands_alone = above == 1 == sum(not _is_missing(cell) for cell in row) < body.width
    wordy = (above >= 2 or stands_alone) and not votes["number"] and not votes["known word"]
    return wordy and not only_bracketed


def _is_mostly_numbers(row: Row) -> bool:
    cells = [cell for cell in row[:200] if cell]
    return 2 * sum(map(is_quantity, cells)) > len(cells)


def _is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING_NUMBERS


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _typical_width(rows: Sequence[Row]) -> int:
    widths = sorted(filter(None, map(_filled, rows)))
    return widths[len(widths) * 3 // 4] if widths else 0
