#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "adsegment/saving.hpp"
#include "adsegment/study.hpp"
#include "api/call.hpp"
#include "bindings/common/arguments.hpp"
#include "chart/as_chart.hpp"

namespace adsegment::bindings {

// The tag that selects an overload of Parser::parse().
template <class T>
struct As {};

struct Paths {
  Strings values;
};

// The arguments for which a function has one overload per alternative.
using CapArgument = std::variant<double, Frame, CapPolicy>;
using ModelOrPlan = std::variant<LdaModel, TargetingPlan>;
using LogOrCounts = std::variant<ImpressionLog, Frame>;

// Converts arguments to the API's types. Throws InputError for an argument that is missing or has
// the wrong type. The API validates the values.
class Parser {
 public:
  // Files are opened with `context`. Both arguments must outlive the parser.
  Parser(const Arguments& arguments, const Context& context)
      : arguments_(&arguments), context_(&context) {}

  const Arguments& get_arguments() const { return *arguments_; }
  const Context& get_context() const { return *context_; }

  // Returns the defaults of `Options`, with each argument named `prefix` + option applied.
  template <HasOptions Options>
  Options parse_options(const std::string& prefix = "") const {
    Options options;
    OptionParser{this, prefix}(options);
    return options;
  }

  // Each overload converts the argument `name`. The domain is that of visit_options().
  bool parse(const std::string& name, As<bool> type) const;
  Index parse(const std::string& name, As<Index> type, IntegerRange range) const;
  std::uint64_t parse(const std::string& name, As<std::uint64_t> type, IntegerRange range) const;
  std::vector<Index> parse(const std::string& name, As<std::vector<Index>> type,
                           IntegerRange range) const;
  double parse(const std::string& name, As<double> type, NumberRange range) const;
  Index parse(const std::string& name, As<Index> type, const Choices& choices) const;
  std::string parse(const std::string& name, As<std::string> type, NonEmptyText text = {}) const;
  std::string parse(const std::string& name, As<std::string> type,
                    const LearnerNames& learners) const;
  Strings parse(const std::string& name, As<Strings> type, NameList list) const;
  // Accepts text or whole numbers, with repeats.
  Strings parse(const std::string& name, As<Strings> type) const;
  Paths parse(const std::string& name, As<Paths> type) const;
  Column parse(const std::string& name, As<Column> type) const;
  TimePoint parse(const std::string& name, As<TimePoint> type) const;
  ColumnMap parse(const std::string& name, As<ColumnMap> type) const;
  SparseMatrix parse(const std::string& name, As<SparseMatrix> type) const;
  // Accepts a data frame, paths, a log_file() or a partitioned result. For a table on a cluster,
  // the host passes a frame with no rows, and the partition count as `name`.partitions.
  Frame parse(const std::string& name, As<Frame> type) const;
  Behaviour parse(const std::string& name, As<Behaviour> type) const;
  Users parse(const std::string& name, As<Users> type) const;
  Price parse(const std::string& name, As<Price> type, NumberRange range) const;
  Duration parse(const std::string& name, As<Duration> type, DurationDomain domain) const;
  std::vector<FixedCap> parse(const std::string& name, As<std::vector<FixedCap>> type,
                              FixedCapList list) const;
  CampaignStart parse(const std::string& name, As<CampaignStart> type) const;
  RegressorFeatures parse(const std::string& name, As<RegressorFeatures> type, NameList list) const;
  // `name` holds the labels. A label is a method's name, unless `name`.LABEL lists the keys of a
  // specification, whose values are in `name`.LABEL.KEY.
  std::vector<LabelledCapMethod> parse(const std::string& name,
                                       As<std::vector<LabelledCapMethod>> type) const;
  CapArgument parse(const std::string& name, As<CapArgument> type) const;
  LogOrCounts parse(const std::string& name, As<LogOrCounts> type) const;
  ModelOrPlan parse(const std::string& name, As<ModelOrPlan> type) const;
  SavedModel parse(const std::string& name, As<SavedModel> type) const;
  // Also accepts a plan, and returns its model.
  LdaModel parse(const std::string& name, As<LdaModel> type) const;
  // The result has only the state that study_ads() and study_users() need.
  Study parse(const std::string& name, As<Study> type) const;
  // The host passes each table of an object as `name`.MEMBER.
  chart::ChartInput parse(const std::string& name, As<chart::ChartInput> type) const;

  template <class Enum>
    requires std::is_enum_v<Enum>
  Enum parse(const std::string& name, As<Enum> /*type*/, const Choices& choices) const {
    return static_cast<Enum>(parse(name, As<Index>(), choices));
  }
  template <class T, class... Domain>
  T parse(const std::string& name, As<std::optional<T>> /*type*/, const Domain&... domain) const {
    return parse(name, As<T>(), domain...);
  }
  // Any other handle.
  template <class Object, class State = typename Object::State>
  Object parse(const std::string& name, As<Object> /*type*/) const {
    return api::make_handle<Object>(parse(name, As<State>()));
  }
  // The state of an object.
  template <class State>
    requires requires { State::kKind; }
  State parse(const std::string& name, As<State> /*type*/) const {
    if (!arguments_->holds_object<State>(name)) arguments_->throw_invalid(name, State::kExpected);
    return serialization::unpack_object<State>(*arguments_->find<serialization::Archive>(name));
  }

 private:
  struct OptionParser {
    const Parser* parser;
    std::string prefix;

    template <HasOptions Options>
    void operator()(Options& options) const {
      Options::visit_options(options, *this);
    }
    template <class T, class... Domain>
    void operator()(const char* name, T& member, const Domain&... domain) const {
      if (parser->arguments_->contains(prefix + name))
        member = parser->parse(prefix + name, As<T>(), domain...);
    }
  };

  // Returns the argument `name` if it is a column of one row, and otherwise null.
  const Column* find_scalar(const std::string& name) const;
  std::optional<std::string> find_text(const std::string& name) const;
  // Returns one or more non-empty strings. `expected` describes them in the error message.
  Strings parse_paths(const std::string& name, const std::string& expected) const;
  bool holds_table(const std::string& name) const;
  LabelledCapMethod parse_method(const std::string& name, const std::string& label) const;

  const Arguments* arguments_;
  const Context* context_;
};

}  // namespace adsegment::bindings
