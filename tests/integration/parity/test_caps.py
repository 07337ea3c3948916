import pandas as pd
import pytest

import adsegment

MAKE_LOG = """
    simulated <- simulate_display_log(4000)
    rows <- simulated$impressions[rev(seq_len(nrow(simulated$impressions))), ]
    rows$user <- as.character(rows$user)
    log <- as_impression_log(rows, simulated$history, threads = 1)
"""


@pytest.fixture(scope="module")
def log():
    simulated_log = adsegment.simulate_display_log(4000)
    return adsegment.as_impression_log(simulated_log.impressions, simulated_log.history)


def test_curves_comparisons_and_rankings_are_identical(r_runner, log):
    # The log includes the start of daylight saving time in New York on 10 March.
    period_options = {"per": "day", "tz": "America/New_York"}
    output = r_runner.run_script(f"""{MAKE_LOG}
        zone <- "America/New_York"
        write_table(frequency_curve(log, 1, 0.4, "ad_format", per = "day", tz = zone), "curve")
        comparison <- compare_caps(log, "2024-02-15", NULL, 1, 0.4, per = "day", tz = zone)
        write_table(comparison, "comparison")
        write_table(rank_features(cap_examples(log), max_examples = 1000), "ranking")
        print(log)""")
    assert output == f"{log}\n"
    r_runner.assert_csv_equals(
        "curve", adsegment.frequency_curve(log, 1, 0.4, "ad_format", **period_options)
    )
    comparison = adsegment.compare_caps(log, "2024-02-15", None, 1, 0.4, **period_options)
    r_runner.assert_csv_equals("comparison", comparison)
    ranking = adsegment.rank_features(adsegment.cap_examples(log), max_examples=1000)
    r_runner.assert_csv_equals("ranking", ranking)


def test_saved_policy_gives_identical_caps_across_languages(r_runner, log):
    policy = adsegment.fit_caps(log, None, 1, 0.4, per="week")
    adsegment.save_model(policy, r_runner.directory / "python.adseg")
    output = r_runner.run_script(f"""{MAKE_LOG}
        write_table(predict_caps(load_model("python.adseg"), log), "caps")
        policy <- fit_caps(log, NULL, 1, 0.4, per = "week")
        save_model(policy, "r.adseg")
        print(policy)""")
    assert output == f"{policy}\n"
    for fitted in (policy, adsegment.load_model(r_runner.directory / "r.adseg")):
        r_runner.assert_csv_equals("caps", adsegment.predict_caps(fitted, log))


def test_learners_receive_identical_examples_and_folds(r_runner, log):
    policy = adsegment.fit_caps(log, method="two_stage", regressor="linear")
    r_runner.run_script(f"""{MAKE_LOG}
        policy <- fit_caps(log, method = "two_stage", regressor = "linear")
        write_table(policy$rules, "rules")
        write_table(policy$validation, "validation")""")
    r_runner.assert_csv_equals("rules", policy.rules)
    r_validation = pd.read_csv(r_runner.directory / "validation.csv")
    pd.testing.assert_frame_equal(r_validation, policy.validation, check_dtype=False, rtol=1e-6)


def test_cap_error_messages_are_identical(r_runner, log):
    calls = [
        "replay_cap(log, -1, 1, 1)",
        "replay_cap(log, 1, -1, 1)",
        "frequency_curve(log, 1, 1, per='day', tz='Mars/Base')",
        "fit_caps(log, 'clicked', 1, 1)",
        "fit_caps(log, method='regression', regressor=5)",
        "compare_caps(log, '2030-01-01')",
    ]
    lines = [f"writeLines(tryCatch({call}, adsegment_error = conditionMessage))" for call in calls]
    messages = r_runner.run_script(MAKE_LOG + "\n".join(lines)).splitlines()
    for call, message in zip(calls, messages, strict=True):
        with pytest.raises(adsegment.InputError) as error:
            eval(call, {**vars(adsegment), "log": log})
        assert str(error.value) == message
