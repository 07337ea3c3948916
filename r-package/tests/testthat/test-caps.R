simulated_log <- simulate_display_log(5000)
display_log <- as_impression_log(
  simulated_log$impressions, simulated_log$history,
  features = "ad_format"
)

test_that("frequency_curve matches reference counts", {
  rows <- simulated_log$impressions[order(simulated_log$impressions$time), ]
  view_count <- ave(as.integer(rows$viewed), rows$user, rows$campaign, FUN = cumsum)
  min_serving_cap <- view_count - rows$viewed + 1
  curve <- frequency_curve(display_log, cpm = 1, click_value = 0.4)
  expect_equal(curve$cap, c(seq_len(max(min_serving_cap)), Inf))
  profit <- cumsum(rowsum(rows$clicked * 0.4 - 0.001, min_serving_cap))
  expect_equal(head(curve$profit, -1), profit)
  expect_equal(replay_cap(display_log, 3, 1, 0.4)$profit, profit[[3]])
})

test_that("daily periods follow tz across a daylight saving transition", {
  # In Europe/Paris, 27 October 2013 lasts 25 hours and starts at 22:00 UTC on 26 October.
  hours <- c(21.5, 22.5, 23.5, 46.5, 47.5)
  impressions <- data.frame(
    user = 1, campaign = 1, clicked = FALSE,
    time = as.POSIXct("2013-10-26", tz = "UTC") + 3600 * hours
  )
  replay_daily_cap <- function(...) {
    replay_cap(as_impression_log(impressions), 1, 1, 1, per = "day", ...)
  }
  expect_equal(replay_daily_cap()$impressions, 2)
  expect_equal(replay_daily_cap(tz = "Europe/Paris")$impressions, 3)
  expect_error(
    replay_daily_cap(tz = "Mars/Base"), "must name a time zone",
    class = "adsegment_error"
  )
})

test_that("prices accept a named vector or a data frame", {
  from_vector <- replay_cap(display_log, 2, setNames(1:8, 1:8), 0.4, by = "campaign")
  price_table <- data.frame(campaign = 8:1, cpm = 8:1)
  from_table <- replay_cap(display_log, 2, price_table, 0.4, by = "campaign")
  expect_equal(from_vector$cost, from_vector$impressions * from_vector$campaign / 1000)
  expect_identical(from_vector, from_table)
})

test_that("id and feature types are preserved", {
  impressions <- data.frame(
    user = c("007", "7"), campaign = factor(c("b", "a")), time = Sys.Date(), clicked = 1:0,
    slot = c(2, 3)
  )
  examples <- cap_examples(as_impression_log(impressions))
  expect_identical(examples$user, c("7", "007"))
  expect_identical(examples$campaign, factor(c("a", "b")))
  expect_identical(examples$slot, c(3, 2))
  expect_identical(examples$clicked, c(FALSE, TRUE))
})

test_that("join_events joins separate event tables", {
  log <- join_events(
    requests = data.frame(event = c("a", "b", "c"), user = 1, ad = 5),
    impressions = data.frame(event = c("a", "b", "b"), time = 1:3),
    clicks = data.frame(event = "b"),
    ads = data.frame(ad = 5, campaign = "shoes")
  )
  expect_equal(cap_examples(log)$views, 2)
  expect_setequal(log$removed$rule, c("request_without_impression", "duplicate_impression"))
})

test_that("a policy prints its rules and round-trips through a file", {
  policy <- fit_caps(display_log, cpm = 1, click_value = 0.4, per = "week")
  expect_output(print(policy), "campaign 8: [0-9]+ per week")
  expect_setequal(policy$campaigns$campaign, 1:8)
  path <- withr::local_tempfile()
  save_model(policy, path)
  expect_identical(predict_caps(load_model(path), display_log), predict_caps(policy, display_log))
  expect_identical(
    replay_cap(display_log, policy, 1, 0.4),
    replay_cap(display_log, policy$rules, 1, 0.4, per = "week")
  )
})

test_that("the profit method outperforms the baselines after the split", {
  comparison <- compare_caps(display_log, as.Date("2024-02-15"), cpm = 1, click_value = 0.4)
  expect_identical(comparison$method, c("none", "mean", "static", "campaign", "profit"))
  expect_equal(which.max(comparison$profit), 5)
  expect_gt(comparison$lower[[5]], 0)
})

test_that("invalid input errors report the argument or row", {
  expect_error(replay_cap(display_log, -1, 1, 1), "`cap`: -1 is not a cap", fixed = TRUE)
  expect_error(replay_cap(display_log), "`cap` is missing")
  expect_error(fit_caps(display_log, "clicked", 1, 1), "is an outcome")
  expect_error(compare_caps(display_log, "2030-01-01"), "is outside the log")
  impressions <- data.frame(user = 1, campaign = 1, time = c("2024-01-01", "soon"), clicked = NA)
  expect_error(as_impression_log(impressions), 'column "time", row 2')
})
