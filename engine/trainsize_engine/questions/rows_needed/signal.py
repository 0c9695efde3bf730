"""Is there anything to learn? AUC decides, since other scores can be flat or far noisier."""

from dataclasses import dataclass

import numpy as np
import scipy

from trainsize_engine.core.jobs import Job
from trainsize_engine.core.words import round_up
from trainsize_engine.features.problem import Problem
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.stats.association import class_link_p
from trainsize_engine.stats.overlap import MeanEstimate, corrected_mean

USEFUL_AUC = 0.6
_USEFUL_LEAD = 0.06  # what such a model shows over guessing before it is fully trained
_CLEAR_P, _HINT_P = 0.005, 0.05
_SMALL_TABLE = 150  # rows; a larger one can afford to ask for more evidence
_ROWS_PER_COLUMN = 3  # of the rarest class, before the absence of a signal means anything
_COLUMNS_PER_TEXT = 100
# On shuffled classes, the best model's lead has this mean and spread, in Mann-Whitney errors.
_NOISE_MEAN, _NOISE_SPREAD = 0.35, 1.05
_SCORES_WEIGHT, _CORRELATION = 0.5, 0.66


@dataclass(frozen=True)
class Signal:
    """`p` is the chance of so large a lead over guessing where there is nothing to learn.

    `rows_to_tell` would show a useful model, or rule one out.
    """

    p: float
    is_clear: bool
    is_likely: bool
    is_ruled_out: bool
    rows_to_tell: int


def chance_error(class_counts: tuple[int, ...]) -> float:
    """The standard deviation of the AUC of guessing, averaged over K classes of n_k in n rows.

    √(Σ v_k / (K(K − 1))) with v_k = (n + 1) / (12 n_k (n − n_k)), which for two classes is that of
    Mann and Whitney, Annals of Mathematical Statistics 18 (1947).
    """
    counts = np.array(class_counts, float)
    variances = (counts.sum() + 1) / (12 * counts * (counts.sum() - counts))
    return float(np.sqrt(variances.sum() / (len(counts) * (len(counts) - 1))))


def link_p(problem: Problem, has_subjects: bool) -> Job[float | None]:
    """A second look at a small table, which has no rows to spare for testing. Copies count once."""
    examples = problem.examples
    if has_subjects or examples.contents or len(problem) > _SMALL_TABLE * _HINT_P / _CLEAR_P:
        return None
    if problem.groups is not None:
        examples = examples.take(np.unique(problem.groups, return_index=True)[1])
    return (yield from class_link_p(examples.inputs, examples.levels, examples.labels))


def _with_link(p: float, link: float | None) -> float:
    """Stouffer's sum of the two normal scores, which on shuffled classes are correlated."""
    if link is None:
        return p
    by_scores, by_link = scipy.special.ndtri(np.clip([p, link], 1e-12, 0.999))
    spread = np.sqrt(1 + _SCORES_WEIGHT**2 + 2 * _SCORES_WEIGHT * _CORRELATION)
    return float(scipy.special.ndtr((by_link + _SCORES_WEIGHT * by_scores) / spread))


def find_signal(curves: Curves, names: list[str]) -> Signal:
    """Whether any of these models, which have reached one size, beats guessing.

    p = Φ((0.35 − lead / `chance_error`) / 1.05) for the best lead in AUC over 0.5. A study that
    kept no AUC gets the corrected t-test of its own score, times the number of models.
    """
    top, makeup = curves.by_model[names[0]].reach - 1, curves.makeup
    scored = curves.aucs or curves.by_model
    guess = np.full(len(curves.guessing), 0.5) if curves.aucs else curves.guessing
    leads = [scored[name].test[:, : top + 1] - guess[:, None] for name in names]
    leads = [lead[~np.isnan(lead[:, -2:]).any(axis=1)] for lead in leads]
    last = max((lead[:, -1] for lead in leads), key=np.mean)
    lead = corrected_mean(last, curves.test_over_train)
    p = min(1, lead.p_greater() * len(curves.by_model))
    if makeup and curves.aucs:
        tested = min(len(last) * curves.test_rows, curves.sampled_rows) / curves.rows
        error = chance_error(makeup.class_counts) / np.sqrt(tested)
        if len(last) > 1:
            # Rows of one subject, or copies, tell less than their number. The repeats show that.
            error = max(error, lead.error * (0.8 if curves.subjects else 0.55))
        # The last two sizes together are steadier than the last, unless learning has only begun.
        steady = max(max(each[:, -2:].mean() for each in leads), 0.75 * lead.mean)
        p = float(scipy.special.ndtr((_NOISE_MEAN - steady / error) / _NOISE_SPREAD))
        lead = MeanEstimate(lead.mean, 1.25 * error, np.inf)

    is_slight = lead.mean < min(curves.settings.within, 0.01)
    is_clear = p <= _CLEAR_P and not is_slight
    shortage = 0.0
    if makeup:
        columns = makeup.columns + _COLUMNS_PER_TEXT * makeup.contents
        shortage = _ROWS_PER_COLUMN * columns / min(makeup.class_counts)
    shortage *= curves.rows / curves.rows_in_use
    # A score below guessing is bad luck, and no evidence beyond a score at it.
    most = lead.bound(0.975) - min(lead.mean, 0)
    # With no AUC, a flat score may only mean that one class is rare.
    can_show = bool(curves.aucs) or (curves.guess or 0) < 0.55
    is_ruled_out = can_show and shortage <= 1 and most < _USEFUL_LEAD
    growth = max((3 * min(lead.error, 0.3) / _USEFUL_LEAD) ** 2, shortage, 2)
    is_hinted = _with_link(p, curves.link_p) <= _HINT_P * min(1, _SMALL_TABLE / curves.rows)
    return Signal(
        p=p,
        is_clear=is_clear,
        is_likely=(is_hinted and not is_slight) or is_clear,
        is_ruled_out=is_ruled_out and not is_clear,
        rows_to_tell=round_up(growth * curves.rows_in_use),
    )
