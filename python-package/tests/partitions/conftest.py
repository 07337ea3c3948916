import tempfile

import pytest

import adsegment


@pytest.fixture
def write_tables(tmp_path):
    """Return a function that writes `tables` and returns (paths, `log_file`s with `settings`)."""

    def write_files(tables, suffix="parquet", **settings):
        paths = {name: tmp_path / f"{name}.{suffix}" for name in tables}
        for name, rows in tables.items():
            getattr(rows, f"to_{suffix}")(paths[name], index=False)
        return paths, {name: adsegment.log_file(path, **settings) for name, path in paths.items()}

    return write_files


@pytest.fixture
def temporary_directory(tmp_path, monkeypatch):
    """An empty directory, set as `tempfile.tempdir`."""
    directory = tmp_path / "scratch"
    directory.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(directory))
    return directory
