write_temporary_csv <- function(table, frame = parent.frame()) {
  path <- withr::local_tempfile(fileext = ".csv", .local_envir = frame)
  utils::write.csv(table, path, row.names = FALSE)
  path
}

test_that("partitioned caps equal in-memory caps", {
  skip_if_not_installed("duckdb")
  path <- write_temporary_csv(simulate_display_log(1000)$impressions)
  in_memory <- as_impression_log(path)
  partitioned <- as_impression_log(log_file(path, memory_limit = "1GB", partitions = 4))
  expect_identical(format(partitioned), format(in_memory))
  expect_equal(
    compare_caps(partitioned, "2024-03-01", cpm = 1, click_value = 0.4),
    compare_caps(in_memory, "2024-03-01", cpm = 1, click_value = 0.4)
  )
})

test_that("partitioned segments equal in-memory segments", {
  skip_if_not_installed("duckdb")
  log <- simulate_search_log(500)
  events <- write_temporary_csv(log$events)
  behaviour <- write_temporary_csv(log$behaviour)
  in_memory <- as_audience(events, behaviour)
  partitioned <- as_audience(log_file(events, partitions = 3), behaviour)
  expect_equal(
    cross_validate(partitioned, 4, iterations = 5)$gains,
    cross_validate(in_memory, 4, iterations = 5)$gains,
    tolerance = 1e-5
  )
  model <- fit_lda(partitioned, 4, iterations = 5)
  segments <- assign_segments(model, partitioned)
  rows <- do.call(rbind, lapply(1:3, read_partition, table = segments))
  expect_identical(rows[order(rows$user), ], assign_segments(model, in_memory))
})

test_that("temporary files are deleted with the last reference", {
  skip_if_not_installed("duckdb")
  count_temporary_directories <- function() {
    gc()
    length(dir(tempdir(), "^adsegment-"))
  }
  initial_count <- count_temporary_directories()
  path <- write_temporary_csv(simulate_display_log(100)$impressions)
  examples <- cap_examples(as_impression_log(log_file(path, partitions = 2)))
  expect_identical(count_temporary_directories(), initial_count + 1L)
  expect_gt(nrow(read_partition(examples, 2)), 0)
  rm(examples)
  expect_identical(count_temporary_directories(), initial_count)
})
