# Users who click more cost more, and each prefers one site.
make_timed_log <- function() {
  set.seed(1)
  row_count <- 20000
  user <- sample.int(1000, row_count, replace = TRUE)
  propensity <- stats::rgamma(1000, 3, 3)[user]
  data.frame(
    user = user, ad = sample.int(4, row_count, replace = TRUE),
    time = stats::runif(row_count, 0, 20), site = c("news", "mail", "maps")[user %% 3 + 1],
    cost = 0.01 * propensity^2, clicks = stats::rbinom(row_count, 1, pmin(0.1 * propensity, 1))
  )
}

test_that("one log gives a plan that lowers the cost per click", {
  log <- make_timed_log()
  attributes <- data.frame(user = 1:1000, region = factor(1:1000 %% 4), age = 1:1000 %% 60)
  audience <- as_audience(log, split = 10, token_columns = "site", attributes = attributes)
  plan <- plan_targeting(audience, 3, folds = 2, iterations = 10)
  gains <- plan$gains[plan$gains$reach == 0.2, ]
  expect_equal(plan$objective, "cpc")
  expect_equal(gains$method[[1]], plan$best_method)
  expect_setequal(gains$method, c("segments", "tiered_segments", "scores", "activity", "past_ctr"))
  expect_lt(gains$cpc_upper[[1]], -0.3)
  expect_equal(
    score_users(plan, events = log[log$time < 10, ], attributes = attributes),
    score_users(plan, audience)
  )
  expect_setequal(assign_segments(plan, audience)$tier, 1:4)
})

test_that("segments are renamed by position or by a named vector", {
  behaviour <- data.frame(user = 1:4, text = c("the tent", "a tent", "the puppy", "a puppy zyx"))
  model <- fit_lda(behaviour, 2, stop_words = "english")
  expect_setequal(colnames(topic_matrix(model)), c("tent", "puppy"))
  renamed <- rename_segments(rename_segments(model, c("A", "B")), c(B = "C"))
  users <- assign_segments(renamed, behaviour)
  expect_equal(users$name, c("A", "C")[users$segment])
  expect_error(rename_segments(model, "A"), "for 2 segments", class = "adsegment_error")
})
