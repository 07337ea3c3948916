# The single entry point to the core, and conversion of its arguments and results.

# Calls the core function `name` with the arguments that the user supplied to the calling R
# function, except NULL values, so that the core applies its own defaults. `extra_arguments` are
# appended, and `learners` supplies the fit and predict callbacks.
call_core <- function(name, extra_arguments = list(), learners = NULL) {
  caller_frame <- parent.frame()
  parameter_names <- as.character(names(formals(sys.function(sys.parent()))))
  is_supplied <- function(parameter) !eval(call("missing", as.name(parameter)), caller_frame)
  supplied_names <- Filter(is_supplied, setdiff(parameter_names, "progress"))
  arguments <- Filter(Negate(is.null), c(mget(supplied_names, caller_frame), extra_arguments))
  has_progress <- "progress" %in% parameter_names
  progress <- if (!has_progress) FALSE else if (is_supplied("progress")) caller_frame$progress
  host <- new_host(name, progress)
  host[c("fit", "predict")] <- learners[c("fit", "predict")]
  result <- .Call(C_call_core, name, lapply(arguments, to_argument), host)
  if (identical(result$shape, "error")) {
    stop(errorCondition(result$message, class = "adsegment_error"))
  }
  from_result(result)
}

to_argument <- function(x) {
  if (inherits(x, "adsegment_object")) {
    list(shape = "state", state = get_state(x), snapshot = attr(x, "snapshot"))
  } else if (isS4(x) && methods::is(x, "sparseMatrix")) {
    to_sparse(x)
  } else if (inherits(x, "simple_triplet_matrix")) {
    to_sparse(from_triplets(x))
  } else if (is.data.frame(x) || is_named_collection(x)) {
    list(shape = "frame", names = enc2utf8(names(x)), fetch = function(i) to_column(x[[i]]))
  } else {
    to_column(x)
  }
}

# Returns the well-typed entries of the state of `x`. The core reports any other as missing.
get_state <- function(x) {
  entries <- c(list(), attr(x, "state"), attr(x, "owners"))
  entries <- entries[vapply(entries, typeof, "") %in% c("raw", "externalptr")]
  names(entries) <- as.character(names(entries))
  entries
}

is_named_collection <- function(x) {
  (is.list(x) || is.character(x)) && !is.object(x) && !is.null(names(x))
}

to_sparse <- function(x) {
  x <- Reduce(methods::as, c("CsparseMatrix", "generalMatrix", "dMatrix"), x)
  labels <- lapply(dimnames(x), function(ids) if (!is.null(ids)) to_column(ids))
  list(
    shape = "matrix", size = dim(x),
    starts = to_column(x@p), indices = to_column(x@i), values = to_column(x@x),
    row_names = labels[1][[1]], column_names = labels[2][[1]]
  )
}

# Converts a tm triplet matrix to a sparse matrix with one row per document.
from_triplets <- function(x) {
  counts <- Matrix::sparseMatrix(x$i, x$j, x = x$v, dims = c(x$nrow, x$ncol), dimnames = x$dimnames)
  if (inherits(x, "TermDocumentMatrix")) Matrix::t(counts) else counts
}

from_result <- function(result) {
  if (is.null(result)) {
    return(invisible())
  }
  switch(result$shape,
    column = from_column(result),
    table = tibble::new_tibble(lapply(result$columns, from_column)),
    matrix = matrix(
      from_column(result$values), result$rows,
      dimnames = list(seq_len(result$rows), format_ids(from_column(result$column_names)))
    ),
    object = structure(
      lapply(result$members, from_result),
      state = result$state,
      snapshot = result$snapshot,
      owners = if (length(result$owners) > 0) result$owners,
      description = result$description,
      class = c(paste0("adsegment_", result$kind), "adsegment_object")
    )
  )
}

#' @export
format.adsegment_object <- function(x, ...) {
  attr(x, "description")
}

#' @export
print.adsegment_object <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}
