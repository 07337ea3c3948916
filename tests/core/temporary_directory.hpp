#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <string_view>

namespace adsegment {

// A temporary directory that the destructor deletes recursively.
class TemporaryDirectory {
 public:
  TemporaryDirectory() { std::filesystem::create_directories(root_); }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  std::string get_path(const std::string& name = "") const { return (root_ / name).string(); }

  // Writes `bytes` to the relative path `name` and returns the full path.
  std::string write_file(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    // Removes the file first, because some file systems flush an overwritten file to disk.
    std::filesystem::remove(root_ / name);
    std::ofstream(root_ / name, std::ios::binary) << bytes;
    return get_path(name);
  }

 private:
  std::filesystem::path root_ = std::filesystem::temp_directory_path() /
                                ("adsegment-test-" + std::to_string(std::random_device()()));
};

}  // namespace adsegment
