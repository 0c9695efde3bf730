"""Read off the learning curves what they show within the rows at hand."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, stream
from trainsize_engine.core.words import round_up
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.signal import Signal, find_signal
from trainsize_engine.stats.curves import score_at, size_reaching, smooth
from trainsize_engine.stats.overlap import MeanEstimate, corrected_mean, inflation

_DRAWS = 400
_LIKELY = (0.1, 0.9)
_FEWEST_REPEATS = 2


class Verdict(StrEnum):
    ENOUGH = "enough"
    MORE_HELPS = "more-helps"
    CANNOT_TELL = "cannot-tell"
    NO_SIGNAL = "no-signal"


@dataclass(frozen=True)
class Answer:
    """What a set of models says.

    `today` is the best score at the `largest` size, and `gain` what the last doubling added.
    `rows` is the least size within δ of it, reached by `model` with `score`. `wobble` is how far
    new repeats could still move the loss at that size. Curves that are not `is_sound` bear no
    firm verdict, whatever their slope.
    """

    verdict: Verdict
    largest: int
    best_model: str
    today: MeanEstimate
    gain: MeanEstimate
    signal: Signal
    is_sound: bool
    model: str
    rows: int
    likely: tuple[int, int]
    score: float
    wobble: float
    repeats: int

    @property
    def best_score(self) -> float:
        return self.today.mean

    @property
    def interval(self) -> tuple[float, float]:
        """95% for today's score, by the corrected t of Nadeau and Bengio."""
        return max(self.today.bound(0.025), 0), min(self.today.bound(0.975), 1)


def judge(curves: Curves, only: str | None = None) -> Answer | None:
    """The answer of the contenders, or of one model. None before any has a whole repeat.

    With S_m the isotonic fit to model m's mean scores, the size is the least n at which
    max_m S_m(n) ≥ max_m S_m(largest) − δ + min(e, δ/4). The error e of the loss there is that of
    Nadeau and Bengio, "Inference for the Generalization Error", Machine Learning 52 (2003).
    """
    reach = curves.reach if only is None else curves.by_model[only].reach
    names = [only] if only else [n for n in curves.contenders if curves.by_model[n].reach == reach]
    if not reach or not names:
        return None
    repeats = np.flatnonzero(~np.isnan(curves.guessing))
    for name in names:
        repeats = np.intersect1d(repeats, curves.by_model[name].whole_repeats(reach))
    if not len(repeats):
        return None
    sizes, within, overlap = curves.sizes[:reach], curves.settings.within, curves.test_over_train
    scores = np.array([curves.by_model[name].test[repeats, :reach] for name in names])
    smoothed = smooth(scores.mean(axis=1))
    best = int(smoothed[:, -1].argmax())
    top = scores[best, :, -1]

    def loss_at(rows: float) -> tuple[int, float, Floats]:
        """The best model at a size, its smoothed loss, and each repeat's loss."""
        reached = score_at(smoothed, sizes, rows)
        model = int(reached.argmax())
        loss = float(smoothed[best, -1] - reached[model])
        return model, loss, top - score_at(scores[model], sizes, rows)

    _, last_gain, gains = loss_at(sizes[-1] / 2)
    noise = corrected_mean(gains, overlap)
    gain = MeanEstimate(last_gain, noise.error, noise.df)
    today = replace(corrected_mean(top, overlap), mean=float(smoothed[best, -1]))
    signal = find_signal(curves, names)

    # A size whose measured loss is exactly δ would really lose more half of the time.
    at_the_edge = loss_at(float(_least_size(smoothed, sizes, within)))[2]
    allowed = within - min(corrected_mean(at_the_edge, overlap).error, within / 4)
    rows = min(round_up(float(_least_size(smoothed, sizes, allowed))), int(sizes[-1]))
    model, loss, losses = loss_at(rows)
    low, high = np.quantile(_least_size(_plausible(scores, overlap), sizes, allowed), _LIKELY)
    likely = min(round_up(low), rows), max(min(round_up(high), int(sizes[-1])), rows)

    can_judge = not curves.obstacle and len(repeats) >= _FEWEST_REPEATS
    is_sound = can_judge and signal.is_clear and curves.spans_a_doubling
    verdict = _by_gain(gain, within) if is_sound else Verdict.CANNOT_TELL
    return Answer(
        verdict=Verdict.NO_SIGNAL if can_judge and signal.is_ruled_out else verdict,
        largest=int(sizes[-1]),
        best_model=names[best],
        today=today,
        gain=gain,
        signal=signal,
        is_sound=is_sound,
        model=names[model],
        rows=rows,
        likely=likely,
        score=today.mean - loss,
        wobble=corrected_mean(losses if last_gain < within else gains, 0).error,
        repeats=len(repeats),
    )


def _by_gain(gain: MeanEstimate, within: float) -> Verdict:
    """A gain must stand clear of nothing, and its absence clear of twice δ."""
    if gain.mean >= within:
        return Verdict.MORE_HELPS if gain.bound(0.2) > 0 else Verdict.CANNOT_TELL
    return Verdict.ENOUGH if gain.bound(0.8) < 2 * within else Verdict.CANNOT_TELL


def _least_size(smoothed: Floats, sizes: Ints, within: float) -> Floats:
    """The least size at which some model (the last axis but one) is within δ of the best."""
    wanted = smoothed[..., -1].max(axis=-1, keepdims=True) - within
    least: Floats = size_reaching(smoothed, sizes, wanted).min(axis=-1)
    return least


def _plausible(scores: Floats, test_over_train: float) -> Floats:
    """Smoothed mean curves as another table of this size might give them.

    From (models, repeats, sizes) to (draws, models, sizes). A draw is the mean plus Σ_r w_r times
    repeat r's deviation, with normal w scaled to the corrected variance: a multiplier bootstrap.
    """
    repeats = scores.shape[1]
    mean = scores.mean(axis=1)
    weights = stream(0).standard_normal((_DRAWS, repeats))
    weights *= inflation(repeats, test_over_train) / np.sqrt(max(repeats - 1, 1))
    return smooth(mean + np.einsum("dr,mrs->dms", weights, scores - mean[:, None]))
