"""The Sizing tab's calculators, for people who have no data yet."""

from collections.abc import Callable

from trainsize_engine.core.notation import NUMBER, PERCENT, WHOLE
from trainsize_engine.questions.planning.calculators import (
    AccuracyPlan,
    DiagnosticPlan,
    DifferencePlan,
    ModelPlan,
    PlanSettings,
    SharesPlan,
)
from trainsize_gui.tabs.question import Question
from trainsize_gui.widgets.fields import Field, SwitchField, TextField
from trainsize_gui.widgets.form import Form

NO_DATA = "I have no data yet"


def _percent() -> Field:
    return TextField(PERCENT)


_FIELDS: dict[str, tuple[str, Callable[[], Field], str]] = {
    "accuracy": ("Expected accuracy (%)", _percent, "If unsure, 50 is the safest."),
    "sensitivity": ("Expected sensitivity (%)", _percent, "The share of positive rows found."),
    "specificity": ("Expected specificity (%)", _percent, "The share of negative rows cleared."),
    "prevalence": ("Prevalence (%)", _percent, "The share of rows that have the outcome."),
    "margin": ("Wanted margin (± points)", _percent, "Half the width of the interval."),
    "confidence": ("Confidence (%)", _percent, "95 is usual."),
    "difference": (
        "Difference to detect (points)",
        _percent,
        "The least gap in accuracy that matters.",
    ),
    "disagreement": (
        "Rows on which they disagree (%)",
        _percent,
        "Where one is right and the other wrong.",
    ),
    "power": ("Power (%)", _percent, "The chance to detect a real difference."),
    "one_sided": ("", lambda: SwitchField("Only one direction matters"), "A one-sided test."),
    "parameters": (
        "Candidate parameters",
        lambda: TextField(WHOLE),
        "One for each number; a category takes one less than its values.",
    ),
    "auc": ("Expected AUC", lambda: TextField(NUMBER), "From an earlier model, if there is one."),
    "in_subjects": (
        "",
        lambda: SwitchField("Count subjects, not rows"),
        "Repeat visits are not independent, so each subject counts once.",
    ),
    "cox_snell": (
        "Or the Cox-Snell R²",
        lambda: TextField(NUMBER, "Not known"),
        "Used instead of the AUC if given.",
    ),
}


def _calculator(title: str, defaults: PlanSettings) -> Question:
    def build(form: Form) -> None:
        form.shows_meanings = True
        for name in vars(defaults):
            heading, make, meaning = _FIELDS[name]
            form.add(name, heading, make(), meaning)

    return Question(NO_DATA, None, "", defaults, build, needs_table=False, part=title)


QUESTIONS = (
    _calculator("Train a yes/no model", ModelPlan()),
    _calculator("Measure accuracy", AccuracyPlan()),
    _calculator("Measure sensitivity and specificity", DiagnosticPlan()),
    _calculator("Tell two classifiers apart", DifferencePlan()),
    _calculator("Estimate class shares", SharesPlan()),
)
