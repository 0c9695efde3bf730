"""What a wanted score would take, and cost."""

from trainsize_engine.cards.card import Card, CardTable, whole
from trainsize_engine.cards.scores import NAMES, in_sentence, in_subjects, score_cell, score_text
from trainsize_engine.core import words
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.forecast import (
    FORECAST_LIMIT,
    TIMES,
    Forecast,
    forecast_headers,
    forecast_line,
)
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.outlook import Outlook, rows_for
from trainsize_engine.questions.rows_needed.settings import Goal
from trainsize_engine.stats.curves import smooth

_MOST_COST_ROWS = 15


def amount(curves: Curves, rows: int) -> str:
    return f"{rows:,} rows{in_subjects(rows, curves.subjects and curves.rows / curves.subjects)}"


def outlook_cards(curves: Curves, outlook: Outlook | None, goal: Goal) -> list[Card]:
    if outlook is None:
        why = "It takes a model that clearly beats guessing, and a curve of at least three sizes."
        return [Card("outlook", "No forecast can be made", (why,))]
    forecast, metric = outlook.forecast, curves.metric
    title, sentences = (
        "What more rows would buy",
        ["Type a wanted score to see how many rows it takes."],
    )
    if goal.wanted is not None:
        title, sentences = _reaching(curves, outlook, goal.wanted, goal.cost_per_row)
    sentences.append(f"The forecast is for {in_sentence(MODELS[outlook.model].label)}.")
    if forecast.low is None:
        sentences.append(f"There is no calibrated band for {NAMES[metric]}, so no range is given.")
    rows = tuple(forecast_line(forecast, times, metric) for times in TIMES[1:].tolist())
    cards = [
        Card(
            "outlook",
            title,
            tuple(sentences),
            table=CardTable(forecast_headers(forecast, metric), rows),
            limits=(FORECAST_LIMIT,),
        )
    ]
    return (
        cards
        if goal.cost_per_row is None
        else [*cards, _cost_card(curves, forecast, goal.cost_per_row)]
    )


def _reaching(
    curves: Curves, outlook: Outlook, wanted: float, cost: float | None
) -> tuple[str, list[str]]:
    forecast, aim = outlook.forecast, words.capitalised(score_text(curves.metric, wanted))
    measured = smooth(curves.by_model[outlook.model].mean())
    if reached := rows_for(measured, curves.sizes[: len(measured)], wanted):
        return f"{aim} is already reached, with about {amount(curves, reached)}", []
    soonest, likely, latest = (
        rows_for(line, forecast.sizes, wanted)
        for line in (forecast.high, forecast.middle, forecast.low)
    )
    furthest = f"{TIMES[-1]} times your rows"
    if forecast.high is None:
        if likely is None:
            return f"Cannot tell whether {score_text(curves.metric, wanted)} is within reach", []
        return f"{aim} may take about {amount(curves, likely)}", []
    if soonest is None:
        return f"{aim} is not likely within {furthest}", [
            "Better columns may do more than more rows."
        ]
    if likely is None:
        return f"{aim} is possible from {amount(curves, soonest)} on", [
            f"More likely it takes over {furthest}."
        ]
    title = (
        f"{aim} takes from {soonest:,} to "
        f"{'' if latest else 'over '}{amount(curves, latest or int(forecast.sizes[-1]))}"
    )
    sentences = [f"The likeliest figure is about {amount(curves, likely)}."]
    if cost is not None and likely > curves.rows:
        sentences.append(
            f"The {likely - curves.rows:,} that you lack would cost "
            f"{(likely - curves.rows) * cost:,.0f}."
        )
    return title, sentences


def _cost_card(curves: Curves, forecast: Forecast, cost: float) -> Card:
    rows, owned = [], curves.rows
    for points in range(1, _MOST_COST_ROWS + 1):
        score = float(forecast.middle[0]) + points / 100
        needed = rows_for(forecast.middle, forecast.sizes, score)
        if needed is None:
            break
        bought, owned = max(needed - owned, 0), max(needed, owned)
        total = (owned - curves.rows) * cost
        rows.append(
            (
                f"+{points}",
                score_cell(curves.metric, score),
                whole(needed),
                whole(bought * cost),
                whole(total),
            )
        )
    if not rows:
        return Card(
            "cost",
            "The cost of each further point",
            (f"Even {TIMES[-1]} times the rows is not likely to buy one point.",),
        )
    return Card(
        "cost",
        "The cost of each further point",
        (
            f"At {words.number_text(cost)} a row, along the likely forecast. The rows that you "
            "have are free.",
        ),
        table=CardTable(
            (
                "Points",
                words.capitalised(NAMES[curves.metric]),
                "Rows",
                "This point costs",
                "In all",
            ),
            tuple(rows),
        ),
    )
