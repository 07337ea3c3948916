# Clocks in Paris went back at this moment, four days before the end of the month.
transition <- as.POSIXct("2013-10-27 01:00", tz = "UTC")
window_seconds <- c(
  "10 minutes" = 600, hour = 3600, day = 86400, "36 hours" = 129600, week = 604800, month = 2592000
)

# Times are multiples of 10 minutes, so that many tie or fall on the end of a window.
make_random_rows <- function(seed, row_count = 300) {
  withr::local_seed(seed)
  steps <- round(rnorm(row_count) * sample(c(6, 150, 3000), row_count, replace = TRUE))
  rows <- data.frame(
    user = sample(4, row_count, replace = TRUE), campaign = 1, time = transition + 600 * steps,
    viewed = runif(row_count) < 0.6
  )
  rows$clicked <- rows$viewed & rows$user <= 2 & runif(row_count) < 0.2
  rows[order(rows$time, rows$viewed, rows$clicked), ]
}

get_period_keys <- function(times, per, week_start) {
  format_local <- function(pattern) format(.POSIXct(times), pattern, tz = "Europe/Paris")
  wall_clock <- as.numeric(as.POSIXct(format_local("%F %T"), tz = "UTC"))
  days_into_week <- (as.integer(format_local("%w")) - (week_start == "monday")) %% 7
  switch(per,
    month = format_local("%Y-%m"),
    week = wall_clock %/% 86400 - days_into_week,
    # The hour that repeats is a period of its own.
    paste(
      wall_clock %/% window_seconds[[per]], if (window_seconds[[per]] <= 3600) format_local("%z")
    )
  )
}

# Returns how many of the rows `counted` still count at the row `row`.
count_in_window <- function(counted, row, times, keys, seconds, window) {
  if (window == "calendar") {
    return(sum(keys[counted] == keys[[row]]))
  }
  if (window == "rolling") {
    return(sum(times[[row]] - times[counted] < seconds))
  }
  open_times <- numeric()
  for (time in times[c(counted, row)]) {
    if (length(open_times) > 0 && time - open_times[[1]] >= seconds) open_times <- numeric()
    open_times <- c(open_times, time)
  }
  length(open_times) - 1
}

# Serves `rows` one at a time under `caps`, which is named by duration. Returns the served rows.
serve_rows <- function(rows, caps, window, week_start = "monday", min_gap = 0) {
  times <- as.numeric(rows$time)
  keys <- lapply(names(caps), get_period_keys, times = times, week_start = week_start)
  is_served <- logical(nrow(rows))
  for (row in seq_len(nrow(rows))) {
    counted <- which(is_served & rows$viewed & rows$user == rows$user[[row]])
    counts <- vapply(seq_along(caps), function(i) {
      count_in_window(counted, row, times, keys[[i]], window_seconds[[names(caps)[[i]]]], window)
    }, 0)
    is_served[[row]] <- all(counts < caps) && all(times[[row]] - times[counted] >= min_gap)
  }
  rows[is_served, ]
}

expect_served <- function(result, served) {
  testthat::expect_equal(
    c(result$impressions, result$views, result$raw_clicks),
    c(nrow(served), sum(served$viewed), sum(served$clicked))
  )
}

test_that("each window equals an event-by-event loop across a change of clocks", {
  cases <- expand.grid(
    per = names(window_seconds), window = c("calendar", "rolling", "first_impression"),
    stringsAsFactors = FALSE
  )
  for (seed in seq_len(nrow(cases))) {
    rows <- make_random_rows(seed)
    options <- c(cases[seed, ], list(cpm = 1, click_value = 1, tz = "Europe/Paris"))
    log <- as_impression_log(rows)
    served <- serve_rows(rows, setNames(2, options$per), options$window)
    expect_served(suppressMessages(do.call(replay_cap, c(list(log, 2), options))), served)
    expect_served(suppressMessages(do.call(frequency_curve, c(list(log), options)))[2, ], served)
  }
})

test_that("several caps, a minimum gap and a week's first day equal the loop", {
  rows <- make_random_rows(1)
  for (window in c("calendar", "rolling", "first_impression")) {
    result <- suppressMessages(replay_cap(
      as_impression_log(rows), 3, 1, 1,
      per = as.difftime(1, units = "days"), tz = "Europe/Paris", window = window,
      week_start = "sunday", min_gap = "20 minutes", other_caps = c(week = 7, hour = 2)
    ))
    expect_served(result, serve_rows(rows, c(day = 3, week = 7, hour = 2), window, "sunday", 1200))
  }
})

test_that("campaign_start is one time, a named vector or a table", {
  log <- as_impression_log(make_random_rows(1))
  start <- as.Date("2013-06-01")
  replay_from <- function(start) suppressMessages(replay_cap(log, 90, 1, 1, campaign_start = start))
  expected <- replay_from("2013-06-01")
  expect_lt(expected$impressions, replay_from(NULL)$impressions)
  expect_identical(replay_from(c("1" = start)), expected)
  expect_identical(replay_from(data.frame(campaign = 1, campaign_start = start)), expected)
})
