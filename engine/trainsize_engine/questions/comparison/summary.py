"""A comparison as JSON."""

import numpy as np

from trainsize_engine.cards.statistical_tests import TESTS, named_details
from trainsize_engine.questions.comparison.cards import validation_plan
from trainsize_engine.questions.comparison.case_cards import subgroup_parts
from trainsize_engine.questions.comparison.column_cards import drop_bounds
from trainsize_engine.questions.comparison.equation import Equation
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.label_cards import review_summary
from trainsize_engine.questions.comparison.matrix_cards import whole_matrix
from trainsize_engine.questions.comparison.naming import labels
from trainsize_engine.questions.comparison.ranking import Outcome, Ranking
from trainsize_engine.questions.comparison.recommendation import recommend
from trainsize_engine.questions.comparison.uncertainty import Estimate, estimates
from trainsize_engine.questions.planning import calculate
from trainsize_engine.questions.question import Summary
from trainsize_engine.stats.significance import Significance


def evaluation_summary(evaluation: Evaluation) -> Summary:
    classes, plan, named = evaluation.classes, evaluation.plan, labels(evaluation)
    models = {
        name: {
            "confusion": whole_matrix(evaluation, name) if classes else None,
            "metrics": _metrics(evaluation, name),
            "threshold": evaluation.threshold(name),
            "training_accuracy": None if own.training is None else own.training.mean(),
            "unconverged_fits": len(own.unconverged),
        }
        for name, own in evaluation.models.items()
    }
    summary = {
        "metric": evaluation.scorer.metric,
        "classes": classes,
        "positive": classes[evaluation.scorer.positive] if classes else None,
        "tested_rows": evaluation.tested_rows,
        **({"scheme": plan.scheme, "folds": plan.folds, "repeats": plan.repeats} if plan else {}),
        "models": models,
        "failures": {named.get(key, key): why for key, why in evaluation.failures.items()},
    }
    summary |= _findings(evaluation) | review_summary(evaluation.review)
    summary["pretrained"] = evaluation.embedded_by
    return summary | ranking_summary(recommend(evaluation).ranking) if len(models) > 1 else summary


def _figures(found: Estimate) -> Summary:
    return dict(zip(("value", "low", "high"), found.figures, strict=True))


def _metrics(evaluation: Evaluation, model: str) -> Summary:
    return {key: _figures(found) for key, found in estimates(evaluation, model).items()}


def _findings(evaluation: Evaluation) -> Summary:
    advice, found, groups = recommend(evaluation), evaluation.importance, evaluation.subgroups
    plan = validation_plan(evaluation, advice.model)
    importance = [
        {"column": name, "drop": each.drop, "with": [n for n in each.columns[:20] if n != name]}
        | dict(zip(("low", "high"), drop_bounds(evaluation, each), strict=True))
        for each in (found.drops if found else ())
        for name in each.columns
    ]
    parts = [
        {"value": name, "rows": part.tested_rows, "metrics": _metrics(part, advice.model)}
        for name, part in subgroup_parts(evaluation).items()
    ]
    return {
        "recommended": advice.model,
        "expected": _figures(advice.expected),
        "threshold": evaluation.threshold(advice.model),
        "importance": importance,
        "importance_metric": found and found.metric,
        "equation": evaluation.equation and _equation(evaluation.equation, evaluation.classes),
        "by": groups and {"column": groups.column, "groups": parts},
        "validation_rows": plan and calculate(plan).rows,
    }


def _equation(equation: Equation, classes: tuple[str, ...]) -> list[Summary]:
    return [
        {
            "class": classes[label],
            "against": classes[equation.reference],
            "intercept": equation.intercepts[at],
            "terms": [
                {
                    "column": term.column,
                    "level": term.level,
                    "weight": term.weights[at],
                    "odds_ratio": np.exp(min(term.weights[at], 700)),
                    "if_missing": term.fill,
                    "least": term.low,
                    "most": term.high,
                }
                for term in equation.terms
            ],
        }
        for at, label in enumerate(equation.classes)
    ]


def ranking_summary(ranking: Ranking | None) -> Summary:
    if ranking is None:
        return {
            "verdict": Outcome.NOT_ENOUGH_EVIDENCE,
            "best": None,
            "tests": [],
            "differences": [],
        }
    tests = [_test(test, list(ranking.scores)) for test in ranking.overall]
    for pair in ranking.pairs:
        deciding, *others = (_test(test, [pair.first, pair.second]) for test in pair.tests)
        tests += [deciding | {"corrected_p": pair.corrected_p}, *others]
    differences = [
        {
            "models": [pair.first, pair.second],
            "value": pair.difference.value,
            "low": pair.interval[0],
            "high": pair.interval[1],
            "verdict": pair.outcome,
            "left_out": pair.left_out,
        }
        for pair in ranking.pairs
    ]
    is_tie = not ranking.pairs[0].difference.value and ranking.outcome is not Outcome.BETTER
    best = None if is_tie else ranking.closest.first
    return {"verdict": ranking.outcome, "best": best, "tests": tests, "differences": differences}


def _test(test: Significance, models: list[str]) -> Summary:
    figures = {"statistic": test.statistic, "p": test.p, "details": named_details(test)}
    return {"name": TESTS[test.test].name, **figures, "models": models}
