#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "adsegment/common/resource.hpp"
#include "serialization/layout.hpp"
#include "serialization/version.hpp"
#include "table/validator.hpp"

namespace adsegment::serialization {

// Validates every string and struct reachable from a stored object. Members precede the struct that
// contains them, so a struct's validate_fields() can assume that each member is valid by itself.
class ValidationVisitor {
 public:
  explicit ValidationVisitor(Validator validator) : validator_(std::move(validator)) {}

  template <class T>
  void validate_struct(const T& value) {
    T::visit_fields(value, *this);
    if constexpr (requires { value.validate_fields(validator_); })
      value.validate_fields(validator_);
  }

  template <class T>
  void since(MemberVersion /*version*/, const std::string& name, const T& value) {
    (*this)(name, value);
  }

  template <class T>
  void operator()(const std::string& /*name*/, const Array<T>& /*values*/) {
    require_declared_layout<T>();
  }
  void operator()(const std::string& name, const Resource& resource) {
    (*this)(name + ".dataset", resource.name);
  }
  void operator()(const std::string& name, const std::string& text) {
    validator_.check_text(name, text);
  }
  template <class T, class Allocator>
  void operator()(const std::string& name, const std::vector<T, Allocator>& list) {
    if constexpr (!kIsScalar<T>) visit_elements(name, list);
  }
  template <class Key, class Value>
  void operator()(const std::string& name, const std::map<Key, Value>& map) {
    visit_elements(name, map);
  }
  template <class First, class Second>
  void operator()(const std::string& name, const std::pair<First, Second>& pair) {
    (*this)(name + ".first", pair.first);
    (*this)(name + ".second", pair.second);
  }
  template <class... Types>
  void operator()(const std::string& name, const std::variant<Types...>& variant) {
    std::visit([&](const auto& value) { (*this)(name + ".value", value); }, variant);
  }
  template <class T>
  void operator()(const std::string& name, const std::optional<T>& value) {
    if (value) (*this)(name + ".0", *value);
  }
  template <class T>
  void operator()([[maybe_unused]] const std::string& name, [[maybe_unused]] const T& value) {
    if constexpr (requires { T::visit_fields(value, *this); }) {
      ValidationVisitor(validator_.enter_member(name)).validate_struct(value);
    } else {
      require_declared_layout<T>();
    }
  }

 private:
  template <class T>
  static void require_declared_layout() {
    static_assert(has_declared_layout<T>(),
                  "a struct in a stored object needs visit_fields() or kStoredMembers");
  }

  template <class Elements>
  void visit_elements(const std::string& name, const Elements& elements) {
    Index index = 0;
    for (const auto& element : elements) (*this)(name + "." + std::to_string(index++), element);
  }

  Validator validator_;
};

}  // namespace adsegment::serialization
