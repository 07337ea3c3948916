"""policy.campaigns, the method "campaign" and the printout."""

import pickle

import numpy as np
import pandas as pd
import pytest

from adsegment import InputError, as_impression_log, fit_caps, join_events, replay_cap

PRICES = {"cpm": 1, "click_value": 0.4}


def test_lifetime_figures_equal_a_count_by_hand(simulated_log, display_log):
    table = fit_caps(display_log, **PRICES, method="campaign").campaigns
    assert table.spend_before.is_monotonic_decreasing
    assert table[["count", "per"]].drop_duplicates().values.tolist() == [["views", "lifetime"]]
    rows = simulated_log.impressions.merge(table[["campaign", "cap"]])
    is_served = rows.groupby(["user", "campaign"]).viewed.cumsum() - rows.viewed < rows.cap
    table = table.set_index("campaign").sort_index()
    for side, served in (("before", rows), ("after", rows[is_served])):
        by_campaign = served.groupby("campaign")
        spend, clicks = by_campaign.size() / 1000, by_campaign.clicked.sum()
        reach = by_campaign.user.nunique()
        expected = {"spend": spend, "clicks": clicks, "users_reached": reach}
        expected |= {"frequency": by_campaign.size() / reach, "cpc": spend / clicks}
        for name, values in expected.items():
            np.testing.assert_allclose(table[f"{name}_{side}"], values, err_msg=name)
    np.testing.assert_allclose(table.spend_saved, table.spend_before - table.spend_after, atol=1e-9)
    np.testing.assert_allclose(table.clicks_lost, table.clicks_before - table.clicks_after)

    saved = (~is_served).groupby([rows.campaign, rows.user]).sum().groupby("campaign")
    margins = 1.96 * saved.std() * np.sqrt(saved.size()) / 1000
    np.testing.assert_allclose(table.spend_saved_upper - table.spend_saved, margins, rtol=1e-3)
    for name in ("clicks_lost", "frequency_before", "frequency_after", "cpc_before", "cpc_after"):
        assert (table[f"{name}_lower"] <= table[name]).all()
        assert (table[name] <= table[f"{name}_upper"]).all()


@pytest.mark.parametrize("counting", [{}, {"per": "day"}, {"per": "week", "window": "rolling"}])
def test_the_table_is_a_replay_of_the_method_campaign(display_log, counting):
    policy = fit_caps(display_log, **PRICES, method="campaign", **counting)
    table = policy.campaigns.sort_values("campaign")
    assert table.cap.tolist() == policy.rules.cap.tolist()
    assert fit_caps(display_log, **PRICES, **counting).campaigns.cap.equals(policy.campaigns.cap)
    replayed = replay_cap(display_log, policy.campaigns, **PRICES, by="campaign", **counting)
    columns = ["gain", "gain_lower", "gain_upper"]
    np.testing.assert_allclose(table[columns], replayed[columns], atol=1e-6)


@pytest.mark.parametrize("omitted", ["per", "count", "window"])
def test_replay_rejects_a_table_with_other_counting(display_log, omitted):
    counting = {"per": "week", "count": "impressions", "window": "rolling"}
    table = fit_caps(display_log, **PRICES, method="campaign", **counting).campaigns
    replayed = replay_cap(display_log, table, **PRICES, **counting | {"per": "7 days"})
    assert replayed.gain[0] == pytest.approx(table.gain.sum())
    expected = f'Give `{omitted}` = "{counting.pop(omitted)}"'
    if omitted == "per":
        del counting["window"]
    with pytest.raises(InputError, match=expected):
        replay_cap(display_log, table, **PRICES, **counting)


def test_replay_checks_the_counting_of_a_table_in_a_file(display_log, tmp_path):
    table = fit_caps(display_log, **PRICES, method="campaign", per="week").campaigns
    path = tmp_path / "campaigns.csv"
    table.to_csv(path, index=False)
    replayed = replay_cap(display_log, path, **PRICES, per="week")
    assert replayed.gain[0] == pytest.approx(table.gain.sum())
    with pytest.raises(InputError, match='Give `count` = "views"'):
        replay_cap(display_log, path, **PRICES, per="week", count="impressions")


