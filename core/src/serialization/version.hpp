#pragma once

#include <stdexcept>

#include "adsegment/common/array.hpp"

namespace adsegment::serialization {

// The version that this release writes. It reads this version and all earlier ones.
//
// To add a stored member:
//   1. Increment kFormatVersion, unless it has been incremented since the last release.
//   2. In visit_fields(), write `visit.since(2, "key", self.member)` with that version. An older
//      object loads with the member's default, which must therefore give the older behaviour.
//   3. Check the member in validate_fields(), which must accept the default.
//   4. Describe the member in docs/model-format.md, and add an object to tests/fixtures.
// Never change an existing key, enumerator value or kStoredMembers list. To extend the elements of
// an array, add a parallel array.
constexpr Index kFormatVersion = 2;

// The version that introduced a member. A value above kFormatVersion does not compile, because the
// member would be written but never loaded.
struct MemberVersion {
  consteval MemberVersion(Index version) : value(version) {
    if (version > kFormatVersion) throw std::logic_error("increment kFormatVersion");
  }

  Index value;
};

}  // namespace adsegment::serialization
