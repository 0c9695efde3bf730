"""WEKA's ARFF, with dense and sparse rows and dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
import pyarrow as pa

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.reading import spellings
from trainsize_engine.reading.grid import RawTable
from trainsize_engine.reading.limits import check_shape
from trainsize_engine.reading.readers.decoding import as_utf8
from trainsize_engine.reading.readers.source import Source
from trainsize_engine.reading.table import Kind, Note, ReadOptions

_WORD = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,{}%'"][^\s,{}%]*"""
_TOKEN = re.compile(rf"{_WORD}|[{{}}]|%.*|['\"]|,(?=\s*,)")
_NEEDS_TOKENS = re.compile(r"""['"{%\s]""")
_JAVA_DATE = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%f",
    "a": "%p",
    "Z": "%z",
    "XXX": "%z",
    "EEE": "%a",
}


@dataclass
class _Attribute:
    """`codes` numbers the texts as they are met. Code 0 is what a sparse row leaves out."""

    name: str
    kind: Kind | None
    codes: dict[str, int]
    declared: set[str] = field(default_factory=set)
    date_format: str | None = None


def read_arff(source: Source, options: ReadOptions) -> Job[RawTable]:
    text, notes = as_utf8(source.read(), options.encoding)
    lines = re.split(r"\r\n|\r|\n", text.decode())
    numbered = (
        (at, bare) for at, line in enumerate(lines, 1) if (bare := line.strip()) and bare[0] != "%"
    )
    attributes = _attributes(numbered)
    data, width = list(numbered), len(attributes)
    check_shape(len(data), width)
    codes, has_weights = np.zeros((len(data), width), np.int32), False
    tables = [attribute.codes for attribute in attributes]
    for row, (at, line) in enumerate(data):
        if row % max(20_000 // width, 1) == 0:
            yield Update(row / len(data), f"Reading: {row:,} rows")
        tokens = _tokens(line, at) if _NEEDS_TOKENS.search(line) else line.split(",")
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            tokens, has_weights = tokens[:-3], True
        try:
            if tokens[0] == "{":
                require(
                    tokens[-1] == "}",
                    f"Line {at:,} lacks its closing brace. The file may be cut short.",
                )
                for place, value in zip(map(int, tokens[1:-1:2]), tokens[2:-1:2], strict=True):
                    require(place >= 0, f"Line {at:,} numbers an attribute below 0. Put it right.")
                    codes[row, place] = tables[place].setdefault(value, len(tables[place]))
            else:
                codes[row] = [t.setdefault(v, len(t)) for t, v in zip(tables, tokens, strict=True)]
        except (ValueError, IndexError) as error:
            raise InputError(
                f"Line {at:,} does not have one value for each of the {width:,} attributes. Put "
                "it right, or remove it."
            ) from error
    cells = [
        pa.DictionaryArray.from_arrays(pa.array(codes[:, at]), _texts(attribute))
        for at, attribute in enumerate(attributes)
    ]
    if has_weights:
        notes.append(Note("The file gives weights to some rows; every row counts once here."))
    declared = {at for at, attribute in enumerate(attributes) if attribute.kind is Kind.CATEGORY}
    return RawTable([a.name for a in attributes], cells, notes, declared=declared, decimal=".")


def _tokens(line: str, at: int) -> list[str]:
    tokens = [token for token in _TOKEN.findall(line) if token[0] != "%"]
    require(
        not {"'", '"'} & set(tokens), f"A quotation mark on line {at:,} is not closed. Close it."
    )
    return ["?" if token == "," else token for token in tokens] or ["?"]


def _unquoted(token: str) -> str:
    if not token.startswith(("'", '"')):
        return token
    escapes = {"n": "\n", "t": "\t", "r": "\r"}
    return re.sub(r"\\(.)", lambda match: escapes.get(match[1], match[1]), token[1:-1])


def _attributes(lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for at, line in lines:
        if line.lower().startswith("@relation"):
            continue
        keyword, *rest = _tokens(line, at)
        if keyword.lower() == "@data" and attributes:
            return attributes
        require(
            keyword.lower() == "@attribute" and len(rest) > 1,
            f"Line {at:,} is not an ARFF attribute. Put it right.",
        )
        name, kind, more = _unquoted(rest[0]), rest[1].lower(), rest[2:]
        if kind == "{" and more[:-1]:
            attributes.append(
                _Attribute(name, Kind.CATEGORY, {more[0]: 0}, {*map(_unquoted, more[:-1])})
            )
        elif kind in ("numeric", "real", "integer"):
            attributes.append(_Attribute(name, Kind.NUMBER, {"0": 0}))
        elif kind == "string":
            attributes.append(_Attribute(name, None, {"": 0}))
        elif kind == "date":
            layout = _unquoted(more[0]) if more else None
            attributes.append(_Attribute(name, Kind.DATE, {"\0": 0}, date_format=layout))
        else:
            raise InputError(
                f"Attribute {words.quoted(name)} is of type {words.quoted(kind)}, which cannot be "
                "read. Remove it."
            )
    raise InputError("This ARFF file has no @data section. It may be cut short.")


def _texts(attribute: _Attribute) -> pa.Array:
    texts = ["" if token == "?" else _unquoted(token) for token in attribute.codes]
    wrong = []
    if attribute.kind is None:
        texts[0] = next(filter(None, texts), "")  # as WEKA has it
    if attribute.kind is Kind.CATEGORY:
        wrong = [text for text in texts if text and text not in attribute.declared]
    elif attribute.kind is Kind.NUMBER:
        numbers = pa.array([text or None for text in texts], pa.string())
        if spellings.plain_numbers(numbers) is None:
            wrong = [text for text in texts if text and not spellings.is_quantity(text)]
    elif attribute.kind is Kind.DATE:
        dates = [text and _iso_date(text, attribute.date_format) for text in texts[1:]]
        wrong = [text for text, date in zip(texts[1:], dates, strict=True) if date is None]
        texts = ["1970-01-01", *(date or "" for date in dates)]
    require(
        not wrong,
        f"{words.quoted(attribute.name)} holds {words.names(wrong, 3)}, which its @attribute line "
        "does not allow. Put it right.",
    )
    return pa.array(texts, pa.string())


def _iso_date(text: str, java_format: str | None) -> str | None:
    def directive(match: re.Match[str]) -> str:
        return match[0].strip("'") if match[0][0] == "'" else _JAVA_DATE.get(match[0], match[0])

    try:
        if java_format is None:
            return datetime.fromisoformat(text).isoformat(" ")
        layout = re.sub(r"'[^']*'|([a-zA-Z])\1*", directive, java_format)
        return datetime.strptime(text, layout).isoformat(" ").removesuffix(" 00:00:00")
    except (ValueError, re.error):
        return None
