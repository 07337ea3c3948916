import csv

import pandas as pd
import pytest

import adsegment
from adsegment.cli import main

SEGMENT_COMMAND = "segment events.csv behaviour.csv"
CAP_COMMAND = "cap impressions.csv --cpm 1 --click-value 0.4"


def assert_csv_equals(path, expected):
    actual = pd.read_csv(path)
    pd.testing.assert_frame_equal(actual, expected, check_dtype=False, check_categorical=False)


def test_segment_and_assign_match_library_results(run_command, tmp_path, log, audience, capsys):
    assert (
        run_command(
            SEGMENT_COMMAND, "--k=2,6", "--folds=3", "--seed=4", "--reach=0.3", "--min-clickers=2"
        )
        == 0
    )
    cleaned = adsegment.clean_audience(audience, min_clickers=2)
    study = adsegment.cross_validate(cleaned, [2, 6], 3, seed=4)
    plan = adsegment.plan_targeting(cleaned, study.best_k, 0.3, 3, seed=4)
    assert str(plan) in capsys.readouterr().out
    assert_csv_equals(tmp_path / "gains.csv", plan.gains)
    assert_csv_equals(tmp_path / "study_gains.csv", study.gains)
    assert_csv_equals(tmp_path / "plan.csv", plan.segments)
    assert str(plan).splitlines()[1] in (tmp_path / "report.html").read_text()

    ad = plan.ads.ad[0]
    assert run_command("assign", tmp_path / "plan.adseg", "behaviour.csv", "--score", ad) == 0
    assert_csv_equals(
        tmp_path / "user_segments.csv", adsegment.assign_segments(plan, log.behaviour)
    )
    assert_csv_equals(tmp_path / "user_scores.csv", adsegment.score_users(plan, log.behaviour, ad))


def test_segment_and_assign_take_one_log(run_command, tmp_path, timed_log):
    path = tmp_path / "log.csv"
    timed_log.to_csv(path, index=False)
    assert run_command("segment", path, "--k=3", "--folds=2", "--objective=ctr") == 0
    gains = pd.read_csv(tmp_path / "gains.csv")
    assert gains.method[0] == "scores"
    assert "past_ctr" in set(gains.method)
    assert "raises the cost per click" in (tmp_path / "report.html").read_text()

    assert run_command("assign", tmp_path / "plan.adseg", "--events", path, "--score=1") == 0
    plan = adsegment.load_model(tmp_path / "plan.adseg")
    assert_csv_equals(tmp_path / "user_scores.csv", adsegment.score_users(plan, ads=1, events=path))


def test_segment_labels_ctr_study_under_cpc(run_command, tmp_path, timed_log, capsys):
    timed_log.to_csv(tmp_path / "log.csv", index=False)
    assert run_command("segment", tmp_path / "log.csv", "--k=2", "--folds=2", "--iterations=5") == 0
    assert "ranked by CTR and not by the plan's CPC" in capsys.readouterr().out
    assert "Cost per impression" in (tmp_path / "report.html").read_text()


def test_report_omits_empty_segments_and_zero_cost(run_command, tmp_path):
    users = pd.DataFrame({"user": range(1, 41)})
    users.assign(ad=1, clicks=users.user % 2, cost=0).to_csv(tmp_path / "log.csv", index=False)
    users.assign(text="tent boots").to_csv(tmp_path / "texts.csv", index=False)
    assert run_command("segment", tmp_path / "log.csv", tmp_path / "texts.csv", "--k=3") == 0
    report = (tmp_path / "report.html").read_text()
    assert report.count("<bdi>tent</bdi>") == 1
    assert "The other 2 are empty" in report
    assert "Cost per impression" not in report


def test_segment_uses_library_default_k(run_command, tmp_path):
    assert run_command(SEGMENT_COMMAND, "--folds=2", "--iterations=2") == 0
    assert set(pd.read_csv(tmp_path / "study_gains.csv").k) == {10, 40, 160}


def test_report_does_not_recommend_segments_without_signal(run_command, tmp_path, log):
    shuffled = log.behaviour.assign(user=(log.behaviour.user * 7 + 3) % 1499 + 1)
    shuffled.to_csv(tmp_path / "noise.csv", index=False)
    assert run_command("segment events.csv", tmp_path / "noise.csv", "--k=6") == 0
    assert "Do not move budget" in (tmp_path / "report.html").read_text()


