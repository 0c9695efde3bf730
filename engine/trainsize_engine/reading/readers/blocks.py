"""Cut delimited text into blocks of whole rows, so that all cores can parse it.

A quotation mark that starts a cell opens a quoted value only if another one ends a cell to close
it. Any other is a stray, and is escaped here so that the parser keeps it as a character. Left
alone, it would swallow the rows below.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.core.threads import in_threads

_LINE_END = re.compile(rb"\r\n|\r|\n|\Z")


def quoted_value(separator: str, within_a_line: bool = False) -> str:
    """The pattern of a value from its opening quotation mark to its closing one."""
    ends, barred = re.escape(separator) + r"\r\n", r"\r\n" if within_a_line else ""
    return rf'"(?<![^{ends}]")(?:[^"{barred}]++|"")*+"(?=[ \t]*(?![^{ends}]))'


def holds(text: bytes | memoryview, pattern: str) -> bool:
    """Arrow searches much faster than Python, and lets the window's thread run meanwhile."""
    ends = pa.array([0, len(text)], pa.int64()).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, ends, pa.py_buffer(text)])
    return bool(pc.match_substring_regex(whole, pattern)[0].as_py())


@dataclass
class Blocks:
    """`width` is the usual number of cells in a row.

    Iterating fills `strays` and `tall` with the places in `text` of the stray quotation marks,
    and of the values that span several lines.
    """

    text: bytes
    size: int
    separator: str
    width: int
    strays: list[int] = field(default_factory=list)
    tall: list[int] = field(default_factory=list)

    def __iter__(self) -> Iterator[memoryview]:
        self.strays, self.tall = [], []
        start = 0
        for (first, last), is_tidy in in_threads(self._checked, self._stretches()):
            if start == first and is_tidy:
                start = last
                yield memoryview(self.text)[first:last]
            elif start < last:
                block, start = self._mended(start, last)
                yield memoryview(block)

    def line_of(self, place: int) -> int:
        return (self.text.count(b"\n", 0, place) or self.text.count(b"\r", 0, place)) + 1

    def _line_end(self, place: int) -> int:
        return (found.end()) if (found := _LINE_END.search(self.text, place)) else len(self.text)

    def _stretches(self) -> Iterator[tuple[int, int]]:
        last = 0
        while last < len(self.text):
            first, last = last, self._line_end(min(last + self.size, len(self.text)))
            yield first, last

    def _checked(self, stretch: tuple[int, int]) -> tuple[tuple[int, int], bool]:
        """Whether every quoted value closes on its line."""
        if self.text.find(b'"', *stretch) < 0:
            return stretch, True
        ends = rf"\x{ord(self.separator):02x}\r\n"
        cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"{ends}][^{ends}]*)?'
        lines = memoryview(self.text)[slice(*stretch)]
        return stretch, holds(lines, f"^(?:{cell}[{ends}])*{cell}$")

    def _mended(self, start: int, last: int) -> tuple[bytes, int]:
        """The rows from `start` to at least `last`, and where they end."""
        ends = re.escape(self.separator) + r"\r\n"
        ordinary, value, cell = (
            re.compile(pattern.encode())
            for pattern in (
                rf'(?:[^"]++|{quoted_value(self.separator, True)}|(?<=[^{ends}])")*+',
                quoted_value(self.separator),
                rf"[^{ends}]*",
            )
        )

        def end_of(pattern: re.Pattern[bytes], *span: int) -> int:
            return found.end() if (found := pattern.match(self.text, *span)) else 0

        pieces, place = [], start
        while (place := end_of(ordinary, place, last)) < last:
            if (end := end_of(value, place)) and not self._swallows_rows(place, end):
                self.tall.append(place)
                last = max(last, self._line_end(end))
            else:
                self.strays.append(place)
                end = end_of(cell, place)
                escaped = self.text[place:end].replace(b'"', b'""')
                pieces += [self.text[start:place], b'"', escaped, b'"']
                start = end
            place = end
        return b"".join([*pieces, self.text[start:last]]), last

    def _swallows_rows(self, start: int, end: int) -> bool:
        """Whether two strays have paired up: the lines between them are then whole rows."""
        if b'""' in self.text[start + 1 : end - 1] or self.width < 2 or len(self.tall) >= 10:
            return False
        above = self.text[max(start - 100_000, 0) : start + 1].splitlines()[-1][:-1]
        lines = [*filter(None, (above + self.text[start : self._line_end(end)]).splitlines())]
        mark = self.separator.encode()
        # In prose, a space follows each comma.
        is_prose = mark in b",;" and mark + b" " not in self.text[: self._line_end(0)]
        rows = [
            [cell.strip(b' "')[:1].isdigit() for cell in line.split(mark)]
            for line in lines
            if line.count(mark) == self.width - 1 and not (is_prose and mark + b" " in line)
        ]
        if len(rows) != 2:
            return len(rows) > max(len(lines) / 2, 2)
        # Two lines fit by chance more easily, so their numbers must stand in the same columns.
        fit = len(lines) < 4 and rows[0] == rows[1] and (any(rows[0]) or mark != b",")
        return fit and not self._quotes_properly

    @cached_property
    def _quotes_properly(self) -> bool:
        """Whether its writer puts quotation marks around the values that hold a separator."""
        values = re.findall(quoted_value(self.separator, True).encode(), self.text[: 1 << 20])
        return sum(self.separator.encode() in value for value in values) >= 3
