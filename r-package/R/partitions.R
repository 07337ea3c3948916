#' Compute one partition of a result
#'
#' For a log with a `memory_limit`, functions with per-user results return a partitioned table
#' instead of a tibble. All rows of a user are in one of its `n_partitions`. It is accepted wherever
#' a table is.
#'
#' @param table A partitioned table: a per-user result for a log with a `memory_limit`.
#' @param partition Partition index, from 1 to `table$n_partitions`.
#' @inheritParams fit_lda
#' @return A tibble.
#' @examplesIf requireNamespace("duckdb", quietly = TRUE)
#' path <- tempfile(fileext = ".csv")
#' write.csv(simulate_display_log(100)$impressions, path, row.names = FALSE)
#' log <- as_impression_log(log_file(path, partitions = 2))
#' caps <- predict_caps(fit_caps(log, method = "mean"), log)
#' for (partition in seq_len(caps$n_partitions)) print(read_partition(caps, partition))
#' @export
read_partition <- function(table, partition, threads = NULL) {
  call_core("read_partition")
}
