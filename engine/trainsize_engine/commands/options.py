"""The options of each command, tied to the settings that they set."""

from dataclasses import dataclass
from typing import Any

from trainsize_engine.core.notation import (
    MATRIX,
    NAMES,
    NUMBER,
    TEXT,
    WHOLE,
    Spelling,
    list_of,
    one_of,
)
from trainsize_engine.models.notation import ENTRIES
from trainsize_engine.models.preparation import Balance
from trainsize_engine.questions.analysis import Settings
from trainsize_engine.questions.collecting.run import CollectingSettings
from trainsize_engine.questions.comparison.settings import (
    ComparisonSettings,
    DisagreementCounts,
    ErrorCounts,
    MatrixCounts,
    PredictionsSettings,
    Scheme,
    ScoresSettings,
    Test,
)
from trainsize_engine.questions.planning.calculators import (
    AccuracyPlan,
    DiagnosticPlan,
    DifferencePlan,
    ModelPlan,
    PlanSettings,
    SharesPlan,
)
from trainsize_engine.questions.representative_size.run import SweepSettings
from trainsize_engine.questions.rows_needed.outlook import ForecastSettings, Goal
from trainsize_engine.questions.rows_needed.run import SizingSettings
from trainsize_engine.questions.simulated_population.run import PopulationSettings
from trainsize_engine.stats.intervals import IntervalMethod, Side
from trainsize_engine.stats.scores import Metric
from trainsize_engine.stats.significance import Correction


@dataclass(frozen=True)
class Option:
    """`paths` are the settings that it sets. With no spelling it is a switch with a --no- twin."""

    flag: str
    paths: str
    spelling: Spelling | None
    help: str
    required: bool = False

    def under(self, prefix: str) -> "Option":
        return Option(self.flag, f"{prefix}.{self.paths}", self.spelling, self.help)


@dataclass(frozen=True)
class Command:
    """Where several share a name, the one whose `switch` is given is meant."""

    name: str
    help: str
    defaults: Settings
    options: tuple[Option, ...]
    switch: str | None = None
    needs_file: bool = True


def _separator(text: str) -> Any:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)


READING = (
    Option("--sheet", "sheet", TEXT, "the sheet of a workbook, or the table in a zip file"),
    Option("--encoding", "encoding", TEXT, "the text encoding, such as utf-8 or shift_jis"),
    Option(
        "--separator",
        "separator",
        Spelling(_separator, lambda mark: {"\t": "tab"}.get(mark, mark)),
        "a character, tab or space",
    ),
    Option("--skip-rows", "skip_rows", WHOLE, "how many rows stand above the table"),
    Option("--header", "header", None, "whether the first row names the columns"),
    Option("--decimal", "decimal", TEXT, "the decimal mark: . or ,"),
    Option("--day-first", "day_first", None, "whether 01/02/2024 is the first of February"),
    Option("--merge-case", "merge_case", None, "whether labels that differ in case are one"),
)
_SIZES = Option("--sizes", "sizes", list_of(WHOLE), "the sample sizes to try")
_SEED = Option("--seed", "seed", WHOLE, "the random seed")
_CELLS = (
    Option("--columns", "columns", NAMES, "the columns whose values make the cells"),
    Option("--bins", "bins", WHOLE, "how many ranges numbers are cut into"),
    Option(
        "--outlier-threshold",
        "outlier_thresholds",
        list_of(NUMBER),
        "λ: rarer cells are pooled; each value gets a curve",
    ),
    Option("--tolerance", "tolerance", NUMBER, "ε: how near its limit the spread must stay"),
    Option("--samples", "samples", WHOLE, "z: simulated samples for each size"),
    Option("--simulate", "simulate", None, "whether to draw the simulated points"),
)

_METRIC = Option("--metric", "metric", one_of(Metric), ", ".join(Metric))
_LEVEL = (
    Option("--confidence", "inference.level.confidence", NUMBER, "the confidence level"),
    Option("--side", "inference.level.side", one_of(Side), ", ".join(Side)),
    Option("--interval", "inference.interval", one_of(IntervalMethod), ", ".join(IntervalMethod)),
)
_MARGIN = Option("--within", "inference.within", NUMBER, "δ: the margin of equivalence")
_INFERENCE = (
    *_LEVEL,
    _MARGIN,
    Option("--test", "inference.test", one_of(Test), ", ".join(Test)),
    Option("--correction", "inference.correction", one_of(Correction), ", ".join(Correction)),
)
_MATRIX = Spelling(MATRIX.parse, lambda rows: "/".join(",".join(map(str, r)) for r in rows))
_POOL = (
    Option("--multiple", "multiple", WHOLE, "m: the pool's rows for each row of a sample"),
    Option("--prior", "prior", NUMBER, "μ: the Dirichlet prior, above 1"),
)
_SIZING = (
    Option("--models", "curves.models", NAMES, "the models to train"),
    _METRIC.under("curves"),
    Option("--within", "curves.within", NUMBER, "δ: the loss that is close enough"),
    _SIZES.under("curves"),
    Option("--repeats", "curves.repeats", WHOLE, "repeats for each size"),
    Option("--test-rows", "curves.test_rows", WHOLE, "rows to score on"),
    Option("--seed", "curves.seed sweep.seed", WHOLE, _SEED.help),
    *(option.under("sweep") for option in _CELLS),
    Option("--sweep-sizes", "sweep.sizes", _SIZES.spelling, "the sizes of the sweep"),
)
_SIZE = "how many rows the models need"
_SWEEP = "the size at which a sample represents the table"
_COMPARE = "judge results that were made elsewhere"


