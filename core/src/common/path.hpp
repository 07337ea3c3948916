// Paths cross the core's interfaces as UTF-8 strings, whatever the platform's native encoding.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace adsegment::inline common {

inline std::filesystem::path to_path(const std::string& utf8) {
  return std::u8string(utf8.begin(), utf8.end());
}

inline std::string to_utf8(const std::filesystem::path& path) {
  const std::u8string utf8 = path.u8string();
  return {utf8.begin(), utf8.end()};
}

// Replaces the "~" of a leading "~/" in `path` with $HOME.
inline std::string expand_home(const std::string& path) {
  const char* home = std::getenv("HOME");
  return home != nullptr && path.starts_with("~/") ? home + path.substr(1) : path;
}

}  // namespace adsegment::inline common
