import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import adsegment
from adsegment import InputError, as_audience, clean_audience


def get_vocabulary(behaviour, **options):
    model = adsegment.fit_lda(behaviour, 2, iterations=1, min_users=1, **options)
    return set(adsegment.topic_matrix(model))


def get_removed_counts(audience):
    return {rule: tuple(counts) for rule, *counts in audience.removed.to_numpy()}


def make_chunked_table(frame):
    table = pa.Table.from_pandas(frame.astype({"user": str}))
    return pa.concat_tables([table.slice(0, 100), table.slice(100)])


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda frame: (
            pl.from_pandas(frame).cast({"user": pl.String}).cast({"user": pl.Categorical})
        ),
        pa.Table.from_pandas,
        make_chunked_table,
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype(float),
        lambda frame: frame.astype({"user": "category"}),
        lambda frame: frame.set_index("user"),
        lambda frame: frame.rename(columns=str.upper).assign(unused=[[0]] * len(frame)),
        lambda frame: frame.to_dict("list"),
    ],
)
def test_all_frame_types_give_identical_study(log, audience, convert):
    converted_audience = as_audience(convert(log.events), convert(log.behaviour))
    expected, actual = (
        adsegment.cross_validate(x, 3, 2, iterations=2) for x in (audience, converted_audience)
    )
    pd.testing.assert_frame_equal(actual.gains, expected.gains, check_exact=True)


@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_sparse_matrix_is_equivalent_to_table(log, model, layout):
    rows = log.behaviour
    counts = layout((rows["count"], (rows.user - 1, rows.token - 1)))
    names = [np.arange(size) + 1 for size in counts.shape]
    named_audience = as_audience(log.events, adsegment.TokenMatrix(counts, *names))
    for x in (counts, named_audience):
        actual = adsegment.topic_matrix(adsegment.fit_lda(x, 6))
        np.testing.assert_array_equal(actual, adsegment.topic_matrix(model))
    with pytest.raises(InputError, match="rows have no names"):
        as_audience(log.events, counts)
    with pytest.raises(InputError, match="without names"):
        adsegment.assign_segments(model, counts)


@pytest.mark.parametrize(
    "users",
    [
        pd.Series([3, 5], dtype="int16"),
        pd.Series([2**53, 2**53 + 1]),
        pd.Series([7, 2**63 + 1], dtype="uint64"),
        pd.Series([3.0, 5.0]),
        pd.Series(["7", "007"]),
        pd.Series(["a", "b"], dtype="category"),
    ],
)
def test_id_values_and_dtypes_are_preserved(model, users):
    actual = adsegment.assign_segments(model, pd.DataFrame({"user": users, "token": 50})).user
    pd.testing.assert_series_equal(actual, users, check_names=False)


@pytest.mark.parametrize(
    ("text", "expected_tokens"),
    [
        ("Cheap FLIGHTS, cheap-hotels!", {"cheap", "flights", "hotels"}),
        ("Straße STRASSE cafe\u0301 CAFÉ", {"strasse", "café"}),
        ("купить Билет", {"купить", "билет"}),
        ("हिन्दी समाचार", {"हिन्दी", "समाचार"}),
        ("东京酒店 猫 iphone手机", {"东京", "京酒", "酒店", "猫", "iphone", "手机"}),
    ],
)
def test_text_is_tokenised_in_any_script(text, expected_tokens):
    assert get_vocabulary({"user": [1], "text": [text]}) == expected_tokens


def test_removed_rows_are_counted_by_rule():
    events = {
        "user": ["1", "2", "0", "-1", "", None, "00000000-0000-0000-0000-000000000000", "2"],
        "ad": [1] * 8,
        "clicks": [0] * 8,
        "impressions": [1] * 7 + [0],
    }
    behaviour = {"user": [1, 1, 1, 0], "token": ["a", None, "b", "c"], "count": [1, 1, 0, 1]}
    audience = as_audience(events, behaviour)
    assert get_removed_counts(audience) == {
        "unknown_user": (0, 0, 5, 1),
        "no_impressions": (0, 0, 1, 0),
        "no_token": (0, 0, 0, 2),
    }
    assert "segment 0: 1 of 2" in repr(audience)
    assert as_audience(events, behaviour, unknown_users=[]).n_users == 5


