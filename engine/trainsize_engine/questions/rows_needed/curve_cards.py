"""Learning curves in words and as a chart."""

from dataclasses import replace

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, Cell, whole
from trainsize_engine.cards.chart import INK, Axis, Chart, Mark, Series, Style
from trainsize_engine.cards.contents import embedding_method
from trainsize_engine.cards.scores import NAMES, score_axis, score_cell, score_text
from trainsize_engine.core import words
from trainsize_engine.models.registry import MODELS, preparation_method
from trainsize_engine.questions.representative_size import rounded_size
from trainsize_engine.questions.rows_needed.advice import Advice, own_answer
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.outlook import Outlook
from trainsize_engine.questions.rows_needed.phrases import named
from trainsize_engine.questions.rows_needed.verdict import Answer, Verdict
from trainsize_engine.stats.curves import score_at, size_reaching, smooth


def models_card(curves: Curves, advice: Advice, representative: int | None) -> Card:
    headers = ["Model", f"Best {NAMES[curves.metric]}"]
    if advice.is_measured:
        headers.append("Rows it needs")
        if representative:
            headers.append(f"With the representative size, {rounded_size(representative):,}")
    rows = []
    for name, curve in curves.by_model.items():
        cells: list[Cell] = ["failed" if name in curves.failures else "", "", ""]
        if curve.reach and name not in curves.failures:
            cells[0] = score_cell(curves.metric, smooth(curve.mean())[-1])
        if own := own_answer(curves, advice, name):
            needs: dict[Verdict, Cell] = {
                Verdict.ENOUGH: whole(own.rows),
                Verdict.MORE_HELPS: f"over {own.largest:,}",
                Verdict.CANNOT_TELL: "cannot tell",
                Verdict.NO_SIGNAL: "no signal",
            }
            cells[1:] = needs[own.verdict], _suffices(curves, name, own, representative or 1)
        rows.append((MODELS[name].label, *cells)[: len(headers)])
    sentences = [f"The best so far is {named(advice.measured.best_model)}."]
    if advice.is_measured:
        sentences.append("The rows that a model needs bring it near its own best on this table.")
    return Card(
        "models",
        "Each model on its own",
        tuple(sentences) if advice.need else (),
        table=CardTable(tuple(headers), tuple(rows)),
    )


def saving_cards(curves: Curves) -> list[Card]:
    """For text: the rows with which the pretrained model does what words do with all of theirs."""
    counted, embedded = (curves.by_model.get(name) for name in ("words", "pretrained"))
    title, metric = "What the pretrained model saves", curves.metric
    if not (curves.complete and counted and counted.reach):
        return []
    if not (embedded and embedded.reach):
        advice = "With a pretrained sentence model, far fewer labelled texts are often enough."
        is_offered = curves.makeup and not curves.makeup.embedded_by
        return [Card("saving", "These curves count words only", (advice,))] if is_offered else []
    ours, theirs = smooth(embedded.mean()), smooth(counted.mean())
    most, sizes = int(curves.sizes[counted.reach - 1]), curves.sizes[: embedded.reach]
    fewer = float(size_reaching(ours, sizes, theirs[-1]))
    score, other = (
        score_text(metric, theirs[-1]),
        score_cell(metric, float(score_at(ours, sizes, most))),
    )
    sentences = [
        f"Nothing at this size: with {most:,} rows word counts score {score}, and the pretrained "
        f"model {other}."
    ]
    if fewer < 0.8 * most:
        sentences = [
            f"With it, {words.round_up(fewer):,} labelled rows do what {most:,} do with word "
            f"counts: {score}."
        ]
    elif len(
        ahead := np.flatnonzero(ours[: len(theirs)] - theirs[: len(ours)] > curves.settings.within)
    ):
        sentences.append(f"It beats counting words with up to {sizes[ahead[-1]]:,} rows.")
    return [Card("saving", title, tuple(sentences))]


def _suffices(curves: Curves, name: str, own: Answer, representative: int) -> str:
    """Whether the representative size is enough for one model."""
    if own.verdict is Verdict.ENOUGH and own.rows <= rounded_size(representative):
        return "enough"
    if own.verdict not in (Verdict.ENOUGH, Verdict.MORE_HELPS) or representative > own.largest:
        return "not known"
    means = smooth(curves.by_model[name].mean())
    loss = means[-1] - float(score_at(means, curves.sizes[: len(means)], representative))
    return f"{words.points(loss)} short" if loss >= 0.001 else "not quite enough"


def curves_card(curves: Curves, advice: Advice | None, outlook: Outlook | None) -> Card:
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
        low, middle, high = outlook.start.mean + outlook.gains
        series.append(Series("Forecast", outlook.sizes, middle, INK, Style.DASHED, low, high))
    marks = [Mark(curves.rows, f"you have {curves.rows:,}")]
    if advice and advice.need:
        word = "enough" if advice.verdict is Verdict.ENOUGH else "needed"
        marks.insert(0, Mark(advice.need.rows, f"{word}: {advice.need.rows:,}", INK))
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
    ahead = ", and the likely gain" if outlook else ""
    sources = ("nadeau", *(source for name in curves.by_model for source in MODELS[name].sources))
    return Card(
        "curves",
        "How models improve with more rows",
        (f"Scores on rows the models never saw. Bands show the spread between repeats{ahead}.",),
        Chart(x, y, tuple(series), tuple(marks), levels),
        CardTable(("Model", "Rows", y.label, "Spread", "Repeats"), tuple(rows)),
        _method(curves),
        sources=sources,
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
        preparation_method(curves.by_model),
        embedding_method(curves.makeup.embedded_by if curves.makeup else {}),
    ]
    if curves.subjects:
        sentences.append("All rows of a subject stayed on one side of every split.")
    if curves.sampled_rows < curves.rows:
        sentences.append(f"The rows came from a random {curves.sampled_rows:,} of the table.")
    dropped = [n for n in curves.by_model if n not in (*curves.contenders, *curves.failures)]
    if dropped:
        sentences.append(
            f"Fewer fits were spent on {words.listed(map(named, dropped), 20)}, too far "
            "behind to change the answer."
        )
    return " ".join(filter(None, sentences))
