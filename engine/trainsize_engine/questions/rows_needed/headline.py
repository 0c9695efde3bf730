"""The answer in a few sentences, with the other sizes that a reader may meet beside it."""

from trainsize_engine.cards.card import Card, CardTable, Cell, whole
from trainsize_engine.cards.contents import ASSUMPTION
from trainsize_engine.cards.scores import (
    AUC_SCALE,
    NAMES,
    rounded_score,
    score_cell,
    score_text,
    training_faults,
)
from trainsize_engine.core import words
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.representative_size import Sweep, rounded_size
from trainsize_engine.questions.rows_needed.advice import Advice, Need
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.from_pilot import riley_rows, riley_size
from trainsize_engine.questions.rows_needed.phrases import (
    amount,
    gain_range,
    held,
    likely_range,
    named,
    number_method,
    riley_inputs,
)
from trainsize_engine.questions.rows_needed.projection import HORIZON, best_curve
from trainsize_engine.questions.rows_needed.signal import USEFUL_AUC
from trainsize_engine.questions.rows_needed.verdict import Answer, Verdict, judge
from trainsize_engine.stats.curves import score_at
from trainsize_engine.stats.measures import Metric

_NEAR_PERFECT = 0.98
_CANNOT_TELL = "Cannot tell how many rows are needed"
_LIMIT = "The answer holds for these models and columns, and for new rows that resemble these."
Wording = tuple[str, list[str]]


def headline_card(curves: Curves, advice: Advice | None, sweep: Sweep) -> Card:
    """`advice` is None until the curves are complete."""
    limits = [_LIMIT]
    table, method, riley = None, "", None
    if not curves.complete:
        title, sentences = _so_far(curves)
    elif advice is None:
        title = _CANNOT_TELL
        sentences = [curves.obstacle or "No set of test rows held more than one class."]
    elif advice.need is None:
        title, sentences = _no_number(curves, advice)
    else:
        title, sentences = _number(curves, advice, advice.need)
        table, method = _purposes(curves, advice.need, sweep), number_method(curves, advice)
        if riley := riley_size(curves):
            sentences.append(_beside_riley(curves, advice.need, riley[0]))
            method += f" Riley's size is for {riley_inputs(riley[1])}."
    if curves.complete and curves.makeup and curves.makeup.embedded_by:
        if advice and advice.measured.best_model == "pretrained":
            sentences.append("This assumes a simple classifier on a fixed pretrained model.")
        limits.append(ASSUMPTION)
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
        table=table,
        method=method,
        limits=tuple(limits),
        is_headline=True,
        sources=("riley",) if riley else (),
    )


def _beside_riley(curves: Curves, need: Need, riley: int) -> str:
    rows = riley_rows(curves, riley)
    size = f"{riley:,} subjects ({rows:,} rows)" if curves.subjects else f"{riley:,} rows"
    asked = f"A protocol may ask for Riley's minimum, a formula for regression, which gives {size}"
    if rows > need.rows:
        return f"{asked}. For good predictions, go by {need.rows:,}."
    return f"{asked}; {need.rows:,} meet that."


def _so_far(curves: Curves) -> Wording:
    """A first look, which makes no claim that it cannot keep."""
    answer = judge(curves)
    if answer is None or not _is_far_enough(curves, answer):
        return "No answer yet", ["The models have not reached the largest size."]
    basis = [f"Provisional, from {words.count(answer.repeats, 'repeat')}."]
    if curves.obstacle or not answer.signal.is_clear:
        return "Too early to tell", basis
    if answer.gain.mean >= curves.settings.within:
        return "So far, more rows look helpful", basis
    if answer.largest < HORIZON / 4:
        return "Too early to tell", basis
    return f"So far, about {amount(curves, answer.rows)} look enough", basis


def _is_far_enough(curves: Curves, answer: Answer) -> bool:
    # Quick models get there first, and may be far from the best.
    scores = (curves.by_model[name].mean().max(initial=0) for name in curves.contenders)
    is_flat = answer.largest > HORIZON and answer.verdict is Verdict.ENOUGH
    is_near = max(scores) <= answer.best_score + 2 * curves.settings.within
    return is_near and (is_flat or curves.reach == len(curves.sizes))


def _no_number(curves: Curves, advice: Advice) -> Wording:
    answer = advice.measured
    scores = (
        f"With {answer.largest:,} rows the best model scores "
        f"{score_text(curves.metric, answer.best_score)}, and guessing scores "
        f"{score_cell(curves.metric, curves.guess)}"
    )
    if advice.verdict is Verdict.NO_SIGNAL:
        return "No model beats guessing", [
            f"{scores}.",
            f"You have enough rows to have seen a useful model (AUC {USEFUL_AUC} or more).",
            "Check the column to predict, or add columns that bear on it.",
        ]
    if advice.look_again is None:
        return _CANNOT_TELL, ["The sizes do not span a doubling of the rows. Add a smaller size."]
    if curves.rows_in_use < curves.rows:
        return _CANNOT_TELL, [f"{scores}: a gap that chance can explain.", "Try larger sizes."]
    return "Cannot tell yet whether these columns predict the class", [
        curves.obstacle or f"{scores}: a gap that chance can explain.",
        f"You have {held(curves)}. About {amount(curves, advice.look_again)} would show whether "
        "there is a useful model.",
    ]


