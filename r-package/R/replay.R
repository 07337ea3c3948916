#' Replay a log under a frequency cap
#'
#' @param log A log from [as_impression_log()] or [join_events()].
#' @param cap An integer, or `Inf` for no cap. Or a table with the column `cap` and any of `user`,
#'   `campaign` and the log's features, where unmatched pairs are uncapped. Or a policy, which
#'   supplies the window and the counting arguments.
#' @param cpm,click_value Cost per 1,000 impressions, and revenue per click. Each is a scalar, a
#'   vector named by campaign, or a table with the column `campaign` and a column named after the
#'   argument. The log's `cost` and `value` columns take precedence.
#' @param by Features to group the result by.
#' @param segments A data frame of `user` and `segment`, which adds the feature `segment` to `log`.
#' @param columns Maps column roles to the names in `segments`.
#' @param split The time at which the cap comes into force. Earlier impressions are served as
#'   logged, count toward caps, and are not scored.
#' @param per The length of the cap's window: `"hour"`, `"day"`, `"week"`, `"month"`, a duration
#'   such as `"36 hours"`, or a difftime. Defaults to a lifetime cap.
#' @param tz Time zone of calendar windows, such as `"Europe/Paris"`.
#' @param count Whether the cap counts `"views"` or all `"impressions"`. Most platforms count
#'   impressions.
#' @param reset_on_click Whether a click resets the count.
#' @param window `"calendar"` resets the count at the start of each period of local time.
#'   `"rolling"` counts over the preceding `per`. `"first_impression"` resets the count `per` after
#'   the impression that opened the window.
#' @param week_start The first day of a calendar week, such as `"sunday"`.
#' @param min_gap The minimum time from a counted impression to the next, such as `"30 minutes"`.
#' @param other_caps Caps in force at the same time, such as `c(week = 10, lifetime = 30)`. Or a
#'   table with the columns `per`, `cap` and optionally `window`.
#' @param campaign_start When campaigns that precede the log began, so that earlier views can be
#'   imputed: one time, a vector named by campaign, or a table with the columns `campaign` and
#'   `campaign_start`.
#' @inheritParams as_impression_log
#' @return A tibble of `impressions`, `views`, `clicks`, `cost`, `revenue`, `profit`, `ctr` and
#'   `score`; `lower` and `upper`, the 95% interval of profit; `gain` over the logged profit, with
#'   `gain_lower` and `gain_upper`; `users_reached` and their mean `frequency`; and `note`, which
#'   states what the log cannot support. With `per`, `min_gap`, `other_caps` or `campaign_start`,
#'   clicks and costs are reweighted to the history under the cap, and `raw_clicks`, `raw_revenue`,
#'   `raw_cost` and `raw_profit` are unweighted.
#' @examples
#' log <- as_impression_log(simulate_display_log(5000)$impressions)
#' replay_cap(log, 3, cpm = 1, click_value = 0.4)
#' @export
replay_cap <- function(log, cap, cpm = NULL, click_value = NULL, by = NULL, segments = NULL,
                       columns = NULL, split = NULL, per = NULL, tz = "UTC", count = "views",
                       reset_on_click = FALSE, threads = NULL, progress = NULL,
                       window = "calendar", week_start = "monday", min_gap = NULL,
                       other_caps = NULL, campaign_start = NULL) {
  cpm <- as_named_list(cpm)
  click_value <- as_named_list(click_value)
  other_caps <- as_named_list(other_caps)
  campaign_start <- as_named_list(campaign_start)
  per <- format_duration(per)
  min_gap <- format_duration(min_gap)
  call_core("replay_cap", learners = new_learners(if (!missing(cap)) attr(cap, "fitted")))
}

#' Replay a log under every cap
#'
#' Caps range from 1 to the highest cap that affects the result, followed by `Inf` for no cap.
#'
#' @param log A log from [as_impression_log()] or [join_events()]. Or a table of counts by exposure
#'   number, with the columns `exposure` (from 1), `impressions` and `clicks`, and optionally
#'   `views`, `cost`, `revenue`, `campaign` and those in `by`. Results from counts have no
#'   intervals.
#' @param columns Maps column roles to the names in the table of counts or in `segments`.
#' @inheritParams replay_cap
#' @return A tibble of the columns in `by`, `cap`, and those of [replay_cap()].
#' @examples
#' log <- as_impression_log(simulate_display_log(5000)$impressions)
#' frequency_curve(log, cpm = 1, click_value = 0.4, by = "ad_format")
#'
#' counts <- data.frame(exposure = 1:3, impressions = c(9000, 6000, 5000), clicks = c(40, 16, 5))
#' frequency_curve(counts, cpm = 1, click_value = 0.5)
#' @export
frequency_curve <- function(log, cpm = NULL, click_value = NULL, by = NULL, segments = NULL,
                            columns = NULL, split = NULL, per = NULL, tz = "UTC", count = "views",
                            reset_on_click = FALSE, threads = NULL, progress = NULL,
                            window = "calendar", week_start = "monday", min_gap = NULL,
                            other_caps = NULL, campaign_start = NULL) {
  cpm <- as_named_list(cpm)
  click_value <- as_named_list(click_value)
  other_caps <- as_named_list(other_caps)
  campaign_start <- as_named_list(campaign_start)
  per <- format_duration(per)
  min_gap <- format_duration(min_gap)
  mark_plottable(call_core("frequency_curve"))
}

# Converts a named vector `x` to a list, because the core ignores a vector's names.
as_named_list <- function(x) {
  if (is.atomic(x) && !is.null(names(x))) as.list(x) else x
}

# Converts a difftime to text that the core parses. Returns any other `duration` unchanged.
format_duration <- function(duration) {
  if (!inherits(duration, "difftime")) {
    return(duration)
  }
  sprintf("%f seconds", as.numeric(duration, units = "secs"))
}
