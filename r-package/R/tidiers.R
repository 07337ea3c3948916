#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' Tidy an LDA model, in tidytext's columns
#'
#' @param x A model from [fit_lda()].
#' @param matrix `"beta"` for each topic's terms, or `"gamma"` for each document's topics. A topic
#'   is a segment, a term a token, and a document a user.
#' @param log Whether to return log probabilities.
#' @param data Users, as for [assign_segments()], or a data frame of `document`, `term` and
#'   optionally `count`. Required by `"gamma"` and `augment()`, because a model does not store
#'   users.
#' @param columns As in [as_audience()].
#' @param ... Passed to [memberships()] for `"gamma"`. `augment()` takes its `unknown_users` and
#'   `threads`.
#' @return A tibble:
#' * `tidy()`: `topic`, `term`, `beta`; or `document`, `topic`, `gamma`. A document with no known
#'   term has topic 0 alone.
#' * `augment()`: `document`, `term`, `count`, and `.topic`, the most probable topic of that term in
#'   that document, or 0 for an out-of-vocabulary term.
#' * `glance()`: one row of `iter`, `terms`, `alpha` (its mean over topics), and the other settings.
#' @examples
#' behaviour <- example_search_log()$behaviour
#' model <- fit_lda(behaviour, k = 8)
#' tidy(model)
#' tidy(model, "gamma", data = behaviour)
#' augment(model, behaviour)
#' glance(model)
#' @name lda_tidiers
#' @export
tidy.adsegment_lda_model <- function(x, matrix = c("beta", "gamma"), log = FALSE, data = NULL,
                                     columns = NULL, ...) {
  table <- if (match.arg(matrix) == "beta") {
    beta <- topic_matrix(x)
    tibble::tibble(topic = c(row(beta)), term = colnames(beta)[col(beta)], beta = c(beta))
  } else {
    weights <- memberships(x, require_data(data), x$k, map_tidytext_columns(data, columns), ...)
    tibble::tibble(document = weights$user, topic = weights$segment, gamma = weights$weight)
  }
  if (log) table[[3]] <- base::log(table[[3]])
  table
}

#' @rdname lda_tidiers
#' @export
augment.adsegment_lda_model <- function(x, data = NULL, columns = NULL, ...) {
  tokens <- assign_tokens(x, require_data(data), map_tidytext_columns(data, columns), ...)
  stats::setNames(tokens, c("document", "term", "count", ".topic"))
}

#' @rdname lda_tidiers
#' @export
glance.adsegment_lda_model <- function(x, ...) {
  tibble::tibble(
    iter = x$iterations, terms = x$n_tokens, alpha = mean(x$alpha), eta = x$eta, k = x$k,
    documents = x$n_users, method = x$method, weighting = x$weighting
  )
}

assign_tokens <- function(model, x, columns, unknown_users = NULL, threads = NULL) {
  call_core("assign_tokens")
}

require_data <- function(data) {
  if (is.null(data)) {
    stop("`data` is missing. A model does not store users: pass them as `data`.", call. = FALSE)
  }
  data
}

map_tidytext_columns <- function(data, columns) {
  is_tidytext <- is.null(columns) && all(c("document", "term") %in% names(data))
  if (is_tidytext) c(user = "document", token = "term") else columns
}

#' Tidy a study, a plan or a policy
#'
#' @param x A study, plan or policy.
#' @param table The name of a table in `x`.
#' @param ... Passed by `augment()` to [study_users()], [assign_segments()] or [predict_caps()].
#' @return A tibble:
#' * `tidy()`: the table named by `table`.
#' * `glance()`: one row. For a study, the gains of `best_k` at 20% reach. For a plan, its settings
#'   and each method's held-out lift at 20% reach. For any other result, its scalar members.
#' * `augment()`: for a study, each user's fold and segment. For a plan, the segment of each user in
#'   `data`. For a policy, the cap of each user and campaign in `data`.
#' @examples
#' log <- example_search_log()
#' study <- evaluate_segments(log$events, log$truth, columns = c(segment = "interest"))
#' tidy(study)
#' glance(study)
#' augment(study)
#' @name tidiers
#' @export
tidy.adsegment_study <- function(x, table = "gains", ...) {
  get_table(x, table)
}

#' @rdname tidiers
#' @export
tidy.adsegment_targeting_plan <- function(x, table = "segments", ...) {
  get_table(x, table)
}

#' @rdname tidiers
#' @export
tidy.adsegment_cap_policy <- function(x, table = "rules", ...) {
  get_table(x, table)
}

#' @rdname tidiers
#' @export
glance.adsegment_study <- function(x, ...) {
  lifts <- get_default_reach_gains(x)
  lifts[lifts$k == x$best_k, ]
}

#' @rdname tidiers
#' @export
glance.adsegment_targeting_plan <- function(x, ...) {
  lifts <- get_default_reach_gains(x)
  by_method <- stats::setNames(lifts$lift, paste0(lifts$method, "_lift"))
  tibble::tibble(k = x$k, reach = x$reach, ads = nrow(x$ads), !!!by_method)
}

#' @rdname tidiers
#' @export
glance.adsegment_object <- function(x, ...) {
  is_scalar <- function(member) is.atomic(member) && length(member) == 1
  tibble::as_tibble(Filter(is_scalar, unclass(x)), .rows = 1)
}

#' @rdname tidiers
#' @export
augment.adsegment_study <- function(x, ...) {
  study_users(x, ...)
}

#' @rdname tidiers
#' @param data Users for a plan, and an impression log for a policy.
#' @export
augment.adsegment_targeting_plan <- function(x, data, ...) {
  assign_segments(x, data, ...)
}

#' @rdname tidiers
#' @export
augment.adsegment_cap_policy <- function(x, data, ...) {
  predict_caps(x, data, ...)
}

get_table <- function(x, table) {
  x[[match.arg(table, names(get_tables(x)))]]
}

get_default_reach_gains <- function(x) {
  x$gains[x$gains$reach == 0.2, ]
}
