"""Every model that the program offers. To add one, add an entry here."""

from collections.abc import Iterable
from itertools import cycle

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.models.base import Model, Parameter, fit_majority
from trainsize_engine.models.bayes import fit_naive_bayes
from trainsize_engine.models.leave_one_out import (
    naive_bayes_without_one,
    neighbours_without_one,
)
from trainsize_engine.models.library import (
    fit_boosting,
    fit_forest,
    fit_logistic,
    fit_neural_net,
    fit_svm,
    fit_tree,
)
from trainsize_engine.models.neighbours import fit_neighbours
from trainsize_engine.models.network import fit_network

# Colours are from Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#882255", "#999933")
_SMOOTHING = Parameter("smoothing", "Smoothing", 1.0, 1e-6, 100, (0.1, 1, 10))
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
                + min(w.train, 800) * (2e-5 + 7e-7 * w.columns)
                + w.train * (4e-6 + 5e-7 * w.columns)
                + 6e-6 * w.test
            )
        ),
        (
            Parameter("trees", "Trees", 100, 1, 5000),
            Parameter("learning_rate", "Learning rate", 0.1, 0.001, 1, (0.03, 0.1)),
            Parameter("leaves", "Most leaves per tree", 31, 2, 1024, (7, 31)),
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
        without_one=neighbours_without_one,
    ),
    Model(
        "naive-bayes",
        "Naive Bayes",
        "#CC79A7",
        "naive Bayes with normal curves for numbers and smoothed counts for categories",
        fit_naive_bayes,
        lambda w: 0.001 + (w.train + w.test) * w.columns * (2e-8 + 2e-9 * w.classes),
        (_SMOOTHING,),
        without_one=naive_bayes_without_one,
    ),
    Model(
        "bayes-net",
        "Bayesian network",
        "#D55E00",
        "a Bayesian network (tree-augmented naive Bayes, with numbers cut into ranges)",
        fit_network,
        lambda w: (
            0.003 + (w.train + w.test) * w.columns * (1e-7 + 1e-8 * w.classes) + 2e-4 * w.columns
        ),
        (Parameter("bins", "Ranges for numbers", 5, 2, 30, (3, 5, 10)), _SMOOTHING),
    ),
    Model(
        "tree",
        "Decision tree",
        "#999933",
        "a decision tree (scikit-learn)",
        fit_tree,
        lambda w: 0.002 + w.train * (1.5e-6 * w.columns + 2e-8 * w.width) * 0.4,
        (
            Parameter("leaf", "Fewest rows in a leaf", 5, 1, 100_000, (1, 5, 20, 100)),
            Parameter("depth", "Greatest depth", 100, 1, 1000),
        ),
    ),
    Model(
        "forest",
        "Random forest",
        "#56B4E9",
        "a random forest (scikit-learn)",
        fit_forest,
        lambda w: 0.15 + w.train * 2.5e-5 * w.width**0.5 + 2e-5 * w.test,
        (
            Parameter("trees", "Trees", 100, 1, 5000),
            Parameter("leaf", "Fewest rows in a leaf", 1, 1, 100_000, (1, 5, 20)),
        ),
    ),
    Model(
        "svm",
        "Support vector machine",
        "#882255",
        "a support vector machine with a radial kernel (scikit-learn)",
        fit_svm,
        lambda w: 0.003 + w.train * (w.train + w.test) * (1.2e-8 + 3e-10 * w.width),
        (
            Parameter("c", "Flexibility (C)", 1.0, 1e-6, 1e6, (0.1, 1, 10)),
            Parameter("sharpness", "Kernel sharpness", 1.0, 1e-6, 1e6, (0.3, 1, 3)),
        ),
        gives_probabilities=False,
    ),
    Model(
        "neural-net",
        "Neural network",
        "#7F5FD0",
        "a neural network with one hidden layer (scikit-learn)",
        fit_neural_net,
        lambda w: 0.05 + max(min(w.train, 3000) * 8, w.train) * (7e-5 + 4e-7 * w.width),
        (
            Parameter("units", "Hidden units", 100, 1, 2000, (20, 100)),
            Parameter("penalty", "Weight penalty", 0.01, 0, 100, (0.001, 1)),
        ),
    ),
    Model(
        "majority",
        "Always the largest class",
        "#8a8f99",
        "always guessing the largest class",
        fit_majority,
        lambda w: 0.001,
    ),
)
MODELS = {model.name: model for model in _ALL}
DEFAULT_MODELS = ("boosting", "logistic", "knn", "naive-bayes")


def distinct_colours(names: Iterable[str]) -> list[str]:
    """Each model's own colour. A model that is entered again borrows one that is free."""
    own = [MODELS[name].colour for name in names]
    free = cycle([model.colour for model in _ALL if model.colour not in own] or PALETTE)
    return [next(free) if colour in own[:at] else colour for at, colour in enumerate(own)]


def check_models(names: Iterable[str]) -> None:
    names = list(names)
    require(names, "Choose at least one model.", "models")
    for name in names:
        known = words.listed(MODELS, most=20)
        require(name in MODELS, f"There is no model {words.quoted(name)}; choose among {known}.")
