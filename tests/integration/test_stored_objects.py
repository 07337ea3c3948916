"""Model files, pickles and RDS files of earlier releases load and give the recorded results."""

import functools
import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

FIXTURE_DIRECTORY = Path(__file__).resolve().parent.parent / "fixtures"
# Allows for another platform's libm, or another order of summation.
RELATIVE_TOLERANCE = 1e-10


def parametrize_objects(*suffixes):
    paths = sorted(FIXTURE_DIRECTORY.glob("*/objects/*"))
    paths = [path for path in paths if path.name.endswith(suffixes)]
    assert paths, f"{FIXTURE_DIRECTORY} has no objects with a suffix in {suffixes}"
    return pytest.mark.parametrize(
        "path", paths, ids=lambda path: f"{path.parents[1].name}-{path.name}"
    )


def add_tolerance(value):
    return pytest.approx(value, rel=RELATIVE_TOLERANCE) if isinstance(value, float) else value


def assert_recorded_results(path, actual):
    """Compare the recorded columns of the object at `path`. `actual` may have more columns."""
    expected_path = path.parents[1] / "expected" / f"{path.name.partition('.')[0]}.json"
    for key, expected in json.loads(expected_path.read_text(encoding="utf-8")).items():
        assert key in actual
        assert actual[key] == [add_tolerance(value) for value in expected], key


@pytest.fixture(scope="module")
def run_r_script(tmp_path_factory):
    """Return a function that runs a release's compute_results.R once, and gives its output path."""

    @functools.cache
    def run_script(release_directory):
        output_directory = tmp_path_factory.mktemp("r_results")
        process = subprocess.run(
            ["Rscript", "compute_results.R", output_directory],
            cwd=release_directory,
            capture_output=True,
            check=False,
            encoding="utf-8",
        )
        assert process.returncode == 0, process.stderr
        return output_directory

    return run_script


@pytest.fixture
def results_module(path, monkeypatch):
    """Import the compute_results.py of the release of `path`. Each release has its own."""
    monkeypatch.chdir(path.parents[1])
    monkeypatch.syspath_prepend(path.parents[1])
    yield importlib.import_module("compute_results")
    del sys.modules["compute_results"]


@parametrize_objects(".adseg", ".pickle.gz")
def test_stored_object_gives_recorded_results_in_python(path, results_module):
    assert_recorded_results(path, results_module.compute_file_results(path))


@parametrize_objects(".adseg", ".rds")
def test_stored_object_gives_recorded_results_in_r(path, run_r_script):
    output_path = run_r_script(path.parents[1]) / f"{path.name}.json"
    actual = json.loads(output_path.read_text(encoding="utf-8"))
    assert "error" not in actual, actual["error"]
    assert_recorded_results(path, actual)
