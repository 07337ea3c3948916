#' Apply a model, a plan or a policy to new data
#'
#' `predict()` is [assign_segments()] for an LDA model, [score_users()] for a plan, and
#' [predict_caps()] for a policy.
#'
#' @param object The model, plan or policy.
#' @param newdata Users for a model or a plan, and an impression log for a policy.
#' @param ... Passed to the underlying function.
#' @return The underlying function's tibble.
#' @examples
#' model <- fit_lda(example_search_log()$behaviour, k = 8)
#' predict(model, data.frame(user = 1, text = "light tent"))
#' @name predict.adsegment
#' @importFrom stats predict
#' @export
predict.adsegment_lda_model <- function(object, newdata, ...) {
  assign_segments(object, newdata, ...)
}

#' @rdname predict.adsegment
#' @export
predict.adsegment_targeting_plan <- function(object, newdata, ...) {
  score_users(object, newdata, ...)
}

#' @rdname predict.adsegment
#' @export
predict.adsegment_cap_policy <- function(object, newdata, ...) {
  predict_caps(object, newdata, ...)
}

#' Summarise a result
#'
#' @param object Any result that is not itself a table.
#' @param ... Not used.
#' @return A list of tables, printed after the description of `object`. For a model: its `segments`
#'   with their top tokens. For a study: its `gains` at 20% reach and the mean of its `fits` for
#'   each k. For other results: their member tables.
#' @examples
#' summary(fit_lda(example_search_log()$behaviour, k = 8))
#' @export
summary.adsegment_object <- function(object, ...) {
  new_summary(object, get_tables(object))
}

#' @rdname summary.adsegment_object
#' @export
summary.adsegment_lda_model <- function(object, ...) {
  top_tokens <- segment_tokens(object, n = 5)
  segments <- unique(top_tokens[intersect(c("segment", "name", "size"), names(top_tokens))])
  tokens_by_segment <- split(format_ids(top_tokens$token), top_tokens$segment)
  segments$tokens <- unname(vapply(tokens_by_segment, toString, ""))
  new_summary(object, list(segments = segments))
}

#' @rdname summary.adsegment_object
#' @export
summary.adsegment_study <- function(object, ...) {
  metrics <- object$fits[setdiff(names(object$fits), c("k", "fold"))]
  fits <- tibble::as_tibble(stats::aggregate(metrics, object$fits["k"], mean))
  gains <- get_default_reach_gains(object)
  new_summary(object, list(gains = gains, fits = fits, removed = object$removed))
}

new_summary <- function(object, tables) {
  structure(tables, description = format(object), class = "adsegment_summary")
}

#' @export
print.adsegment_summary <- function(x, ...) {
  writeLines(attr(x, "description"))
  for (name in names(Filter(nrow, unclass(x)))) {
    writeLines(c("", paste0("$", name)))
    print(x[[name]], ...)
  }
  invisible(x)
}
