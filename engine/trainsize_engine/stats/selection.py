"""The score of a model that was picked for its score."""

from collections.abc import Callable

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, stream

_DRAWS = 4000


def score_after_picking(scores: Floats, errors: Floats, pick: Callable[[Floats], Ints]) -> float:
    """What picking is worth on new rows.

    `scores` is (models,), and `errors` (models, models) has the standard errors of their
    differences. `pick` turns (draws, models) scores into each draw's choice. For noise Z like the
    scores' own, scores + Z and scores − Z are independent, so one can pick and the other judge
    (data fission: Leiner, Duan, Wasserman and Ramdas, 2023).
    """
    centring = np.eye(len(scores)) - 1 / len(scores)
    variances, axes = np.linalg.eigh(-centring @ errors**2 @ centring / 2)
    noise = stream(0).normal(size=(_DRAWS, len(scores))) @ (axes * variances.clip(0) ** 0.5).T
    noise = np.concatenate([noise, -noise])
    return float((scores - noise)[np.arange(len(noise)), pick(scores + noise)].mean())
