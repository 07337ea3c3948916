// The shapes that a dispatcher function can return. Each host converts each shape once.
#pragma once

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "adsegment/common/strings.hpp"
#include "adsegment/table/table.hpp"
#include "serialization/archive.hpp"

namespace adsegment::bindings {

// One number or string, as a column of one row.
struct Scalar {
  Column column;
};

// A host wraps an Object in a class. The host passes `state` to later calls, prints `description`,
// and exposes `members` to the user.
struct Object {
  using Member = std::variant<Scalar, Column, Table>;

  serialization::Archive state;
  Strings description;
  std::vector<std::pair<std::string, Member>> members;
};

using Result = std::variant<std::monostate, Scalar, Table, Matrix, Object>;

}  // namespace adsegment::bindings
