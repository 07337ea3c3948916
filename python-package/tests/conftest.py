import numpy as np
import pandas as pd
import pytest

import adsegment


@pytest.fixture(scope="session")
def log():
    return adsegment.simulate_search_log(1500, interests=6)


@pytest.fixture(scope="session")
def audience(log):
    return adsegment.as_audience(log.events, log.behaviour)


@pytest.fixture(scope="session")
def model(audience):
    return adsegment.fit_lda(audience, 6)


@pytest.fixture(scope="session")
def read_public_data(find_public_data):
    return lambda name: map(pd.read_csv, find_public_data(name))


@pytest.fixture(scope="session")
def timed_log():
    """A log over 20 days in which users who click more cost more, and each prefers one site."""
    rng = np.random.default_rng(1)
    user_count, row_count = 2000, 40_000
    user, ad = rng.integers(0, user_count, row_count), rng.integers(0, 6, row_count)
    propensity = rng.gamma(3, 1 / 3, user_count)[user]
    site = np.where(rng.random(row_count) < 0.8, user % 3, rng.integers(0, 3, row_count))
    true_ctr = np.minimum(0.9, 0.08 * propensity * np.where(user % 3 == ad % 3, 2, 1))
    return pd.DataFrame(
        {
            "user": user + 1,
            "ad": ad + 1,
            "time": rng.uniform(0, 20, row_count),
            "site": np.array(["news", "mail", "maps"])[site],
            "cost": 0.01 * propensity**2 * rng.lognormal(0, 0.3, row_count),
            "clicks": (rng.random(row_count) < true_ctr).astype(int),
            "true_ctr": true_ctr,
        }
    )


@pytest.fixture(scope="session")
def history_plan(timed_log):
    audience = adsegment.as_audience(timed_log, split=10, token_columns="site")
    return adsegment.plan_targeting(audience, 3, folds=3, objective="ctr", iterations=20)
