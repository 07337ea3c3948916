methods <- c("gibbs", "online", "variational")

expect_valid_model <- function(model, rows) {
  topics <- topic_matrix(model)
  testthat::expect_true(all(topics > 0))
  testthat::expect_equal(unname(rowSums(topics)), rep(1, model$k))
  shares <- memberships(model, rows, n = model$k)
  testthat::expect_lt(max(abs(tapply(shares$weight, shares$user, sum) - 1)), 1e-3)
  testthat::expect_true(is.finite(perplexity(model, rows)))
}

test_that("small priors, large counts and 800 topics give valid distributions", {
  rows <- search_log$behaviour[search_log$behaviour$user <= 30, ]
  rows$count[c(1, 100)] <- 10000
  for (method in methods) {
    expect_valid_model(fit_lda(rows, 20, method, 4, "count", alpha = 1e-9, eta = 1e-9), rows)
    expect_valid_model(fit_lda(rows, 800, method, 4), rows)
  }
})

test_that("empty and single-token users keep their rows", {
  counts <- cbind(tent = 1:60 %% 2, boots = 1:60 %% 2, pasta = 0:59 %% 2, sauce = 0:59 %% 2)
  rownames(counts) <- sprintf("u%02d", 1:60)
  counts[c(1, 20, 60), ] <- 0
  counts[21:22, c("boots", "sauce")] <- 0
  counts <- Matrix::Matrix(counts, sparse = TRUE)
  for (method in methods) {
    actual <- assign_segments(fit_lda(counts, 2, method, alpha = 0.1), counts)
    expect_identical(actual$user, rownames(counts))
    expect_setequal(actual$segment[3:4], 1:2)
    expect_identical(actual$segment, replace(rep(actual$segment[3:4], 30), c(1, 20, 60), 0L))
  }
})

test_that("totals above 32 bits do not overflow", {
  rows <- data.frame(user = rep(1:3, each = 2), token = 1:2, count = c(1500000000L, 500000000L))
  for (method in methods) {
    model <- fit_lda(rows, 2, method, 8, "count")
    expect_equal(weighted.mean(topic_matrix(model)[, 1], model$totals), 0.75, tolerance = 1e-3)
  }
  events <- data.frame(user = 1:40, ad = 1, impressions = 2000000000L, clicks = 400000000L)
  ads <- study_ads(evaluate_segments(events, data.frame(user = 1:40, segment = 1:2), folds = 2))
  expect_identical(c(ads$impressions, ads$clicks), c(8e10, 1.6e10))
})

test_that("adjacent ids above 2^53 remain distinct and match their strings", {
  ids <- bit64::as.integer64("9007199254740992") + 0:39
  events <- data.frame(user = ids, ad = 1, clicks = 1)
  uint64_strings <- paste0("184467440737095515", 10:49)
  audience <- as_audience(events, data.frame(user = as.character(ids), token = uint64_strings))
  model <- fit_lda(audience, 2, min_users = 1)
  expect_identical(assign_segments(model, audience)$user, ids)
  expect_identical(colnames(topic_matrix(model)), uint64_strings)
  expect_error(fit_lda(data.frame(user = 2^53, token = 1), 2), "too large for a floating-point")
})

test_that("integer-backed POSIXct features are accepted", {
  impressions <- data.frame(
    user = 1:2, campaign = 1, time = 1, clicked = 0, joined = .POSIXct(1:2)
  )
  expect_true("joined" %in% as_impression_log(impressions)$features)
})

test_that("errors report the first invalid row with multiple threads", {
  rows <- data.frame(user = 1:500000, token = 1L, count = rep(c(1, -1), c(300000, 200000)))
  expect_error(fit_lda(rows, 2, threads = 2), "row 300001: -1 is", class = "adsegment_error")
})

test_that("an oversized job error reports the required memory", {
  withr::local_envvar(ADSEGMENT_MEMORY_GB = "0.02")
  model <- fit_lda(data.frame(user = 1:5000, token = 1:20000), 500, iterations = 1)
  expect_error(topic_matrix(model), "would need about 160 MB", class = "adsegment_error")
})

test_that("a truncated or corrupt file is rejected", {
  path <- withr::local_tempfile()
  save_model(search_model, path)
  original <- readBin(path, "raw", file.size(path))
  for (corrupted in list(head(original, -8), replace(original, 500, !original[500]))) {
    writeBin(corrupted, path)
    expect_error(load_model(path), "truncated or modified", class = "adsegment_error")
  }
})
