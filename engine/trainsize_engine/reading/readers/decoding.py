"""Turn a text file's bytes into UTF-8. No byte is ever replaced."""

import re

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.reading.table import Note

# All but the last prove themselves. Among more, short files are often guessed wrongly.
_DETECTED = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_OFFERED = 4


class UnknownEncodingError(InputError):
    """`answers` has the likely encodings, by a word of the file as each reads it."""

    def __init__(self, message: str, answers: dict[str, str] | None = None) -> None:
        super().__init__(message, "encoding")
        self.answers = answers or {}


def find_encoding(data: bytes) -> tuple[str, list[Note]]:
    """The encoding, and a question if it is a guess."""
    if data.isascii() and b"\0" not in data:
        return "ascii", []
    import chardet

    # Stray control characters would make it call a text binary. In UTF-16 they are letters' halves.
    telling = data if b"\0" in data else data.translate(None, bytes([*range(1, 9), *range(14, 32)]))
    encoding = chardet.detect(
        telling, max_bytes=len(data) + 1, include_encodings=_DETECTED, no_match_encoding=None
    )["encoding"]
    if encoding is None:
        answers = {} if b"\0" in data else _labelled(_spellings(data))
        require(
            answers, "This is a binary file, not a table. Export the data as CSV and open that."
        )
        raise UnknownEncodingError(
            "The file does not name its encoding. Choose the one that spells this word right: "
            f"{words.listed(answers, joint='or')}. Or export the data as “CSV UTF-8”.",
            answers,
        )
    return encoding, [_question(data)] if encoding.endswith("1252") and not data.isascii() else []


def as_utf8(data: bytes, named: str | None) -> tuple[bytes, list[Note]]:
    """The text without a byte order mark, and any question about its encoding."""
    encoding, notes = (named, []) if named else find_encoding(data)
    try:
        text = data if encoding == "ascii" and not named else data.decode(encoding).encode()
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line:,} is not in the encoding {encoding}. Choose the right encoding, or "
            "save the file as “CSV UTF-8”.",
            "encoding",
        ) from error
    return text.removeprefix(b"\xef\xbb\xbf"), notes


def _question(data: bytes) -> Note:
    spellings = _spellings(data, "cp1252")
    return Note(
        "The file does not name its encoding, and was read as Western European (cp1252). "
        "Choose the spelling that is right.",
        example=words.quoted(next(iter(spellings)), 20),
        asks="encoding",
        answers=_labelled(spellings),
    )


def _spellings(data: bytes, *assumed: str) -> dict[str, str]:
    """The likely encodings, by how each spells the word that tells most of them apart."""
    import chardet

    first = re.search(rb"[\x80-\xff]", data)
    near = data[max(first.start() - 40, 0) if first else 0 :][:200_000]
    found = [word for word in re.findall(rb"[@-~\x80-\xff]+", near) if not word.isascii()]
    likely = chardet.detect_all(
        b" ".join(found),
        ignore_threshold=True,
        compat_names=False,
        encoding_era=chardet.EncodingEra.MODERN_WEB if assumed else chardet.EncodingEra.ALL,
    )
    encodings = [*assumed, *(each["encoding"] for each in likely if each["encoding"])]

    def readings(word: bytes) -> dict[str, str]:
        by_spelling: dict[str, str] = {}
        for encoding in encodings:
            by_spelling.setdefault(word.decode(encoding, "ignore"), encoding)
        return by_spelling

    def tells(word: bytes) -> tuple[int, ...]:
        return min(len(word), 3), min(len(readings(word)), _OFFERED), sum(b > 127 for b in word[:8])

    telling = max(found[:200], key=tells, default=None)
    return dict(list(readings(telling).items())[:_OFFERED]) if telling else {}


def _labelled(spellings: dict[str, str]) -> dict[str, str]:
    return {f"{words.shortened(word, 14)} ({name})": name for word, name in spellings.items()}
