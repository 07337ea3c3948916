import gzip

import pandas as pd
import pytest

import adsegment

HEADER = "User;Campaign;Time;Clicked;Cost;Site\r\n"
ROWS = "007;été €;{};yes;1.234,5;NA\r\n\r\n9223372036854775809;b;2{};no;0,5;b\r\n"
TIMES = {
    "local": ("01/02/2024 9:30", "3/02/2024"),
    "iso": ("2024-03-31 03:30", "024-07-01T12:00+02:00"),
    "epoch": ("1706725800000", "006725800000"),
    "ambiguous": ("01/02/2024", "/02/2024"),
}
# Each expression is valid in both Python and R.
TABLE_EXPRESSIONS = [
    "'local.csv'",
    "'epoch.csv'",
    "'ambiguous.csv'",
    "'windows.csv.gz'",
    "'wide.csv'",
    "'ragged.csv'",
    "'typed.parquet'",
    "'absent.csv'",
    "log_file('iso.csv', tz='Europe/Paris')",
    "log_file('ambiguous.csv', time_format='%m/%d/%Y')",
    "log_file('windows.csv.gz', encoding='windows-1252')",
    "log_file('windows.csv.gz', encoding='ascii')",
    "log_file('wide.csv', encoding='utf-16')",
]


@pytest.fixture(autouse=True)
def _require_duckdb_and_change_directory(r_runner, monkeypatch):
    if r_runner.run_script('cat(requireNamespace("duckdb", quietly = TRUE))') != "TRUE":
        pytest.skip("R lacks the package duckdb")
    monkeypatch.chdir(r_runner.directory)


def write_files(directory):
    for name, times in TIMES.items():
        text = "\ufeffA title\r\n" + HEADER + ROWS.format(*times)
        (directory / f"{name}.csv").write_bytes(text.encode())
    text = HEADER + ROWS.format(*TIMES["local"])
    (directory / "windows.csv.gz").write_bytes(gzip.compress(text.encode("windows-1252")))
    (directory / "wide.csv").write_bytes(text.encode("utf-16"))
    (directory / "ragged.csv").write_bytes(f"{text}1;2\r\n".encode())
    typed_columns = {
        "user": [2**62 + 1],
        "campaign": "a",
        "time": pd.Timestamp(2024, 1, 31),
        "cost": 2.5,
    }
    pd.DataFrame(typed_columns | {"clicked": True}).to_parquet(directory / "typed.parquet")


def describe_log(table):
    try:
        log = adsegment.as_impression_log(eval(table, vars(adsegment)))
    except adsegment.InputError as error:
        return str(error)
    examples = adsegment.cap_examples(log)
    cost = adsegment.replay_cap(log, 1, click_value=1).cost[0]
    return " ".join(map(str, [*str(log).splitlines(), *examples.user, *examples.campaign, cost]))


def test_file_results_and_error_messages_are_identical(r_runner):
    write_files(r_runner.directory)
    code = """
        options(warn = 2)
        describe_log <- function(table) {
          log <- as_impression_log(table)
          examples <- cap_examples(log)
          cost <- sprintf("%.1f", replay_cap(log, 1, click_value = 1)$cost)
          ids <- c(as.character(examples$user), examples$campaign)
          paste(c(format(log), ids, cost), collapse = " ")
        }
    """
    for table in TABLE_EXPRESSIONS:
        call = f"describe_log({table})"
        code += f"writeLines(tryCatch({call}, adsegment_error = conditionMessage))\n"
    expected = [describe_log(table) for table in TABLE_EXPRESSIONS]
    assert r_runner.run_script(code).splitlines() == expected
    assert sum(line.startswith("A log of") for line in expected) == 7


def test_python_resumes_r_checkpoint_on_kdd2012_files(r_runner):
    rows = [[u % 2, 1, 0, u % 3, 0, 0, 0, u % 5, 0, 0, 0, u] for u in range(200)]
    pd.DataFrame(rows).to_csv("training.txt", sep="\t", header=False, index=False)
    (r_runner.directory / "queryid_tokensid.txt").write_text(
        "".join(f"{q}\t{q}|9\n" for q in range(5))
    )
    r_runner.run_script("""
        study <- cross_validate(read_kdd2012("."), 2, checkpoint = "checkpoint")
        write_table(study$fits, "fits")""")
    study = adsegment.cross_validate(adsegment.read_kdd2012("."), 2, checkpoint="checkpoint")
    r_runner.assert_csv_equals("fits", study.fits)
    assert len(list((r_runner.directory / "checkpoint").iterdir())) == 1
