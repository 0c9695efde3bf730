"""Models from scikit-learn and LightGBM. Both are slow to import, so only a fit does that."""

import sys
import warnings
from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints, entropy, stream
from trainsize_engine.core.errors import InputError
from trainsize_engine.features.encoding import UNCHANGED, Features, OneHot, Scaler
from trainsize_engine.features.problem import stratified_sample
from trainsize_engine.models.classifier import Classifier, softmax
from trainsize_engine.models.shrinkage import ShrunkRegression

_FEWEST_ROUNDS, _MOST_ROUNDS, _PATIENCE = 3, 500, 5
_LEAST_GAIN = 0.002  # of the log-loss of guessing


class _Wrapped(Classifier):
    @abstractmethod
    def _fitted(self, features: Any, labels: Ints) -> Any: ...

    def _fit(self, inputs: Floats, labels: Ints) -> None:
        from sklearn.exceptions import ConvergenceWarning

        with warnings.catch_warnings(record=True, action="always") as caught:
            self.estimator_ = self._fitted(self.features_.transform(inputs), labels)
        self.converged_ &= not any(each.category is ConvergenceWarning for each in caught)

    def _predict(self, inputs: Floats) -> Floats:
        return np.asarray(self.estimator_.predict_proba(self.features_.transform(inputs)))


class Additive(_Wrapped):
    """Logistic regression with a smooth curve for each number, where the rows bear one out."""

    def _fitted(self, features: Any, labels: Ints) -> Any:
        return self._shrunk(curved=True).fit(features, labels)

    def _shrunk(self, curved: bool) -> ShrunkRegression:
        groups, columns = self.features_.groups_, len(self.levels)
        return ShrunkRegression(groups=groups, columns=columns, curved=curved, seed=self.seed)


class Logistic(Additive):
    """Minimises C · Σ log-loss + ‖w‖²/2 over the weights w; multinomial for over two classes.

    With C = 0 the rows set a penalty for each column, unless categories have so many values that
    the features are sparse. C is 1 there.
    """

    features = Features(categories=OneHot(sys.maxsize), dtype=np.float64, may_be_sparse=True)

    def _fitted(self, features: Any, labels: Ints) -> Any:
        from sklearn.linear_model import LogisticRegression

        if not self.values["c"] and not self.features_.is_sparse_:
            return self._shrunk(curved=False).fit(features, labels)
        # Newton's method needs a few passes where L-BFGS needs many, but each costs width².
        solver = "newton-cholesky" if features.shape[1] <= 200 and labels.max() == 1 else "lbfgs"
        regression = LogisticRegression(C=self.values["c"] or 1, solver=solver, max_iter=2000)
        return regression.fit(features, labels)


class Tree(_Wrapped):
    features = Features(numbers=Scaler(clips=False))

    def _fitted(self, features: Any, labels: Ints) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        leaf, depth = _leaf_rows(self.values["leaf"], len(labels)), int(self.values["depth"])
        tree = DecisionTreeClassifier(min_samples_leaf=leaf, max_depth=depth)
        return tree.set_params(random_state=self.seed).fit(features, labels)


class Forest(Tree):
    """Breiman, "Random Forests", Machine Learning 45 (2001)."""

    def _fitted(self, features: Any, labels: Ints) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        leaf, trees = _leaf_rows(self.values["leaf"], len(labels)), int(self.values["trees"])
        forest = RandomForestClassifier(trees, min_samples_leaf=leaf, random_state=self.seed)
        return forest.fit(features, labels)


class SupportVectors(_Wrapped):
    """The kernel is exp(−γ‖x − y‖²), with γ = sharpness / Σ Var(x_j).

    The softmax of the margins orders the rows, but is no calibrated probability.
    """

    features = Features(dtype=np.float64)

    def _fitted(self, features: Any, labels: Ints) -> Any:
        from sklearn.svm import SVC

        gamma = self.values["sharpness"] / max(float(features.var(axis=0).sum()), 1e-9)
        return SVC(C=self.values["c"], gamma=gamma).fit(features, labels)

    def _predict(self, inputs: Floats) -> Floats:
        margins = self.estimator_.decision_function(self.features_.transform(inputs))
        return softmax(np.column_stack([-margins, margins]) if margins.ndim == 1 else margins)


