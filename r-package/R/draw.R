# Renders a chart with ggplot2. `as_chart()` documents the chart's tables.

utils::globalVariables(".data")

draw_chart <- function(chart) {
  if (!requireNamespace("ggplot2", quietly = TRUE)) {
    stop('Plots need ggplot2: install.packages("ggplot2")', call. = FALSE)
  }
  marks <- chart$marks
  marks$series <- factor(marks$series, chart$series$series)
  convert_na_to_null <- function(x) if (!is.na(x)) x
  ggplot2::ggplot(marks, ggplot2::aes(.data$x, .data$y)) +
    lapply(unique(marks$mark), make_mark_layer) +
    make_series_scales(chart$series) +
    make_axis_scale(chart, "x", ggplot2::scale_x_continuous, ggplot2::scale_x_log10) +
    make_axis_scale(chart, "y", ggplot2::scale_y_continuous, ggplot2::scale_y_log10) +
    make_facets(chart) +
    ggplot2::labs(
      title = chart$title, subtitle = convert_na_to_null(chart$subtitle),
      x = convert_na_to_null(chart$axes$label[1]), y = convert_na_to_null(chart$axes$label[2])
    ) +
    make_chart_theme()
}

make_mark_layer <- function(mark) {
  make_layer <- function(geom, mapping, ...) {
    geom(mapping, data = function(marks) marks[marks$mark == mark, ], na.rm = TRUE, ...)
  }
  aes <- ggplot2::aes
  switch(mark,
    line = make_layer(
      ggplot2::geom_line, aes(colour = .data$series, linetype = .data$series),
      linewidth = 0.7
    ),
    point = make_layer(
      ggplot2::geom_point, aes(colour = .data$series, shape = .data$series),
      size = 2
    ),
    ribbon = make_layer(
      ggplot2::geom_ribbon, aes(ymin = .data$y, ymax = .data$y_end, fill = .data$series),
      alpha = 0.18, show.legend = FALSE
    ),
    segment = make_layer(
      ggplot2::geom_segment, aes(xend = .data$x_end, yend = .data$y_end, colour = .data$series),
      linewidth = 0.7, show.legend = FALSE
    ),
    bar = make_layer(ggplot2::geom_rect, aes(
      xmin = .data$x, xmax = .data$x_end, ymin = .data$y, ymax = .data$y_end, fill = .data$series
    ))
  )
}

# Scales with the same name and breaks share one legend.
make_series_scales <- function(series) {
  make_scale <- function(aesthetic, values) {
    ggplot2::scale_discrete_manual(
      aesthetic,
      name = NULL, values = stats::setNames(values, series$series),
      limits = series$series, breaks = series$series[series$listed]
    )
  }
  shapes <- c(circle = 16, triangle = 17, square = 15, diamond = 18)
  list(
    make_scale("colour", series$colour), make_scale("fill", series$colour),
    make_scale("linetype", series$dash), make_scale("shape", shapes[series$shape])
  )
}

make_axis_scale <- function(chart, axis, make_linear_scale, make_log_scale) {
  scale_type <- chart$axes$scale[chart$axes$axis == axis]
  ticks <- chart$ticks[chart$ticks$axis == axis, ]
  make_scale <- if (scale_type == "log") make_log_scale else make_linear_scale
  format_number <- function(x) prettyNum(x, big.mark = ",", scientific = FALSE)
  if (nrow(ticks) > 0) {
    make_scale(breaks = ticks$at, labels = ticks$label)
  } else if (scale_type == "percent") {
    make_scale(labels = function(x) paste0(format_number(100 * x), "%"))
  } else {
    make_scale(labels = format_number)
  }
}

make_facets <- function(chart) {
  headings <- stats::setNames(chart$panels$heading, chart$panels$panel)
  if (!anyNA(headings)) {
    ggplot2::facet_wrap(
      "panel",
      ncol = chart$columns, scales = "free_y", labeller = ggplot2::as_labeller(headings)
    )
  }
}

make_chart_theme <- function() {
  ggplot2::theme_minimal() + ggplot2::theme(
    legend.position = "bottom",
    legend.key.width = ggplot2::unit(2, "lines"),
    legend.text = ggplot2::element_text(margin = ggplot2::margin(l = 4, r = 12)),
    panel.grid.minor = ggplot2::element_blank(),
    panel.spacing = ggplot2::unit(1, "lines"),
    plot.background = ggplot2::element_rect(fill = "white", colour = NA),
    plot.title = ggplot2::element_text(face = "bold"),
    plot.title.position = "plot",
    plot.subtitle = ggplot2::element_text(colour = "#444444"),
    strip.text = ggplot2::element_text(size = ggplot2::rel(1))
  )
}
