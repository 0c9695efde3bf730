"""How a model is described: its names, its parameters and its cost."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from trainsize_engine.core.arrays import Ints
from trainsize_engine.core.errors import require
from trainsize_engine.features.encoding import DENSE_LEVELS
from trainsize_engine.features.problem import Examples
from trainsize_engine.models.classifier import Classifier, Values


@dataclass(frozen=True)
class Parameter:
    """`grid` holds the values that a search tries by default. A default of 0 is set by the data."""

    name: str
    label: str
    default: float
    low: float
    high: float
    grid: tuple[float, ...] = ()
    meaning: str = ""

    def check(self, value: float) -> None:
        whole = isinstance(self.default, int)
        kind = "a whole number" if whole else "a number"
        require(
            self.low <= value <= self.high and not (whole and value % 1),
            f"{self.label} must be {kind} from {self.low:g} to {self.high:,g}.",
            self.name,
        )


@dataclass(frozen=True)
class Work:
    """The size of one fit. `width` counts one-hot columns."""

    train: int
    test: int
    columns: int
    width: int
    classes: int
    contents: int = 0

    @classmethod
    def of(cls, levels: Ints, classes: int, train: int, test: int) -> "Work":
        width = int(np.clip(levels - 1, 1, DENSE_LEVELS).sum())
        contents = int(np.count_nonzero(levels < 0))
        summaries = contents * (100 if contents == len(levels) else 30)
        return cls(
            max(train, 1), test, len(levels) + summaries, width + summaries, classes, contents
        )

    @property
    def outputs(self) -> int:
        return 1 if self.classes == 2 else self.classes


@dataclass(frozen=True)
class Model:
    """`seconds` estimates one fit on one core. Plans use it instead of a clock, so they repeat.

    `sources` has the keys of the publications to cite. `intricacy` orders the models from the
    easiest to read and to publish.
    """

    name: str
    label: str
    colour: str
    method: str
    kind: type[Classifier]
    seconds: Callable[[Work], float]
    intricacy: int
    parameters: tuple[Parameter, ...] = ()
    gives_probabilities: bool = True
    sources: tuple[str, ...] = ()
    needs: Literal["text", "embeddings"] | None = None

    @property
    def defaults(self) -> dict[str, float]:
        return {parameter.name: parameter.default for parameter in self.parameters}

    def train(self, examples: Examples, values: Values | None = None, seed: int = 0) -> Classifier:
        values = self.defaults | dict(values or {})
        new = self.kind(
            levels=examples.levels,
            classes=examples.classes,
            contents=examples.contents,
            values=values,
            seed=seed,
        )
        return new.fit(examples.inputs, examples.labels)
