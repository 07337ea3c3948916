#' Estimate the click lift of LDA segments on held-out users
#'
#' For each fold of users: fits LDA to the training folds, selects each ad's segments from the
#' training clicks, and evaluates the selection on the held-out fold.
#'
#' @param audience An audience from [as_audience()].
#' @param k One or more segment counts to compare. Defaults to 10, 40 and 160.
#' @param folds Number of cross-validation folds of users.
#' @param match_topics Whether to align segments across folds before pooling in-sample metrics. Does
#'   not affect held-out metrics.
#' @param checkpoint Directory that stores the result for each completed k. A later call with the
#'   same data and settings computes only the missing values of k.
#' @inheritParams fit_lda
#' @return A study, which is a list of:
#' * `gains`, the primary result: held-out lift from targeting each ad's top segments up to each
#'   reach (`k`, `reach`, `reach_observed`, `lift`, `lower`, `upper`, `recall`). With a cost
#'   column, also `cpm_change` and `cpc_change`, the relative changes in cost per impression and per
#'   click. With a split, also `first_half_lift` and `second_half_lift`, the lift in each half of
#'   the period. Each has a 95% interval, as in `cpc_lower` and `cpc_upper`.
#' * `summary`: metrics of each ad's best segment, for every estimate and selection rule (`k`,
#'   `estimate`, `select_by`, `constraint`, `metric`, `value`, `lower`, `upper`, `n_ads`,
#'   `n_undefined`).
#' * `fits`: `k`, `fold`, `perplexity`, `token_entropy`, `segments_used`, `stability`.
#' * `best_k`: the smallest k within one standard error of the best lift at 20% reach.
#' * `removed`: counts of dropped input, by rule.
#' @examples
#' log <- example_search_log()
#' study <- cross_validate(as_audience(log$events, log$behaviour), k = c(2, 10))
#' study
#' study$gains
#' @export
cross_validate <- function(audience, k = NULL, folds = 5, method = "gibbs", iterations = NULL,
                           weighting = NULL, alpha = NULL, eta = NULL, max_users = NULL,
                           batch_size = NULL, inner_steps = NULL, kappa = NULL, tau0 = NULL,
                           match_topics = TRUE, checkpoint = NULL, seed = 1, threads = NULL,
                           progress = NULL, stop_words = NULL, min_users = NULL, device = "cpu") {
  call_core("cross_validate")
}

#' Estimate the held-out click lift of externally defined segments
#'
#' @param events A data frame with the columns `user`, `ad`, `clicks`, and optionally `impressions`,
#'   `cost` and `stratum`.
#' @param segments A data frame of `user` and `segment`, derived independently of the clicks in
#'   `events`. k is the number of distinct labels. Unlabelled users form one additional segment.
#' @inheritParams as_audience
#' @inheritParams cross_validate
#' @inherit cross_validate return
#' @examples
#' log <- example_search_log()
#' evaluate_segments(log$events, log$truth, columns = c(segment = "interest"))
#' @export
evaluate_segments <- function(events, segments, folds = 5, columns = NULL, unknown_users = NULL,
                              seed = 1, threads = NULL, progress = NULL) {
  call_core("evaluate_segments")
}

#' Get a study's per-ad and per-user results
#'
#' @param study A study from [cross_validate()] or [evaluate_segments()].
#' @param k Segment count. Defaults to the study's `best_k`.
#' @param select_by The metric that an ad's best segment maximises: `"precision"`, `"recall"` or
#'   `"f"`.
#' @param constraint The constraint that the segment must satisfy: `"none"`, `"users"`, `"recall"`
#'   or `"recall_sd"`.
#' @param estimate `"held_out"` evaluates each fold's selection on that fold. `"in_sample"` selects
#'   and evaluates on the same clicks, and adds the `shuffled_` columns: the metrics of random
#'   labels.
#' @param reach The reach at which `gain` is computed. Must be a reach in the study's `gains`.
#' @param fold Restricts the result to one fold's selected segments and their metrics on its users.
#' @inheritParams as_audience
#' @return `study_ads()` returns a tibble of `ad`, `impressions`, `clicks`, `ctr`; `segment`, with
#'   its `lift`, `precision`, `recall` and `f`; `gain`, the held-out lift from targeting the ad's
#'   top segments up to `reach`, and `gained_clicks`. `study_users()` returns each `user`'s `fold`
#'   and held-out `segment` assignment.
#' @examples
#' log <- example_search_log()
#' study <- cross_validate(as_audience(log$events, log$behaviour), k = 8)
#' study_ads(study)
#' study_users(study)
#' @export
study_ads <- function(study, k = NULL, select_by = "precision", constraint = "recall",
                      estimate = "held_out", reach = 0.2, fold = NULL, threads = NULL) {
  call_core("study_ads")
}

#' @rdname study_ads
#' @export
study_users <- function(study, k = NULL) {
  call_core("study_users")
}
