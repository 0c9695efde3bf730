"""Tables for tests and benchmarks."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from trainsize_engine.core.jobs import finish
from trainsize_engine.dataset.dataset import Choices, Role
from trainsize_engine.dataset.roles import arrange
from trainsize_engine.models.registry import MODELS
from trainsize_engine.reading.loading import read_file, read_source
from trainsize_engine.reading.readers.source import Source
from trainsize_engine.reading.table import ReadOptions

SHARED = Path(__file__).resolve().parents[2] / "shared"
CASES = Path(__file__).parent / "cases"
TABLE_MODELS = {name: model for name, model in MODELS.items() if model.needs is None}


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"../shared/{name} is absent")
    return SHARED / name


def table_of(content, **options):
    """A Table from a path, a data frame or CSV text."""
    if isinstance(content, Path):
        return finish(read_file(content, ReadOptions(**options)))
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    return finish(read_source(Source.of_text("table.csv", content), ReadOptions(**options)))


def dataset_of(content, target=None, group=None, **choices):
    roles = {name: role for name, role in ((target, Role.TARGET), (group, Role.GROUP)) if name}
    return arrange(table_of(content), Choices(roles=roles, **choices))


def mixed(rows, seed=0, strength=2.0, numbers=4, classes=2, rare=None, bent=False, gaps=0.05):
    """Numbers, two categories and a class that depends on them. Strength 0 is pure noise."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, numbers))
    colour, shop = rng.integers(3, size=rows), rng.integers(8, size=rows)
    signal = x @ rng.normal(size=(numbers, classes)) / np.sqrt(numbers)
    signal += 0.5 * (rng.normal(size=(3, classes))[colour] + rng.normal(size=(8, classes))[shop])
    if bent:
        pairs = np.column_stack([x[:, 0] * x[:, 1], np.abs(x[:, 2]), np.sin(2 * x[:, 3])])
        signal += pairs @ rng.normal(size=(3, classes))
    utility = strength * (signal - signal.mean(axis=0)) + rng.gumbel(size=(rows, classes))
    label = utility.argmax(axis=1)
    if rare:
        margin = utility[:, 1] - utility[:, 0]
        label = (margin > np.quantile(margin, 1 - rare)).astype(int)
    x[rng.random(rows) < gaps, 0] = np.nan
    frame = pd.DataFrame(x.round(4), columns=[f"x{at}" for at in range(numbers)])
    frame["colour"] = np.array(["red", "green", "blue"])[colour]
    frame["shop"] = [f"shop {at}" for at in shop]
    frame["label"] = [f"class {at}" for at in label]
    return frame


def frame_of(dataset):
    """A data set's inputs and classes as a script would hold them."""
    rows = dataset.used_rows
    columns = {
        column.name: column.values[rows]
        if column.is_numeric
        else np.array([*column.level_names(), "missing"])[column.codes(rows)]
        for column in dataset.with_role(Role.FEATURE)
    }
    return pd.DataFrame(columns), dataset.classes.codes[rows].astype(int)


def reference(prefix):
    """The published inputs and outputs whose name starts with `prefix`, for parametrize."""
    cases = json.loads((Path(__file__).parent / "reference_values.json").read_text())
    found = [name for name in cases if name.startswith(prefix)]
    assert found, prefix
    return [pytest.param(cases[name]["inputs"], cases[name]["expected"], id=name) for name in found]


def contents(table):
    """What a table holds, for comparing two readings."""
    return [
        (
            column.name,
            column.kind,
            np.array([*column.level_names(), None])[column.codes()].tolist(),
        )
        for column in table.columns
    ]


BANK = SHARED / "data" / "bank-full.csv"
BENCHMARK_TABLES = {
    "bank": lambda: BANK if BANK.exists() else mixed(45_000, numbers=14, rare=0.12, bent=True),
    "small": lambda: mixed(800, 1, numbers=12, bent=True),
    "narrow": lambda: mixed(40_000, 6, numbers=6, bent=True),
    "wide": lambda: mixed(2000, 2, numbers=500),
    "million": lambda: mixed(1_000_000, 3, numbers=12, bent=True),
}
