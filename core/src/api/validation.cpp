#include "api/validation.hpp"

#include <algorithm>
#include <cmath>

#include "adsegment/common/error.hpp"
#include "capping/policy/stage.hpp"
#include "capping/window/duration.hpp"
#include "common/format.hpp"
#include "lda/device.hpp"

namespace adsegment::api {
namespace {

std::string describe_number(double value) {
  return is_missing(value) ? "a missing value" : format_number(value);
}

}  // namespace

std::string describe_domain(IntegerRange range) {
  return "a whole number from " + format_integer(range.min) + " to " + format_integer(range.max);
}

std::string describe_domain(NumberRange range) {
  return "a number from " + format_number(range.min) + " to " + format_number(range.max);
}

std::string describe_domain(const Choices& choices) {
  return format_quoted_list(choices.names, "or");
}

std::string describe_domain(NonEmptyText /*text*/) { return "text"; }

std::string describe_domain(const LearnerNames& learners) {
  return format_quoted_list(learners.names, "or") + ", or a learner with fit and predict";
}

std::string describe_domain(DurationDomain domain) { return capping::describe_durations(domain); }

std::string describe_column(const Column& column) {
  if (column.type == "other") return "a value of another type";
  if (column.size() != 1) return format_count(column.size(), "value");
  if (column.is_text()) return quote_text(column.get_text(0));
  const double value = column.get_number(0);
  if (is_missing(value)) return describe_number(value);
  if (column.type == "bool") return "true or false";
  return column.type == "time" ? "a time" : describe_number(value);
}

void throw_invalid_argument(const std::string& name, const std::string& expected,
                            const std::string& actual) {
  throw InputError("`" + name + "` must be " + expected + ", not " + actual + ".");
}

void validate_value(const std::string& name, double value, IntegerRange range) {
  if (value != std::floor(value) || value < static_cast<double>(range.min) ||
      value > static_cast<double>(range.max)) {
    throw_invalid_argument(name, describe_domain(range), describe_number(value));
  }
}

void validate_value(const std::string& name, const std::vector<Index>& values, IntegerRange range) {
  if (values.empty()) throw_invalid_argument(name, describe_domain(range), "0 values");
  for (const Index value : values) validate_value(name, value, range);
}

void validate_value(const std::string& name, double value, NumberRange range) {
  if (is_missing(value) || value < range.min || value > range.max)
    throw_invalid_argument(name, describe_domain(range), describe_number(value));
}

void validate_value(const std::string& name, const Price& price, NumberRange range) {
  if (const auto* value = std::get_if<double>(&price)) validate_value(name, *value, range);
}

void validate_value(const std::string& name, Index enumerator, const Choices& choices) {
  if (enumerator >= std::ssize(choices.names))
    throw_invalid_argument(name, describe_domain(choices), format_integer(enumerator));
}

void validate_value(const std::string& name, const std::string& value, NonEmptyText text) {
  if (value.empty()) throw_invalid_argument(name, describe_domain(text), quote_text(value));
  // The operating system would truncate a path at the NUL, and so access another file.
  if (value.find('\0') != std::string::npos)
    throw_invalid_argument(name, "text without a NUL", quote_text(value));
}

void validate_value(const std::string& name, const std::string& value,
                    const LearnerNames& learners) {
  if (!capping::is_custom_learner(value) && !capping::contains(learners.names, value))
    throw_invalid_argument(name, describe_domain(learners), quote_text(value));
}

void validate_value(const std::string& name, const Strings& names, NameList list) {
  if (std::ssize(names) > list.max_count) {
    throw_invalid_argument(name, "at most " + format_count(list.max_count, "name"),
                           format_count(std::ssize(names), "value"));
  }
  for (auto element = names.begin(); element != names.end(); ++element) {
    if (std::find(names.begin(), element, *element) != element)
      throw InputError("`" + name + "` has " + quote_text(*element) + " twice. Give it once.");
  }
}

void validate_value(const std::string& name, const RegressorFeatures& features, NameList list) {
  if (const auto* names = std::get_if<Strings>(&features)) validate_value(name, *names, list);
  if (const auto* count = std::get_if<Index>(&features))
    validate_value(name, *count, IntegerRange{1, list.max_count});
}

void validate_value(const std::string& name, const Duration& duration, DurationDomain domain) {
  validate_value(name, duration.unit, Choices{get_period_names()});
  if (duration.is_in_domain(domain)) return;
  throw_invalid_argument(name, describe_domain(domain),
                         quote_text(capping::format_duration(duration)));
}

void validate_value(const std::string& name, const std::vector<FixedCap>& caps, FixedCapList list) {
  if (std::ssize(caps) > list.max_count) {
    throw_invalid_argument(name, "at most " + format_count(list.max_count, "cap"),
                           format_count(std::ssize(caps), "cap"));
  }
  for (const FixedCap& fixed : caps) {
    validate_value(name + ".per", fixed.per, DurationDomain::kWindow);
    validate_value(name + ".cap", fixed.cap, IntegerRange{1, kMaxCount});
    validate_value(name + ".window", fixed.window, Choices{get_window_type_names()});
  }
}

void validate_combination(const CountingOptions& counting) {
  if (counting.window == WindowType::kCalendar || !counting.per.is_lifetime() ||
      !counting.other_caps.empty()) {
    return;
  }
  throw InputError("`window` is " +
                   quote_text(get_window_type_names()[static_cast<int>(counting.window)]) +
                   R"(, but the cap is for life. Give `per`, such as "day", or omit `window`.)");
}

void validate_combination(const LdaOptions& options) {
  lda::validate_device(options.method, options.device);
  if (options.method != LdaMethod::kGibbs) return;
  const auto require_unset_option = [](const std::string& name, const auto& value,
                                       auto /*domain*/) {
    if (!value) return;
    throw InputError("`" + name + R"(` applies to the methods "online" and "variational" only. )" +
                     "Change `method`, or omit `" + name + "`.");
  };
  LdaOptions::visit_minibatch_options(options, require_unset_option);
}

}  // namespace adsegment::api
