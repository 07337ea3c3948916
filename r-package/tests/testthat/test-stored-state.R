expect_invalid_state <- function(state, message) {
  path <- withr::local_tempfile()
  corrupted <- search_model # nolint: object_usage_linter.
  attr(corrupted, "state") <- state
  saveRDS(corrupted, path)
  testthat::expect_error(segment_tokens(readRDS(path)), message, class = "adsegment_error")
}

test_that("the error for a corrupted RDS file names the array", {
  state <- attr(search_model, "state")
  state[["topics.totals:f64"]] <- head(state[["topics.totals:f64"]], -8)
  expect_invalid_state(state, "Invalid lda_model: `topics.totals` has length 5, expected k = 6")
})

test_that("an array of the wrong type is rejected", {
  state <- attr(search_model, "state")
  for (value in list("text", 1.5, list(1), sum)) {
    state[["topics.alpha:f64"]] <- value
    expect_invalid_state(state, "Invalid lda_model: `topics.alpha:f64` is missing")
  }
})

test_that("a state that is missing or of the wrong type is rejected", {
  for (state in list(NULL, "text", list(), raw(2), unname(attr(search_model, "state")))) {
    expect_invalid_state(state, "Invalid object: `version:i64` is missing")
  }
})

test_that("a large state equals its copy and is validated after modification", {
  log <- as_impression_log(simulate_display_log(5000)$impressions)
  expect_type(attr(log, "snapshot"), "externalptr")
  expect_true(identical(unserialize(serialize(log, NULL)), log))
  expect_gt(nrow(cap_examples(log)), 0)
  key <- grep("pairs.items:i32", names(attr(log, "state")), fixed = TRUE)
  attr(log, "state")[[key]][4] <- as.raw(0x7f)
  expect_error(cap_examples(log), "Invalid impression_log", class = "adsegment_error")
})
