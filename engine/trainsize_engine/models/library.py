"""Models from scikit-learn and LightGBM. Both are slow to import, so only workers do."""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, entropy, stream
from trainsize_engine.core.errors import InputError
from trainsize_engine.features.encoding import Encoder
from trainsize_engine.features.problem import Examples
from trainsize_engine.models.base import Predict, Values, softmax, stratified_sample

_FEWEST_ROUNDS, _MOST_ROUNDS, _PATIENCE = 3, 500, 5
_LEAST_GAIN = 0.002  # of the log-loss of guessing


def _fitted(estimator: Any, train: Examples, encode: Any) -> Predict:
    estimator.fit(encode(train.inputs), train.labels)
    return lambda inputs: np.asarray(estimator.predict_proba(encode(inputs)))


def fit_logistic(train: Examples, values: Values, seed: int) -> Predict:
    from sklearn.linear_model import LogisticRegression

    encoder = Encoder(train, most_levels=None)
    is_sparse = encoder.width > max(200, 3 * len(train.levels))
    encode = encoder.sparse if is_sparse else partial(encoder.dense, dtype=np.float64)
    # Newton's method needs a few passes where L-BFGS needs many, but each costs width².
    solver = "newton-cholesky" if encoder.width <= 200 and train.classes == 2 else "lbfgs"
    return _fitted(LogisticRegression(C=values["c"], solver=solver, max_iter=2000), train, encode)


def fit_boosting(train: Examples, values: Values, seed: int) -> Predict:
    try:
        import lightgbm
    except OSError as error:
        raise InputError(
            "the OpenMP library is missing. Install libgomp1 on Linux, or libomp on macOS"
        ) from error

    settings = {
        "objective": "binary" if train.classes == 2 else "multiclass",
        "num_class": 1 if train.classes == 2 else train.classes,
        "learning_rate": values["learning_rate"],
        "num_leaves": min(int(values["leaves"]), max(4, len(train.labels) // 100)),
        "min_data_in_leaf": _leaf(train, np.clip(len(train.labels) // 20, 3, 20)),
        "min_data_in_bin": 1,
        # Categories split natively, even where each value has few rows.
        "min_data_per_group": 10,
        "max_cat_to_onehot": 32,
        # Half the time of the usual 255, with the same scores on average.
        "max_bin": 63,
        # Unbounded steps on a very rare class make the whole fit diverge.
        "max_delta_step": 5,
        "num_threads": 1,
        "force_col_wise": True,
        "deterministic": True,
        "seed": seed,
        "verbosity": -1,
    }
    rows = lightgbm.Dataset(
        train.inputs, train.labels, categorical_feature=np.flatnonzero(train.levels).tolist()
    )
    booster = lightgbm.train(settings, rows, int(values["trees"]), keep_training_booster=True)

    def predict(inputs: Floats) -> Floats:
        shares = np.asarray(booster.predict(inputs, num_threads=1))
        return np.column_stack([1 - shares, shares]) if train.classes == 2 else shares

    return predict


def fit_tree(train: Examples, values: Values, seed: int) -> Predict:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(
        min_samples_leaf=_leaf(train, values["leaf"]),
        max_depth=int(values["depth"]),
        random_state=seed,
    )
    return _fitted(tree, train, Encoder(train, clips=False).dense)


def fit_forest(train: Examples, values: Values, seed: int) -> Predict:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(
        int(values["trees"]), min_samples_leaf=_leaf(train, values["leaf"]), random_state=seed
    )
    return _fitted(forest, train, Encoder(train, clips=False).dense)


def _leaf(train: Examples, wanted: float) -> int:
    """A handful of rows can still be split."""
    return max(1, min(int(wanted), len(train.labels) // 4))


def fit_svm(train: Examples, values: Values, seed: int) -> Predict:
    from sklearn.svm import SVC

    encoder = Encoder(train)
    inputs = encoder.dense(train.inputs, np.float64)
    gamma = values["sharpness"] / max(float(inputs.var(axis=0).sum()), 1e-9)
    machine = SVC(C=values["c"], gamma=gamma).fit(inputs, train.labels)

    def predict(asked: Floats) -> Floats:
        margins = machine.decision_function(encoder.dense(asked, np.float64))
        return softmax(np.column_stack([-margins, margins]) if train.classes == 2 else margins)

    return predict


def fit_neural_net(train: Examples, values: Values, seed: int) -> Predict:
    """Find how long to train by the log-loss of held-out rows, then train that long on all rows."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    encode, labels = Encoder(train).dense, train.labels
    inputs = encode(train.inputs)

    def rounds(rows: Ints) -> Iterator[Any]:
        """The network after each round: a pass over the rows, or enough passes for ten steps."""
        batch = min(200, len(rows))
        network = MLPClassifier(
            (int(values["units"]),),
            alpha=values["penalty"],
            batch_size=batch,
            learning_rate_init=0.003,
            random_state=np.random.RandomState(seed),
        )
        rows = np.tile(rows, -(-10 * batch // len(rows)))
        while True:
            yield network.partial_fit(inputs[rows], labels[rows], classes=range(train.classes))

    every = np.arange(len(labels))
    held = stratified_sample(labels, max(len(labels) // 5, 1), stream(seed))
    best, least = 0, np.inf
    for done, network in enumerate(islice(rounds(np.delete(every, held)), _MOST_ROUNDS)):
        right = network.predict_proba(inputs[held])[np.arange(len(held)), labels[held]]
        loss = -np.log(right.clip(1e-7)).mean()
        if done < _FEWEST_ROUNDS or loss < least - _LEAST_GAIN * entropy(labels):
            best, least = done, loss
        elif done >= best + _PATIENCE:
            break
    else:
        warnings.warn("The held-out loss was still falling.", ConvergenceWarning, stacklevel=1)
    network = next(islice(rounds(every), best, None))
    return lambda asked: np.asarray(network.predict_proba(encode(asked)))
