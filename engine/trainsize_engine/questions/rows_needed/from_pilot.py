"""Riley's calculator, filled in from what a table showed."""

import math
from dataclasses import replace

import numpy as np

from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.questions.planning import ModelPlan, calculate
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.makeup import Makeup, makeup_of
from trainsize_engine.questions.rows_needed.verdict import judge


def plan_from_pilot(dataset: Dataset, curves: Curves) -> tuple[ModelPlan, str]:
    """The inputs for a target of two classes, and where they came from."""
    plan, auc = _plan(makeup_of(dataset), curves), _own_auc(curves)
    origin = "The parameters and the prevalence come from your table."
    if auc is None:
        return plan, f"{origin} The AUC does not: type the one that you expect."
    return replace(plan, auc=auc), f"{origin} So does the AUC of {auc:.2f}."


def riley_size(curves: Curves) -> tuple[int, ModelPlan] | None:
    """Rows, or subjects if the table has them, and the inputs. It takes two classes and an AUC."""
    if curves.positive is None or curves.makeup is None or (auc := _own_auc(curves)) is None:
        return None
    if curves.makeup.contents == curves.makeup.columns:  # the criteria count parameters
        return None
    plan = replace(_plan(curves.makeup, curves), auc=auc)
    return calculate(plan).rows, plan


def riley_rows(curves: Curves, size: int) -> int:
    return round(size * curves.rows / curves.subjects) if curves.subjects else size


def _plan(makeup: Makeup, curves: Curves) -> ModelPlan:
    return ModelPlan(
        parameters=min(makeup.parameters, 10**6),
        prevalence=max(float(f"{makeup.prevalence:.3g}"), 1e-5),
        in_subjects=curves.subjects is not None,
    )


def _own_auc(curves: Curves) -> float | None:
    """That of logistic regression if it was tried, since the criteria are for that model.

    A small table's models have not learnt all they can, so this errs toward a larger study.
    """
    answer = judge(curves)
    if answer is None or not answer.signal.is_likely or not curves.aucs:
        return None
    names = ["logistic"] if "logistic" in curves.leaders else curves.leaders
    auc = max(curves.aucs[name].mean()[-1] for name in names)
    return float(np.clip(math.floor(100 * auc) / 100, 0.51, 0.99))
