"""A result as people read it. Wording is written once, as cards; renderers only draw them."""

import math

from trainsize_engine.cards.chart import Chart
from trainsize_engine.core.stored import stored


@stored("value text")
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
    if value is None or not math.isfinite(value):
        return otherwise
    return Number(float(value), f"{round(value, places) + 0.0:,.{places}f}".replace("-", "−"))


def digits(value: float, count: int = 3, padded: bool = False) -> Cell:
    """With so many significant digits, and no exponent unless it is tiny or vast."""
    size = math.floor(math.log10(abs(value))) if value and math.isfinite(value) else 0
    if not -8 < size < 12:
        return Number(float(value), f"{value:.{count - 1}e}".replace("-", "−"))
    shown = decimal(value, max(count - 1 - size, 0))
    if isinstance(shown, Number) and "." in shown.text and not padded:
        return Number(shown.value, shown.text.rstrip("0").rstrip("."))
    return shown


def percent(value: float | None, otherwise: str = "") -> Cell:
    if value is None or math.isnan(value):
        return otherwise
    return Number(float(value), f"{value:.1%}".replace("-", "−"))


@stored("headers rows shades")
class CardTable:
    """`shades` tints cells, from 0 to 1."""

    headers: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    shades: tuple[tuple[float, ...], ...] = ()

    def __post_init__(self) -> None:
        assert {*map(len, (*self.rows, *self.shades))} <= {len(self.headers)}
        assert len(self.shades) in (0, len(self.rows))

    def is_numeric(self, column: int) -> bool:
        return any(isinstance(row[column], Number) for row in self.rows[:50])


@stored(
    "key title sentences chart table method limits is_headline subject status sources under",
    eq=False,
)
class Card:
    """`key` names the card's place, and stays the same while a result grows.

    A table beside a chart holds the chart's numbers, and is shown on request. `limits` say
    what the answer does not cover, and `subject` names the one model that a card is about.
    `status` marks a stopped or out-of-date result. `sources` are keys of references. A detail
    is `under` the key of another card, and the window shows it on request.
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
    sources: tuple[str, ...] = ()
    under: str = ""
