"""A simulated user, who collects rows as advised until told that they are enough."""

from collections.abc import Sequence

import pandas as pd

from pilots.checking import using
from pilots.populations import as_dataset, shuffled
from pilots.samples import Sample
from trainsize_engine.core.arrays import stream
from trainsize_engine.core.jobs import finish
from trainsize_engine.execution.local import LocalWorkers
from trainsize_engine.execution.workers import Workers
from trainsize_engine.questions.rows_needed.advice import advise
from trainsize_engine.questions.rows_needed.measuring import measure_curves
from trainsize_engine.questions.rows_needed.projection import HORIZON, Fitted
from trainsize_engine.questions.rows_needed.settings import CurveSettings
from trainsize_engine.stats.measures import Metric

FIRST_ROWS = 125


def follow(sample: Sample, workers: Workers) -> dict[str, object]:
    """The user also stops on holding a number that is "at least" needed, or at the horizon."""
    frame, truth = shuffled(sample.task.load(), stream(1)), sample.truth(Metric.AUC)
    rows, rounds, settings = FIRST_ROWS, 0, CurveSettings(metric=Metric.AUC)
    while True:
        advice = advise(finish(measure_curves(as_dataset(frame.head(rows)), settings, workers)))
        assert advice is not None
        rounds += 1
        is_met = advice.need and advice.need.at_least and advice.need.rows <= rows
        if advice.look_again is None or is_met or rows == HORIZON:
            break
        rows = min(advice.look_again, HORIZON)
    return {
        "task": sample.task.name,
        "verdict": str(advice.verdict),
        "rounds": rounds,
        "rows": rows,
        "needed": round(truth.needed(0.01)),
        "over": rows / truth.needed(0.01),
        "points lost": 100 * float(truth.scores[-1] - truth.at(rows)),
    }


def report_following(samples: Sequence[Sample], unseen: dict[str, Fitted]) -> str:
    """On the first task of each real family that reaches the horizon."""
    firsts = {
        sample.task.family: sample
        for sample in reversed(samples)
        if sample.population["sizes"][-1] == HORIZON and not sample.task.family.startswith("made")
    }
    found = []
    with LocalWorkers() as workers:
        for family, sample in firsts.items():
            with using(unseen[family]):
                found.append(follow(sample, workers))
            print(*found[-1].values(), flush=True)
    return pd.DataFrame(found).describe().round(2).to_string()
