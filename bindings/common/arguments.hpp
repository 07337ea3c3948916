#pragma once

#include <map>
#include <string>
#include <utility>
#include <variant>

#include "adsegment/common/strings.hpp"
#include "adsegment/table/table.hpp"
#include "serialization/archive.hpp"

namespace adsegment::bindings {

// A scalar is a column of one row, a dictionary or named list is a frame, and an object is its
// archive.
using Argument = std::variant<Column, Frame, SparseMatrix, serialization::Archive>;

// The arguments that the user supplied, unvalidated. Hosts omit defaults, None and NULL. A name
// such as "methods.forest" is a component of the argument "methods".
class Arguments {
 public:
  void set(const std::string& name, Argument value) { values_[name] = std::move(value); }
  bool contains(const std::string& name) const { return values_.contains(name); }
  const std::map<std::string, Argument>& get_values() const { return values_; }

  // Returns the argument `name` if it is present with this shape, and otherwise null.
  template <class Shape>
  const Shape* find(const std::string& name) const {
    return contains(name) ? std::get_if<Shape>(&values_.at(name)) : nullptr;
  }

  // Returns whether the argument `name` is an archive of the kind `State::kKind`.
  template <class State>
  bool holds_object(const std::string& name) const {
    const auto* archive = find<serialization::Archive>(name);
    return archive != nullptr && serialization::read_archive_kind(*archive) == State::kKind;
  }

  // Throws InputError, stating that the argument `name` is missing or must be `expected`.
  [[noreturn]] void throw_invalid(const std::string& name, const std::string& expected) const;

 private:
  std::map<std::string, Argument> values_;
};

}  // namespace adsegment::bindings
