#pragma once

#include <string>

#include "io/database.hpp"

namespace adsegment::io {

// Expands `paths` (files, directories and glob patterns) to a list of distinct files. Directories
// are searched recursively, skipping names that start with "." or "_". Throws InputError if an
// element of `paths` matches no file.
Strings find_files(const Strings& paths, const Database& database);

// Returns a glob pattern that matches only `path`. DuckDB interprets every path as a pattern.
std::string escape_glob(const std::string& path);

// Returns whether the extension of `path`, converted to lower case, is in `extensions`.
bool has_extension(const std::string& path, const Strings& extensions);

}  // namespace adsegment::io
