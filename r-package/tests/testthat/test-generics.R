search_log <- example_search_log()
behaviour <- unique(search_log$behaviour[search_log$behaviour$user <= 300, ])
model <- fit_lda(behaviour, 4)

test_that("beta and gamma have tidytext's columns and sum to 1", {
  beta <- tidy(model)
  expect_named(beta, c("topic", "term", "beta"))
  expect_equal(beta$beta[beta$topic == 3 & beta$term == "tent"], topic_matrix(model)[3, "tent"])
  expect_equal(c(rowsum(beta$beta, beta$topic)), rep(1, 4))
  expect_equal(tidy(model, log = TRUE)$beta, log(beta$beta))

  gamma <- tidy(model, "gamma", data = behaviour)
  expect_named(gamma, c("document", "topic", "gamma"))
  expect_equal(range(rowsum(gamma$gamma, gamma$document)), c(1, 1), tolerance = 1e-5)
  expect_error(tidy(model, "gamma"), "`data` is missing")
})

test_that("augment assigns each term the topic that maximises gamma * beta", {
  model <- fit_lda(behaviour, 4, min_users = 1)
  terms <- augment(model, behaviour)
  expect_named(terms, c("document", "term", "count", ".topic"))
  gamma <- xtabs(gamma ~ document + topic, tidy(model, "gamma", data = behaviour))
  joint <- gamma[as.character(terms$document), ] * t(topic_matrix(model))[terms$term, ]
  expect_identical(terms$.topic, max.col(joint, "first"))

  expect_identical(augment(model, terms[1:3]), terms)
  expect_identical(augment(model, data.frame(document = 1, term = "xylophone"))$.topic, 0L)
})

test_that("predict, glance and summary support LDA models", {
  expect_identical(predict(model, behaviour), assign_segments(model, behaviour))
  expect_identical(glance(model)$terms, model$n_tokens)
  expect_output(print(summary(model)), segment_tokens(model)$token[1])
})

test_that("tidy, glance, augment and summary support studies", {
  study <- evaluate_segments(
    search_log$events, search_log$truth,
    columns = c(segment = "interest")
  )
  expect_identical(tidy(study), study$gains)
  expect_identical(tidy(study, "fits"), study$fits)
  expect_error(tidy(study, "best_k"), "gains")
  expect_match(format(study)[1], sprintf("+%.0f%%", 100 * glance(study)$lift), fixed = TRUE)
  expect_identical(augment(study), study_users(study))
  expect_identical(summary(study)$gains, glance(study))
})

test_that("predict, augment, tidy and glance support plans", {
  plan <- plan_targeting(search_audience, 4, folds = 2, iterations = 10)
  expect_identical(predict(plan, search_audience, ads = 1), score_users(plan, search_audience, 1))
  expect_identical(augment(plan, search_audience), assign_segments(plan, search_audience))
  expect_identical(tidy(plan), plan$segments)
  scores <- plan$gains[plan$gains$method == "scores", ]
  expect_identical(glance(plan)$scores_lift, scores$lift[scores$reach == 0.2])
})

test_that("predict, augment, tidy, glance and summary support policies", {
  log <- as_impression_log(simulate_display_log(500)$impressions)
  policy <- fit_caps(log, cpm = 1, click_value = 0.4)
  expect_identical(predict(policy, log), predict_caps(policy, log))
  expect_identical(augment(policy, log), predict_caps(policy, log))
  expect_identical(tidy(policy), policy$rules)
  expect_named(glance(policy), c("method", "default_cap"))
  expect_output(print(summary(policy)), "$rules", fixed = TRUE)
})

texts <- c(tapply(behaviour$text, behaviour$user, paste, collapse = " "))

test_that("tm matrices in either orientation give the same model as text", {
  skip_if_not_installed("tm")
  corpus <- tm::VCorpus(tm::DataframeSource(data.frame(doc_id = names(texts), text = texts)))
  for (make_matrix in c(tm::DocumentTermMatrix, tm::TermDocumentMatrix)) {
    counts <- make_matrix(corpus, list(wordLengths = c(1, Inf)))
    expect_identical(topic_matrix(fit_lda(counts, 4)), topic_matrix(model))
    expect_identical(predict(model, counts)$segment, predict(model, behaviour)$segment)
  }
})

test_that("quanteda matrices give the same model as text", {
  skip_if_not_installed("quanteda")
  counts <- quanteda::dfm(quanteda::tokens(texts))
  expect_identical(topic_matrix(fit_lda(counts, 4)), topic_matrix(model))
  token_count <- fit_lda(behaviour, 4, min_users = 1)$n_tokens
  expect_identical(as_audience(search_log$events, counts)$n_tokens, token_count)
})