def _number(curves: Curves, advice: Advice, need: Need) -> Wording:
    answer, metric = advice.measured, curves.metric
    rows = f"{'at least' if need.at_least else 'about'} {amount(curves, need.rows)}"
    today = score_cell(metric, answer.best_score)
    if need.rows > curves.rows:
        assert advice.outlook is not None
        title = f"Collect {rows} in all"
        gain = gain_range(advice.outlook.gain_at(need.rows))
        sentences = [
            f"{likely_range(curves, need)}.",
            f"Growing from your {held(curves)} should raise {NAMES[metric]} by {gain}, from about "
            f"{rounded_score(metric, advice.outlook.start.mean)} today.",
        ]
    elif advice.verdict is Verdict.ENOUGH:
        title = f"{words.capitalised(rows)} are enough"
        best = best_curve(curves)
        loss = best[-1] - float(score_at(best, curves.sizes[: curves.reach], need.rows))
        score = answer.best_score - loss
        fewer = min(need.rows, answer.largest)
        with_all = f"; with {answer.largest:,}, {today}" if fewer < answer.largest else ""
        sentences = [
            f"{likely_range(curves, need)}. You have {held(curves)}.",
            f"With {fewer:,} rows the best model scores {score_text(metric, score)}{with_all}.",
        ]
    else:
        is_rising = advice.verdict is Verdict.MORE_HELPS
        title = f"{words.capitalised(rows)} {'are needed' if is_rising else 'may be enough'}"
        sentences = [
            f"{likely_range(curves, need)}. You have {held(curves)}.",
            f"With {answer.largest:,} the best model scores {NAMES[metric]} {today}.",
        ]
        if advice.outlook and curves.rows == curves.rows_in_use:
            gain = gain_range(advice.outlook.gain_at(2 * curves.rows))
            sentences.append(f"Doubling your rows should add {gain}.")
    if not (answer.signal.is_clear or curves.obstacle):
        sentences[0] = f"The lead over guessing is small, and may be chance. {sentences[0]}"
    if metric is Metric.AUC:
        sentences.insert(2, AUC_SCALE)
    if need.at_least and advice.is_projected:
        sentences.append(f"Scores will probably still be rising at {HORIZON:,} rows.")
    elif need.at_least:
        sentences.append("Scores are still rising, so more rows would help.")
    if advice.look_again and advice.look_again > curves.rows:
        when = (
            "then" if advice.look_again == need.rows else f"at {amount(curves, advice.look_again)}"
        )
        sentences.append(f"Look again {when}.")
    return title, sentences + _cautions(curves, advice)


def _cautions(curves: Curves, advice: Advice) -> list[str]:
    answer, found = advice.measured, []
    is_flat = answer.best_score < (curves.guess or 0) + 0.01
    if curves.obstacle:
        found.append(f"This is a rough guess. {curves.obstacle}")
    elif answer.repeats < 2:
        found.append("One repeat cannot show how much the scores vary. Use more repeats.")
    elif is_flat and answer.signal.is_clear and curves.auc_by_model:
        found.append(
            f"By {NAMES[curves.metric]} the models hardly beat guessing, though they do rank the "
            "rows. Judge them by AUC."
        )
    if (
        curves.metric is Metric.AUC
        and answer.best_score > _NEAR_PERFECT
        and curves.settings.within >= 0.01
    ):
        found.append(
            "So near a perfect AUC, one point can hide many errors. If each counts, judge by "
            "balanced accuracy."
        )
    if curves.levelled_off:
        found.append(f"The curves were flat, so training stopped at {answer.largest:,} rows.")
    elif answer.largest < curves.rows / 2:
        found.append(f"Sizes above {answer.largest:,} rows were not tried.")
    elif advice.verdict is Verdict.ENOUGH:
        found += [
            f"With far more rows, {named(name)} might do better: that curve is still rising."
            for name in curves.by_model
            if (own := judge(curves, name))
            and own.verdict is Verdict.MORE_HELPS
            and own.best_score + own.gain.mean > answer.best_score + curves.settings.within / 2
        ][:1]
    return found


def _purposes(curves: Curves, need: Need, sweep: Sweep) -> CardTable:
    rows: list[tuple[Cell, ...]] = [("Good predictions", whole(need.rows))]
    if curves.makeup:
        rarest = words.quoted(curves.makeup.rarest, 16)
        rows.append((f"   of which {rarest}", whole(curves.rarest_among(need.rows))))
    if riley := riley_size(curves):
        rows.append(("A protocol (Riley)", whole(riley_rows(curves, riley[0]))))
    if sweep.main.size:
        label = f"Only describing {words.count(len(sweep.columns), 'column')}"
        rows.append((label, whole(rounded_size(sweep.main.size))))
    return CardTable(("For", "Rows"), tuple(rows))
