"""The predictions of some models for rows that they did not learn from."""

from collections.abc import Callable
from dataclasses import field, replace
from functools import cache, cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.dataset import Doubt
from trainsize_engine.models.cutoff import Cutoff
from trainsize_engine.models.kept import Kept
from trainsize_engine.models.training import called_from
from trainsize_engine.questions.comparison.cases import Cases
from trainsize_engine.questions.comparison.effects import Effect
from trainsize_engine.questions.comparison.equation import Equation
from trainsize_engine.questions.comparison.importance import Importance
from trainsize_engine.questions.comparison.review import Review
from trainsize_engine.questions.comparison.settings import ComparisonSettings, Design, Inference
from trainsize_engine.questions.comparison.splits import SplitPlan
from trainsize_engine.questions.comparison.subgroups import Subgroups
from trainsize_engine.stats.influence import Measured, Predictions
from trainsize_engine.stats.measures import MEASURES, Metric
from trainsize_engine.stats.scores import Scorer

P = ParamSpec("P")
T = TypeVar("T")


@stored(
    "probabilities ranks calibrated training grid grid_scores unconverged called thresholds",
    eq=False,
)
class Predicted:
    """One model's class probabilities, (predictions, classes).

    `ranks` is false where only classes were given, and `calibrated` where the values order the
    rows but are no probabilities. `training`, `grid_scores` and `thresholds` have a row for each
    split. `called` has the predicted classes, unless they are the likeliest ones.
    """

    probabilities: Floats
    ranks: bool = True
    calibrated: bool = True
    training: Floats | None = None
    grid: tuple[dict[str, float], ...] = ()
    grid_scores: Floats | None = None
    unconverged: tuple[int, ...] = ()  # the splits whose fit stopped short
    called: Ints | None = None
    thresholds: Floats | None = None


@stored("topic columns metric usual other")
class OtherScore:
    """A model's score as things stand, and if an open doubt were answered in the other way.

    For the `topic` “with” or “without” the `columns` are put in or left out. For “later” the
    latest rows by that column are tested.
    """

    topic: str
    columns: tuple[str, ...]
    metric: Metric
    usual: float
    other: float


@stored("model threshold as_percent")
class View:
    """Which confusion matrix is shown, and how. It does not bear on the verdict.

    Only studies saved by TrainSize 0.1 and 0.2 have a `threshold` here.
    """

    model: str | None = None
    threshold: float | None = None
    as_percent: bool = False


@stored(
    "inference classes scorer truth rows models splits units has_subjects plan test_over_train",
    "test_file failures notes complete view settings doubts other_scores",
    "cutoff subgroups cases kept importance effects equation pending target embedded_by review",
    "trained_until",
    eq=False,
)
class Evaluation:
    """`truth`, `rows`, `splits` and `groups` have an entry for each prediction.

    `rows` points into the table, or into the test file with the checksum `test_file`. Where
    only right and wrong were counted there are no `classes`, and where the models were trained
    elsewhere no `settings`. It is `complete` once all predictions are in; the slower findings
    may then still be `pending`.
    """

    inference: Inference
    classes: tuple[str, ...]
    scorer: Scorer
    truth: Ints
    rows: Ints | None
    models: dict[str, Predicted]
    splits: Ints | None = None
    groups: Ints | None = None
    has_subjects: bool = False
    plan: SplitPlan | None = None
    test_over_train: float = 0.0
    test_file: str | None = None
    failures: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    complete: bool = True
    view: View = field(default_factory=View)
    settings: ComparisonSettings | None = None
    doubts: tuple[Doubt, ...] = ()  # about how given predictions were read
    other_scores: tuple[OtherScore, ...] = ()
    cutoff: Cutoff = field(default_factory=Cutoff)
    subgroups: Subgroups | None = None
    cases: Cases | None = None
    kept: Kept | None = None
    importance: Importance | None = None
    effects: tuple[Effect, ...] = ()
    equation: Equation | None = None
    pending: bool = False
    target: str = ""
    embedded_by: dict[str, str] = field(default_factory=dict)
    review: Review | None = None
    trained_until: str = ""  # the last date that was learnt from, and its column

    @property
    def is_settled(self) -> bool:
        return self.complete and not self.pending

    def is_trained_like(self, other: "Evaluation") -> bool:
        """Whether, on one data set, a model of both makes the same predictions in both."""
        ours, theirs = (
            each.settings and (each.settings.splitting, each.settings.preparation, each.cutoff)
            for each in (self, other)
        )
        return ours == theirs and self.test_file == other.test_file

    @property
    def design(self) -> Design:
        return self.plan.design if self.plan else Design.ONE_SET

    @cached_property
    def tested_rows(self) -> int:
        """Rows, not predictions: repeats test a row again without making it two."""
        return (
            len(self.truth) if self.rows is None else int(np.count_nonzero(np.bincount(self.rows)))
        )

    @property
    def rows_per_subject(self) -> float | None:
        if self.groups is None or not self.has_subjects:
            return None
        return self.tested_rows / len(np.unique(self.groups))

    def measured(self, model: str, measure: str) -> Measured:
        """Cards ask for the same scores many times, so their values and influences are kept."""
        if (model, measure) not in self.worked_out:
            found = MEASURES[measure].of(self.predictions[model])
            if measure not in list(Metric):
                return found
            self.worked_out[model, measure] = replace(found, influence=cache(found.influence))
        known: Measured = self.worked_out[model, measure]
        return known

    def score(self, model: str) -> float:
        return self.measured(model, self.scorer.metric).value

    def predicted(self, model: str, threshold: float | None = None) -> Ints:
        own, positive = self.predictions[model], self.scorer.positive
        if threshold is None or len(self.classes) != 2:
            return own.predicted
        return called_from(own.probabilities, positive, threshold)

    def threshold(self, model: str) -> float | None:
        """That of the model trained on all rows, or else the splits' median."""
        own = self.models[model]
        if len(self.classes) != 2 or not own.ranks:
            return None
        if self.kept and model in self.kept.models and own.thresholds is not None:
            return self.kept.models[model].threshold
        return 0.5 if own.thresholds is None else float(np.median(own.thresholds))

    def among(self, chosen: Flags) -> "Evaluation":
        """Some of the predictions, to be measured on their own."""

        def part(values: Ints | None) -> Ints | None:
            return None if values is None else values[chosen]

        models = {
            name: replace(own, probabilities=own.probabilities[chosen], called=part(own.called))
            for name, own in self.models.items()
        }
        return replace(
            self,
            truth=self.truth[chosen],
            rows=part(self.rows),
            splits=part(self.splits),
            groups=part(self.groups),
            models=models,
            subgroups=None,
        )

    @cached_property
    def predictions(self) -> dict[str, Predictions]:
        return {
            name: self.scorer.predictions(self.truth, model.probabilities, model.called)
            for name, model in self.models.items()
        }

    @cached_property
    def worked_out(self) -> dict[object, Any]:
        return {}


def per_evaluation(
    work: Callable[Concatenate[Evaluation, P], T],
) -> Callable[Concatenate[Evaluation, P], T]:
    """The cards and the JSON ask for the same things, so each is worked out once."""

    @wraps(work)
    def once(evaluation: Evaluation, /, *arguments: P.args, **named: P.kwargs) -> T:
        known, key = evaluation.worked_out, (work, *arguments, *named.items())
        if key not in known:
            known[key] = work(evaluation, *arguments, **named)
        found: T = known[key]
        return found

    return once
