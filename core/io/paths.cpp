#include "io/paths.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "common/path.hpp"

namespace adsegment::io {
namespace {

namespace fs = std::filesystem;

Strings list_files_recursively(const fs::path& directory) {
  Strings files;
  for (fs::recursive_directory_iterator entry(directory), end; entry != end; ++entry) {
    const char first_character = to_utf8(entry->path().filename()).front();
    if (first_character == '.' || first_character == '_') {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(to_utf8(entry->path()));
    }
  }
  return files;
}

Strings expand_path(const std::string& path, const Database& database) {
  const fs::path location = to_path(path);
  if (fs::is_regular_file(location)) return {path};
  if (fs::is_directory(location)) return list_files_recursively(location);
  // Pipes are rejected, because header detection would consume their first rows.
  if (fs::exists(location))
    database.throw_input_error(quote_text(path) +
                               " is not a file. Save the data to a regular file.");
  if (path.find("://") != std::string::npos) {
    database.throw_input_error(quote_text(path) +
                               " is not on this machine. Download it, and give its path.");
  }
  const Column matches =
      database.query_column("SELECT file FROM glob(" + quote_sql_string(path) + ")");
  Strings files;
  for (Index i = 0; i < matches.size(); ++i) files.emplace_back(matches.get_text(i));
  return files;
}

}  // namespace

Strings find_files(const Strings& paths, const Database& database) {
  Strings files;
  std::set<fs::path> canonical_paths;
  for (const std::string& path : paths) {
    try {
      Strings matched_files = expand_path(expand_home(path), database);
      if (matched_files.empty())
        database.throw_input_error("there is no file at " + quote_text(path) + ". Check the path.");
      std::sort(matched_files.begin(), matched_files.end());
      for (const std::string& file : matched_files) {
        if (canonical_paths.insert(fs::canonical(to_path(file))).second) files.push_back(file);
      }
    } catch (const fs::filesystem_error& error) {
      database.throw_input_error(quote_text(path) + " cannot be read: " + error.code().message() +
                                 ". Check the path.");
    }
  }
  return files;
}

std::string escape_glob(const std::string& path) {
  std::string pattern;
  for (const char c : path) {
    pattern += c == '[' || c == '*' || c == '?' ? std::string{'[', c, ']'} : std::string{c};
  }
  return pattern;
}

bool has_extension(const std::string& path, const Strings& extensions) {
  std::string extension = to_utf8(to_path(path).extension());
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
}

}  // namespace adsegment::io
