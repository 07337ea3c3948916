// Conversion of columns between R and the core. R/columns.R assigns the R classes.
#pragma once

#include <Rcpp/Lightest>

#include "adsegment/table/column.hpp"

namespace adsegment::r {

// Protects R vectors from garbage collection while the core reads them without copying.
using ProtectedObjects = std::vector<Rcpp::RObject>;

// Converts `column`, a list(values, type, codes, categorical), and adds it to `protected_objects`.
Column to_column(const Rcpp::List& column, ProtectedObjects& protected_objects);
// Copies `column`. Used for callback results, which would otherwise remain protected until the end
// of an API call that may read a log in many chunks.
Column copy_column(const Rcpp::List& column);
SEXP from_column(const Column& column);

SEXP from_texts(const Texts& texts);

}  // namespace adsegment::r
