#' Fit a targeting plan
#'
#' Selects each ad's audience by segment, tier and score, and evaluates each on held-out users. The
#' plan is also accepted as an LDA model: [assign_segments()] assigns users to its segments.
#'
#' @param k The number of segments, such as a study's `best_k`.
#' @param reach The share of each ad's impressions to target.
#' @param folds Fold count for `gains`, as in [cross_validate()]. The final plan is fitted on all
#'   users.
#' @param objective `"ctr"` maximises clicks per impression, and `"cpc"` minimises the cost per
#'   click. Defaults to `"cpc"` if unclicked events have a cost, and otherwise to `"ctr"`.
#' @inheritParams cross_validate
#' @return A plan, which is a list of:
#' * `segments`, each ad's selected segments, in rank order: `ad`, `segment`, `rank`; `ctr`, a
#'   shrinkage estimate, with its 95% interval in `lower` and `upper`; `reach`, the cumulative share
#'   of the ad's impressions; `share`, the entire segment's share; `fraction`, the proportion of the
#'   segment to target; the logged `impressions` and `clicks`; and `words`, the segment's
#'   distinctive tokens. Under the objective `"cpc"`, also `cpc_change`: the predicted cost per
#'   click over the ad's, minus 1.
#' * `tiered_segments`: the same for the four tiers of each segment, with `tier`, and with `lift`
#'   (the predicted CTR over the ad's, minus 1) or `cpc_change` in place of `ctr`.
#' * `gains`: held-out results, with the columns of a study's `gains`, for each `method`:
#'   `"segments"`, `"tiered_segments"` and `"scores"` from the best down, and then the baselines
#'   `"activity"` and, if there is history, `"past_ctr"`.
#' * `ads`: `ad`, `impressions`, `clicks`, `ctr`; `cost` and `cpc`, if known; `min_score`, the score
#'   threshold that attains `reach`; and `tie_fraction`, the proportion to target of the users whose
#'   score is within 2% of `min_score`.
#' * `k`, `reach` and `objective`: the settings. `best_method`: the first method of `gains`.
#' @examples
#' log <- example_search_log()
#' plan <- plan_targeting(as_audience(log$events, log$behaviour), k = 8)
#' plan
#' plan$segments
#' @export
plan_targeting <- function(audience, k, reach = 0.2, folds = 5, method = "gibbs", iterations = NULL,
                           weighting = NULL, alpha = NULL, eta = NULL, max_users = NULL,
                           batch_size = NULL, inner_steps = NULL, kappa = NULL, tau0 = NULL,
                           seed = 1, threads = NULL, progress = NULL, objective = NULL,
                           stop_words = NULL, min_users = NULL, device = "cpu") {
  call_core("plan_targeting")
}

#' Score users for a plan's ads
#'
#' Every user in any of the tables is scored, independently of the others. Users need not be in the
#' training data.
#'
#' @param plan A plan from [plan_targeting()].
#' @param behaviour An audience, a behaviour table, or a sparse matrix of users by tokens. Scores
#'   depend on activity, so `behaviour` should span the same duration as the plan's training data.
#' @param ads The ads to score. Defaults to all ads in `plan`.
#' @inheritParams assign_segments
#' @return A tibble of `user`, `ad` and `score`: the expected clicks for one impression of the ad
#'   or, if the plan's objective is `"cpc"`, for one unit of cost. Higher is better.
#' @examples
#' log <- example_search_log()
#' plan <- plan_targeting(as_audience(log$events, log$behaviour), k = 8)
#' score_users(plan, data.frame(user = 1, text = "tent boots"))
#' @export
score_users <- function(plan, behaviour = NULL, ads = NULL, columns = NULL, unknown_users = NULL,
                        threads = NULL, progress = NULL, events = NULL, attributes = NULL,
                        split = NULL) {
  call_core("score_users")
}
