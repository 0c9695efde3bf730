"""A table as it was read: columns of known kinds, and what was assumed on the way."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.core.errors import InputError

SECONDS_PER_DAY = 86_400


def date_texts(days: Floats) -> list[str]:
    seconds = np.round(np.nan_to_num(days) * SECONDS_PER_DAY).astype(np.int64)
    texts = np.where(np.isnan(days), "", np.datetime_as_string(seconds.astype("datetime64[s]")))
    return [text.replace("T", " ").removesuffix(" 00:00:00") for text in texts.tolist()]


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is None is worked out from the file."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    decimal: str | None = None
    day_first: bool | None = None
    merge_case: bool = True


@dataclass(frozen=True)
class Note:
    """Something assumed or left out. `asks` names the read option that would settle a doubt."""

    text: str
    asks: str | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """One column.

    Numbers and dates (days since 1970) are floats in `values`, NaN where missing. Categories
    and text are indexes into `labels`, -1 where missing. `cells` holds what the file said: a
    dictionary array of strings, or floats.
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    labels: pa.Array | None
    cells: pa.Array
    missing: int
    distinct: int
    notes: tuple[Note, ...] = ()

    @property
    def is_numeric(self) -> bool:
        return self.labels is None

    def is_missing(self) -> Flags:
        return np.isnan(self.values) if self.is_numeric else self.values < 0

    def cell(self, row: int) -> str:
        value = self.cells[row].as_py()
        return words.number_text(value) if isinstance(value, float) else value or ""

    def texts(self) -> pa.Array | pa.ChunkedArray:
        """Every cell as the file spells it: strings, plain or dictionary-coded, with no nulls."""
        if pa.types.is_dictionary(self.cells.type):
            return self.cells
        coded = self.cells.dictionary_encode()
        spelled = [words.number_text(value) for value in coded.dictionary.to_pylist()]
        return pa.DictionaryArray.from_arrays(coded.indices, pa.array(spelled, pa.string()))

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


@dataclass(frozen=True, eq=False)
class Table:
    """`options` are those asked for; `separator` and `decimal` are what the file turned out to use.

    `checksum` is the SHA-256 of the file. Where files were joined, `batches` has each one's.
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

    @property
    def rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def can_be_read_again(self) -> bool:
        return self.path is not None or self.pasted is not None

    def column(self, name: str) -> Column:
        """The column with this name, in any letter case if none matches exactly."""
        found = self._by_name.get(name) or next(
            (c for c in self.columns if c.name.casefold() == name.strip().casefold()), None
        )
        if found is None:
            known = words.names(self._by_name, most=12)
            raise InputError(f"There is no column {words.quoted(name)}; choose among {known}.")
        return found

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}