def test_lifetime_caps_have_no_negative_bounds_or_unknown_cpc(simulated_log):
    rows = simulated_log.impressions
    log = as_impression_log(rows[rows.user.isin(rows.user.unique()[:500])])
    table = fit_caps(log, **PRICES).campaigns
    assert (table[["clicks_lost_lower", "spend_saved_lower"]] >= 0).all(axis=None)
    excluding = fit_caps(log, cpm=1_000, click_value=0.4, min_cap=0)
    assert excluding.campaigns.cpc_after.isna().all()
    assert "unknown" not in repr(excluding)


def test_the_printout_says_to_keep_logged_caps(display_log):
    assert "Keep every cap that was in force" in repr(fit_caps(display_log, **PRICES))


def test_a_pickle_without_campaigns_gets_an_empty_table(display_log):
    policy = fit_caps(display_log, method="mean")
    assert pickle.loads(pickle.dumps(policy)).campaigns.equals(policy.campaigns)
    del policy.campaigns
    assert pickle.loads(pickle.dumps(policy)).campaigns.cap.empty


def test_finer_rules_are_printed_only_where_they_earn_more():
    rng = np.random.default_rng(1)
    index = pd.MultiIndex.from_product([range(1, 4_001), ["mixed", "uniform"], range(1, 13)])
    rows = index.to_frame(index=False, name=["user", "campaign", "time"])
    rows["device"] = np.where(rows.user % 2, "phone", "desk")
    rows["noise"] = rng.integers(0, 30, 4_001)[rows.user]
    level = np.where(rows.campaign == "mixed", np.where(rows.user % 2, 0.2, 0.02), 0.11)
    log = as_impression_log(rows.assign(clicked=rng.random(len(rows)) < level / rows.time))

    policy = fit_caps(log, ["campaign", "device"], 20, 1)
    assert policy.campaigns.query("use_rules").campaign.tolist() == ["mixed"]
    text = repr(policy)
    assert text.index("  campaign uniform: ") < text.index(
        "  campaign mixed, device desk: 1 in all"
    )
    assert "campaign uniform, device" not in text

    noisy = fit_caps(log, ["campaign", "noise"], 20, 1)
    assert "do not earn measurably more" in repr(noisy)
    assert ", noise " not in repr(noisy)
    assert "anyone else" in text
    assert "anyone else" not in repr(noisy)


def test_the_printout_says_what_caps_count(display_log, simulated_log):
    assert "views of a campaign. Most platforms count" in repr(fit_caps(display_log, **PRICES))
    all_viewed = as_impression_log(simulated_log.impressions.drop(columns="viewed"))
    for policy in (
        fit_caps(display_log, **PRICES, count="impressions"),
        fit_caps(all_viewed, **PRICES),
    ):
        assert "Caps count each user's impressions of a campaign.\n" in repr(policy)


def test_a_method_that_needs_no_prices_reports_what_it_can(display_log):
    policy = fit_caps(display_log, method="mean")
    assert (policy.campaigns.cap == policy.default_cap).all()
    assert policy.campaigns.spend_saved.isna().all()
    assert (policy.campaigns.clicks_lost > 0).all()
    assert "unknown" not in repr(policy)


def test_unmatched_clicks_are_noted_in_every_result():
    impressions = pd.DataFrame({"event": range(1, 101), "campaign": 1, "time": range(100)})
    impressions["user"] = impressions.event % 20 + 1
    log = join_events(impressions=impressions, clicks=pd.DataFrame({"event": range(1, 1_000, 20)}))
    assert "45 of 50 clicks match no impression" in replay_cap(log, 1, **PRICES).note[0]
    for split in (None, 50):
        assert repr(fit_caps(log, **PRICES, split=split)).count("45 of 50 clicks match no") == 1
