"""Rows whose text or picture is a copy or a near-copy of another row's."""

from base64 import b64decode
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from trainsize_engine.core.arrays import Ints, compact
from trainsize_engine.dataset import identity, texts
from trainsize_engine.reading import pictures
from trainsize_engine.reading.table import Column, Kind, Table

_FEWEST_CHARACTERS, _MOST_ALIKE = 40, 30
_known: WeakKeyDictionary[Column, Ints] = WeakKeyDictionary()


def near_copies(table: Table, contents: Sequence[Column], is_all: bool) -> Ints | None:
    """A number for each row. `is_all` says that the one column is the only input.

    Beside other inputs, a short or a common text such as “none” says nothing about being a copy.
    """
    found = None
    for column in (column for column in contents if column.distinct):
        if column not in _known:
            _known[column] = _of_labels(table, column)
        groups = np.append(_known[column], -1)[column.values]
        is_alone = groups < 0
        if column.kind is Kind.TEXT and not is_all:
            lengths = np.array([*map(len, column.level_names()), 0])[column.values]
            is_alone |= (lengths < _FEWEST_CHARACTERS) | (
                np.bincount(groups + 1)[groups + 1] > _MOST_ALIKE
            )
        groups[is_alone] = column.distinct + np.flatnonzero(is_alone)
        groups = compact(groups, column.distinct + table.rows)[0]
        found = groups if found is None else identity.joined(found, groups)
    return None if found is None or found.max() + 1 == table.rows else found


def _of_labels(table: Table, column: Column) -> Ints:
    if column.kind is Kind.TEXT or table.pictures is None:
        return texts.near_copies(column.level_names())
    marks = table.pictures.fingerprints.take(table.pictures.places(column)).to_pylist()
    return pictures.near_copies([*map(b64decode, marks)])
