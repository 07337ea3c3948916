#' Build an audience from a click log
#'
#' Events before `split` are each user's history: features for scores, and the tokens `"ad=ID"`,
#' `"clicked=ID"` and `"COLUMN=VALUE"` for segments. Lift is measured on the remaining events.
#' Behaviour and attributes are optional additions.
#'
#' @param events A data frame with the columns `user`, `ad`, `clicks`, and optionally `impressions`,
#'   `time`, `cost` (of the row's impressions) and `stratum` (a position or placement, within which
#'   lift is measured). Without `behaviour` and `attributes`, `time` is required.
#' @param behaviour Queries, page views or purchases: a data frame with the columns `user`, `token`
#'   or `text`, and optionally `count`, `time` and `query`. Or a sparse matrix of users by tokens,
#'   with row names. Only behaviour before `split` is used.
#' @param split Defaults to the first event's time if most behaviour precedes it, and otherwise to
#'   the median event time. If `behaviour` has no times, there is no split unless `split` or
#'   `token_columns` is given.
#' @param attributes A data frame with one row for each user: the column `user`, and any columns
#'   that describe the user. Text and factors hold categories, and other columns hold numbers.
#' @param token_columns Columns of `events` whose values in a user's history become tokens.
#' @param columns Maps column roles to input names, such as `c(user = "uid")`. A name such as
#'   `events.user` applies to one table only.
#' @param unknown_users User ids whose rows are dropped and counted. Defaults to 0, -1 and the nil
#'   UUID. Rows with a missing id are always dropped and counted.
#' @param threads Thread count. Defaults to the available cores. Does not affect results.
#' @return An audience: a list of `n_users`, `n_ads`, `n_tokens` and `removed`, a tibble of dropped
#'   counts (`rule`, `users`, `ads`, event `rows`, `behaviour_rows`).
#' @examples
#' log <- example_search_log()
#' as_audience(log$events, log$behaviour)
#' @export
as_audience <- function(events, behaviour = NULL, split = NULL, columns = NULL,
                        unknown_users = NULL, threads = NULL, attributes = NULL,
                        token_columns = NULL) {
  call_core("as_audience")
}

#' Drop click robots, outlying clickers and, optionally, low-activity users and rare ads
#'
#' @param audience An audience from [as_audience()].
#' @param rules `"safe"` drops robots and outlying clickers. `"kdd2012"` and `"kdd2012_code"`
#'   reproduce a published study's paper and its code. Both keep low-activity users only if they
#'   clicked, which biases lift upward.
#' @param robot_clicks,robot_ctr A user whose click count exceeds `robot_clicks` (30) and whose CTR
#'   exceeds `robot_ctr` (0.9) is a robot.
#' @param min_queries Minimum distinct query count for users with no clicks (4 in the study).
#' @param min_clickers Minimum number of users who clicked an ad (3 in the study).
#' @param outlier_p_value A user is an outlying clicker if a smaller share of the clickers with the
#'   same impressions would click as often (0.001 under `"safe"`). 0 disables the rule.
#' @inheritParams as_audience
#' @return An audience, whose `removed` has the dropped counts for each rule.
#' @examples
#' log <- example_search_log()
#' clean_audience(as_audience(log$events, log$behaviour))$removed
#' @export
clean_audience <- function(audience, rules = "safe", robot_clicks = NULL, robot_ctr = NULL,
                           min_queries = NULL, min_clickers = NULL, threads = NULL,
                           outlier_p_value = NULL) {
  call_core("clean_audience")
}
