import adsegment


def test_plan_and_saved_plan_scores_are_identical(r_runner):
    log = adsegment.example_search_log()
    plan = adsegment.plan_targeting(
        adsegment.as_audience(log.events, log.behaviour), 8, 0.3, 2, iterations=20
    )
    adsegment.save_model(plan, r_runner.directory / "python.adseg")
    output = r_runner.run_script("""
        log <- example_search_log()
        audience <- as_audience(log$events[rev(seq_len(nrow(log$events))), ], log$behaviour)
        plan <- plan_targeting(audience, 8, 0.3, 2, iterations = 20, threads = 1)
        for (name in c("segments", "gains", "ads")) write_table(plan[[name]], name)
        scores <- score_users(load_model("python.adseg"), log$behaviour, plan$ads$ad[1:2])
        write_table(scores, "scores")
        print(plan)""")
    assert output == f"{plan}\n"
    for name in ("segments", "gains", "ads"):
        r_runner.assert_csv_equals(name, getattr(plan, name))
    r_runner.assert_csv_equals(
        "scores", adsegment.score_users(plan, log.behaviour, plan.ads.ad[:2])
    )


def test_caps_by_segment_are_identical(r_runner):
    log = adsegment.as_impression_log(adsegment.simulate_display_log(3000).impressions)
    segments = {"user": range(1, 3001), "segment": list("abc") * 1000}
    policy = adsegment.fit_caps(log, None, 0.5, 0.4, segments=segments)
    r_runner.run_script(
        """
        log <- as_impression_log(simulate_display_log(3000)$impressions)
        policy <- fit_caps(log, NULL, 0.5, 0.4, segments = read_table("segments"))
        write_table(predict_caps(policy, log, read_table("segments")), "caps")""",
        segments=segments,
    )
    r_runner.assert_csv_equals("caps", adsegment.predict_caps(policy, log, segments=segments))
