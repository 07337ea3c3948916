#pragma once

namespace adsegment::inline common {

// Returns the number of cores available to this process under its CPU affinity, its cgroup quota
// and the OpenMP settings. At most 2 during CRAN checks.
int get_default_thread_count();

// Returns `requested_count`, or 1 if threads are unavailable: without OpenMP, or in a forked child.
int get_usable_thread_count(int requested_count);

}  // namespace adsegment::inline common
