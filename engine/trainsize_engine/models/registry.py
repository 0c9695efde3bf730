"""Every model that the program offers. To add one, add an entry here."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.models import library
from trainsize_engine.models.base import Model, Parameter, Work
from trainsize_engine.models.bayes_net import BayesNet
from trainsize_engine.models.boosting import Boosting, boosting_seconds
from trainsize_engine.models.classifier import Majority
from trainsize_engine.models.likeness import MOST_EXAMPLES
from trainsize_engine.models.naive_bayes import NaiveBayes
from trainsize_engine.models.neighbours import Neighbours
from trainsize_engine.models.shrinkage import shrunk_seconds
from trainsize_engine.models.wide_regression import OnEmbeddings, OnWords
from trainsize_engine.reading.table import Kind

# Colours are from Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#882255", "#999933")
_FREER = "A larger one follows your rows more closely, noise included."
_SMOOTHING = Parameter("smoothing", "Smoothing", 1.0, 1e-6, 100, (0.1, 1, 10))
_FLEXIBILITY = Parameter("c", "Flexibility (C)", 0.0, 0, 1e6, (0.01, 0.1, 1, 10), _FREER)
_WIDE_FLEXIBILITY = replace(_FLEXIBILITY, grid=(1, 10, 100))


def _wide_seconds(work: Work) -> float:
    return (
        0.01
        + work.train * (1.2e-5 + 4e-6 * work.outputs)
        + work.test * (4e-6 + 1e-7 * work.outputs)
    )


_ALL = (
    Model(
        name="boosting",
        label="Boosted trees",
        colour="#0072B2",
        method="gradient-boosted trees (LightGBM)",
        kind=Boosting,
        intricacy=8,
        seconds=boosting_seconds,
        parameters=(
            Parameter("trees", "Trees", 0, 0, 5000),
            Parameter("learning_rate", "Learning rate", 0.0, 0, 1, (0.03, 0.1)),
            Parameter("leaves", "Most leaves per tree", 31, 2, 1024, (7, 31)),
        ),
        sources=("lightgbm",),
    ),
    Model(
        name="logistic",
        label="Logistic regression",
        colour="#E69F00",
        method="logistic regression with a ridge penalty",
        kind=library.Logistic,
        intricacy=1,
        seconds=lambda w: shrunk_seconds(w, w.width),
        parameters=(_FLEXIBILITY,),
        sources=("scikit-learn",),
    ),
    Model(
        name="additive",
        label="Curved regression",
        colour="#117733",
        method="additive logistic regression, with a penalised smooth curve for each number",
        kind=library.Additive,
        intricacy=2,
        seconds=lambda w: shrunk_seconds(w, w.width + 6 * min(w.columns, 30)),
    ),
    Model(
        name="words",
        label="Word counts",
        colour="#AA4499",
        method="logistic regression on TF-IDF counts of words, word pairs and character pieces",
        kind=OnWords,
        intricacy=2,
        seconds=_wide_seconds,
        parameters=(_WIDE_FLEXIBILITY,),
        needs="text",
    ),
    Model(
        name="pretrained",
        label="Pretrained model",
        colour="#B5651D",
        method="logistic regression on the embeddings of a fixed pretrained model, blended with "
        "their likeness to each class's training rows",
        kind=OnEmbeddings,
        intricacy=3,
        seconds=lambda w: _wide_seconds(w) + 1.5e-8 * w.test * min(w.train, MOST_EXAMPLES),
        parameters=(_WIDE_FLEXIBILITY,),
        needs="embeddings",
    ),
    Model(
        name="knn",
        label="Nearest neighbours",
        colour="#CC79A7",
        method="nearest neighbours by Euclidean distance on scaled and one-hot columns",
        kind=Neighbours,
        intricacy=6,
        seconds=lambda w: 0.002 + w.test * (5e-6 + w.train * (5e-10 + 2.5e-11 * w.width)),
        parameters=(Parameter("neighbours", "Neighbours", 20, 1, 1000, (1, 5, 20, 50)),),
    ),
    Model(
        name="naive-bayes",
        label="Naive Bayes",
        colour="#009E73",
        method="naive Bayes with normal curves for numbers and smoothed counts for categories",
        kind=NaiveBayes,
        intricacy=4,
        seconds=lambda w: 0.001 + (w.train + w.test) * w.columns * (2e-8 + 2e-9 * w.classes),
        parameters=(_SMOOTHING,),
    ),
    Model(
        name="bayes-net",
        label="Bayesian network",
        colour="#D55E00",
        method="a Bayesian network (tree-augmented naive Bayes, with numbers cut into ranges)",
        kind=BayesNet,
        intricacy=5,
        seconds=lambda w: (
            0.003 + (w.train + w.test) * w.columns * (1e-7 + 1e-8 * w.classes) + 2e-4 * w.columns
        ),
        parameters=(Parameter("bins", "Ranges for numbers", 5, 2, 30, (3, 5, 10)), _SMOOTHING),
        sources=("tree-augmented",),
    ),
    Model(
        name="tree",
        label="Decision tree",
        colour="#999933",
        method="a decision tree (scikit-learn)",
        kind=library.Tree,
        intricacy=3,
        seconds=lambda w: 0.002 + w.train * (1.5e-6 * w.columns + 2e-8 * w.width) * 0.4,
        parameters=(
            Parameter("leaf", "Fewest rows in a leaf", 5, 1, 100_000, (1, 5, 20, 100)),
            Parameter("depth", "Greatest depth", 100, 1, 1000),
        ),
        sources=("scikit-learn",),
    ),
    Model(
        name="forest",
        label="Random forest",
        colour="#56B4E9",
        method="a random forest (scikit-learn)",
        kind=library.Forest,
        intricacy=7,
        seconds=lambda w: 0.15 + w.train * 2.5e-5 * w.width**0.5 + 2e-5 * w.test,
        parameters=(
            Parameter("trees", "Trees", 100, 1, 5000),
            Parameter("leaf", "Fewest rows in a leaf", 1, 1, 100_000, (1, 5, 20)),
        ),
        sources=("breiman", "scikit-learn"),
    ),
    Model(
        name="svm",
        label="Support vector machine",
        colour="#882255",
        method="a support vector machine with a radial kernel (scikit-learn)",
        kind=library.SupportVectors,
        intricacy=9,
        seconds=lambda w: 0.003 + w.train * (w.train + w.test) * (1.2e-8 + 3e-10 * w.width),
        parameters=(
            Parameter("c", "Flexibility (C)", 1.0, 1e-6, 1e6, (0.1, 1, 10), _FREER),
            Parameter("sharpness", "Kernel sharpness", 1.0, 1e-6, 1e6, (0.3, 1, 3)),
        ),
        gives_probabilities=False,
        sources=("scikit-learn",),
    ),
    Model(
        name="neural-net",
        label="Neural network",
        colour="#7F5FD0",
        method="a neural network with one hidden layer (scikit-learn)",
        kind=library.NeuralNet,
        intricacy=10,
        seconds=lambda w: 0.05 + max(min(w.train, 3000) * 8, w.train) * (7e-5 + 4e-7 * w.width),
        parameters=(
            Parameter("units", "Hidden units", 100, 1, 2000, (20, 100)),
            Parameter("penalty", "Weight penalty", 0.01, 0, 100, (0.001, 1)),
        ),
        sources=("scikit-learn",),
    ),
    Model(
        name="majority",
        label="Always the largest class",
        colour="#8a8f99",
        method="always guessing the largest class",
        kind=Majority,
        intricacy=99,
        seconds=lambda w: 0.001,
    ),
)
MODELS = {model.name: model for model in _ALL}
DEFAULT_MODELS = ("boosting", "logistic", "additive")


def default_models(dataset: Dataset) -> tuple[str, ...]:
    """Texts and pictures have their own. The usual ones join them if there are other inputs."""
    own = tuple(name for name, model in MODELS.items() if model.needs and can_train(name, dataset))
    has_others = len(dataset.contents) < len(dataset.inputs)
    if dataset.contents and not own:
        own = ("pretrained",)  # pictures, once they are embedded
    if own and not has_others:
        return own
    return (*DEFAULT_MODELS, *(own or ("knn",) * _suits_neighbours(dataset)))


def _suits_neighbours(dataset: Dataset) -> bool:
    """They often win where classes are many, and a few dozen numbers describe a row."""
    classes, is_number = len(dataset.classes.names) if dataset.classes else 0, dataset.levels == 0
    is_narrow = len(is_number) <= 100 and 2 * is_number.sum() > len(is_number)
    return bool(classes >= 8 and is_narrow and len(dataset.used_rows) <= 50_000)


def can_train(name: str, dataset: Dataset) -> bool:
    has_text = any(column.kind is Kind.TEXT for column in dataset.contents)
    return {None: True, "text": has_text, "embeddings": bool(dataset.embedded_by)}[
        MODELS[name].needs
    ]


def check_trainable(names: Iterable[str], dataset: Dataset) -> None:
    for name in names:
        lack = "no input holds text"
        if MODELS[name].needs == "embeddings":
            lack = "no input holds text or pictures"
            if dataset.contents:
                lack = (
                    "it has not been set up. Use the bar at the top, or --pretrained on the "
                    "command line"
                )
        require(
            can_train(name, dataset), f"“{MODELS[name].label}” cannot be used: {lack}.", "models"
        )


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


def preparation_method(names: Iterable[str]) -> str:
    """What the models did with gaps, as sentences for a paper."""
    own = [MODELS[name] for name in dict.fromkeys(names) if name != "majority"]
    if all(model.needs for model in own):
        return "Vocabularies, weights and all other preparation came from training rows only."
    filling = [m for m in own if m.kind.features.scales and m.kind.features.fills]
    sentences = ["All preparation, such as scaling and encoding, saw training rows only."]
    sentences.append("A missing category counted as a value of its own.")
    for models, what in (
        (filling, "was filled in with the mean, and marked in a column of its own"),
        ([m for m in own if m not in filling], "was left missing, which the model allows for"),
    ):
        if models:
            whose = words.listed((m.label.lower().replace("bayes", "Bayes") for m in models), 12)
            sentences.append(f"For {whose}, a missing number {what}.")
    return " ".join(sentences)
