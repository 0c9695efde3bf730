"""The probability from which a row is called positive, picked from held-out scores."""

import math

import numpy as np
import scipy

from trainsize_engine.core.arrays import Flags, Floats
from trainsize_engine.stats.logistic import fit_logistic, log_odds

ASSURANCE = 0.8
_TRUST = 10  # the precision of the belief that probabilities need no recalibration


def for_sensitivity(own_scores: Floats, wanted: float) -> float:
    """The highest of m positive rows' scores at which new rows probably reach the sensitivity s.

    The k-th lowest does so with the chance P(Binomial(m, 1 − s) ≥ k), which must be `ASSURANCE`
    (Wilks, 1941). With too few rows for that, it is the lowest.
    """
    count = len(own_scores)
    chances = scipy.special.bdtrc(np.arange(count), count, 1 - wanted)
    rank = max(int(np.count_nonzero(chances >= ASSURANCE)), 1)
    return _rounded_down(float(np.sort(own_scores)[rank - 1])) if count else 0


def for_costs(scores: Floats, is_own: Flags, false_alarm: float, miss: float) -> float:
    """The score at which the true odds are false_alarm / miss, and both errors cost the same.

    The true odds come from a logistic recalibration, drawn toward the scores as they are.
    """
    stated = log_odds(scores)
    design = np.column_stack([np.ones(len(stated)), stated])
    shift, tilt = fit_logistic(design, is_own, stated, _TRUST).weights
    if tilt < -0.98:  # the scores tell nothing, and only the prevalence could be recalibrated
        shift = tilt = 0
    wanted = (math.log(false_alarm / miss) - shift) / (1 + tilt)
    return _rounded_down(float(scipy.special.expit(wanted)))


def _rounded_down(threshold: float) -> float:
    """To three digits of its distance from 0 or 1, so that the one reported is the one used."""
    distance = min(threshold, 1 - threshold)
    if distance < 1e-12:
        return threshold
    places = 2 - math.floor(math.log10(distance))
    return round(math.floor(threshold * 10.0**places) / 10.0**places, places)
