"""Results as JSON for scripts."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.questions.analysis import Result
from trainsize_engine.questions.cards import cards_of
from trainsize_engine.questions.collecting.run import Collecting
from trainsize_engine.questions.comparison.elsewhere import ScoreTable
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.judging import judge_models
from trainsize_engine.questions.comparison.ranking import Outcome, Ranking
from trainsize_engine.questions.comparison.uncertainty import estimate, measures_of
from trainsize_engine.questions.forecast.extrapolation import TIMES, Forecast
from trainsize_engine.questions.planning.calculators import Plan
from trainsize_engine.questions.representative_size.run import Sweep, SweepCurve
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.outlook import Forecasts
from trainsize_engine.questions.rows_needed.run import Sizing
from trainsize_engine.questions.rows_needed.verdict import Verdict, judge
from trainsize_engine.questions.simulated_population.run import Population
from trainsize_engine.stats.scores import confusion

Summary = dict[str, Any]


def as_json(summary: Summary) -> str:
    return json.dumps(_plain(summary), indent=2, allow_nan=False)


def dataset_summary(dataset: Dataset) -> Summary:
    classes, target = dataset.classes, dataset.target
    return {
        "rows": dataset.table.rows,
        "target": target and target.name,
        "classes": dict(zip(classes.names, classes.counts, strict=True)) if classes else {},
        "subjects": dataset.subjects,
        "columns": [
            {
                "name": column.name,
                "kind": column.kind,
                "role": dataset.roles[column.name],
                "missing": column.missing,
                "distinct": column.distinct,
            }
            for column in dataset.table.columns
        ],
        "notes": [*filter(None, [dataset.target_fault]), *map(str, dataset.notes)],
    }


def result_summary(result: Result) -> Summary:
    first = cards_of(result)[0]
    return {"headline": first.title, "sentences": first.sentences} | _figures(result)


def _figures(result: Result) -> Summary:
    match result:
        case Collecting():
            return _collecting(result)
        case Population():
            by_model = {
                name: [
                    {"size": size, "score": each.mean(), "sd": each.std(ddof=1)}
                    for size, each in zip(result.sizes, scores, strict=True)
                ]
                for name, scores in result.correct.items()
            }
            rare = result.rare and asdict(result.rare)
            return _collecting(result.collecting) | {"rare_cell": rare, "curves": by_model}
        case Forecasts():
            lines = [_forecasts(c.forecast, result.settings.times, c.name) for c in result.curves]
            return {"forecasts": [line for own in lines for line in own]}
        case Plan():
            return {"rows": result.rows, "criteria": result.needs}
        case Evaluation():
            return _evaluation(result)
        case ScoreTable():
            return _ranking(result.ranking(), result.settings.inference.alpha)
        case Sweep():
            curves = [_sweep_curve(result, curve) for curve in result.curves]
            others = {"other_thresholds": curves[1:]} if curves[1:] else {}
            return curves[0] | {"columns": result.columns} | others
        case Sizing(curves=None):
            empty: Summary = {"range": None, "metric": None, "model": None, "curves": {}}
            return _figures(result.sweep) | {"recommended_rows": result.sweep.main.size} | empty
        case Sizing(curves=measured):
            assert measured is not None
            ahead = result.outlook
            return _curves(measured) | {
                "representative_size": result.sweep.main.size,
                "forecasts": _forecasts(ahead.forecast, TIMES[1:], ahead.model) if ahead else [],
            }


def _collecting(result: Collecting) -> Summary:
    answer = result.answer
    if answer is None:
        return {"verdict": None, "curve": [*map(asdict, result.points)]}
    derived = {"verdict": answer.verdict, "size": answer.size, "pool_needed": answer.pool_needed}
    return (
        derived
        | asdict(answer)
        | {"columns": result.columns, "curve": [*map(asdict, result.points)]}
    )


def _forecasts(forecast: Forecast, times: Iterable[float], name: str | None) -> list[Summary]:
    return [
        {"curve": name, "times": int(each) if each % 1 == 0 else each}
        | dict(zip(("score", "low", "high"), forecast.at(each), strict=True))
        for each in times
    ]


def _sweep_curve(sweep: Sweep, curve: SweepCurve) -> Summary:
    points = zip(sweep.sizes, curve.simulated, curve.exact(sweep.sizes), strict=True)
    return {
        "verdict": curve.verdict,
        "outlier_threshold": curve.outlier_threshold,
        "cells": len(curve.cells.counts),
        "size": curve.size,
        "plateau_size": curve.plateau_size,
        "coverage_size": curve.coverage_size,
        "curve": [{"size": q, "simulated": drawn, "exact": exact} for q, drawn, exact in points],
    }


def _curves(curves: Curves) -> Summary:
    answer = judge(curves)
    enough = answer if answer and answer.recommended else None
    return {
        "verdict": answer.verdict if answer else Verdict.CANNOT_TELL,
        "recommended_rows": enough and enough.rows,
        "range": enough and enough.likely,
        "metric": curves.metric,
        "model": enough.model if enough else answer and answer.best_model,
        "guessing": curves.guess,
        "test_rows": curves.test_rows,
        "model_rows": {n: (own := judge(curves, n)) and own.recommended for n in curves.by_model},
        "failures": curves.failures,
        "curves": {
            name: [
                {"size": size, "score": score, "sd": spread, "repeats": repeats}
                for size, score, spread, repeats in zip(
                    curves.sizes, curve.mean(), curve.spread(), curve.repeats, strict=False
                )
            ]
            for name, curve in curves.by_model.items()
        },
    }


def _evaluation(evaluation: Evaluation) -> Summary:
    measures = {name: evaluation.measures(name) for name in evaluation.models}
    classes, models = evaluation.classes, {}
    for name, own in evaluation.models.items():
        counts = confusion(evaluation.truth, measures[name].predicted, own.shares.shape[1])
        models[name] = {
            "confusion": counts if classes else None,
            "metrics": {
                measure: asdict(estimate(evaluation, measures[name], measure))
                for measure in measures_of(evaluation, name)
            },
            "training_accuracy": None if own.training is None else own.training.mean(),
        }
    ranking, plan = judge_models(evaluation, measures), evaluation.plan
    undecided: Summary = {"verdict": Outcome.NOT_ENOUGH_EVIDENCE, "best": None, "tests": []}
    return {
        "metric": evaluation.scorer.metric,
        "classes": classes,
        "positive": classes[evaluation.scorer.positive] if classes else None,
        "tested_rows": evaluation.tested_rows,
        **({"scheme": plan.scheme, "folds": plan.folds, "repeats": plan.repeats} if plan else {}),
        "models": models,
        "failures": evaluation.failures,
        **(
            _ranking(ranking, evaluation.settings.inference.alpha)
            if ranking
            else undecided
            if len(models) > 1
            else {}
        ),
    }


def _ranking(ranking: Ranking, alpha: float) -> Summary:
    tests = [asdict(test) | {"models": list(ranking.scores)} for test in ranking.overall]
    for pair in ranking.pairs:
        own = [asdict(test) | {"models": [pair.first, pair.second]} for test in pair.tests]
        own[0]["corrected_p"] = pair.corrected_p
        tests += own
    return {
        "verdict": ranking.outcome,
        "best": ranking.leader if ranking.pairs[0].difference.mean else None,
        "tests": tests,
        "differences": [
            {
                "models": [pair.first, pair.second],
                "value": pair.difference.mean,
                **dict(zip(("low", "high"), pair.interval(alpha), strict=True)),
                "verdict": pair.outcome,
                "left_out": pair.left_out,
            }
            for pair in ranking.pairs
        ],
    }


def _plain(value: Any) -> Any:
    """Python's own types, with null for what is undefined."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
