"""A data set in words."""

from collections.abc import Sequence

from trainsize_engine.cards.card import Card, CardTable, percent, whole
from trainsize_engine.core import words
from trainsize_engine.dataset.dataset import Dataset, Doubt, Role
from trainsize_engine.reading.table import Table

ROLE_NAMES = {
    Role.FEATURE: "Input",
    Role.TARGET: "To predict",
    Role.GROUP: "Subject",
    Role.IGNORED: "Ignored",
}


def dataset_summary(dataset: Dataset) -> str:
    table, target = dataset.table, dataset.target
    aim = (
        "nothing to predict" if target is None else f"predicting {words.shortened(target.name, 30)}"
    )
    return f"{words.shortened(table.name, 40)} · {words.count(table.rows, 'row')} · {aim}"


def size_in_words(table: Table) -> str:
    return f"{words.count(table.rows, 'row')} and {words.count(len(table.columns), 'column')}"


def target_sentence(dataset: Dataset) -> str:
    target, classes = dataset.target, dataset.classes
    if target is None:
        return "No column is being predicted."
    if classes is None or dataset.target_fault:
        return dataset.target_fault or ""
    inputs = words.count(len(dataset.with_role(Role.FEATURE)), "input column")
    reason = dataset.reasons.get(target.name)
    return (
        f"Predicting {words.quoted(target.name)} ({len(classes.names)} classes) from {inputs}."
        + (f" It was proposed because {reason}." if reason else "")
    )


def dataset_cards(dataset: Dataset, brief: bool = False, examples: bool = False) -> list[Card]:
    """The `examples` of notes quote cells."""
    table = dataset.table
    columns = CardTable(
        ("Column", "Kind", "Role", "Missing", "Distinct"),
        tuple(
            (c.name, c.kind, ROLE_NAMES[dataset.roles[c.name]], whole(c.missing), whole(c.distinct))
            for c in table.columns
        ),
    )
    notes = [note for note in dataset.notes if not (note.asks and dataset.doubts)]
    sentences = (target_sentence(dataset), *(str(n) if examples else n.text for n in notes))
    cards = [
        Card(
            "data",
            f"{table.name}: {size_in_words(table)}",
            sentences,
            table=None if brief else columns,
        )
    ]
    if not brief and (classes := dataset.classes):
        total = classes.counts.sum()
        rows = tuple(
            (name, whole(count), percent(count / total))
            for name, count in zip(classes.names, classes.counts, strict=True)
        )
        cards.append(Card("classes", "Classes", table=CardTable(("Class", "Rows", "Share"), rows)))
    return cards


def answers_cards(doubts: Sequence[Doubt]) -> list[Card]:
    """What was asked about the table, and what was answered or else assumed."""
    rows = tuple(
        (
            f"{doubt.question} {doubt.evidence}".strip(),
            _answer(doubt),
            "The user" if doubt.is_answered else "Assumed",
        )
        for doubt in doubts
    )
    table = CardTable(("Question", "Answer", "By"), rows)
    return [Card("questions", "Questions about the table", table=table)] if rows else []


def _answer(doubt: Doubt) -> str:
    """The label of an encoding quotes a cell."""
    reply = doubt.replies[doubt.applied]
    return reply.options.encoding or reply.label
