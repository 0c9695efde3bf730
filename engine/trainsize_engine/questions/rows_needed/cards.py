"""Learning curves in words and as a chart."""

from dataclasses import replace

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, Cell, whole
from trainsize_engine.cards.chart import INK, Axis, Chart, Mark, Series, Style
from trainsize_engine.cards.scores import (
    NAMES,
    in_sentence,
    score_axis,
    score_cell,
    score_text,
    training_faults,
)
from trainsize_engine.core import words
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.forecast import (
    FORECAST_LIMIT,
    FORECAST_METHOD,
    doubling_sentence,
    forecast_series,
)
from trainsize_engine.questions.representative_size import rounded_size, sweep_card, sweep_cards
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.outlook import Outlook
from trainsize_engine.questions.rows_needed.outlook_cards import amount, outlook_cards
from trainsize_engine.questions.rows_needed.run import Sizing
from trainsize_engine.questions.rows_needed.verdict import Answer, Verdict, judge
from trainsize_engine.stats.curves import score_at, smooth


def _named(model: str) -> str:
    return in_sentence(MODELS[model].label)


def sizing_cards(result: Sizing) -> list[Card]:
    sweep, curves, outlook = result.sweep, result.curves, result.outlook
    if sweep.target is None:
        return sweep_cards(sweep)
    if curves is None:
        waiting = ("No model has been trained yet.",)
        return [Card("headline", "No answer yet", waiting, is_headline=True), sweep_card(sweep)]
    ahead = outlook_cards(curves, outlook, result.goal) if result.goal else []
    headline = curves_headline(curves, sweep.main.size, outlook)
    return [headline, *ahead[:1], curves_card(curves, outlook), *ahead[1:], sweep_card(sweep)]


def curves_headline(
    curves: Curves, representative: int | None, outlook: Outlook | None = None
) -> Card:
    answer = curves_answer(curves)
    limits = [
        "The answer holds for these models and columns, and for new rows that resemble these."
    ]
    if answer is None and curves.complete:
        title = "Cannot tell how many rows are needed"
        sentences = [curves.obstacle or "No set of test rows held more than one class."]
    elif answer is None:
        title, sentences = "No answer yet", ["The models have not reached the largest size."]
    elif curves.complete:
        title, sentences = _verdict(curves, answer)
        if outlook and answer.verdict is Verdict.MORE_HELPS:
            sentences.insert(1, doubling_sentence(outlook.forecast, curves.metric))
            limits.append(FORECAST_LIMIT)
    else:
        title, sentences = _so_far(curves, answer)
    sentences += training_faults(
        {MODELS[name].label: reason for name, reason in curves.failures.items()},
        {MODELS[name].label: len(curve.unconverged) for name, curve in curves.by_model.items()},
    )
    if curves.unscored:
        limits.append(f"Class {words.names(curves.unscored)} is too small to be scored on its own.")
    return Card(
        "headline",
        title,
        tuple(sentences),
        table=_model_table(curves, representative, answer is not None),
        limits=tuple(limits),
        is_headline=True,
    )


def curves_answer(curves: Curves) -> Answer | None:
    """The answer, once the curves are long enough to give one."""
    is_long_enough = curves.complete or curves.reach == len(curves.sizes)
    answer = judge(curves)
    flat = answer is not None and answer.largest > 10_000 and answer.verdict is Verdict.ENOUGH
    if answer is not None and not curves.complete:
        # Quick models get there first, and may be far from the best.
        scores = (curves.by_model[name].mean().max(initial=0) for name in curves.contenders)
        if max(scores) > answer.best_score + 2 * curves.settings.within:
            return None
    return answer if is_long_enough or flat else None


def _so_far(curves: Curves, answer: Answer) -> tuple[str, list[str]]:
    """A first look, which makes no claim that it cannot keep."""
    basis = [f"Provisional, from {words.count(answer.repeats, 'repeat')}."]
    lead = answer.best_score - (curves.guess or 0)
    is_early = answer.repeats < 3 and lead > 0.05 and curves.rows >= 2000
    if curves.obstacle or not (answer.has_signal or is_early):
        return "Too early to tell", basis
    if answer.gain.mean >= curves.settings.within:
        return "So far, more rows look helpful", basis
    return f"So far, about {amount(curves, answer.rows)} look enough", basis


