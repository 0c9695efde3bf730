"""Save rows: a sample of the recommended size, and the predictions for test rows or new ones."""

import math
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from trainsize_engine.core.arrays import Floats, Ints, compact, stream
from trainsize_engine.core.errors import require
from trainsize_engine.core.files import replacing
from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.core.settings import declared
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.export.cells import Cells, is_workbook, write_cells
from trainsize_engine.questions.comparison import Evaluation, NewPredictions, labels
from trainsize_engine.reading.layout import unique_names
from trainsize_engine.reading.spellings import matches, read_numbers
from trainsize_engine.reading.table import Column, Kind, Table, coded_text
from trainsize_engine.stats.splits import shuffle_ring


def sample_seed(settings: object) -> int:
    """The seed of the run that recommended the size."""
    return int(next(each for each in declared(settings) if each.name == "seed").value_in(settings))


def draw_sample(dataset: Dataset, size: int, seed: int) -> tuple[Ints, Ints]:
    """A stratified sample of at least `size` rows with subjects whole, and all other rows."""
    rows = dataset.used_rows
    strata = (
        np.zeros(len(rows), np.intp) if dataset.classes is None else dataset.classes.codes[rows]
    )
    groups = (
        None if dataset.groups is None else compact(dataset.groups[rows], dataset.table.rows)[0]
    )
    ring = shuffle_ring(strata, groups, stream(seed))
    chosen = np.zeros(dataset.table.rows, bool)
    chosen[rows[ring.rows(0, min(int(np.searchsorted(ring.starts, size)), ring.groups))]] = True
    return np.flatnonzero(chosen), np.flatnonzero(~chosen)


def remainder_path(path: Path) -> Path:
    return path.with_stem(f"{path.stem} (remaining rows)")


def save_sample(dataset: Dataset, size: int, path: Path, seed: int = 0) -> Job[None]:
    """Write the sample to `path` and the other rows beside it, in the file's own order."""
    yield Update(0, "Drawing the sample")
    cells, paths = _cells_of(dataset.table, is_workbook(path)), (path, remainder_path(path))
    with ExitStack() as both:
        for at, rows in enumerate(draw_sample(dataset, size, seed)):
            file = both.enter_context(replacing(paths[at]))
            yield from part(write_cells(file, path, cells, rows), at / 2, (at + 1) / 2)


def save_predictions(evaluation: Evaluation, path: Path, status: str = "") -> Job[None]:
    require(evaluation.rows is not None, "Typed counts have no rows to save.")
    assert evaluation.rows is not None
    classes = pa.array(evaluation.classes)
    columns = [("row", pa.array(evaluation.rows + 1))]
    if evaluation.splits is not None:
        columns.append(("split", pa.array(evaluation.splits + 1)))
    columns.append(("truth", pa.DictionaryArray.from_arrays(evaluation.truth, classes)))
    for key, model in evaluation.models.items():
        label = labels(evaluation)[key]
        columns.append((label, pa.DictionaryArray.from_arrays(evaluation.predicted(key), classes)))
        shown = [evaluation.scorer.positive] if len(classes) == 2 else range(len(classes))
        kind = "probability of" if model.calibrated else "score for"
        columns += [
            (f"{label}: {kind} {evaluation.classes[at]}", pa.array(model.probabilities[:, at]))
            for at in shown
            if model.ranks
        ]
    if status:
        columns.append(
            ("status", pa.DictionaryArray.from_arrays(np.zeros_like(evaluation.truth), [status]))
        )
    names, cells = zip(*columns, strict=True)
    order = np.argsort(evaluation.rows, kind="stable")
    with replacing(path) as file:
        yield from write_cells(file, path, Cells(names, cells), order)


def new_row_cells(new: NewPredictions, with_numbers: bool = False) -> Cells:
    """The file's own cells, and then the predictions."""
    evaluation, own = new.evaluation, _cells_of(new.table, with_numbers)
    kind = "probability of" if evaluation.models[new.model].calibrated else "score for"
    added = {"predicted": pa.DictionaryArray.from_arrays(new.called, pa.array(evaluation.classes))}
    for name, values in zip(evaluation.classes, new.probabilities.T, strict=True):
        added[f"{kind} {name}"] = pa.array(values)
    if any(new.cautions):
        added["caution"] = pa.array(new.cautions)
    # A column of the file's that has one of these names takes a number.
    names, _ = unique_names([*added, *(column.name for column in new.table.columns)])
    names = [*names[len(added) :], *added]
    return replace(own, names=names, columns=[*own.columns, *added.values()])


def save_new_rows(new: NewPredictions, path: Path) -> Job[None]:
    cells = new_row_cells(new, is_workbook(path))
    with replacing(path) as file:
        yield from write_cells(file, path, cells, np.arange(new.table.rows))


def _cells_of(table: Table, with_numbers: bool) -> Cells:
    texts = [column.texts() for column in table.columns]
    return Cells(
        names=[column.name for column in table.columns] if table.has_header else None,
        columns=[t.combine_chunks() if isinstance(t, pa.ChunkedArray) else t for t in texts],
        separator=";" if table.separator == ";" or table.decimal == "," else ",",
        decimal=table.decimal or ".",
        numbers={
            at: numbers
            for at, column in enumerate(table.columns)
            if with_numbers and (numbers := _excel_numbers(column)) is not None
        },
    )


def _excel_numbers(column: Column) -> Floats | None:
    """The cells that are plain numbers, if Excel's 15 digits spell each as the file did.

    Decimal commas always become numbers: as text in a workbook, 1,234 would be misread.
    """
    if column.kind is not Kind.NUMBER:
        return None
    cells, mark = coded_text(column.cells), column.convention.decimal or "."
    is_plain = matches(cells.dictionary, r"^[-+]?[\d.,]+([eE][-+]?\d+)?$")
    numbers = np.where(is_plain, read_numbers(cells.dictionary).by_mark[mark], np.nan)
    pairs = zip(numbers.tolist(), cells.dictionary.to_pylist(), strict=True)
    unlike = [text for value, text in pairs if math.isfinite(value) and f"{value:.15g}" != text]
    fits = not unlike or (mark == "," and any("," in text or "." in text for text in unlike))
    return numbers[cells.indices.to_numpy()] if fits else None
