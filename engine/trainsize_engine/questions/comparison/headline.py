"""What to use and how good it is, with the verdict beneath."""

from collections.abc import Callable, Sequence

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, Cell, percent
from trainsize_engine.cards.contents import ASSUMPTION
from trainsize_engine.cards.scores import (
    AUC_SCALE,
    NAMES,
    in_sentence,
    rounded_score,
    score_cell,
    training_faults,
)
from trainsize_engine.cards.statistical_tests import TESTS
from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.comparison import model_cards
from trainsize_engine.questions.comparison.evaluation import Evaluation, OtherScore
from trainsize_engine.questions.comparison.matrix_cards import threshold_sentence
from trainsize_engine.questions.comparison.methods import method, split_sentence
from trainsize_engine.questions.comparison.naming import labels
from trainsize_engine.questions.comparison.ranking import Outcome
from trainsize_engine.questions.comparison.ranking_cards import (
    Contest,
    confidence_text,
    verdict_words,
)
from trainsize_engine.questions.comparison.recommendation import LEVEL, best_first, recommend
from trainsize_engine.questions.comparison.uncertainty import Estimate, estimate, two_sided
from trainsize_engine.stats.intervals import Side
from trainsize_engine.stats.measures import MEASURES, Metric


def headline_cards(evaluation: Evaluation, contest: Contest | None) -> list[Card]:
    """Typed counts get the verdict alone."""
    named, settings, verdicts = labels(evaluation), evaluation.settings, []
    entries = [e.with_default(settings.preparation) for e in settings.models] if settings else []
    how, why = method(evaluation, entries), split_sentence(evaluation)
    if contest:
        title, sentences = verdict_words(contest)
        test = TESTS[contest.ranking.pairs[0].tests[0].test].why
        why = f"{why}; {test}." if why and not how else f"{words.capitalised(test)}."
        if evaluation.rows is None:
            sentences.append(why)
        else:
            verdicts = [
                Card(
                    "verdict", title, tuple(sentences), method=f"{why} {contest.allowance}".strip()
                )
            ]
            title, sentences = _recommendation(evaluation, contest)
            how = f"{how} {_picking_method(evaluation)}".strip()
    else:
        title, sentences = _without_contest(evaluation)
    sentences = [*other_score_sentences(evaluation.other_scores), *sentences]
    if evaluation.complete and evaluation.cutoff.asked:
        sentences += _at_the_threshold(evaluation, recommend(evaluation).model)
    sentences += evaluation.notes
    sentences += training_faults(
        {named.get(key, key): reason for key, reason in evaluation.failures.items()},
        {named[key]: len(model.unconverged) for key, model in evaluation.models.items()},
    )
    sources = [source for entry in entries for source in MODELS[entry.model].sources]
    sources += [e.preparation.balance for e in entries if e.preparation and e.preparation.balance]
    headline = Card(
        "headline",
        title,
        tuple(sentences),
        table=_overview(evaluation),
        method=how,
        limits=(
            "The scores hold for new rows that resemble the test rows.",
            *([ASSUMPTION] if evaluation.embedded_by else []),
        ),
        is_headline=True,
        sources=tuple(sources),
    )
    return [headline, *verdicts]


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


def _recommendation(evaluation: Evaluation, contest: Contest) -> tuple[str, list[str]]:
    advice, metric = recommend(evaluation), evaluation.scorer.metric
    name, value = contest.in_sentence(advice.model), advice.expected.value
    score = f"{NAMES[metric]} {rounded_score(metric, value)}"
    spread = f"On new rows, expect {_spread(evaluation, advice.expected, rounded_score)}."
    if not _beats_guessing(evaluation):
        return "No model clearly beats guessing", [
            f"Guessing scores {rounded_score(metric, _guessing(evaluation))}, and which model "
            "comes first may be luck.",
            f"If you must have one, take {name}, with {score}.",
            spread,
            "The Sizing tab says whether more rows would help."
            if evaluation.settings
            else "More test rows would tell.",
        ]
    rivals: dict[Outcome, list[str]] = {outcome: [] for outcome in Outcome}
    for pair in contest.ranking.pairs:
        if advice.model in (pair.first, pair.second):
            other = pair.second if pair.first == advice.model else pair.first
            rivals[pair.outcome].append(contest.in_sentence(other))
    capital = words.capitalised if evaluation.settings else str
    sentences = [
        capital(wording.format(words.listed(rivals[outcome], 4)))
        for outcome, wording in (
            (Outcome.BETTER, "It beat {}."),
            (Outcome.EQUIVALENT, "{} did as well."),
            (Outcome.NOT_ENOUGH_EVIDENCE, "{} may be as good."),
        )
        if rivals[outcome]
    ]
    if advice.model != contest.ranking.leader:
        leader = contest.in_sentence(contest.ranking.leader)
        sentences.append(capital(f"{name} is simpler than {leader}, whose lead may be luck."))
    measured = evaluation.score(advice.model)
    if rounded_score(metric, value) != rounded_score(metric, measured):
        spread += (
            f" The table's {score_cell(metric, measured)} is a little high, since whichever model "
            "is picked has had some luck."
        )
    about_auc = _about_auc(evaluation, advice.model) if metric is Metric.AUC else []
    return f"Use {name}: {score}", [*sentences[:1], spread, *sentences[1:], *about_auc]


