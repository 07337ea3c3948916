#' Create an impression log
#'
#' Sorts impressions, and computes each user-campaign pair's features at its first impression.
#'
#' @param impressions A table with the columns `user`, `campaign`, `time`, `clicked`, and optionally
#'   `viewed`, `cost` and `value`, in any row order. Other columns become features, with their value
#'   at the pair's first impression.
#' @param history Clicks that precede the log: `user`, `campaign` and `time`. Combined with the
#'   log's clicks to compute the features `clicked_before` and `clicked_campaign_before`.
#' @param features The additional columns to keep as features. Defaults to all.
#' @param columns Maps column roles to input names, such as `c(user = "uid")`. A name such as
#'   `history.user` applies to one table only.
#' @param progress Whether to show a progress bar. Defaults to true in interactive sessions.
#' @inheritParams as_audience
#' @return A log: a list of `n_impressions`, `n_clicks`, `n_users`, `n_campaigns`, `first_time`,
#'   `last_time`, `features` (the feature names that other functions accept) and `removed`, a tibble
#'   of dropped row counts.
#' @examples
#' simulated <- simulate_display_log(1000)
#' as_impression_log(simulated$impressions, simulated$history, features = "ad_format")
#' @export
as_impression_log <- function(impressions, history = NULL, features = NULL, columns = NULL,
                              unknown_users = NULL, threads = NULL, progress = NULL) {
  call_core("as_impression_log")
}

#' Join an ad server's event tables into an impression log
#'
#' Only `impressions` and `clicks` are required. Duplicate and unmatched rows are dropped, and
#' counted in the log's `removed`.
#'
#' @param requests The column `event`, with any of `user`, `ad` and `campaign` that the impressions
#'   lack.
#' @param impressions The columns `time` and `event`, or `time`, `user` and `campaign`.
#' @param views The column `event`. If omitted, every impression counts as viewed.
#' @param clicks The column `event`, or else `user`, `campaign` (or `ad`) and `time`, in which case
#'   a click is attributed to the latest impression of that user and campaign at or before `time`.
#'   Optionally `value`.
#' @param ads The columns `ad` and `campaign`. Other columns of `impressions`, `requests` and `ads`
#'   are features.
#' @inheritParams as_impression_log
#' @inherit as_impression_log return
#' @examples
#' rows <- data.frame(event = c(1, 2, 2), user = 7, campaign = 3, time = c(5, 8, 8))
#' join_events(impressions = rows, clicks = data.frame(event = c(2, 9)))$removed
#' @export
join_events <- function(requests = NULL, impressions = NULL, views = NULL, clicks = NULL,
                        ads = NULL, history = NULL, features = NULL, columns = NULL,
                        unknown_users = NULL, threads = NULL, progress = NULL) {
  call_core("join_events")
}

#' Simulate a display log
#'
#' Simulates eight campaigns from January to March 2024, with ad fatigue.
#'
#' @param users User count. Each user has about 33 impressions.
#' @param seed Random seed.
#' @inheritParams as_audience
#' @return A list of three tibbles. `impressions` has `user`, `campaign`, `time`, `viewed`,
#'   `clicked`, `ad_format` and `true_ctr`, the ground-truth click probability, which is for
#'   evaluation and must not be a feature. `history` has earlier clicks. `truth` has each campaign's
#'   `first_view_ctr` and `fatigue`: the click probability is proportional to the view number to the
#'   power `-fatigue`.
#' @examples
#' simulate_display_log(100)$impressions
#' @export
simulate_display_log <- function(users = 20000, seed = 1, threads = NULL) {
  call_core("simulate_display_log")
}
