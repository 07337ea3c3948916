"""Parsing of timestamp and number formats in text files."""

import pandas as pd
import pytest

import adsegment
from adsegment import InputError, log_file

EXPECTED_TIME = "2024-01-31 18:30"


@pytest.fixture
def read_column(write_file):
    def write_and_read_column(name, cells, **settings):
        table = {"user": 1, "campaign": 1, "time": 1, "clicked": 0} | {name: cells}
        path = write_file(pd.DataFrame(table).to_csv(sep=";", index=False))
        return adsegment.as_impression_log(log_file(path, **settings))

    return write_and_read_column


def parse_utc(text):
    return pd.Timestamp(text, tz="UTC")


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31T18:30:00",
        "2024-01-31 18:30",
        "2024-01-31T18:30:00.000Z",
        "2024-01-31 18:30:00 UTC",
        "2024-01-31 18:30Z",
        "2024-01-31 18:30:00+00:00",
        "2024-01-31T20:30+02:00",
        "2024-01-31 13:00:00 -0530",
        "2024/1/31 18:30",
        "31/01/2024 18:30:00",
        "31.01.24 18:30",
        "1/31/2024 6:30 PM",
        "1/31/24 6:30:00 pm",
        "Jan 31, 2024, 6:30 PM",
        "31 January 2024 18:30",
        "31/Jan/2024:19:30:00 +0100",
        "Wed, 31 Jan 2024 18:30:00 GMT",
        "20240131183000",
        "20240131T183000Z",
        "1706725800",
        "1706725800.0",
        "1706725800000",
        "1706725800000000",
    ],
)
def test_timestamp_formats_are_parsed(read_column, cell):
    assert read_column("time", [cell]).first_time == parse_utc(EXPECTED_TIME)


@pytest.mark.parametrize(
    ("cell", "time_format", "expected"),
    [
        ("01/02/2024 09:00", "%d/%m/%Y", "2024-02-01 09:00"),
        ("01/02/2024 09:00", "%m/%d/%Y %H:%M", "2024-01-02 09:00"),
        ("31/01/24", "%d/%m/%y", "2024-01-31"),
        ("2024013118", "%Y%m%d%H", "2024-01-31 18:00"),
        ("2024013118", "s", "2034-02-20 01:51:58"),
    ],
)
def test_ambiguous_timestamp_requires_time_format(read_column, cell, time_format, expected):
    with pytest.raises(InputError, match=r"row 1 of .* is ambiguous\. Give `time_format`"):
        read_column("time", [cell])
    assert read_column("time", [cell], time_format=time_format).first_time == parse_utc(expected)


def test_day_month_order_is_inferred_from_all_rows(read_column):
    log = read_column("time", ["01/02/2024"] * 5000 + ["13/02/2024 10:00"])
    assert (log.first_time, log.last_time) == (
        parse_utc("2024-02-01"),
        parse_utc("2024-02-13 10:00"),
    )


@pytest.mark.parametrize(
    "cells",
    [
        ["13/02/2024", "02/13/2024"],
        ["2024-01-31", "2024-02-30"],
        ["2024-01-31", "2024-01-31 18:30:00 CST"],
        ["1706725800", "1706725800000"],
        ["1706725800", "0"],
        ["2024-01-31", "NULL"],
    ],
)
def test_invalid_timestamp_error_reports_row(read_column, cells):
    with pytest.raises(InputError, match='column "time", row 2 of'):
        read_column("time", cells)


def test_small_integers_are_not_parsed_as_epoch_times(read_column):
    assert read_column("time", [3, 20]).last_time == 20


def test_tz_applies_only_to_naive_timestamps(read_column):
    def parse_paris_time(*cells):
        return read_column("time", list(cells), tz="Europe/Paris").first_time

    assert (
        parse_paris_time("2024-01-31 19:30")
        == parse_paris_time("1706725800")
        == parse_utc(EXPECTED_TIME)
    )
    assert parse_paris_time("2024-01-31 18:30Z", "2024-07-01 12:00") == parse_utc(EXPECTED_TIME)
    assert parse_paris_time("2024-03-31 01:30") == parse_utc("2024-03-31 00:30")
    assert parse_paris_time("2024-03-31 03:30") == parse_utc("2024-03-31 01:30")
    assert parse_paris_time("2024-10-27 02:30") == parse_utc("2024-10-27 00:30")
    with pytest.raises(InputError, match="must name a time zone"):
        log_file("a.csv", tz="Paris")


def compute_total_cost(log):
    return adsegment.replay_cap(log, float("inf"), click_value=1).cost[0]


@pytest.mark.parametrize(
    "cells",
    [
        ["1234.5", ".25"],
        ["1234,5", "0,250"],
        ["1.000E+03", "2.3475E+02"],
        ["1,234.50", "2.5e-1"],
        ["1.234,50 €", "0,25 €"],
        ["$1,234.50", "$0.25"],
        ["1\u00a0234,5", "0,25"],
    ],
)
def test_number_formats_are_parsed(read_column, cells):
    assert compute_total_cost(read_column("cost", cells)) == 1234.75


def test_ambiguous_number_requires_decimal(read_column):
    with pytest.raises(InputError, match=r'row 2 of .* "1,234" is ambiguous\. Give `decimal`'):
        read_column("cost", ["1", "1,234"])
    assert compute_total_cost(read_column("cost", ["1", "1,234"], decimal=".")) == 1235
    assert compute_total_cost(read_column("cost", ["1", "1,234"], decimal=",")) == pytest.approx(
        2.234
    )
    with pytest.raises(InputError, match=r'row 2 of .* "2,5" is not a number'):
        read_column("cost", ["1.5", "2,5"])


def test_ids_with_thousands_separators_are_integers(read_column):
    assert adsegment.cap_examples(read_column("user", ["999", "1,000"])).user.tolist() == [
        999,
        1000,
    ]


def test_null_markers_are_missing_users_but_valid_tokens(read_column, write_file):
    log = read_column("user", ["7.0", "NA", "8.0", r"\N"])
    assert adsegment.cap_examples(log).user.tolist() == [7, 8]
    assert log.removed.to_numpy().tolist() == [["unknown_user", 2]]
    model = adsegment.fit_lda(write_file("user,token\n1,null\n2,NA\n"), 2, min_users=1)
    assert set(adsegment.segment_tokens(model).token) == {"null", "NA"}


@pytest.mark.parametrize(
    ("cell", "value"), [("12", 12), ("0,5", 0.5), ("TRUE", True), ("012", "012"), ("a", "a")]
)
def test_feature_type_inference_is_lossless(read_column, cell, value):
    assert adsegment.cap_examples(read_column("extra", [cell])).extra.tolist() == [value]
