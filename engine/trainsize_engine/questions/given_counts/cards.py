"""A count of errors in words."""

from trainsize_engine.cards.card import Card, CardTable, decimal
from trainsize_engine.questions.comparison import (
    Evaluation,
    bound_headers,
    bounds,
    evaluation_cards,
)
from trainsize_engine.stats.intervals import (
    INTERVAL_NAMES,
    IntervalMethod,
    interval,
    normal_is_valid,
)


def error_cards(evaluation: Evaluation) -> list[Card]:
    (model,), tested = evaluation.models, len(evaluation.truth)
    errors, rows = int((evaluation.predicted(model) != evaluation.truth).sum()), []
    for method, name in INTERVAL_NAMES.items():
        if method is not IntervalMethod.NORMAL or normal_is_valid(errors, tested):
            low, high = interval(errors, tested, evaluation.inference.level, method)
            rows.append((name, *bounds(evaluation, decimal(low), decimal(high))))
    missing = "The textbook interval is not valid with so few errors or successes."
    by_method = Card(
        "intervals",
        "The error rate by each method",
        (missing,) if len(rows) < len(INTERVAL_NAMES) else (),
        table=CardTable(("Method", *bound_headers(evaluation)), tuple(rows)),
    )
    return [*evaluation_cards(evaluation), by_method]
