#include "common/memory.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <locale>
#include <optional>
#include <sstream>

#include "adsegment/common/error.hpp"
#include "common/format.hpp"

#ifndef _WIN32
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace adsegment::inline common {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();
constexpr double kKibibyte = 1'024;
// Smaller allocations are not checked, because querying the system would take longer than the job.
constexpr double kMinCheckedBytes = 16e6;

// Returns the number after the word `key` in the file at `path`, or the file's leading number if
// `key` is empty.
std::optional<double> read_number_from_file(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; word != key && file >> word;) continue;
  double value = 0;
  return file >> value ? std::optional(value) : std::nullopt;
}

double get_available_system_memory(const std::string& root_directory) {
  const std::string path = root_directory + "/proc/meminfo";
  if (const auto available = read_number_from_file(path, "MemAvailable:")) {
    return (*available + read_number_from_file(path, "SwapFree:").value_or(0)) * kKibibyte;
  }
#ifdef _SC_PHYS_PAGES
  if (const auto page_count = static_cast<double>(sysconf(_SC_PHYS_PAGES)); page_count > 0) {
    return page_count * static_cast<double>(sysconf(_SC_PAGESIZE));
  }
#endif
  return kUnlimited;
}

double get_available_address_space([[maybe_unused]] const std::string& root_directory) {
#ifndef _WIN32
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    const double used_bytes =
        read_number_from_file(root_directory + "/proc/self/status", "VmSize:").value_or(0) *
        kKibibyte;
    return static_cast<double>(limit.rlim_cur) - used_bytes;
  }
#endif
  return kUnlimited;
}

// The mount point and memory accounting files of one cgroup version.
struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* stat_prefix;
};
constexpr CgroupFiles kCgroupV1Files{"/sys/fs/cgroup/memory", "/memory.limit_in_bytes",
                                     "/memory.usage_in_bytes", "total_"};
constexpr CgroupFiles kCgroupV2Files{"/sys/fs/cgroup", "/memory.max", "/memory.current", ""};

double get_available_cgroup_memory(const std::string& directory, const CgroupFiles& files) {
  const auto limit = read_number_from_file(directory + files.limit);
  if (!limit) return kUnlimited;
  // The page cache counts towards usage but is reclaimable.
  double page_cache_bytes = 0;
  for (const std::string lru_list : {"active_file", "inactive_file"}) {
    page_cache_bytes +=
        read_number_from_file(directory + "/memory.stat", files.stat_prefix + lru_list).value_or(0);
  }
  return *limit - read_number_from_file(directory + files.usage).value_or(0) + page_cache_bytes;
}

// Returns the minimum over the process's cgroup and its ancestors, whose limits also apply. Inside
// a container, the container's cgroup appears as the root.
double get_min_available_cgroup_memory(const std::string& root_directory) {
  double available_bytes = kUnlimited;
  std::ifstream cgroup_file(root_directory + "/proc/self/cgroup");
  for (std::string line; std::getline(cgroup_file, line);) {
    const bool is_version_2 = line.starts_with("0::");
    const std::size_t path_start = line.find('/');
    if (path_start == std::string::npos || (!is_version_2 && line.find("memory") >= path_start))
      continue;
    const CgroupFiles& files = is_version_2 ? kCgroupV2Files : kCgroupV1Files;
    const std::string mount = root_directory + files.mount;
    for (std::string cgroup_path = line.substr(path_start);;
         cgroup_path.erase(cgroup_path.rfind('/'))) {
      available_bytes =
          std::min(available_bytes, get_available_cgroup_memory(mount + cgroup_path, files));
      if (cgroup_path.empty()) break;
    }
  }
  return available_bytes;
}

std::optional<double> read_memory_override() {
  const char* setting = std::getenv("ADSEGMENT_MEMORY_GB");
  if (setting == nullptr || *setting == '\0') return std::nullopt;
  std::istringstream text(setting);
  text.imbue(std::locale::classic());
  double gigabytes = 0;
  if (text >> gigabytes && text.eof() && gigabytes > 0) return gigabytes * 1e9;
  throw InputError("ADSEGMENT_MEMORY_GB is " + quote_text(setting) +
                   ". Set it to a number of gigabytes, such as 16, or unset it.");
}

std::string format_bytes(double bytes) {
  if (bytes < 1e9) return format_integer(std::llround(bytes / 1e6)) + " MB";
  return (bytes < 1e11 ? format_number(bytes / 1e9, 3)
                       : format_integer(std::llround(bytes / 1e9))) +
         " GB";
}

}  // namespace

double get_available_memory(const std::string& root_directory) {
  return std::max(0.0, std::min({get_available_system_memory(root_directory),
                                 get_min_available_cgroup_memory(root_directory),
                                 get_available_address_space(root_directory)}));
}

void require_memory(Index item_count, Index bytes_per_item, const std::string& job_description,
                    const std::string& remedy) {
  const double required_bytes =
      static_cast<double>(item_count) * static_cast<double>(bytes_per_item);
  if (required_bytes < kMinCheckedBytes) return;
  const std::optional<double> memory_override = read_memory_override();
  const double available = memory_override ? *memory_override : get_available_memory();
  if (required_bytes <= available) return;
  const std::string limit = format_bytes(available);
  throw InputError(job_description + " would need about " + format_bytes(required_bytes) +
                   " of memory, and " +
                   (memory_override ? "ADSEGMENT_MEMORY_GB allows " + limit : limit + " is free") +
                   ". " + remedy);
}

}  // namespace adsegment::inline common
