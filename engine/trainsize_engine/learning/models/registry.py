"""Every model that the program offers. To add one, add an entry here."""

from collections.abc import Iterable

from trainsize_engine import words
from trainsize_engine.errors import require
from trainsize_engine.learning.models.base import Model, Parameter
from trainsize_engine.learning.models.bayes import fit_naive_bayes
from trainsize_engine.learning.models.library import fit_boosting, fit_logistic
from trainsize_engine.learning.models.neighbours import fit_neighbours

# Colours are from Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
_ALL = (
    Model(
        "boosting",
        "Boosted trees",
        "#0072B2",
        "gradient-boosted trees (LightGBM)",
        fit_boosting,
        lambda w: (
            w.outputs
            * (
                0.005
                + min(w.train, 800) * (2e-5 + 2e-6 * w.columns)
                + w.train * (4e-6 + 5e-7 * w.columns)
                + 6e-6 * w.test
            )
        ),
        (
            Parameter("trees", "Trees", 100, 1, 5000),
            Parameter("learning_rate", "Learning rate", 0.1, 0.001, 1, (0.03, 0.1)),
            Parameter("leaves", "Leaves per tree", 31, 2, 1024, (7, 31)),
        ),
    ),
    Model(
        "logistic",
        "Logistic regression",
        "#E69F00",
        "logistic regression with a ridge penalty (scikit-learn)",
        fit_logistic,
        lambda w: 0.005 + w.train * w.width * 5e-8 * w.outputs**0.7,
        (Parameter("c", "Flexibility (C)", 1.0, 1e-6, 1e6, (0.01, 0.1, 1, 10)),),
    ),
    Model(
        "knn",
        "Nearest neighbours",
        "#009E73",
        "nearest neighbours by Euclidean distance on scaled and one-hot columns",
        fit_neighbours,
        lambda w: 0.002 + w.test * (5e-6 + w.train * (5e-10 + 2.5e-11 * w.width)),
        (Parameter("neighbours", "Neighbours", 20, 1, 1000, (1, 5, 20, 50)),),
    ),
    Model(
        "naive-bayes",
        "Naive Bayes",
        "#CC79A7",
        "naive Bayes with normal curves for numbers and smoothed counts for categories",
        fit_naive_bayes,
        lambda w: 0.001 + (w.train + w.test) * w.columns * (2e-8 + 2e-9 * w.classes),
        (Parameter("smoothing", "Smoothing", 1.0, 1e-6, 100, (0.1, 1, 10)),),
    ),
)
MODELS = {model.name: model for model in _ALL}
DEFAULT_MODELS = ("boosting", "logistic", "knn", "naive-bayes")


def check_models(names: Iterable[str]) -> None:
    names = list(names)
    require(names, "Choose at least one model.", "models")
    for name in names:
        known = words.listed(MODELS, most=20)
        require(name in MODELS, f"There is no model {words.quoted(name)}; choose among {known}.")
