# The fit and predict callbacks that the core invokes during one call.

# `fitted` contains a policy's fitted learners, keyed by stage.
new_learners <- function(fitted = NULL) {
  state <- list2env(list(fitted = fitted, custom_learners = list()))
  list(
    # If `value` is a custom learner, stores it and returns its key. Otherwise returns `value`.
    register_learner = function(value) {
      if (!is.list(value) || !is.function(value[["fit"]]) || !is.function(value[["predict"]])) {
        return(value)
      }
      name <- paste0("own:", length(state$custom_learners) + 1)
      state$custom_learners[[name]] <- value
      name
    },
    fit = function(stage, name, x, y, seed) {
      entry <- list(name = name, own = state$custom_learners[[name]])
      fit <- resolve_learner(stage, entry)$fit
      entry$model <- withr::with_seed(seed, fit(prepare_learner_input(x, entry), from_column(y)))
      state$fitted[[stage]] <- entry
      NULL
    },
    predict = function(stage, x) {
      entry <- state$fitted[[stage]]
      predict <- resolve_learner(stage, entry)$predict
      to_column(withr::with_preserve_seed(predict(entry$model, prepare_learner_input(x, entry))))
    },
    get_fitted = function() state$fitted
  )
}

resolve_learner <- function(stage, entry) {
  if (!is.null(entry$own)) {
    return(entry$own)
  }
  learner <- get_builtin_learners()[[stage]][[entry$name]]
  if (!requireNamespace(learner$package, quietly = TRUE)) {
    message <- sprintf(
      'The %s "%s" needs the package %s. Run: install.packages("%3$s")',
      stage, entry$name, learner$package
    )
    stop(errorCondition(message, class = "adsegment_error"))
  }
  learner
}

# Converts `x` to a data frame. Built-in learners get the column names x1, x2, ..., because some
# packages reject non-syntactic names.
prepare_learner_input <- function(x, entry) {
  x <- as.data.frame(from_result(x))
  if (is.null(entry$own)) stats::setNames(x, paste0("x", seq_along(x))) else x
}
