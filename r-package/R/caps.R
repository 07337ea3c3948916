#' Fit a frequency cap policy
#'
#' @param features A subset of `log$features`. Defaults to `campaign` and `clicked_before`.
#' @param method `"profit"` maximises the expected profit of each feature combination, and
#'   `"campaign"` that of each campaign. `"static"` is the single most profitable cap. These three
#'   require prices, and never exceed the highest count in the log. `"mean"` is the mean view count
#'   up to a click, and `"none"` no cap. `"regression"` predicts that view count. `"two_stage"`
#'   assigns 1 where a classifier predicts no click, and otherwise the regression's cap.
#' @param segments A data frame of `user` and `segment`, such as the result of [assign_segments()].
#'   `segment` and `campaign` are added to `features`, unless `features` already includes `segment`.
#'   `"profit"` estimates each segment's effect for each campaign, and with `min_cap = 0` can
#'   exclude segments.
#' @param classifier `"naive_bayes"` (the default) or `"svm"`, from e1071; `"random_forest"` or
#'   `"bagging"`, from ranger; or `"nearest_neighbour"`, from FNN. Or a custom learner:
#'   `list(fit = function(x, y) ..., predict = function(model, x) ...)`, where `x` is a numeric data
#'   frame, `y` is 0 or 1, and a prediction of at least 0.5 means a click.
#' @param regressor `"model_tree"` (the default, from Cubist), `"linear"`, `"boosted_stumps"` (gbm),
#'   `"bagged_trees"` (ranger), `"nearest_neighbour"` (FNN), `"neural_network"` (nnet), `"svm"`
#'   (e1071), or a custom learner.
#' @param regressor_features The regressor's feature names, or the number of `features` to select by
#'   [rank_features()].
#' @param split Only impressions before this time are used.
#' @param min_cap Minimum cap. 0 allows the policy to exclude unprofitable users.
#' @param folds Fold count for cross-validating the learners. 0 disables cross-validation.
#' @param max_examples Maximum size of a learner's training sample.
#' @param seed Random seed for sampling, folds and learners.
#' @inheritParams replay_cap
#' @return A policy, which prints one cap per campaign: a list of `method`; `campaigns`; `rules`,
#'   with the `cap` for each feature combination in the training data; `default_cap`, used when no
#'   feature value occurred in the training data; and `validation`, the learners' cross-validated
#'   scores.
#'
#'   `campaigns` has one row per campaign, in descending order of spend. `cap`, `count`, `per`,
#'   `window` and `rule` give its single cap. `spend`, `clicks`, `impressions`, `users_reached`,
#'   `frequency` and `cpc` have the suffixes `_before` (as logged) and `_after` (under the cap).
#'   `spend_saved`, `clicks_lost` and `gain` are the changes. `rules_gain` is what `rules` earn over
#'   the single cap on held-out users, and `use_rules` whether that is measurable. Changes and
#'   ratios have 95% intervals, with the suffixes `_lower` and `_upper`. `max_supported_cap` is the
#'   campaign's logged cap, or else its highest count.
#' @examples
#' simulated <- simulate_display_log()
#' log <- as_impression_log(simulated$impressions, simulated$history)
#' fit_caps(log, c("campaign", "clicked_before"), cpm = 1, click_value = 0.4, per = "week")
#' @export
fit_caps <- function(log, features = NULL, cpm = NULL, click_value = NULL, method = "profit",
                     segments = NULL, columns = NULL, classifier = NULL, regressor = NULL,
                     regressor_features = NULL, split = NULL, per = NULL, tz = "UTC",
                     count = "views", reset_on_click = FALSE, min_cap = 1, folds = 10,
                     max_examples = 20000, seed = 1, threads = NULL, progress = NULL,
                     window = "calendar", week_start = "monday", min_gap = NULL,
                     other_caps = NULL, campaign_start = NULL) {
  cpm <- as_named_list(cpm)
  click_value <- as_named_list(click_value)
  other_caps <- as_named_list(other_caps)
  campaign_start <- as_named_list(campaign_start)
  per <- format_duration(per)
  min_gap <- format_duration(min_gap)
  learners <- new_learners()
  classifier <- learners$register_learner(classifier)
  regressor <- learners$register_learner(regressor)
  policy <- call_core("fit_caps", learners = learners)
  attr(policy, "fitted") <- learners$get_fitted()
  policy
}

#' Predict the cap of each user and campaign in a log
#'
#' @param policy A policy from [fit_caps()]. If it was fitted with `segments`, pass `segments` for
#'   the users of `log`.
#' @inheritParams replay_cap
#' @return A tibble of `user`, `campaign` and `cap`, which is `Inf` for no cap.
#' @examples
#' log <- as_impression_log(simulate_display_log(2000)$impressions)
#' predict_caps(fit_caps(log, cpm = 1, click_value = 0.4), log)
#' @export
predict_caps <- function(policy, log, segments = NULL, columns = NULL, threads = NULL) {
  call_core("predict_caps", learners = new_learners(if (!missing(policy)) attr(policy, "fitted")))
}

