"""The cards of an evaluation or of a table of scores."""

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, Cell, decimal, percent, whole
from trainsize_engine.cards.scores import NAMES, in_sentence, score_cell
from trainsize_engine.core import words
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.preparation import NOISY_COPIES, Balance
from trainsize_engine.models.registry import MODELS, PALETTE
from trainsize_engine.questions.comparison import model_cards
from trainsize_engine.questions.comparison.elsewhere import ScoreTable
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.judging import disagreements, judge_models
from trainsize_engine.questions.comparison.probability_cards import probability_cards
from trainsize_engine.questions.comparison.ranking import Pair
from trainsize_engine.questions.comparison.ranking_cards import (
    Contest,
    confidence_text,
    ranking_cards,
    verdict_words,
)
from trainsize_engine.questions.comparison.settings import (
    ComparisonSettings,
    Design,
    ErrorCounts,
    Scheme,
)
from trainsize_engine.questions.comparison.uncertainty import estimate
from trainsize_engine.stats.intervals import Side
from trainsize_engine.stats.measures import Measures
from trainsize_engine.stats.scores import Metric

_WHY_TEST = {
    "Corrected paired t": "the splits share rows, so the corrected paired t-test is used",
    "5×2 cross-validated F": "the 5×2 test is used",
    "McNemar": "the models met the same rows, so McNemar's test is used",
    "DeLong": "the models met the same rows, so DeLong's test is used",
    "Paired z": "the models met the same rows, so a paired test on those rows is used",
    "Paired t over subjects": "a subject's rows are related, so the test pairs whole subjects",
    "Wilcoxon signed-rank": "the test sets are independent, so Wilcoxon's signed-rank test is used",
    "Paired t": "the test sets are independent, so the plain paired t-test is valid",
}
_BALANCING = {
    Balance.OVERSAMPLE: "rows of smaller classes were repeated",
    Balance.UNDERSAMPLE: "rows of larger classes were dropped",
    Balance.SMOTE: "smaller classes were filled up by SMOTE",
}


def shown_model(evaluation: Evaluation, measures: dict[str, Measures]) -> str:
    """The model that the user picked to look at, or else the best."""
    if evaluation.view.model in measures:
        return str(evaluation.view.model)
    return _best_first(evaluation, measures)[0]


def evaluation_cards(evaluation: Evaluation, every_model: bool) -> list[Card]:
    measures = {name: evaluation.measures(name) for name in evaluation.models}
    contest = _contest(evaluation, measures)
    cards = [_headline(evaluation, measures, contest)]
    order = _best_first(evaluation, measures)
    for name in order if every_model else [shown_model(evaluation, measures)]:
        suffix = f" {name}" * every_model
        if evaluation.classes:
            cards.append(model_cards.matrix_card(evaluation, name, f"matrix{suffix}"))
        if evaluation.classes or len(order) == 1:
            cards.append(
                model_cards.measures_card(evaluation, name, measures[name], f"measures{suffix}")
            )
    if isinstance(evaluation.settings, ErrorCounts):
        cards.append(model_cards.interval_methods_card(evaluation.settings, evaluation))
    if contest:
        cards += ranking_cards(contest)
        if any(test.name == "McNemar" for test in contest.ranking.closest.tests):
            cards.append(_agreement_card(evaluation, contest.ranking.closest))
    if evaluation.classes:
        cards += probability_cards(evaluation)
    return cards + [
        model_cards.grid_card(evaluation, n) for n in order if evaluation.models[n].grid
    ]


def score_table_cards(table: ScoreTable) -> list[Card]:
    ranking, settings = table.ranking(), table.settings
    colours = {name: PALETTE[at % len(PALETTE)] for at, name in enumerate(table.names)}
    contest = Contest(
        ranking, settings.inference, str, str, colours.__getitem__, "the mean score", "data sets"
    )
    title, sentences = verdict_words(contest)
    direction = "Lower" if settings.lower_is_better else "Higher"
    sentences.append(
        f"{direction} scores count as better; {_WHY_TEST[ranking.pairs[0].tests[0].name]}."
    )
    scored = dict(zip(table.names, np.count_nonzero(~np.isnan(table.scores), axis=0), strict=True))
    sign = -1 if settings.lower_is_better else 1
    rows = tuple(
        (name, decimal(sign * mean), whole(scored[name])) for name, mean in ranking.scores.items()
    )
    headline = Card(
        "headline",
        title,
        tuple(sentences),
        table=CardTable(("Model", "Mean score", "Data sets"), rows),
        limits=(
            "The tests assume that each row of scores comes from its own data. Folds of one "
            "cross-validation do not, and give false alarms here.",
        ),
        is_headline=True,
    )
    return [headline, *ranking_cards(contest)]


def _best_first(evaluation: Evaluation, measures: dict[str, Measures]) -> list[str]:
    metric = evaluation.scorer.metric
    return sorted(
        measures, key=lambda name: -np.nan_to_num(round(measures[name].of(metric).value, 12))
    )


def _contest(evaluation: Evaluation, measures: dict[str, Measures]) -> Contest | None:
    ranking = judge_models(evaluation, measures) if evaluation.complete else None
    if ranking is None:
        return None
    models, is_ours = evaluation.models, isinstance(evaluation.settings, ComparisonSettings)
    in_blocks = evaluation.design is Design.INDEPENDENT
    return Contest(
        ranking,
        evaluation.settings.inference,
        lambda name: models[name].label,
        lambda name: in_sentence(models[name].label) if is_ours else models[name].label,
        lambda name: models[name].colour,
        NAMES[evaluation.scorer.metric],
        "blocks" if in_blocks else "test rows",
        None if in_blocks else evaluation.rows_per_subject,
    )


