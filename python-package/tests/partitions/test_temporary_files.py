import copy
import gc
import pickle

import pandas as pd
import pytest
from partition_cases import PRICES, make_display_tables, make_search_tables

import adsegment
from adsegment import InputError
from adsegment.cli import main


def test_temporary_files_are_deleted_with_last_reference(write_tables, temporary_directory):
    _, partitioned_files = write_tables(make_display_tables(300), partitions=3)
    log = adsegment.as_impression_log(**partitioned_files)
    policy = adsegment.fit_caps(log, split="2024-03-01", **PRICES)
    caps = adsegment.predict_caps(policy, log)
    assert len(list(temporary_directory.iterdir())) == 1
    unpickled = pickle.loads(pickle.dumps(log))
    del log
    assert sum(map(len, caps)) > 300
    del caps
    gc.collect()
    assert not list(temporary_directory.iterdir())
    with pytest.raises(InputError, match="missing or corrupt"):
        adsegment.frequency_curve(unpickled, **PRICES)


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_error_reports_file_row_and_removes_temporary_files(
    write_tables, temporary_directory, suffix
):
    tables = make_search_tables(300)
    tables["events"].loc[1234, "clicks"] = -1
    _, partitioned_files = write_tables(tables, suffix, partitions=4)
    with pytest.raises(InputError, match=f'"clicks", row 1235 of ".*{suffix}": -1 is negative'):
        adsegment.as_audience(partitioned_files["events"], partitioned_files["behaviour"])
    assert not list(temporary_directory.iterdir())


def test_truncated_partition_is_rejected(write_tables, temporary_directory):
    log = adsegment.as_impression_log(**write_tables(make_display_tables(300), partitions=2)[1])
    [path] = temporary_directory.glob("*/1")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="missing or corrupt"):
        adsegment.frequency_curve(log, **PRICES)


def test_feature_that_leaks_clicks_is_rejected(write_tables):
    log = adsegment.as_impression_log(**write_tables(make_display_tables(1000), partitions=40)[1])
    with pytest.raises(InputError, match='"converted" is an outcome'):
        adsegment.fit_caps(log, ["converted"], **PRICES)


@pytest.mark.parametrize("limit", ["1GB", "1.5 GiB", "600m", 2e9])
def test_memory_limit_determines_partition_count(write_tables, limit):
    log = adsegment.as_impression_log(
        **write_tables(make_display_tables(100), memory_limit=limit)[1]
    )
    assert adsegment.cap_examples(log).n_partitions == 1


@pytest.mark.parametrize("limit", ["100MB", "lots", "4 GB each", 4, "4XB"])
def test_invalid_memory_limit_is_rejected(limit):
    with pytest.raises(InputError, match="`memory_limit` must be a size of 500MB or more"):
        adsegment.log_file("log.csv", memory_limit=limit)


def test_dense_topics_above_memory_limit_are_rejected(write_tables):
    behaviour = pd.DataFrame({"user": range(1, 10_001), "token": range(10_000)})
    behaviour_file = write_tables({"behaviour": behaviour}, memory_limit="500MB")[1]["behaviour"]
    with pytest.raises(InputError, match="topics would take 160 MB, too much of `memory_limit`"):
        adsegment.fit_lda(behaviour_file, 4000, "online")


def test_partitioned_study_reuses_checkpoint(write_tables, tmp_path):
    _, partitioned_files = write_tables(make_search_tables(300), partitions=3)
    audience = adsegment.as_audience(partitioned_files["events"], partitioned_files["behaviour"])
    first = adsegment.cross_validate(audience, 3, checkpoint=tmp_path / "checkpoint")
    [path] = (tmp_path / "checkpoint").iterdir()
    inode = path.stat().st_ino
    assert adsegment.cross_validate(audience, 3, checkpoint=path.parent).gains.equals(first.gains)
    assert path.stat().st_ino == inode


@pytest.mark.parametrize("table_format", ["csv", "parquet"])
def test_partitioned_commands_write_identical_tables(
    write_tables, tmp_path, monkeypatch, table_format
):
    tables = make_search_tables(400) | make_display_tables(400)
    for name in "events", "behaviour":
        tables[name]["user"] = "é" + tables[name].user.astype(str)
    write_tables(tables, "csv")
    monkeypatch.chdir(tmp_path)
    commands = {
        "segment events.csv behaviour.csv --k 3 --folds 2 --iterations 5": ["gains", "users"],
        "cap impressions.csv --cpm 1 --click-value 0.4": ["comparison", "caps"],
    }
    for command, names in commands.items():
        for options in "--out in_memory", "--out partitioned --memory-limit 1GB --partitions 3":
            assert main(f"{command} {options} --format {table_format}".split()) == 0
        for name in names:
            actual, expected = (
                getattr(pd, f"read_{table_format}")(f"{directory}/{name}.{table_format}")
                for directory in ("partitioned", "in_memory")
            )
            if name == "users":
                actual = actual.sort_values("user", ignore_index=True)
            pd.testing.assert_frame_equal(actual, expected)


@pytest.mark.parametrize("make_copy", [copy.copy, copy.deepcopy])
def test_copy_keeps_partition_files_alive(tmp_path, make_copy):
    path = tmp_path / "impressions.parquet"
    adsegment.simulate_display_log(100).impressions.to_parquet(path)
    log = adsegment.as_impression_log(adsegment.log_file(path, partitions=2))
    expected = adsegment.frequency_curve(log, **PRICES)
    log = make_copy(log)
    gc.collect()
    assert adsegment.frequency_curve(log, **PRICES).equals(expected)
