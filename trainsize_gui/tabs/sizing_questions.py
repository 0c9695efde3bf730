"""The questions of the Sizing tab."""

from collections.abc import Callable
from typing import Any

from trainsize_engine.cards.scores import CHOICES
from trainsize_engine.core.notation import NUMBER, PERCENT, RARITIES, SCORE, WHOLE, list_of
from trainsize_engine.core.words import points
from trainsize_engine.dataset.dataset import Dataset, Role
from trainsize_engine.models.registry import DEFAULT_MODELS, MODELS
from trainsize_engine.questions.collecting.run import CollectingSettings
from trainsize_engine.questions.representative_size.run import SweepSettings
from trainsize_engine.questions.rows_needed.outlook import ForecastSettings, Goal
from trainsize_engine.questions.rows_needed.run import SizingSettings
from trainsize_engine.questions.simulated_population.run import PopulationSettings
from trainsize_engine.reading.table import Column
from trainsize_gui.tabs import planning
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


def add_sweep_fields(form: Form, prefix: str, several: bool = True, sizes: bool = True) -> None:
    form.add(
        f"{prefix}outlier_thresholds",
        "Ignore cases rarer than (λ)",
        TextField(RARITIES),
        "They are counted as one combination." + " Give several to draw them together." * several,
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
    if sizes:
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


def _build_pilot(form: Form) -> None:
    form.add(
        "goal.wanted",
        "The score I want",
        TextField(SCORE, "Such as 90% or 0.9"),
        "In the score that models are judged by.",
    )
    form.add(
        "goal.cost_per_row",
        "A row costs",
        TextField(NUMBER, "Optional"),
        "In money, minutes or any other unit.",
    )
    _build_sizing(form)


def _build_forecast(form: Form) -> None:
    form.add("metric", "The scores are", ChoiceField(CHOICES), "Only accuracy and AUC get a band.")
    form.add("times", "Times the largest size", TextField(list_of(NUMBER)), "From 1 to 16.")


def _add_pool_fields(form: Form, prefix: str) -> None:
    with form.fold("Pool, prior and random seed"):
        form.add(
            f"{prefix}multiple",
            "Pool per sample row (m)",
            TextField(WHOLE),
            "The pool must be this many times a sample to judge it.",
        )
        form.add(
            f"{prefix}prior",
            "Prior rows per combination (μ)",
            TextField(NUMBER),
            "Above 1. It keeps an unseen combination from counting as impossible.",
        )
        add_seed(form, f"{prefix}sweep.seed")


def _build_collecting(form: Form) -> None:
    with form.fold("Combinations and rare cases"):
        add_cell_fields(form, "sweep.")
        add_sweep_fields(form, "sweep.", several=False)
    _add_pool_fields(form, "")


def _build_population(form: Form) -> None:
    form.add(
        "attributes",
        "Values of each attribute",
        TextField(list_of(WHOLE)),
        "2, 2, 3, 2 is four attributes with 24 combinations.",
    )
    form.add(
        "population_seed",
        "Population number (seed)",
        TextField(WHOLE),
        "Each number gives other shares.",
    )
    with form.fold("Rare cases and tolerance"):
        add_sweep_fields(form, "collecting.sweep.", several=False, sizes=False)
    _add_pool_fields(form, "collecting.")


def _build_first_figure(form: Form) -> None:
    add_sweep_fields(form, "")
    with form.fold("Combinations and random seed"):
        add_cell_fields(form, "")
        add_seed(form, "seed")


def _show_columns(path: str) -> Callable[[Form, Any], None]:
    """Tick the columns that the program chose, as a start for the user's own choice."""

    def learn(form: Form, result: Any) -> None:
        if form.field(path).automatic.isChecked():
            form.field(path).tick(getattr(result, "sweep", result).columns)

    return learn


COLLECTING = Question(
    "I am still collecting",
    "Have I collected enough?",
    "The open table is the pool of rows so far, in the order of their arrival. TrainSize finds "
    "the training size that would represent everything still to come, or says how many more rows "
    "it takes to tell.",
    CollectingSettings(),
    _build_collecting,
    quick=("sweep.tolerance",),
    learn=_show_columns("sweep.columns"),
)
_PAPER = "Repeat the paper's experiments"


QUESTIONS = (
    Question(
        "I have a data set",
        SIZE_BUTTON,
        "TrainSize trains models on larger and larger samples of your table, and finds where "
        "more rows stop helping.",
        SizingSettings(),
        _build_sizing,
        quick=("curves.within", "sweep.tolerance"),
        learn=_show_columns("sweep.columns"),
    ),
    Question(
        "I have a pilot",
        "What would more rows buy?",
        "TrainSize measures how models improve within your pilot, and forecasts up to 16 times "
        "its rows.",
        SizingSettings(goal=Goal()),
        _build_pilot,
        quick=("curves.within", "sweep.tolerance", "goal.wanted", "goal.cost_per_row"),
        learn=_show_columns("sweep.columns"),
    ),
    Question(
        "I have a learning curve",
        "Extend the curve",
        "Open a table with the columns size and score, and if you have them sd, train and curve.",
        ForecastSettings(),
        _build_forecast,
    ),
    COLLECTING,
    *planning.QUESTIONS,
    Question(
        "Try a simulated population",
        "Simulate it",
        "The pool grows by itself until a training size is confirmed.",
        PopulationSettings(),
        _build_population,
        needs_table=False,
    ),
    Question(
        _PAPER,
        "Draw Figures 2 and 3",
        "Baraty and Simovici's experiment: three classifiers on a simulated population, beside "
        "the size that their second algorithm gives.",
        PopulationSettings(experiment=True),
        _build_population,
        needs_table=False,
        part="Draw Figures 2 and 3",
    ),
    Question(
        _PAPER,
        "Draw Figure 1",
        "The spread of χ² on the open table, for several thresholds of rare cases.",
        SweepSettings(outlier_thresholds=(0, 0.00039, 0.001)),
        _build_first_figure,
        part="Draw Figure 1, on my table",
        quick=("tolerance",),
        learn=_show_columns("columns"),
    ),
)
