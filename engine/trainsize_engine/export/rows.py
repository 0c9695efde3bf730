"""Save rows: a sample of the recommended size, and the predictions for the test rows."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from trainsize_engine.core.arrays import Ints, compact, stream
from trainsize_engine.core.errors import require
from trainsize_engine.core.files import replacing
from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.representative_size.run import Sweep
from trainsize_engine.questions.rows_needed.run import Sizing
from trainsize_engine.questions.rows_needed.verdict import judge
from trainsize_engine.reading.spellings import inert, matches
from trainsize_engine.stats.splits import shuffle_ring

_CELLS_PER_WRITE = 500_000


def recommended_rows(result: object) -> int | None:
    """The headline's size, if there is one and the table holds it."""
    if isinstance(result, Sizing) and result.sweep.target is not None:
        answer = judge(result.curves) if result.curves and result.curves.complete else None
        return answer.recommended if answer else None
    sweep = result.sweep if isinstance(result, Sizing) else result
    return sweep.main.size if isinstance(sweep, Sweep) and sweep.main.verdict == "settled" else None


def draw_sample(dataset: Dataset, size: int, seed: int = 0) -> tuple[Ints, Ints]:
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


def save_sample(dataset: Dataset, size: int, path: Path) -> Job[None]:
    """Write the sample to `path` and the other rows beside it, in the file's own order."""
    table, paths = dataset.table, (path, remainder_path(path))
    require(
        table.path not in [str(each.resolve()) for each in paths],
        "That would replace the table itself. Choose another name.",
    )
    yield Update(0, "Drawing the sample")
    names = [column.name for column in table.columns] if table.has_header else None
    cells = [_inert_cells(column.cells) for column in table.columns]
    separator = ";" if table.separator == ";" else ","
    with ExitStack() as both:
        for at, rows in enumerate(draw_sample(dataset, size)):
            file = both.enter_context(replacing(paths[at]))
            yield from part(_write(file, names, cells, rows, separator), at / 2, (at + 1) / 2)


def save_predictions(evaluation: Evaluation, path: Path, status: str = "") -> Job[None]:
    require(evaluation.rows is not None, "Typed counts have no rows to save.")
    assert evaluation.rows is not None
    classes = pa.array([inert(name) for name in evaluation.classes])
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
    with replacing(path) as file:
        yield from _write(file, names, cells, np.argsort(evaluation.rows, kind="stable"), ",")


def _inert_cells(cells: pa.Array) -> pa.Array:
    if not pa.types.is_dictionary(cells.type):
        return pc.if_else(pc.is_nan(cells), None, cells)
    texts = cells.dictionary
    risky = matches(texts, r"^[\s\pZ]*[=+\-@]")
    if risky.any():
        safe = pa.array([inert(text) for text in texts.filter(risky).to_pylist()], pa.string())
        texts = pc.replace_with_mask(texts, pa.array(risky), safe)
    return pa.DictionaryArray.from_arrays(cells.indices, texts)


def _write(
    file: BinaryIO,
    names: Sequence[str] | None,
    cells: Sequence[pa.Array],
    rows: Ints,
    separator: str,
) -> Job[None]:
    file.write(b"\xef\xbb\xbf")  # without the mark, Excel garbles accents
    header = [inert(name) for name in names or map(str, range(len(cells)))]
    step = max(_CELLS_PER_WRITE // len(cells), 100)
    for start in range(0, max(len(rows), 1), step):
        yield Update(start / max(len(rows), 1), "Writing rows")
        block = pa.array(rows[start : start + step])
        options = csv.WriteOptions(include_header=bool(names) and not start, delimiter=separator)
        out = pa.BufferOutputStream()
        csv.write_csv(pa.table([column.take(block) for column in cells], header), out, options)
        file.write(out.getvalue())
