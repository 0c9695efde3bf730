"""Turn a text file's bytes into UTF-8. No byte is ever replaced."""

import re

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError
from trainsize_engine.reading.table import Note

# All but the last prove themselves. Among more, short files are often guessed wrongly.
_DETECTED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_OFFERED = 3


def as_utf8(data: bytes, named: str | None) -> tuple[bytes, list[Note]]:
    """The text without a byte order mark, and a question if its encoding is a guess."""
    import chardet

    encoding = (
        named
        or chardet.detect(
            data, max_bytes=len(data) + 1, include_encodings=_DETECTED, no_match_encoding=None
        )["encoding"]
    )
    if encoding is None:
        raise InputError(
            "This is a binary file, or text in an unusual encoding. Export the data as "
            "“CSV UTF-8”, or choose its encoding.",
            "encoding",
        )
    try:
        text = data if encoding == "ascii" and not named else data.decode(encoding).encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line:,} is not in the encoding {encoding}. Choose the right encoding, or "
            "save the file as “CSV UTF-8”.",
            "encoding",
        ) from error
    is_guess = not named and encoding.endswith("1252") and not data.isascii()
    return text.removeprefix(b"\xef\xbb\xbf"), [_question(data)] if is_guess else []


def _question(data: bytes) -> Note:
    """Show one word as each likely encoding reads it."""
    import chardet

    first = re.search(rb"[\x80-\xff]", data)
    near = data[max(first.start() - 40, 0) if first else 0 :][:200_000]
    found = [word for word in re.findall(rb"[A-Za-z\x80-\xff]+", near) if not word.isascii()]
    likely = chardet.detect_all(
        b" ".join(found),
        ignore_threshold=True,
        compat_names=False,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )
    encodings = ["cp1252", *(each["encoding"] for each in likely if each["encoding"])]

    def readings(word: bytes) -> dict[str, str]:
        by_spelling: dict[str, str] = {}
        for encoding in encodings:
            by_spelling.setdefault(word.decode(encoding, "ignore"), encoding)
        return by_spelling

    telling = max(found[:200], key=lambda word: (len(readings(word)), min(len(word), 8)))
    shown = list(readings(telling).items())[: 1 + _OFFERED]
    return Note(
        "The file does not name its encoding, and was read as Western European (cp1252). Are "
        "its letters right? If not, choose another encoding.",
        example=words.quoted(shown[0][0], 20),
        asks="encoding",
        answers={f"{words.shortened(word, 14)} ({name})": name for word, name in shown},
    )
