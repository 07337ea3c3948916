#' @keywords internal
#' @useDynLib adsegment, .registration = TRUE, .fixes = "C_"
#' @importFrom Rcpp evalCpp
"_PACKAGE"
