#include "serialization/atomic_write.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>
#include <system_error>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include "adsegment/common/error.hpp"
#include "common/format.hpp"
#include "common/path.hpp"

namespace adsegment::serialization {
namespace {

namespace fs = std::filesystem;

#ifdef _WIN32
std::FILE* create_file(const fs::path& path) { return _wfopen(path.c_str(), L"wb"); }
int sync_to_disk(std::FILE* file) { return _commit(_fileno(file)); }
#else
std::FILE* create_file(const fs::path& path) { return std::fopen(path.c_str(), "wbx"); }
int sync_to_disk(std::FILE* file) { return fsync(fileno(file)); }
#endif

std::error_code get_last_error() { return {errno, std::generic_category()}; }

std::error_code write_new_file(const fs::path& path, std::string_view bytes,
                               fs::file_status existing_status) {
  std::FILE* file = create_file(path);
  if (file == nullptr) return get_last_error();
  std::error_code error;
  // Preserves the permissions of the replaced file. Errors are ignored, because some file systems
  // do not support permissions.
  if (fs::exists(existing_status)) fs::permissions(path, existing_status.permissions(), error);
  error.clear();
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size() || std::fflush(file) != 0 ||
      sync_to_disk(file) != 0) {
    error = get_last_error();
  }
  if (std::fclose(file) != 0 && !error) error = get_last_error();
  return error;
}

}  // namespace

void write_file_atomically(const std::string& path, std::string_view bytes) {
  std::error_code ignored_error;
  fs::path target = to_path(path);
  const fs::file_status existing_status = fs::status(target, ignored_error);
  if (fs::exists(existing_status)) {
    if (!fs::is_regular_file(existing_status)) {
      throw InputError("Cannot write " + quote_text(path) +
                       ": it is not a file. Give a file's path.");
    }
    target = fs::canonical(target);  // Replaces a symlink's target, not the symlink.
  }
  const fs::path temporary_path =
      target.parent_path() / (".adsegment-" + std::to_string(std::random_device()()) + ".tmp");

  std::error_code error = write_new_file(temporary_path, bytes, existing_status);
  if (!error) fs::rename(temporary_path, target, error);
  if (!error) return;
  fs::remove(temporary_path, ignored_error);
  throw InputError("Cannot write " + quote_text(path) + ": " + error.message() +
                   ". Check the directory and its free space. Any earlier file is unchanged.");
}

}  // namespace adsegment::serialization
