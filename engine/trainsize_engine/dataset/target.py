"""Propose the column to predict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trainsize_engine.dataset.classes import is_measurement
from trainsize_engine.dataset.dataset import CONTENTS
from trainsize_engine.dataset.identity import is_nearly_empty, is_row_id
from trainsize_engine.dataset.naming import is_id_name, target_weight
from trainsize_engine.dataset.screening import Screen
from trainsize_engine.reading.limits import MAX_CLASSES
from trainsize_engine.reading.quantities import LIMIT
from trainsize_engine.reading.table import Column, Kind, Table, coded_text

_CLEAR_LEAD = 2.5
_MOST_RIVALS = 4


@dataclass(frozen=True)
class Proposal:
    """The likeliest target and why, with the `rivals` that are too close to rule out."""

    column: Column
    reason: str
    rivals: tuple[Column, ...] = ()


def propose_target(columns: Sequence[Column], table: Table) -> Proposal | None:
    for column in columns:
        if table.marks.get(column.name) == "class":
            by_folder = "the pictures are sorted by it"
            return Proposal(
                column, by_folder if table.pictures else "the file's header marks it so"
            )
    filled = [column for column in columns if not is_nearly_empty(column)] or list(columns)
    weights = {c: target_weight(c.name) for c in filled if _could_be_classes(c)}
    # A column plainly named as the target is proposed even if it is unusable, so that the user
    # learns what is wrong with it instead of getting an answer about another column.
    for column in reversed(columns):
        is_plain = column not in weights and (column is columns[-1] or not column.is_numeric)
        if is_plain and target_weight(column.name) >= max([7, *(w + 3 for w in weights.values())]):
            return Proposal(column, "its name suggests so")
    if not weights:
        last = filled[-1]
        is_words = last.kind in (Kind.CATEGORY, Kind.TEXT) and not is_id_name(last.name)
        return Proposal(last, "it is the last column") if is_words else None
    described = [c for c in filled if c.kind not in CONTENTS and not is_row_id(c)] or filled
    last = [*weights][-1]
    points = {c: w + _looks(c, c is last, described) for c, w in weights.items()}
    ranked = sorted(points, key=points.__getitem__)[::-1][: 2 * _MOST_RIVALS]
    if close := [c for c in ranked[1:] if points[ranked[0]] - points[c] < _CLEAR_LEAD + 2]:
        for column in (ranked[0], *close):
            points[column] += 2 * _predictability(column, described)
        ranked.sort(key=lambda column: -points[column])
    best = ranked[0]
    # Place alone is weak evidence, unless the columns have no names to go by.
    lead = _CLEAR_LEAD + (2 if weights[best] < 2 and table.has_header else 0)
    rivals = [c for c in ranked[1:_MOST_RIVALS] if points[best] - points[c] < lead]
    reason = (
        "it is the last column that holds classes" if best is last else "it looks most like classes"
    )
    return Proposal(best, "its name suggests so" if weights[best] >= 2 else reason, tuple(rivals))


def _looks(column: Column, is_last_with_classes: bool, described: Sequence[Column]) -> float:
    """Targets stand at an end of the table, have few classes and few gaps, and are often words."""
    points = 3.0 if column is described[-1] else 1.0 if is_last_with_classes else 0.0
    points += 2.5 if column is described[0] else 0
    points += 1 if column.distinct == 2 else 0 if column.distinct <= 10 else -0.5
    points -= 2 * column.missing / len(column.values)
    is_only_words = not column.is_numeric and all(
        c.is_numeric for c in described if c is not column
    )
    return points + (2 if is_only_words else 0)


def _predictability(column: Column, others: Sequence[Column]) -> float:
    """From 0 to 1: how well the other columns tell this one."""
    inputs = [other for other in others[:100] if other is not column]
    codes = column.codes()
    screen = Screen(inputs, np.where(codes < column.distinct, codes, -1), None)
    return max(2 * screen.together(np.arange(len(inputs))) - 1, 0) if screen.is_usable else 0


def names_classes(target: Column) -> bool:
    """Whether reading a target as numbers would lose a class.

    Codes such as 1.1 and 1.10 are two, and >5 is one. "None" is one where no 0 says the same.
    """
    if target.kind is not Kind.NUMBER or target.distinct > MAX_CLASSES:
        return False
    spelled = {text.strip().casefold() for text in coded_text(target.cells).dictionary.to_pylist()}
    if not is_measurement(target) and any(re.match(LIMIT, text) for text in spelled):
        return True
    if any(re.fullmatch(r"[1-9]\d*\.[1-3]0", text) and text[:-1] in spelled for text in spelled):
        return True
    return bool(spelled & {"none", "nil"}) and 0 not in target.values and not is_measurement(target)


def _could_be_classes(column: Column) -> bool:
    filled = len(column.values) - column.missing
    return (
        column.kind in (Kind.CATEGORY, Kind.NUMBER)
        and 2 <= column.distinct <= min(MAX_CLASSES, max(2, 0.7 * filled))
        and not is_measurement(column)
        and (column.distinct <= 3 or not is_id_name(column.name))
    )
