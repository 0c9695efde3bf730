"""Start Riley's calculator from what a pilot showed."""

import math
from dataclasses import replace

import numpy as np

from trainsize_engine.dataset.dataset import Dataset, Role
from trainsize_engine.dataset.identity import subject_codes
from trainsize_engine.questions.planning import ModelPlan
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.verdict import judge
from trainsize_engine.stats.measures import Metric
from trainsize_engine.stats.overlap import corrected_mean


def plan_from_pilot(dataset: Dataset, curves: Curves) -> tuple[ModelPlan, str]:
    """The inputs for a target of two classes, and where they came from."""
    prevalence = float(f"{_prevalence(dataset):.3g}")
    parameters = sum(
        1 if column.is_numeric else max(column.distinct - 1, 1)
        for column in dataset.with_role(Role.FEATURE)
    )
    plan = ModelPlan(
        min(parameters, 10**6), max(prevalence, 1e-5), in_subjects=dataset.subjects is not None
    )
    origin = "The parameters and the prevalence come from your table."
    answer = judge(curves)
    if answer is None or not answer.has_signal or curves.metric is not Metric.AUC:
        return plan, f"{origin} The AUC does not: type the one that you expect."
    # Too high an AUC would make the study too small, and the criteria are for this model.
    model = "logistic" if "logistic" in curves.contenders else answer.best_model
    scores = curves.by_model[model].test[:, curves.by_model[model].reach - 1]
    measured = corrected_mean(scores[~np.isnan(scores)], curves.test_over_train)
    auc = float(np.clip(math.floor(100 * (measured.mean - measured.error)) / 100, 0.51, 0.99))
    return replace(plan, auc=auc), (
        f"{origin} The AUC is your pilot's {measured.mean:.2f}, less one standard error."
    )


def _prevalence(dataset: Dataset) -> float:
    """The rarer class's share. Each subject counts once, however many rows it has."""
    rows, weights = dataset.used_rows, None
    for group in dataset.with_role(Role.GROUP):
        subjects = subject_codes(group)[rows]
        weights = 1 / np.bincount(subjects)[subjects]
    totals = np.bincount(dataset.require_classes().codes[rows], weights)
    return float(totals.min() / totals.sum())
