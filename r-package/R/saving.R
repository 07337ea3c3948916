#' Save and load models
#'
#' R and Python share one file format for all models, which later versions also read. Writes are
#' atomic: if one fails, an existing file is unchanged.
#'
#' @param model A fitted model.
#' @param path The file path.
#' @return `save_model()` returns nothing, and `load_model()` the model.
#' @examples
#' path <- tempfile(fileext = ".adseg")
#' save_model(fit_lda(example_search_log()$behaviour, k = 8), path)
#' load_model(path)
#' @export
save_model <- function(model, path) {
  path <- path.expand(path)
  call_core("save_model")
}

#' @rdname save_model
#' @export
load_model <- function(path) {
  path <- path.expand(path)
  call_core("load_model")
}
