plan <- plan_targeting(search_audience, k = 6, iterations = 20)

test_that("a plan prints both lifts and its segment gains equal a study's", {
  expect_output(print(plan), "buying by score: \\+.*buying segments: \\+")
  study <- cross_validate(search_audience, k = 6, iterations = 20)
  expect_identical(plan$gains[plan$gains$method == "segments", -1], study$gains)
})

test_that("scores are highest for ads that match the user's interest", {
  scores <- merge(score_users(plan, search_log$behaviour, ads = 1), search_log$truth)
  means <- tapply(scores$score, scores$interest, mean)
  expect_identical(
    names(which.max(means)), as.character(search_log$ads$interest[search_log$ads$ad == 1])
  )
})

test_that("assign_segments accepts a plan in place of its model", {
  model <- fit_lda(search_audience, k = 6, iterations = 20)
  users <- assign_segments(plan, search_audience)
  expect_identical(users[names(users) != "tier"], assign_segments(model, search_audience))
})
