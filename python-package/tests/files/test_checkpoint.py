import shutil

import pandas as pd
import pytest

import adsegment


def get_modification_times(directory):
    return {path.name: path.stat().st_mtime_ns for path in directory.iterdir()}


def assert_studies_equal(first, second):
    for name in "gains", "summary", "fits":
        pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name), check_exact=True)


def test_resume_computes_only_new_k(audience, tmp_path):
    adsegment.cross_validate(audience, [2, 6], checkpoint=tmp_path)
    initial_times = get_modification_times(tmp_path)
    resumed = adsegment.cross_validate(audience, [2, 4, 6], checkpoint=tmp_path, threads=1)
    assert initial_times.items() < get_modification_times(tmp_path).items()
    assert len(get_modification_times(tmp_path)) == 3
    assert_studies_equal(resumed, adsegment.cross_validate(audience, [2, 4, 6]))


def test_checkpoint_is_not_reused_for_different_data_or_options(log, audience, tmp_path):
    changes = {"folds": 3, "iterations": 4, "weighting": "count", "alpha": 0.3, "eta": 0.3}
    changes |= {"max_users": 500, "match_topics": False, "seed": 2}
    default_options = {"k": 3, "folds": 2, "iterations": 3, "checkpoint": tmp_path}
    other_audience = adsegment.as_audience(log.events, log.behaviour.iloc[1:])
    runs = [
        (audience, {}),
        (other_audience, {}),
        *((audience, dict([item])) for item in changes.items()),
    ]
    for file_count, (data, change) in enumerate(runs, 1):
        adsegment.cross_validate(data, **default_options | change)
        assert len(get_modification_times(tmp_path)) == file_count, change


def test_corrupt_or_mismatched_checkpoint_is_recomputed(audience, tmp_path, caplog):
    study = adsegment.cross_validate(audience, [2, 3], checkpoint=tmp_path)
    first, second = sorted(tmp_path.iterdir())
    shutil.copy(first, second)
    first.write_bytes(first.read_bytes()[:-8])
    assert_studies_equal(adsegment.cross_validate(audience, [2, 3], checkpoint=tmp_path), study)
    assert caplog.text.count("is corrupt") == 2


def test_checkpoint_path_must_be_directory(audience, write_file):
    with pytest.raises(adsegment.InputError, match="Cannot create the directory"):
        adsegment.cross_validate(audience, 2, checkpoint=write_file("x"))
