"""Cut delimited text into blocks of whole rows, so that all cores can parse it."""

import re
from collections.abc import Iterator

import pyarrow as pa

from trainsize_engine.core.errors import require

_LONGEST_ROW = 1 << 24


def whole_rows(stream: pa.NativeFile, size: int, separator: str) -> Iterator[memoryview]:
    """Blocks of about `size` bytes of UTF-8. None ends inside quotation marks."""
    block = stream.read(size).removeprefix(b"\xef\xbb\xbf")
    while more := stream.read(size):
        if end := _last_row_end(block, re.escape(separator.encode())):
            yield memoryview(block)[:end]
        require(
            len(block) - end <= max(_LONGEST_ROW, size),
            "A line of the file never ends, probably because a quotation mark is not closed. "
            "Close or remove it.",
        )
        block = block[end:] + more
    yield memoryview(block)


def _last_row_end(block: bytes, separator: bytes) -> int:
    # A quotation mark opens a value only at the start of a cell. So after a lone one that stands
    # anywhere else the text is outside all values, and the scan can begin there.
    lone = re.compile(rb'"(?<=[^%b\r\n"]")(?=[^"])' % separator)
    quoted = re.compile(rb'"(?<![^%b\r\n]")(?:[^"]++|"")*+"?' % separator)
    late = lone.search(block, len(block) - len(block) // 200)
    for start in (late.end(), 0) if late else (0,):
        values = quoted.finditer(block, start) if b'"' in block else ()
        edges = [start, *(edge for value in values for edge in value.span()), len(block)]
        for first, last in zip(edges[-2::-2], edges[::-2], strict=True):
            end = block.rfind(b"\n", first, last) + 1 or block.rfind(b"\r", first, last) + 1
            if end:
                return end
    return 0
