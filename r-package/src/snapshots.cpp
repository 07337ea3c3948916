#include "snapshots.h"

#include <map>

namespace adsegment::r {
namespace {

std::map<SEXP, bindings::Snapshot>& get_snapshots() {
  // Never destroyed, since R's vectors cannot be released after R has exited.
  static auto* const snapshots = new std::map<SEXP, bindings::Snapshot>();
  return *snapshots;
}

}  // namespace

Rcpp::RObject register_snapshot(const Rcpp::List& state) {
  const auto keys = Rcpp::as<std::vector<std::string>>(state.names());
  bindings::Snapshot snapshot;
  for (Index i = 0; i < std::ssize(keys); ++i) {
    // The second reference makes R copy the vector before any modification.
    const auto bytes = std::make_shared<const Rcpp::RawVector>(VECTOR_ELT(state, i));
    snapshot[keys[i]] = {reinterpret_cast<const char*>(bytes->begin()), bytes->size(), bytes};
  }
  const Rcpp::RObject token = R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue);
  R_RegisterCFinalizer(token, [](SEXP collected_token) { get_snapshots().erase(collected_token); });
  get_snapshots()[token] = std::move(snapshot);
  return token;
}

bool matches_snapshot(const serialization::Archive& state, SEXP token) {
  const auto entry = get_snapshots().find(token);
  return entry != get_snapshots().end() && bindings::is_unmodified(state, entry->second);
}

}  // namespace adsegment::r
