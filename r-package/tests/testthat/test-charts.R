skip_if_not_installed("ggplot2")

search_log <- simulate_search_log(600, interests = 4)
audience <- as_audience(search_log$events, search_log$behaviour)
study <- cross_validate(audience, c(2, 4), folds = 2, iterations = 10)
impression_log <- as_impression_log(simulate_display_log(2000)$impressions)

test_that("every chart renders all marks without warnings", {
  withr::local_pdf(NULL)
  charts <- c(
    lapply(c("gains", "lift", "metrics", "ads", "entropy"), as_chart, x = study),
    lapply(
      list(
        fit_lda(audience, 4), impression_log,
        frequency_curve(impression_log, 1, 0.4, by = "clicked_before"),
        plan_targeting(audience, 4, folds = 2, iterations = 10),
        compare_caps(impression_log, "2024-03-01", cpm = 1, click_value = 0.4)
      ),
      as_chart
    )
  )
  for (chart in charts) {
    expect_no_warning(figure <- plot(chart))
    built <- ggplot2::ggplot_build(figure)
    expect_identical(sum(vapply(built$data, nrow, 1L)), nrow(chart$marks))
    expect_identical(nrow(built$layout$layout), nrow(chart$panels))
  }
})

test_that("autoplot layer data matches study gains", {
  ribbon <- ggplot2::layer_data(ggplot2::autoplot(study, k = 2))
  gains <- study$gains[study$gains$k == 2, ]
  expect_equal(ribbon$x, gains$reach)
  expect_equal(ribbon$ymin, gains$lower)
  expect_equal(ribbon$ymax, gains$upper)
})

test_that("autoplot dispatches on row-filtered tables", {
  curve <- frequency_curve(impression_log, 1, 0.4)
  line <- ggplot2::layer_data(ggplot2::autoplot(curve[curve$cap <= 5, ]), 2)
  expect_equal(line$y, curve$profit[1:5])
  expect_identical(
    ggplot2::autoplot(cap_examples(impression_log))$data, ggplot2::autoplot(impression_log)$data
  )
})

test_that("token labels are specific to each panel", {
  model <- fit_lda(audience, 4)
  panels <- ggplot2::ggplot_build(ggplot2::autoplot(model, n = 3))$layout$panel_params
  y <- panels[[2]]$y
  top_tokens <- segment_tokens(model, 3)
  expect_identical(
    y$get_labels()[!is.na(y$get_breaks())], format_ids(top_tokens$token[top_tokens$segment == 2])
  )
})

test_that("invalid plot arguments raise the core's error", {
  expect_error(plot(audience), "`x` must be a study", class = "adsegment_error")
  expect_error(plot(study, type = "tokens"), '`type` must be "gains"', class = "adsegment_error")
})
