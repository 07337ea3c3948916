# Converts columns between R classes and the core's wire format.

new_wire_column <- function(values, type, codes = NULL) {
  list(shape = "column", values = values, type = type, codes = codes)
}

# Converts `x` to a wire column. An unsupported class gets the type "other", which the core rejects.
to_column <- function(x) {
  if (is.factor(x)) {
    new_wire_column(levels(x), "text", codes = x)
  } else if (inherits(x, "integer64")) {
    new_wire_column(x, "int64")
  } else if (inherits(x, c("Date", "POSIXt"))) {
    new_wire_column(if (inherits(x, "POSIXct")) x else as.numeric(as.POSIXct(x)), "time")
  } else if (typeof(x) %in% names(wire_types) && NCOL(x) == 1) {
    new_wire_column(x, wire_types[[typeof(x)]])
  } else {
    new_wire_column(double(), "other")
  }
}

wire_types <- c(logical = "bool", integer = "int32", double = "double", character = "text")

# Converts `column` to an R vector, restoring the input type of ids.
from_column <- function(column) {
  values <- column$values
  if (inherits(values, "integer64")) {
    values <- bit64::as.integer64(values)
  }
  values <- switch(column$type,
    bool = as.logical(values),
    time = .POSIXct(values, tz = "UTC"),
    int8 = ,
    int16 = ,
    int32 = ,
    uint8 = ,
    uint16 = as.integer(values),
    values
  )
  if (is.null(column$codes)) {
    values
  } else if (column$categorical) {
    structure(column$codes, levels = format_ids(values), class = "factor")
  } else {
    values[column$codes]
  }
}

# Formats `ids` as strings. Unlike as.character(), never uses scientific notation ("1e+05").
format_ids <- function(ids) {
  if (is.double(ids) && !is.object(ids)) sprintf("%.0f", ids) else as.character(ids)
}
