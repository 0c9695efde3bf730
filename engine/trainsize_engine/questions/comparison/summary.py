"""A comparison as JSON."""

from dataclasses import asdict

from trainsize_engine.cards.statistical_tests import TESTS, named_details
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.judging import judge_models
from trainsize_engine.questions.comparison.naming import labels
from trainsize_engine.questions.comparison.ranking import Outcome, Ranking
from trainsize_engine.questions.comparison.uncertainty import estimates
from trainsize_engine.questions.question import Summary
from trainsize_engine.stats.scores import confusion
from trainsize_engine.stats.significance import Significance


def evaluation_summary(evaluation: Evaluation) -> Summary:
    classes, plan, named = evaluation.classes, evaluation.plan, labels(evaluation)
    models = {
        name: {
            "confusion": confusion(evaluation.truth, evaluation.predicted(name), len(classes))
            if classes
            else None,
            "metrics": {key: asdict(found) for key, found in estimates(evaluation, name).items()},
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
    return summary | ranking_summary(judge_models(evaluation)) if len(models) > 1 else summary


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
