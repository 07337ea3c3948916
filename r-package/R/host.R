# The services that R provides to the core. adsegment/common/services.hpp specifies them.

find_words <- function(texts, pattern) {
  folded <- stringi::stri_trans_casefold(stringi::stri_trans_nfkc(texts))
  matches <- stringi::stri_match_all_regex(
    stringi::stri_trans_nfkc(folded), pattern,
    omit_no_match = TRUE
  )
  vapply(matches, function(groups) paste(groups[, 2], collapse = " "), "")
}

parse_times <- function(texts) {
  lubridate::ymd_hms(texts, truncated = 3, tz = "UTC", quiet = TRUE)
}

get_utc_offsets <- function(times, zone) {
  if (!zone %in% OlsonNames()) {
    return(rep(NA_real_, length(times)))
  }
  as.numeric(lubridate::force_tz(lubridate::with_tz(times, zone), "UTC")) - as.numeric(times)
}

# Wraps `service` so that its first argument and its result are in the core's column format.
adapt_columns <- function(service) {
  function(column, ...) to_column(service(from_column(column), ...))
}

# The progress bar and the database connection close when `frame` exits.
new_host <- function(label, progress, frame = parent.frame()) {
  show_progress <- if (is.null(progress)) interactive() else isTRUE(progress)
  bar <- if (show_progress) cli::cli_progress_bar(label, total = 1000, .envir = frame)
  list(
    report_progress = function(fraction) {
      if (show_progress) cli::cli_progress_update(id = bar, set = floor(999 * fraction))
    },
    show_message = function(text) message(text),
    find_words = adapt_columns(find_words),
    parse_times = adapt_columns(parse_times),
    get_utc_offsets = adapt_columns(get_utc_offsets),
    run_query = new_database(frame),
    copy_as_utf8 = function(path, encoding) enc2utf8(copy_as_utf8(path, encoding)),
    get_temporary_directory = function() enc2utf8(tempdir(check = TRUE))
  )
}
