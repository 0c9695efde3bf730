"""What more rows would buy, by a forecast of the best model's curve."""

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.questions.forecast import Forecast, can_forecast, forecast
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.verdict import judge
from trainsize_engine.stats.curves import size_reaching


@stored("model forecast", eq=False)
class Outlook:
    """The forecast for the best model."""

    model: str
    forecast: Forecast


def outlook_of(curves: Curves) -> Outlook | None:
    """None where no model clearly beats guessing, or the curve is too short."""
    answer = judge(curves)
    if answer is None or not answer.has_signal or curves.obstacle or answer.verdict == "no-signal":
        return None
    curve = curves.by_model[answer.best_model]
    sizes, train = curves.sizes[: curve.reach], curve.train[:, : curve.reach]
    if not can_forecast(sizes):
        return None
    training = np.nanmean(train, axis=0) if np.isfinite(train).any(axis=0).all() else None
    return Outlook(
        answer.best_model, forecast(sizes, curve.mean(), curve.spread(), training, curves.metric)
    )


def rows_for(scores: Floats | None, sizes: Ints, wanted: float) -> int | None:
    """Where a line of a forecast first reaches a score, if it does."""
    if scores is None:
        return None
    rows = float(size_reaching(np.maximum.accumulate(scores), sizes, np.array(wanted)))
    return min(words.round_up(rows), int(sizes[-1])) if np.isfinite(rows) else None
