#' Compute a chart's layout as tables
#'
#' Returns the data that [autoplot()][autoplot.adsegment_object] renders, for use with any plotting
#' library.
#'
#' @param x A study, a plan, an LDA model, an impression log, or the result of [frequency_curve()],
#'   [compare_caps()] or [cap_examples()].
#' @param type For a study: `"gains"` (the default), `"lift"`, `"metrics"` or `"entropy"` against k,
#'   or `"ads"` over recall and precision. For a plan: `"gains"` or `"tokens"`. Other results have
#'   one chart type.
#' @param k The values of k to plot for `"gains"`, or a single k for `"ads"`.
#' @param select_by,constraint For `"metrics"` and `"ads"`, as in [study_ads()].
#' @param estimate For `"ads"`, as in [study_ads()].
#' @param n,segments For `"tokens"`: the token count per segment (8) and the segments to plot (the
#'   12 largest).
#' @inheritParams as_audience
#' @return A chart, which is a list of:
#' * `title` and `subtitle`, which may be missing.
#' * `marks`: `mark`, `panel`, `series`, `x`, `y`, `x_end`, `y_end`. A line or point is at `x` and
#'   `y`. A bar or segment runs from there to `x_end` and `y_end`, and a ribbon from `y` to `y_end`.
#' * `series`: `series`, `colour`, `dash`, `shape`, and whether it is `listed` in the legend.
#' * `panels`: `panel`, `heading`. Panels share the x range, in a grid with `columns` columns.
#' * `axes`: `axis`, `label`, `scale` (linear, percent or log).
#' * `ticks`: `axis`, `at`, `label`. An axis may have no rows.
#' * `width` and `height`: the recommended size, in inches.
#' @examples
#' model <- fit_lda(example_search_log()$behaviour, k = 8)
#' as_chart(model, n = 5)$marks
#' @export
as_chart <- function(x, type = NULL, k = NULL, select_by = NULL, constraint = NULL, estimate = NULL,
                     n = NULL, segments = NULL, threads = NULL) {
  tables <- if (!missing(x) && inherits(x, "adsegment_object")) get_tables(x) else list()
  call_core("as_chart", extra_arguments = stats::setNames(tables, sprintf("x.%s", names(tables))))
}

#' Plot a result
#'
#' `autoplot()` returns a ggplot object, and `plot()` prints it. Both require ggplot2.
#'
#' @param object,x Any input of [as_chart()], or a chart.
#' @param y,type The `type` of [as_chart()].
#' @param ... Passed to [as_chart()].
#' @return A ggplot.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' log <- example_search_log()
#' study <- cross_validate(as_audience(log$events, log$behaviour), k = c(4, 8))
#' plot(study)
#' ggplot2::autoplot(study, "metrics") + ggplot2::labs(title = "Our segments")
#' @exportS3Method ggplot2::autoplot
autoplot.adsegment_object <- function(object, type = NULL, ...) { # nolint: object_name_linter.
  is_final_chart <- inherits(object, "adsegment_chart") && is.null(type) && ...length() == 0
  draw_chart(if (is_final_chart) object else as_chart(object, type, ...))
}

#' @rdname autoplot.adsegment_object
#' @exportS3Method ggplot2::autoplot
autoplot.adsegment_table <- autoplot.adsegment_object # nolint: object_name_linter.

#' @rdname autoplot.adsegment_object
#' @export
plot.adsegment_object <- function(x, y = NULL, type = y, ...) {
  chart_plot <- autoplot.adsegment_object(x, type, ...)
  print(chart_plot)
  invisible(chart_plot)
}

#' @rdname autoplot.adsegment_object
#' @export
plot.adsegment_table <- plot.adsegment_object

# Adds the class that `plot()` dispatches on to `table`. A partitioned table is returned unchanged.
mark_plottable <- function(table) {
  if (is.data.frame(table)) tibble::new_tibble(table, class = "adsegment_table") else table
}

get_tables <- function(object) {
  Filter(is.data.frame, unclass(object))
}
