import re

import numpy as np
import pandas as pd
import pytest
from cap_reference import SPLIT, make_random_log

from adsegment import (
    InputError,
    as_impression_log,
    cap_examples,
    compare_caps,
    fit_caps,
    frequency_curve,
    join_events,
    rank_features,
    replay_cap,
)

FRAME = make_random_log(1)
LOG = as_impression_log(FRAME)
COUNTS = {"exposure": [1, 2], "impressions": [5, 4], "clicks": [1, 0]}


def make_log_with_third_row(name, value, fill_value=None):
    column = pd.Series(FRAME.get(name) if fill_value is None else fill_value, FRAME.index, object)
    column[2] = value
    return as_impression_log(FRAME.assign(**{name: column}))


def make_log_with_columns(**columns):
    return as_impression_log(FRAME.assign(**columns))


INVALID_CALLS = {
    'column "time", row 3: the time is missing': lambda: make_log_with_third_row("time", None),
    'row 3: "soon" is not a time': lambda: make_log_with_third_row("time", "soon", "2024-01-01"),
    'column "clicked", row 3: 2 is not a flag': lambda: make_log_with_third_row("clicked", 2, 0),
    'column "viewed", row 3: the value is missing': lambda: make_log_with_third_row("viewed", None),
    "row 3: the campaign is missing": lambda: make_log_with_third_row("campaign", None),
    'column "cost", row 3: -1 is not a price': lambda: make_log_with_third_row("cost", -1, 1),
    'impressions has no column "clicked"': lambda: as_impression_log(FRAME.drop(columns="clicked")),
    "impressions has no rows": lambda: as_impression_log(FRAME[:0]),
    "impressions has no row left": lambda: make_log_with_columns(user=0),
    '`features` names "devise"': lambda: as_impression_log(FRAME, features=["devise"]),
    "it is in plain numbers": lambda: as_impression_log(FRAME, FRAME.assign(time=1)),
    "`clicks` is missing": lambda: join_events(impressions=FRAME),
    "`log` must be a log from as_impression_log": lambda: replay_cap(FRAME, 1, 1, 1),
    "`cap`: -1 is not a cap": lambda: replay_cap(LOG, -1, 1, 1),
    "`cap`: 1.5 is not a cap": lambda: replay_cap(LOG, 1.5, 1, 1),
    "has no key column": lambda: replay_cap(LOG, {"cap": [1]}, 1, 1),
    "same user another cap": lambda: replay_cap(LOG, {"user": [1, 1], "cap": [1, 2]}, 1, 1),
    "`cpm` must be a number from 0": lambda: replay_cap(LOG, 1, -1, 1),
    '`cpm`, campaign "2": -5 is negative': lambda: replay_cap(LOG, 1, {1: 1, 2: -5}, 1),
    'no price for campaign "3"': lambda: replay_cap(LOG, 1, 1, {1: 1, 2: 1}),
    "`click_value` is missing": lambda: replay_cap(LOG, 1, 1),
    "`cpm` is missing": lambda: replay_cap(
        make_log_with_third_row("cost", None, 1), 1, click_value=1
    ),
    "`per` must be a duration": lambda: replay_cap(LOG, 1, 1, 1, per="fortnight"),
    "`tz` must name a time zone": lambda: replay_cap(LOG, 1, 1, 1, per="day", tz="Mars/Base"),
    "`per` needs dates": lambda: replay_cap(make_log_with_columns(time=1), 1, 1, 1, per="day"),
    "at most 100 years": lambda: cap_examples(
        make_log_with_third_row("time", "1800-01-01", "2024-01-01"), per="day"
    ),
    "the policy was fitted with": lambda: replay_cap(LOG, fit_caps(LOG, [], 1, 1), 1, 1, per="day"),
    "Bin the column first": lambda: frequency_curve(make_log_with_columns(age=0.5), 1, 1, "age"),
    'already has a column "profit"': lambda: frequency_curve(
        make_log_with_columns(profit=1), 1, 1, "profit"
    ),
    "through as_impression_log first": lambda: frequency_curve(FRAME, 1, 1),
    "cannot apply to counts": lambda: frequency_curve(COUNTS, 1, 1, per="day"),
    "row 2: it is more than": lambda: frequency_curve({**COUNTS, "clicks": [1, 5]}, 1, 1),
    "row 1: it is 0": lambda: frequency_curve({**COUNTS, "exposure": [0, 1]}, 1, 1),
    "no clicks to learn from": lambda: fit_caps(make_log_with_columns(clicked=False), None, 1, 1),
    "at least 20 clicks": lambda: fit_caps(as_impression_log(FRAME[:30]), method="regression"),
    'no feature "devise"': lambda: fit_caps(LOG, ["devise"], 1, 1),
    '"views" is an outcome': lambda: fit_caps(LOG, ["views"], 1, 1),
    '"viewed" is an outcome': lambda: rank_features(cap_examples(LOG), ["viewed"]),
    '"sale" is an outcome': lambda: fit_caps(
        make_log_with_columns(sale=np.where(FRAME.clicked, 9, np.nan)), "sale"
    ),
    "`regressor` is for the methods": lambda: fit_caps(LOG, regressor="linear"),
    '`regressor` must be "model_tree"': lambda: fit_caps(LOG, method="regression", regressor="m5"),
    "2020-01-01 00:00:00 UTC is outside the log": lambda: compare_caps(
        LOG, "2020-01-01", None, 1, 1
    ),
    'specifications, not "best"': lambda: compare_caps(LOG, SPLIT, None, 1, 1, ["best"]),
    'unknown entry "metod"': lambda: compare_caps(LOG, SPLIT, None, 1, 1, {"a": {"metod": "mean"}}),
}


@pytest.mark.parametrize("message", INVALID_CALLS)
def test_invalid_input_raises_expected_message(message):
    with pytest.raises(InputError, match=re.escape(message)):
        INVALID_CALLS[message]()