def test_column_mapping_accepts_table_prefix():
    events = {"uid": [1, 2], "ad": [1, 1], "clicks": [1, 0]}
    behaviour = {"visitor": [1], "search": ["a b"]}
    columns = {"events.user": "uid", "behaviour.user": "visitor", "text": "search"}
    assert as_audience(events, behaviour, columns=columns).n_tokens == 2
    with pytest.raises(InputError, match='"impressions" is "imps", but there is no such column'):
        as_audience(events, behaviour, columns={**columns, "impressions": "imps"})


@pytest.mark.parametrize(
    ("days", "split", "expected_tokens"),
    [
        ([1, 2, 11], None, {"a", "b"}),  # Most `days` precede the first event, which is the split.
        ([1, 11, 12], None, {"a", "b", "ad=1"}),  # Otherwise it is the median event time.
        ([1, 11, 12], "2024-01-11T01:00:00+01:00", {"a", "ad=1"}),
    ],
)
def test_behaviour_after_split_is_excluded(days, split, expected_tokens):
    events = {
        "user": [1, 1, 1],
        "ad": [1, 2, 3],
        "clicks": [0, 1, 0],
        "time": ["2024-01-10", "2024-01-12 00:00", "2024-01-14T08:00:00Z"],
    }
    times = pd.to_datetime([f"2024-01-{day:02}" for day in days])
    behaviour = {"user": [1, 1, 1], "token": ["a", "b", "c"], "time": times}
    assert get_vocabulary(as_audience(events, behaviour, split)) == expected_tokens


@pytest.fixture
def uncleaned_audience():
    rows = [
        # user, ad, impressions, clicks, queries
        (1, "a", 31, 31, 5),  # A robot under every rule set.
        (2, "a", 33, 31, 5),  # A robot except under "kdd2012_code".
        (3, "a", 30, 30, 5),
        (4, "a", 1, 0, 3),  # Few queries and no click.
        (5, "a", 1, 1, 1),
        (6, "a", 1, 1, 1),
        (7, "a", 1, 0, 101),
        (8, "b", 9, 3, 4),  # Ad "b" has 3 clicks and 3 users, but 1 clicker.
        (9, "b", 1, 0, 4),
        (10, "b", 1, 0, 4),
    ]
    events = pd.DataFrame(rows, columns=["user", "ad", "impressions", "clicks", "queries"])
    queries = [(user, f"word {i}") for user, *_, count in rows for i in range(count)]
    return as_audience(events, pd.DataFrame(queries, columns=["user", "text"]))


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("safe", {"robot": (2, 0, 2, 10)}),
        ("kdd2012", {"robot": (2, 0, 2, 10), "no_click": (1, 0, 1, 3), "rare_ad": (3, 1, 3, 12)}),
        ("kdd2012_code", {"robot": (1, 0, 1, 5), "no_click": (2, 0, 2, 104), "rare_ad": (0,) * 4}),
    ],
)
def test_cleaning_rules_remove_expected_rows(uncleaned_audience, rules, expected):
    cleaned = clean_audience(uncleaned_audience, rules)
    assert get_removed_counts(cleaned) == expected
    assert cleaned.n_users == 10 - cleaned.removed.users.sum()
    study = adsegment.cross_validate(cleaned, 2, 3)
    assert ("only if they clicked" in repr(study)) == (rules != "safe")


def test_cleaning_thresholds_are_configurable(uncleaned_audience):
    assert (
        get_removed_counts(clean_audience(uncleaned_audience, robot_clicks=29, robot_ctr=0.99))[
            "robot"
        ][0]
        == 2
    )
    with pytest.raises(InputError, match="Cleaning leaves no events"):
        clean_audience(uncleaned_audience, min_clickers=100)
