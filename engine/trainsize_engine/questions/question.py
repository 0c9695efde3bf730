"""What every question is."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from trainsize_engine.cards.card import Card
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import Job
from trainsize_engine.core.settings import setting, value_at, with_values
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.dataset import Dataset, Role
from trainsize_engine.execution.workers import Workers
from trainsize_engine.reading.table import Column
from trainsize_engine.stats.measures import METRIC_CHOICES, Metric

Settings = TypeVar("Settings")
Result = TypeVar("Result")
Summary = dict[str, Any]


@dataclass(frozen=True)
class Given:
    """What a run is given. `earlier` is a whole or stopped result on the same data, to reuse."""

    open_dataset: Dataset | None
    workers: Workers
    earlier: Any = None

    @property
    def dataset(self) -> Dataset:
        if self.open_dataset is None:
            raise InputError("Open a table first.")
        return self.open_dataset


@stored("cards summary sample_rows", eq=False)
class Answer:
    """All that is said about a result: its cards, headline first, and its JSON.

    `sample_rows` is the size that it recommends, if the table holds as many.
    """

    cards: tuple[Card, ...]
    summary: Summary
    sample_rows: int | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Question(Generic[Settings, Result]):
    """`tag` is written down: it names the question in a study. `heading` names it in a report.

    On the command line, the `switch` tells apart questions that share a `command`.

    In the window, it is the situation `title` on a `tab`, and `part` tells apart those with one
    title. With no `button`, it is answered as the user types. Its form `starts_with` some values,
    and has no fields for the `fixed` ones, by which one question can be offered in two ways.

    A question that trains models has `costs`: each one's seconds on so many workers, by label.
    """

    tag: str
    heading: str
    defaults: Settings
    result: Any
    run: Callable[[Settings, Given], Job[Result]]
    cards: Callable[[Result], list[Card]]
    summary: Callable[[Result], Summary]
    needs_table: bool = True
    costs: Callable[[Settings, Dataset, int], dict[str, float]] | None = None
    sample_rows: Callable[[Result], int | None] | None = None
    command: str
    help: str = ""
    switch: str | None = None
    tab: str
    title: str
    part: str = ""
    button: str | None = None
    introduction: str = ""
    starts_with: Mapping[str, Any] = field(default_factory=dict)
    fixed: Mapping[str, Any] = field(default_factory=dict)

    @property
    def initial(self) -> Settings:
        return with_values(self.defaults, {**self.starts_with, **self.fixed})

    def fits(self, settings: object) -> bool:
        return type(settings) is type(self.defaults) and all(
            value_at(settings, path) == value for path, value in self.fixed.items()
        )

    def answer(self, result: Result) -> Answer:
        cards = self.cards(result)
        summary = {"headline": cards[0].title, "sentences": cards[0].sentences}
        sample_rows = self.sample_rows(result) if self.sample_rows else None
        return Answer(tuple(cards), plain(summary | self.summary(result)), sample_rows)


AnyQuestion = Question[Any, Any]


def plain(value: Any) -> Any:
    """JSON's own types, with null for what is undefined."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def all_but_target(dataset: Dataset) -> list[Column]:
    return [c for c in dataset.table.columns if dataset.roles[c.name] is not Role.TARGET]


def metric_setting(quick: bool = False) -> Metric | None:
    return setting(
        "metric",
        None,
        "Judge models by",
        "Accuracy suits classes of similar size. Ranking quality (AUC) is steadier on a small "
        "table, and is not flattered where one class is rare.",
        choices=METRIC_CHOICES,
        unset="What suits my classes",
        quick=quick,
    )
