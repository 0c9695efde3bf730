"""The cards of an evaluation."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, whole
from trainsize_engine.cards.scores import NAMES, in_sentence
from trainsize_engine.core import words
from trainsize_engine.questions.comparison import model_cards
from trainsize_engine.questions.comparison.calibration_cards import calibration_cards
from trainsize_engine.questions.comparison.case_cards import (
    cases_cards,
    splits_card,
    subgroup_cards,
)
from trainsize_engine.questions.comparison.column_cards import column_cards
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.headline import headline_cards
from trainsize_engine.questions.comparison.judging import correct, disagreements, judge_models
from trainsize_engine.questions.comparison.label_cards import review_cards
from trainsize_engine.questions.comparison.matrix_cards import confusions_card, matrix_card
from trainsize_engine.questions.comparison.naming import class_name, colours, labels
from trainsize_engine.questions.comparison.probability_cards import probability_cards
from trainsize_engine.questions.comparison.ranking import Pair
from trainsize_engine.questions.comparison.ranking_cards import (
    Contest,
    contest_cards,
)
from trainsize_engine.questions.comparison.recommendation import best_first, recommend
from trainsize_engine.questions.comparison.settings import Design, Test
from trainsize_engine.questions.planning import ValidationPlan, calculate, plan_cards


def evaluation_cards(evaluation: Evaluation) -> list[Card]:
    """A few short answers, each with its details. The recommended model's own cards come first."""
    contest, first = _contest(evaluation), recommend(evaluation).model
    order = list(dict.fromkeys([first, *best_first(evaluation)]))
    cards = headline_cards(evaluation, contest)
    details = contest_cards(contest) if contest else []
    if contest and any(test.test == Test.MCNEMAR for test in contest.ranking.closest.tests):
        details.append(_agreement_card(evaluation, contest.ranking.closest))
    details += filter(None, [splits_card(evaluation)] if evaluation.is_settled else ())
    details += [model_cards.grid_card(evaluation, n) for n in order if evaluation.models[n].grid]
    cards += details if evaluation.rows is None else _under(cards[-1].key, details)
    for name in order:
        if evaluation.classes:
            cards += filter(
                None, [matrix_card(evaluation, name), confusions_card(evaluation, name)]
            )
        if evaluation.classes or len(order) == 1:
            measures = model_cards.measures_card(evaluation, name)
            cards += _under("matrix" if len(order) > 1 else "", [measures])
    if not (evaluation.classes and evaluation.is_settled):
        return cards
    return [
        *cards,
        *_under("matrix", probability_cards(evaluation, order)),
        *review_cards(evaluation.review),
        *column_cards(evaluation),
        *calibration_cards(evaluation, order),
        *subgroup_cards(evaluation, first),
        *cases_cards(evaluation),
        *_validation_cards(evaluation, first),
    ]


def _under(key: str, cards: Iterable[Card]) -> list[Card]:
    return [replace(card, under=key) for card in cards]


def _validation_cards(evaluation: Evaluation, model: str) -> list[Card]:
    if (plan := validation_plan(evaluation, model)) is None:
        return []
    found = plan_cards(calculated := calculate(plan))[0]
    sentence = (
        f"To confirm the model elsewhere, test it on {calculated.rows:,} new "
        f"{'subjects' if evaluation.has_subjects else 'rows'}, about "
        f"{calculated.rows * plan.prevalence:,.0f} of them "
        f"{class_name(evaluation)}."
    )
    title = "Test rows for a validation study"
    return [
        replace(
            found,
            key="validation",
            title=title,
            sentences=(sentence,),
            is_headline=False,
            limits=(),
        )
    ]


def validation_plan(evaluation: Evaluation, model: str) -> ValidationPlan | None:
    if len(evaluation.classes) != 2 or not evaluation.models[model].calibrated:
        return None
    auc = evaluation.measured(model, "auc").value
    prevalence = float(f"{np.mean(evaluation.truth == evaluation.scorer.positive):.3g}")
    if not (auc >= 0.55 and 1e-5 < prevalence < 1):
        return None
    confidence = evaluation.inference.level.confidence
    return ValidationPlan(prevalence, min(round(auc, 2), 0.99), confidence=confidence)


def _contest(evaluation: Evaluation) -> Contest | None:
    ranking = judge_models(evaluation)
    if ranking is None:
        return None
    label, in_blocks = labels(evaluation).__getitem__, evaluation.design is Design.INDEPENDENT
    return Contest(
        ranking,
        evaluation.inference,
        label=label,
        in_sentence=lambda name: in_sentence(label(name)) if evaluation.settings else label(name),
        colour=colours(evaluation).__getitem__,
        score_name=NAMES[evaluation.scorer.metric],
        cases="blocks" if in_blocks else "test rows",
        cases_per_subject=None if in_blocks else evaluation.rows_per_subject,
    )


def _agreement_card(evaluation: Evaluation, pair: Pair) -> Card:
    right = [correct(evaluation, name) for name in (pair.first, pair.second)]
    only_first, only_second = disagreements(*right)
    first, second = (words.shortened(labels(evaluation)[n], 40) for n in (pair.first, pair.second))
    rows = (
        (f"{first} right", whole((right[0] & right[1]).sum()), whole(only_first)),
        (f"{first} wrong", whole(only_second), whole((~right[0] & ~right[1]).sum())),
    )
    table = CardTable(("", f"{second} right", f"{second} wrong"), rows, ((0, 0, 0.4), (0, 0.4, 0)))
    sentence = (
        "Only the shaded rows, where one model is right and the other wrong, bear on the test."
    )
    return Card("agreement", "McNemar's table", (sentence,), table=table)
