import pytest

import adsegment


@pytest.fixture(scope="session")
def simulated_log():
    return adsegment.simulate_display_log(20_000)


@pytest.fixture(scope="session")
def display_log(simulated_log):
    return adsegment.as_impression_log(
        simulated_log.impressions, simulated_log.history, features=["ad_format"]
    )
