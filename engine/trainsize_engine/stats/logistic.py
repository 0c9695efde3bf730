"""Plain logistic regression by maximum likelihood, for calibration and for odds ratios."""

from dataclasses import dataclass

import numpy as np
import scipy

from trainsize_engine.core.arrays import Flags, Floats

_MOST_STEPS = 60
_FAINT_RIDGE = 1e-6  # keeps a weight that the rows cannot determine finite, with a vast error
_LEAST_PROBABILITY = 1e-9


@dataclass(frozen=True, eq=False)
class LogisticFit:
    """`design` is (rows, terms). `covariance` is the inverse of the information XᵀWX."""

    design: Floats
    weights: Floats
    covariance: Floats
    residuals: Floats

    def error(self, contrast: Floats) -> float:
        """The standard error of contrast · weights, if the model is right."""
        return float(np.sqrt(contrast @ self.covariance @ contrast))

    def influence(self, contrast: Floats) -> Floats:
        """Each row's influence on contrast · weights: n (y − p) xᵀ(XᵀWX)⁻¹c (Huber, 1967)."""
        return len(self.design) * self.residuals * (self.design @ (self.covariance @ contrast))


def fit_logistic(
    design: Floats, outcome: Flags, offset: Floats | float = 0, ridge: float = _FAINT_RIDGE
) -> LogisticFit:
    """Minimises Σ log-loss(offset + Xw) + ridge · ‖w‖²/2 by Newton's method, halving bad steps."""
    weights, signs = np.zeros(design.shape[1]), np.where(outcome, -1.0, 1.0)

    def at(weights: Floats) -> tuple[float, Floats]:
        """The loss, and each row's probability of the outcome that it did not have."""
        wrong = scipy.special.expit(signs * (design @ weights + offset))
        return ridge * weights @ weights / 2 - np.log1p(1e-15 - wrong).sum(), wrong

    loss, wrong = at(weights)
    for _ in range(_MOST_STEPS):
        information = design.T @ (design * (wrong * (1 - wrong))[:, None])
        covariance = np.linalg.inv(information + ridge * np.eye(len(weights)))
        slope = design.T @ (-signs * wrong) - ridge * weights
        step = covariance @ slope
        if step @ slope < 1e-12:
            break
        while (tried := at(weights + step))[0] > loss + 1e-9 * abs(loss):
            step /= 2
        weights, (loss, wrong) = weights + step, tried
    return LogisticFit(design, weights, covariance, -signs * wrong)


def log_odds(probabilities: Floats) -> Floats:
    """Certainty counts as a billion to one."""
    kept = probabilities.astype(np.float64).clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return np.asarray(np.log(kept / (1 - kept)))
