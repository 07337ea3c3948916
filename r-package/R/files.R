#' Specify format options for input files
#'
#' A path is accepted wherever a table is, and is sufficient unless an error message requests one of
#' these options. Reading files requires the package duckdb.
#'
#' @param path CSV, TSV or Parquet files, directories, or glob patterns such as `"logs/*.csv.gz"`.
#' @param time_format The date format, such as `"%d/%m/%Y"`, optionally followed by a time in any
#'   common format. Or the unit of Unix time (`"s"`, `"ms"`, `"us"` or `"ns"`), or `"number"` for
#'   unitless values.
#' @param tz Time zone of timestamps without an offset, such as `"Europe/Paris"`. Defaults to UTC.
#' @param encoding Text encoding, such as `"windows-1252"` or `"utf-16"`. Defaults to UTF-8.
#' @param decimal Decimal separator, `"."` or `","`, for ambiguous numbers such as 1,234.
#' @param memory_limit Process memory limit, in bytes or as a string such as `"4GB"`. Calls on this
#'   table and on results derived from it store the data in temporary files and process one
#'   partition of users at a time. Per-user results are then read with [read_partition()].
#' @param partitions Partition count. Defaults to the minimum that satisfies `memory_limit`.
#' @return An object that is accepted wherever a table is.
#' @examplesIf requireNamespace("duckdb", quietly = TRUE)
#' path <- tempfile(fileext = ".csv")
#' writeLines(c("User;Campaign;Time;Clicked", "7;spring;01/02/2024 18:30;yes"), path)
#' as_impression_log(log_file(path, time_format = "%d/%m/%Y"))
#' @export
log_file <- function(path, time_format = NULL, tz = NULL, encoding = NULL, decimal = NULL,
                     memory_limit = NULL, partitions = NULL) {
  call_core("log_file")
}

#' Read the search log of KDD Cup 2012, Track 2
#'
#' Each row adds its query's tokens to its user. Rows of user 0 (unknown) are dropped and counted.
#' Requires the package duckdb.
#'
#' @param folder Directory that contains training.txt and queryid_tokensid.txt, optionally gzipped.
#' @inheritParams fit_lda
#' @inherit as_audience return
#' @examplesIf requireNamespace("duckdb", quietly = TRUE)
#' dir.create(directory <- tempfile())
#' row <- c(1, 2, 99, 20, 3, 1, 1, 0, 4, 5, 6, 7) # User 7 clicked ad 20 after query 0.
#' writeLines(paste(row, collapse = "\t"), file.path(directory, "training.txt"))
#' writeLines("0\t12|31", file.path(directory, "queryid_tokensid.txt"))
#' read_kdd2012(directory)
#' @export
read_kdd2012 <- function(folder, threads = NULL, progress = NULL) {
  call_core("read_kdd2012")
}
