// The overloads of Parser for objects, and for arguments that accept several types.
#include <algorithm>

#include "api/inputs.hpp"
#include "api/validation.hpp"
#include "bindings/common/parameters.hpp"
#include "bindings/common/parser.hpp"
#include "capping/policy/policy.hpp"
#include "capping/replay/cap_table.hpp"
#include "capping/window/other_caps.hpp"
#include "evaluation/study.hpp"
#include "table/ids.hpp"
#include "targeting/plan.hpp"

namespace adsegment::bindings {

Behaviour Parser::parse(const std::string& name, As<Behaviour> /*type*/) const {
  if (!arguments_->contains(name)) return {};
  if (const auto* matrix = arguments_->find<SparseMatrix>(name)) return *matrix;
  return parse(name, As<Frame>());
}

Strings Parser::parse(const std::string& name, As<Strings> /*type*/) const {
  const Dictionary ids =
      read_ids(api::make_argument_field(name, parse(name, As<Column>())), *context_).dictionary;
  Strings texts;
  for (Index code = 0; code < ids.size(); ++code) texts.push_back(ids.format_id(code));
  return texts;
}

Users Parser::parse(const std::string& name, As<Users> /*type*/) const {
  const auto input = parse_options<InputOptions>();
  const auto other_data = parse_options<UserDataOptions>();
  if (!arguments_->contains(name) && (other_data.events || other_data.attributes)) {
    return {std::monostate(), input, other_data};
  }
  if (holds_table(name)) return {parse(name, As<Frame>()), input, other_data};
  if (arguments_->holds_object<Audience::State>(name))
    return {parse(name, As<Audience>()), input, other_data};
  if (const auto* matrix = arguments_->find<SparseMatrix>(name))
    return {*matrix, input, other_data};
  arguments_->throw_invalid(name,
                            "an audience, a data frame or file of behaviour, or a sparse matrix");
}

Price Parser::parse(const std::string& name, As<Price> /*type*/, NumberRange range) const {
  if (holds_table(name)) return parse(name, As<Frame>());
  if (find_scalar(name) != nullptr) return parse(name, As<double>(), range);
  arguments_->throw_invalid(name, "one number, or a price for each campaign by name or in a table");
}

Duration Parser::parse(const std::string& name, As<Duration> /*type*/,
                       DurationDomain domain) const {
  if (const auto text = find_text(name)) return capping::parse_duration(*text, name, domain);
  arguments_->throw_invalid(name, api::describe_domain(domain));
}

std::vector<FixedCap> Parser::parse(const std::string& name, As<std::vector<FixedCap>> /*type*/,
                                    FixedCapList /*list*/) const {
  if (holds_table(name)) return capping::read_other_caps(parse(name, As<Frame>()), *context_);
  arguments_->throw_invalid(name, R"(a cap for each duration by name, such as 10 for "week")");
}

CampaignStart Parser::parse(const std::string& name, As<CampaignStart> /*type*/) const {
  // Text is a time, unless it ends in a file extension.
  const std::string text = find_text(name).value_or("");
  const std::size_t last_dot = text.rfind('.');
  const bool is_path = last_dot != std::string::npos && text[last_dot + 1] > '9';
  if (find_scalar(name) != nullptr && !is_path) return parse(name, As<TimePoint>());
  if (is_path || (holds_table(name) && arguments_->find<Column>(name) == nullptr))
    return parse(name, As<Frame>());
  arguments_->throw_invalid(name, "one time, or a time for each campaign by name or in a table");
}

RegressorFeatures Parser::parse(const std::string& name, As<RegressorFeatures> /*type*/,
                                NameList list) const {
  const Column* scalar = find_scalar(name);
  if (scalar == nullptr || scalar->is_text()) return parse(name, As<Strings>(), list);
  return parse(name, As<Index>(), IntegerRange{1, list.max_count});
}

LabelledCapMethod Parser::parse_method(const std::string& name, const std::string& label) const {
  const std::string path = name + "." + label;
  const Choices methods{get_cap_method_names()};
  const auto match = std::find(methods.names.begin(), methods.names.end(), label);
  if (arguments_->contains(path)) {
    Parameters parameters;
    add_options<LabelledCapMethod>(parameters);
    for (const std::string& key : parse(path, As<Strings>(), {})) {
      if (parameters.contains(key)) continue;
      throw InputError("`" + path + "` has the unknown entry " + quote_text(key) + ". Use " +
                       format_quoted_list(parameters.get_names(), "or") + ".");
    }
  } else if (match == methods.names.end()) {
    throw InputError("`" + name + "` must hold " + api::describe_domain(methods) +
                     ", or named specifications, not " + quote_text(label) + ".");
  }
  auto method = parse_options<LabelledCapMethod>(path + ".");
  method.label = label;
  if (!arguments_->contains(path + ".method")) {
    if (match == methods.names.end())
      arguments_->throw_invalid(path + ".method", api::describe_domain(methods));
    method.options.method = static_cast<CapMethod>(match - methods.names.begin());
  }
  return method;
}

std::vector<LabelledCapMethod> Parser::parse(const std::string& name,
                                             As<std::vector<LabelledCapMethod>> /*type*/) const {
  std::vector<LabelledCapMethod> methods;
  for (const std::string& label : parse(name, As<Strings>(), {}))
    methods.push_back(parse_method(name, label));
  return methods;
}

CapArgument Parser::parse(const std::string& name, As<CapArgument> /*type*/) const {
  if (arguments_->holds_object<CapPolicy::State>(name)) return parse(name, As<CapPolicy>());
  if (holds_table(name)) return parse(name, As<Frame>());
  if (find_scalar(name) == nullptr)
    arguments_->throw_invalid(name, "a number, a table or a policy");
  return capping::read_caps(api::make_scalar_field(name, parse(name, As<Column>())), *context_)[0];
}

LogOrCounts Parser::parse(const std::string& name, As<LogOrCounts> /*type*/) const {
  if (holds_table(name)) return parse(name, As<Frame>());
  return parse(name, As<ImpressionLog>());
}

ModelOrPlan Parser::parse(const std::string& name, As<ModelOrPlan> /*type*/) const {
  if (arguments_->holds_object<TargetingPlan::State>(name)) return parse(name, As<TargetingPlan>());
  return parse(name, As<LdaModel>());
}

SavedModel Parser::parse(const std::string& name, As<SavedModel> /*type*/) const {
  if (arguments_->holds_object<LdaModel::State>(name)) return parse(name, As<LdaModel>());
  if (arguments_->holds_object<TargetingPlan::State>(name)) return parse(name, As<TargetingPlan>());
  if (arguments_->holds_object<CapPolicy::State>(name)) return parse(name, As<CapPolicy>());
  arguments_->throw_invalid(name, "a fitted model");
}

LdaModel Parser::parse(const std::string& name, As<LdaModel> /*type*/) const {
  if (arguments_->holds_object<TargetingPlan::State>(name))
    return parse(name, As<TargetingPlan>()).get_model();
  return api::make_handle<LdaModel>(parse(name, As<LdaModel::State>()));
}

Study Parser::parse(const std::string& name, As<Study> /*type*/) const {
  Study::State result;
  result.study = parse(name, As<evaluation::Study>());
  return api::make_handle<Study>(std::move(result));
}

chart::ChartInput Parser::parse(const std::string& name, As<chart::ChartInput> /*type*/) const {
  std::map<std::string, Frame> tables;
  for (const auto& [key, value] : arguments_->get_values()) {
    if (key.starts_with(name + ".") && std::holds_alternative<Frame>(value))
      tables[key.substr(name.size() + 1)] = std::get<Frame>(value);
  }
  if (arguments_->holds_object<evaluation::Study>(name)) return {parse(name, As<Study>()), tables};
  if (arguments_->holds_object<TargetingPlan::State>(name))
    return {parse(name, As<TargetingPlan>()), tables};
  if (arguments_->holds_object<LdaModel::State>(name)) return {parse(name, As<LdaModel>())};
  if (arguments_->holds_object<ImpressionLog::State>(name))
    return {parse(name, As<ImpressionLog>())};
  if (const auto* frame = arguments_->find<Frame>(name)) return {*frame};
  arguments_->throw_invalid(name, chart::ChartInput::kExpected);
}

}  // namespace adsegment::bindings
