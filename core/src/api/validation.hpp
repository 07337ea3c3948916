// Checks values against the domains in adsegment/common/options.hpp.
#pragma once

#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "adsegment/capping/policy_options.hpp"
#include "adsegment/lda/options.hpp"

namespace adsegment::api {

// Each overload completes the sentence "`name` must be ...".
std::string describe_domain(IntegerRange range);
std::string describe_domain(NumberRange range);
std::string describe_domain(const Choices& choices);
std::string describe_domain(NonEmptyText text);
std::string describe_domain(const LearnerNames& learners);
std::string describe_domain(DurationDomain domain);

// Describes an argument's value in words that are correct in both R and Python.
std::string describe_column(const Column& column);

// Throws InputError with the message "`name` must be `expected`, not `actual`."
[[noreturn]] void throw_invalid_argument(const std::string& name, const std::string& expected,
                                         const std::string& actual);

// Each overload throws InputError if the argument `name` is outside the domain.
void validate_value(const std::string& name, double value, IntegerRange range);
void validate_value(const std::string& name, const std::vector<Index>& values, IntegerRange range);
void validate_value(const std::string& name, double value, NumberRange range);
void validate_value(const std::string& name, const Price& price, NumberRange range);
void validate_value(const std::string& name, Index enumerator, const Choices& choices);
void validate_value(const std::string& name, const std::string& value, NonEmptyText text);
void validate_value(const std::string& name, const std::string& value,
                    const LearnerNames& learners);
void validate_value(const std::string& name, const Strings& names, NameList list);
void validate_value(const std::string& name, const RegressorFeatures& features, NameList list);
void validate_value(const std::string& name, const Duration& duration, DurationDomain domain);
void validate_value(const std::string& name, const std::vector<FixedCap>& caps, FixedCapList list);

inline void validate_value(const std::string& name, std::integral auto value, IntegerRange range) {
  validate_value(name, static_cast<double>(value), range);
}
template <class Enum>
  requires std::is_enum_v<Enum>
void validate_value(const std::string& name, Enum value, const Choices& choices) {
  validate_value(name, static_cast<Index>(value), choices);
}
template <class T, class Domain>
void validate_value(const std::string& name, const std::optional<T>& value, const Domain& domain) {
  if (value) validate_value(name, *value, domain);
}

// Throws InputError if `options` sets a minibatch option for the Gibbs sampler, or a GPU for
// another method.
void validate_combination(const LdaOptions& options);
// Throws InputError if `counting` sets a window type but has no finite window.
void validate_combination(const CountingOptions& counting);

// The visitor of validate_options().
struct OptionValidator {
  std::string prefix;

  template <HasOptions Options>
  void operator()(const Options& options) const {
    Options::visit_options(options, *this);
    if constexpr (requires { validate_combination(options); }) validate_combination(options);
  }
  template <class T>
  void operator()(const char* /*name*/, const T& /*value*/) const {}
  template <class T, class Domain>
  void operator()(const char* name, const T& value, const Domain& domain) const {
    validate_value(prefix + name, value, domain);
  }
};

// Throws InputError for the first invalid member of `options`, whose name follows `prefix`.
template <HasOptions Options>
void validate_options(const Options& options, const std::string& prefix = "") {
  OptionValidator{prefix}(options);
}

}  // namespace adsegment::api
