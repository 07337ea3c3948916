// An encoded archive followed by its checksum, in memory or in a file.
#pragma once

#include <string>
#include <string_view>

#include "serialization/archive.hpp"

namespace adsegment::serialization {

std::string to_bytes(const Archive& archive);
// Parses `bytes` and verifies the checksum. `source_name` identifies the input in error messages.
Archive from_bytes(std::string_view bytes, const std::string& source_name);

// In both functions, `path` is encoded in UTF-8.
void save_archive(const Archive& archive, const std::string& path);
Archive load_archive(const std::string& path);

}  // namespace adsegment::serialization
