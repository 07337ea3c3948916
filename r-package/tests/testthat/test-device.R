test_that("cuda runs, or reports the missing device", {
  get_error_message <- function(call) {
    tryCatch(
      {
        force(call)
        "succeeded"
      },
      error = conditionMessage
    )
  }
  messages <- c(
    get_error_message(fit_lda(search_audience, 3, device = "cuda")),
    get_error_message(update_lda(search_model, search_audience, device = "cuda")),
    get_error_message(assign_segments(search_model, search_audience, device = "cuda")),
    get_error_message(memberships(search_model, search_audience, device = "cuda")),
    get_error_message(cross_validate(search_audience, 3, device = "cuda")),
    get_error_message(plan_targeting(search_audience, 3, device = "cuda"))
  )
  expect_length(unique(messages), 1)
  expect_match(messages[1], "^succeeded$|`device` is \"cuda\", but .*no CUDA (device|support)")
})

test_that("an invalid device is rejected", {
  expect_error(assign_segments(search_model, search_audience, device = "gpu"), "`device` must be")
  expect_error(fit_lda(search_audience, 3, "online", device = "cuda"), "trains only with")
})
