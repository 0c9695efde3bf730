"""The questions of the Comparison tab."""

from collections.abc import Iterable

from trainsize_engine.core.notation import MATRIX, NAMES, PERCENT, WHOLE
from trainsize_engine.core.words import capitalised
from trainsize_engine.questions.comparison.choice import TEST_NAMES, VALID_TESTS
from trainsize_engine.questions.comparison.model_cards import INTERVAL_NAMES
from trainsize_engine.questions.comparison.settings import (
    ComparisonSettings,
    Design,
    DisagreementCounts,
    ErrorCounts,
    MatrixCounts,
    PredictionsSettings,
    Scheme,
    ScoresSettings,
    Test,
)
from trainsize_engine.reading.table import Kind
from trainsize_engine.stats.intervals import Side
from trainsize_engine.stats.significance import Correction
from trainsize_gui.tabs.question import Question
from trainsize_gui.tabs.sizing_questions import add_metric, add_seed, all_but_target, margins
from trainsize_gui.widgets.entries_field import EntriesField, add_preparation
from trainsize_gui.widgets.fields import (
    ChoiceField,
    ColumnField,
    ColumnsField,
    FileField,
    LinesField,
    SwitchField,
    TextField,
)
from trainsize_gui.widgets.form import Form
from trainsize_gui.widgets.image_preview import ImagePreview

COMPARE_BUTTON = "Which classifier is better?"
_SCHEMES = {
    None: "What suits my table",
    Scheme.KFOLD: "Every row in turn (k-fold)",
    Scheme.HOLDOUT: "A share set aside (hold-out)",
    Scheme.TEST_FILE: "A separate test file",
    Scheme.TIME: "The latest rows",
    Scheme.BOOTSTRAP: "The bootstrap",
    Scheme.LEAVE_ONE_OUT: "Leave one row out",
    Scheme.LEAVE_GROUP_OUT: "Leave one subject out",
    Scheme.BLOCKS: "Disjoint blocks",
}
_SIDES = {Side.BOTH: "Both (two-sided)", Side.LOWER: "Lower only", Side.UPPER: "Upper only"}
_QUICK = tuple(
    f"inference.{name}"
    for name in ("level.confidence", "level.side", "interval", "test", "correction", "within")
)


def _add_inference(
    form: Form, tests: Iterable[Test] | None = None, intervals: bool = True, many: bool = True
) -> None:
    """With `tests` None there is one model and nothing to test."""
    with form.fold("Intervals" + " and tests" * (tests is not None)):
        form.add(
            "inference.level.confidence",
            "Confidence (%)",
            TextField(PERCENT),
            "How often such an interval holds the true value.",
        )
        if intervals:
            form.add("inference.level.side", "Bounds of each measure", ChoiceField(_SIDES), "")
            form.add(
                "inference.interval",
                "Kind of interval",
                ChoiceField(INTERVAL_NAMES),
                "Clopper-Pearson is more cautious. The textbook one is used only where it "
                "is valid.",
            )
        if tests is None:
            return
        form.add(
            "inference.within",
            "Count as equivalent (δ)",
            margins("Within"),
            "A difference this small does not matter to you.",
        )
        if many:
            names = {test: capitalised(TEST_NAMES[test].removeprefix("The ")) for test in tests}
            form.add(
                "inference.test",
                "Test",
                ChoiceField({None: "What suits the test rows", **names}),
                "",
            )
            form.add(
                "inference.correction",
                "Allow for many pairs by",
                ChoiceField({each: f"{each.title()}'s method" for each in Correction}),
                "Comparing many pairs gives chance more tries.",
            )


