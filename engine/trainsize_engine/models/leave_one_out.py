"""Leave-one-out without a fit for each row: the row's part is taken out of the sums instead.

Each function gives the probabilities that a model trained on all other rows would give, and NaN
for a row whose removal changes too much for that to be precise.
"""

from dataclasses import dataclass

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.features.encoding import DENSE_LEVELS, Scaler
from trainsize_engine.features.limits import moves_limits
from trainsize_engine.features.problem import Examples
from trainsize_engine.models.base import Values, softmax
from trainsize_engine.models.bayes import normal_curve
from trainsize_engine.models.neighbours import TIE, neighbour_count


@dataclass(frozen=True, eq=False)
class _Numbers:
    """The scaled numbers, 0 where unknown, and their mean and variance without each asked row."""

    values: Floats
    known: Flags
    mean: Floats
    variance: Floats
    is_unsteady: Flags
    is_mostly_constant: Flags

    @classmethod
    def of(cls, examples: Examples, rows: Ints) -> "_Numbers":
        numbers = examples.inputs[:, examples.levels == 0]
        scale = Scaler(numbers)
        scaled = scale(numbers)[:, scale.varies]
        known, values = ~np.isnan(scaled), np.nan_to_num(scaled)
        count = np.maximum(known.sum(axis=0) - known[rows], 1)
        mean = (values.sum(axis=0) - values[rows]) / count
        variance = (np.square(values).sum(axis=0) - values[rows] ** 2) / count - mean**2
        is_alone = np.bincount(examples.labels)[examples.labels[rows]] == 1
        is_unsteady = (
            is_alone | (variance < 0.5).any(axis=1) | moves_limits(numbers[:, scale.varies], rows)
        )
        is_mostly_constant = scale.limits.is_mostly_constant[scale.varies]
        return cls(values, known, mean, np.maximum(variance, 0.5), is_unsteady, is_mostly_constant)


def naive_bayes_without_one(examples: Examples, values: Values, rows: Ints) -> Floats:
    numbers, members = _Numbers.of(examples, rows), np.eye(examples.classes)[examples.labels]
    own, x = members[rows], numbers.values[rows, None] - numbers.mean[:, None]
    count, total, squares = (
        members.T @ power - own[:, :, None] * power[rows, None]
        for power in (numbers.known.astype(float), numbers.values, numbers.values**2)
    )
    shift, unit = numbers.mean[:, None], numbers.variance[:, None]
    squares = (squares - 2 * shift * total + count * shift**2) / unit
    mean, variance = normal_curve(count, (total - count * shift) / np.sqrt(unit), squares)
    variance[..., numbers.is_mostly_constant] = 1
    terms = np.log(variance) + (x / np.sqrt(unit) - mean) ** 2 / variance
    sizes = members.sum(axis=0) - own
    scores = np.log(np.maximum(sizes, 1e-300)) - 0.5 * (terms * numbers.known[rows, None]).sum(2)
    for codes in examples.inputs[:, examples.levels > 0].astype(np.intp).T:
        pairs = codes * examples.classes + examples.labels
        table = np.bincount(pairs, minlength=(codes.max() + 1) * examples.classes)
        table = table.reshape(-1, examples.classes)
        counts, smoothing = table[codes[rows]] - own, values["smoothing"]
        shares = (counts + smoothing) / (sizes + smoothing * table.any(axis=1).sum())
        scores += np.log(shares) * counts.any(axis=1, keepdims=True)
    return np.where(numbers.is_unsteady[:, None], np.nan, softmax(scores) * (sizes > 0))


def neighbours_without_one(examples: Examples, values: Values, rows: Ints) -> Floats:
    numbers = _Numbers.of(examples, rows)
    weight, mean, gaps = 1 / numbers.variance, numbers.mean, ~numbers.known
    x = np.where(gaps[rows], mean, numbers.values[rows])
    # Squared distances less a constant of the asked row. Gaps take the mean, and have a flag.
    asked = np.hstack([-2 * weight * x, weight, weight * mean * (mean - 2 * x)])
    distances = asked @ np.hstack([numbers.values, numbers.values**2, gaps]).T
    flags = np.isnan(examples.inputs)
    flags = flags[:, flags.any(axis=0)]
    distances += (1.0 - 2 * flags[rows]) @ flags.T
    for codes in examples.inputs[:, examples.levels > 0].T:
        distances += 2 * (codes[rows, None] != codes)
    distances[np.arange(len(rows)), rows] = np.inf
    last = neighbour_count(values["neighbours"], len(examples.labels) - 1) - 1
    voting = distances <= np.partition(distances, last, axis=1)[:, last, None] + TIE
    votes = voting @ np.eye(examples.classes)[examples.labels]
    is_unsteady = numbers.is_unsteady | (examples.levels.max() > DENSE_LEVELS)
    return np.where(is_unsteady[:, None], np.nan, votes / votes.sum(axis=1, keepdims=True))
