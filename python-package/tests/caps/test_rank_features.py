import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from adsegment import cap_examples, rank_features

FEATURES = ["left", "right", "noise", "colour", "shape"]


@pytest.fixture(scope="module")
def examples():
    """Examples whose `clicked` is the XOR of thresholds on `left` and `right`."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.random((300, 3)) * [1, 50, 3], columns=FEATURES[:3])
    frame["colour"] = rng.choice(["red", "green", "blue"], len(frame))
    frame["shape"] = rng.random(len(frame)) < 0.3
    frame["clicked"] = (frame.left > 0.5) ^ (frame.right > 20)
    frame["views"] = 1 + rng.poisson(np.where(frame.colour == "red", 9, 2))
    return frame


def compute_pairwise_distances(column):
    values = column.to_numpy()
    if values.dtype == float:
        return cdist(values[:, None], values[:, None]) / np.ptp(values)
    return (values[:, None] != values).astype(float)


def compute_reference_relief(frame, target, k):
    feature_distances = np.stack(
        [compute_pairwise_distances(frame[name]) for name in FEATURES], axis=2
    )
    neighbour_indices = np.argsort(feature_distances.sum(axis=2), axis=1)[:, 1:]
    if target == "clicked":
        y = frame.clicked.to_numpy()
        updates = [
            feature_distances[i, row[y[row] != y[i]][:k]].mean(axis=0)
            - feature_distances[i, row[y[row] == y[i]][:k]].mean(axis=0)
            for i, row in enumerate(neighbour_indices)
        ]
        return np.mean(updates, axis=0)
    rows, columns = np.repeat(range(len(frame)), k), neighbour_indices[:, :k].ravel()
    target_distances = compute_pairwise_distances(frame.views.astype(float))[rows, columns]
    neighbour_distances = feature_distances[rows, columns]
    return np.average(neighbour_distances, 0, weights=target_distances) - np.average(
        neighbour_distances, 0, weights=1 - target_distances
    )


def get_relief_weights(ranking, features=FEATURES):
    return ranking.set_index("feature").relief[features]


@pytest.mark.parametrize("target", ["clicked", "views"])
@pytest.mark.parametrize("neighbours", [1, 10])
def test_mixed_features_match_reference_relief(examples, target, neighbours):
    rows = examples if target == "clicked" else examples[examples.clicked]
    ranking = rank_features(examples, target=target, neighbours=neighbours)
    np.testing.assert_allclose(
        get_relief_weights(ranking), compute_reference_relief(rows, target, neighbours)
    )
    assert ranking.relief.is_monotonic_decreasing


@pytest.mark.filterwarnings("ignore")
def test_relieff_matches_skrebate(examples):
    skrebate = pytest.importorskip("skrebate")
    numeric_features = FEATURES[:3]
    peer = skrebate.ReliefF(n_neighbors=10)
    peer.fit(examples[numeric_features].to_numpy(), examples.clicked.to_numpy(int))
    actual = get_relief_weights(
        rank_features(examples, numeric_features, neighbours=10), numeric_features
    )
    np.testing.assert_allclose(actual, peer.feature_importances_, atol=1e-12)


def test_informative_features_rank_first(examples):
    assert set(rank_features(examples).feature[:2]) == {"left", "right"}
    assert rank_features(examples, target="views").feature[0] == "colour"


def test_categorical_ranking_is_invariant_to_row_order(display_log):
    examples = cap_examples(display_log)[["clicked", "clicked_before", "ad_format"]]
    examples["noise"] = np.random.default_rng(1).integers(0, 3, len(examples))
    ranking = rank_features(examples, max_examples=2_000)
    assert ranking.feature.tolist() == ["clicked_before", "ad_format", "noise"]
    shuffled = examples.sample(frac=1, random_state=1)
    assert rank_features(shuffled, max_examples=2_000, threads=1).equals(ranking)