class NeuralNet(_Wrapped):
    """Finds how long to train by the log-loss of a held-out fifth, then trains on all rows.

    scikit-learn's own early stopping watches accuracy, which is flat where a class is rare.
    """

    def _fitted(self, features: Any, labels: Ints) -> Any:
        held = stratified_sample(labels, max(len(labels) // 5, 1), stream(self.seed))
        rounds = self._rounds(np.delete(features, held, axis=0), np.delete(labels, held))
        best, least = 0, np.inf
        for done, network in enumerate(islice(rounds, _MOST_ROUNDS)):
            right = network.predict_proba(features[held])[np.arange(len(held)), labels[held]]
            loss = -np.log(right.clip(1e-7)).mean()
            if done < _FEWEST_ROUNDS or loss < least - _LEAST_GAIN * entropy(labels):
                best, least = done, loss
            elif done >= best + _PATIENCE:
                break
        else:
            self.converged_ = False
        return next(islice(self._rounds(features, labels), best, None))

    def _rounds(self, features: Floats, labels: Ints) -> Iterator[Any]:
        """The network after each round: a pass over the rows, or enough passes for ten steps."""
        from sklearn.neural_network import MLPClassifier

        batch = min(200, len(labels))
        network = MLPClassifier(
            (int(self.values["units"]),),
            alpha=self.values["penalty"],
            batch_size=batch,
            learning_rate_init=0.003,
            random_state=np.random.RandomState(self.seed),
        )
        rows, classes = np.arange(len(labels)), np.arange(len(self.present_))
        rows = np.tile(rows, -(-10 * batch // len(rows)))
        while True:
            yield network.partial_fit(features[rows], labels[rows], classes=classes)


class Boosting(Classifier):
    """With n rows, a tree has at most max(4, n/50) leaves, of at least n/50 rows (3 to 20).

    There are n/40 trees (60 to 100) unless a number is given. Each split sees half the columns.

    Ke and others, "LightGBM: A Highly Efficient Gradient Boosting Decision Tree", NIPS 30 (2017).
    """

    features = UNCHANGED

    def _fit(self, inputs: Floats, labels: Ints) -> None:
        try:
            import lightgbm
        except OSError as error:
            raise InputError(
                "the OpenMP library is missing. Install libgomp1 on Linux, or libomp on macOS"
            ) from error

        rows, classes = len(labels), len(self.present_)
        settings = {
            "objective": "binary" if classes == 2 else "multiclass",
            "num_class": 1 if classes == 2 else classes,
            "learning_rate": self.values["learning_rate"],
            "num_leaves": min(int(self.values["leaves"]), max(4, rows // 50)),
            "min_data_in_leaf": _leaf_rows(np.clip(rows // 50, 3, 20), rows),
            "lambda_l2": 3,
            "feature_fraction_bynode": 0.5,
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
            "seed": self.seed,
            "verbosity": -1,
        }
        coded = np.flatnonzero(self.features_.levels_).tolist()
        data = lightgbm.Dataset(self.features_.transform(inputs), labels, categorical_feature=coded)
        trees = int(self.values["trees"] or np.clip(rows // 40, 60, 100))
        self.booster_ = lightgbm.train(settings, data, trees, keep_training_booster=True)

    def _predict(self, inputs: Floats) -> Floats:
        found = np.asarray(self.booster_.predict(self.features_.transform(inputs), num_threads=1))
        return np.column_stack([1 - found, found]) if found.ndim == 1 else found


def _leaf_rows(wanted: float, rows: int) -> int:
    """The fewest rows in a tree's leaf, such that a handful of rows can still be split."""
    return max(1, min(int(wanted), rows // 4))