def test_cap_holds_out_last_third_and_assign_applies_policy(run_command, tmp_path, caplog):
    features = ["ad_format", "clicked_before"]
    assert (
        run_command(
            CAP_COMMAND, "--history=history.csv", "--features", ",".join(features), "--by=campaign"
        )
        == 0
    )
    log = adsegment.as_impression_log("impressions.csv", "history.csv")
    times = pd.to_datetime(pd.read_csv("impressions.csv").time, format="ISO8601")
    split = times.min() + (times.max() - times.min()) * 2 / 3
    policy = adsegment.fit_caps(log, features, 1, 0.4)
    assert_csv_equals(
        tmp_path / "comparison.csv", adsegment.compare_caps(log, split, features, 1, 0.4)
    )
    assert_csv_equals(
        tmp_path / "comparison.csv", adsegment.compare_caps(log, None, features, 1, 0.4)
    )
    assert f"last third of the log's time, from {split:%F %T} UTC" in caplog.text
    assert f"learned before {split:%F %T} UTC" in (tmp_path / "report.html").read_text()
    assert_csv_equals(tmp_path / "curve.csv", adsegment.frequency_curve(log, 1, 0.4, "campaign"))
    assert_csv_equals(tmp_path / "caps.csv", policy.rules)
    assert_csv_equals(tmp_path / "campaigns.csv", policy.campaigns)

    assert (
        run_command("assign", tmp_path / "policy.adseg", "impressions.csv", "--history=history.csv")
        == 0
    )
    assert_csv_equals(tmp_path / "user_caps.csv", adsegment.predict_caps(policy, log))


def test_cap_reads_localised_csv_with_separate_clicks(run_command, tmp_path):
    frame = pd.read_csv("impressions.csv").drop(columns="viewed")
    frame["time"] = pd.to_datetime(frame.time, format="ISO8601").dt.floor("s")
    local_times = frame.time.dt.tz_convert("Asia/Tokyo").dt.strftime("%d.%m.%Y %H:%M:%S")
    export = (
        frame.assign(time=local_times).rename(columns={"user": "Nutzer ä"}).rename_axis("Event")
    )
    export.drop(columns="clicked").to_csv(tmp_path / "shown.csv", sep=";", encoding="cp1252")
    export[export.clicked][[]].to_csv(tmp_path / "clicks.csv")
    options = "--cpm=1 --click-value=0.4 --tz=Asia/Tokyo --per=day --split=2024-03-01"
    files = [tmp_path / "shown.csv", "--clicks", tmp_path / "clicks.csv", "--encoding=cp1252"]
    assert run_command(f"cap {options}", *files, "--columns=user=nutzer ä") == 0
    log, split = adsegment.as_impression_log(frame), "2024-03-01T00:00:00+09:00"
    expected = adsegment.compare_caps(log, split, None, 1, 0.4, per="day", tz="Asia/Tokyo")
    assert_csv_equals(tmp_path / "comparison.csv", expected)


def test_cap_writes_the_method_that_earned_most_unless_one_is_given(run_command, tmp_path, capsys):
    assert run_command(CAP_COMMAND, "--features=") == 0
    comparison = pd.read_csv(tmp_path / "comparison.csv")
    assert comparison.method[comparison.profit.idxmax()] == "campaign"
    assert adsegment.load_model(tmp_path / "policy.adseg").method == "campaign"
    advice = 'Use the caps of the method "campaign", which earned most when held out'
    assert f"{advice}." in capsys.readouterr().out

    assert run_command(CAP_COMMAND, "--features=", "--method=mean") == 0
    assert adsegment.load_model(tmp_path / "policy.adseg").method == "mean"
    assert f'{advice}, and not these of "mean".' in capsys.readouterr().out


def test_cap_separates_the_gain_of_fixed_caps(run_command, tmp_path, capsys):
    assert run_command(CAP_COMMAND, "--other-caps=day=1", "--methods=campaign") == 0
    gains = pd.read_csv(tmp_path / "comparison.csv").set_index("method").gain
    output = capsys.readouterr().out
    assert f"on by {gains['none']:+.2f} " in output.split("The fixed caps alone")[1].split("\n")[0]
    assert f"from then on by {gains['profit'] - gains['none']:+.2f} " in output
    assert "Keep every cap that was in force" in (tmp_path / "report.html").read_text("utf-8")


def test_cap_states_the_gain_of_the_listed_caps(run_command, tmp_path, capsys):
    assert run_command(CAP_COMMAND) == 0
    gains = pd.read_csv(tmp_path / "comparison.csv").set_index("method").gain
    expected = f"gained {gains['campaign']:+.2f} alone, against {gains['profit']:+.2f} with all"
    assert expected in capsys.readouterr().out


def test_cap_withholds_advice_when_most_clicks_are_unmatched(run_command, tmp_path, capsys):
    frame = pd.read_csv("impressions.csv").rename_axis("event")
    frame.drop(columns=["clicked", "viewed"]).to_csv(tmp_path / "shown.csv")
    events = [*frame.index[frame.clicked][:20], *range(-80, 0)]
    pd.DataFrame({"event": events}).to_csv(tmp_path / "clicks.csv", index=False)
    files = tmp_path / "shown.csv", "--clicks", tmp_path / "clicks.csv"
    assert run_command("cap --cpm=1 --click-value=0.4", *files) == 0
    [headline] = [line for line in capsys.readouterr().out.splitlines() if "recommend" in line]
    assert headline.startswith("No recommendation: the evidence is thin")
    assert headline.endswith("80 of 100 clicks match no impression.")


