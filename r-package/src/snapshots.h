// An object refers to its snapshot through a token: an external pointer with a null address. All
// tokens are identical(), and a token that readRDS() has restored refers to no snapshot.
#pragma once

#include "bindings/common/snapshot.hpp"
#include "columns.h"

namespace adsegment::r {

// Returns the token of a snapshot of `state`, a named list of raw vectors. The snapshot is released
// when the token is garbage-collected.
Rcpp::RObject register_snapshot(const Rcpp::List& state);

// `token` may be any R value.
bool matches_snapshot(const serialization::Archive& state, SEXP token);

}  // namespace adsegment::r
