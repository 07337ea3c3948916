# DuckDB queries and text decoding on behalf of the core, which generates the SQL.

# Returns a function that maps SQL to the result's columns or to DuckDB's error message. The
# connection opens on the first query and closes when `frame` exits.
new_database <- function(frame) {
  force(frame)
  delayedAssign("connection", connect_database(frame))
  function(sql) {
    force(connection)
    tryCatch(run_sql(connection, sql), error = function(error) enc2utf8(conditionMessage(error)))
  }
}

connect_database <- function(frame) {
  if (!requireNamespace("duckdb", quietly = TRUE)) {
    error_message <- 'Reading files needs the package duckdb. Run install.packages("duckdb").'
    stop(errorCondition(error_message, class = "adsegment_error"))
  }
  driver <- duckdb::duckdb(bigint = "integer64", config = list(temp_directory = tempfile()))
  connection <- DBI::dbConnect(driver, bigint = "integer64")
  withr::defer(DBI::dbDisconnect(connection, shutdown = TRUE), frame)
  connection
}

run_sql <- function(connection, sql) {
  if (startsWith(sql, "SELECT")) {
    return(lapply(DBI::dbGetQuery(connection, sql), to_column))
  }
  DBI::dbExecute(connection, sql)
  list()
}

copy_as_utf8 <- function(path, encoding) {
  copy_path <- tempfile(fileext = ".csv")
  delete_copy <- function(condition) {
    unlink(copy_path)
    ""
  }
  # Bytes that are invalid in `encoding` raise a warning rather than an error.
  tryCatch(transcode_file(path, encoding, copy_path), error = delete_copy, warning = delete_copy)
}

transcode_file <- function(path, encoding, copy_path) {
  input <- withr::local_connection(gzfile(path, "rt", encoding = encoding))
  output <- withr::local_connection(file(copy_path, "wb"))
  read_lines <- function() {
    scan(input, "", 1e5,
      sep = "\n", quote = "", na.strings = character(), blank.lines.skip = FALSE, quiet = TRUE
    )
  }
  while (length(lines <- read_lines()) > 0) {
    writeLines(enc2utf8(lines), output, useBytes = TRUE)
  }
  copy_path
}
