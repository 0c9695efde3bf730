"""Apply a comparison's model to rows whose class is not known."""

from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from trainsize_engine.cards.card import Card, CardTable, percent, whole
from trainsize_engine.cards.scores import in_sentence
from trainsize_engine.core import words
from trainsize_engine.core.arrays import Flags, Floats, Ints
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.core.threads import in_threads
from trainsize_engine.dataset.dataset import Dataset, Role, as_inputs
from trainsize_engine.dataset.embedding import with_embeddings
from trainsize_engine.execution.workers import Workers
from trainsize_engine.features.contents import contents_of
from trainsize_engine.pretrained.catalogue import (
    BY_NAME,
    ENGLISH,
    PICTURES,
    Pretrained,
    is_foreign,
)
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.findings import with_kept
from trainsize_engine.questions.comparison.naming import class_name, labels
from trainsize_engine.questions.comparison.recommendation import recommend
from trainsize_engine.questions.comparison.setting_up import set_up
from trainsize_engine.questions.comparison.settings import Inference, Splitting
from trainsize_engine.questions.question import Summary
from trainsize_engine.reading.picture_folders import NO_CLASSES
from trainsize_engine.reading.spellings import MISSING_NUMBERS, among, matches, tidy
from trainsize_engine.reading.table import Column, Note, Table

_BLOCK_CELLS, _BLOCK_ROWS = 2_000_000, 10_000
_SHOWN_ROWS = 50
_GAP_CODE = r"^-?\d+([.,]0+)?$"  # such as -999
_CAUTIONS = (
    "outside the range seen",
    "a value never seen",
    "missing, unlike in training",
    "unreadable, and taken as missing",
    "empty",
)


@dataclass(frozen=True, eq=False)
class NewPredictions:
    """`table` is the file as it stands. `cautions` has a text, or "", for each row.

    `surprises` counts rows by each kind of caution and each column. `content` is the first input
    of texts or pictures.
    """

    evaluation: Evaluation
    model: str
    table: Table
    content: Column | None
    probabilities: Floats
    called: Ints
    cautions: list[str]
    surprises: Counter[tuple[str, str]]
    notes: tuple[str, ...]


def usual_model(evaluation: Evaluation) -> str:
    return next(iter(evaluation.kept.models)) if evaluation.kept else recommend(evaluation).model


def needed_models(evaluation: Evaluation, model: str) -> dict[str, Pretrained]:
    """The pretrained model for each column that this model does not read as words."""
    reads_words = model.startswith("words")
    pretrained = {name: BY_NAME[own] for name, own in evaluation.embedded_by.items()}
    return {name: own for name, own in pretrained.items() if own is PICTURES or not reads_words}


