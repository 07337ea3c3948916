"""Every file layout yields the canonical result or an error that states the cause."""

import gzip
import tempfile

import pandas as pd
import pytest

import adsegment
from adsegment import InputError, log_file

CANONICAL_CSV = (
    "user,campaign,time,clicked\n007,été,1,1\n7,été,2,0\n9223372036854775809,hiver,3,0\n"
)
DATA_ROWS = CANONICAL_CSV.split("\n", 1)[1]
EXPECTED = [["007", "été", True], ["7", "été", False], ["9223372036854775809", "hiver", False]]


def read_example_rows(table, **options):
    examples = adsegment.cap_examples(adsegment.as_impression_log(table, **options))
    return sorted(examples[["user", "campaign", "clicked"]].to_numpy().tolist())


LAYOUTS = {
    "canonical": CANONICAL_CSV,
    "semicolons": CANONICAL_CSV.replace(",", ";"),
    "tabs": CANONICAL_CSV.replace(",", "\t"),
    "pipes": CANONICAL_CSV.replace(",", "|"),
    "spaces after commas": CANONICAL_CSV.replace(",", ", "),
    "windows": "\ufeff" + CANONICAL_CSV.replace("\n", "\r\n"),
    "no last newline": CANONICAL_CSV.strip(),
    "blank rows": "\n" + CANONICAL_CSV.replace("\n", "\n\n,,,\n  \n"),
    "title": 'Clicks by user; "Q1\n\nTime,Europe/Paris\n' + CANONICAL_CSV,
    "title of two lines": '"Clicks\nby user",,,\n' + CANONICAL_CSV,
    "separator hint": "sep=;\n" + CANONICAL_CSV.replace(",", ";"),
    "header case and padding": '" User ",CAMPAIGN,Time,Clicked\n' + DATA_ROWS,
    "repeated header": CANONICAL_CSV.replace("\n7,", "\nuser,campaign,time,clicked\n7,"),
    "trailing separator": CANONICAL_CSV.replace("\n", ",\n"),
    "boolean literals": CANONICAL_CSV.replace(",1\n", ",Yes\n").replace(",0\n", ",F\n"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_variants_match_canonical_result(write_file, layout):
    assert read_example_rows(write_file(LAYOUTS[layout])) == EXPECTED


def test_header_detection_uses_column_mapping(write_file):
    path = write_file("time\nUser ID;Line item;Seen at;Click\n" + DATA_ROWS.replace(",", ";"))
    columns = {"user": "user_id", "campaign": "lineitem", "time": "seen at", "clicked": "click"}
    assert read_example_rows(path, columns=columns) == EXPECTED


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_non_utf8_file_requires_encoding(write_file, tmp_path, monkeypatch, encoding):
    path = write_file(CANONICAL_CSV, encoding=encoding)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(InputError, match=r"not UTF-8.*`encoding`"):
        read_example_rows(path)
    assert read_example_rows(log_file(path, encoding=encoding)) == EXPECTED
    with pytest.raises(InputError, match='cannot be decoded as "ascii"'):
        read_example_rows(log_file(path, encoding="ascii"))
    assert list(tmp_path.iterdir()) == [path]


def test_directory_glob_and_list_inputs_are_concatenated(write_file, tmp_path):
    first = write_file("user,campaign,time,clicked\n007,été,1,1\n", "logs/a.csv")
    remaining_text = "Title\nClicked;Time;Campaign;User\n0;2;été;7\n0;3;hiver;9223372036854775809\n"
    (second := tmp_path / "logs" / "b.csv.gz").write_bytes(gzip.compress(remaining_text.encode()))
    write_file("not data", "logs/_SUCCESS")
    write_file("", "logs/empty.csv")
    for table in tmp_path / "logs", tmp_path / "logs" / "*.csv*", [first, second, first]:
        assert read_example_rows(table) == EXPECTED
    write_file("user,campaign,time,clicked\n1,a,1,1\n1,a,1,maybe\n", "logs/c.csv")
    with pytest.raises(InputError, match=r'row 2 of ".*c\.csv": "maybe"'):
        read_example_rows(tmp_path / "logs")
    write_file("user,campaign,time\n1,a,1\n", "logs/c.csv")
    with pytest.raises(InputError, match="Give files with the same columns"):
        read_example_rows(tmp_path / "logs")


def test_paths_and_column_names_are_escaped_in_sql(write_file):
    sql_injection = "x'); DROP TABLE t; --"
    write_file(CANONICAL_CSV.replace("été", "wrong file"), "it's 1.csv")
    path = write_file(
        CANONICAL_CSV.replace("campaign", sql_injection).replace("hiver", sql_injection),
        "it's [1].csv",
    )
    assert [row[1] for row in read_example_rows(path, columns={"campaign": sql_injection})] == [
        "été",
        "été",
        sql_injection,
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (DATA_ROWS, 'has no column .* are "007", "été"'),
        (CANONICAL_CSV + "8,a,b,4,0\n", r"line 5 of .* has more values than the 4 columns"),
        (CANONICAL_CSV + "8,a\n", r"line 5 of .* has fewer values"),
        (CANONICAL_CSV + '8,"a,4,0\n9,b,5,0\n', "stray quote"),
        (CANONICAL_CSV + "8,a,4,0\r\n9,a,4,0\n", "mixes line endings"),
        (CANONICAL_CSV + "9.22337E+18,a,4,0\n", r"row 4 of .* scientific notation"),
        (CANONICAL_CSV + "8,a,4,\n", r'"clicked", row 4 of .* missing'),
    ],
)
def test_malformed_files_are_rejected(write_file, text, message):
    with pytest.raises(InputError, match=message):
        read_example_rows(write_file(text))


def test_missing_or_unsupported_paths_are_rejected(write_file, tmp_path):
    with pytest.raises(InputError, match="there is no file at"):
        read_example_rows(tmp_path / "*.csv")
    with pytest.raises(InputError, match="format that is not read"):
        read_example_rows(write_file("PK", "book.xlsx"))
    with pytest.raises(InputError, match="cannot be read"):
        read_example_rows(write_file(CANONICAL_CSV, "table.parquet"))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_file_inputs_match_data_frame_inputs(log, audience, model, tmp_path, suffix):
    def save_table(name):
        path = tmp_path / f"{name}.{suffix}"
        getattr(getattr(log, name), f"to_{suffix}")(path, index=False)
        return path

    def assert_frames_equal(first, second):
        pd.testing.assert_frame_equal(first, second, check_dtype=False, check_categorical=False)

    assert str(adsegment.as_audience(save_table("events"), save_table("behaviour"))) == str(
        audience
    )
    assert_frames_equal(
        *(adsegment.assign_segments(model, x) for x in (save_table("behaviour"), log.behaviour))
    )
    studies = (
        adsegment.evaluate_segments(*tables, columns={"segment": "interest"})
        for tables in [(save_table("events"), save_table("truth")), (log.events, log.truth)]
    )
    assert_frames_equal(*(study.gains for study in studies))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_multithreaded_read_keeps_columns_aligned(tmp_path, suffix):
    row_index = pd.RangeIndex(300_000).to_series()
    frame = pd.DataFrame(
        {
            "user": row_index // 9 + 1,
            "campaign": "c" + (row_index % 7).astype(str),
            "clicked": row_index % 11 == 0,
        }
        | {
            "time": pd.to_datetime(row_index, unit="s").astype(str),
            "cost": row_index / 8,
            "size": row_index % 13,
        }
    )
    path = tmp_path / f"log.{suffix}"
    options = {"row_group_size": 50_000} if suffix == "parquet" else {}
    getattr(frame, f"to_{suffix}")(path, index=False, **options)
    logs = [adsegment.as_impression_log(table, threads=4) for table in (path, frame)]
    curves = [adsegment.frequency_curve(log, click_value=1, by="size") for log in logs]
    pd.testing.assert_frame_equal(*curves, check_dtype=False)


def test_prices_caps_and_counts_accept_file_paths(write_file):
    log = adsegment.as_impression_log(write_file(CANONICAL_CSV))
    caps = write_file("campaign;cap\nété;inf\nhiver;0\n", "caps.csv")
    prices = write_file("campaign;CPM\nété;500,5\nhiver;1\n", "prices.csv")
    assert adsegment.replay_cap(log, caps, prices, 2).profit[0] == pytest.approx(2 - 2 * 0.5005)
    counts = write_file('exposure,impressions,clicks\n1,"9,500",40\n', "counts.csv")
    assert adsegment.frequency_curve(counts, 1, 0.5).profit[0] == 10.5


def test_parquet_preserves_types_and_partition_columns(tmp_path):
    frame = pd.DataFrame(
        {
            "user": pd.array([2**63 + 1, 2**63 + 2], "uint64"),
            "campaign": ["007", "7"],
            "time": pd.to_datetime(["2024-01-31 18:30", "2024-02-01 00:00"]).tz_localize("CET"),
            "clicked": [True, False],
            "tags": [["a"], []],
        }
    )
    frame.to_parquet(tmp_path / "log", partition_cols=["campaign"])
    assert read_example_rows(tmp_path / "log", features=[]) == [
        [str(2**63 + 1), "007", True],
        [str(2**63 + 2), "7", False],
    ]
    log = adsegment.as_impression_log(tmp_path / "log", features=[])
    assert log.first_time == frame.time[0]
    frame.drop(columns=["campaign", "user"]).to_parquet(tmp_path / "log/campaign=7/more.parquet")
    with pytest.raises(InputError, match="different columns"):
        read_example_rows(tmp_path / "log")
