import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor

import adsegment
from adsegment import InputError, as_impression_log, compare_caps, fit_caps, predict_caps

CLASSIFIERS = ["naive_bayes", "random_forest", "bagging", "nearest_neighbour", "svm"]
REGRESSORS = [
    "model_tree",
    "linear",
    "boosted_stumps",
    "bagged_trees",
    "nearest_neighbour",
    "neural_network",
    "svm",
]


@pytest.fixture(scope="module")
def log():
    """Kind "quick" clicks at view 2, "slow" at view 6, and 10% of "idle" at view 4."""
    users = np.arange(1, 601)
    kind = np.array(["quick", "slow", "idle", "idle"])[users % 4]
    view_number = np.select([kind == "quick", kind == "slow", users // 4 % 10 == 0], [2, 6, 4])
    frame = pd.DataFrame({"user": users, "kind": kind, "nth": view_number, "coin": users // 40 % 2})
    frame = frame.merge(pd.DataFrame({"time": range(1, 9)}), how="cross")
    frame = frame.assign(campaign=1, clicked=frame.time == frame.nth, time=frame.time + frame.user)
    return as_impression_log(frame.drop(columns="nth"))


def get_caps(policy):
    return dict(zip(policy.rules.kind, policy.rules.cap, strict=True))


def get_validation_scores(policy):
    return dict(zip(policy.validation.metric, policy.validation.value, strict=True))


@pytest.mark.parametrize("regressor", REGRESSORS)
def test_regressor_recovers_true_click_view(log, regressor):
    policy = fit_caps(log, "kind", method="regression", regressor=regressor, folds=3)
    assert get_caps(policy) == {"quick": 2, "slow": 6, "idle": 4}
    assert get_validation_scores(policy)["relative_rmse"] < 0.3


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_classifier_identifies_idle_users(log, classifier):
    policy = fit_caps(log, "kind", method="two_stage", classifier=classifier, folds=3)
    assert get_caps(policy) == {"quick": 2, "slow": 6, "idle": 1}
    scores = get_validation_scores(policy)
    assert scores["specificity"] == 1
    assert scores["sensitivity"] == pytest.approx(300 / 330, abs=0.03)
    assert scores["accuracy"] == pytest.approx((scores["sensitivity"] + 1) / 2)


def test_custom_dummy_learners_get_baseline_scores(log):
    regressor = DummyRegressor()
    constant_classifier = DummyClassifier(strategy="constant", constant=1)
    policy = fit_caps(
        log, "kind", method="two_stage", classifier=constant_classifier, regressor=regressor
    )
    assert set(policy.rules.cap) == {4}
    assert get_validation_scores(policy) == pytest.approx(
        {"accuracy": 0.5, "sensitivity": 1, "specificity": 0, "relative_rmse": 1}
    )
    assert not hasattr(regressor, "constant_"), "fit_caps mutated the caller's regressor"


class SpyLearner:
    def fit(self, x, y):
        self.fit_arguments = (list(x.columns), len(x), y.mean())

    def predict(self, x):
        return np.full(len(x), np.nan if "coin=0" in x else 0.2)


def test_classifier_sample_is_bounded_and_balanced(log):
    policy = fit_caps(
        log, "kind", method="two_stage", classifier=SpyLearner(), max_examples=100, folds=0
    )
    assert policy._fitted["classifier"][1].fit_arguments == (
        ["kind=idle", "kind=quick", "kind=slow"],
        100,
        0.5,
    )
    assert policy.validation.empty


def test_predictions_are_validated_and_clamped_to_min_cap(log):
    assert set(
        fit_caps(log, "kind", method="regression", regressor=SpyLearner(), min_cap=2).rules.cap
    ) == {2}
    with pytest.raises(InputError, match="must predict one finite number"):
        fit_caps(log, "coin", method="regression", regressor=SpyLearner())


def test_regressor_features_selects_top_ranked_features(log):
    policy = fit_caps(log, ["coin", "kind"], method="two_stage", regressor_features=1, folds=0)
    assert 'The regressor is "model_tree", on kind.' in repr(policy)


def test_method_specs_override_learners_and_features(log):
    methods = [
        "mean",
        {"blind": {"method": "regression", "regressor": DummyRegressor()}},
        {"coin": {"method": "regression", "regressor": "linear", "features": ["coin"]}},
        {"pair": {"method": "two_stage", "classifier": "svm", "regressor_features": ["kind"]}},
    ]
    rows = compare_caps(log, 400, "kind", 10, 1, methods, folds=3).set_index("method")
    assert rows.profit["blind"] == rows.profit["mean"] < rows.profit["pair"]
    assert rows.relative_rmse["coin"] > 0.95 > rows.relative_rmse["pair"]
    assert rows.accuracy.notna().tolist() == [False, False, False, True]


def test_policy_with_learners_requires_pickle(log, tmp_path):
    policy = fit_caps(log, "kind", method="two_stage", folds=0)
    with pytest.raises(InputError, match="saveRDS in R or with pickle in Python"):
        adsegment.save_model(policy, tmp_path / "caps.adseg")
    unpickled = pickle.loads(pickle.dumps(policy))
    pd.testing.assert_frame_equal(predict_caps(unpickled, log), predict_caps(policy, log))


def test_missing_dependency_error_names_package(log, monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(InputError, match='"model_tree" needs the package lightgbm'):
        fit_caps(log, "kind", method="regression")
