#include "common/threads.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <string_view>

#ifdef _OPENMP
#include <omp.h>
#endif
#ifndef _WIN32
#include <unistd.h>
#endif

namespace adsegment::inline common {
namespace {

#ifdef _WIN32
bool is_forked_child() { return false; }
#else
// Returns whether Linux flags this process as forked without a subsequent exec.
bool is_marked_as_forked() {
  constexpr unsigned long kForkedWithoutExec = 0x40;
  constexpr int kFieldsBeforeFlags = 6;
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  // Skips the parenthesised program name, which may contain any character.
  std::istringstream stat_stream(line.substr(line.rfind(')') + 1));
  std::string skipped_field;
  for (int i = 0; i < kFieldsBeforeFlags; ++i) stat_stream >> skipped_field;
  unsigned long flags = 0;
  return stat_stream >> flags && (flags & kForkedWithoutExec) != 0;
}

// OpenMP's thread pool is invalid after a fork, and a child that uses it deadlocks. Another package
// may have created the pool in a parent process that never loaded this library.
const pid_t kLoadingProcessId = getpid();
bool is_forked_child() {
  if (getpid() != kLoadingProcessId) return true;
  static const bool loaded_after_fork = is_marked_as_forked();
  return loaded_after_fork;
}
#endif

int get_openmp_thread_limit() {
#ifdef _OPENMP
  return std::min({omp_get_num_procs(), omp_get_max_threads(), omp_get_thread_limit()});
#else
  return 1;
#endif
}

int read_cgroup_cpu_quota() {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::numeric_limits<int>::max();
  return static_cast<int>(std::ceil(quota / period));
}

bool is_cran_check() {
  const char* setting = std::getenv("_R_CHECK_LIMIT_CORES_");
  const std::string_view limit = setting != nullptr ? setting : "";
  return !limit.empty() && limit != "false" && limit != "FALSE";
}

}  // namespace

int get_default_thread_count() {
  static const int quota = read_cgroup_cpu_quota();
  const int core_count = std::min(get_openmp_thread_limit(), quota);
  return is_cran_check() ? std::min(core_count, 2) : core_count;
}

int get_usable_thread_count(int requested_count) {
#ifndef _OPENMP
  requested_count = 1;
#endif
  return is_forked_child() ? 1 : std::max(requested_count, 1);
}

}  // namespace adsegment::inline common
