"""Edge-case logs and jobs parameterised by `api`, to compare backends with in-memory results."""

import numpy as np
import pandas as pd

import adsegment

PRICES = {"cpm": 1, "click_value": 0.4}


def add_user_skew(rows, user=7, seed=0):
    """Reassign 10% of `rows` to `user` and another 10% to the unknown user 0."""
    draw = np.random.default_rng(seed).random(len(rows))
    return rows.assign(user=np.select([draw < 0.1, draw < 0.2], [user, 0], rows.user))


def make_display_tables(user_count):
    simulated_log = adsegment.simulate_display_log(user_count)
    impressions = add_user_skew(simulated_log.impressions)
    return {
        "impressions": impressions.assign(converted=impressions.clicked * 3),
        "history": simulated_log.history,
    }


def make_event_tables(user_count):
    """Return event tables with duplicates, orphan rows, and clicks without an event id."""
    flat_log = add_user_skew(adsegment.simulate_display_log(user_count).impressions)
    flat_log = flat_log.assign(
        event=np.arange(len(flat_log)), ad=flat_log.campaign * 10 + flat_log.index % 2
    )
    clicks = flat_log.loc[flat_log.clicked == 1, ["event", "user", "ad", "time"]]
    clicks = clicks.assign(event=clicks.event.where(clicks.event % 3 > 0), value=0.5)
    requests = flat_log.loc[flat_log.event % 50 > 0, ["event", "user", "ad", "ad_format"]]
    ads = flat_log[["ad", "campaign"]].drop_duplicates()
    return {
        "requests": pd.concat([requests, requests.head(40).assign(user=3)]),
        "impressions": pd.concat([flat_log.iloc[20:], flat_log.iloc[10:60]])[["event", "time"]],
        "views": pd.concat([flat_log[flat_log.viewed == 1], flat_log.head(30)])[["event"]],
        "clicks": pd.concat([clicks, clicks.head(9)]),
        "ads": pd.concat([ads.iloc[1:], ads.tail(2)]),
    }


def make_search_tables(user_count):
    log = adsegment.simulate_search_log(user_count, interests=6)
    events = add_user_skew(log.events)
    robot = events.head(1).assign(user=user_count + 1, impressions=40, clicks=40)
    return {
        "events": pd.concat([events, robot], ignore_index=True),
        "behaviour": add_user_skew(log.behaviour[log.behaviour.user % 17 > 0]),
        "segments": log.truth[log.truth.user % 11 > 0].rename(columns={"interest": "segment"}),
    }


def make_history_tables(user_count):
    """Return one log with times, cost, strata and a robot, and attributes of most users."""
    rng = np.random.default_rng(1)
    size = 20 * user_count
    user = rng.integers(1, user_count, size)
    events = pd.DataFrame(
        {
            "user": user,
            "ad": rng.integers(1, 6, size),
            "time": rng.uniform(0, 20, size),
            "site": (user + rng.integers(0, 2, size)) % 6,
            "stratum": rng.integers(1, 3, size),
            "cost": rng.integers(1, 9, size) / 8,
            "clicks": (rng.random(size) < np.where(user == 5, 1, 0.03 * (1 + user % 3))).astype(
                int
            ),
        }
    )
    users = np.arange(10, user_count + 10)
    return {"events": events, "attributes": pd.DataFrame({"user": users, "age": users % 50})}


def run_history_job(api, tables):
    audience = api.clean_audience(api.as_audience(**tables, token_columns="site"))
    plan = api.plan_targeting(audience, 3, folds=2, iterations=5)
    return {
        "audience": str(audience),
        "study": api.cross_validate(audience, 3, folds=2, iterations=5).gains,
        "gains": plan.gains,
        "scores": api.score_users(plan, **tables),
        "tiers": api.assign_segments(plan, **tables),
    }


def run_cap_job(api, tables):
    log = api.as_impression_log(**tables)
    features = ["campaign", "clicked_before", "true_ctr"]
    policy = api.fit_caps(log, features, **PRICES)
    windows = {
        "per": "36 hours",
        "window": "rolling",
        "min_gap": "1 hour",
        "other_caps": {"week": 9},
    }
    return {
        "log": str(log),
        "campaigns": policy.campaigns,
        "windows": api.compare_caps(
            log,
            "2024-03-01",
            **PRICES,
            **windows,
            methods=["campaign"],
            campaign_start="2023-12-01",
        ),
        "curve": api.frequency_curve(log, **PRICES, by="ad_format", per="day"),
        "rules": policy.rules,
        "caps": api.predict_caps(policy, log),
        "comparison": api.compare_caps(log, "2024-03-01", **PRICES),
    }


def run_join_job(api, tables):
    log = api.join_events(**tables)
    return {"log": str(log), "curve": api.frequency_curve(log, cpm=1, by="ad")}


def run_segment_job(api, tables):
    audience = api.clean_audience(api.as_audience(tables["events"], tables["behaviour"]))
    study = api.cross_validate(audience, [3, 6], folds=3, iterations=10)
    model = api.fit_lda(audience, 6, iterations=10, max_users=300)
    return {
        "audience": str(audience),
        "study": str(study),
        "gains": study.gains,
        "summary": study.summary,
        "fits": study.fits,
        "tokens": adsegment.segment_tokens(model),
        "segments": api.assign_segments(model, audience),
    }


def run_external_segments_job(api, tables):
    study = api.evaluate_segments(tables["events"], tables["segments"], folds=3)
    return {"study": str(study), "gains": study.gains, "summary": study.summary}


def assert_results_equal(actual, expected):
    """Compare `actual` with `expected`, with a tolerance for summation order and float32 sums."""
    assert actual.keys() == expected.keys()
    for name, table in expected.items():
        if isinstance(table, str):
            assert actual[name] == table, name
            continue
        rows = actual[name]
        if not isinstance(rows, pd.DataFrame):
            rows = rows.toArrow().to_pandas() if hasattr(rows, "toArrow") else pd.concat(rows)
            sort_columns = [column for column in ("user", "campaign", "ad") if column in rows]
            rows, table = (
                frame.sort_values(sort_columns, kind="stable", ignore_index=True)
                for frame in (rows, table)
            )
        interval_columns = [column for column in table if column.endswith(("lower", "upper"))]
        for columns, tolerance in (
            (table.columns.drop(interval_columns), 1e-9),
            (interval_columns, 1e-5),
        ):
            pd.testing.assert_frame_equal(
                rows[columns], table[columns], rtol=tolerance, atol=tolerance, obj=name
            )
