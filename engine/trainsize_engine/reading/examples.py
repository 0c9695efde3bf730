"""Example tables that open with one click."""

import csv
import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trainsize_engine.core.arrays import stream
from trainsize_engine.core.files import cache_folder, write_bytes
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.reading import made_examples
from trainsize_engine.reading.loading import read_file, read_source
from trainsize_engine.reading.readers.source import Source
from trainsize_engine.reading.table import Note, Table

_SYNTHETIC = "This table is synthetic: a formula made it, and it describes no real people."


@dataclass(frozen=True)
class Example:
    title: str
    summary: str
    origin: str
    make: Callable[[], dict[str, Sequence[Any]]]

    def text(self) -> str:
        columns = self.make()
        out = io.StringIO()
        csv.writer(out).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return out.getvalue()

    def read(self) -> Job[Table]:
        table = yield from read_source(Source.of_text(self.title, self.text()))
        return replace(table, notes=(Note(self.origin),))


@dataclass(frozen=True)
class PictureExample:
    """Its pictures are read again when they are embedded, so they are kept in a file."""

    title: str
    summary: str
    origin: str
    make: Callable[[], bytes]

    def read(self) -> Job[Table]:
        yield Update(0, "Drawing the pictures")
        path = cache_folder() / f"{self.title}.zip"
        with suppress(OSError):  # writing will say what is wrong
            path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, self.make())
        table = yield from read_file(path)
        return replace(table, name=self.title, path=None, notes=(Note(self.origin),))


def _subscribers(rows: int = 20_000) -> dict[str, Any]:
    rng = stream(1)
    plan = rng.choice(["basic", "plus", "family"], rows, p=[0.5, 0.3, 0.2])
    contract = rng.choice(["monthly", "one year", "two years"], rows, p=[0.55, 0.25, 0.2])
    months = rng.integers(1, 73, rows)
    fee = np.round(rng.normal(22, 5, rows) + 14 * (plan == "plus") + 25 * (plan == "family"), 2)
    calls = rng.poisson(1.4, rows)
    hours = np.round(rng.gamma(2.5, 6, rows), 1)
    age = rng.integers(18, 85, rows)
    risk = (
        -2.6
        + 2.4 * (contract == "monthly") * np.exp(-months / 24)
        + 0.8 * np.maximum(calls - 1, 0)
        + 0.09 * (fee - 30) * (hours < 12)
        + 0.0016 * (age - 50) ** 2
        - 1.2 * (contract == "two years")
    )
    return {
        "customer id": np.arange(100_001, 100_001 + rows),
        "age": age,
        "plan": plan,
        "contract": contract,
        "months subscribed": months,
        "monthly fee": fee,
        "hours per week": np.where(rng.random(rows) < 0.04, "", hours.astype(str)),
        "support calls": calls,
        "cancelled": np.where(rng.logistic(size=rows) < 1.3 * risk, "yes", "no"),
    }


def _pilot(rows: int = 240) -> dict[str, Any]:
    rng = stream(2)
    markers = rng.normal(size=(24, rows))
    response = rng.choice([-1, 1], len(markers)) @ markers + rng.logistic(size=rows)
    return {
        "age": rng.integers(35, 80, rows),
        "sex": rng.choice(["female", "male"], rows),
        **{f"marker {at}": np.round(5 + m, 2) for at, m in enumerate(markers, 1)},
        "outcome": np.where(response > 0, "responded", "no response"),
    }


def _digits() -> dict[str, Any]:
    from sklearn.datasets import load_digits

    pixels, digit = load_digits(return_X_y=True)
    return {**{f"pixel {at}": p.astype(int) for at, p in enumerate(pixels.T, 1)}, "digit": digit}


EXAMPLES: dict[str, Example | PictureExample] = {
    "subscribers": Example(
        "Subscribers", "20,000 synthetic rows: plenty", _SYNTHETIC, _subscribers
    ),
    "pilot": Example("Pilot study", "240 synthetic rows: too few", _SYNTHETIC, _pilot),
    "digits": Example(
        "Handwritten digits",
        "1,797 small images in ten classes",
        "Optical Recognition of Handwritten Digits, by E. Alpaydin and C. Kaynak (UCI Machine "
        "Learning Repository), as bundled with scikit-learn.",
        _digits,
    ),
    "messages": Example(
        "Messages",
        "400 made-up texts on five topics",
        "These messages are made up from stock phrases. No real person wrote them.",
        made_examples.messages,
    ),
    "shapes": PictureExample(
        "Shapes",
        "150 made-up pictures in five classes",
        "These pictures were drawn by a formula.",
        made_examples.drawings,
    ),
}
