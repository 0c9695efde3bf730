"""The calculators' answers, as sentences fit for a study protocol."""

import math
from dataclasses import dataclass

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, decimal, whole
from trainsize_engine.cards.chart import INK, Axis, Chart, Mark, Series, Style
from trainsize_engine.core import words
from trainsize_engine.core.notation import PERCENT
from trainsize_engine.core.settings import declared
from trainsize_engine.questions.planning.calculators import (
    AccuracyPlan,
    DiagnosticPlan,
    DifferencePlan,
    ModelPlan,
    Plan,
    PlanSettings,
    SharesPlan,
    ValidationPlan,
)
from trainsize_engine.stats.planning import RILEY_SHRINKAGE


@dataclass(frozen=True)
class _Words:
    rows: str
    protocol: str
    remark: str
    source: str


def plan_cards(plan: Plan[PlanSettings]) -> list[Card]:
    text, settings = _words(plan), plan.settings
    unit = "Subjects" if isinstance(settings, ModelPlan) and settings.in_subjects else "Rows"
    needs = CardTable(
        ("Criterion", unit), tuple((name, whole(rows)) for name, rows in plan.needs.items())
    )
    headline = Card(
        "headline",
        f"You need {plan.rows:,} {text.rows}",
        (text.protocol,),
        table=needs if len(plan.needs) > 1 else None,
        method=f"{text.protocol} {text.remark}",
        limits=(
            f"The size assumes independent {unit.lower()}, and is only as good as its inputs.",
        ),
        is_headline=True,
        sources=(text.source,),
    )
    name = settings.least_certain
    own = np.array([getattr(settings, name)])
    series = (
        Series(f"{unit} needed", plan.inputs, plan.rows_by_input, named=False),
        Series("Yours", own, np.array([plan.rows]), INK, Style.DOTS, named=False),
    )
    varied = next(each for each in declared(settings) if each.paths == (name,))
    x = Axis(varied.label, percent=varied.typed is PERCENT)
    rows = tuple(
        (decimal(v, 4), whole(math.ceil(n)))
        for v, n in zip(plan.inputs, plan.rows_by_input, strict=True)
    )
    return [
        headline,
        Card(
            "plan",
            "If your guess is off",
            ("How the answer moves with the input that is least certain.",),
            Chart(
                x,
                Axis(f"{unit} needed", spans=(0,)),
                series,
                (Mark(own[0], f"yours: {plan.rows:,}", INK),),
            ),
            CardTable((x.label, unit), rows),
        ),
    ]


def _percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def _words(plan: Plan[PlanSettings]) -> _Words:
    rows = f"{plan.rows:,}"
    match plan.settings:
        case AccuracyPlan(accuracy, margin, confidence):
            return _Words(
                "test rows",
                f"Assuming an accuracy of {_percent(accuracy)}, {rows} independent test "
                "rows give a "
                f"{_percent(confidence)} confidence interval with a margin of "
                f"{words.points(margin)} "
                "(the larger of the sizes for the normal and for Wilson's interval).",
                "The interval is from Wilson (1927).",
                "wilson",
            )
        case DiagnosticPlan(sensitivity, specificity, prevalence, margin, confidence):
            return _Words(
                "test rows",
                f"Assuming a sensitivity of {_percent(sensitivity)}, a specificity of "
                f"{_percent(specificity)} and "
                f"a prevalence of {_percent(prevalence)}, {rows} independent test rows, about "
                f"{plan.rows * prevalence:,.0f} of them positive, estimate both to within "
                f"{words.points(margin)} with {_percent(confidence)} confidence (Buderer, 1996).",
                "It rests on the normal interval, which is optimistic near 100%.",
                "buderer",
            )
        case DifferencePlan(difference, disagreement, power, confidence, one_sided) as settings:
            return _Words(
                "test rows",
                "Assuming that just one of the two classifiers is right on "
                f"{_percent(disagreement)} of "
                f"rows, {rows} independent test rows give {_percent(power)} power to detect a "
                "difference "
                f"in accuracy of {words.points(difference)} by McNemar's test, "
                f"{'one' if one_sided else 'two'}-sided at α = {1 - confidence:.3g} "
                "(Connor, 1987).",
                f"The exact form of the test has {settings.exact_power(plan.rows):.1%} "
                "power there.",
                "connor",
            )
        case ModelPlan(parameters, prevalence, auc, cox_snell, in_subjects) as settings:
            explained = f"a Cox-Snell R² of {settings.explained():.3g}"
            return _Words(
                "subjects" if in_subjects else "training rows",
                f"Assuming {words.count(parameters, 'candidate parameter')}, a prevalence of "
                f"{_percent(prevalence)} and "
                f"{explained if cox_snell else f'an AUC of {auc:g} ({explained})'}, {rows} "
                f"{'subjects, each counted once,' if in_subjects else 'rows'} with about "
                f"{plan.rows * prevalence:,.0f} events meet the three criteria of Riley and "
                "others (2019): "
                f"a shrinkage factor of at least {RILEY_SHRINKAGE}, optimism of at most 0.05 in "
                "Nagelkerke's R², and the overall risk to within 5 points.",
                "The criteria are for logistic regression; more flexible models usually need more.",
                "riley",
            )
        case ValidationPlan(prevalence, auc, auc_width, slope_width, ratio_width, confidence):
            return _Words(
                "test rows",
                f"Assuming a prevalence of {_percent(prevalence)} and an AUC of {auc:g}, {rows} "
                f"independent test rows with about {plan.rows * prevalence:,.0f} events give "
                f"{_percent(confidence)} confidence intervals no wider than {auc_width:g} for the "
                f"AUC, {slope_width:g} for the calibration slope and {ratio_width:g} for observed "
                "over expected events (Riley and others, 2021).",
                "The model is taken as calibrated, with normal log-odds in each class.",
                "riley-validation",
            )
        case SharesPlan(margin, confidence):
            return _Words(
                "rows",
                f"Whatever the number of classes and their shares, {rows} independent rows "
                "estimate "
                f"all shares at once to within {words.points(margin)} with {_percent(confidence)} "
                "confidence (Thompson, 1987).",
                "The size is for the worst case.",
                "thompson",
            )