def _plan(name: str, summary: str, defaults: PlanSettings) -> Command:
    spellings = {bool: None, int: WHOLE}
    options = tuple(
        Option(f"--{field.replace('_', '-')}", field, spellings.get(type(value), NUMBER), "")
        for field, value in vars(defaults).items()
    )
    return Command(f"plan {name}", summary, defaults, options, needs_file=False)


COMMANDS = (
    Command(
        "sweep",
        _SWEEP,
        SweepSettings(),
        (*_CELLS, _SIZES, _SEED),
    ),
    Command(
        "size",
        _SIZE,
        SizingSettings(sweep=SweepSettings(simulate=False)),
        _SIZING,
    ),
    Command(
        "size",
        _SIZE,
        SizingSettings(sweep=SweepSettings(simulate=False), goal=Goal()),
        (
            Option("--pilot", "", None, "forecast what more rows would buy"),
            Option("--wanted", "goal.wanted", NUMBER, "with --pilot: the score to reach"),
            Option("--cost-per-row", "goal.cost_per_row", NUMBER, "with --pilot: what a row costs"),
            *_SIZING,
        ),
        "--pilot",
    ),
    Command(
        "sweep",
        _SWEEP,
        CollectingSettings(),
        (
            Option("--population", "", None, "take the table as a pool that is still growing"),
            *(option.under("sweep") for option in (*_CELLS, _SIZES, _SEED)),
            *_POOL,
        ),
        "--population",
    ),
    Command(
        "simulate",
        "the representative size of a simulated population",
        PopulationSettings(),
        (
            Option("--attributes", "attributes", list_of(WHOLE), "each attribute's values"),
            Option("--population-seed", "population_seed", WHOLE, "fixes the population's shares"),
            Option("--experiment", "experiment", None, "also train the paper's three classifiers"),
            *(option.under("collecting.sweep") for option in (*_CELLS[2:], _SEED)),
            *(option.under("collecting") for option in _POOL),
        ),
        needs_file=False,
    ),
    Command(
        "forecast",
        "extend learning curves given as the columns size, score, [curve, sd, train]",
        ForecastSettings(),
        (Option("--times", "times", list_of(NUMBER), "multiples of the largest size"), _METRIC),
    ),
    _plan("accuracy", "test rows for a margin on accuracy", AccuracyPlan()),
    _plan("diagnostic", "test rows for a margin on sensitivity and specificity", DiagnosticPlan()),
    _plan("difference", "test rows to tell two classifiers apart", DifferencePlan()),
    _plan("model", "training rows for a yes/no model", ModelPlan()),
    _plan("shares", "rows to estimate class shares", SharesPlan()),
    Command(
        "evaluate",
        "how good some models are, and which is better",
        ComparisonSettings(),
        (
            Option("--models", "models", ENTRIES, "such as logistic,knn:neighbours=1/5+smote"),
            _METRIC,
            Option("--scheme", "splitting.scheme", one_of(Scheme), ", ".join(Scheme)),
            Option("--folds", "splitting.folds", WHOLE, "folds or blocks"),
            Option("--repeats", "splitting.repeats", WHOLE, "repeats, or bootstrap samples"),
            Option("--test-share", "splitting.test_share", NUMBER, "the share to hold out"),
            Option("--date-column", "splitting.date_column", TEXT, "test on its latest rows"),
            Option("--test-file", "splitting.test_file", TEXT, "test on this file's rows"),
            _SEED.under("splitting"),
            Option("--balance", "preparation.balance", one_of(Balance), ", ".join(Balance)),
            Option("--noise", "preparation.noise", NUMBER, "add copies with this much noise"),
            Option("--images", "preparation.images", None, "add altered copies of images"),
            Option("--tune", "preparation.tune", None, "search each model's grid"),
            *_INFERENCE,
        ),
    ),
    Command(
        "compare",
        _COMPARE,
        PredictionsSettings(),
        (
            Option("--predictions", "columns", NAMES, "columns of classes or probabilities"),
            _METRIC,
            *_INFERENCE,
        ),
    ),
    Command(
        "compare",
        _COMPARE,
        ScoresSettings(),
        (
            Option("--scores", "columns", NAMES, "columns of scores, with a row a data set"),
            Option("--lower-is-better", "lower_is_better", None, "as with error rates"),
            *_INFERENCE,
        ),
        "--scores",
    ),
    Command(
        "compare",
        _COMPARE,
        ErrorCounts(),
        (
            Option("--errors", "errors", WHOLE, "a count of errors, with no file"),
            Option("--rows", "rows", WHOLE, "the test rows among which they were counted", True),
            *_LEVEL,
        ),
        "--errors",
        needs_file=False,
    ),
    Command(
        "compare",
        _COMPARE,
        MatrixCounts(),
        (
            Option("--matrix", "matrix", _MATRIX, "a confusion matrix such as 20,5/10,15"),
            Option("--classes", "classes", NAMES, "the names of its classes"),
            *_LEVEL,
        ),
        "--matrix",
        needs_file=False,
    ),
    Command(
        "compare",
        _COMPARE,
        DisagreementCounts(),
        (
            Option("--only-first", "only_first", WHOLE, "rows that only model A got right"),
            Option("--only-second", "only_second", WHOLE, "rows that only model B got right", True),
            Option("--both-right", "both_right", WHOLE, "rows that both got right", True),
            Option("--both-wrong", "both_wrong", WHOLE, "rows that both got wrong", True),
            *_LEVEL,
            _MARGIN,
        ),
        "--only-first",
        needs_file=False,
    ),
)
