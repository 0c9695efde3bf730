"""How many rows should a study plan for, with no data yet?"""

from trainsize_engine.core.jobs import single_step
from trainsize_engine.questions.planning.calculators import (
    AccuracyPlan,
    DiagnosticPlan,
    DifferencePlan,
    ModelPlan,
    Plan,
    PlanSettings,
    SharesPlan,
    ValidationPlan,
    calculate,
)
from trainsize_engine.questions.planning.cards import plan_cards
from trainsize_engine.questions.question import AnyQuestion, Question

__all__ = ["ModelPlan", "ValidationPlan", "calculate", "plan_cards"]


def _calculator(name: str, defaults: PlanSettings, part: str, help: str) -> AnyQuestion:
    return Question(
        tag=f"plan-{name}",
        heading="How many rows are needed?",
        defaults=defaults,
        result=Plan[type(defaults)],  # type: ignore[misc]
        run=lambda settings, given: single_step("Calculating", calculate, settings),
        cards=plan_cards,
        summary=lambda plan: {"rows": plan.rows, "criteria": plan.needs},
        needs_table=False,
        command=f"plan {name}",
        help=help,
        tab="Sizing",
        title="I have no data yet",
        part=part,
    )


QUESTIONS = (
    _calculator("model", ModelPlan(), "Train a yes/no model", "training rows for a yes/no model"),
    _calculator(
        "validation",
        ValidationPlan(),
        "Validate a yes/no model",
        "test rows for a validation study",
    ),
    _calculator("accuracy", AccuracyPlan(), "Measure accuracy", "test rows for a margin on it"),
    _calculator(
        "diagnostic",
        DiagnosticPlan(),
        "Measure sensitivity and specificity",
        "test rows for a margin on sensitivity and specificity",
    ),
    _calculator(
        "difference", DifferencePlan(), "Tell two classifiers apart", "test rows for McNemar's test"
    ),
    _calculator("shares", SharesPlan(), "Estimate class shares", "rows to estimate class shares"),
)
