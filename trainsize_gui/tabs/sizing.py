"""The questions of the Sizing tab."""

from trainsize_engine.data.dataset import Dataset, Role
from trainsize_engine.data.table import Column
from trainsize_engine.learning.models.registry import DEFAULT_MODELS, MODELS
from trainsize_engine.report.metrics import CHOICES
from trainsize_engine.sizing.sizing import Sizing, SizingSettings
from trainsize_engine.typed import PERCENT, RARITIES, WHOLE, list_of
from trainsize_engine.words import points
from trainsize_gui.tabs.question import Question
from trainsize_gui.widgets.fields import ChecksField, ChoiceField, ColumnsField, TextField
from trainsize_gui.widgets.form import Form

SIZE_BUTTON = "How many rows do I need?"


def add_metric(form: Form, path: str) -> None:
    form.add(
        path,
        "Judge models by",
        ChoiceField({None: "What suits my classes", **CHOICES}),
        "Accuracy suits classes of similar size. Where one class is rare, guessing the other "
        "already scores well, and ranking quality (AUC) is used instead.",
    )


def margins(prefix: str) -> ChoiceField:
    return ChoiceField(
        {v: f"{prefix} {points(v)}" for v in (0.0025, 0.005, 0.01, 0.02, 0.03, 0.05)}
    )


def add_seed(form: Form, paths: str) -> None:
    form.add(paths, "Random seed", TextField(WHOLE), "The same seed gives the same result.")


def model_boxes() -> ChecksField:
    labels = {name: model.label for name, model in MODELS.items()}
    return ChecksField(labels, DEFAULT_MODELS, "More models")


def all_but_target(dataset: Dataset) -> list[Column]:
    return [c for c in dataset.table.columns if dataset.roles[c.name] is not Role.TARGET]


def add_cell_fields(form: Form, prefix: str) -> None:
    form.add(
        f"{prefix}columns",
        "Columns to combine",
        ColumnsField(all_but_target),
        "A sample must meet their combinations of values. The column to predict is always one.",
    )
    form.add(
        f"{prefix}bins",
        "Cut numbers into ranges",
        TextField(WHOLE),
        "Each range holds about as many rows as the others.",
    )


def add_sweep_fields(form: Form, prefix: str) -> None:
    form.add(
        f"{prefix}outlier_thresholds",
        "Ignore cases rarer than (λ)",
        TextField(RARITIES),
        "Give several, such as 0, 0.0004, 0.001, to draw them together.",
    )
    form.add(
        f"{prefix}tolerance",
        "Settled within (ε, in %)",
        TextField(PERCENT),
        "How near the spread must stay to where it ends.",
    )
    form.add(
        f"{prefix}samples",
        "Simulated samples (z)",
        TextField(WHOLE),
        "More samples put the dots closer to the exact line.",
    )
    form.add(
        f"{prefix}sizes",
        "Sizes to simulate",
        TextField(list_of(WHOLE), "Automatic"),
        "For example 100, 1000, 10000.",
    )


def _build_sizing(form: Form) -> None:
    add_metric(form, "curves.metric")
    form.add(
        "curves.within",
        "Close enough to using all rows (δ)",
        margins("Within"),
        "How much of the score you will give up for a smaller table. A point is one percent.",
    )
    form.add("curves.models", "Models to check", model_boxes(), "Each model gets a curve.")
    with form.fold("Combinations and rare cases"):
        add_cell_fields(form, "sweep.")
        add_sweep_fields(form, "sweep.")
    with form.fold("Repeats and random seed"):
        form.add(
            "curves.sizes",
            "Training sizes",
            TextField(list_of(WHOLE), "Automatic"),
            "For example 100, 300, 1000.",
        )
        form.add(
            "curves.repeats",
            "Repeats",
            TextField(WHOLE, "Until the answer is steady"),
            "Each repeat draws new training and test rows.",
        )
        form.add(
            "curves.test_rows",
            "Test rows",
            TextField(WHOLE, "Up to a fifth of the table"),
            "Rows kept aside to score the models.",
        )
        add_seed(form, "curves.seed sweep.seed")


def _show_chosen_columns(form: Form, result: Sizing) -> None:
    if form.field("sweep.columns").automatic.isChecked():
        form.field("sweep.columns").tick(result.sweep.columns)


QUESTIONS = (
    Question(
        "I have a data set",
        SIZE_BUTTON,
        "TrainSize trains models on larger and larger samples of your table, and finds where "
        "more rows stop helping.",
        SizingSettings(),
        _build_sizing,
        quick=("curves.within", "sweep.tolerance"),
        learn=_show_chosen_columns,
    ),
)
