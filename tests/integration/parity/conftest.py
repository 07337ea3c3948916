import subprocess

import pandas as pd
import pytest

PRELUDE = """
library(adsegment)
read_table <- function(name) read.csv(paste0(name, ".csv"), encoding = "UTF-8")
write_table <- function(table, name) {
  format_column <- function(x) if (is.double(x) && !is.object(x)) sprintf("%.17g", x) else x
  formatted <- as.data.frame(lapply(table, format_column))
  write.csv(formatted, paste0(name, ".csv"), row.names = FALSE, fileEncoding = "UTF-8")
}
"""


class RRunner:
    """Runs R scripts in `directory` and exchanges tables with them as lossless CSV."""

    def __init__(self, directory):
        self.directory = directory

    def run_script(self, code, **tables):
        for name, table in tables.items():
            pd.DataFrame(table).to_csv(self.directory / f"{name}.csv", index=False)
        (self.directory / "script.R").write_text(PRELUDE + code, encoding="utf-8")
        process = subprocess.run(
            ["Rscript", "--encoding=UTF-8", "script.R"],
            cwd=self.directory,
            capture_output=True,
            check=False,
            encoding="utf-8",
        )
        assert process.returncode == 0, process.stderr
        return process.stdout

    def assert_csv_equals(self, name, expected):
        actual = pd.read_csv(self.directory / f"{name}.csv", engine="pyarrow")
        pd.testing.assert_frame_equal(actual, expected, check_dtype=False, check_exact=True)


@pytest.fixture
def r_runner(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    return RRunner(tmp_path)