def _headline(
    evaluation: Evaluation, measures: dict[str, Measures], contest: Contest | None
) -> Card:
    metric, best = evaluation.scorer.metric, _best_first(evaluation, measures)[0]
    label, why = evaluation.models[best].label, _split_sentence(evaluation)
    if contest:
        title, sentences = verdict_words(contest)
        test = _WHY_TEST[contest.ranking.pairs[0].tests[0].name]
        why = f"{why}; {test}" if why else words.capitalised(test)
    elif not evaluation.complete:
        assert evaluation.splits is not None and evaluation.plan is not None
        done, planned = (
            len(np.unique(evaluation.splits)),
            evaluation.plan.folds * evaluation.plan.repeats,
        )
        title = f"So far: {_score_words(evaluation, measures[best])}"
        sentences = [
            f"For {in_sentence(label)}, from {done:,} of {planned:,} splits. There is no verdict "
            "until all are in."
        ]
    else:
        title, sentences = f"{label}: {_score_words(evaluation, measures[best])}", []
        if len(measures) > 1:
            title = "Too few test rows to compare the models"
            sentences = ["Test on more rows of every class, or in fewer blocks."]
    sentences += [f"{why}."] * bool(why) + [*evaluation.notes]
    sentences += [
        f"{name} could not be trained: {reason}." for name, reason in evaluation.failures.items()
    ]
    limits = ["The scores hold for new rows that resemble the test rows."]
    if len(measures) > 1:
        limits.append(
            "The best model was picked on the rows that scored it, which flatters its score "
            "a little."
        )
    return Card(
        "headline",
        title,
        tuple(sentences),
        table=_overview(evaluation, measures, metric),
        method=_method(evaluation),
        limits=tuple(limits),
        is_headline=True,
    )


def _score_words(evaluation: Evaluation, measures: Measures) -> str:
    metric, inference = evaluation.scorer.metric, evaluation.settings.inference
    found = estimate(evaluation, measures, metric)
    value, low, high = (score_cell(metric, v) for v in (found.value, found.low, found.high))
    if not value:
        return f"{NAMES[metric]} is undefined, since the test rows lack a class"
    level = confidence_text(inference)
    spread = {
        Side.BOTH: f"{level} interval {low} to {high}",
        Side.LOWER: f"at least {low}, with {level} confidence",
        Side.UPPER: f"at most {high}, with {level} confidence",
    }[inference.level.side]
    return f"{NAMES[metric]} {value} ({spread})"


def _overview(evaluation: Evaluation, measures: dict[str, Measures], metric: Metric) -> CardTable:
    is_ours = isinstance(evaluation.settings, ComparisonSettings)
    headers = ["Model", words.capitalised(NAMES[metric]), *model_cards.bound_headers(evaluation)]
    headers += ["Accuracy"] * (metric is not Metric.ACCURACY) + ["Training accuracy"] * is_ours
    rows: list[tuple[Cell, ...]] = []
    for name in _best_first(evaluation, measures):
        model, found = evaluation.models[name], estimate(evaluation, measures[name], metric)
        value, low, high = (score_cell(metric, v) for v in (found.value, found.low, found.high))
        row = [model.label, value or "undefined", *model_cards.bounds(evaluation, low, high)]
        row += [percent(measures[name].of("accuracy").value)] * (metric is not Metric.ACCURACY)
        rows.append((*row, *([] if model.training is None else [percent(model.training.mean())])))
    if evaluation.classes and "majority" not in evaluation.models:
        truth = evaluation.truth
        largest = int(np.bincount(truth).argmax())
        row = ["Guessing", score_cell(metric, evaluation.scorer.guessing(truth, largest))]
        row += model_cards.bounds(evaluation, "", "")
        row += [percent((truth == largest).mean())] * (metric is not Metric.ACCURACY)
        rows.append((*row, *[""] * is_ours))
    return CardTable(tuple(headers), tuple(rows))


def _split_sentence(evaluation: Evaluation, explains: bool = True) -> str:
    plan = evaluation.plan
    if plan is None:
        return ""
    rows, times = (
        f"{evaluation.tested_rows:,}",
        f", repeated {plan.repeats} times" * (plan.repeats > 1),
    )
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
    whole_subjects = ", with subjects kept whole" * (
        evaluation.has_subjects and "subject" not in text
    )
    return f"Tested {text}{whole_subjects}" + (f" ({plan.why})" if plan.why and explains else "")


def _method(evaluation: Evaluation) -> str:
    settings = evaluation.settings
    if not isinstance(settings, ComparisonSettings):
        return ""
    entries = [entry.with_default(settings.preparation) for entry in settings.models]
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
    right = [evaluation.predicted(name) == evaluation.truth for name in (pair.first, pair.second)]
    only_first, only_second = disagreements(*right)
    first, second = (
        words.shortened(evaluation.models[n].label, 40) for n in (pair.first, pair.second)
    )
    rows = (
        (f"{first} right", whole((right[0] & right[1]).sum()), whole(only_first)),
        (f"{first} wrong", whole(only_second), whole((~right[0] & ~right[1]).sum())),
    )
    table = CardTable(("", f"{second} right", f"{second} wrong"), rows, ((0, 0, 0.4), (0, 0.4, 0)))
    sentence = (
        "Only the shaded rows, where one model is right and the other wrong, bear on the test."
    )
    return Card("agreement", "McNemar's table", (sentence,), table=table)
