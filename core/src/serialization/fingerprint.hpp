#pragma once

#include <cstdint>
#include <string>

#include "common/hash.hpp"
#include "serialization/archive.hpp"

namespace adsegment::serialization {

// Returns a hash of the serialised fields of `values`.
template <class... Values>
std::uint64_t compute_fingerprint(const Values&... values) {
  Archive archive;
  Index position = 0;
  (Writer(archive, "")(std::to_string(position++), values), ...);
  std::uint64_t hash = 0;
  for (const auto& [name, bytes] : archive.arrays) {
    hash = combine_hash(combine_hash(hash, hash_bytes(name)),
                        hash_bytes({bytes.data(), static_cast<std::size_t>(bytes.size())}));
  }
  return hash;
}

}  // namespace adsegment::serialization
