"""The cards of an evaluation."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, Cell, percent, whole
from trainsize_engine.cards.scores import NAMES, in_sentence, score_cell, training_faults
from trainsize_engine.cards.statistical_tests import TESTS
from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.preparation import NOISY_COPIES, Balance
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.comparison import model_cards
from trainsize_engine.questions.comparison.evaluation import Evaluation, OtherScore
from trainsize_engine.questions.comparison.judging import correct, disagreements, judge_models
from trainsize_engine.questions.comparison.naming import colours, labels
from trainsize_engine.questions.comparison.probability_cards import probability_cards
from trainsize_engine.questions.comparison.ranking import Pair
from trainsize_engine.questions.comparison.ranking_cards import (
    Contest,
    confidence_text,
    contest_cards,
    verdict_words,
)
from trainsize_engine.questions.comparison.settings import Design, Scheme, Test
from trainsize_engine.questions.comparison.uncertainty import Estimate, estimate
from trainsize_engine.stats.intervals import Side
from trainsize_engine.stats.measures import MEASURES, Metric

_BALANCING = {
    Balance.OVERSAMPLE: "rows of smaller classes were repeated",
    Balance.UNDERSAMPLE: "rows of larger classes were dropped",
    Balance.SMOTE: "smaller classes were filled up by SMOTE",
}


def evaluation_cards(evaluation: Evaluation) -> list[Card]:
    """Each model has a matrix and a table of measures, from the best model down."""
    contest, order = _contest(evaluation), _best_first(evaluation)
    cards = [_headline(evaluation, contest)]
    for name in order:
        if evaluation.classes:
            cards.append(model_cards.matrix_card(evaluation, name))
        if evaluation.classes or len(order) == 1:
            cards.append(model_cards.measures_card(evaluation, name))
    if contest:
        cards += contest_cards(contest)
        if any(test.test == Test.MCNEMAR for test in contest.ranking.closest.tests):
            cards.append(_agreement_card(evaluation, contest.ranking.closest))
    if evaluation.classes:
        cards += probability_cards(evaluation)
    return cards + [
        model_cards.grid_card(evaluation, n) for n in order if evaluation.models[n].grid
    ]


def other_score_sentences(scores: Sequence[OtherScore]) -> list[str]:
    sentences = []
    for each in scores:
        usual, other = (str(score_cell(each.metric, value)) for value in (each.usual, each.other))
        names, score = words.names(each.columns), NAMES[each.metric]
        if each.topic == "later":
            sentences.append(
                f"These scores are from shuffled rows. On the latest rows by {names}, {score} is "
                f"{other} and not {usual}."
            )
            continue
        with_it, without = (usual, other) if each.topic == "without" else (other, usual)
        sentences.append(
            f"{words.capitalised(score)} is {with_it} with {names} and {without} without. Say on "
            "the Dataset tab whether you would know that when you make the prediction; until then "
            f"it is {'used' if each.topic == 'without' else 'left out'}."
        )
    return sentences


def _best_first(evaluation: Evaluation) -> list[str]:
    return sorted(evaluation.models, key=lambda n: -np.nan_to_num(round(evaluation.score(n), 12)))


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


def _headline(evaluation: Evaluation, contest: Contest | None) -> Card:
    best, named, why = _best_first(evaluation)[0], labels(evaluation), _split_sentence(evaluation)
    limits = ["The scores hold for new rows that resemble the test rows."]
    if contest:
        title, sentences = verdict_words(contest)
        test = TESTS[contest.ranking.pairs[0].tests[0].test].why
        why = f"{why}; {test}" if why else words.capitalised(test)
        limits.append(
            "The best model was picked on the rows that scored it, which flatters its score "
            "a little."
        )
    elif not evaluation.complete:
        assert evaluation.splits is not None and evaluation.plan is not None
        done, plan = len(np.unique(evaluation.splits)), evaluation.plan
        title = f"So far: {_score_words(evaluation, best)}"
        sentences = [
            f"For {in_sentence(named[best])}, from {done:,} of {plan.folds * plan.repeats:,} "
            "splits. There is no verdict until all are in."
        ]
    elif len(evaluation.models) > 1:
        title = "Too few test rows to compare the models"
        sentences = ["Test on more rows of every class, or in fewer blocks."]
    else:
        title, sentences = f"{named[best]}: {_score_words(evaluation, best)}", []
    if (
        evaluation.complete
        and evaluation.classes
        and evaluation.score(best) <= _guessing(evaluation)
    ):
        sentences.insert(0, "No model here does better than guessing.")
    sentences = [*other_score_sentences(evaluation.other_scores), *sentences]
    sentences += [f"{why}.", *evaluation.notes] if why else evaluation.notes
    sentences += training_faults(
        {named.get(key, key): reason for key, reason in evaluation.failures.items()},
        {named[key]: len(model.unconverged) for key, model in evaluation.models.items()},
    )
    settings = evaluation.settings
    entries = [e.with_default(settings.preparation) for e in settings.models] if settings else []
    sources = [source for entry in entries for source in MODELS[entry.model].sources]
    sources += [e.preparation.balance for e in entries if e.preparation and e.preparation.balance]
    return Card(
        "headline",
        title,
        tuple(sentences),
        table=_overview(evaluation),
        method=_method(evaluation, entries),
        limits=tuple(limits),
        is_headline=True,
        sources=tuple(sources),
    )


def _score_words(evaluation: Evaluation, model: str) -> str:
    metric, inference = evaluation.scorer.metric, evaluation.inference
    value, low, high = (score_cell(metric, v) for v in astuple(estimate(evaluation, model, metric)))
    if not value:
        return f"{NAMES[metric]} is undefined, since the test rows lack a class"
    level = confidence_text(inference)
    spread = {
        Side.BOTH: f"{level} interval {low} to {high}",
        Side.LOWER: f"at least {low}, with {level} confidence",
        Side.UPPER: f"at most {high}, with {level} confidence",
    }[inference.level.side]
    return f"{NAMES[metric]} {value} ({spread})"


def _overview(evaluation: Evaluation) -> CardTable:
    metric, truth = evaluation.scorer.metric, evaluation.truth
    headers = ["Model", MEASURES[metric].label, *model_cards.bound_headers(evaluation)]
    extra = [] if metric is Metric.ACCURACY else ["Accuracy"]
    extra += ["Training accuracy"] if evaluation.settings else []

    def line(
        label: str, found: Estimate, accuracy: float, training: Floats | None
    ) -> tuple[Cell, ...]:
        value, low, high = (score_cell(metric, v) for v in astuple(found))
        more = {
            "Accuracy": accuracy,
            "Training accuracy": None if training is None else training.mean(),
        }
        cells = (percent(more[header]) for header in extra)
        return label, value or "undefined", *model_cards.bounds(evaluation, low, high), *cells

    rows = [
        line(
            labels(evaluation)[name],
            estimate(evaluation, name, metric),
            evaluation.measured(name, Metric.ACCURACY).value,
            evaluation.models[name].training,
        )
        for name in _best_first(evaluation)
    ]
    if evaluation.classes and "majority" not in evaluation.models:
        largest = int(np.bincount(truth).argmax())
        guess = Estimate(_guessing(evaluation), np.nan, np.nan)
        rows.append(line("Guessing", guess, (truth == largest).mean(), None))
    return CardTable((*headers, *extra), tuple(rows))


def _guessing(evaluation: Evaluation) -> float:
    return evaluation.scorer.guessing(evaluation.truth, int(np.bincount(evaluation.truth).argmax()))


def _split_sentence(evaluation: Evaluation, explains: bool = True) -> str:
    plan = evaluation.plan
    if plan is None:
        return ""
    rows = f"{evaluation.tested_rows:,}"
    times = f", repeated {plan.repeats} times" if plan.repeats > 1 else ""
    one = "subject" if evaluation.has_subjects else "row"
    text = {
        Scheme.KFOLD: f"by stratified {plan.folds}-fold cross-validation{times}",
        Scheme.HOLDOUT: f"on a stratified hold-out{times or f' of {rows} rows'}",
        Scheme.BOOTSTRAP: (
            f"on the rows left out of {words.count(plan.repeats, 'bootstrap sample')}"
        ),
        Scheme.LEAVE_ONE_OUT: f"by leaving out one {one} at a time",
        Scheme.LEAVE_GROUP_OUT: "by leaving out one subject at a time",
        Scheme.BLOCKS: f"in {plan.folds} disjoint blocks, each with its own training and test rows",
        Scheme.TIME: f"on the latest {rows} rows, after training on earlier ones",
        Scheme.TEST_FILE: f"on the {rows} rows of the test file",
    }[plan.scheme]
    if evaluation.has_subjects and "subject" not in text:
        text += ", with subjects kept whole"
    return f"Tested {text}" + (f" ({plan.why})" if plan.why and explains else "")


def _method(evaluation: Evaluation, entries: list[Entry]) -> str:
    settings = evaluation.settings
    if settings is None:
        return ""
    sentences = [
        f"The models were: {'; '.join(dict.fromkeys(map(_entry_method, entries)))}.",
        f"They were {in_sentence(_split_sentence(evaluation, explains=False))} (seed "
        f"{settings.splitting.seed}).",
        "Imputing, scaling, encoding and all other preparation saw training rows only.",
    ]
    if any(e.model == "knn" and e.preparation and e.preparation.noise for e in entries):
        sentences.append("Noisy copies seldom help nearest neighbours.")
    return " ".join(sentences)


def _entry_method(entry: Entry) -> str:
    model, how, grid = MODELS[entry.model], entry.preparation, entry.grid()
    steps = []
    for parameter in model.parameters:
        tried = dict.fromkeys(point.get(parameter.name, parameter.default) for point in grid)
        values = words.listed((f"{value:g}" for value in tried), 20, "or")
        steps.append(f"{in_sentence(parameter.label)} {values}")
    if how and how.balance:
        steps.append(f"{_BALANCING[how.balance]} until the classes were equal")
    if how and how.noise:
        steps.append(
            f"{NOISY_COPIES} copies of each row with normal noise of {how.noise:g} standard "
            "deviations"
        )
    if how and how.images:
        steps.append("a turned, a shifted and a thickened copy of each image")
    return model.method + (f" [{', '.join(steps)}]" if steps else "")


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
