"""Where does a learning curve lead?"""

from collections.abc import Iterable

from trainsize_engine.core.jobs import single_step
from trainsize_engine.questions.forecast.cards import FORECAST_LIMIT, forecasts_cards
from trainsize_engine.questions.forecast.extrapolation import (
    TIMES,
    Forecast,
    can_forecast,
    forecast,
)
from trainsize_engine.questions.forecast.run import Forecasts, ForecastSettings, forecast_table
from trainsize_engine.questions.question import Question, Summary

__all__ = ["FORECAST_LIMIT", "TIMES", "can_forecast", "forecast"]


def _lines(forecast: Forecast, times: Iterable[float], name: str | None) -> list[Summary]:
    return [
        {"curve": name, "times": int(each) if each % 1 == 0 else each}
        | dict(zip(("score", "low", "high"), forecast.at(each), strict=True))
        for each in times
    ]


def _summary(result: Forecasts) -> Summary:
    lines = (_lines(c.forecast, result.settings.times, c.name) for c in result.curves)
    return {"forecasts": [line for own in lines for line in own]}


QUESTIONS = (
    Question(
        tag="forecast",
        heading="What would more rows buy?",
        defaults=ForecastSettings(),
        result=Forecasts,
        run=lambda own, given: single_step("Forecasting", forecast_table, given.dataset.table, own),
        cards=forecasts_cards,
        summary=_summary,
        command="forecast",
        help="extend learning curves given as the columns size, score, [curve, sd, train]",
        tab="Sizing",
        title="I have a learning curve",
        button="Extend the curve",
        introduction="Open a table with the columns size and score, and if you have them sd, "
        "train and curve.",
    ),
)
