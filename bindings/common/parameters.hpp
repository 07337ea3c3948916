// The declared parameters of a dispatcher function, with their defaults as text.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "adsegment/capping/policy_options.hpp"
#include "common/format.hpp"

namespace adsegment::bindings {

struct Parameter {
  std::string name;
  bool is_required = false;
  // A list is comma-separated. Empty if the default is unset or depends on the data.
  std::string default_value = {};
};

struct Parameters : std::vector<Parameter> {
  static Parameters from_names(const Strings& names) {
    Parameters parameters;
    for (const std::string& name : names) parameters.push_back({name});
    return parameters;
  }

  bool contains(std::string_view name) const {
    return std::any_of(begin(), end(), [&](const Parameter& other) { return other.name == name; });
  }
  Strings get_names() const {
    Strings names;
    for (const Parameter& parameter : *this) names.push_back(parameter.name);
    return names;
  }
};

// Formats the default of an option as Parameter::default_value.
template <class T, class... Domain>
std::string format_default(const T& value, const Domain&... domain) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_arithmetic_v<T>) {
    return format_number(static_cast<double>(value));
  } else if constexpr (std::is_enum_v<T>) {
    return (domain.names, ...)[static_cast<Index>(value)];
  } else if constexpr (std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (std::is_same_v<T, LabelledCapMethod>) {
    return value.label;
  } else if constexpr (std::is_same_v<T, Column>) {
    Strings texts;
    for (Index row = 0; row < value.size(); ++row) texts.emplace_back(value.get_text(row));
    return format_default(texts);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? format_default(*value, domain...) : "";
  } else if constexpr (requires { value.front(); }) {
    std::string list;
    for (const auto& element : value) list += (list.empty() ? "" : ",") + format_default(element);
    return list;
  } else {
    return "";
  }
}

// The visitor of add_options().
struct OptionLister {
  Parameters* parameters;

  template <HasOptions Options>
  void operator()(const Options& defaults) const {
    if constexpr (requires { Options::get_fallbacks(); }) {
      const auto fallbacks = Options::get_fallbacks();
      Options::visit_options(fallbacks, *this);
    } else {
      Options::visit_options(defaults, *this);
    }
  }
  template <class T, class... Domain>
  void operator()(const char* name, const T& value, const Domain&... domain) const {
    parameters->push_back({name, false, format_default(value, domain...)});
  }
};

// Appends one parameter per member of `Options`.
template <HasOptions Options>
void add_options(Parameters& parameters) {
  OptionLister{&parameters}(Options());
}

}  // namespace adsegment::bindings
