"""Built-in learners for the published methods, from scikit-learn and LightGBM."""

import copy
import importlib
from typing import Any

import numpy as np

from adsegment import _wire
from adsegment._call import _from_result
from adsegment._columns import to_column
from adsegment._core import InputError

# Maps (stage, learner name) to the estimator class and its non-default parameters.
_BUILTIN_LEARNERS: dict[tuple[str, str], tuple[str, dict[str, Any]]] = {
    ("classifier", "naive_bayes"): ("sklearn.naive_bayes.CategoricalNB", {}),
    ("classifier", "random_forest"): (
        "sklearn.ensemble.RandomForestClassifier",
        {"min_samples_leaf": 5},
    ),
    ("classifier", "bagging"): (
        "sklearn.ensemble.RandomForestClassifier",
        {"n_estimators": 25, "min_samples_leaf": 5, "max_features": None},
    ),
    ("classifier", "nearest_neighbour"): (
        "sklearn.neighbors.KNeighborsClassifier",
        {"n_neighbors": 10},
    ),
    ("classifier", "svm"): ("sklearn.svm.SVC", {}),
    # Two trees at learning rate 1: LightGBM fits linear leaves only from the second tree.
    ("regressor", "model_tree"): (
        "lightgbm.LGBMRegressor",
        {
            "linear_tree": True,
            "n_estimators": 2,
            "learning_rate": 1.0,
            "num_leaves": 8,
            "linear_lambda": 1.0,
            "deterministic": True,
            "force_row_wise": True,
            "n_jobs": 1,
            "verbose": -1,
        },
    ),
    ("regressor", "linear"): ("sklearn.linear_model.LinearRegression", {}),
    ("regressor", "boosted_stumps"): (
        "sklearn.ensemble.GradientBoostingRegressor",
        {"max_depth": 1},
    ),
    ("regressor", "bagged_trees"): (
        "sklearn.ensemble.RandomForestRegressor",
        {"n_estimators": 25, "min_samples_leaf": 5},
    ),
    ("regressor", "nearest_neighbour"): (
        "sklearn.neighbors.KNeighborsRegressor",
        {"n_neighbors": 10},
    ),
    ("regressor", "neural_network"): (
        "sklearn.neural_network.MLPRegressor",
        {"hidden_layer_sizes": (8,), "learning_rate_init": 0.01, "max_iter": 2000},
    ),
    ("regressor", "svm"): ("sklearn.svm.SVR", {}),
}


class Learners:
    """The fit and predict callbacks that the core invokes during one call."""

    def __init__(self, fitted: dict[str, tuple[str, Any]]) -> None:
        self._fitted = fitted
        self._custom_learners: dict[str, Any] = {}

    def register_learner(self, argument: str, value: Any) -> Any:
        """If `value` is a custom learner, store it and return its key. Otherwise return `value`."""
        if not all(callable(getattr(type(value), method, None)) for method in ("fit", "predict")):
            return value
        self._custom_learners[f"own:{argument}"] = value
        return f"own:{argument}"

    def fit(self, stage: str, learner: str, x: _wire.Table, y: _wire.Column, seed: int) -> None:
        if learner in self._custom_learners:
            model = copy.deepcopy(self._custom_learners[learner])
        else:
            model = _create_learner(stage, learner, seed)
        if learner == "naive_bayes":
            model.set_params(
                min_categories=[len(column.cat.categories) for _, column in _from_result(x).items()]
            )
        model.fit(
            _prepare_input(learner, x), np.array(y.values, int if stage == "classifier" else float)
        )
        self._fitted[stage] = (learner, model)

    def predict(self, stage: str, x: _wire.Table) -> _wire.Column:
        learner, model = self._fitted[stage]
        return to_column(np.ravel(model.predict(_prepare_input(learner, x))))


def _create_learner(stage: str, learner: str, seed: int) -> Any:
    path, settings = _BUILTIN_LEARNERS[stage, learner]
    module, _, name = path.rpartition(".")
    try:
        importlib.import_module("sklearn")
        model = getattr(importlib.import_module(module), name)(**settings)
    except ImportError as error:
        raise InputError(
            f'The {stage} "{learner}" needs the package {error.name}. '
            'Run: pip install "adsegment[learners]"'
        ) from error
    return model.set_params(random_state=seed) if "random_state" in model.get_params() else model


def _prepare_input(learner: str, x: _wire.Table) -> Any:
    """Convert `x` to a frame for a custom learner, or else to an array with no column names."""
    frame = _from_result(x)
    if learner.startswith("own:"):
        return frame
    return frame.to_numpy(int if learner == "naive_bayes" else float)
