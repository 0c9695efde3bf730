"""The sweep of χ² in words and as a chart."""

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, Cell, decimal, whole
from trainsize_engine.cards.chart import ACCENT, INK, Axis, Chart, Mark, Series, Style
from trainsize_engine.cards.scores import in_subjects
from trainsize_engine.core import words
from trainsize_engine.models.registry import PALETTE
from trainsize_engine.questions.representative_size.run import Sweep, SweepCurve, SweepVerdict
from trainsize_engine.questions.representative_size.spread import UNSEEN_SHARE, spread_limit


def rounded_size(size: int) -> int:
    return words.round_up(size, digits=3)


def rarity(threshold: float) -> str:
    return f"1 in {1 / threshold:,.0f}"


def sweep_cards(sweep: Sweep) -> list[Card]:
    """The answer where there is no target, and so no learning curve."""
    size, rows = sweep.main.size, sweep.main.cells.rows
    sentences = [f"You have {rows:,}."] if size else [_why_no_answer(sweep)]
    if sweep.target is None:
        sentences.append("Choose a column to predict to learn how many rows a model needs.")
    headline = Card("headline", _title(sweep), tuple(sentences), is_headline=True)
    return [headline, sweep_card(sweep, "How samples settle as they grow"), *columns_cards(sweep)]


def sweep_card(sweep: Sweep, title: str | None = None) -> Card:
    main = sweep.main
    if main.size is None:
        sentences = [_why_no_answer(sweep)]
    else:
        mix = words.names(sweep.columns)
        sentences = [
            f"That many rows, drawn at random, hold the usual mix of {mix}. No model is involved."
        ]
        sentences += ["Alike texts or pictures count as one value."] if sweep.clustered else []
    if main.verdict is SweepVerdict.NOT_SETTLED:
        sentences.append(_already(sweep))
    drawn = [curve for curve in sweep.curves if curve.size is not None]
    return Card(
        "sweep",
        title or _title(sweep),
        tuple(sentences),
        _chart(sweep, drawn) if drawn else None,
        _table(sweep, drawn) if drawn else None,
        _method(sweep),
        sources=("baraty",),
        limits=(
            "The representative size describes the chosen columns, cut into ranges. A model may "
            "need more rows than that, or fewer.",
        ),
    )


def columns_cards(sweep: Sweep) -> list[Card]:
    """The size for each column added, where there are several."""
    sizes, held = sweep.sizes_by_column, sweep.main.cells.rows
    if len(sizes) < 2:
        return []
    rows = tuple(
        (
            f"+ {name}" if at else name,
            whole(rounded_size(size)) if size else "cannot tell",
            "are enough" if size and size <= held else "fall short" if size else "",
        )
        for at, (name, size) in enumerate(zip(sweep.columns, sizes, strict=True))
    )
    why = "The more columns a sample must describe, the more rows it usually takes."
    table = CardTable(("Columns", "Representative size", f"Your {held:,} rows"), rows)
    return [Card("sweep-columns", "The representative size, column by column", (why,), table=table)]


def _already(sweep: Sweep) -> str:
    """What the rows at hand represent, where they fall short of all the columns."""
    held = sweep.main.cells.rows
    met = [at for at, size in enumerate(sweep.sizes_by_column) if size and size <= held]
    if met:
        return f"Your {held:,} rows already represent {words.names(sweep.columns[: met[-1] + 1])}."
    return f"Your {held:,} rows fall short of it. That does not bear on predictions."


def _title(sweep: Sweep) -> str:
    if sweep.main.size is None:
        return "No representative size can be given"
    size = rounded_size(sweep.main.size)
    is_settled = sweep.main.verdict is SweepVerdict.SETTLED
    columns = words.count(len(sweep.columns), "column")
    claim = "represent this data" if is_settled else f"would represent {columns}"
    return f"{size:,} rows{in_subjects(size, sweep.rows_per_subject)} {claim} fairly"


def _why_no_answer(sweep: Sweep) -> str:
    cells = sweep.main.cells
    if cells.lone_rows + cells.pooled_rows > cells.rows / 2:
        share = (cells.lone_rows + cells.pooled_rows) / cells.rows
        return (
            f"{share:.0%} of rows have a combination of values that is unique or too rare to "
            "count, so no sample can be said to resemble the whole. Use fewer columns or ranges."
        )
    if sweep.settings.columns is None:
        return (
            f"With {cells.rows:,} rows, combinations of values do not repeat often enough to "
            "compare a sample with the whole. More rows are needed."
        )
    return "All rows have the same combination of values. Choose columns that vary."


