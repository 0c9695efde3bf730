"""The answer as JSON."""

from trainsize_engine.questions.forecast import TIMES, forecast_summary
from trainsize_engine.questions.question import Summary
from trainsize_engine.questions.representative_size import sweep_summary
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.run import Sizing
from trainsize_engine.questions.rows_needed.verdict import Verdict, judge


def sizing_summary(result: Sizing) -> Summary:
    sweep, ahead = result.sweep, result.outlook
    if result.curves is None:
        empty: Summary = {"range": None, "metric": None, "model": None, "curves": {}}
        return sweep_summary(sweep) | {"recommended_rows": sweep.main.size} | empty
    return _curves(result.curves) | {
        "representative_size": sweep.main.size,
        "columns": sweep.columns,
        "forecasts": forecast_summary(ahead.forecast, TIMES[1:], ahead.model) if ahead else [],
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
