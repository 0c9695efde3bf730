"""A report as plain data, which every format is written from."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date
from importlib.metadata import version

from trainsize_engine.cards.card import Card, CardTable
from trainsize_engine.cards.dataset import answers_cards, dataset_cards, size_in_words
from trainsize_engine.cards.references import references_for
from trainsize_engine.commands.repeat import STUDY_PLACEHOLDER, repeat_command, without_folders
from trainsize_engine.core import words
from trainsize_engine.core.settings import declared
from trainsize_engine.dataset.dataset import Dataset, Role
from trainsize_engine.study.record import AnyRun, Study, chosen_files

SHOWN_ROWS = 20
DATA_PART = -1, "data"
# A run's place in its study, and a card's key. A run whose headline is left out goes entirely.
Part = tuple[int, str]


@dataclass(frozen=True)
class Section:
    """One run. Its first card is the answer."""

    question: str
    status: str
    cards: tuple[Card, ...]
    methods: tuple[str, ...]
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


def build_report(study: Study, left_out: Collection[Part] = (), with_rows: bool = False) -> Report:
    dataset, table = study.dataset, study.dataset.table if study.dataset else None
    sections = []
    sources: set[str] = set()
    for at, run in enumerate(study.runs):
        if (at, "headline") in left_out:
            continue
        cards, marks = run.answer.cards, study.marks(run)
        sources.update(source for card in cards for source in card.sources)
        sections.append(
            Section(
                run.question.heading,
                status=marks,
                cards=tuple(
                    replace(c, status=marks if c.is_headline else study.status(run))
                    for c in cards
                    if (at, c.key.split()[0]) not in left_out
                ),
                methods=_paragraphs(cards),
                settings=_settings_table(run, dataset),
                command=repeat_command(run, dataset),
            )
        )
    sections.sort(key=lambda section: bool(section.status))
    sections = [replace(s, question=f"{at}. {s.question}") for at, s in enumerate(sections, 1)]
    data = []
    if dataset and DATA_PART not in left_out:
        data = [*dataset_cards(dataset), *answers_cards(study.doubts)]
    facts = [("Report written by", f"TrainSize {version('trainsize')}")]
    how_to_repeat = "Each command repeats its result in a terminal."
    if table:
        facts = [("Data", table.name), ("SHA-256", table.checksum), *facts]
        place = "the data" if table.path else f"this study, saved as {STUDY_PLACEHOLDER}"
        how_to_repeat = (
            f"Each command repeats its result in a terminal, in the folder that holds {place}."
        )
        if any(chosen_files(run.settings) for run in study.runs):
            how_to_repeat += " Put the test file where the command names it."
    limits = [limit for section in sections for card in section.cards for limit in card.limits]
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
        tuple(dict.fromkeys(filter(None, [*limits, study.unread_notice]))),
        _data_methods(study),
        references_for(sources),
        tuple(facts),
        how_to_repeat,
    )


def _paragraphs(cards: Iterable[Card]) -> tuple[str, ...]:
    """The cards' methods, without any that an earlier one holds already."""
    kept: list[str] = []
    for card in cards:
        if card.method and not any(card.method in earlier for earlier in kept):
            kept.append(card.method)
    return tuple(kept)


def _data_methods(study: Study) -> str:
    used = dict.fromkeys(run.versions.get("trainsize", "?") for run in study.runs)
    dataset = study.dataset
    text = f"The analyses were made with TrainSize {words.listed(used or [version('trainsize')])}."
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


def _settings_table(run: AnyRun, dataset: Dataset | None) -> CardTable:
    """The settings that applied, in the window's words, and the versions that computed the run."""
    settings, lines = without_folders(run.settings, dataset), []
    values = {each.name: each.value_in(settings) for each in declared(settings)}
    for each in declared(settings):
        value = each.value_in(settings)
        applies = all(values[name] in wanted for name, wanted in each.when.items())
        is_usual = value == each.value_in(run.question.defaults)
        if value is None or (is_usual and (value is False or not applies)):
            continue
        text = each.notation.spell(value) if each.notation else "yes" if value else "no"
        lines.append((each.label, each.choices.get(value, text) if each.choices else text))
    versions = ", ".join(f"{name} {number}" for name, number in run.versions.items())
    return CardTable(("Setting", "Value"), (*lines, ("Computed with", versions)))
