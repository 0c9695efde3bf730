"""Sizes for people who have no data yet."""

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.core.errors import require
from trainsize_engine.stats import planning
from trainsize_engine.stats.intervals import check_confidence


def _check_share(settings: object, name: str, title: str, low: float = 0, high: float = 1) -> None:
    require(
        low + 1e-6 <= getattr(settings, name) <= high - 1e-6,
        f"{title} must be above {low:.0%} and below {high:.0%}.",
        name,
    )


@dataclass(frozen=True)
class AccuracyPlan:
    accuracy: float = 0.85
    margin: float = 0.05
    confidence: float = 0.95
    least_certain: ClassVar = "accuracy"

    def __post_init__(self) -> None:
        _check_share(self, "accuracy", "The accuracy")
        _check_share(self, "margin", "The margin", high=0.5)
        check_confidence(self.confidence)

    def needs(self) -> dict[str, float]:
        inputs = self.accuracy, self.margin, self.confidence
        return {
            "Textbook interval": planning.rows_for_share(*inputs),
            "Wilson's interval": planning.rows_for_wilson(*inputs),
        }

    def plausible(self) -> Floats:
        return np.linspace(min(0.5, self.accuracy), max(0.99, self.accuracy), 50)


@dataclass(frozen=True)
class DiagnosticPlan:
    sensitivity: float = 0.9
    specificity: float = 0.85
    prevalence: float = 0.2
    margin: float = 0.05
    confidence: float = 0.95
    least_certain: ClassVar = "prevalence"

    def __post_init__(self) -> None:
        for name in ("sensitivity", "specificity", "prevalence"):
            _check_share(self, name, f"The {name}")
        _check_share(self, "margin", "The margin", high=0.5)
        check_confidence(self.confidence)

    def needs(self) -> dict[str, float]:
        found, cleared = (
            planning.rows_for_share(share, self.margin, self.confidence)
            for share in (self.sensitivity, self.specificity)
        )
        return {
            "Sensitivity": found / self.prevalence,
            "Specificity": cleared / (1 - self.prevalence),
        }

    def plausible(self) -> Floats:
        return np.linspace(
            max(self.prevalence / 2, 2e-6),
            min(2 * self.prevalence, (1 + self.prevalence) / 2 - 1e-6),
            50,
        )


@dataclass(frozen=True)
class DifferencePlan:
    """`disagreement` is the share of rows that just one of the two models gets right."""

    difference: float = 0.02
    disagreement: float = 0.1
    power: float = 0.8
    confidence: float = 0.95
    one_sided: bool = False
    least_certain: ClassVar = "disagreement"

    def __post_init__(self) -> None:
        _check_share(self, "difference", "The difference", low=0.0001)
        _check_share(self, "disagreement", "The disagreement")
        require(
            self.disagreement >= self.difference,
            "Two models disagree on at least as many rows as their accuracies differ by.",
            "disagreement",
        )
        _check_share(self, "power", "The power", low=0.5)
        check_confidence(self.confidence)

    def needs(self) -> dict[str, float]:
        alpha, sides = 1 - self.confidence, 2 - self.one_sided
        return {
            "McNemar's test": planning.connor(
                self.disagreement, self.difference, self.power, alpha, sides
            )
        }

    def exact_power(self, rows: int) -> float:
        alpha, sides = 1 - self.confidence, 2 - self.one_sided
        return planning.exact_mcnemar_power(rows, self.disagreement, self.difference, alpha, sides)

    def plausible(self) -> Floats:
        return np.linspace(
            max(self.difference, self.disagreement / 3), min(3 * self.disagreement, 1 - 2e-6), 50
        )


@dataclass(frozen=True)
class ModelPlan:
    """A Cox-Snell R², if known, is used instead of the AUC. `in_subjects` counts each once."""

    parameters: int = 10
    prevalence: float = 0.2
    auc: float = 0.75
    cox_snell: float | None = None
    in_subjects: bool = False

    def __post_init__(self) -> None:
        require(1 <= self.parameters <= 10**6, "Give 1 to 1,000,000 parameters.", "parameters")
        _check_share(self, "prevalence", "The prevalence")
        require(
            0.505 <= self.auc <= 0.995,
            "The AUC must be above 0.5 and below 1, such as 0.75.",
            "auc",
        )
        most = 0.95 * planning.most_cox_snell(self.prevalence) if self.cox_snell is not None else 1
        require(
            self.cox_snell is None or 1e-9 < self.cox_snell < most,
            f"At this prevalence, the Cox-Snell R² must be above 0 and below {most:.3g}.",
            "cox_snell",
        )

    @property
    def least_certain(self) -> str:
        return "auc" if self.cox_snell is None else "cox_snell"

    def explained(self) -> float:
        return self.cox_snell or planning.cox_snell_from_auc(self.auc, self.prevalence)

    def needs(self) -> dict[str, float]:
        explained = min(self.explained(), 0.949 * planning.most_cox_snell(self.prevalence))
        names = "Little overfitting", "Little optimism in R²", "A precise overall risk"
        return dict(
            zip(names, planning.riley(explained, self.parameters, self.prevalence), strict=True)
        )

    def plausible(self) -> Floats:
        if self.cox_snell is None:
            return np.linspace(
                max(self.auc - 0.1, (0.505 + self.auc) / 2), min(self.auc + 0.1, 0.995), 30
            )
        most = 0.94 * planning.most_cox_snell(self.prevalence)
        return np.linspace(self.cox_snell / 2 + 1e-9, min(1.5 * self.cox_snell, most), 30)


@dataclass(frozen=True)
class SharesPlan:
    margin: float = 0.05
    confidence: float = 0.95
    least_certain: ClassVar = "margin"

    def __post_init__(self) -> None:
        _check_share(self, "margin", "The margin", high=0.5)
        check_confidence(self.confidence)

    def needs(self) -> dict[str, float]:
        return {"All shares at once": planning.thompson(1 - self.confidence)[0] / self.margin**2}

    def plausible(self) -> Floats:
        return np.linspace(max(self.margin / 2, 2e-6), min(2 * self.margin, 0.499), 50)


PlanSettings = AccuracyPlan | DiagnosticPlan | DifferencePlan | ModelPlan | SharesPlan


@dataclass(frozen=True, eq=False)
class Plan:
    """`needs` has the rows for each criterion; `rows_by_input` follows the least sure input."""

    settings: PlanSettings
    needs: dict[str, int]
    inputs: Floats
    rows_by_input: Floats

    @property
    def rows(self) -> int:
        return max(self.needs.values())


def calculate(settings: PlanSettings) -> Plan:
    inputs = settings.plausible()
    changes: list[dict[str, Any]] = [{settings.least_certain: value} for value in inputs.tolist()]
    rows = np.array([max(replace(settings, **change).needs().values()) for change in changes])
    needs = {name: math.ceil(rows - 1e-9) for name, rows in settings.needs().items()}
    return Plan(settings, needs, inputs, rows)
