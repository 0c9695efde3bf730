"""Which classes to label more of, and which labels to check."""

import numpy as np

from trainsize_engine.cards.card import Card, CardTable, percent, whole
from trainsize_engine.core import words
from trainsize_engine.questions.comparison.review import Review
from trainsize_engine.questions.question import Summary


def review_cards(review: Review | None) -> list[Card]:
    if review is None:
        return []
    names, short = review.classes, review.short.tolist()
    hard = [at for at in review.weak.tolist() if at not in short]
    sentences = ["No class stands out as short of examples."]
    if len(short) > max(len(names) / 2, 1):
        sentences = [f"Most classes are short of examples: {len(short):,} of {len(names):,}."]
    elif short:
        sentences = [
            f"Label more of {words.names((names[at] for at in short), 5)} first: few rows, and "
            "missed more often than the others."
        ]
    if hard:
        sentences.append(
            f"{words.names((names[at] for at in hard), 4)} {'are' if hard[1:] else 'is'} also "
            "missed often, despite having rows. Check that the labels are clear."
        )
    remarks = dict.fromkeys(hard, "hard") | dict.fromkeys(short, "short of examples")
    by_class = tuple(
        (
            names[at],
            whole(review.sizes[at]),
            percent(review.found[at] if review.tested[at] else None),
            remarks.get(at, ""),
        )
        for at in np.argsort(review.found, kind="stable").tolist()
    )
    each = zip(
        review.rows, review.given, review.suggested, review.probabilities.tolist(), strict=True
    )
    suspects = tuple((whole(row + 1), names[a], names[b], percent(p)) for row, a, b, p in each)
    said = "No label looks wrong, in the classes that the model finds well enough to judge."
    if suspects:
        said = (
            f"{words.count(review.suspects, 'label looks', 'labels look')} wrong to a model that "
            "never saw the row. Check them yourself: the model may be the one that errs."
        )
    cards = [
        Card(
            "short",
            "Which classes are short of examples",
            tuple(sentences),
            method="A class is short of examples if it has fewer rows than the mean, and "
            "held-out predictions find it clearly less often than the median class.",
        ),
        Card(
            "by-class",
            "Each class",
            table=CardTable(("Class", "Rows", "Found", ""), by_class),
            under="short",
        ),
        Card(
            "suspects",
            "Labels that look wrong",
            (said,),
            method="A label looks wrong if its held-out probability is under 10%, and that of "
            "another class is at least 70% and as high as is usual for that class. A class that "
            "the model mostly misses is not judged.",
        ),
    ]
    table = CardTable(("Row", "Labelled", "Looks like", "Probability"), suspects)
    return (
        [*cards, Card("suspect-rows", "The rows to check", table=table, under="suspects")]
        if suspects
        else cards
    )


def review_summary(review: Review | None) -> Summary:
    if review is None:
        return {"short_classes": None, "suspect_labels": None}
    names = review.classes
    each = zip(review.rows, review.given, review.suggested, review.probabilities, strict=True)
    return {
        "short_classes": [names[at] for at in review.short],
        "suspect_labels": [
            {"row": row + 1, "label": names[given], "looks_like": names[other], "probability": p}
            for row, given, other, p in each
        ],
    }
