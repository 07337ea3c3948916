// The byte encoding of an archive, specified in docs/model-format.md. Model files, partition files
// and the records on a cluster all use it.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "serialization/archive.hpp"

namespace adsegment::serialization {

// The first bytes of an encoded archive.
constexpr std::string_view kMagic = "ADSEGMNT";
constexpr Index kMaxKeySize = 65'536;

// Returns the number of bytes that encode_archive() writes.
Index get_encoded_size(const Archive& archive);

void encode_archive(const Archive& archive,
                    const std::function<void(std::string_view)>& write_bytes);

// Decodes an archive of `encoded_size` bytes, or throws InvalidStateError. `read_bytes` must fill
// its argument with the next bytes. If the argument is longer than `kMaxKeySize`, `read_bytes` may
// fill it after this function returns.
Archive decode_archive(Index encoded_size, const std::function<void(std::span<char>)>& read_bytes,
                       const std::string& source_name = "");

}  // namespace adsegment::serialization
