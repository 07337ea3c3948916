#pragma once

#include <string>
#include <string_view>

namespace adsegment::serialization {

// Writes `bytes` to a temporary file in the directory of `path`, syncs it to disk and renames it to
// `path`. On failure, an existing file at `path` is unchanged.
void write_file_atomically(const std::string& path, std::string_view bytes);

}  // namespace adsegment::serialization
