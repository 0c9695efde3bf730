"""Models from scikit-learn and LightGBM. Both are slow to import, so only workers do."""

from functools import partial
from typing import Any

import numpy as np

from trainsize_engine.core.arrays import Floats
from trainsize_engine.core.errors import InputError
from trainsize_engine.features.encoding import Encoder
from trainsize_engine.features.problem import Examples
from trainsize_engine.models.base import Predict, Values, softmax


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
    return _fitted(LogisticRegression(C=values["c"], solver=solver, max_iter=200), train, encode)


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
        "num_leaves": int(values["leaves"]),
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
        min_samples_leaf=_leaf(train, values), max_depth=int(values["depth"]), random_state=seed
    )
    return _fitted(tree, train, Encoder(train).dense)


def fit_forest(train: Examples, values: Values, seed: int) -> Predict:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(
        int(values["trees"]), min_samples_leaf=_leaf(train, values), random_state=seed
    )
    return _fitted(forest, train, Encoder(train).dense)


def _leaf(train: Examples, values: Values) -> int:
    """A handful of rows can still be split."""
    return max(1, min(int(values["leaf"]), len(train.labels) // 4))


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
    from sklearn.neural_network import MLPClassifier

    # Small tables need every row and many passes; large ones stop when held-out rows do not gain.
    is_large = len(train.labels) >= 3000 and np.bincount(train.labels).min() >= 2
    network = MLPClassifier(
        (int(values["units"]),),
        alpha=values["penalty"],
        learning_rate_init=0.003,
        early_stopping=bool(is_large),
        random_state=seed,
    )
    return _fitted(network, train, Encoder(train).dense)
