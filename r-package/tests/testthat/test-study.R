test_that("a study prints held-out lift first and its tables are tibbles", {
  study <- cross_validate(search_audience, k = c(2, 6), iterations = 20)
  expect_output(print(study), "^Held-out lift at 20% reach, with 6 segments: \\+")
  expect_s3_class(study$summary, "tbl_df")
  expect_named(study$gains, c("k", "reach", "reach_observed", "lift", "lower", "upper", "recall"))
  expect_identical(study_users(study)$user, search_log$truth$user)
})

test_that("the selected segment has the ad's highest CTR", {
  log <- example_search_log()
  study <- evaluate_segments(log$events, log$truth, columns = c(segment = "interest"))
  rows <- merge(log$events, log$truth)
  rates <- xtabs(clicks ~ ad + interest, rows) / xtabs(impressions ~ ad + interest, rows)
  ads <- study_ads(study, constraint = "none", estimate = "in_sample")
  expect_equal(ads$precision, unname(apply(rates, 1, max)[ads$ad]))
  expect_identical(ads$segment, sub("-.*", "", ads$ad))
})

test_that("all Rd examples run without error", {
  for (page in tools::Rd_db("adsegment")) {
    script <- tempfile()
    tools::Rd2ex(page, script)
    if (file.exists(script)) {
      expect_error(capture.output(suppressMessages(source(script, local = new.env()))), NA)
    }
  }
})
