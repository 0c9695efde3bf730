"""The answer as JSON."""

from trainsize_engine.core.words import round_up
from trainsize_engine.questions.comparison import review_summary
from trainsize_engine.questions.forecast import TIMES
from trainsize_engine.questions.question import Summary
from trainsize_engine.questions.representative_size import sweep_summary
from trainsize_engine.questions.rows_needed.advice import Advice, own_answer
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.from_pilot import riley_size
from trainsize_engine.questions.rows_needed.outlook import Outlook
from trainsize_engine.questions.rows_needed.run import Sizing
from trainsize_engine.questions.rows_needed.verdict import Verdict


def sizing_summary(result: Sizing) -> Summary:
    sweep, curves, advice = result.sweep, result.curves, result.advice
    if curves is None:
        empty: Summary = {"range": None, "metric": None, "model": None, "curves": {}}
        return sweep_summary(sweep) | {"recommended_rows": sweep.main.size} | empty
    return (_advice(curves, advice) | _curves(curves, advice)) | {
        "representative_size": sweep.main.size,
        "representative_sizes": sweep.sizes_by_column,
        "columns": sweep.columns,
        "pretrained": curves.makeup.embedded_by if curves.makeup else {},
        **review_summary(result.review),
        "forecasts": _forecasts(advice, result.outlook) if advice and result.outlook else [],
    }


def _advice(curves: Curves, advice: Advice | None) -> Summary:
    need, answer, gain = advice and advice.need, advice and advice.measured, None
    if need and advice and advice.outlook and need.rows > curves.rows:
        gain = dict(zip(("low", "gain", "high"), advice.outlook.gain_at(need.rows), strict=True))
    model = answer and answer.best_model
    if advice and advice.verdict is Verdict.ENOUGH:
        model = advice.measured.model
    return {
        "verdict": advice.verdict if advice else Verdict.CANNOT_TELL,
        "recommended_rows": need and need.rows,
        "range": need and need.likely,
        "at_least": need and need.at_least,
        "recommended_subjects": (
            need and curves.subjects and round_up(need.rows * curves.subjects / curves.rows)
        ),
        "rarest_class_rows": need and curves.makeup and curves.rarest_among(need.rows),
        "look_again_at": advice and advice.look_again,
        "score": answer and answer.best_score,
        "score_interval": answer and answer.interval,
        "gain": gain and gain["gain"],
        "gain_range": gain and (gain["low"], gain["high"]),
        "riley_size": need and (riley := riley_size(curves)) and riley[0],
        "model": model,
    }


def _forecasts(advice: Advice, outlook: Outlook) -> list[Summary]:
    """`low` and `high` are a 90% band for the score, and `gain_range` an 80% one for the gain."""
    lines = zip(outlook.sizes, outlook.scores.T, outlook.gains.T, strict=True)
    return [
        {
            "curve": advice.measured.best_model,
            "times": rows // outlook.sizes[0],
            "rows": rows,
            "score": score,
            "low": low,
            "high": high,
            "gain": gains[1],
            "gain_range": gains[::2],
        }
        for rows, (low, score, high), gains in lines
    ][1 : len(TIMES)]


def _curves(curves: Curves, advice: Advice | None) -> Summary:
    owns = {name: own_answer(curves, advice, name) for name in curves.by_model}
    return {
        "metric": curves.metric,
        "guessing": curves.guess,
        "test_rows": curves.test_rows,
        "model_rows": {
            name: own.rows if own and own.verdict is Verdict.ENOUGH else None
            for name, own in owns.items()
        },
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