def _verdict(curves: Curves, answer: Answer) -> tuple[str, list[str]]:
    metric, within = curves.metric, curves.settings.within
    held = f"{curves.rows:,}" + (f" ({curves.subjects:,} subjects)" if curves.subjects else "")
    best = (
        f"With {answer.largest:,} rows the best model, {_named(answer.best_model)}, scores "
        f"{score_text(metric, answer.best_score)}"
    )
    guess = f"guessing scores {score_cell(metric, curves.guess)}"
    doubling = f"Going from {answer.largest // 2:,} to {answer.largest:,} training rows gained"
    if answer.verdict is Verdict.ENOUGH:
        return f"About {amount(curves, answer.rows)} are enough", [
            _likely(curves, answer),
            f"You have {held}.",
            f"With {answer.rows:,} rows the best model, {_named(answer.model)}, scores "
            f"{score_text(metric, answer.score)}; the best with {answer.largest:,} is "
            f"{score_cell(metric, answer.best_score)}.",
            *_cautions(curves, answer),
        ]
    if answer.verdict is Verdict.MORE_HELPS:
        return "More rows would still help", [
            f"You have {held}, and scores are still rising.",
            f"{doubling} {words.points(answer.gain.mean)}.",
            f"{best}; {guess}.",
        ]
    if answer.verdict is Verdict.NO_SIGNAL:
        return "No model beats guessing", [
            f"{best}, and {guess}: no more than chance can explain.",
            "So no number of rows can be recommended. Check the column to predict, or add "
            "columns that bear on it.",
        ]
    if curves.obstacle:
        why = [curves.obstacle]
    elif answer.repeats < 2:
        why = ["One repeat cannot show how much the scores vary. Use more repeats."]
    elif not answer.has_signal:
        why = [f"{best}, and {guess}, but with {held} rows that lead may be chance."]
        why.append("More rows would tell.")
    elif curves.sizes[0] > 0.55 * answer.largest:
        why = ["The sizes do not span a doubling of the rows. Add a smaller size."]
    else:
        why = [
            f"{doubling} {words.points(answer.gain.mean)}, give or take "
            f"{words.points(answer.gain.error)}: too noisy to compare with {words.points(within)}.",
            f"{best}. You have {held}; more rows would tell.",
        ]
    return "Cannot tell how many rows are needed", why


def _likely(curves: Curves, answer: Answer) -> str:
    if answer.rows <= words.round_up(curves.sizes[0]):
        return "That is the smallest size tried, so fewer may do."
    low, high = answer.likely
    return f"Likely between {low:,} and {high:,}." if low < high else "The repeats agree on that."


def _cautions(curves: Curves, answer: Answer) -> list[str]:
    if curves.levelled_off:
        return [f"The curves were flat, so training stopped at {answer.largest:,} rows."]
    if answer.largest < curves.rows / 2:
        return [f"Sizes above {answer.largest:,} rows were not tried."]
    return [
        f"With far more rows, {_named(name)} might do better: that curve is still rising."
        for name in curves.by_model
        if (own := judge(curves, name))
        and own.verdict is Verdict.MORE_HELPS
        and own.best_score + own.gain.mean > answer.best_score + curves.settings.within / 2
    ][:1]


def _model_table(curves: Curves, representative: int | None, has_answer: bool) -> CardTable:
    headers = ["Model", f"Best {NAMES[curves.metric]}", "Rows it needs"]
    if representative:
        headers.append(f"Are {rounded_size(representative):,} enough?")
    rows = []
    for name, curve in curves.by_model.items():
        cells: list[Cell] = ["", "failed" if name in curves.failures else "", ""]
        own = judge(curves, name) if has_answer and name not in curves.failures else None
        if own and (curves.complete or own.verdict is not Verdict.CANNOT_TELL):
            needs: dict[Verdict, Cell] = {
                Verdict.ENOUGH: whole(own.rows),
                Verdict.MORE_HELPS: f"over {own.largest:,}",
                Verdict.CANNOT_TELL: "cannot tell",
                Verdict.NO_SIGNAL: "no signal",
            }
            suffices = _suffices(curves, name, own, representative or 1)
            cells = [score_cell(curves.metric, own.best_score), needs[own.verdict], suffices]
        elif curve.reach and name not in curves.failures:
            cells[0] = score_cell(curves.metric, smooth(curve.mean())[-1])
        rows.append((MODELS[name].label, *cells)[: len(headers)])
    return CardTable(tuple(headers), tuple(rows))


