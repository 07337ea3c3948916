// The single native routine, which converts the arguments, calls the core and converts the result.
// R/call.R is the R side. Each list that is exchanged identifies its type in the element `shape`.
#include "bindings/common/call.hpp"

#include <R_ext/Visibility.h>

#include "adsegment/common/interrupt.hpp"
#include "columns.h"
#include "snapshots.h"

namespace adsegment::r {
namespace {

using Rcpp::List;
using Rcpp::Named;
using OwnerPointer = Rcpp::XPtr<std::shared_ptr<const void>>;

Rcpp::RObject from_string_list(const Strings& strings) { return from_texts(to_texts(strings)); }

Rcpp::RObject from_result(const Column& column) { return from_column(column); }
Rcpp::RObject from_result(const Table& table);

// Forwards each service to the function of the same name in the list from R/host.R.
class RHost final : public ProgressObserver,
                    public MessageSink,
                    public Tokenizer,
                    public Calendar,
                    public SqlConnection,
                    public Transcoder,
                    public TemporaryStorage,
                    public Learners {
 public:
  explicit RHost(SEXP callbacks) : callbacks_(callbacks) {}

  void report_progress(double fraction) override {
    Rcpp::checkUserInterrupt();
    progress_ = std::max(progress_, fraction);
    get_callback("report_progress")(progress_);
  }
  void show_message(const std::string& message) override {
    get_callback("show_message")(from_string_list({message}));
  }
  Column find_words(const Column& texts, const std::string& pattern) override {
    return copy_column(get_callback("find_words")(from_result(texts), from_string_list({pattern})));
  }
  Column parse_times(const Column& texts) override {
    return copy_column(get_callback("parse_times")(from_result(texts)));
  }
  Column get_utc_offsets(const Column& times, const std::string& time_zone) override {
    return copy_column(
        get_callback("get_utc_offsets")(from_result(times), from_string_list({time_zone})));
  }
  std::optional<std::string> run_query(const std::string& sql,
                                       std::vector<Column>& columns) override {
    const Rcpp::RObject result = get_callback("run_query")(from_string_list({sql}));
    if (TYPEOF(result) == STRSXP) return Rcpp::as<std::string>(result);
    const List result_columns(result);
    for (SEXP column : result_columns) columns.push_back(copy_column(column));
    return std::nullopt;
  }
  std::string copy_as_utf8(const std::string& path, const std::string& encoding) override {
    return Rcpp::as<std::string>(
        get_callback("copy_as_utf8")(from_string_list({path}), from_string_list({encoding})));
  }
  std::string get_temporary_directory() override {
    return Rcpp::as<std::string>(get_callback("get_temporary_directory")());
  }
  void fit(const std::string& stage, const std::string& learner, const Table& x, const Column& y,
           int seed) override {
    get_callback("fit")(stage, from_string_list({learner}), from_result(x), from_result(y), seed);
  }
  Column predict(const std::string& stage, const Table& x) override {
    return copy_column(get_callback("predict")(stage, from_result(x)));
  }

 private:
  Rcpp::Function get_callback(const char* name) { return callbacks_[name]; }

  List callbacks_;
  double progress_ = 0;
};

bindings::Argument to_argument(const List& value, ProtectedObjects& protected_objects) {
  const auto shape = Rcpp::as<std::string>(value["shape"]);
  const auto get_column = [&](const char* name) {
    return to_column(value[name], protected_objects);
  };
  const auto get_optional_names = [&](const char* name) {
    return Rf_isNull(value[name]) == TRUE ? std::nullopt : std::optional(get_column(name));
  };
  if (shape == "column") return to_column(value, protected_objects);
  if (shape == "frame") {
    SEXP fetch = value["fetch"];
    return Frame{Rcpp::as<Strings>(value["names"]), [fetch, &protected_objects](Index i) {
                   return to_column(Rcpp::Function(fetch)(static_cast<int>(i + 1)),
                                    protected_objects);
                 }};
  }
  if (shape == "matrix") {
    const Rcpp::IntegerVector size = value["size"];
    return SparseMatrix{size[0],
                        size[1],
                        false,
                        get_column("starts"),
                        get_column("indices"),
                        get_column("values"),
                        get_optional_names("row_names"),
                        get_optional_names("column_names")};
  }
  const List state = value["state"];
  const auto keys = Rcpp::as<Strings>(state.names());
  serialization::Archive archive;
  for (Index i = 0; i < std::ssize(keys); ++i) {
    if (TYPEOF(state[i]) == EXTPTRSXP) {
      // The pointer is null in an object from readRDS().
      if (const auto* owner = OwnerPointer(VECTOR_ELT(state, i)).get())
        archive.resource_owners[keys[i]] = *owner;
      continue;
    }
    const Rcpp::RawVector bytes = state[i];
    protected_objects.emplace_back(bytes);
    archive.arrays[keys[i]] = {reinterpret_cast<const char*>(bytes.begin()), bytes.size(), nullptr};
  }
  archive.is_trusted = matches_snapshot(archive, value["snapshot"]);
  return archive;
}

template <class Pairs, class Convert>
List to_named_list(const Pairs& pairs, const Convert& convert) {
  List list(pairs.size());
  Strings names;
  for (const auto& [name, value] : pairs) {
    list[std::ssize(names)] = convert(value);
    names.push_back(name);
  }
  list.names() = from_string_list(names);
  return list;
}

Rcpp::RObject from_result(std::monostate /*empty*/) { return {}; }
Rcpp::RObject from_result(const bindings::Scalar& scalar) { return from_column(scalar.column); }

Rcpp::RObject from_result(const Table& table) {
  return List::create(Named("shape") = "table",
                      Named("columns") = to_named_list(table.get_columns(), from_column));
}

Rcpp::RObject from_result(const Matrix& matrix) {
  return List::create(Named("shape") = "matrix", Named("rows") = matrix.row_count,
                      Named("values") = from_result(Column(matrix.values)),
                      Named("column_names") = from_result(matrix.column_names));
}

Rcpp::RObject from_result(const bindings::Object& object) {
  const auto to_raw = [](const Array<char>& bytes) {
    Rcpp::RawVector raw = Rcpp::no_init(bytes.size());
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<char*>(raw.begin()));
    return raw;
  };
  const auto to_pointer = [](const std::shared_ptr<const void>& owner) {
    return OwnerPointer(new std::shared_ptr<const void>(owner));
  };
  const auto from_member = [](const bindings::Object::Member& member) {
    return std::visit([](const auto& value) { return from_result(value); }, member);
  };
  const List state = to_named_list(object.state.arrays, to_raw);
  const Rcpp::RObject snapshot =
      bindings::needs_snapshot(object.state) ? register_snapshot(state) : Rcpp::RObject();
  return List::create(Named("shape") = "object",
                      Named("kind") = serialization::read_archive_kind(object.state),
                      Named("state") = state, Named("snapshot") = snapshot,
                      Named("owners") = to_named_list(object.state.resource_owners, to_pointer),
                      Named("description") = from_string_list(object.description),
                      Named("members") = to_named_list(object.members, from_member));
}

Rcpp::RObject call_with_arguments(const std::string& function, const List& values, SEXP callbacks) {
  ProtectedObjects protected_objects;
  RHost host(callbacks);
  // Converting millions of strings takes seconds, so argument conversion must be interruptible too.
  const Context conversion_context(1, make_services(host));
  const InterruptScope scope(conversion_context);
  bindings::Arguments arguments;
  const auto names = values.size() == 0 ? Strings() : Rcpp::as<Strings>(values.names());
  for (Index i = 0; i < std::ssize(names); ++i)
    arguments.set(names[i], to_argument(values[i], protected_objects));
  try {
    return std::visit([](const auto& value) { return from_result(value); },
                      bindings::call(function, arguments, make_services(host)));
  } catch (const InputError& error) {
    return List::create(Named("shape") = "error",
                        Named("message") = from_string_list({error.what()}));
  }
}

SEXP call_core(SEXP function, SEXP values, SEXP callbacks) {
  BEGIN_RCPP
  return call_with_arguments(Rcpp::as<std::string>(function), values, callbacks);
  END_RCPP
}

}  // namespace
}  // namespace adsegment::r

extern "C" attribute_visible void R_init_adsegment(DllInfo* library) {
  static const R_CallMethodDef routines[] = {
      {"call_core", reinterpret_cast<DL_FUNC>(&adsegment::r::call_core), 3}, {nullptr, nullptr, 0}};
  R_registerRoutines(library, nullptr, routines, nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
}
