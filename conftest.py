from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def find_public_data():
    """Return a function that finds a data set's events and behaviour in ../shared/data."""

    def find_tables(name):
        directory = Path(__file__).resolve().parent.parent / "shared" / "data" / name
        if not directory.is_dir():
            pytest.skip(f"the public data set {name} is not in ../shared/data")
        return [next(directory.glob(f"{table}.csv*")) for table in ("events", "behaviour")]

    return find_tables
