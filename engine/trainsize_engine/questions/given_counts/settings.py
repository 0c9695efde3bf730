"""Counts of right and wrong predictions, as they are typed."""

from dataclasses import dataclass

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.core.notation import MATRIX, SLASHED_MATRIX
from trainsize_engine.core.settings import group, setting
from trainsize_engine.questions.comparison import Inference

MOST_COUNTED_ROWS = 5_000_000
_OF_ONE_MODEL = ("test", "correction", "within")


@dataclass(frozen=True)
class ErrorCounts:
    errors: int = setting("errors", 10, "Errors", "Test rows that were predicted wrong.")
    rows: int = setting(
        "rows", 100, "Test rows", "All rows that the model was tested on.", required=True
    )
    inference: Inference = group("inference", Inference, without=_OF_ONE_MODEL)

    def __post_init__(self) -> None:
        _check_counts([self.rows], "rows")
        require(0 <= self.errors <= self.rows, "Errors must be from 0 to the test rows.", "errors")


@dataclass(frozen=True)
class MatrixCounts:
    matrix: tuple[tuple[int, ...], ...] = setting(
        "matrix",
        ((20, 5), (10, 15)),
        "Counts, a line for each true class",
        "Columns are the predicted classes. On one line, write 20,5/10,15.",
        notation=SLASHED_MATRIX,
        typed=MATRIX,
        control="lines",
    )
    classes: tuple[str, ...] | None = setting(
        "classes",
        None,
        "Names of the classes",
        "With commas between. Of two classes, the first is the positive one.",
        unset="Positive, Negative",
    )
    inference: Inference = group("inference", Inference, without=_OF_ONE_MODEL)

    def __post_init__(self) -> None:
        size = len(self.matrix)
        require(
            size >= 2 and all(len(row) == size for row in self.matrix),
            "Give at least two lines, each with as many counts as there are lines.",
            "matrix",
        )
        _check_counts([count for row in self.matrix for count in row], "matrix")
        require(
            self.classes is None or len(self.classes) == len(set(self.classes)) == size,
            f"Give {words.count(size, 'different name')}, one for each line.",
            "classes",
        )


@dataclass(frozen=True)
class DisagreementCounts:
    """McNemar's four cells, for models A and B."""

    both_right: int = setting("both_right", 150, "Both models right", required=True)
    only_first: int = setting("only_first", 25, "Only model A right", required=True)
    only_second: int = setting("only_second", 12, "Only model B right", required=True)
    both_wrong: int = setting("both_wrong", 13, "Both models wrong", required=True)
    inference: Inference = group("inference", Inference, without=("test", "correction"))

    def __post_init__(self) -> None:
        cells = {name: value for name, value in vars(self).items() if name != "inference"}
        _check_counts(list(cells.values()), min(cells, key=lambda name: cells[name]))


def _check_counts(counts: list[int], name: str) -> None:
    require(min(counts) >= 0, "Counts cannot be negative.", name)
    require(
        1 <= sum(counts) <= MOST_COUNTED_ROWS,
        f"There must be 1 to {MOST_COUNTED_ROWS:,} rows in all.",
        name,
    )


Counts = ErrorCounts | MatrixCounts | DisagreementCounts
