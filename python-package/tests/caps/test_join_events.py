import numpy as np
import pandas as pd
import pytest
from cap_reference import make_random_log

from adsegment import InputError, as_impression_log, cap_examples, frequency_curve, join_events


def assert_logs_equal(log, expected_log):
    pd.testing.assert_frame_equal(frequency_curve(log, 1, 1), frequency_curve(expected_log, 1, 1))
    expected = cap_examples(expected_log)
    pd.testing.assert_frame_equal(cap_examples(log)[expected.columns], expected)


@pytest.fixture
def flat_log():
    frame = make_random_log(1)
    frame["time"] += pd.to_timedelta(frame.index, unit="s")
    return frame.assign(event=frame.index + 1000, ad=frame.campaign * 10 + frame.index % 2)


@pytest.fixture
def tables(flat_log):
    ads = flat_log[["ad", "campaign"]].drop_duplicates()
    return {
        "requests": flat_log[["event", "user", "ad", "device", "time"]],
        "impressions": flat_log[["event", "time"]],
        "views": flat_log.loc[flat_log.viewed, ["event", "time"]],
        "clicks": flat_log.loc[flat_log.clicked, ["event", "time"]],
        "ads": ads.assign(product=ads.campaign % 2),
    }


def test_joined_tables_equal_flat_log(flat_log, tables):
    log = join_events(
        **{name: rows.sample(frac=1, random_state=1) for name, rows in tables.items()}
    )
    assert_logs_equal(log, as_impression_log(flat_log.drop(columns="event")))
    assert "product" in log.features
    assert log.removed.empty


def test_duplicates_and_orphans_are_counted_and_dropped(tables):
    def add_duplicates_and_orphans(name, duplicate_count, **orphan_columns):
        rows = tables[name]
        orphan_rows = rows.head(len(next(iter(orphan_columns.values())))).assign(**orphan_columns)
        return pd.concat([rows.head(duplicate_count), rows, orphan_rows])

    dirty_tables = {
        "requests": add_duplicates_and_orphans(
            "requests", 2, event=[1, 2, 3], ad=[10, 99, 10], user=[1, 1, 0]
        ),
        "impressions": add_duplicates_and_orphans("impressions", 3, event=[2, 3, 4, 5]),
        "views": add_duplicates_and_orphans("views", 4, event=[2, 6, 7]),
        "clicks": add_duplicates_and_orphans("clicks", 5, event=[8]),
        "ads": add_duplicates_and_orphans("ads", 1, ad=[77]),
    }
    log = join_events(**dirty_tables)
    assert_logs_equal(log, join_events(**tables))
    assert dict(log.removed.values) == {
        "duplicate_request": 2,
        "request_without_impression": 1,
        "duplicate_ad": 1,
        "duplicate_impression": 3,
        "impression_without_request": 2,
        "impression_of_unknown_ad": 1,
        "unknown_user": 1,
        "view_without_impression": 3,
        "duplicate_view": 4,
        "click_without_impression": 1,
        "duplicate_click": 5,
    }


def test_conflicting_duplicates_resolve_independently_of_row_order():
    impressions = pd.DataFrame({"event": 1, "user": [9, 8, 7], "campaign": 1, "time": [1, 1, 2]})
    for rows in (impressions, impressions[::-1]):
        log = join_events(impressions=rows, clicks={"event": [1]})
        assert cap_examples(log).user.tolist() == [8]


@pytest.mark.parametrize("by", ["campaign", "ad"])
def test_clicks_without_ids_match_latest_earlier_impression(flat_log, tables, by):
    clicks = flat_log.loc[flat_log.clicked, ["event", "user", by, "time"]]
    clicks["time"] += pd.Timedelta(milliseconds=500)
    expected = join_events(**{**tables, "clicks": clicks})
    clicks_with_partial_ids = clicks.assign(event=np.where(clicks.event % 2, clicks.event, np.nan))
    for rows in (clicks.drop(columns="event"), clicks_with_partial_ids):
        assert_logs_equal(join_events(**{**tables, "clicks": rows}), expected)


def test_click_is_visible_only_from_its_timestamp():
    impressions = {"user": [1, 1, 1], "campaign": [1, 2, 3], "time": [10, 20, 40]}
    clicks = {"user": [1, 1], "campaign": [1, 2], "time": [30, 19], "value": [5, 7]}
    log = join_events(impressions=impressions, clicks=clicks)
    assert cap_examples(log).clicked_before.tolist() == [False, False, True]
    assert cap_examples(log, split=25).clicked.tolist() == [False, False]
    assert cap_examples(log, split=35).clicked.tolist() == [True, False]
    assert frequency_curve(log, cpm=0).revenue[0] == 5
    assert dict(log.removed.values) == {"click_without_impression": 1}


def test_empty_clicks_table_is_accepted(tables):
    assert join_events(**{**tables, "clicks": tables["clicks"][:0]}).n_clicks == 0


def test_error_reports_source_table_and_row(tables):
    requests = tables["requests"][::-1].assign(cost=1.0)
    requests.iloc[2, -1] = -1
    with pytest.raises(InputError, match='requests, column "cost", row 3: -1 is not a price'):
        join_events(**{**tables, "requests": requests})