def _build_comparison(form: Form) -> None:
    form.add("models", "Models to compare", EntriesField(), "Tick one to see how good it is.")
    add_metric(form, "metric")
    scheme = form.add(
        "splitting.scheme", "Test rows", ChoiceField(_SCHEMES), "The rows that score the models."
    ).value
    form.add(
        "splitting.test_file",
        "Test file",
        FileField(),
        "It needs the same columns as the open table.",
        lambda: scheme() is Scheme.TEST_FILE,
    )
    form.add(
        "splitting.date_column",
        "Dates are in",
        ColumnField(
            "Choose a column",
            lambda d: sorted(
                (c for c in d.table.columns if c.is_numeric), key=lambda c: c.kind is not Kind.DATE
            ),
        ),
        "Models learn from earlier rows and are tested on later ones.",
        lambda: scheme() is Scheme.TIME,
    )
    form.add(
        "splitting.test_share",
        "Share to test on (%)",
        TextField(PERCENT),
        "The rest is for training.",
        lambda: scheme() in (Scheme.HOLDOUT, Scheme.TIME),
    )
    form.add(
        "splitting.folds",
        "Folds or blocks",
        TextField(WHOLE, "Automatic"),
        "How many parts the table is cut into.",
        lambda: scheme() in (Scheme.KFOLD, Scheme.BLOCKS),
    )
    form.add(
        "splitting.repeats",
        "Repeats",
        TextField(WHOLE, "Automatic"),
        "Each repeat draws new test rows.",
        lambda: scheme() in (Scheme.KFOLD, Scheme.HOLDOUT, Scheme.BOOTSTRAP),
    )
    with form.fold("Preparation"):
        add_preparation(form)
        form.add("", "", ImagePreview(), "", form.field("preparation.images").value)
    _add_inference(form, Test)
    with form.fold("Random seed"):
        add_seed(form, "splitting.seed")


def _build_predictions(form: Form) -> None:
    form.add(
        "columns",
        "Columns of predictions",
        ColumnsField(all_but_target),
        "Predicted classes, or probabilities of one of two classes.",
    )
    add_metric(form, "metric")
    _add_inference(form, VALID_TESTS[Design.ONE_SET])


def _build_scores(form: Form) -> None:
    form.add(
        "columns",
        "Columns of scores",
        ColumnsField(lambda dataset: [c for c in dataset.table.columns if c.kind is Kind.NUMBER]),
        "One column for each model.",
    )
    form.add("lower_is_better", "", SwitchField("Lower scores are better"), "As with error rates.")
    _add_inference(form, VALID_TESTS[Design.INDEPENDENT], intervals=False)


def _build_errors(form: Form) -> None:
    form.add("errors", "Errors", TextField(WHOLE), "Test rows that were predicted wrong.")
    form.add("rows", "Test rows", TextField(WHOLE), "All rows that the model was tested on.")
    _add_inference(form)


def _build_matrix(form: Form) -> None:
    form.add(
        "matrix",
        "Counts, a line for each true class",
        LinesField(MATRIX),
        "Type or paste them, with spaces between. Columns are the predicted classes.",
    )
    form.add(
        "classes",
        "Names of the classes",
        TextField(NAMES, "Positive, Negative"),
        "With commas between. Of two classes, the first is the positive one.",
    )
    _add_inference(form)


def _build_disagreements(form: Form) -> None:
    for path, title in (
        ("both_right", "Both models right"),
        ("only_first", "Only model A right"),
        ("only_second", "Only model B right"),
        ("both_wrong", "Both models wrong"),
    ):
        form.add(path, title, TextField(WHOLE), "A number of test rows.")
    _add_inference(form, (), many=False)


PREDICTIONS = Question(
    "I have predictions",
    "Score the predictions",
    "Open a table with the true class and a column for each model's predictions. On the "
    "Dataset tab, the true class must be the column to predict.",
    PredictionsSettings(),
    _build_predictions,
    quick=(*_QUICK, "metric"),
)

QUESTIONS = (
    Question(
        "I have a data set",
        COMPARE_BUTTON,
        "TrainSize trains the ticked models, tests them on rows that they never saw, and picks "
        "the right statistical test.",
        ComparisonSettings(),
        _build_comparison,
        quick=_QUICK,
    ),
    PREDICTIONS,
    Question(
        "I have scores on many data sets",
        "Compare the scores",
        "Open a table with a row for each data set and a column for each model. Folds of one "
        "cross-validation are not separate data sets.",
        ScoresSettings(),
        _build_scores,
        quick=(
            *(path for path in _QUICK if "side" not in path and "interval" not in path),
            "lower_is_better",
        ),
    ),
    Question("I have a count of errors", None, "", ErrorCounts(), _build_errors, False),
    Question("I have a confusion matrix", None, "", MatrixCounts(), _build_matrix, False),
    Question(
        "I have McNemar's four counts", None, "", DisagreementCounts(), _build_disagreements, False
    ),
)
