import inspect

import pandas as pd
import pytest

import adsegment

TABLES = {
    "events": {"user": [1, 2, 3], "ad": 1, "impressions": 2, "clicks": [1, 0, 0]},
    "behaviour": {"user": [1, 2, 3], "token": ["a", "b", "a"]},
    "no_ad": {"user": [1], "clicks": [0]},
    "negative": {"user": [1, 2], "ad": 1, "clicks": [0, -1]},
    "missing_count": {"user": [1, 2], "token": "a", "count": [1, None]},
    "excess_clicks": {"user": [1, 2], "ad": 1, "impressions": 2, "clicks": [0, 3]},
    "unmatched_users": {"user": ["x1"], "token": "a"},
    "duplicate_users": {"user": [1, 2, 1], "segment": ["a", "b", "b"]},
    "ambiguous_time": {"user": [1], "ad": 1, "token": "a", "clicks": 0, "time": "01/02/2024"},
}
# Maps a call that parses in both Python and R to a substring of its error message.
INVALID_CALLS = {
    "as_audience(no_ad, behaviour)": 'events has no column "ad"',
    "as_audience(negative, behaviour)": 'column "clicks", row 2: -1 is negative',
    "as_audience(events, missing_count)": 'column "count", row 2: the value is missing',
    "as_audience(excess_clicks, behaviour)": "row 2: 3 clicks on 2 impressions",
    "as_audience(events, unmatched_users)": "No user is in both tables",
    "as_audience(ambiguous_time, ambiguous_time)": 'row 1: "01/02/2024" is not a time',
    "as_audience(events, behaviour, 5)": 'events has no column "time"',
    "as_audience(5, behaviour)": "`events` must be a data frame or a file",
    "fit_lda(behaviour, 1)": "`k` must be a whole number from 2 to 4,096, not 1",
    "fit_lda(behaviour, 5000)": "from 2 to 4,096, not 5000",
    "fit_lda(behaviour, 2.5)": "not 2.5",
    "fit_lda(behaviour, 2, 'fast')": '`method` must be "gibbs", "online" or "variational"',
    "cross_validate(as_audience(events, behaviour), 2)": "3 users, fewer than the 5 folds",
    "cross_validate(events, 2)": "must be an audience from as_audience()",
    "evaluate_segments(events, duplicate_users)": 'row 3: user "1" is already in segment "a"',
    "assign_segments(as_audience(events, behaviour), behaviour)": "must be a model from fit_lda()",
    "load_model('events.csv')": "events.csv",
}


def test_error_messages_are_identical(r_runner, monkeypatch):
    lines = [f'{name} <- read_table("{name}")' for name in TABLES]
    lines += [
        f"writeLines(tryCatch({call}, adsegment_error = conditionMessage))"
        for call in INVALID_CALLS
    ]
    messages = r_runner.run_script("\n".join(lines), **TABLES).splitlines()
    monkeypatch.chdir(r_runner.directory)
    namespace = {**vars(adsegment), **{name: pd.DataFrame(table) for name, table in TABLES.items()}}
    for (call, expected), message in zip(INVALID_CALLS.items(), messages, strict=True):
        with pytest.raises(adsegment.InputError) as error:
            eval(call, namespace)
        assert str(error.value) == message
        assert expected in message


def format_r_default(default):
    if default is inspect.Parameter.empty:
        return ""
    if isinstance(default, str):
        return f'"{default}"'
    return {"None": "NULL", "True": "TRUE", "False": "FALSE"}.get(str(default), str(default))


def test_function_signatures_are_identical(r_runner):
    r_signatures = r_runner.run_script("""
        for (name in setdiff(getNamespaceExports("adsegment"), getNamespaceExports("generics"))) {
          defaults <- vapply(formals(name), function(x) paste(deparse(x), collapse = ""), "")
          writeLines(paste0(name, "(", toString(sprintf("%s=%s", names(defaults), defaults)), ")"))
        }""")
    python_signatures = []
    for name in set(adsegment.__all__) - {"plot"}:  # `plot` is an S3 method in R.
        if inspect.isfunction(function := getattr(adsegment, name)):
            parameters = inspect.signature(function).parameters.values()
            arguments = ", ".join(f"{p.name}={format_r_default(p.default)}" for p in parameters)
            python_signatures.append(f"{name}({arguments})")
    assert sorted(r_signatures.splitlines()) == sorted(python_signatures)
