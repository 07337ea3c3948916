"""Partitioned results equal in-memory results for any partition count, even with empty ones."""

import numpy as np
import pandas as pd
import pytest
from partition_cases import (
    PRICES,
    assert_results_equal,
    make_display_tables,
    make_event_tables,
    make_search_tables,
    run_cap_job,
    run_external_segments_job,
    run_join_job,
    run_segment_job,
)

import adsegment


@pytest.mark.parametrize(("user_count", "partition_count"), [(3000, 1), (3000, 7), (60, 90)])
@pytest.mark.parametrize(
    ("run_job", "make_tables"),
    [
        (run_cap_job, make_display_tables),
        (run_join_job, make_event_tables),
        (run_segment_job, make_search_tables),
        (run_external_segments_job, make_search_tables),
    ],
)
def test_partitioned_job_matches_in_memory_job(
    write_tables, run_job, make_tables, user_count, partition_count
):
    paths, partitioned_files = write_tables(make_tables(user_count), partitions=partition_count)
    assert_results_equal(run_job(adsegment, partitioned_files), run_job(adsegment, paths))


def test_partitioned_csv_files_with_mixed_id_types_match_in_memory(write_tables):
    tables = make_search_tables(500)
    text_id_row = tables["behaviour"].head(1).assign(user="guest")
    tables["behaviour"] = pd.concat([tables["behaviour"], text_id_row])
    paths, partitioned_files = write_tables(tables, "csv", partitions=5)
    assert_results_equal(
        run_segment_job(adsegment, partitioned_files), run_segment_job(adsegment, paths)
    )


def test_partitioned_table_combines_with_data_frames(write_tables):
    tables = make_display_tables(500)
    _, partitioned_files = write_tables({"impressions": tables["impressions"]}, partitions=3)
    assert_results_equal(
        run_cap_job(adsegment, tables | partitioned_files), run_cap_job(adsegment, tables)
    )


def test_partitioned_click_join_by_time_matches_in_memory(write_tables):
    impressions = make_display_tables(500)["impressions"]
    clicks = impressions.loc[impressions.clicked == 1, ["user", "campaign", "time"]]
    tables = {"impressions": impressions[["user", "campaign", "time"]], "clicks": clicks}
    paths, partitioned_files = write_tables(tables, partitions=4)
    assert str(adsegment.join_events(**partitioned_files)) == str(adsegment.join_events(**paths))


@pytest.mark.parametrize("rules", ["kdd2012", "kdd2012_code"])
@pytest.mark.parametrize("lag", [0, 3e6])
def test_partitioned_default_split_and_global_cleaning_rules_match_in_memory(
    write_tables, rules, lag
):
    tables = make_search_tables(6000)
    rng = np.random.default_rng(1)
    for name, start in ("events", lag), ("behaviour", 0):
        tables[name]["time"] = start + 4e6 * rng.random(len(tables[name]))
    actual, expected = (
        adsegment.clean_audience(
            adsegment.as_audience(paths["events"], paths["behaviour"]), rules, min_clickers=90
        )
        for paths in reversed(write_tables(tables, partitions=6))
    )
    assert str(actual) == str(expected)
    assert actual.removed.set_index("rule").ads["rare_ad"] > 0
    times = np.sort(tables["events"].query("user > 0").time)
    assert f"before {times[0 if lag else len(times) // 2]:.15g}," in str(actual)


def test_partitioned_learners_segments_and_cap_tables_match_in_memory(write_tables):
    def run_job(tables):
        log = adsegment.as_impression_log(tables["impressions"], tables["history"])
        common_options = {"segments": tables["segments"], **PRICES}
        policy = adsegment.fit_caps(
            log,
            ["clicked_before", "true_ctr"],
            method="two_stage",
            regressor="linear",
            regressor_features=2,
            folds=2,
            max_examples=100,
            segments=tables["segments"],
        )
        return {
            "rules": policy.rules,
            "validation": policy.validation,
            "policy": adsegment.replay_cap(log, policy, by="segment", **common_options),
            "table": adsegment.replay_cap(log, tables["caps"], **common_options),
            "examples": adsegment.cap_examples(log),
        }

    users = np.arange(1, 2500)
    user_tables = {
        "segments": pd.DataFrame({"user": users, "segment": users % 4}),
        "caps": pd.DataFrame({"user": users, "cap": users % 3}),
    }
    paths, partitioned_files = write_tables(make_display_tables(3000) | user_tables, partitions=5)
    assert_results_equal(run_job(partitioned_files), run_job(paths))


def test_partitioned_study_tables_and_scores_match_in_memory(write_tables):
    def run_job(tables):
        audience = adsegment.as_audience(tables["events"], tables["behaviour"])
        study = adsegment.cross_validate(audience, 4, folds=2, iterations=5)
        external_study = adsegment.evaluate_segments(tables["events"], tables["segments"])
        plan = adsegment.plan_targeting(audience, 4, folds=2, iterations=5)
        segments = adsegment.assign_segments(plan, tables["behaviour"])
        return {
            "held_out": adsegment.study_ads(study, fold=2),
            "in_sample": adsegment.study_ads(external_study, estimate="in_sample"),
            "users": adsegment.study_users(external_study),
            "plan": plan.segments,
            "scores": adsegment.score_users(plan, tables["behaviour"]),
            "perplexity": f"{adsegment.perplexity(plan, audience):.9g}",
            "reevaluated": adsegment.evaluate_segments(tables["events"], segments).gains,
        }

    paths, partitioned_files = write_tables(make_search_tables(1500), partitions=5)
    assert_results_equal(run_job(partitioned_files), run_job(paths))
