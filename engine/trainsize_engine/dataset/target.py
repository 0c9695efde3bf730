"""Propose the column to predict."""

import re
from collections.abc import Sequence

import numpy as np

from trainsize_engine.core.arrays import cross, entropy
from trainsize_engine.dataset.classes import is_measurement
from trainsize_engine.dataset.naming import is_id_name, target_rank
from trainsize_engine.reading.limits import MAX_CLASSES
from trainsize_engine.reading.table import Column, Kind, coded_text


def propose_target(columns: Sequence[Column], has_header: bool) -> tuple[Column, str] | None:
    """The likeliest target, and why."""
    fitting = [column for column in columns if _could_be_classes(column)]
    named = [(rank, c) for c in reversed(columns) if (rank := target_rank(c.name)) is not None]
    # A column plainly named as the target is proposed even if it is unusable, so that the user
    # learns what is wrong with it instead of getting an answer about another column.
    named = [
        (rank, column)
        for rank, column in named
        if column in fitting or (rank <= 1 and (column is columns[-1] or not column.is_numeric))
    ]
    if named:
        column = min(named, key=lambda pair: (pair[1] not in fitting, pair[0]))[1]
        last = columns[-1]
        # An everyday word such as "status" yields to a last column that looks more like classes.
        is_weak = min(rank for rank, _ in named) == 2 and column.distinct > last.distinct
        if last not in fitting or not is_weak:
            return column, "its name suggests so"
    if not fitting:
        last = columns[-1]
        is_words = last.kind in (Kind.CATEGORY, Kind.TEXT) and not is_id_name(last.name)
        return (last, "it is the last column") if is_words else None
    first, last = fitting[0], fitting[-1]
    if first is columns[0] and first is not last:
        only_words = not first.is_numeric and all(c.is_numeric for c in columns[1:])
        if (only_words and last.distinct > 10) or (
            not has_header
            and last.distinct > 2
            and _explained(first, fitting) > max(0.5, 2 * _explained(last, fitting))
        ):
            return first, "it comes first and looks most like classes"
    return last, "it is the last column that holds classes"


def names_classes(target: Column) -> bool:
    """Whether reading a target as numbers would lose a class.

    Codes such as 1.1 and 1.10 are two. "None" is one where no 0 says the same.
    """
    if target.kind is not Kind.NUMBER or target.distinct > MAX_CLASSES:
        return False
    spelled = {text.strip().casefold() for text in coded_text(target.cells).dictionary.to_pylist()}
    if any(re.fullmatch(r"[1-9]\d*\.[1-3]0", text) and text[:-1] in spelled for text in spelled):
        return True
    return bool(spelled & {"none", "nil"}) and 0 not in target.values and not is_measurement(target)


def _could_be_classes(column: Column) -> bool:
    filled = len(column.values) - column.missing
    return (
        column.kind in (Kind.CATEGORY, Kind.NUMBER)
        and 2 <= column.distinct <= min(MAX_CLASSES, max(2, 0.7 * filled))
        and not is_measurement(column)
        and not is_id_name(column.name)
    )


def _explained(column: Column, others: Sequence[Column]) -> float:
    """The largest share of a column's entropy that one other column accounts for."""
    rows = slice(None, None, max(1, len(column.values) // 20_000))
    codes = column.codes(rows)
    own = entropy(codes)
    shared = [0.0]
    for other in others[:100]:
        if other is not column:
            theirs = other.codes(rows)
            joint, _ = cross(codes, column.distinct + 1, theirs, other.distinct + 1)
            shared.append(own + entropy(theirs) - entropy(joint))
    return float(np.max(shared)) / max(own, 1e-12)
