// Derives a dispatcher function from the signature of a typed function.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "bindings/common/parameters.hpp"
#include "bindings/common/parser.hpp"
#include "bindings/common/to_result.hpp"

namespace adsegment::bindings {

struct Function {
  // Excludes `threads`, which every function accepts.
  Parameters parameters;
  std::function<Result(const Parser&)> run;
};
using Functions = std::map<std::string, Function>;

struct RequiredParameter {
  RequiredParameter(const char* parameter_name, IntegerRange integer_range = {})
      : name(parameter_name), range(integer_range) {}

  const char* name;
  // Only for a parameter of type Index.
  IntegerRange range;
  // Only for Behaviour, and for Users, whose UserDataOptions then become parameters.
  bool may_be_omitted = false;
};

inline RequiredParameter make_omissible(RequiredParameter parameter) {
  parameter.may_be_omitted = true;
  return parameter;
}

using RequiredParameters = std::vector<RequiredParameter>;

// Appends the parameters that a C++ parameter of type `T` stands for. `next_index` is the first
// unused element of `required`.
template <class T>
void add_parameters(Parameters& parameters, const RequiredParameters& required, Index& next_index) {
  if constexpr (HasOptions<T>) {
    add_options<T>(parameters);
  } else if constexpr (!std::is_same_v<T, Context>) {
    const RequiredParameter& parameter = required.at(next_index++);
    parameters.push_back({parameter.name, !parameter.may_be_omitted});
    if constexpr (std::is_same_v<T, Users>) {
      if (parameter.may_be_omitted) add_options<UserDataOptions>(parameters);
      add_options<InputOptions>(parameters);
    }
  }
}

// Returns the value for a C++ parameter of type `T`. `next_index` is as in add_parameters().
template <class T>
T parse_parameter(const Parser& parser, const RequiredParameters& required, Index& next_index) {
  if constexpr (HasOptions<T>) {
    return parser.parse_options<T>();
  } else if constexpr (std::is_same_v<T, Context>) {
    return parser.get_context();
  } else if constexpr (std::is_same_v<T, Index>) {
    const RequiredParameter& parameter = required.at(next_index++);
    return parser.parse(parameter.name, As<T>(), parameter.range);
  } else {
    return parser.parse(required.at(next_index++).name, As<T>());
  }
}

// Returns a function that parses the arguments of `function`, calls it and converts its result.
// `required` names, in order, the parameters that are neither option structs nor the context.
template <class Return, class... Types>
Function declare_function(Return (*function)(Types...), const RequiredParameters& required = {}) {
  Function declared;
  Index listed_count = 0;
  (add_parameters<std::decay_t<Types>>(declared.parameters, required, listed_count), ...);
  declared.run = [function, required](const Parser& parser) -> Result {
    Index parsed_count = 0;
    // Braced initialisation evaluates the elements from left to right.
    std::tuple<std::decay_t<Types>...> values{
        parse_parameter<std::decay_t<Types>>(parser, required, parsed_count)...};
    if constexpr (std::is_void_v<Return>) {
      std::apply(function, std::move(values));
      return {};
    } else {
      return to_result(std::apply(function, std::move(values)));
    }
  };
  return declared;
}

// The functions that the R and Python packages export, under the same names.
Functions declare_public_functions();
// The functions that only the packages' own code calls.
Functions declare_internal_functions();

}  // namespace adsegment::bindings
