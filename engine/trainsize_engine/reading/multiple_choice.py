"""Cells that list several choices, as in “3,4” or “Email; Phone”."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from trainsize_engine.reading.spellings import matches
from trainsize_engine.reading.table import Column, Kind

_MOST_CHOICES = 40
_PROBE = 500


def choices_in(labels: Sequence[str]) -> list[list[str]]:
    """Each label's choices. A semicolon or a bar, if any, leaves commas within a choice."""
    mark = "[;|]" if any(re.search("[;|]", label) for label in labels) else r",(?![^()]*\))"
    return [[*filter(None, map(str.strip, re.split(mark, label)))] for label in labels]


def are_multiple_choices(texts: pa.Array) -> bool:
    """A few choices recur in several combinations and places, and none twice in a cell.

    That rules out “town, country”, and numbers with commas.
    """
    probe = texts[:_PROBE]
    if matches(probe, "[,;|].").sum() < 3:
        return False
    lists = [own for own in choices_in(probe.to_pylist()) if own]
    several = [own for own in lists if len(own) > 1]
    uses = Counter(choice for own in lists for choice in own)
    common = {choice for choice, count in uses.items() if count > 1}
    if len(several) < 3 or any(len(set(own)) < len(own) for own in several):
        return False
    if len(common) > _MOST_CHOICES or sum(uses[c] for c in common) < 0.75 * uses.total():
        return False
    firsts, laters = {own[0] for own in lists}, {c for own in several for c in own[1:]}
    if 2 * len(firsts & laters) < len(laters & common):
        return False
    if not all(re.fullmatch(r"[-+\d.]+", choice) for choice in common):
        return True
    return all(re.fullmatch(r"[1-9]\d?", choice) for choice in uses) and _are_numbered(several)


def _are_numbered(several: list[list[str]]) -> bool:
    """Choices are numbered 1, 2, 3 and so on, and listed in that order. Decimals are not."""
    if max(map(len, several)) > 2:
        return True
    numbers = [[*map(int, own)] for own in several]
    used = {number for own in numbers for number in own}
    ascend = all(a < b for own in numbers for a, b in pairwise(own))
    return ascend and len({own[-1] for own in numbers}) > 1 and len(used) >= 0.75 * max(used)


def commonest_choices(column: Column) -> tuple[str, ...]:
    rows: Counter[str] = Counter()
    for own, count in zip(_lists(column), np.bincount(column.codes()), strict=False):
        rows.update(dict.fromkeys(own, int(count)))
    return tuple(sorted(dict(rows.most_common(_MOST_CHOICES))))


def _lists(column: Column) -> list[list[str]]:
    return choices_in([label.casefold() for label in column.level_names()])


def one_for_each_choice(column: Column, choices: Sequence[str]) -> list[Column]:
    """A 0/1 column for each choice, which is missing where the cell is; or else the column."""
    lists = _lists(column) if choices else []
    return [
        replace(
            column,
            name=f"{column.name}: {choice}",
            kind=Kind.NUMBER,
            values=np.array([*(choice in own for own in lists), np.nan])[column.values],
            labels=None,
            distinct=2,
        )
        for choice in choices
    ] or [column]
