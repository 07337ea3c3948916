import adsegment


def test_chart_marks_are_identical(r_runner):
    log = adsegment.simulate_search_log(600, interests=4)
    study = adsegment.cross_validate(adsegment.as_audience(log.events, log.behaviour), [2, 4], 2)
    r_runner.run_script("""
        log <- simulate_search_log(600, interests = 4)
        study <- cross_validate(as_audience(log$events, log$behaviour), c(2, 4), 2)
        for (type in c("gains", "metrics", "ads")) {
          write_table(as_chart(study, type)$marks, type)
        }""")
    for kind in ("gains", "metrics", "ads"):
        r_runner.assert_csv_equals(kind, adsegment.as_chart(study, kind).marks)