def predict_file(
    evaluation: Evaluation, model: str | None, path: Path, dataset: Dataset | None, workers: Workers
) -> Job[NewPredictions]:
    """A model that was not kept is trained first, if there is still the `dataset` for that."""
    model = words.find(model or usual_model(evaluation), evaluation.models, "compared model")
    if evaluation.kept is None or model not in evaluation.kept.models:
        if dataset is None or evaluation.settings is None:
            raise InputError(
                "The data have changed since this comparison, and "
                f"{in_sentence(labels(evaluation)[model])} "
                "was not kept. Run the comparison again."
            )
        usual = usual_model(evaluation)
        settings = replace(
            evaluation.settings,
            splitting=Splitting(seed=evaluation.settings.splitting.seed),
            inference=Inference(),
            metric=evaluation.scorer.metric,
        )
        ready = yield from part(set_up(dataset, settings), 0, 0.05)
        lacking = [
            key
            for key in dict.fromkeys([usual, model])
            if not (evaluation.kept and key in evaluation.kept.models)
        ]
        evaluation = yield from part(with_kept(ready, evaluation, lacking, workers), 0.05, 0.5)
    kept = evaluation.kept
    assert kept is not None
    own, table = yield from part(kept.schema.read(path), 0.5, 0.7)
    roles = kept.schema.choices.roles
    used = [column for column in table.columns if roles[column.name] is Role.FEATURE]
    step = max(min(_BLOCK_CELLS // len(kept.levels), _BLOCK_ROWS), 1)
    blocks = np.array_split(np.arange(table.rows), -(-table.rows // step))
    columns = as_inputs(used, kept.choices)
    known = dataset.table.embeddings if dataset else ()
    needed = needed_models(evaluation, model)
    table = yield from part(with_embeddings(table, needed, known), 0.7, 0.7)
    read = [column for column, levels in zip(columns, kept.levels, strict=True) if levels < 0]
    contents = yield from part(contents_of(table, read), 0.7, 0.7)

    is_unreadable = np.column_stack([*map(_unreadable, columns)])

    def predict(rows: Ints) -> tuple[tuple[Flags, ...], Floats, Ints]:
        new, is_unread = kept.inputs_of(columns, rows), is_unreadable[rows]
        flags = (new.is_beyond, new.is_new, new.is_lacking & ~is_unread, is_unread, new.is_empty)
        try:
            return flags, *kept.models[model].predict(new.inputs, contents)
        except (ValueError, IndexError, TypeError) as error:
            raise InputError("The study's model is damaged. Run the comparison again.") from error

    sources = [column.name for column in used for _ in kept.choices.get(column.name) or [column]]
    probabilities, called, cautions, surprises = [], [], [], Counter[tuple[str, str]]()
    with closing(in_threads(predict, blocks)) as arrivals:
        for flags, shares, classes in arrivals:
            probabilities.append(shares)
            called.append(classes)
            cautions += _cautions(flags, sources, surprises)
            yield Update(0.7 + 0.3 * len(called) / len(blocks), "Predicting")
    notes = [*(note for column in used for note in column.notes), *own.notes]
    notes += _language_notes(table, needed)
    return NewPredictions(
        evaluation=evaluation,
        model=model,
        table=own,
        content=next(iter(read), None),
        probabilities=np.concatenate(probabilities),
        called=np.concatenate(called),
        cautions=cautions,
        surprises=surprises,
        notes=tuple(
            str(n) for n in notes if n != NO_CLASSES and "the first table lacks" not in n.text
        ),
    )


def _language_notes(table: Table, needed: dict[str, Pretrained]) -> list[Note]:
    return [
        Note(f"{words.quoted(name)} does not look like English, and this model reads only that.")
        for name, model in needed.items()
        if model is ENGLISH and is_foreign(table.column(name).level_names())
    ]


def _unreadable(column: Column) -> Flags:
    """The cells that hold something, yet no number or date."""
    found = column.is_missing()
    if not (column.is_numeric and found.any()):
        return np.zeros(len(found), bool)
    gaps = np.flatnonzero(found)
    cells = pa.chunked_array([column.texts().take(gaps).cast(pa.string())]).combine_chunks()
    cells = tidy(cells)
    found[gaps] = ~(among(cells, MISSING_NUMBERS) | matches(cells, _GAP_CODE))
    return found


def _cautions(
    by_kind: tuple[Flags, ...], sources: list[str], surprises: Counter[tuple[str, str]]
) -> list[str]:
    by_row: dict[int, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for kind, flags in zip(_CAUTIONS, by_kind, strict=True):
        for row, place in np.argwhere(flags).tolist():
            by_row[row][kind][sources[place]] = None
    texts = [""] * len(by_kind[0])
    for row, kinds in by_row.items():
        texts[row] = "; ".join(f"{words.listed(own, 4)}: {kind}" for kind, own in kinds.items())
        surprises.update((kind, name) for kind, own in kinds.items() for name in own)
    return texts


def predictions_card(new: NewPredictions) -> Card:
    evaluation, rows = new.evaluation, new.table.rows
    assert evaluation.kept is not None
    counts = np.bincount(new.called, minlength=len(evaluation.classes))
    calls = [
        f"{counts[at]:,} {class_name(evaluation, at)}" for at in np.argsort(-counts) if counts[at]
    ]
    sentences = [
        f"{labels(evaluation)[new.model]}, trained on all {evaluation.kept.rows:,} rows, predicts "
        f"{words.listed(calls)}."
    ]
    if (threshold := evaluation.kept.models[new.model].threshold) is not None:
        positive = class_name(evaluation)
        sentences.append(f"A row is called {positive} from {words.threshold(threshold)} on.")
    if unusual := sum(map(bool, new.cautions)):
        sentences.append(
            f"{words.count(unusual, 'row lies', 'rows lie')} outside what the model saw, so trust "
            "those predictions less. The column “caution” says why."
        )
        sentences += [
            f"In {words.count(count, 'row')}, {words.quoted(name)} is {kind}."
            for (kind, name), count in new.surprises.most_common(4)
        ]
    title = f"Predicted {words.count(rows, 'row')} of {words.quoted(new.table.name, 40)}"
    shown, is_pair = new.content, len(evaluation.classes) == 2
    lines = tuple(
        (
            words.shortened(shown.cell(at), 60) if shown else whole(at + 1),
            evaluation.classes[called],
            percent(new.probabilities[at, evaluation.scorer.positive if is_pair else called]),
            new.cautions[at],
        )
        for at, called in enumerate(new.called[:_SHOWN_ROWS].tolist())
    )
    kind = "Probability" if evaluation.models[new.model].calibrated else "Score"
    kind = f"{kind} of {class_name(evaluation)}" if is_pair else f"Its {kind.lower()}"
    table = CardTable(
        (shown.name if shown else "Row", "Predicted", kind, "Caution" if unusual else ""), lines
    )
    return Card("headline", title, (*sentences, *new.notes), table=table, is_headline=True)


def predictions_summary(new: NewPredictions) -> Summary:
    card, classes = predictions_card(new), new.evaluation.classes
    return {
        "headline": card.title,
        "sentences": card.sentences,
        "rows": new.table.rows,
        "model": new.model,
        "threshold": new.evaluation.threshold(new.model),
        "predicted": dict(zip(classes, np.bincount(new.called, None, len(classes)), strict=True)),
        "unusual_rows": sum(map(bool, new.cautions)),
        "cautions": [
            {"column": name, "text": kind, "rows": count}
            for (kind, name), count in new.surprises.most_common()
        ],
    }
