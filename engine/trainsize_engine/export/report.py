"""A report as plain data, which the PDF, HTML and Excel writers only lay out."""

import platform
from collections.abc import Collection
from dataclasses import dataclass, fields, is_dataclass, replace
from datetime import date
from importlib.metadata import version
from typing import Any

from trainsize_engine.cards.card import Card, CardTable
from trainsize_engine.cards.dataset import dataset_cards, size_in_words
from trainsize_engine.cards.references import references_for
from trainsize_engine.commands.repeat import STUDY_PLACEHOLDER, repeat_command, without_folders
from trainsize_engine.core import words
from trainsize_engine.dataset.dataset import Dataset, Role
from trainsize_engine.models.entries import Entry
from trainsize_engine.questions.cards import cards_of
from trainsize_engine.questions.collecting.run import Collecting
from trainsize_engine.questions.comparison.elsewhere import ScoreTable
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.rows_needed.outlook import Forecasts, Goal
from trainsize_engine.questions.rows_needed.run import Sizing
from trainsize_engine.study.file import chosen_test_file
from trainsize_engine.study.record import Run, Study

SHOWN_ROWS = 20
DATA_PART = -1, "data"
# A run's place in its study, and a card's key. A run whose headline is left out goes entirely.
Part = tuple[int, str]

_LIBRARIES = ("trainsize", "numpy", "scipy", "pandas", "pyarrow", "scikit-learn", "lightgbm")


@dataclass(frozen=True)
class Section:
    """One run. Its first card is the answer."""

    question: str
    status: str
    cards: tuple[Card, ...]
    methods: str
    settings: CardTable
    command: str


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    notes: str
    data: tuple[Card, ...]
    sections: tuple[Section, ...]
    limits: tuple[str, ...]
    data_methods: str
    references: tuple[str, ...]
    facts: tuple[tuple[str, str], ...]
    how_to_repeat: str


def question_of(run: Run) -> str:
    match run.result:
        case Evaluation(models=models) if len(models) == 1:
            return "How good is the classifier?"
        case Evaluation() | ScoreTable():
            return "Which classifier is better?"
        case Collecting():
            return "Has enough been collected?"
        case Forecasts() | Sizing(goal=Goal()):
            return "What would more rows buy?"
        case _:
            return "How many rows are needed?"


def build_report(study: Study, left_out: Collection[Part] = (), with_rows: bool = False) -> Report:
    dataset, table = study.dataset, study.dataset.table if study.dataset else None
    sections = []
    for at, run in enumerate(study.runs):
        if (at, "headline") in left_out:
            continue
        cards = cards_of(run.result, every_model=True)
        methods = " ".join(dict.fromkeys(card.method for card in cards if card.method))
        status = study.status(run)
        sections.append(
            Section(
                question_of(run),
                status,
                tuple(
                    replace(c, status=status)
                    for c in cards
                    if (at, c.key.split()[0]) not in left_out
                ),
                methods,
                CardTable(
                    ("Setting", "Value"), tuple(_settings(without_folders(run.settings, table)))
                ),
                repeat_command(run, table),
            )
        )
    sections.sort(key=lambda section: bool(section.status))
    data = dataset_cards(dataset) if dataset and DATA_PART not in left_out else []
    facts = [
        (
            "Versions",
            ", ".join(
                [f"Python {platform.python_version()}", *(f"{n} {version(n)}" for n in _LIBRARIES)]
            ),
        )
    ]
    how_to_repeat = "Each command repeats its result in a terminal."
    if table:
        facts = [("Data", table.name), ("SHA-256", table.checksum), *facts]
        place = "the data" if table.path else f"this study, saved as {STUDY_PLACEHOLDER}"
        how_to_repeat = (
            f"Each command repeats its result in a terminal, in the folder that holds {place}."
        )
        if any(chosen_test_file(run.settings) for run in study.runs):
            how_to_repeat += " Put the test file where the command names it."
    return Report(
        study.title.strip() or "TrainSize report",
        " · ".join(
            [
                *([f"{table.name}, {size_in_words(table)}"] if table else []),
                date.today().isoformat(),
            ]
        ),
        study.notes.strip(),
        (*data, *([_rows_card(dataset)] if dataset and with_rows else [])),
        tuple(sections),
        tuple(dict.fromkeys(limit for s in sections for card in s.cards for limit in card.limits)),
        _data_methods(dataset),
        references_for(section.methods for section in sections),
        tuple(facts),
        how_to_repeat,
    )


def _data_methods(dataset: Dataset | None) -> str:
    text = f"The analyses were made with TrainSize {version('trainsize')}."
    if dataset is None or dataset.target is None or dataset.classes is None:
        return text
    subjects = f" from {words.count(dataset.subjects, 'subject')}" if dataset.subjects else ""
    return (
        f"{text} The data were {words.count(len(dataset.used_rows), 'row')}{subjects}, with "
        f"{words.count(len(dataset.with_role(Role.FEATURE)), 'input column')} and the outcome "
        f"{words.quoted(dataset.target.name)} in {len(dataset.classes.names)} classes."
    )


def _rows_card(dataset: Dataset) -> Card:
    columns, shown = dataset.table.columns[:40], min(SHOWN_ROWS, dataset.table.rows)
    rows = tuple(
        (str(row + 1), *(words.shortened(c.cell(row), 40) for c in columns)) for row in range(shown)
    )
    return Card(
        "rows",
        f"The first {words.count(shown, 'row')}",
        table=CardTable(("Row", *(c.name for c in columns)), rows),
    )


def _settings(settings: Any, prefix: str = "") -> list[tuple[str, str]]:
    lines = []
    for field in fields(settings):
        name, value = prefix + field.name.replace("_", " "), getattr(settings, field.name)
        if is_dataclass(value):
            lines += _settings(value, f"{name}: ")
        elif value is not None:
            lines.append((words.capitalised(name), _setting_text(value)))
    return lines


def _setting_text(value: Any) -> str:
    if isinstance(value, tuple):
        return (" / " if value and isinstance(value[0], tuple) else ", ").join(
            map(_setting_text, value)
        )
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value.key if isinstance(value, Entry) else str(value)