#' Compare cap fitting methods
#'
#' Fits each method on the impressions before `split`, and replays its caps on the rest.
#'
#' @param split Start time of the replay. Defaults to the last third of the log's time range.
#' @param methods Defaults to `"none"`, `"mean"`, `"static"`, `"campaign"` and `"profit"`. A list
#'   may also contain named specifications, such as
#'   `forest = list(method = "two_stage", classifier = "random_forest")`, with any of `method`,
#'   `features`, `classifier`, `regressor` and `regressor_features`. A specification's features are
#'   used unchanged: `segment` is not added.
#' @inheritParams fit_caps
#' @return A tibble of `method`; `impressions` to `score` as in [replay_cap()]; `gain`, the change
#'   from the logged profit, with its paired 95% interval in `lower` and `upper`; and
#'   `users_reached`, `frequency` and `note`. Learners add their cross-validated `relative_rmse`,
#'   `accuracy`, `sensitivity` and `specificity`.
#' @examples
#' simulated <- simulate_display_log()
#' log <- as_impression_log(simulated$impressions, simulated$history)
#' compare_caps(log, "2024-03-01", cpm = 1, click_value = 0.4)
#' @export
compare_caps <- function(log, split = NULL, features = NULL, cpm = NULL, click_value = NULL,
                         methods = NULL, segments = NULL, columns = NULL, per = NULL, tz = "UTC",
                         count = "views", reset_on_click = FALSE, min_cap = 1, folds = 10,
                         max_examples = 20000, seed = 1, threads = NULL, progress = NULL,
                         window = "calendar", week_start = "monday", min_gap = NULL,
                         other_caps = NULL, campaign_start = NULL) {
  cpm <- as_named_list(cpm)
  click_value <- as_named_list(click_value)
  other_caps <- as_named_list(other_caps)
  campaign_start <- as_named_list(campaign_start)
  per <- format_duration(per)
  min_gap <- format_duration(min_gap)
  learners <- new_learners()
  flattened <- flatten_methods(methods)
  methods <- flattened$labels
  settings <- lapply(flattened$settings, learners$register_learner)
  mark_plottable(call_core("compare_caps", settings, learners))
}

# Flattens `methods` into labels and dotted argument names, such as `methods.forest.classifier`.
flatten_methods <- function(methods) {
  labels <- as.list(methods)
  settings <- list()
  for (i in which(nzchar(names(methods)))) {
    labels[[i]] <- names(methods)[[i]]
    path <- paste0("methods.", labels[[i]])
    specification <- if (is.list(methods[[i]])) methods[[i]] else list(method = methods[[i]])
    settings[[path]] <- names(specification)
    settings[sprintf("%s.%s", path, names(specification))] <- specification
  }
  list(labels = if (length(labels) > 0) unname(unlist(labels)) else methods, settings = settings)
}

#' Build the learners' training examples
#'
#' @inheritParams fit_caps
#' @return A tibble with one row per click and per user-campaign pair with no clicks: `user`, the
#'   log's features, `clicked` and `views`. For a click, `views` counts from the pair's first
#'   impression, period start or previous click.
#' @examples
#' cap_examples(as_impression_log(simulate_display_log(1000)$impressions))
#' @export
cap_examples <- function(log, segments = NULL, columns = NULL, split = NULL, per = NULL, tz = "UTC",
                         count = "views", threads = NULL, window = "calendar",
                         week_start = "monday") {
  per <- format_duration(per)
  mark_plottable(call_core("cap_examples"))
}

#' Rank features by Relief score
#'
#' @param examples The result of [cap_examples()], or any table with the column `clicked`.
#' @param features Columns to rank. Defaults to all except `user` and the outcomes.
#' @param target `"clicked"` uses ReliefF. `"views"` uses RReliefF, on the rows with a click.
#' @param neighbours Nearest-neighbour count per example. Defaults to a tenth of the minority class
#'   size and at least 10, or to all examples if most have 10 exact duplicates.
#' @param max_examples Maximum example count. A larger table is downsampled, with balanced classes
#'   where possible.
#' @inheritParams fit_caps
#' @return A tibble of `feature` and `relief`, in descending order of `relief`.
#' @examples
#' simulated <- simulate_display_log(5000)
#' log <- as_impression_log(simulated$impressions, simulated$history, features = "ad_format")
#' rank_features(cap_examples(log))
#' @export
rank_features <- function(examples, features = NULL, target = "clicked", neighbours = NULL,
                          max_examples = 5000, seed = 1, threads = NULL, progress = NULL) {
  call_core("rank_features")
}
