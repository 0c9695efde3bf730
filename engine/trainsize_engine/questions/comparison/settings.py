"""What to compare, on which test rows, and how to judge it."""

from dataclasses import dataclass, field
from enum import StrEnum

from trainsize_engine.core import words
from trainsize_engine.core.checks import check_seed, check_within
from trainsize_engine.core.errors import require
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.preparation import Preparation
from trainsize_engine.models.registry import DEFAULT_MODELS
from trainsize_engine.stats.intervals import IntervalMethod, Level
from trainsize_engine.stats.scores import Metric
from trainsize_engine.stats.significance import Correction

MOST_COUNTED_ROWS = 5_000_000


class Scheme(StrEnum):
    KFOLD = "kfold"
    HOLDOUT = "holdout"
    BOOTSTRAP = "bootstrap"
    LEAVE_ONE_OUT = "leave-one-out"
    LEAVE_GROUP_OUT = "leave-group-out"
    BLOCKS = "blocks"
    TIME = "time"
    TEST_FILE = "test-file"


class Design(StrEnum):
    """How the test sets relate, which decides what tests are valid."""

    ONE_SET = "one-set"
    OVERLAPPING = "overlapping"
    INDEPENDENT = "independent"


class Test(StrEnum):
    MCNEMAR = "mcnemar"
    DELONG = "delong"
    CORRECTED_T = "corrected-t"
    FIVE_BY_TWO = "5x2"
    WILCOXON = "wilcoxon"
    PAIRED_T = "paired-t"
    FRIEDMAN = "friedman"
    ANOVA = "anova"


@dataclass(frozen=True)
class Inference:
    """How results are judged. Changing it needs no new fit. None chooses by the design."""

    level: Level = field(default_factory=Level)
    interval: IntervalMethod = IntervalMethod.WILSON
    test: Test | None = None
    correction: Correction = Correction.HOLM
    within: float = 0.01

    def __post_init__(self) -> None:
        check_within(self.within)

    @property
    def alpha(self) -> float:
        return 1 - self.level.confidence


@dataclass(frozen=True)
class Splitting:
    """`folds` also counts blocks, and `repeats` bootstrap samples. None chooses for the table."""

    scheme: Scheme | None = None
    folds: int | None = None
    repeats: int | None = None
    test_share: float = 0.25
    date_column: str | None = None
    test_file: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        require(self.folds is None or 2 <= self.folds <= 1000, "Use 2 to 1,000 folds.", "folds")
        require(
            self.repeats is None or 1 <= self.repeats <= 1000, "Use 1 to 1,000 repeats.", "repeats"
        )
        require(
            0 < self.test_share < 1, "The test share must be above 0% and below 100%.", "test_share"
        )
        check_seed(self.seed)


@dataclass(frozen=True)
class ComparisonSettings:
    models: tuple[Entry, ...] = tuple(map(Entry, DEFAULT_MODELS))
    metric: Metric | None = None
    preparation: Preparation = field(default_factory=Preparation)
    splitting: Splitting = field(default_factory=Splitting)
    inference: Inference = field(default_factory=Inference)

    def __post_init__(self) -> None:
        require(1 <= len(self.models) <= 20, "Choose 1 to 20 models.", "models")


@dataclass(frozen=True)
class PredictionsSettings:
    """Columns of predicted classes, or of scores for one of two classes. None finds them."""

    columns: tuple[str, ...] | None = None
    metric: Metric | None = None
    inference: Inference = field(default_factory=Inference)


@dataclass(frozen=True)
class ScoresSettings:
    """Columns of scores, with a row for each data set. None takes all columns of numbers."""

    columns: tuple[str, ...] | None = None
    lower_is_better: bool = False
    inference: Inference = field(default_factory=Inference)


@dataclass(frozen=True)
class ErrorCounts:
    errors: int = 10
    rows: int = 100
    inference: Inference = field(default_factory=Inference)

    def __post_init__(self) -> None:
        _check_counts([self.rows], "rows")
        require(0 <= self.errors <= self.rows, "Errors must be from 0 to the test rows.", "errors")


@dataclass(frozen=True)
class MatrixCounts:
    """True classes are rows. Of two classes, the first is the positive one."""

    matrix: tuple[tuple[int, ...], ...] = ((20, 5), (10, 15))
    classes: tuple[str, ...] | None = None
    inference: Inference = field(default_factory=Inference)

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

    both_right: int = 150
    only_first: int = 25
    only_second: int = 12
    both_wrong: int = 13
    inference: Inference = field(default_factory=Inference)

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
