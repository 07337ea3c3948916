import pytest

import adsegment
from adsegment.cli import main


@pytest.fixture(scope="session")
def export_directory(tmp_path_factory, log):
    """A directory of simulated search and display logs in CSV format."""
    directory = tmp_path_factory.mktemp("exports")
    display_log = adsegment.simulate_display_log(4000)
    log.events.to_csv(directory / "events.csv", index=False)
    log.behaviour.to_csv(directory / "behaviour.csv", index=False)
    display_log.impressions.to_csv(directory / "impressions.csv", index=False)
    display_log.history.to_csv(directory / "history.csv", index=False)
    return directory


@pytest.fixture
def run_command(export_directory, tmp_path, monkeypatch):
    """Return a function that runs the CLI in `export_directory`, with `--out tmp_path`."""
    monkeypatch.chdir(export_directory)
    return lambda command_line, *extra_arguments: main(
        [*command_line.split(), *map(str, extra_arguments), "--out", str(tmp_path)]
    )