def _chart(sweep: Sweep, curves: list[SweepCurve]) -> Chart:
    main, several = sweep.main, len(sweep.curves) > 1
    answers = [size for curve in curves if (size := curve.size)]
    first = min([int(sweep.sizes[0]), *answers])
    line = np.geomspace(first, max(int(sweep.sizes[-1]), *answers) * 1.05, 200)
    series, marks = [], []
    for curve, colour in zip(curves, PALETTE if several else (ACCENT,), strict=False):
        name = f"λ = {curve.outlier_threshold:g}" if several else "line: exact"
        dots = f"{name}, simulated" if several else "dots: simulated"
        series += [
            Series(name, line, curve.exact(line), colour),
            Series(dots, sweep.sizes, curve.simulated, colour, Style.DOTS, named=not several),
        ]
        if several and curve.size:
            marks.append(Mark(curve.size, f"{rounded_size(curve.size):,}", colour))
    if not several and main.size:
        for name, size in (
            ("curve flat", main.plateau_size),
            ("rare cases met", main.coverage_size),
        ):
            if size == main.size:
                marks.append(Mark(size, f"representative: {rounded_size(size):,}", INK))
            elif size:
                marks.append(Mark(size, f"{name}: {rounded_size(size):,}"))
    if main.verdict is SweepVerdict.NOT_SETTLED:
        marks.append(Mark(main.cells.rows, f"you have {main.cells.rows:,}"))
    # Room below the curve for the labels of the marks.
    ends = main.exact(line[[0, -1]])
    floor = () if several else (max(ends.min() - 0.3 * np.ptp(ends), 0),)
    y = Axis("Spread of χ²", log=several, spans=floor)
    return Chart(Axis("Rows in the sample", log=True), y, tuple(series), tuple(marks))


def _table(sweep: Sweep, curves: list[SweepCurve]) -> CardTable:
    headers = ["Rows"]
    cells: list[list[Cell]] = [[whole(size) for size in sweep.sizes.tolist()]]
    for curve in curves:
        suffix = f", λ = {curve.outlier_threshold:g}" if len(sweep.curves) > 1 else ""
        headers.append(f"Exact spread{suffix}")
        cells.append(list(map(decimal, curve.exact(sweep.sizes).tolist())))
        if sweep.settings.simulate:
            headers.append(f"Simulated spread{suffix}")
            cells.append(list(map(decimal, curve.simulated.tolist())))
    return CardTable(tuple(headers), tuple(zip(*cells, strict=True)))


def _method(sweep: Sweep) -> str:
    settings, cells = sweep.settings, sweep.main.cells
    threshold = sweep.main.outlier_threshold
    pooled = (
        f" after pooling those rarer than {rarity(threshold)} (λ = {threshold:g}), which hold "
        f"{cells.pooled_rows / cells.rows:.1%} of rows"
        if cells.pooled_rows
        else ""
    )
    chosen = "chosen so that combinations repeat" if settings.columns is None else "as named"
    text = (
        f"Rows were grouped by their values of {words.names(sweep.columns, 30)} ({chosen}), with "
        f"numbers cut into {settings.bins} ranges. That gave "
        f"{words.count(len(cells.counts), 'combination')}{pooled}."
    )
    if sweep.clustered:
        text += (
            f" Each of {words.names(sweep.clustered)} counted as one of up to {2 * settings.bins} "
            "clusters, by k-means on its embeddings or else its words."
        )
    if sweep.main.size is None:
        return text
    text += (
        " Following Baraty and Simovici, χ² measures how far a random sample is from the whole. "
        f"Its exact standard deviation tends to {spread_limit(len(cells.counts)):.2f}, and the "
        f"curve counts as flat (the plateau) where it stays within {100 * settings.tolerance:g}% "
        "(ε) of that. "
        f"Rare cases count as met (coverage) where a sample has the combinations of "
        f"{1 - UNSEEN_SHARE:.0%} of rows. The "
        "representative size is the larger of the two."
    )
    if settings.simulate:
        text += (
            f" Each dot is the standard deviation of {settings.samples:,} simulated samples (z; "
            f"seed {settings.seed}). The dots check the line and do not affect the answer."
        )
    return text