def test_cap_passes_window_options(run_command, tmp_path):
    options = {"per": "36 hours", "window": "rolling", "week_start": "sunday", "min_gap": "1 hour"}
    options["campaign_start"] = "2023-12-20"
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert run_command(CAP_COMMAND, *flags, "--other-caps=week=9,lifetime=30") == 0
    log = adsegment.as_impression_log("impressions.csv")
    expected = adsegment.frequency_curve(
        log, 1, 0.4, other_caps={"week": 9, "lifetime": 30}, **options
    )
    assert_csv_equals(tmp_path / "curve.csv", expected)


def test_cap_accepts_segments_option(run_command, tmp_path, caplog):
    segments = pd.DataFrame({"user": range(1, 4001), "segment": [1, 2] * 2000})
    segments.rename(columns={"segment": "group"}).to_csv(tmp_path / "groups.csv", index=False)
    options = "--segments", tmp_path / "groups.csv", "--columns=segment=group,user=user"
    assert run_command(CAP_COMMAND, "--method=profit", *options) == 0
    assert caplog.text.count("who add nothing") == 1
    assert run_command("assign", tmp_path / "policy.adseg", "impressions.csv", *options) == 0
    log = adsegment.as_impression_log("impressions.csv")
    policy = adsegment.fit_caps(log, None, 1, 0.4, segments=segments)
    assert_csv_equals(tmp_path / "caps.csv", policy.rules)
    assert_csv_equals(
        tmp_path / "user_caps.csv", adsegment.predict_caps(policy, log, segments=segments)
    )


def test_policy_with_learner_removes_stale_policy_file(run_command, tmp_path):
    (tmp_path / "policy.adseg").write_text("from an earlier run")
    assert run_command(CAP_COMMAND, "--method=regression", "--regressor=linear", "--folds=2") == 0
    assert pd.read_csv(tmp_path / "comparison.csv").method.iloc[-1] == "regression"
    assert not (tmp_path / "policy.adseg").exists()


def test_ids_are_formula_escaped_in_csv_and_unchanged_in_parquet(run_command, tmp_path, model):
    users = ["-5", "\t1", "+1", "-2+3", "007", "=1+1", "@SUM(A1)", 'a,"é"']
    adsegment.save_model(model, tmp_path / "model")
    pd.DataFrame({"user": users, "token": 1}).to_parquet(tmp_path / "new.parquet")
    arguments = "assign", tmp_path / "model", tmp_path / "new.parquet"
    assert run_command(*arguments) == run_command(*arguments, "--format=parquet") == 0
    with open(tmp_path / "user_segments.csv", encoding="utf-8", newline="") as file:
        assert file.read(1) == "\ufeff"
        written_ids = [row["user"] for row in csv.DictReader(file)]
    assert written_ids == ["-5", "'\t1", "'+1", "'-2+3", "007", "'=1+1", "'@SUM(A1)", 'a,"é"']
    assert pd.read_parquet(tmp_path / "user_segments.parquet").user.tolist() == users


def test_output_does_not_overwrite_input(run_command, tmp_path, log, capsys):
    log.events.to_csv(tmp_path / "ads.csv", index=False)
    assert run_command("segment", tmp_path / "ads.csv", "behaviour.csv", "--k=2") == 1
    assert "is an input" in capsys.readouterr().err
    assert len(pd.read_csv(tmp_path / "ads.csv")) == len(log.events)


@pytest.mark.parametrize(
    ("command_line", "message"),
    [
        ("segment absent.csv behaviour.csv", 'there is no file at "absent.csv"'),
        ("segment behaviour.csv events.csv", 'events has no column "ad"'),
        (f"{SEGMENT_COMMAND} --k 1", "`k` must be a whole number from 2"),
        ("segment --kdd2012 .", "there is no training.txt"),
        ("cap impressions.csv", "cpm"),
        (f"{CAP_COMMAND} --split 2030-01-01", "is outside the log"),
        (f"{CAP_COMMAND} --tz Paris", "must name a time zone"),
        ("assign events.csv behaviour.csv", "is not an adsegment file"),
    ],
)
def test_invalid_input_exits_with_status_1(run_command, capsys, command_line, message):
    assert run_command(command_line) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "command_line",
    [
        "segment",
        f"{SEGMENT_COMMAND} --kdd2012 .",
        f"{SEGMENT_COMMAND} --k ten",
        f"{SEGMENT_COMMAND} --columns uid",
        "segment --kdd2012 . --split 5",
    ],
)
def test_usage_error_exits_with_status_2(run_command, command_line):
    with pytest.raises(SystemExit, match="2"):
        run_command(command_line)


@pytest.mark.parametrize("command", ["segment", "cap", "assign"])
def test_help_includes_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"\n  adsegment {command} " in capsys.readouterr().out
