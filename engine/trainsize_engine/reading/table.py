"""A table as it was read: columns of known kinds, and what was assumed on the way."""

from base64 import b64decode
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cached_property
from hashlib import blake2b
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.core.notation import Notation
from trainsize_engine.core.settings import setting
from trainsize_engine.core.stored import stored

SECONDS_PER_DAY = 86_400

# What a file holds in a column: strings, which may be dictionary-coded, or a typed file's floats.
Cells: TypeAlias = pa.Array | pa.ChunkedArray


def coded_text(cells: Cells) -> pa.DictionaryArray:
    """Cells as their distinct spellings, and each row's place among them. None is null."""
    if pa.types.is_dictionary(cells.type):
        return cells
    coded = pc.dictionary_encode(cells, null_encoding="encode")
    coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
    distinct = coded.dictionary
    if pa.types.is_floating(cells.type):
        distinct = pa.array(map(words.number_text, distinct.to_numpy(False)), pa.string())
    texts = pc.fill_null(pc.cast(distinct, pa.string()), "")
    return pa.DictionaryArray.from_arrays(coded.indices, texts)


def date_cells(days: Floats) -> pa.DictionaryArray:
    coded = pc.dictionary_encode(pa.array(days))
    spelled = pa.array(date_texts(coded.dictionary.to_numpy()), pa.string())
    return pa.DictionaryArray.from_arrays(coded.indices, spelled)


def date_texts(days: Floats) -> list[str]:
    moments = np.round(np.nan_to_num(days) * SECONDS_PER_DAY * 1000).astype("datetime64[ms]")
    texts = np.where(np.isnan(days), "", np.datetime_as_string(moments)).tolist()
    return [t.replace("T", " ").removesuffix(".000").removesuffix(" 00:00:00") for t in texts]


def rows_named(chosen: Flags) -> str:
    rows = np.flatnonzero(chosen) + 1
    if len(rows) > 5:
        return f"{len(rows):,} rows, from row {rows[0]:,} on"
    return f"{'row' if len(rows) == 1 else 'rows'} {words.listed(rows)}"


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"
    CHOICES = "choices"
    PICTURE = "picture"


# On a tie the earlier one wins: a comma may be a decimal mark, but a tab is never part of a value.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_SEPARATOR = Notation(
    lambda text: {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text),
    lambda mark: {"\t": "tab", " ": "space"}.get(mark, mark),
)
_FOLD = "How the file is read"


