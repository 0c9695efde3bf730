"""Predictions of several models, one below the other, as tidymodels collects them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Ints
from trainsize_engine.core.errors import require
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.dataset.predictions import Forecaster, names_models
from trainsize_engine.reading.table import Column

_ROW_NAME = re.compile(r"(?i)\W*(row|row.?(id|index|number)|index|case|sample|inst\W?)")


def side_by_side(dataset: Dataset, models: list[Forecaster]) -> list[Forecaster]:
    """Each model's predictions, moved to the rows of the first."""
    used = {name for model in models for name in model.columns}
    columns = [c for c in dataset.table.columns if c.name not in used and c is not dataset.target]
    namers = [column for column in columns if column.distinct > 1 and names_models(column)]
    if not namers:
        return models
    keys, which = np.unique([c.codes() for c in namers], axis=1, return_inverse=True)
    names = [
        " ".join([*c.level_names(), ""][code] for c, code in zip(namers, key, strict=True))
        for key in keys.T
    ]
    blocks = _in_one_order([np.flatnonzero(which == at) for at in range(len(names))], columns)
    truth, by = dataset.require_classes().codes, words.names(c.name for c in namers)
    require(
        all(np.array_equal(truth[block], truth[blocks[0]]) for block in blocks),
        f"{by} names several models, but they have not predicted the same rows. Give each model's "
        "predictions for the same rows, in one order or with a column “row”.",
        "columns",
    )
    moved = []
    for model in models:
        for name, block in zip(names, blocks, strict=True):
            source, is_kept = np.zeros(len(truth), np.intp), np.zeros(len(truth), bool)
            source[blocks[0]], is_kept[blocks[0]] = block, True
            moved.append(
                replace(
                    model,
                    name=name if len(models) == 1 else f"{name}: {model.name}",
                    columns=(*model.columns, *(column.name for column in namers)),
                    is_known=is_kept & model.is_known[source],
                    probabilities=None
                    if model.probabilities is None
                    else model.probabilities[source],
                    codes=None if model.codes is None else model.codes[source],
                    note=f"{model.note} {by} says which model a row is from.".strip(),
                    copies=len(blocks),
                )
            )
    return moved


def _in_one_order(blocks: list[Ints], columns: Sequence[Column]) -> list[Ints]:
    row = next((column for column in columns if _ROW_NAME.fullmatch(column.name)), None)
    return [b[np.argsort(row.values[b], kind="stable")] for b in blocks] if row else blocks