def _suffices(curves: Curves, name: str, own: Answer, representative: int) -> str:
    """Whether the representative size is enough for one model."""
    if own.verdict is Verdict.ENOUGH and own.rows <= rounded_size(representative):
        return "yes"
    if own.verdict not in (Verdict.ENOUGH, Verdict.MORE_HELPS) or representative > own.largest:
        return "not known"
    means = smooth(curves.by_model[name].mean())
    loss = means[-1] - float(score_at(means, curves.sizes[: len(means)], representative))
    return f"no, {words.points(loss)} short" if loss >= 0.001 else "no"


def curves_card(curves: Curves, outlook: Outlook | None = None) -> Card:
    series, rows = [], []
    for name, curve in curves.by_model.items():
        model, sizes = MODELS[name], curves.sizes[: curve.reach]
        mean, spread = curve.mean(), curve.spread()
        low, high = (mean - spread).clip(0, 1), (mean + spread).clip(0, 1)
        series.append(Series(model.label, sizes, mean, model.colour, Style.JOINED_DOTS, low, high))
        rows += [
            (model.label, whole(size), *(score_cell(curves.metric, v) for v in values), whole(n))
            for size, n, *values in zip(sizes, curve.repeats, mean, spread, strict=False)
        ]
    if outlook:
        series.append(forecast_series(outlook.forecast, MODELS[outlook.model].colour))
    marks = [Mark(curves.rows, f"you have {curves.rows:,}")]
    if curves.complete and (answer := judge(curves)) and answer.recommended:
        marks.insert(0, Mark(answer.rows, f"enough: {answer.rows:,}", INK))
    levels: tuple[Mark, ...] = ()
    if (guess := curves.guess) is not None:
        # A line far below the curves would squeeze them flat.
        drawn = np.concatenate([s.y for s in series])
        is_off = bool(len(drawn) > 8 and drawn.min() - guess > max(np.ptp(drawn), 0.1))
        levels = (
            Mark(
                guess,
                f"{'↓ ' if is_off else ''}Guessing: {score_cell(curves.metric, guess)}",
                is_off=is_off,
            ),
        )
    x = Axis("Training rows", log=True, spans=(float(curves.sizes[0]),))
    y = score_axis(curves.metric)
    if not any(len(s.x) for s in series):
        y = replace(y, spans=(0.5, 1))
    sources = ("nadeau", *(source for name in curves.by_model for source in MODELS[name].sources))
    return Card(
        "curves",
        "How models improve with more rows",
        ("Scores on rows the models never saw. Bands show the spread between repeats.",),
        Chart(x, y, tuple(series), tuple(marks), levels),
        CardTable(("Model", "Rows", y.label, "Spread", "Repeats"), tuple(rows)),
        f"{_method(curves)} {FORECAST_METHOD}" if outlook else _method(curves),
        sources=(*sources, "lcdb") if outlook else sources,
    )


def _method(curves: Curves) -> str:
    settings, reach = curves.settings, max(curves.reach, 1)
    repeats = max(int(curve.repeats.max()) for curve in curves.by_model.values())
    models = "; ".join(MODELS[name].method for name in curves.by_model)
    metric = NAMES[curves.metric]
    if curves.metric in ("auc", "f_score"):
        of_class = f" for class {words.quoted(curves.positive)}"
        metric += of_class if curves.positive else ", averaged over the classes"
    sentences = [
        f"Learning curves were measured for: {models}.",
        f"Each was trained on nested, stratified random samples of {curves.sizes[0]:,} to "
        f"{curves.sizes[reach - 1]:,} rows and tested on {curves.test_rows:,} other rows, in up "
        f"to {words.count(repeats, 'repeat')} with different samples and test rows (seed "
        f"{settings.seed}). The score is {metric}.",
        "Imputing, scaling and encoding were learnt from training rows only.",
    ]
    if curves.subjects:
        sentences.append("All rows of a subject stayed on one side of every split.")
    if curves.sampled_rows < curves.rows:
        sentences.append(f"The rows came from a random {curves.sampled_rows:,} of the table.")
    dropped = [n for n in curves.by_model if n not in (*curves.contenders, *curves.failures)]
    if dropped:
        sentences.append(
            f"Fewer fits were spent on {words.listed(map(_named, dropped), 20)}, too far "
            "behind to change the answer."
        )
    sentences.append(
        "The recommended size is the least at which some model's smoothed, non-decreasing curve "
        f"is within {words.points(settings.within)} (δ) of the best score at the largest size, "
        "with one standard error (at most δ/4) to spare. Its "
        "range holds 80% of the sizes that the repeats make plausible, with Nadeau and Bengio's "
        "correction for shared rows."
    )
    return " ".join(sentences)
