"""What every model is."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.errors import require
from trainsize_engine.features.encoding import DENSE_LEVELS
from trainsize_engine.features.problem import Examples

Values = Mapping[str, float]
Predict = Callable[[Floats], Floats]
# Gets at least two classes, all present, and returns a probability for each.
Fit = Callable[[Examples, Values, int], Predict]


@dataclass(frozen=True)
class Parameter:
    """`grid` holds the values that a search tries by default."""

    name: str
    label: str
    default: float
    low: float
    high: float
    grid: tuple[float, ...] = ()

    def check(self, value: float) -> None:
        whole = isinstance(self.default, int)
        require(
            self.low <= value <= self.high and not (whole and value % 1),
            f"{self.label} must be a {'whole ' * whole}number from {self.low:g} to {self.high:,g}.",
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

    @classmethod
    def of(cls, levels: Ints, classes: int, train: int, test: int) -> "Work":
        width = int(np.clip(levels - 1, 1, DENSE_LEVELS).sum())
        return cls(max(train, 1), test, len(levels), width, classes)

    @property
    def outputs(self) -> int:
        return 1 if self.classes == 2 else self.classes


@dataclass(frozen=True)
class TrainedModel:
    predict: Predict
    converged: bool

    def __call__(self, inputs: Floats) -> Floats:
        return self.predict(inputs)


@dataclass(frozen=True)
class Model:
    """`seconds` estimates one fit on one core. Plans use it instead of a clock, so they repeat."""

    name: str
    label: str
    colour: str
    method: str
    fit: Fit
    seconds: Callable[[Work], float]
    parameters: tuple[Parameter, ...] = ()
    gives_probabilities: bool = True
    without_one: Callable[[Examples, Values, Ints], Floats] | None = None

    @property
    def defaults(self) -> dict[str, float]:
        return {parameter.name: parameter.default for parameter in self.parameters}

    def train(
        self, examples: Examples, values: Values | None = None, seed: int = 0
    ) -> TrainedModel:
        """Fit, and give probabilities for all classes, even those that training lacks."""
        present, labels = np.unique(examples.labels, return_inverse=True)
        predict, converged = None, True
        if len(present) > 1:
            settings = self.defaults | dict(values or {})
            seen = Examples(examples.inputs, labels, examples.levels, len(present))
            with warnings.catch_warnings(record=True, action="always") as caught:
                predict = self.fit(seen, settings, seed)
            converged = all(each.category.__name__ != "ConvergenceWarning" for each in caught)

        def probabilities(inputs: Floats) -> Floats:
            result = np.zeros((len(inputs), examples.classes))
            result[:, present] = 1 if predict is None else predict(inputs)
            return result

        return TrainedModel(probabilities, converged)


def fit_majority(train: Examples, values: Values, seed: int) -> Predict:
    # Not the class shares: they differ between folds, which would rank the pooled rows.
    answer = np.eye(train.classes)[np.bincount(train.labels).argmax()]
    return lambda inputs: np.tile(answer, (len(inputs), 1))


def stratified_sample(labels: Ints, size: int, rng: np.random.Generator) -> Ints:
    """At most `size` distinct places in `labels`, in which each class has its proportion."""
    if size >= len(labels):
        return np.arange(len(labels))
    edges = ((np.arange(size + 1) + rng.random()) * len(labels) / size).astype(np.intp)
    by_class = np.argsort(labels.astype(np.int16), kind="stable")
    return by_class.take(rng.integers(edges[:-1], edges[1:]), mode="wrap")


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares
