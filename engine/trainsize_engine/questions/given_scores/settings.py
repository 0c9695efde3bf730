"""Which columns hold scores, and what their rows are."""

from dataclasses import dataclass
from enum import StrEnum

from trainsize_engine.core.errors import require
from trainsize_engine.core.settings import group, setting
from trainsize_engine.questions.comparison import VALID_TESTS, Design, Inference, Test, named_tests
from trainsize_engine.reading.table import Kind


class RowsAre(StrEnum):
    DATA_SETS = "data-sets"
    FOLDS = "folds"


_ROWS = {RowsAre.DATA_SETS: "Separate data sets", RowsAre.FOLDS: "Folds of a cross-validation"}
_TESTS = named_tests([*VALID_TESTS[Design.INDEPENDENT], Test.CORRECTED_T])


@dataclass(frozen=True)
class ScoresSettings:
    columns: tuple[str, ...] | None = setting(
        "columns",
        None,
        "Columns of scores",
        "One column for each model.",
        option="scores",
        control="columns",
        among=lambda dataset: [c for c in dataset.table.columns if c.kind is Kind.NUMBER],
    )
    lower_is_better: bool | None = setting(
        "lower_is_better",
        None,
        "Better scores are",
        "Higher, unless the columns are named as errors or losses.",
        choices={False: "Higher, as with accuracy", True: "Lower, as with errors"},
        unset="As the names suggest",
        quick=True,
    )
    rows_are: RowsAre | None = setting(
        "rows_are",
        None,
        "The rows are",
        "Folds share training rows, and need a more cautious test.",
        choices=_ROWS,
        unset="Find out for me",
        quick=True,
    )
    folds: int | None = setting(
        "folds",
        None,
        "Folds in each repeat",
        unset="Automatic",
        when={"rows_are": (RowsAre.FOLDS,)},
        quick=True,
    )
    inference: Inference = group(
        "inference", Inference, without=("side", "interval"), test={"choices": _TESTS}
    )

    def __post_init__(self) -> None:
        require(self.folds is None or self.folds >= 2, "Use at least 2 folds.", "folds")
