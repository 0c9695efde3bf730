"""One number and its range, for a table of any size.

The number is the least size within δ of the best model's score at the horizon of 10,000 rows, or at
the table's own size if that is larger. A small table's is projected; a large table's is measured.
"""

from dataclasses import dataclass

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.core.words import round_up
from trainsize_engine.questions.rows_needed.content_projection import (
    SIZE_DOUBT,
    learns_from_contents,
)
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.outlook import Outlook, outlook_of
from trainsize_engine.questions.rows_needed.projection import (
    HORIZON,
    LIKELY,
    SIZES,
    best_curve,
    measured_share,
    true_gains,
)
from trainsize_engine.questions.rows_needed.verdict import Answer, Verdict, judge
from trainsize_engine.stats.curves import score_at, size_reaching, smooth

_MOST_LEFT = 1.5  # in δ: for "enough", even the high end of what more rows gain is below this
_FLAT_FROM, _MOST_FOR_FLAT = 400, 0.75  # training rows below which flatness is noise; a weight


@dataclass(frozen=True)
class Need:
    """`likely` is an 80% range. With `at_least`, scores are still rising where `rows` is judged."""

    rows: int
    likely: tuple[int, int]
    at_least: bool


@dataclass(frozen=True, eq=False)
class Advice:
    """There is a `need` and an `outlook` only where there is a sign of something to learn."""

    verdict: Verdict
    measured: Answer
    need: Need | None = None
    outlook: Outlook | None = None
    look_again: int | None = None

    @property
    def is_projected(self) -> bool:
        return self.measured.largest < HORIZON

    @property
    def is_measured(self) -> bool:
        """Whether the curves are long enough for each model's own need to be read off them."""
        return self.verdict is Verdict.ENOUGH or measured_share(self.measured.largest) > 0


def advise(curves: Curves) -> Advice | None:
    """None before any model has a whole repeat."""
    answer = judge(curves)
    if answer is None:
        return None
    signal, held = answer.signal, curves.rows_in_use
    if answer.verdict is Verdict.NO_SIGNAL:
        return Advice(answer.verdict, answer)
    if not signal.is_likely:
        return Advice(Verdict.CANNOT_TELL, answer, look_again=signal.rows_to_tell)
    if not curves.spans_a_doubling:
        return Advice(Verdict.CANNOT_TELL, answer)
    outlook = outlook_of(curves, answer)
    if answer.largest >= HORIZON:
        need = Need(answer.rows, answer.likely, at_least=answer.verdict is Verdict.MORE_HELPS)
        return Advice(answer.verdict, answer, need, outlook)

    within, losses = curves.settings.within, smooth(-_shortfalls(curves, answer))
    projected = size_reaching(losses, SIZES, np.full(len(LIKELY), -within))
    if learns_from_contents(curves):
        projected[0] = min(projected[0], projected[1] / SIZE_DOUBT)
        projected[2] = max(projected[2], min(projected[1] * SIZE_DOUBT, HORIZON))
    need = _blended(projected, answer)
    if not answer.is_sound:
        verdict = Verdict.CANNOT_TELL
    elif need.rows > held or need.at_least:
        verdict = Verdict.MORE_HELPS
    elif -score_at(losses[-1], SIZES, held) < _MOST_LEFT * within:
        return Advice(Verdict.ENOUGH, answer, need, outlook)
    else:
        verdict = Verdict.CANNOT_TELL
    # Soon enough to stop early, and late enough to know more than today.
    step = max(min(need.rows, max(need.likely[0], 2 * held)), 1.5 * held)
    return Advice(verdict, answer, need, outlook, round_up(step))


def own_answer(curves: Curves, advice: Advice | None, model: str) -> Answer | None:
    is_told = advice is not None and advice.is_measured and model not in curves.failures
    return judge(curves, model) if is_told else None


def _shortfalls(curves: Curves, answer: Answer) -> Floats:
    """Shape (3, `SIZES`): what each size loses against the horizon. No score can pass 1."""
    sizes = curves.sizes[: curves.reach]
    room = 1 - np.interp(np.log(SIZES), np.log(sizes), best_curve(curves), left=0)
    doubt = np.array([[0], [0.5], [1.28]]) * np.clip(answer.today.error, 1 / curves.rows, 1)
    return np.asarray(np.minimum(true_gains(curves, SIZES, np.array(HORIZON)), room + doubt))


def _blended(projected: Floats, answer: Answer) -> Need:
    """Weighted geometric means of the projected low, middle and high sizes and the measured ones.

    The measured ones weigh more as the table nears the horizon, and for each doubling over which
    the curves have been flat. Flat curves may yet rise, so they move the range less.
    """
    # Sizes are skewed, so this middle is within a given factor more often than the median is.
    projected[1] = projected.prod() ** (1 / len(projected))
    # To come near the score at the horizon takes no fewer rows than to come near today's.
    projected[1] = max(projected[1], answer.rows)
    flat = np.clip((np.log2(answer.largest / answer.rows) - 1) / 3, 0, _MOST_FOR_FLAT)
    flat *= np.clip(np.log2(answer.largest / _FLAT_FROM) / 2, 0, 1)
    kept = (1 - measured_share(answer.largest)) * (1 - flat * np.array([0.7, 1, 0.7]))
    measured = np.array([answer.likely[0], answer.rows, answer.likely[1]])
    low, rows, high = map(round_up, (projected**kept * measured ** (1 - kept)).tolist())
    return Need(rows, (min(low, rows), max(high, rows)), at_least=rows > HORIZON / 2)