def _how(name: str, label: str, help: str = "", **details: Any) -> Any:
    return setting(name, None, label, help, fold=_FOLD, unset="Automatic", **details)


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is None is worked out from the file."""

    sheet: str | None = setting(
        "sheet",
        None,
        "Sheet",
        "Of a workbook, or a table in a zip file.",
        choices={},
        unset="Automatic",
    )
    encoding: str | None = _how(
        "encoding", "Text encoding", "If letters look wrong, try cp1250, cp1251, shift_jis or gbk."
    )
    separator: str | None = _how(
        "separator",
        "Between columns",
        notation=_SEPARATOR,
        choices={mark: name.title() for mark, name in SEPARATORS.items()},
    )
    skip_rows: int | None = _how("skip_rows", "Rows above the table")
    header: bool | None = _how(
        "header", "The first row holds", choices={True: "Column names", False: "Data"}
    )
    turned: bool | None = _how("turned", "Each case is", choices={False: "A row", True: "A column"})
    decimal: str | None = _how(
        "decimal",
        "Decimal mark",
        choices={".": "Point, as in 1,234.5", ",": "Comma, as in 1.234,5"},
    )
    day_first: bool | None = _how(
        "day_first",
        "Dates",
        choices={True: "Day first, as in 31/01", False: "Month first, as in 01/31"},
    )
    merge_case: bool = setting("merge_case", True, "Yes and YES are one label", fold=_FOLD)


@stored("text asks example answers assumed")
class Note:
    """Something assumed or left out.

    Only its `example` quotes cells, so that reports can leave them out. `asks` names the read
    option that would settle a doubt, `answers` are its likely values, by their labels, and
    `assumed` is the one in use.
    """

    text: str
    asks: str | None = None
    example: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    assumed: str = ""

    def __str__(self) -> str:
        return f"{self.text} For example: {self.example}." if self.example else self.text


@stored("decimal day_first merge_case is_exact missing real")
class Convention:
    """How a column's cells are written. `is_exact` labels are never merged or taken for gaps.

    Cells that are `missing` stand for gaps, and `real` ones do not, however they look.
    """

    decimal: str | None = None
    day_first: bool | None = None
    merge_case: bool | None = None
    is_exact: bool = False
    missing: tuple[str, ...] = ()
    real: tuple[str, ...] = ()


@stored("code rows is_missing")
class Suspect:
    """A value that may stand for a gap, and how it was taken."""

    code: str
    rows: int
    is_missing: bool


@stored("name kind values labels cells missing distinct notes convention suspects", eq=False)
class Column:
    """One column.

    Numbers and dates (days since 1970) are floats in `values`, NaN where missing. Categories
    and text are indexes into `labels`, -1 where missing. `cells` holds what the file said. The
    labels of pictures are their checksums.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    labels: pa.Array | None
    cells: Cells
    missing: int
    distinct: int
    notes: tuple[Note, ...] = ()
    convention: Convention = Convention()
    suspects: tuple[Suspect, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return self.labels is None

    def fits(self, rows: int) -> bool:
        """Whether its parts agree with each other, and with a table of so many rows."""
        if self.values.shape != (rows,) or len(self.cells) != rows:
            return False
        if self.labels is None:
            return self.values.dtype.kind == "f" and 0 <= self.distinct <= rows
        return bool(self.labels.type == pa.string() and self.distinct == len(self.labels))

    def is_missing(self) -> Flags:
        return np.isnan(self.values) if self.is_numeric else self.values < 0

    def among(self, rows: Ints) -> "Column":
        """Its values in some rows, for looking at. The cells stay behind."""
        values, labels = self.values[rows], self.labels
        if labels is None:
            missing = int(np.isnan(values).sum())
            distinct = len(np.unique(values)) - bool(missing)
            return replace(self, values=values, missing=missing, distinct=distinct)
        is_used = np.bincount(values[values >= 0], minlength=len(labels)) > 0
        return replace(
            self,
            values=np.append(is_used.cumsum() - 1, -1)[values],
            labels=labels.filter(is_used),
            missing=int((values < 0).sum()),
            distinct=int(is_used.sum()),
        )

    def cell(self, row: int) -> str:
        value = self.cells[row].as_py()
        return words.number_text(value) if isinstance(value, float) else value or ""

    def texts(self) -> Cells:
        """Every cell as the file spells it: strings, plain or dictionary-coded, with no nulls."""
        return coded_text(self.cells) if pa.types.is_floating(self.cells.type) else self.cells

    @cached_property
    def label_keys(self) -> Ints:
        """A 64-bit hash of each label."""
        hashes = (blake2b(name.encode(), digest_size=8).digest() for name in self.level_names())
        return np.frombuffer(b"".join(hashes), "<i8")

    def codes(self, rows: Ints | slice = slice(None)) -> Ints:
        """Each row's index among the distinct values; missing is the index `distinct`."""
        values = self.values[rows]
        if self.is_numeric:
            return np.searchsorted(self._levels, values)
        return np.where(values < 0, self.distinct, values.astype(np.intp))

    def level_names(self) -> list[str]:
        if self.labels is not None:
            return list(self.labels.to_pylist())
        return [self.spell(value) for value in self._levels]

    def spell(self, value: float) -> str:
        is_date = self.kind is Kind.DATE
        return date_texts(np.array([value]))[0] if is_date else words.number_text(value)

    @cached_property
    def histogram(self) -> list[float]:
        """Bar heights from 0 to 1, from a sample: over the range, or of the commonest labels."""
        values = self.values[:: len(self.values) // 20_000 + 1]
        if self.is_numeric:
            values = values[~np.isnan(values)]
            low, high = np.quantile(values, [0.005, 0.995]) if len(values) else (0, 0)
            bars = min(self.distinct, 16)
            places = (values.clip(low, high) - low) / ((high - low) or 1) * bars
            counts = np.bincount(np.minimum(places.astype(int), bars - 1))
        else:
            counts = np.sort(np.unique_counts(values[values >= 0]).counts)[::-1][:16]
        return [float(count / counts.max()) for count in counts]

    @cached_property
    def _levels(self) -> NDArray[Any]:
        return np.unique(self.values[~np.isnan(self.values)])


@stored("checksums files members thumbnails fingerprints", eq=False)
class Pictures:
    """A row for each distinct picture. It is one of the `files`, or a member of that zip.

    Thumbnails and fingerprints are in base 64.
    """

    checksums: pa.Array
    files: pa.Array
    members: pa.Array
    thumbnails: pa.Array
    fingerprints: pa.Array

    def places(self, column: Column) -> Ints:
        """Of each of its labels."""
        return np.asarray(pc.index_in(column.labels, self.checksums).to_numpy())

    def thumbnail(self, checksum: str) -> bytes:
        return b64decode(self.thumbnails[self._by_checksum[checksum]].as_py())

    @cached_property
    def _by_checksum(self) -> dict[str, int]:
        return {checksum: at for at, checksum in enumerate(self.checksums.to_pylist())}

    def joined(self, other: "Pictures | None") -> "Pictures":
        parts = (self, other) if other else (self,)
        return Pictures(
            *(pa.concat_arrays([getattr(p, f.name) for p in parts]) for f in fields(self))
        )


@stored("model column keys vectors", eq=False)
class Embedding:
    """What a pretrained model makes of one column. The `keys` are sorted hashes of its labels."""

    model: str
    column: str
    keys: Ints
    vectors: Floats


@stored(
    "name columns notes has_header path sheets options separator decimal checksum batches pasted",
    "sources marks pictures embeddings",
    eq=False,
)
class Table:
    """`options` are those asked for; `separator` and `decimal` are what the file turned out to use.

    `checksum` is the SHA-256 of the file. Where files were joined, `batches` has each one's,
    and `sources` their paths. `marks` has the columns that the header calls “class” or “meta”,
    and that a folder gives as “subject” or “part”.
    """

    name: str
    columns: tuple[Column, ...]
    notes: tuple[Note, ...] = ()
    has_header: bool = True
    path: str | None = None
    sheets: tuple[str, ...] = ()
    options: ReadOptions = ReadOptions()
    separator: str | None = None
    decimal: str | None = None
    checksum: str = ""
    batches: tuple[str, ...] = ()
    pasted: str | None = None
    sources: tuple[str, ...] = ()
    marks: dict[str, str] = field(default_factory=dict)
    pictures: Pictures | None = None
    embeddings: tuple[Embedding, ...] = ()

    @property
    def rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def can_be_read_again(self) -> bool:
        return self.path is not None or self.pasted is not None

    def column(self, name: str) -> Column:
        """The column with this name, in any letter case if none matches exactly."""
        return self._by_name[words.find(name, self._by_name, "column")]

    def with_columns(self, changed: Iterable[Column]) -> "Table":
        by_name = {column.name: column for column in changed}
        return replace(self, columns=tuple((self._by_name | by_name).values())) if by_name else self

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}
