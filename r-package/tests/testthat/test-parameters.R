list_parameters <- function() adsegment:::call_core("list_parameters")
get_version <- function() adsegment:::call_core("get_version")

format_default <- function(value) {
  if (is.logical(value)) tolower(value) else format(value, scientific = FALSE)
}

test_that("formals match the parameters that the core declares", {
  parameters <- list_parameters()
  for (declared in split(parameters, parameters[["function"]])) {
    defaults <- formals(getExportedValue("adsegment", declared[["function"]][[1]]))
    expect_setequal(setdiff(names(defaults), c("threads", "progress")), declared$parameter)
    defaults <- defaults[declared$parameter]
    is_required <- vapply(defaults, is.symbol, TRUE)
    expect_true(all(declared$required[is_required] == 1))
    is_visible <- !is_required & !vapply(defaults, is.null, TRUE)
    expect_equal(
      vapply(defaults[is_visible], format_default, "", USE.NAMES = FALSE),
      declared$default[is_visible]
    )
  }
})

test_that("the core has the package's version", {
  expect_equal(get_version(), format(utils::packageVersion("adsegment")))
})

test_that("an explicit default conflicts with a policy, and an omitted argument does not", {
  log <- as_impression_log(simulate_display_log(200)$impressions)
  policy <- fit_caps(log, method = "mean", count = "impressions")
  expected <- replay_cap(log, policy$default_cap, 1, 1, count = "impressions")
  expect_equal(replay_cap(log, policy, 1, 1), expected)
  message <- '`count` is "views", but the policy was fitted with `count` = "impressions".'
  expect_error(replay_cap(log, policy, 1, 1, count = "views"), message, fixed = TRUE)

  forward_missing <- function(count) replay_cap(log, policy, 1, 1, count = count)
  expect_equal(forward_missing(), expected)
  forward_default <- function(count = "views") replay_cap(log, policy, 1, 1, count = count)
  expect_error(forward_default(), message, fixed = TRUE)
})