def _about_auc(evaluation: Evaluation, model: str) -> list[str]:
    """A model can put rows in a good order and still call them badly."""
    is_pair = len(evaluation.classes) == 2
    sentences = [AUC_SCALE, *([] if is_pair else ["Here it is the mean over the classes."])]
    right = evaluation.measured(model, "accuracy").value
    usual = np.bincount(evaluation.truth).max() / len(evaluation.truth)
    if right <= usual + 0.005 and not evaluation.cutoff.asked:
        remedy = " Set a threshold under “Misses and false alarms”." if is_pair else ""
        sentences.append(
            f"It ranks rows better than it calls them: {right:.0%} of its calls are right, and "
            f"always naming the largest class gets {usual:.0%}.{remedy}"
        )
    return sentences


def _picking_method(evaluation: Evaluation) -> str:
    reach = words.points(max(LEVEL, evaluation.inference.within))
    rule = (
        f"the simplest model that none beat, within {reach} of the best"
        if evaluation.settings
        else "the model that scored best"
    )
    return (
        f"The recommendation is {rule}. Its quoted score is lowered by any luck that the picking "
        "gained, as estimated from the errors of the differences; the table has the scores as "
        "measured."
    )


def _without_contest(evaluation: Evaluation) -> tuple[str, list[str]]:
    best, metric = best_first(evaluation)[0], evaluation.scorer.metric
    own, label = estimate(evaluation, best, metric), labels(evaluation)[best]
    score = (
        f"{NAMES[metric]} {score_cell(metric, own.value)} "
        f"({_spread(evaluation, own, score_cell, True)})"
    )
    if np.isnan(own.value):
        score = f"{NAMES[metric]} is undefined, since the test rows lack a class"
    if not evaluation.complete:
        assert evaluation.splits is not None and evaluation.plan is not None
        done, plan = len(np.unique(evaluation.splits)), evaluation.plan
        return f"So far: {score}", [
            f"For {in_sentence(label)}, from {done:,} of {plan.folds * plan.repeats:,} splits. "
            "There is no verdict until all are in."
        ]
    if len(evaluation.models) > 1:
        advice = "Test on more rows of every class, or in fewer blocks."
        return "Too few test rows to compare the models", [advice]
    is_useless = evaluation.classes and own.value <= _guessing(evaluation)
    sentences = ["No model here does better than guessing."] if is_useless else []
    return f"{label}: {score}", sentences + (
        [f"{how}."] if (how := split_sentence(evaluation)) else []
    )


def _beats_guessing(evaluation: Evaluation) -> bool:
    if not evaluation.classes:
        return True
    sided, metric, advice = two_sided(evaluation), evaluation.scorer.metric, recommend(evaluation)
    luck = evaluation.score(advice.model) - advice.expected.value
    return estimate(sided, advice.model, metric).low - luck > _guessing(evaluation)


def _at_the_threshold(evaluation: Evaluation, model: str) -> list[str]:
    if not (sentence := threshold_sentence(evaluation, model)):
        return []
    found, cleared = (
        evaluation.measured(model, key).value for key in ("sensitivity", "specificity")
    )
    if np.isnan(found + cleared):
        return [sentence]
    sentences = [
        sentence,
        f"That finds {found:.0%} of them, and rightly passes over {cleared:.0%} of the others.",
    ]
    if costs := evaluation.cutoff.costs:
        sentences.append(f"It counts a miss as {costs[1] / costs[0]:.3g} times a false alarm.")
    if found < (wanted := evaluation.cutoff.min_sensitivity or 0) - 0.005:
        sentences.append(
            f"That falls short of your {100 * wanted:g}%: it takes more positive rows to set so "
            "strict a threshold."
        )
    return sentences


def _spread(
    evaluation: Evaluation,
    own: Estimate,
    spell: Callable[[str, float], object],
    leads: bool = False,
) -> str:
    low, high = (spell(evaluation.scorer.metric, end) for end in (own.low, own.high))
    level = confidence_text(evaluation.inference)
    return {
        Side.BOTH: f"{level} interval {low} to {high}"
        if leads
        else f"{low} to {high} ({level} interval)",
        Side.LOWER: f"at least {low}, with {level} confidence",
        Side.UPPER: f"at most {high}, with {level} confidence",
    }[evaluation.inference.level.side]


def _overview(evaluation: Evaluation) -> CardTable:
    metric, truth = evaluation.scorer.metric, evaluation.truth
    headers = ["Model", MEASURES[metric].label, *model_cards.bound_headers(evaluation)]
    extra = [] if metric is Metric.ACCURACY else ["Accuracy"]
    extra += ["Training accuracy"] if evaluation.settings else []

    def line(
        label: str, found: Estimate, accuracy: float, training: Floats | None
    ) -> tuple[Cell, ...]:
        value, low, high = (score_cell(metric, v) for v in found.figures)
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
        for name in best_first(evaluation)
    ]
    if evaluation.classes and "majority" not in evaluation.models:
        largest = int(np.bincount(truth).argmax())
        guess = Estimate(_guessing(evaluation), np.nan, np.nan)
        rows.append(line("Guessing", guess, (truth == largest).mean(), None))
    return CardTable((*headers, *extra), tuple(rows))


def _guessing(evaluation: Evaluation) -> float:
    return evaluation.scorer.guessing(evaluation.truth, int(np.bincount(evaluation.truth).argmax()))
