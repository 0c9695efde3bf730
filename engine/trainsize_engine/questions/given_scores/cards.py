"""A table of scores in words."""

from itertools import cycle

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, decimal, whole
from trainsize_engine.cards.statistical_tests import TESTS
from trainsize_engine.core import words
from trainsize_engine.models.registry import PALETTE
from trainsize_engine.questions.comparison import Contest, contest_cards, verdict_words
from trainsize_engine.questions.given_scores.run import ScoreTable


def score_table_cards(table: ScoreTable) -> list[Card]:
    ranking, settings = table.ranking, table.settings
    contest = Contest(
        ranking,
        settings.inference,
        label=str,
        in_sentence=str,
        colour=dict(zip(table.names, cycle(PALETTE))).__getitem__,
        score_name="score",
        cases="folds" if table.folds else "data sets",
        more_cases_help=not table.folds,
    )
    title, sentences = verdict_words(contest)
    direction, sign = ("Lower", -1) if table.lower_is_better else ("Higher", 1)
    why = TESTS[ranking.pairs[0].tests[0].test].why
    sentences += [_what_rows_are(table), f"{direction} scores count as better; {why}."]
    if table.unused:
        sentences.append(f"Not taken as models' scores: {words.names(table.unused, 30)}.")
    scored = dict(zip(table.names, np.count_nonzero(~np.isnan(table.scores), axis=0), strict=True))
    rows = tuple(
        (name, decimal(sign * mean), whole(scored[name])) for name, mean in ranking.scores.items()
    )
    overview = CardTable(("Model", "Mean score", contest.cases.capitalize()), rows)
    headline = Card("headline", title, tuple(sentences), table=overview, is_headline=True)
    return [headline, *contest_cards(contest)]


def _what_rows_are(table: ScoreTable) -> str:
    what = f"folds of {table.folds}-fold cross-validation" if table.folds else "separate data sets"
    if table.averaged:
        return f"The {table.averaged:,} rows were averaged within each of their {what}."
    if table.is_guessed:
        return (
            f"No column says what the rows are. By their scores they were taken as {what}; if "
            "they are not, set “The rows are”."
        )
    return f"The rows are {what}."
