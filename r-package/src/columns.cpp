#include "columns.h"

#include <cstring>

#include "adsegment/common/interrupt.hpp"
#include "common/key_indexer.hpp"

namespace adsegment::r {
namespace {

template <class T>
Array<T> borrow_vector(SEXP vector) {
  return {static_cast<const T*>(DATAPTR_RO(vector)), Rf_xlength(vector), nullptr};
}

std::string_view to_utf8(SEXP string) {
  if (string == NA_STRING) return "";
  return Rf_getCharCE(string) == CE_LATIN1 ? Rf_translateCharUTF8(string) : CHAR(string);
}

// R interns strings, so distinct strings are identified by their addresses.
Column from_strings(SEXP strings) {
  const SEXP* elements = STRING_PTR_RO(strings);
  Buffer<std::int32_t> codes(Rf_xlength(strings));
  KeyIndexer<std::int64_t> addresses;
  addresses.index_keys(
      0, std::ssize(codes), [&](Index i) { return reinterpret_cast<std::intptr_t>(elements[i]); },
      codes.data());
  TextsBuilder texts;
  Index distinct_count = 0;
  for (const Index row : make_interruptible_range(std::ssize(codes))) {
    if (codes[row] < distinct_count) continue;
    texts.add(to_utf8(elements[row]));
    ++distinct_count;
  }
  Column column(texts.build());
  column.codes = std::move(codes);
  return column;
}

SEXP from_values(const Texts& texts, const std::string& /*type*/) { return from_texts(texts); }

SEXP from_values(const Array<std::int32_t>& values, const std::string& /*type*/) {
  return Rcpp::IntegerVector(values.begin(), values.end());
}

SEXP from_values(const Array<double>& values, const std::string& /*type*/) {
  Rcpp::NumericVector numbers = Rcpp::no_init(values.size());
  std::replace_copy_if(
      values.begin(), values.end(), numbers.begin(), [](double value) { return is_missing(value); },
      NA_REAL);
  return numbers;
}

// Returns an integer64 vector if `type` is a 64-bit id type, and a double vector otherwise.
SEXP from_values(const Array<std::int64_t>& values, const std::string& type) {
  Rcpp::NumericVector numbers = Rcpp::no_init(values.size());
  if (type == "int64" || type == "uint64") {
    if (!values.empty())
      std::memcpy(numbers.begin(), values.data(), values.size() * sizeof(double));
    numbers.attr("class") = "integer64";
  } else {
    std::transform(values.begin(), values.end(), numbers.begin(), [](std::int64_t value) {
      return is_missing(value) ? NA_REAL : static_cast<double>(value);
    });
  }
  return numbers;
}

}  // namespace

Column to_column(const Rcpp::List& column, ProtectedObjects& protected_objects) {
  protected_objects.emplace_back(column);
  SEXP values = column["values"];
  SEXP codes = column["codes"];
  const auto type = Rcpp::as<std::string>(column["type"]);
  Column converted;
  if (TYPEOF(values) == STRSXP) {
    converted = from_strings(values);
  } else if (TYPEOF(values) != REALSXP) {
    converted = borrow_vector<std::int32_t>(values);
  } else if (type == "int64") {
    converted = borrow_vector<std::int64_t>(values);
  } else {
    converted = borrow_vector<double>(values);
  }
  if (codes != R_NilValue) {
    Buffer<std::int32_t> positions(Rf_xlength(codes));
    const int* levels = INTEGER_RO(codes);
    std::transform(levels, levels + std::ssize(positions), positions.begin(), [&](int level) {
      return level < 1 || level > Rf_xlength(values) ? -1 : converted.get_value_index(level - 1);
    });
    converted.codes = std::move(positions);
  }
  converted.type = type;
  converted.is_categorical = codes != R_NilValue;
  return converted;
}

Column copy_column(const Rcpp::List& column) {
  ProtectedObjects protected_objects;
  Column copy = to_column(column, protected_objects);
  std::visit(
      [](auto& values) {
        using Values = std::decay_t<decltype(values)>;
        if constexpr (!std::is_same_v<Values, Texts>) {
          values = Buffer<typename Values::Element>(values.begin(), values.end());
        }
      },
      copy.values);
  return copy;
}

SEXP from_texts(const Texts& texts) {
  const Rcpp::CharacterVector strings(texts.size());
  for (const Index i : make_interruptible_range(texts.size())) {
    const std::string_view text = texts[i];
    SET_STRING_ELT(strings, i,
                   text.empty()
                       ? NA_STRING
                       : Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8));
  }
  return strings;
}

SEXP from_column(const Column& column) {
  const Rcpp::RObject values =
      std::visit([&](const auto& array) { return from_values(array, column.type); }, column.values);
  Rcpp::RObject codes;
  if (column.codes) {
    Rcpp::IntegerVector one_based_codes = Rcpp::no_init(column.codes->size());
    std::transform(column.codes->begin(), column.codes->end(), one_based_codes.begin(),
                   [](std::int32_t code) { return code < 0 ? NA_INTEGER : code + 1; });
    codes = one_based_codes;
  }
  return Rcpp::List::create(Rcpp::Named("shape") = "column", Rcpp::Named("values") = values,
                            Rcpp::Named("type") = column.type, Rcpp::Named("codes") = codes,
                            Rcpp::Named("categorical") = column.is_categorical);
}

}  // namespace adsegment::r
