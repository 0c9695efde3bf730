"""Choose the score of a learning curve."""

from contextlib import closing

import numpy as np

from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.execution.workers import Failure, Shared, Workers
from trainsize_engine.features.problem import Problem
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.rows_needed.settings import CurveSettings
from trainsize_engine.questions.rows_needed.trial import ROUND, Trial, run_trial
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.scores import MOST_RANKED_CLASSES

_SATURATED, _PROBED_ROWS = 0.95, 2000


def choose_metric(
    problem: Problem, settings: CurveSettings, workers: Workers, shared: Shared
) -> Job[Metric]:
    """AUC, which is the steadiest, unless it nears 1 while errors still abound.

    It does so with many classes, and often with texts and pictures, which a few fits show.
    """
    usual = problem.scorer(None)
    if len(usual.scored) > MOST_RANKED_CLASSES:
        return usual.metric
    rows, by_auc, aucs = min(len(problem), _PROBED_ROWS), problem.scorer(Metric.AUC), []
    readers = [name for name, model in MODELS.items() if model.needs and name in settings.models]
    trials = [
        Trial(model, repeat, rows - rows // ROUND, rows // ROUND, by_auc, settings.seed)
        for model in readers[-1:]
        for repeat in range(ROUND)
    ]
    with closing(workers.run(run_trial, shared, trials)) as arrivals:
        for finished in arrivals:
            aucs += [own.test for _, own in finished if not isinstance(own, Failure)]
            yield Update(0, "Choosing the score")
    known = [auc for auc in sorted(aucs) if not np.isnan(auc)]
    if not known or np.mean(known) < _SATURATED:
        return Metric.AUC
    return Metric.BALANCED_ACCURACY if usual.metric is Metric.AUC else usual.metric
