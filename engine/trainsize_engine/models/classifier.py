"""What every trained model is: an object with scikit-learn's `fit` and `predict_proba`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.features.encoding import UNCHANGED, Features

Values = Mapping[str, float]


@dataclass(eq=False, kw_only=True)
class Classifier(ABC):
    """`levels` and `classes` are those of `Examples`, and `values` has every parameter.

    A fit takes a copy of `features`, the step from inputs to what the model sees.
    What is learnt lies in attributes that end in an underscore. `_fit` and `_predict` know only
    the classes that training has, which are at least two, numbered from 0.
    """

    levels: Ints
    classes: int
    values: Values
    seed: int = 0
    features: ClassVar[Features] = Features()

    def fit(self, inputs: Floats, labels: Ints) -> Self:
        """`inputs` has shape (rows, columns), and `labels` (rows,)."""
        self.classes_, self.converged_ = np.arange(self.classes), True
        self.present_ = np.flatnonzero(np.bincount(labels))
        self.features_ = deepcopy(self.features).fit(inputs, self.levels)
        if len(self.present_) > 1:
            self._fit(inputs, self.present_.searchsorted(labels))
        return self

    def predict_proba(self, inputs: Floats) -> Floats:
        """Shape (rows, classes). A class that training lacks has probability 0."""
        probabilities = np.zeros((len(inputs), self.classes))
        probabilities[:, self.present_] = self._predict(inputs) if len(self.present_) > 1 else 1
        return probabilities

    @abstractmethod
    def _fit(self, inputs: Floats, labels: Ints) -> None: ...

    @abstractmethod
    def _predict(self, inputs: Floats) -> Floats: ...


class Majority(Classifier):
    """Certain of the largest class. Proportions differ between folds, and would rank the rows."""

    features = UNCHANGED

    def _fit(self, inputs: Floats, labels: Ints) -> None:
        self.answer_ = np.eye(len(self.present_))[np.bincount(labels).argmax()]

    def _predict(self, inputs: Floats) -> Floats:
        return np.tile(self.answer_, (len(inputs), 1))


def softmax(scores: Floats) -> Floats:
    """p_c = exp(s_c) / Σ exp(s), along the last axis."""
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
