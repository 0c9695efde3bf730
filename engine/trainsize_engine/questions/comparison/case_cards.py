"""Who was studied, for whom the model works, and how it fared in each split."""

from dataclasses import replace

import numpy as np
import scipy

from trainsize_engine.cards.card import Card, CardTable, Cell, decimal, whole
from trainsize_engine.cards.chart import Axis, Chart, Mark, Series, Style
from trainsize_engine.cards.scores import NAMES, in_sentence, score_axis, score_cell
from trainsize_engine.core import words
from trainsize_engine.core.arrays import Ints
from trainsize_engine.questions.comparison.cases import Cases, Described
from trainsize_engine.questions.comparison.column_cards import interval_line
from trainsize_engine.questions.comparison.evaluation import Evaluation, per_evaluation
from trainsize_engine.questions.comparison.judging import split_scores
from trainsize_engine.questions.comparison.naming import class_name, colours, labels
from trainsize_engine.questions.comparison.ranking_cards import confidence_text
from trainsize_engine.questions.comparison.uncertainty import can_measure, estimate, two_sided
from trainsize_engine.reading.table import date_texts
from trainsize_engine.stats.measures import MEASURES

_MOST_SPLITS, _FEWEST_TESTED = 100, 4
_BY_GROUP = (
    "auc",
    "accuracy",
    "sensitivity",
    "specificity",
    "precision",
    "calibration_slope",
    "calibration_intercept",
)


@per_evaluation
def subgroup_parts(evaluation: Evaluation) -> dict[str, Evaluation]:
    groups = evaluation.subgroups
    return (
        {name: evaluation.among(groups.codes == at) for at, name in enumerate(groups.names)}
        if groups
        else {}
    )


def subgroup_cards(evaluation: Evaluation, model: str) -> list[Card]:
    if evaluation.subgroups is None:
        return []
    metric, column = evaluation.scorer.metric, words.quoted(evaluation.subgroups.column, 40)
    parts = subgroup_parts(two_sided(evaluation))
    found = {name: estimate(part, model, metric) for name, part in parts.items()}
    series = [
        line
        for place, (name, own) in enumerate(reversed(found.items()))
        if not np.isnan(own.value)
        for line in interval_line(
            name, place, own.value, np.array([own.low, own.high]), colours(evaluation)[model]
        )
    ]
    names = tuple(
        f"{words.shortened(n, 22)} ({part.tested_rows:,})" for n, part in reversed(parts.items())
    )
    whole_score = evaluation.score(model)
    marks = () if np.isnan(whole_score) else (Mark(whole_score, "all rows"),)
    chart = Chart(score_axis(metric), Axis("", names=names), tuple(series), marks)
    known = {name: own for name, own in found.items() if not np.isnan(own.value)}
    sentences = [f"Too few groups of {column} have rows of every class to be compared."]
    if len(known) > 1:
        values, weights = np.array([(own.value, own.error**-2) for own in known.values()]).T
        spread = weights @ (values - np.average(values, weights=weights)) ** 2
        worst, best = (
            min(known, key=lambda n: known[n].high),
            max(known, key=lambda n: known[n].low),
        )
        if (
            scipy.special.chdtrc(len(known) - 1, spread) < evaluation.inference.alpha
            and worst != best
        ):
            sentences = [
                f"It works less well where {column} is {words.quoted(worst, 30)}: {NAMES[metric]} "
                f"{score_cell(metric, known[worst].value)}, against "
                f"{score_cell(metric, known[best].value)} for {words.quoted(best, 30)}."
            ]
        else:
            sentences = [
                f"No difference by {column} is shown: {NAMES[metric]} runs from "
                f"{score_cell(metric, values.min())} to {score_cell(metric, values.max())}, which "
                "chance can explain."
            ]
    if len(known) < len(found):
        sentences.append(
            f"{words.capitalised(NAMES[metric])} is undefined for "
            f"{words.names(n for n in found if n not in known)}, which lack a class."
        )
    level = confidence_text(evaluation.inference)
    keys = [
        key for key in dict.fromkeys((metric, *_BY_GROUP)) if can_measure(evaluation, model, key)
    ]
    rows = tuple(
        (
            name,
            whole(part.tested_rows),
            MEASURES[key].label,
            score_cell(key, own.value) or "undefined",
            score_cell(key, own.low),
            score_cell(key, own.high),
        )
        for name, part in parts.items()
        for key in keys
        for own in [estimate(part, model, key)]
    )
    table = CardTable(
        (evaluation.subgroups.column, "Rows", "Measure", "Value", f"{level} from", "to"), rows
    )
    method = (
        f"The held-out predictions of {in_sentence(labels(evaluation)[model])} were scored within "
        "each value of "
        f"{column}, and the scores compared by Cochran's test of heterogeneity."
    )
    return [
        Card("subgroups", "For whom does it work?", tuple(sentences), chart, method=method),
        Card("by-group", f"Each measure by {column}", table=table, under="subgroups"),
    ]


