test_that("segments recover the simulated interests", {
  segments <- assign_segments(search_model, search_log$behaviour)$segment
  confusion <- table(segments, search_log$truth$interest)
  expect_setequal(apply(confusion, 1, which.max), 1:6)
  expect_gt(sum(apply(confusion, 1, max)) / sum(confusion), 0.75)
})

test_that("a model round-trips through save_model and saveRDS", {
  path <- tempfile()
  expect_invisible(save_model(search_model, path))
  expect_identical(load_model(path), search_model)
  saveRDS(search_model, path)
  expected <- memberships(search_model, search_audience)
  expect_identical(memberships(readRDS(path), search_audience), expected)
})

test_that("unseen tokens are reported in a message", {
  rows <- rbind(search_log$behaviour, data.frame(user = 1, token = 9999, count = 1))
  expect_message(perplexity(search_model, rows), "has not seen 1 of")
})
