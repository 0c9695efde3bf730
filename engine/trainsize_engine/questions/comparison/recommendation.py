"""Which model to use, and what score to expect of it."""

from dataclasses import dataclass

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.comparison.evaluation import Evaluation, per_evaluation
from trainsize_engine.questions.comparison.judging import judge_models
from trainsize_engine.questions.comparison.ranking import Outcome, Ranking
from trainsize_engine.questions.comparison.uncertainty import Estimate, estimate
from trainsize_engine.stats.intervals import Side
from trainsize_engine.stats.selection import score_after_picking

# The corrected t errs on the safe side. At this share of its error, simulation finds no bias.
_OF_CORRECTED = 0.75
LEVEL = 0.03  # a model that is further behind than this, and than δ, is not level with the best


@dataclass(frozen=True)
class Recommendation:
    """`expected` allows for the model's having been picked."""

    model: str
    expected: Estimate
    ranking: Ranking | None


def best_first(evaluation: Evaluation) -> list[str]:
    return sorted(evaluation.models, key=lambda n: -np.nan_to_num(round(evaluation.score(n), 12)))


@per_evaluation
def recommend(evaluation: Evaluation) -> Recommendation:
    """The simplest model that none has beaten, among those that are level with the best."""
    ranking, metric = judge_models(evaluation), evaluation.scorer.metric
    if ranking is None:
        best = best_first(evaluation)[0]
        return Recommendation(best, estimate(evaluation, best, metric), None)
    names, scores = list(ranking.scores), np.array([*ranking.scores.values()])
    entries = {e.key: e for e in evaluation.settings.models} if evaluation.settings else {}
    intricacy = np.array([MODELS[entries[n].model].intricacy if entries else 0 for n in names])
    errors, needed = np.zeros((2, len(names), len(names)))
    reach, is_beaten = max(LEVEL, evaluation.inference.within), np.zeros(len(names), bool)
    for pair in ranking.pairs:
        places = [names.index(pair.first), names.index(pair.second)]
        error = 0 if pair.is_identical else min(pair.difference.error, 1)
        errors[places, places[::-1]] = error * (_OF_CORRECTED if evaluation.test_over_train else 1)
        needed[places, places[::-1]] = min(pair.difference.value - pair.interval[0], reach)
        is_beaten[places[1]] |= pair.outcome is Outcome.BETTER

    def simplest(scores: Floats, is_level: Flags) -> Ints:
        return np.asarray(np.where(is_level, intricacy - scores / 10, np.inf).argmin(axis=-1))

    def pick(draws: Floats) -> Ints:
        behind = draws.max(axis=1, keepdims=True) - draws
        return simplest(draws, behind <= needed[draws.argmax(axis=1)])

    is_level = ~is_beaten & (scores >= scores[0] - reach)
    model = names[int(simplest(scores, is_level))]
    own, side = estimate(evaluation, model, metric), evaluation.inference.level.side
    luck = max(ranking.scores[model] - score_after_picking(scores, errors, pick), 0)
    low = own.low if side is Side.UPPER else max(own.low - luck, 0)
    high = own.high if side is Side.LOWER else own.high - luck
    return Recommendation(model, Estimate(own.value - luck, low, high), ranking)