def cases_cards(evaluation: Evaluation) -> list[Card]:
    if (cases := evaluation.cases) is None:
        return []
    subjects = f" from {words.count(cases.subjects, 'subject')}" if cases.subjects else ""
    split = [f"{size:,} {class_name(evaluation, at)}" for at, size in enumerate(cases.sizes[1:])]
    sentences = [
        f"{words.count(cases.sizes[0], 'row')}{subjects}"
        + (f": {words.listed(split)}." if split else ".")
    ]
    sentences.append(
        f"{words.count(cases.incomplete, 'row has', 'rows have')} a gap in some input."
        if cases.incomplete
        else "No input has a gap."
    )
    if cases.unlabelled:
        sentences.append(
            f"Another {words.count(cases.unlabelled, 'row')} had no class, and could not be used."
        )
    headers = (
        "Column",
        "",
        *(
            f"{name} ({size:,})"
            for name, size in zip(("All", *cases.groups), cases.sizes, strict=True)
        ),
    )
    rows = tuple(row for column in cases.columns for row in _described_rows(column, cases))
    remarks = [
        "Numbers are medians with their quartiles, and categories are rows with their share of "
        "those known."
    ]
    remarks += (
        [f"{words.count(cases.omitted, 'more column is', 'more columns are')} not shown."]
        if cases.omitted
        else []
    )
    first = Card("cases", "Who was studied", tuple(sentences))
    table = Card(
        "characteristics", "The cases by class", tuple(remarks), table=CardTable(headers, rows)
    )
    return [first, replace(table, under="cases")] if rows else [first]


def _described_rows(column: Described, cases: Cases) -> list[tuple[Cell, ...]]:
    def shares(counts: Ints, totals: Ints) -> list[str]:
        return [
            f"{n:,} ({n / total:.0%})" if total else ""
            for n, total in zip(counts, totals, strict=True)
        ]

    lines: list[tuple[str, list[str]]] = []
    if column.quartiles is not None:
        size = np.ptp(column.quartiles[0]) or abs(column.quartiles[0, 1]) or 1
        is_whole = not np.nan_to_num(column.quartiles % 1).any()
        places = 0 if is_whole else int(np.clip(2 - np.log10(size) // 1, 0, 12))
        spelt = (
            date_texts(own.round()) if column.is_date else [str(decimal(v, places)) for v in own]
            for own in column.quartiles
        )
        lines.append(
            ("", [f"{median} ({low} to {high})" if median else "" for low, median, high in spelt])
        )
    elif column.counts is not None:
        each = zip((*column.levels, "(others)"), column.counts.T, strict=True)
        lines += [(level, shares(own, column.counts.sum(axis=1))) for level, own in each if own[0]]
    if column.missing[0]:
        lines.append(("(missing)", shares(column.missing, cases.sizes)))
    return [("" if at else column.name, level, *cells) for at, (level, cells) in enumerate(lines)]


def splits_card(evaluation: Evaluation) -> Card | None:
    plan, metric = evaluation.plan, evaluation.scorer.metric
    count = plan.folds * plan.repeats if plan else 0
    if not 1 < count <= min(_MOST_SPLITS, len(evaluation.truth) / _FEWEST_TESTED):
        return None
    scores, named = split_scores(evaluation), [labels(evaluation)[key] for key in evaluation.models]
    series = tuple(
        Series(
            name,
            own,
            np.full(len(own), len(named) - 1 - at),
            colours(evaluation)[key],
            Style.DOTS,
            named=False,
        )
        for at, (key, name, own) in enumerate(zip(evaluation.models, named, scores.T, strict=True))
    )
    rows = tuple(
        (whole(at), *(score_cell(metric, v) or "undefined" for v in own))
        for at, own in enumerate(scores.tolist(), 1)
    )
    return Card(
        "splits",
        "The score of each fold",
        ("Each dot is one set of test rows. Small sets scatter widely by chance alone.",),
        Chart(score_axis(metric), Axis("", names=tuple(named[::-1])), series),
        CardTable(("Fold", *named), rows),
    )
