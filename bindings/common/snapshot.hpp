// Validating a large state scans all of its rows, which can take as long as the call itself. So a
// binding keeps a snapshot of the immutable arrays that it gave to the host, and a state that comes
// back in the same memory is not scanned again. A snapshot is never stored.
#pragma once

#include <algorithm>

#include "serialization/archive.hpp"

namespace adsegment::bindings {

// Keeps its arrays alive, so that their addresses cannot be reused.
using Snapshot = decltype(serialization::Archive::arrays);

inline bool needs_snapshot(const serialization::Archive& state) {
  constexpr Index kMinByteCount = 1'000'000;
  Index byte_count = 0;
  for (const auto& [key, bytes] : state.arrays) byte_count += bytes.size();
  return byte_count >= kMinByteCount;
}

inline bool is_unmodified(const serialization::Archive& state, const Snapshot& snapshot) {
  return std::ranges::equal(state.arrays, snapshot, [](const auto& actual, const auto& expected) {
    return actual.first == expected.first && actual.second.size() == expected.second.size() &&
           (actual.second.empty() || actual.second.data() == expected.second.data());
  });
}

}  // namespace adsegment::bindings
