"""A result as people read it. Wording is written once, as cards; renderers only draw them."""

import math
from dataclasses import dataclass

from trainsize_engine.cards.chart import Chart


@dataclass(frozen=True)
class Number:
    """A number with its spelling, so that a spreadsheet gets the number."""

    value: float
    text: str

    def __str__(self) -> str:
        return self.text


Cell = str | Number


def whole(value: float) -> Number:
    return Number(float(value), f"{value:,.0f}")


def decimal(value: float | None, places: int = 3, otherwise: str = "") -> Cell:
    if value is None or math.isnan(value):
        return otherwise
    return Number(float(value), f"{round(value, places) + 0.0:,.{places}f}".replace("-", "−"))


def percent(value: float | None, otherwise: str = "") -> Cell:
    if value is None or math.isnan(value):
        return otherwise
    return Number(float(value), f"{value:.1%}".replace("-", "−"))


@dataclass(frozen=True)
class CardTable:
    """`shades` tints cells, from 0 to 1."""

    headers: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    shades: tuple[tuple[float, ...], ...] = ()

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], Number) for row in self.rows[:50])


@dataclass(frozen=True, eq=False)
class Card:
    """`key` names the card's place, and stays the same while a result grows.

    A table beside a chart holds the chart's numbers, and is shown on request. `limits` say
    what the answer does not cover, and `subject` names the one model that a card is about.
    `status` marks a stopped or out-of-date result.
    """

    key: str
    title: str
    sentences: tuple[str, ...] = ()
    chart: Chart | None = None
    table: CardTable | None = None
    method: str = ""
    limits: tuple[str, ...] = ()
    is_headline: bool = False
    subject: str | None = None
    status: str = ""
