# Kind "quick" clicks at view 2, "slow" at view 6, and 10% of "idle" at view 4.
impression_log <- local({
  rows <- expand.grid(view_number = 1:8, user = 1:600, campaign = 1)
  rows$kind <- c("quick", "slow", "idle", "idle")[rows$user %% 4 + 1]
  click_view <- c(quick = 2, slow = 6, idle = 4)[rows$kind]
  rows$clicked <- rows$view_number == click_view &
    (rows$kind != "idle" | rows$user %/% 4 %% 10 == 0)
  rows$time <- rows$user + rows$view_number
  as_impression_log(rows, features = "kind")
})

get_validation_score <- function(policy, metric) {
  policy$validation$value[policy$validation$metric == metric]
}
mean_learner <- list(fit = function(x, y) mean(y), predict = function(model, x) rep(model, nrow(x)))
learners <- adsegment:::get_builtin_learners()

for (name in names(learners$regressor)) {
  test_that(paste("the regressor", name, "recovers the true click view"), {
    skip_if_not_installed(learners$regressor[[name]]$package)
    policy <- fit_caps(impression_log, "kind", method = "regression", regressor = name, folds = 3)
    expect_identical(policy$rules$kind, c("idle", "quick", "slow"))
    expect_equal(policy$rules$cap, c(4, 2, 6))
    expect_lt(get_validation_score(policy, "relative_rmse"), 0.3)
  })
}

for (name in names(learners$classifier)) {
  test_that(paste("the classifier", name, "identifies idle users"), {
    skip_if_not_installed(learners$classifier[[name]]$package)
    policy <- fit_caps(
      impression_log, "kind",
      method = "two_stage", classifier = name, regressor = "linear", folds = 3
    )
    expect_equal(policy$rules$cap, c(1, 2, 6))
    expect_equal(get_validation_score(policy, "sensitivity"), 300 / 330, tolerance = 0.03)
    expect_equal(get_validation_score(policy, "specificity"), 1)
  })
}

test_that("a custom learner is accepted and its policy requires saveRDS", {
  policy <- fit_caps(impression_log, "kind", method = "regression", regressor = mean_learner)
  expect_equal(get_validation_score(policy, "relative_rmse"), 1)
  path <- withr::local_tempfile()
  expect_error(save_model(policy, path), "saveRDS in R")
  saveRDS(policy, path)
  expect_equal(unique(predict_caps(readRDS(path), impression_log)$cap), 4)
})

test_that("method specifications override learners", {
  methods <- list(
    "mean",
    blind = list(method = "regression", regressor = mean_learner),
    line = list(method = "regression", regressor = "linear"),
    best = "static"
  )
  comparison <- compare_caps(impression_log, 400, "kind", 10, 1, methods)
  expect_identical(comparison$method, c("mean", "blind", "line", "best"))
  expect_equal(comparison$profit[[2]], comparison$profit[[1]])
  expect_gt(comparison$profit[[3]], comparison$profit[[1]])
})

test_that("learners use seed and preserve the global RNG state", {
  random_learner <- list(fit = function(x, y) runif(1, 1, 1e6), predict = mean_learner$predict)
  fit_cap <- function(seed) {
    fit_caps(
      impression_log, "kind",
      method = "regression", regressor = random_learner, seed = seed
    )$rules$cap
  }
  expect_identical(withr::with_seed(5, c(fit_cap(1)[0], runif(1))), withr::with_seed(5, runif(1)))
  expect_identical(fit_cap(1), fit_cap(1))
  expect_false(identical(fit_cap(1), fit_cap(2)))
})

test_that("learner errors propagate to the caller", {
  failing_learner <- list(fit = function(x, y) stop("no convergence"), predict = identity)
  expect_error(
    fit_caps(impression_log, method = "regression", regressor = failing_learner), "no convergence"
  )
})
