"""Save rows: a sample of the recommended size, and the predictions for the test rows."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from trainsize_engine.core.arrays import Ints, compact, stream
from trainsize_engine.core.errors import require
from trainsize_engine.core.files import replacing
from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.export.cells import Cells, is_workbook, write_cells
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.representative_size.run import Sweep
from trainsize_engine.questions.rows_needed.run import Sizing
from trainsize_engine.questions.rows_needed.verdict import judge
from trainsize_engine.reading.table import Column, Kind, Table
from trainsize_engine.stats.splits import shuffle_ring


def recommended_rows(result: object) -> int | None:
    """The headline's size, if there is one and the table holds it."""
    if isinstance(result, Sizing) and result.sweep.target is not None:
        answer = judge(result.curves) if result.curves and result.curves.complete else None
        return answer.recommended if answer else None
    sweep = result.sweep if isinstance(result, Sizing) else result
    return sweep.main.size if isinstance(sweep, Sweep) and sweep.main.verdict == "settled" else None


def sample_seed(settings: Any) -> int:
    """The seed of the run that recommended the size."""
    return int(getattr(settings, "sweep", settings).seed)


def draw_sample(dataset: Dataset, size: int, seed: int) -> tuple[Ints, Ints]:
    """A stratified sample of at least `size` rows with subjects whole, and all other rows."""
    rows = dataset.used_rows
    labels = (
        np.zeros(len(rows), np.intp) if dataset.classes is None else dataset.classes.codes[rows]
    )
    units = None if dataset.units is None else compact(dataset.units[rows], dataset.table.rows)[0]
    ring = shuffle_ring(labels, units, stream(seed))
    chosen = np.zeros(dataset.table.rows, bool)
    chosen[rows[ring.rows(0, min(int(np.searchsorted(ring.starts, size)), ring.units))]] = True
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
        columns.append(
            (model.label, pa.DictionaryArray.from_arrays(evaluation.predicted(key), classes))
        )
        shown = [evaluation.scorer.positive] if len(classes) == 2 else range(len(classes))
        kind = "probability of" if model.calibrated else "score for"
        columns += [
            (f"{model.label}: {kind} {evaluation.classes[at]}", pa.array(model.shares[:, at]))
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


def _cells_of(table: Table, with_numbers: bool) -> Cells:
    texts = [column.texts() for column in table.columns]
    return Cells(
        names=[column.name for column in table.columns] if table.has_header else None,
        columns=[t.combine_chunks() if isinstance(t, pa.ChunkedArray) else t for t in texts],
        separator=";" if table.separator == ";" or table.decimal == "," else ",",
        numbers={
            at: column.values
            for at, column in enumerate(table.columns)
            if with_numbers and _is_number_in_excel(column, table.decimal)
        },
    )


def _is_number_in_excel(column: Column, decimal: str | None) -> bool:
    """Whether Excel's 15 digits spell each number as the file did.

    Decimal commas always become numbers: as text in a workbook, 1,234 would be misread.
    """
    if column.kind is not Kind.NUMBER:
        return False
    pairs = zip(column.values.tolist(), column.texts().to_pylist(), strict=True)
    unlike = [text for value, text in pairs if math.isfinite(value) and f"{value:.15g}" != text]
    return not unlike or (decimal == "," and any("," in text or "." in text for text in unlike))
