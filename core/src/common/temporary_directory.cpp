#include "common/temporary_directory.hpp"

#include <random>

#ifdef _WIN32
#include <process.h>
#else
#include <unistd.h>
#endif

#include "adsegment/common/error.hpp"
#include "common/format.hpp"
#include "common/path.hpp"

namespace adsegment::inline common {

Resource create_temporary_directory(const Context& context) {
  namespace fs = std::filesystem;
  const std::string parent = context.get_temporary_directory();
  fs::path path;
  std::error_code error;
  do {
    path = fs::absolute(to_path(parent)) / ("adsegment-" + std::to_string(std::random_device()()));
  } while (!fs::create_directory(path, error) && !error);
  if (error) {
    throw InputError("Cannot create a directory in " + quote_text(parent) + ": " + error.message() +
                     ". Set TMPDIR to another directory.");
  }
  // A file system without permissions is not an error.
  fs::permissions(path, fs::perms::owner_all, error);
  const auto remove_directory = [creator = getpid()](const fs::path* directory) {
    std::error_code ignored;
    if (getpid() == creator) fs::remove_all(*directory, ignored);
    delete directory;
  };
  return {to_utf8(path), std::shared_ptr<const void>(new fs::path(path), remove_directory)};
}

}  // namespace adsegment::inline common
